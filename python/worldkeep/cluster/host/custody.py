"""The players that a map owns, from their ticket until a commit gives them away."""

from collections.abc import Callable
from functools import partial

from worldkeep.cluster import directory, tickets
from worldkeep.cluster.commits import Rider
from worldkeep.cluster.directory import Transfer
from worldkeep.cluster.host.parcel import Parcel
from worldkeep.cluster.letters import MapKey
from worldkeep.net.session import Session
from worldkeep.store import StoreAway
from worldkeep.store.postgres import Connection, PostgresStore
from worldkeep.world.realm import Realm


class Custody:
    def __init__(self, realm: Realm, store: PostgresStore, map: MapKey, epoch: int) -> None:
        self.parcels: dict[str, Parcel] = {}  # of those who are arriving
        self.is_needed: Callable[[str], bool] = lambda name: True  # or else they are let go
        self._realm = realm
        self._store = store
        self._map = map
        self._epoch = epoch
        self._held: dict[str, int] = {}  # their epochs
        self._leaving: dict[str, Callable[[], None]] = {}  # and what to do once they have
        self._due: list[Transfer] = []  # those of them that no commit has now

    def redeem(self, session: Session, name: str, ticket: bytes) -> bool:
        """Raises SaveError."""
        with self._store.reading() as db:
            found = directory.redeem(db, self._map, self._epoch, name, ticket)
        if found is None:
            return False
        self._held[name], credentials, parcel, is_first = found
        tickets.take_credentials(session, credentials)
        if parcel is not None:
            self.parcels[name] = Parcel.unpack(parcel)
            if not is_first:  # this client has had an outage or is another, and awaits no reply
                self.parcels[name].unsent.clear()
        self._realm.trace(None, "ticket redeemed", name)
        return True

    def is_leaving(self, name: str) -> bool:
        return name in self._leaving

    def is_awaited(self) -> bool:
        """Whether somebody may have a ticket for this map."""
        try:
            with self._store.reading() as db:
                return directory.is_awaited(db, self._map)
        except StoreAway:  # the commits say so
            return True

    def give(
        self, name: str, credentials: str, to: MapKey, parcel: Parcel, then: Callable[[bytes], None]
    ) -> None:
        """With the next commit. `then` gets the ticket."""
        ticket = tickets.new_ticket()
        self._due.append(
            Transfer(name, self._held.pop(name), to, ticket, credentials, parcel.pack())
        )
        self._leaving[name] = partial(then, ticket)

    @property
    def is_urgent(self) -> bool:
        return bool(self._due)

    @property
    def is_settled(self) -> bool:
        return not self._leaving

    def has_let_go(self) -> bool:
        """Of all who have left."""
        return self.is_settled and all(map(self.is_needed, self._held))

    def board(self) -> Rider:
        for name in [name for name in self._held if not self.is_needed(name)]:
            self._due.append(Transfer(name, self._held.pop(name), None, tickets.new_ticket()))
            self._leaving[name] = lambda: None
            self.parcels.pop(name, None)
        due, self._due = self._due, []
        return Rider(partial(self._write, dict(self._held), due), partial(self._conclude, due))

    def _write(self, held: dict[str, int], due: list[Transfer], db: Connection) -> None:
        if held or due:
            directory.fence_and_transfer(db, held, due)
        for transfer in due:
            self._realm.trace(None, "handing over" if transfer.to else "letting go", transfer.name)

    def _conclude(self, due: list[Transfer], has_landed: bool) -> None:
        if not has_landed:
            self._due += due
            return
        for transfer in due:
            self._leaving.pop(transfer.name)()
