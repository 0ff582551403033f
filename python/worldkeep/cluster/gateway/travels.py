"""Directs each joiner to their map, with a ticket that a commit has made good."""

from functools import partial

from worldkeep.cluster import directory, tickets
from worldkeep.cluster.directory import Standing, Transfer
from worldkeep.cluster.far_maps import PartialAtlas, key_of
from worldkeep.cluster.gateway.errands import Errands
from worldkeep.cluster.gateway.stations import Stations
from worldkeep.cluster.letters import MapKey
from worldkeep.errors import LoadFailed
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profile import Profile
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.travels import Journey, Travels
from worldkeep.net.session import Session
from worldkeep.store.postgres import PostgresStore
from worldkeep.world.map import Map
from worldkeep.world.realm import Realm


class GatewayAtlas(PartialAtlas):
    def __init__(self, realm: Realm, stations: Stations) -> None:
        super().__init__(realm, None)
        self._stations = stations

    def known(self, name: str, copy: str | None) -> Map | None:
        if name not in self._realm.game._maps:
            return None
        map = self.find(name, copy)
        is_open = copy is None or (name, copy) in self._stations.running
        return map if is_open or self._realm.vault.has_note(map._id) else None

    def read(self, start: str, copy: str | None) -> None:
        self.start = self.known(start, copy) or self.first()


class GatewayTravels(Travels):
    def __init__(
        self,
        realm: Realm,
        atlas: GatewayAtlas,
        presence: Presence,
        profiles: Profiles,
        parts: tuple[PostgresStore, Stations, Errands],
    ) -> None:
        super().__init__(realm, atlas, presence, profiles)
        self._store, self._stations, self._errands = parts
        self._standings: dict[int, Standing] = {}  # by session key, until their errand begins
        self._stale: set[int] = set()  # the keys of those who had moved by the time of it

    @property
    def wants(self) -> set[MapKey]:
        return {key_of(journey.map) for journey in self.journeys.values()}

    def bring(self, session: Session, obtained: Profile | None) -> None:
        """The epoch is read before the profile: if it still stands later, so does the place."""
        with self._store.reading() as db:
            standing = directory.standing_of(db, session.name)
        super().bring(session, obtained)
        if standing.holder is not None:
            self.journeys[session.key].map = self._atlas.find(*standing.holder)
        self._standings[session.key] = standing
        self._stale.discard(session.key)

    def abandon(self, session: Session) -> None:
        super().abandon(session)
        self._standings.pop(session.key, None)
        self._stale.discard(session.key)

    def _advance(self, journey: Journey) -> None:
        session, map = journey.session, key_of(journey.map)
        if session.key in self._stale:
            with self._realm.vault.reads.harmless():
                self.bring(session, journey.profile)
            return
        there = self._stations.whereabouts(map)
        if there.failure:
            self._fail(journey, LoadFailed(there.failure), there.failure)
            return
        session.report(there.progress, self._realm.uptime)
        if there.address and (standing := self._standings.pop(session.key, None)):
            credentials = tickets.credentials_of(session)
            transfer = Transfer(
                session.name, standing.epoch, map, tickets.new_ticket(), credentials
            )
            errand = partial(directory.direct, transfer=transfer, is_there=bool(standing.holder))
            self._errands.add(errand, partial(self._send_on, journey, transfer.ticket))

    def _send_on(self, journey: Journey, ticket: bytes, is_good: bool) -> None:
        session, there = journey.session, self._stations.whereabouts(key_of(journey.map))
        if self.journeys.get(session.key) is not journey:
            return
        if is_good and there.address:
            tickets.send_on(session, there, ticket)
        else:
            self._stale.add(session.key)
