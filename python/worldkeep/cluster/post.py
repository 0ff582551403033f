"""Letters arrive once and in order, though a call of Ray's may fail before or after it has run."""

import secrets
from dataclasses import dataclass
from typing import Generic, TypeVar

_Letter = TypeVar("_Letter")


@dataclass(frozen=True)
class Receipt:
    """For so many of one outbox's letters, from its first."""

    outbox: str = ""
    count: int = 0


@dataclass(frozen=True)
class Bundle(Generic[_Letter]):
    follows: Receipt
    letters: list[_Letter]


class Outbox(Generic[_Letter]):
    """Every bundle holds all the letters that have no receipt yet."""

    def __init__(self) -> None:
        self._confirmed = Receipt(secrets.token_hex(8))
        self._letters: list[_Letter] = []

    def __len__(self) -> int:
        return len(self._letters)

    def add(self, letter: _Letter) -> None:
        self._letters.append(letter)

    def bundle(self) -> Bundle[_Letter]:
        return Bundle(self._confirmed, list(self._letters))

    def confirm(self, receipt: Receipt) -> None:
        if receipt.outbox == self._confirmed.outbox and receipt.count > self._confirmed.count:
            del self._letters[: receipt.count - self._confirmed.count]
            self._confirmed = receipt


class Inbox:
    def __init__(self) -> None:
        self.receipt = Receipt()

    def open(self, bundle: Bundle[_Letter]) -> list[_Letter]:
        """Returns the letters that are new."""
        if self.receipt.outbox != bundle.follows.outbox:  # one of the two has just started
            self.receipt = bundle.follows
        new = bundle.letters[self.receipt.count - bundle.follows.count :]
        self.receipt = Receipt(self.receipt.outbox, self.receipt.count + len(new))
        return new
