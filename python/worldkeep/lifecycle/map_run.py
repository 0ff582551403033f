"""One waking life of a map: from its first hook, through its match, to its last."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from worldkeep.errors import LoadFailed
from worldkeep.game.builtins import AlwaysRelevant, MapInfo, Timers
from worldkeep.game.features import Experience, Feature, Role, in_dependency_order
from worldkeep.game.rules import Rules
from worldkeep.lifecycle import attaching, contents
from worldkeep.lifecycle.waiting import Job, Steps, awaited
from worldkeep.world import hooks, traits
from worldkeep.world.keeping.records import Note
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.task import Task

_MOST_BEGIN_PLAY_ROUNDS = 64  # of entities making entities; any more wait for the next chance


class MapRun:
    def __init__(self, map: Map, experience: Experience) -> None:
        self.map = map
        self.experience = experience
        self.planned: list[Feature] = []  # what it activates while loading
        self.assets: dict[str, Any] | None = None
        self.services: dict[type, Any] = {}
        self.progress = (0.0, "")  # the fraction done, and the step under way
        self.failure: LoadFailed | None = None
        self.public_failure = ""
        self.start_wanted = False
        self._realm = map._realm
        self._switched_on: set[str] = set()
        self._switched_off: set[str] = set()
        self._jobs: deque[tuple[Job[None], Task[None]]] = deque()
        self._advancing = self._has_stopped = False
        self._unbegun_rules: list[Rules] = []  # that have yet to begin on all that is there
        self._steps_done, self._steps = 0, 1

    # ---- Opening ----

    def start(self, note: Note | None) -> None:
        """Goes as far as it can without waiting."""
        map, realm = self.map, self._realm
        event = hooks.GameInitialised(map, self.experience)
        realm.announce(event)
        realm.guarded(lambda: self._choose(event.experience))

        if note is None:
            declared = realm.game._defaults[Role.MAP_STATE]
            map._state = map._make((*declared, *map._context, MapInfo(), AlwaysRelevant()))
        else:
            self._switched_on.update(note["on"])
            self._switched_off.update(note["off"])
            contents.restore(map, note)
        map._phase = Phase.STATE
        realm.announce(hooks.MapStateCreated(map))

        map._phase = Phase.ENTITIES
        contents.place_portals(map)
        realm.announce(hooks.EntitiesInitialised(map, restored=note is not None))
        self._queue(self._load(), "Loading")

    @property
    def switches(self) -> tuple[list[str], list[str]]:
        """The features that are on beside its experience, and off against it."""
        return sorted(self._switched_on), sorted(self._switched_off)

    def _choose(self, experience: Experience) -> None:
        self.experience = self._realm.game._own_experience(experience)

    def _load(self) -> Steps[None]:
        map, realm, experience = self.map, self._realm, self.experience
        known = realm.game._features
        wanted = in_dependency_order(experience.features, known)
        wanted = [one for one in wanted if one.name not in self._switched_off]
        wanted += [one for one in known.values() if one.name in self._switched_on]
        features = self.planned = in_dependency_order(wanted, known)
        self._steps = max(1, len(experience.assets) + 2 * len(features))

        map._phase = Phase.SERVICES
        for name, cls in realm.game._services.items():
            try:
                service = self.services[cls] = cls(map)
            except Exception as error:
                raise self._failed(f"service {name!r}", error) from error
            realm.announce(hooks.ServiceStarted(map, service))

        map._phase = Phase.LOADING
        assets = {}
        for name, load in experience.assets.items():
            (assets[name],) = yield from self._step(f"asset {name!r}", [load])
        self.assets = assets
        realm.announce(hooks.AssetsLoaded(map))
        yield from self._activate(features)

        map._phase, self.progress = Phase.WAITING, (1.0, "")
        realm.announce(hooks.ExperienceLoaded(map, experience))

    def _activate(self, wanted: Sequence[Feature]) -> Steps[None]:
        map, realm = self.map, self._realm
        order = in_dependency_order(wanted, realm.game._features)
        features = [one for one in order if one not in map._features]
        for feature in features:
            loaders = [partial(load, map) for load in feature._loaders]
            yield from self._step(f"feature {feature.name!r}", loaders)
            realm.announce(hooks.FeatureLoaded(map, feature))
        try:
            for feature in features:
                traits.add_missing(map.state, feature._adds[Role.MAP_STATE])
                actions = [partial(act, map) for act in feature._actions]
                yield from self._step(f"feature {feature.name!r}", actions)
                # A handler that is added from here on is called as it is added.
                missed = tuple(feature._handlers.get(hooks.ExperienceLoaded, ()))
                map._features.append(feature)
                realm.announce(hooks.FeatureActivated(map, feature))
                if map.phase >= Phase.WAITING:
                    self._catch_up(feature, missed)
        except LoadFailed:
            traits.put_to_sleep(map.state, Role.MAP_STATE, map._features)
            raise
        traits.put_to_sleep(map.state, Role.MAP_STATE, map._features)

    def _step(self, what: str, functions: Sequence[Callable[[], object]]) -> Steps[list[Any]]:
        if self.map.phase < Phase.WAITING:  # nobody waits for a feature that is switched on later
            self.progress = (min(1.0, self._steps_done / self._steps), what)
        results = []
        try:
            for function in functions:
                results.append((yield from awaited(function())))
        except Exception as error:
            raise self._failed(what, error) from error
        self._steps_done += 1
        return results

    def _failed(self, what: str, error: Exception) -> LoadFailed:
        cause = str(error) or type(error).__name__
        # What a game's exception says is for the log, not for clients.
        outcome = "took too long" if isinstance(error, TimeoutError) else "failed"
        self.public_failure = f"the map {self.map._label} did not load: its {what} {outcome}"
        return LoadFailed(f"The {what} failed on the map {self.map._label}: {cause}")

    # ---- Switching features ----

    def enable(self, feature: Feature) -> Task[None]:
        return self._queue(self._activate([feature]), f"Enabling {feature.name!r}")

    def disable(self, feature: Feature) -> Task[None]:
        return self._queue(self._disable(feature), f"Disabling {feature.name!r}")

    def _catch_up(self, feature: Feature, missed: Sequence[Callable[[Any], object]]) -> None:
        """What a feature that is switched on late has missed."""
        map, realm = self.map, self._realm
        self._switched_on.add(feature.name)
        self._switched_off.discard(feature.name)
        map._streamer.map_note_is_stale = True
        for handler in missed:
            realm.guarded(handler, hooks.ExperienceLoaded(map, self.experience))
        for player in map.players:
            if player._entered:
                attaching.attach_features(player)
        if map.phase is Phase.PLAYING and feature._beginnings:
            self._unbegun_rules.append(feature)

    def _disable(self, feature: Feature) -> Steps[None]:
        known = self._realm.game._features
        for active in reversed(self.map.features):
            if feature in in_dependency_order([active], known):
                self._deactivate(active)
                self._switched_off.add(active.name)
                self._switched_on.discard(active.name)
                self.map._streamer.map_note_is_stale = True
        for player in self.map.players:
            if player._entered:
                attaching.put_idle_data_away(player)
        traits.put_to_sleep(self.map.state, Role.MAP_STATE, self.map._features)
        yield from ()

    def _deactivate(self, feature: Feature) -> None:
        for player in self.map.players:
            attaching.detach_feature(player, feature)
        self._realm.announce(hooks.FeatureDeactivated(self.map, feature))
        self.map._features.remove(feature)

    def _queue(self, steps: Steps[None], what: str) -> Task[None]:
        task: Task[None] = Task(what)
        if self._has_stopped:  # a hook asks as the map is put away
            task._finish(self._stopped_first())
            return task
        self._jobs.append((Job(steps, self.experience.timeout), task))
        self.advance()
        return task

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def advance(self) -> None:
        """One job at a time, so that a hook which switches features never cuts into another."""
        if self._advancing or not self._jobs:
            return
        self._advancing = True
        try:
            with self._realm.journal.suspended():
                while self._jobs and self._advance_first(*self._jobs[0]):
                    self._jobs.popleft()
        finally:
            self._advancing = False

    @contextmanager
    def switches_held(self) -> Iterator[None]:
        """So that all of a hook's handlers hear of an attachment before any hears of its end."""
        outer, self._advancing = self._advancing, True
        try:
            yield
        finally:
            self._advancing = outer
        self.advance()

    def _advance_first(self, job: Job[None], task: Task[None]) -> bool:
        try:
            if not job.advance(self._realm.uptime):
                return False
            task._finish()
        except LoadFailed as failure:
            self._realm.errors.append(failure)
            task._finish(failure)
            if self.map.phase < Phase.WAITING:
                self.failure = failure
        return True

    # ---- Playing ----

    def start_match(self) -> None:
        map, realm = self.map, self._realm
        map._phase = Phase.PLAYING
        map.state[MapInfo].playing = True
        map._streamer.keeper.set_playing(True)
        realm.announce(hooks.MatchStarted(map))
        for entity in map.query(Timers):
            realm.schedule.resume(entity)
        self._unbegun_rules = [rules for rules in map._all_rules() if rules._beginnings]
        realm.trace(map, "entities begin play")
        self.begin_play()

    def begin_play(self) -> None:
        map = self.map
        if map._streamer.arrived:
            map._streamer.tell_of_arrivals()
        for _ in range(_MOST_BEGIN_PLAY_ROUNDS):
            if not map._unbegun and not self._unbegun_rules:
                return
            new_ids, map._unbegun = list(dict.fromkeys(map._unbegun)), []
            new_rules, self._unbegun_rules = self._unbegun_rules, []
            all_ids = sorted(map._world.query(())) if new_rules else []
            for rules in map._all_rules():
                self._begin(rules, all_ids if rules in new_rules else new_ids)

    def _begin(self, rules: Rules, ids: Sequence[int]) -> None:
        world = self.map._world
        for hook in tuple(rules._beginnings):
            for id in world.having(ids, hook.components):
                if not self.map._obeys(rules) or rules in self._unbegun_rules:
                    return  # switched off meanwhile, and perhaps on again
                if world.having([id], hook.components):  # an earlier one may have changed it
                    self._realm.guarded(hook.function, self.map._handle(id))

    # ---- Stopping ----

    def stop(self, remembered: bool) -> None:
        map, realm = self.map, self._realm
        realm.announce(hooks.MapStopping(map, remembered))
        self._advancing = True  # no job runs any more
        for feature in reversed(map.features):
            self._deactivate(feature)
        for service in reversed(self.services.values()):
            if hasattr(service, "stop"):
                realm.guarded(service.stop)
        for _, task in self._jobs:
            task._finish(self._stopped_first())
        self._jobs.clear()
        self._has_stopped = True

    def _stopped_first(self) -> LoadFailed:
        return LoadFailed(f"The map {self.map._label} stopped first.")
