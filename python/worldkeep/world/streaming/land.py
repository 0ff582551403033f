"""The cells and levels that one side holds of a map, and the ground that they add up to."""

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldkeep._core import cell_at, cell_id
from worldkeep.game.maps import Box
from worldkeep.world.generation.blueprint import Blueprint, Coordinates, Kind, Plan, Site, paint

Extent = tuple[int, int, int, int]  # in cells, both corners included
Tiles = NDArray[np.uint16]
_MOST_INDEXED_CELLS = 4096


class CellState(enum.IntEnum):
    """Of a cell, or of a level."""

    UNLOADED = 0
    LOADING = 1
    LOADED = 2  # hidden: its entities are there, and inert
    ACTIVE = 3


@dataclass(eq=False)
class Patch:
    """A cell or a level."""

    site: Site
    level: str = ""
    state: CellState = CellState.UNLOADED
    blueprint: Blueprint | None = None
    extent: Extent = (0, 0, -1, -1)
    edits: dict[Coordinates, int] = field(default_factory=dict)  # of a cell's tiles
    harvested: dict[str, NDArray[np.bool_]] = field(default_factory=dict)

    def bounds(self, cell_size: int) -> Box:
        """Around its tiles, entities and scatter."""
        site, blueprint = self.site, self.blueprint
        x, y = (site.x * cell_size, site.y * cell_size) if self.is_cell else (site.x, site.y)
        side = cell_size - 0.01 if self.is_cell else 0
        boxes: list[Any] = [(x, y, x + side, y + side)]
        if blueprint is not None:
            sheet, (height, width) = blueprint.sheet, blueprint.sheet.tiles.shape
            if width and height:
                boxes.append((sheet.x, sheet.y, sheet.x + width - 0.01, sheet.y + height - 0.01))
            boxes += filter(None, [blueprint.whole.bounds()])
            boxes += [(*one.min(0), *one.max(0)) for one in blueprint.scatter.values() if len(one)]
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        return float(min(lefts)), float(min(bottoms)), float(max(rights)), float(max(tops))

    def tiled_extent(self, cell_size: int) -> Extent:
        """The cells that its tiles reach into."""
        if self.blueprint is None or not self.blueprint.sheet.tiles.size:
            return 0, 0, -1, -1
        sheet, (height, width) = self.blueprint.sheet, self.blueprint.sheet.tiles.shape
        far = (sheet.x + width - 1) // cell_size, (sheet.y + height - 1) // cell_size
        return sheet.x // cell_size, sheet.y // cell_size, *far

    @property
    def is_cell(self) -> bool:
        return self.site.kind is Kind.CELL

    def harvest_of(self, name: str) -> NDArray[np.bool_]:
        assert self.blueprint is not None
        if name not in self.harvested:
            self.harvested[name] = np.zeros(len(self.blueprint.scatter[name]), bool)
        return self.harvested[name]


