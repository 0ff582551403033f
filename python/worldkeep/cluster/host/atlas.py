"""The one map of a host."""

import random

from worldkeep.cluster.far_maps import PartialAtlas
from worldkeep.cluster.letters import Licence, MapKey
from worldkeep.lifecycle.map_run import MapRun
from worldkeep.world.map import Map
from worldkeep.world.realm import Realm


class HostAtlas(PartialAtlas):
    def __init__(self, realm: Realm, own: MapKey, licence: Licence) -> None:
        super().__init__(realm, own)
        self.start = self.find(*licence.bulletin.start)
        self.own = map = self.find(*own)
        self.run: MapRun | None = None  # the latest, which outlives a failure
        note = realm.vault.note(map._id)
        self.is_saved = note is not None
        self._is_opened = note is None and licence.identity is not None
        if note is not None:
            self._take_up(map, note)
        elif licence.identity is not None:
            if licence.identity["seed"] != map._seed:
                map._reseed(licence.identity["seed"])
            self._take_up(map, licence.identity)
            self._entries[map].is_kept = False
        if not self._is_opened:  # or each start of this process would bring the same luck
            map._rng = random.Random(repr((map._secret, realm.run, licence.epoch)))

    @property
    def entrance(self) -> Map:
        return self.own

    def begin(self) -> None:
        """One that the game has opened waits for its first visitor, as on a single server."""
        self.wake(self.own, for_player=not self._is_opened)

    def known(self, name: str, copy: str | None) -> Map | None:
        return self.own if (name, copy) == self._own else None

    def wake(self, map: Map, *, for_player: bool = False) -> MapRun:
        run = super().wake(map, for_player=for_player)
        if map is self.own:
            self.run = run
        return run
