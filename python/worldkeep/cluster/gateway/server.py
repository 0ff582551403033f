"""A server with no map of its own. It admits players, and passes them and letters on."""

import logging
import math
from collections.abc import Callable
from typing import Any

from worldkeep.cluster import directory, letters, status
from worldkeep.cluster.commits import ClusterCommitter, ClusterSaver
from worldkeep.cluster.far_maps import key_of
from worldkeep.cluster.fleet import Fleet
from worldkeep.cluster.gateway.admission import GatewayAdmission
from worldkeep.cluster.gateway.errands import Errands
from worldkeep.cluster.gateway.removals import Removals
from worldkeep.cluster.gateway.stations import Station, Stations
from worldkeep.cluster.gateway.travels import GatewayAtlas, GatewayTravels
from worldkeep.cluster.member import Member
from worldkeep.cluster.migrations import ClusterMigrations
from worldkeep.errors import SaveError
from worldkeep.game.game import Game
from worldkeep.hosting.status import Status
from worldkeep.lifecycle.absences import Absences
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.lifecycle.lobby import Lobby
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.save import restorer
from worldkeep.save.saver import Saver, Schedule
from worldkeep.save.writers import Writer
from worldkeep.server import Server
from worldkeep.store import Location, Store
from worldkeep.store.postgres import Connection, PostgresStore
from worldkeep.world import relations
from worldkeep.world.task import Task

log = logging.getLogger("worldkeep.server")
_STATE_EVERY = 0.2  # seconds between copies of server.state
_PATIENCE_AT_THE_END = 60.0  # seconds


class Gateway(Member):
    def __init__(
        self, game: Game, fleet: Fleet, *, save: str, seed: int | None = None, **options: Any
    ) -> None:
        # A whole server brings the save up to date with the game, which no part of one can.
        with Server(game, save=save, seed=seed, autosave_every=None) as whole:
            self._is_new = whole._realm.run == 1
        self._fleet = fleet
        self._errands = Errands()
        self._errands.add(directory.start_anew)
        self._state: tuple[tuple[int, bytes], float] = ((0, b""), -math.inf)
        self._told_status_at = -math.inf
        self._is_ending = False
        self._unsaved: list[str] = []
        super().__init__(game, save=save, **options)
        self._errands.routine = self._routine

    @property
    def status(self) -> Status:
        """Of all maps together, with the tick times of the slowest."""
        stations = self._stations.running.values()
        return status.total([one.report.status for one in stations if one.report], super().status)

    def close(self, *, restarting: bool = False) -> None:
        """Raises SaveError if a map could not make its last commit."""
        try:
            if not self._closed and not self._is_ending:
                self._end_maps()
        finally:
            super().close(restarting=restarting)
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            raise SaveError(
                f"These maps did not stop cleanly, so they will go on from their last commits: "
                f"{', '.join(unsaved)}. The log says why."
            )

    # ---- Wiring ----

    def _open(self, save: Location) -> Store:
        self._store = PostgresStore(str(save))
        return self._store

    def _conduct(self, password: str | None, admin_secret: str) -> Conductor:
        realm, errands = self._realm, self._errands
        self._stations = stations = Stations(realm, self._fleet, errands)
        atlas, profiles = GatewayAtlas(realm, stations), Profiles(realm)
        presence = Presence(realm, profiles)
        travels = GatewayTravels(realm, atlas, presence, profiles, (self._store, stations, errands))
        migrations = ClusterMigrations(atlas, presence, travels, self._ask_gateway)
        absences = Absences(realm, presence, travels)
        admission = GatewayAdmission(realm, password, admin_secret)
        lobby = Lobby(realm, admission, profiles, presence, travels, migrations, absences)
        conductor = Conductor(
            realm, atlas, profiles, presence, travels, migrations, absences, lobby
        )
        self._travels = travels
        self._removals = Removals(realm, conductor, self._store, stations, errands)
        stations.news, stations.on_ended = self._news, self._removals.after
        return conductor

    def _keep(self, store: Store, writer: Writer, schedule: Schedule) -> Saver:
        realm, conductor = self._realm, self._conductor
        restorer.resume(realm, conductor)
        committer = ClusterCommitter(realm, conductor, self._store, writer, self._errands)
        return ClusterSaver(committer, schedule, not self._is_new)

    def _tell_gateway(self, notice: letters.Notice, sender: Station | None = None) -> None:
        stations, bans = self._stations, self._lobby.bans
        match notice:
            case letters.Open(map, identity) if map not in stations.running:
                stations.start(map, identity)
            case letters.Open(map):
                log.error("The map %s was opened twice. The first counts.", stations.running[map])
            case letters.Ban(name, reason, identity, goodbye):
                bans.add(name, reason, identity)
                self._lobby.dismiss_aliases(name, identity, goodbye)
                # Maps check the committed bans of those who arrive.
                dismissal = letters.Dismiss(name, identity, goodbye)
                self._errands.add(lambda db: None, lambda _: stations.tell_all(dismissal))
            case letters.Unban(name) if any(ban.name == name for ban in self.bans):
                bans.lift(name)
            case letters.Broadcast():
                stations.tell_all(notice, except_for=sender)
            case letters.Stop():
                self.stop()

    def _ask_gateway(self, what: str, request: letters.Exodus | letters.Close) -> Task[None]:
        if isinstance(request, letters.Close):
            return self._removals.close(request)
        return self._removals.take_everybody(request.to)

    # ---- A tick ----

    def _tick(self) -> None:
        for station, letter in self._stations.receive():
            if not isinstance(letter, letters.Question):
                self._tell_gateway(letter, station)
            elif not isinstance(letter.request, letters.Evacuate):
                station.questions.owe(letter, self._ask_gateway("", letter.request))
        for station in self._stations.running.values():
            if station.report is not None:
                self._keep_up_with(station.report.clock)
        super()._tick()
        self._removals.tend()
        self._stations.tend([*self._travels.wants, *self._removals.wants], not self._is_ending)

    def _news(self) -> letters.Bulletin:
        realm = self._realm
        if realm.uptime - self._state[1] >= _STATE_EVERY:
            records = realm.backstage._world.capture(relations.train_of(self.state), ())
            self._state = (self.state.id, records), realm.uptime
        return letters.Bulletin(
            key_of(self._conductor.atlas.start), self._state[0], False, {}, realm.clock
        )

    def _routine(self) -> Callable[[Connection], None] | None:
        """About once a second, with a commit."""
        if self._realm.uptime - self._told_status_at < 0.9 and not self._closed:
            return None
        self._told_status_at, running = self._realm.uptime, self._stations.running.values()
        rows = [status.row_of(one.map, one.process, one.report, one.restarts) for one in running]
        told = None if self._closed else {"game": self.game.name, "maps": rows}

        def write(db: Connection) -> None:
            directory.drop_expired(db)
            directory.write_status(db, told)

        return write

    def _end_maps(self) -> None:
        stations, self._is_ending = self._stations, True
        ending = list(stations.running.values())

        def ask_until_ended() -> None:
            self._lobby.close("the server is shutting down")
            for station in stations.running.values():
                if station.licence is None and station.restarts:
                    self._unsaved.append(str(station))
            stations.end_unlicensed()
            stations.tell_all(letters.Stop())
            self._stopping = not stations.running and not self._removals.is_relocating

        ask_until_ended()
        self.run(_PATIENCE_AT_THE_END, after_tick=ask_until_ended)
        self._unsaved += [str(one) for one in ending if one.ended is None]