class Land:
    def __init__(
        self,
        plan: Plan,
        on_tiles: Callable[[Coordinates, Tiles | None], None],
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` is called before each cell is painted, and may raise to stop that."""
        self._check = check
        self.plan = plan
        self.patches: dict[int, Patch] = {}  # by id
        self.tiles: dict[Coordinates, Tiles] = {}  # read-only, and replaced at each change
        self._covering: dict[Coordinates, list[Patch]] = {}
        self._vast: list[Patch] = []
        self._on_tiles = on_tiles

    @property
    def weight(self) -> int:
        """About its bytes, without the patches."""
        return len(self.tiles) * (3 * self.plan.cell_size**2 + 512) + 256 * len(self._covering)

    def cell(self, x: int, y: int) -> Patch | None:
        return self.patches.get(cell_id(self.plan.id, x, y))

    def covering(self, cell: Coordinates) -> list[Patch]:
        found = self._covering.get(cell, [])
        if not self._vast:
            return found
        return found + [patch for patch in self._vast if _contains(patch.extent, cell)]

    def near(self, x: float, y: float, radius: float) -> list[Patch]:
        """At least those that reach within the radius. A cell's design may overhang by a cell."""
        size = self.plan.cell_size
        reach = radius + size
        if not (2 * reach / size + 1) ** 2 < len(self.patches):
            return list(self.patches.values())
        cells = _cells_of(cell_at(x - reach, y - reach, size) + cell_at(x + reach, y + reach, size))
        return [*{patch: None for cell in cells for patch in self.covering(cell)}]

    def lay(self, patch: Patch) -> None:
        """Once it has its blueprint."""
        size = self.plan.cell_size
        if patch.is_cell:
            patch.extent = patch.site.cell * 2
        else:
            left, bottom, right, top = patch.bounds(size)
            patch.extent = cell_at(left, bottom, size) + cell_at(right, top, size)
        left, bottom, right, top = patch.extent
        if (right - left + 1) * (top - bottom + 1) > _MOST_INDEXED_CELLS:
            self._vast.append(patch)
            return
        for cell in _cells_of(patch.extent):
            self._covering.setdefault(cell, []).append(patch)

    def lift(self, patch: Patch) -> None:
        if patch in self._vast:
            self._vast.remove(patch)
        else:
            for cell in _cells_of(patch.extent):
                self._covering[cell].remove(patch)
                if not self._covering[cell]:
                    del self._covering[cell]
        self.repaint(patch)
        patch.extent = (0, 0, -1, -1)

    def clear(self) -> None:
        for cell in self.tiles:
            self._on_tiles(cell, None)
        for held in (self.patches, self.tiles, self._covering, self._vast):
            held.clear()

    def repaint(self, patch: Patch) -> None:
        """After it has come, gone, or been hidden or shown."""
        for cell in _cells_of(patch.tiled_extent(self.plan.cell_size)):
            self._check()
            self._compose(cell)

    def edit(self, patch: Patch, changes: dict[Coordinates, int | None]) -> None:
        """None takes an edit back."""
        for place, tile in changes.items():
            if tile is None:
                patch.edits.pop(place, None)
            else:
                patch.edits[place] = tile
        cell, size = patch.site.cell, self.plan.cell_size
        if cell not in self.tiles or None in changes.values():
            self.repaint(patch)
            return
        tiles = self.tiles[cell].copy()
        for (x, y), tile in changes.items():
            tiles[y % size, x % size] = tile or 0
        self._publish(cell, tiles)

    def tile_at(self, x: float, y: float) -> int:
        column, row, size = math.floor(x), math.floor(y), self.plan.cell_size
        tiles = self.tiles.get((column // size, row // size))
        return 0 if tiles is None else int(tiles[row % size, column % size])

    def _compose(self, cell: Coordinates) -> None:
        covering, size = self.covering(cell), self.plan.cell_size
        base = next(
            (one for one in covering if one.is_cell and one.state > CellState.LOADING), None
        )
        levels = [one for one in covering if not one.is_cell and one.state is CellState.ACTIVE]
        levels = [one for one in levels if _contains(one.tiled_extent(size), cell)]
        if base is None and (self.plan.streams or not levels):
            if self.tiles.pop(cell, None) is not None:
                self._on_tiles(cell, None)
            return
        tiles = np.zeros((size, size), np.uint16)
        # Deeper ones lie on top. The order of loading must not matter, and differs between sides.
        levels.sort(key=lambda one: (one.site.depth, one.site.seed))
        for patch in ([base] if base else []) + levels:
            assert patch.blueprint is not None
            sheet = patch.blueprint.sheet
            paint(tiles, sheet.x - cell[0] * size, sheet.y - cell[1] * size, sheet.tiles)
        for (x, y), tile in base.edits.items() if base else ():
            tiles[y % size, x % size] = tile
        self._publish(cell, tiles)

    def _publish(self, cell: Coordinates, tiles: Tiles) -> None:
        tiles.flags.writeable = False
        self.tiles[cell] = tiles
        self._on_tiles(cell, tiles)


def _cells_of(extent: Extent) -> list[Coordinates]:
    left, bottom, right, top = extent
    return [(x, y) for y in range(bottom, top + 1) for x in range(left, right + 1)]


def _contains(extent: Extent, cell: Coordinates) -> bool:
    return extent[0] <= cell[0] <= extent[2] and extent[1] <= cell[1] <= extent[3]


def overlaps(extent: Extent, cells: set[Coordinates]) -> bool:
    if extent[:2] == extent[2:]:
        return extent[:2] in cells
    return any(_contains(extent, cell) for cell in cells)
