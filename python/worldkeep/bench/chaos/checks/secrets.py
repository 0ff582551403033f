"""Searches every byte that the server sends for texts that its receiver may not have."""

import re

from worldkeep.bench.chaos.invariants import Invariant, Violation

SERVER_ONLY = "<secret of the server>"
_SECRET = re.compile(rb"<secret of ([a-z ]+)>")


def diary_of(name: str) -> str:
    return f"<secret of {name}>"


class Secrets:
    def __init__(self) -> None:
        self.shown: set[tuple[str, str]] = set()  # whose diary, and to whom, at any time so far
        self.granted: set[tuple[int, str]] = set()  # which entity's, and to whom, now

    def overhear(self, receiver: str, data: bytes) -> None:
        for found in _SECRET.findall(data):
            owner = found.decode()
            if owner != receiver and (owner, receiver) not in self.shown:
                raise Violation(Invariant.SIGHT, f"{receiver} was sent the secret of {owner}")
