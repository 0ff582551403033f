"""Travel that concerns many maps, or players who are away: `server.travel` and closing a map."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from worldkeep.cluster import directory
from worldkeep.cluster.far_maps import key_of
from worldkeep.cluster.gateway.errands import Errands
from worldkeep.cluster.gateway.stations import Station, Stations
from worldkeep.cluster.letters import Close, Ended, Evacuate, MapKey
from worldkeep.errors import LoadFailed, Rejected
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.lifecycle.profile import Place
from worldkeep.lifecycle.travels import Replaced
from worldkeep.lifecycle.waiting import Steps
from worldkeep.store import StoreAway
from worldkeep.store.postgres import PostgresStore
from worldkeep.world.realm import Realm
from worldkeep.world.task import Task


class Removals:
    def __init__(
        self,
        realm: Realm,
        conductor: Conductor,
        store: PostgresStore,
        stations: Stations,
        errands: Errands,
    ) -> None:
        self.wants: Counter[MapKey] = Counter()
        self._realm = realm
        self._conductor = conductor
        self._store = store
        self._stations = stations
        self._errands = errands
        self._jobs: dict[Task[None], Steps[None]] = {}
        self._exodus: Task[None] | None = None
        self._relocations = 0  # under way

    @property
    def is_relocating(self) -> bool:
        return self._relocations > 0

    def take_everybody(self, to: Place) -> Task[None]:
        if self._exodus is not None and self._exodus in self._jobs:
            self._jobs.pop(self._exodus).close()
            self._exodus._finish(Replaced())
        self._exodus = self._begin("Everybody's travel", self._move_everybody(to))
        return self._exodus

    def close(self, request: Close) -> Task[None]:
        return self._begin("Closing a map", self._close(request))

    def after(self, map: MapKey, ended: Ended) -> None:
        atlas, to = self._conductor.atlas, ended.fallback
        if ended.is_closed and key_of(atlas.start) == map:
            atlas.start = atlas.find(to.map, to.copy) if to else atlas.first()
        if ended.is_forgotten:
            steps = self._relocate(map, to)
            self._begin("Moving those who are away", steps)
            self.tend()  # before any of them is directed

    def tend(self) -> None:
        for task, steps in list(self._jobs.items()):
            try:
                if next(steps, "done") == "done":
                    task._finish()
            except (LoadFailed, Rejected) as error:
                task._finish(error)
            if task.done():
                del self._jobs[task]
        self._conductor.travels.paused = self.is_relocating

    def _begin(self, what: str, steps: Steps[None]) -> Task[None]:
        task: Task[None] = Task(what)
        self._jobs[task] = steps
        return task

    def _move_everybody(self, to: Place) -> Steps[None]:
        map, stations = (to.map, to.copy), self._stations
        with self._wanting(map):
            yield from self._loaded(map)
            self._conductor.atlas.start = self._conductor.atlas.find(*map)
            yield from self._relocate(None, to)
            licensed = [one for one in stations.running.values() if one.licence is not None]
            tasks = [one.questions.ask("Evacuating", Evacuate(to)) for one in licensed]
            while not all(task.done() for task in tasks):
                yield
            while any(one.restarts and not one.licence for one in stations.running.values()):
                yield  # the players of a map that has died are freed with its next licence
            yield from self._relocate(None, to)  # those who left before their map had heard
        if reasons := [str(task._error) for task in tasks if task._error]:
            raise Rejected("; ".join(reasons))

    def _close(self, request: Close) -> Steps[None]:
        """Asks again if the map dies, or stops for another reason, before it has closed."""
        while True:
            with self._wanting(request.map):
                station = yield from self._loaded(request.map)
                task = station.questions.ask("Closing", request)
            restarts = station.restarts
            while station.ended is None and station.restarts == restarts:
                if task._error is not None:
                    raise task._error
                yield
            if station.ended is not None and station.ended.is_closed:
                break
        while self.is_relocating:
            yield

    def _loaded(self, map: MapKey) -> Steps[Station]:
        while not (there := self._stations.whereabouts(map)).is_loaded:
            if there.failure:
                raise LoadFailed(f"Travel failed: {there.failure}.")
            yield
        return self._stations.running[map]

    def _relocate(self, origin: MapKey | None, to: Place | None) -> Steps[None]:
        """Only the gateway's own players, so no joiner may be given away meanwhile."""
        self._relocations += 1
        try:
            while not (self._errands.is_idle and self._try_relocating(origin, to)):
                yield
        finally:
            self._relocations -= 1

    def _try_relocating(self, origin: MapKey | None, to: Place | None) -> bool:
        conductor = self._conductor
        try:
            with self._store.reading() as db:
                if origin is None and to is not None:
                    directory.recall(db, except_to=(to.map, to.copy))
                directory.fence_repeats(db)
                conductor.profiles.start_over(online=directory.held_names(db))
            with self._realm.vault.reads.harmless():  # as it is safe to repeat
                conductor.travels.relocate(origin and conductor.atlas.find(*origin), to)
        except StoreAway:  # the commits say so
            return False
        finally:
            conductor.profiles.start_over(online=[])
        return True

    @contextmanager
    def _wanting(self, map: MapKey) -> Iterator[None]:
        self.wants[map] += 1
        try:
            yield
        finally:
            self.wants -= Counter([map])
