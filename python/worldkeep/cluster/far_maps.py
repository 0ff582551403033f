"""Maps that run in another process: a game can send players there, close them, and no more."""

import random
from typing import Any
from weakref import WeakValueDictionary

from worldkeep.cluster.letters import MapKey
from worldkeep.game.maps import MapDesign
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.map_run import MapRun
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase, Unavailable
from worldkeep.world.realm import Realm


def key_of(map: Map) -> MapKey:
    return map.name, map.copy


class FarMap(Map):
    @property
    def seed(self) -> int:
        raise self._refusal()

    @property
    def rng(self) -> random.Random:
        raise self._refusal()

    @property
    def players(self) -> Any:
        raise self._refusal()

    @property
    def features(self) -> Any:
        raise self._refusal()

    def _require(self, phase: Phase, what: str) -> None:
        raise self._refusal()

    def _unload(self, phase: Phase) -> None:
        super()._unload(phase)
        missing: Any = Unavailable(self._refusal)
        self._world = self._replicator = self._run = self._state = missing
        self._streamer = self._land = missing

    def _refusal(self) -> Exception:
        return RuntimeError(
            f"The map {self._label} runs in another process of the cluster, so this code can only "
            "send players there, or close it. Do the rest in that map's own hooks and systems."
        )


class PartialAtlas(Atlas):
    """It has one map of its own, or none."""

    def __init__(self, realm: Realm, own: MapKey | None) -> None:
        self._own = own
        self._far: WeakValueDictionary[MapKey, FarMap] = WeakValueDictionary()
        super().__init__(realm)

    def begin(self) -> None:
        """Maps start when they are wanted."""

    def find(self, map: Map | MapDesign | str, copy: str | None) -> Map:
        if isinstance(map, FarMap) and copy is None and map._realm is self._realm:
            return map
        if isinstance(map, Map) and copy is None:
            return super().find(map, None)
        design = self._design_of(map, copy)
        if (design.name, copy) == self._own:
            return super().find(design, copy)
        return self._far.get((design.name, copy)) or self._far.setdefault(
            (design.name, copy), FarMap(self._realm, design, copy)
        )

    def wake(self, map: Map, *, for_player: bool = False) -> MapRun:
        """Another process's map is woken by those who travel there."""
        return map._run if isinstance(map, FarMap) else super().wake(map, for_player=for_player)
