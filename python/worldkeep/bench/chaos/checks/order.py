"""The order of docs/lifecycle.md, as state machines for maps, players and clients."""

from collections import defaultdict
from typing import Any

import worldkeep as wk
from worldkeep.bench.chaos.invariants import Invariant, Violation

# For each step, those that it may come straight after. "" is the beginning.
_OF_A_MAP = {
    "GameInitialised": ("", "MapStopping"),
    "MapStateCreated": ("GameInitialised",),
    "EntitiesInitialised": ("MapStateCreated",),
    "AssetsLoaded": ("EntitiesInitialised",),
    "ExperienceLoaded": ("AssetsLoaded",),
    "MatchStarted": ("ExperienceLoaded",),
    "MapStopping": ("EntitiesInitialised", "AssetsLoaded", "ExperienceLoaded", "MatchStarted"),
}
_OF_A_CLIENT = {
    "TravelArrived": ("TravelBegun",),
    "PlayBegun": ("TravelArrived",),
}
_REQUIRES = {"combat": "footing"}
HOOKS = (
    *_OF_A_MAP,
    *("FeatureActivated", "FeatureDeactivated", "FeatureAttached", "FeatureDetached"),
    *("PlayerArriving", "PlayerEntered", "PlayerLeaving", "PlayerLeft"),
    *("PlayerDropped", "PlayerResumed"),
)


class _Visit:
    def __init__(self, map: wk.Map) -> None:
        self.map = map
        self.features: list[str] = []
        self.has_entered = self.is_leaving = False


class Order:
    def __init__(self) -> None:
        self._steps: dict[wk.Map, str] = {}
        self._features: defaultdict[wk.Map, list[str]] = defaultdict(list)
        self._visits: defaultdict[str, list[_Visit]] = defaultdict(list)  # two during a travel
        self._dropped: set[str] = set()
        self._told: defaultdict[wk.Client, set[str]] = defaultdict(set)

    def start_again(self) -> None:
        for known in (self._steps, self._features, self._visits, self._dropped):
            known.clear()

    def see(self, event: Any) -> None:
        step = type(event).__name__
        if step in _OF_A_MAP:
            fits = self._of_map(step, event.map)
        elif step == "PlayerLeft":
            fits = self._of_leaver(event.name, event.map)
        elif hasattr(event, "player"):
            fits = self._of_player(step, event)
        else:
            fits = self._of_feature(step, event.map, event.feature.name)
        if not fits:
            raise Violation(Invariant.ORDER, f"{event} came out of turn")

    def see_on_client(self, client: wk.Client, step: str) -> None:
        told = self._told[client]
        for earlier in _OF_A_CLIENT.get(step, ()):
            if earlier not in told:
                raise Violation(Invariant.ORDER, f"{client.name} got {step} without {earlier}")
            told.remove(earlier)
        told.add(step)

    def require_stopped(self) -> None:
        running = [map for map, step in self._steps.items() if step != "MapStopping"]
        if left := [*running, *(name for name, visits in self._visits.items() if visits)]:
            raise Violation(Invariant.ORDER, f"the server has closed with no last hook for {left}")

    def _of_map(self, step: str, map: wk.Map) -> bool:
        last, self._steps[map] = self._steps.get(map, ""), step
        is_empty = all(one.map is not map for visits in self._visits.values() for one in visits)
        if step == "GameInitialised" and self._features[map]:
            return False
        return last in _OF_A_MAP[step] and (is_empty or step != "MapStopping")

    def _of_feature(self, step: str, map: wk.Map, name: str) -> bool:
        visits = (one for visits in self._visits.values() for one in visits if one.map is map)
        is_attached = any(name in visit.features for visit in visits)
        return _switch(self._features[map], name, step == "FeatureActivated") and not is_attached

    def _of_leaver(self, name: str, map: wk.Map) -> bool:
        visits = self._visits[name]
        if len(visits) == 1:
            self._dropped.discard(name)
        visit = visits.pop(0) if visits else None
        return bool(visit and visit.map is map and visit.is_leaving and not visit.features)

    def _of_player(self, step: str, event: Any) -> bool:
        name, map = event.player.name, event.map
        visits = self._visits[name]
        if step == "PlayerArriving":
            earlier = [(one.map, one.is_leaving, one.features) for one in visits]
            visits.append(_Visit(map))
            return earlier == ([] if event.origin is None else [(event.origin, True, [])])
        if not visits or (visit := visits[-1]).map is not map:
            return False
        if step in ("FeatureAttached", "FeatureDetached"):
            feature = event.feature.name
            fits = _switch(visit.features, feature, step == "FeatureAttached")
            return fits and feature in self._features[map]
        if step == "PlayerEntered":
            is_first, visit.has_entered = not visit.has_entered, True
            is_loaded = self._steps[map] in ("ExperienceLoaded", "MatchStarted")
            has_all = sorted(visit.features) == sorted(self._features[map])
            return is_first and is_loaded and has_all and len(visits) == 1
        if step == "PlayerLeaving":
            visit.is_leaving = True  # unless a handler refuses
            return len(visits) == 1
        was_dropped = name in self._dropped
        self._dropped ^= {name}
        return was_dropped == (step == "PlayerResumed")


def _switch(active: list[str], name: str, on: bool) -> bool:
    """Whether that was a change, and leaves each feature with what it requires."""
    if (name in active) == on:
        return False
    (active.append if on else active.remove)(name)
    return all(_REQUIRES[one] in active for one in active if one in _REQUIRES)
