"""Travel to a map in another process. The player plays on until that map and their client are
ready. Then one commit holds this map without them, and gives them to the other."""

from collections.abc import Callable, Mapping
from functools import partial

from worldkeep.cluster import tickets
from worldkeep.cluster.far_maps import FarMap, key_of
from worldkeep.cluster.host.custody import Custody
from worldkeep.cluster.host.presence import HostPresence, HostProfiles
from worldkeep.cluster.letters import Ended, MapKey, Whereabouts
from worldkeep.errors import LoadFailed, Rejected
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.profile import Place
from worldkeep.lifecycle.travels import Journey, Travels
from worldkeep.net.messages import Prepare
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm


class HostTravels(Travels):
    def __init__(
        self,
        realm: Realm,
        atlas: Atlas,
        presence: HostPresence,
        profiles: HostProfiles,
        custody: Custody,
    ) -> None:
        super().__init__(realm, atlas, presence, profiles)
        self.maps: Mapping[MapKey, Whereabouts] = {}  # as the gateway last said
        self.can_commit: Callable[[], bool] = lambda: True
        self.forgetting: Ended | None = None
        self._packer = presence
        self._service = profiles
        self._custody = custody
        self._committing: dict[int, Journey] = {}  # by session key

    @property
    def wants(self) -> frozenset[MapKey]:
        journeys = (*self.journeys.values(), *self._committing.values())
        return frozenset(key_of(one.map) for one in journeys if isinstance(one.map, FarMap))

    def read_for_relocating(self, origin: Map | None) -> None:
        """Nothing: the gateway keeps those who are away."""

    def relocate(self, origin: Map | None, to: Place | None) -> None:
        assert origin is not None
        self.forgetting = Ended("", True, origin.phase is Phase.CLOSED, to)

    def turn_back_from(self, closed: MapKey) -> None:
        for journey in list(self.journeys.values()):
            if isinstance(journey.map, FarMap) and key_of(journey.map) == closed:
                self._fail(journey, Rejected(f"The map {journey.map._label} is closed."))

    def tend(self) -> None:
        super().tend()
        for journey in self._committing.values():  # so that the client hears that we live
            journey.session.report((1.0, ""), self._realm.uptime)

    def _advance(self, journey: Journey) -> None:
        session, map, now = journey.session, journey.map, self._realm.uptime
        if not isinstance(map, FarMap):
            super()._advance(journey)
            return
        if journey.run is None:
            journey.run, journey.deadline = map._run, now + self._realm.game.load_timeout
            session.expect(None)
            session.send(Prepare(session.announce_visit(), map.name, map.copy or "", b""))
            self._realm.trace(map, "hand-over asked", session.name)
        there = self.maps.get(key_of(map), Whereabouts())
        if there.failure:
            self._fail(journey, LoadFailed(f"Travel failed: {there.failure}."), there.failure)
            return
        session.report(there.progress, now)
        if session.outage is None and not session.is_ready:
            self._require_in_time(journey)
        elif there.is_loaded and self.can_commit() and not self._service.is_saving(session.name):
            self._move(journey, self._presence.players[session.key])

    def _carry_out(self, journey: Journey, player: Player) -> None:
        session, map = journey.session, journey.map
        if not isinstance(map, FarMap):
            super()._carry_out(journey, player)
            return
        assert journey.at is not None
        credentials = tickets.credentials_of(session)  # while failing still changes nothing
        parcel = self._packer.pack_up(session, player, map, journey.at, journey.forced)
        self._service.withdraw(session.name)
        self.abandon(session)  # of a travel that the leaving hooks have asked for
        session.may_resume = False
        self._committing[session.key] = journey
        then = partial(self._send_on, journey, self.maps[key_of(map)])
        self._custody.give(session.name, credentials, key_of(map), parcel, then)
        self._realm.trace(map, "packed up", session.name)

    def _send_on(self, journey: Journey, there: Whereabouts, ticket: bytes) -> None:
        session, latest = journey.session, self.maps.get(key_of(journey.map))
        del self._committing[session.key]
        self._realm.trace(journey.map, "handed over", session.name)
        tickets.send_on(session, latest if latest and latest.address else there, ticket)
        journey.task._finish()
