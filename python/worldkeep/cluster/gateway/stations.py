"""The gateway's record of each running map: it starts them, licenses them, and replaces them."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from worldkeep.cluster import directory, letters
from worldkeep.cluster.fleet import Fleet
from worldkeep.cluster.gateway.errands import Errands
from worldkeep.cluster.letters import Bulletin, Ended, Licence, MapKey, Report, Whereabouts
from worldkeep.cluster.questions import Questions
from worldkeep.store.postgres import Connection, grant, revoke
from worldkeep.world.keeping.records import Note
from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")
_IDS_PER_LIFE = 1 << 30
_MOST_FALSE_STARTS = 5
_START_PATIENCE = 120.0  # seconds, in which a cloud may have to add a node
_FAILURE_STANDS = 1.0  # seconds, so that all who want the map hear of it
_MARGIN_FOR_REDIALS = 5.0  # seconds


class Station:
    def __init__(self, map: MapKey, fleet: Fleet, now: float, identity: Note | None) -> None:
        self.map = map
        self.identity = identity
        self.line = fleet.launch(map)
        self.questions = Questions(self.send)
        self.process: letters.Starting | None = None
        self.licence: Licence | None = None
        self.report: Report | None = None  # of this life
        self.ended: Ended | None = None
        self.bulletin: Bulletin | None = None  # the last that it was sent
        self.heard_at = self.told_at = now
        self.awaited_until = 0.0  # by those who played on an earlier life
        self.restarts = self.false_starts = 0

    def send(self, letter: letters.ToHost) -> None:
        self.line.outbox.add(letter)

    def __str__(self) -> str:
        name, copy = self.map
        return repr(name) if copy is None else f"{name!r} (copy {copy!r})"


class Stations:
    def __init__(self, realm: Realm, fleet: Fleet, errands: Errands) -> None:
        self.running: dict[MapKey, Station] = {}
        self.news: Callable[[], Bulletin]  # the part of a bulletin that all maps share
        self.on_ended: Callable[[MapKey, Ended], None]
        self._realm = realm
        self._fleet = fleet
        self._errands = errands
        self._failures: dict[MapKey, tuple[str, float]] = {}
        self._wanted: set[MapKey] = set()

    def whereabouts(self, map: MapKey) -> Whereabouts:
        if map in self._failures:
            return Whereabouts(failure=self._failures[map][0])
        station = self.running.get(map)
        return station.report.whereabouts if station and station.report else Whereabouts()

    def start(self, map: MapKey, identity: Note | None = None) -> None:
        station = self.running[map] = Station(map, self._fleet, self._realm.uptime, identity)
        log.info("Starting the map %s.", station)

    def receive(self) -> list[tuple[Station, letters.Notice | letters.Question]]:
        """Returns the letters that are not about the station itself."""
        received, others = self._fleet.receive(), []
        for station in list(self.running.values()):
            for letter in received.get(station.line, ()):
                station.heard_at = self._realm.uptime
                match letter:
                    case letters.Starting():
                        self._license(station, letter)
                    case Report():
                        station.report, station.false_starts = letter, 0
                    case letters.Answer():
                        station.questions.hear(letter)
                    case Ended():
                        self._end(station, letter)
                    case _:
                        others.append((station, letter))
        return others

    def tend(self, wanted: Iterable[MapKey], may_start: bool) -> None:
        now = self._realm.uptime
        self._failures = {map: one for map, one in self._failures.items() if one[1] > now}
        reports = [one.report for one in self.running.values() if one.report]
        self._wanted = set(wanted).union(*(report.wants for report in reports))
        for map in self._wanted - self.running.keys() - self._failures.keys() if may_start else ():
            self.start(map)
        news = self.news()
        for station in list(self.running.values()):
            station.questions.answer_what_is_done()
            if now - station.heard_at > self._patience_with(station):
                self._replace(station)
            elif station.licence is not None:
                bulletin = self._bulletin_for(station, news)
                if bulletin != station.bulletin or now - station.told_at >= 1:
                    station.bulletin, station.told_at = bulletin, now
                    station.send(bulletin)
        self._fleet.flush()

    def tell_all(self, letter: letters.ToHost, except_for: Station | None = None) -> None:
        for station in self.running.values():
            if station is not except_for:
                station.send(letter)

    def end_unlicensed(self) -> None:
        for station in [one for one in self.running.values() if one.licence is None]:
            self._end(station, Ended())

    def _bulletin_for(self, station: Station, news: Bulletin) -> Bulletin:
        wants = station.report.wants if station.report else ()
        is_awaited = station.map in self._wanted or self._realm.uptime < station.awaited_until
        maps = {map: self.whereabouts(map) for map in wants}
        return replace(news, is_awaited=is_awaited, maps=maps)

    def _patience_with(self, station: Station) -> float:
        if station.process is None:
            return _START_PATIENCE
        is_loading = station.report is None or not station.report.whereabouts.is_loaded
        return self._realm.timeout + is_loading * self._realm.game.load_timeout

    # ---- Lives ----

    def _license(self, station: Station, process: letters.Starting) -> None:
        """The new epoch and the ids are durable before the host hears of them."""
        if process == station.process:
            if station.licence is not None:
                station.send(station.licence)
            return
        if station.process is not None:
            log.warning("The process of the map %s died, and Ray has restarted it.", station)
            self._forget_life(station)
        if station.false_starts >= _MOST_FALSE_STARTS:
            self._end(station, Ended("the map's process keeps dying; the cluster's log says why"))
            return
        station.process = process
        station.false_starts += 1
        ids = range(self._realm.take_ids(_IDS_PER_LIFE), self._realm.next_id)
        self._errands.add(
            partial(_hand_to_next, station.map), partial(self._issue, station, process, ids)
        )

    def _issue(self, station: Station, process: letters.Starting, ids: range, epoch: int) -> None:
        realm = self._realm
        if station.process is not process or station.ended is not None:
            return
        if station.restarts:  # its players notice only after their timeout
            station.awaited_until = realm.uptime + realm.timeout + _MARGIN_FOR_REDIALS
        station.licence = Licence(
            life=process.life,
            epoch=epoch,
            ids=ids,
            declarations=(realm.catalog.digest, realm.vault.layouts.numbers),
            seed=realm.seed,
            secret=realm.secret,
            run=realm.run,
            run_ends=dict(realm.run_ends),
            identity=station.identity,
            bulletin=self._bulletin_for(station, self.news()),
        )
        station.send(station.licence)

    def _replace(self, station: Station) -> None:
        if station.process is None:
            log.error("Ray has not started the map %s. Has it a node with room?", station)
            self._end(station, Ended("no machine could be found for the map"))
            return
        log.warning("The process of the map %s does not answer, and is replaced.", station)
        self._fleet.kill(station.line)
        self._forget_life(station)
        station.line, station.heard_at = self._fleet.launch(station.map), self._realm.uptime

    def _forget_life(self, station: Station) -> None:
        station.process = station.licence = station.report = station.bulletin = None
        station.restarts += 1
        station.questions.hang_up(None)

    def _end(self, station: Station, ended: Ended) -> None:
        if station.ended is not None:
            return
        station.ended = ended
        del self.running[station.map]
        self._fleet.kill(station.line)
        station.questions.hang_up(None)
        self._errands.add(partial(_take_back, station.map, ended.is_closed))
        if ended.is_closed:
            self._turn_travellers_back(station.map)
        if ended.failure:
            log.error("The map %s has failed: %s.", station, ended.failure)
            self._failures[station.map] = ended.failure, self._realm.uptime + _FAILURE_STANDS
        else:
            log.info("The map %s has stopped.", station)
        self.on_ended(station.map, ended)

    def _turn_travellers_back(self, closed: MapKey) -> None:
        self.tell_all(letters.Closed(closed))
        for one in self.running.values():
            if one.report is not None:  # or what it last wanted would start the map again
                one.report = replace(one.report, wants=one.report.wants - {closed})


def _hand_to_next(map: MapKey, db: Connection) -> int:
    epoch = grant(db, directory.owner_name(map))
    directory.unseat_all(db, map)
    return epoch


def _take_back(map: MapKey, is_closed: bool, db: Connection) -> None:
    revoke(db, directory.owner_name(map))
    directory.unseat_all(db, map, and_arrivals=is_closed)
