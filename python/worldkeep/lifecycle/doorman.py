"""Keeps one address from taking every connection, or from guessing secrets."""

from collections import Counter

from worldkeep.errors import Rejected
from worldkeep.limits import MOST_GUESSING_ADDRESSES
from worldkeep.net.address import is_local, network_of
from worldkeep.net.session import Session
from worldkeep.world.realm import Realm

_MINUTE = 60.0


class Headcount:
    """Some sessions, counted by where they come from. This machine's are not counted."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._networks: dict[Session, str] = {}
        self._counts: Counter[str] = Counter()

    def require_room(self, session: Session, replaced: Session | None = None) -> None:
        """Raises Rejected."""
        network = network_of(session.link.address)
        freed = replaced is not None and self._networks.get(replaced) == network
        if self._counts[network] - freed >= self._most:
            raise Rejected(
                f"The server allows {self._most} connections from one address. Close one, or "
                "ask its owner to raise wk.Limits(connections_per_address=...)."
            )

    def add(self, session: Session) -> None:
        network = network_of(session.link.address)
        if not is_local(network):
            self._networks[session] = network
            self._counts[network] += 1

    def discard(self, session: Session) -> None:
        if (network := self._networks.pop(session, None)) is not None:
            self._counts[network] -= 1
            if not self._counts[network]:
                del self._counts[network]


class Guesses:
    """The wrong tries at one secret. An address's minute starts with its first."""

    def __init__(self, realm: Realm, what: str) -> None:
        self._realm = realm
        self._what = what
        self._wrong: dict[str, tuple[float, int]] = {}  # since when, and how many; oldest first

    def check(self, address: str, is_right: bool, refusal: str) -> None:
        """Raises Rejected. Past the limit it does so for the right secret too, to hide it."""
        network, now = network_of(address), self._realm.uptime
        self._forget_until(now - _MINUTE)
        since, count = self._wrong.get(network, (now, 0))
        if count >= self._realm.limits.guesses_per_minute:
            raise Rejected(
                f"The {self._what} was wrong too often from your address. Try again in a minute."
            )
        if not is_right:
            self._wrong[network] = since, count + 1
            raise Rejected(refusal)

    def _forget_until(self, time: float) -> None:
        while self._wrong:
            network, (since, _) = next(iter(self._wrong.items()))
            if since > time and len(self._wrong) <= MOST_GUESSING_ADDRESSES:
                break
            del self._wrong[network]
