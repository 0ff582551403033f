"""A save, read as maps."""

import os
from functools import lru_cache
from pathlib import PurePath

from worldkeep.errors import SaveError
from worldkeep.game.game import Game
from worldkeep.save.inspector.census import Census
from worldkeep.save.inspector.chart import Chart
from worldkeep.save.inspector.snapshot import Snapshot, reading
from worldkeep.save.inspector.underlay import Misfit, Underlay
from worldkeep.save.inspector.values import listed
from worldkeep.store import SaveSlot, is_url, shown
from worldkeep.world.catalog import Catalog
from worldkeep.world.keeping.note_shapes import MALFORMED

_WORLDS_KEPT = 3


class SaveCharts:
    """Reads a save without changing or holding it, so a server may be running on it.

    A slot of None is the live world. With the `game`, charts also have its designed world. Every
    failure is a `wk.SaveError`. `name` is that of the file or the database.
    """

    def __init__(self, save: str | os.PathLike[str], game: Game | None = None) -> None:
        if game is not None and not isinstance(game, Game):
            raise TypeError(f"game is a wk.Game, or None, not {game!r:.80}.")
        self._where = save
        self.name = PurePath(shown(save).partition("?")[0] if is_url(save) else save).name
        self.game = game
        self.slots: list[SaveSlot] = []
        self._catalog = None if game is None else Catalog(game)
        self._census = lru_cache(_WORLDS_KEPT)(self._read)
        self.refresh()

    def refresh(self) -> None:
        """List the slots again, and have later charts show what has been saved since."""
        with reading(self._where) as store:
            self.slots = store.slots()
        self._census.cache_clear()

    def maps(self, slot: str | None = None, against: str | None = None) -> list[str]:
        """Those on either side, a copy as "cave (copy a)". The fullest comes first."""
        sides = [self._census(slot), *([] if against is None else [self._census(against)])]
        labels = sorted({label for side in sides for label in side.labels})
        return sorted(labels, key=lambda label: -len(sides[0].residents(label)))

    def chart(self, map: str, slot: str | None = None, against: str | None = None) -> Chart:
        """How a map differs from its design, or else from the slot `against`."""
        if map not in (maps := self.maps(slot, against)):
            raise SaveError(f"The save has no map {map!r}. It has {listed(sorted(maps))}.")
        new, old = self._census(slot), None if against is None else self._census(against)
        underlay = warning = None
        try:
            side = new if map in new.maps else old
            if self._catalog is not None and side is not None and map in side.maps:
                try:
                    underlay = Underlay(self._catalog, side, side.maps[map])
                except Misfit as misfit:
                    warning = f"The design is not drawn: {misfit}."
            return Chart(map, new, old, underlay, warning)
        except MALFORMED as error:
            raise self._malformed(error) from error

    def _read(self, slot: str | None) -> Census:
        with reading(self._where) as store:
            rows = list(store.scan(slot))
        world = Snapshot(rows)
        for note in world.notes("counters"):
            if self.game is not None and note["game"] != self.game.name:
                raise SaveError(
                    f"{shown(self._where)} is a save of {note['game']!r}, not of "
                    f"{self.game.name!r}. Give its own game, or none."
                )
        try:
            return Census(world)
        except MALFORMED as error:
            raise self._malformed(error) from error

    def _malformed(self, error: Exception) -> SaveError:
        return SaveError(
            f"A note in {shown(self._where)} is malformed ({error!r}). "
            "Run `worldkeep saves verify` on it."
        )
