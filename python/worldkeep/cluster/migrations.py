"""Closing a map that runs in another process."""

from collections.abc import Callable

from worldkeep.cluster.far_maps import FarMap, key_of
from worldkeep.cluster.letters import Close
from worldkeep.game.maps import MapDesign
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.migrations import Migrations
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.travels import Travels
from worldkeep.world.map import Map
from worldkeep.world.task import Task


class ClusterMigrations(Migrations):
    def __init__(
        self,
        atlas: Atlas,
        presence: Presence,
        travels: Travels,
        ask_gateway: Callable[[str, Close], Task[None]],
    ) -> None:
        super().__init__(atlas, presence, travels)
        self._ask_gateway = ask_gateway

    def close(self, map: Map, fallback: Map | MapDesign | str | None) -> Task[None]:
        if not isinstance(map, FarMap):
            return super().close(map, fallback)
        to = self.fallback_for(map, fallback)
        return self._ask_gateway(f"Closing {map._label}", Close(key_of(map), key_of(to)))
