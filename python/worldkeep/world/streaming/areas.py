"""Handles to cells and levels. They stay good across unloading."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from worldkeep._core import cell_id, placed_id
from worldkeep.game.builtins import Home
from worldkeep.game.ground import Layer, LevelDesign
from worldkeep.game.items import ItemKind
from worldkeep.game.prefab import Prefab
from worldkeep.game.structures import Component
from worldkeep.limits import MOST_LISTED
from worldkeep.world.entity import Entity
from worldkeep.world.generation.blueprint import variables_id
from worldkeep.world.streaming.area_notes import Holding
from worldkeep.world.streaming.land import CellState, Patch
from worldkeep.world.streaming.layers import hold_back
from worldkeep.world.streaming.operations import Op
from worldkeep.world.streaming.pictures import Picture, pictures_in

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Area:
    def __init__(self, map: "Map", id: int) -> None:
        self.map = map
        self._id = id

    @property
    def state(self) -> CellState:
        patch = self._patch
        return CellState.UNLOADED if patch is None else patch.state

    @property
    def variables(self) -> Entity:
        """An entity for what belongs to the area itself. It is kept and replicated with it."""
        self._loaded()
        return self.map._handle(variables_id(self._id))

    @property
    def instances(self) -> "list[Level]":
        """Those that it has placed, or that were spawned in it."""
        patches = self.map._land.patches.values()
        return [Level(self.map, one) for one in patches if one.site.parent == self._id]

    def instance(self, key: str) -> "Level | None":
        return next((level for level in self.instances if level.name == key), None)

    def placed(self, key: str) -> Entity | None:
        """None if it is destroyed, or is not loaded where it stands."""
        first = self.map._catalog.game._renames.first("key", key, self._design_name)
        return self.map.get(placed_id(self._id, first))

    def scatter(self, name: str) -> "Scatter":
        """What the generator strewed here under this name; perhaps nothing."""
        self._loaded()
        return Scatter(self, name)

    @property
    def scatters(self) -> "list[Scatter]":
        blueprint = self._loaded().blueprint
        return [Scatter(self, name) for name in (blueprint.scatter if blueprint else ())]

    @property
    def _design_name(self) -> str:
        return self.map.name

    @property
    def _patch(self) -> Patch | None:
        return self.map._land.patches.get(self._id)

    def _loaded(self) -> Patch:
        patch = self._patch
        if patch is None or patch.state < CellState.LOADED:
            raise LookupError(f"{self!r} is not loaded. Ask its state, or wait until it is ready.")
        return patch

    def __eq__(self, other: object) -> bool:
        return self._id == other._id if isinstance(other, Area) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._id)


class Cell(Area):
    """From `map.cell(x, y)`. `origin` is its bottom-left corner, and `size` its side, in metres."""

    def __init__(self, map: "Map", x: int, y: int) -> None:
        self.x, self.y, self.size = x, y, map._land.plan.cell_size
        self.origin = (float(x * self.size), float(y * self.size))
        super().__init__(map, cell_id(map._land.plan.id, x, y))

    @property
    def state(self) -> CellState:
        return super().state if self.map._land.plan.streams else CellState.ACTIVE

    @property
    def tiles(self) -> NDArray[np.uint16]:
        """`[y, x]` from `origin`, with levels' tiles and changes. It is read-only, and is another
        array after each change."""
        land = self.map._land
        if land.plan.streams:
            self._loaded()
        return land.tiles.get((self.x, self.y), np.broadcast_to(np.uint16(0), (self.size,) * 2))

    @property
    def pictures(self) -> list[Picture]:
        """Those of level files' tile layers that reach into it, lowest first. Without the game's
        code there are none. They are worked out at each call, and change only with `tiles`."""
        return pictures_in(self.map, (self.x, self.y), self.tiles)

    def placed(self, key: str) -> Entity | None:
        if (found := super().placed(key)) is not None:
            return found
        found, patch = self.map.placed(key), self._patch
        return (
            found
            if found and patch and patch.blueprint and found.id in patch.blueprint.seen
            else None
        )

    def _loaded(self) -> Patch:
        if not self.map._land.plan.streams:
            self.map._need_cell((self.x, self.y))
        return super()._loaded()

    def __repr__(self) -> str:
        return f"<cell ({self.x}, {self.y}) of {self.map._label}>"


class Level(Area):
    """An instance, or a run-time level. `origin` is its bottom-left corner.

    What is asked of it happens in the tick's streaming, and is kept.
    """

    def __init__(self, map: "Map", patch: Patch) -> None:
        site = patch.site
        super().__init__(map, site.id)
        self.name, self.origin, self.turns = site.key, (site.x, site.y), site.turns
        self._first: Any = patch

    @property
    def design(self) -> str:
        """The name of the level that it shows."""
        if not isinstance(self._first, Holding):
            return (self._patch or self._first).level
        level = self.map._streamer.levels.current(self._first).setting("level")
        return self.map._catalog.game._renames.latest("level", level)

    def load(self) -> None:
        self.map._streamer.levels.change(self._first, loaded=True)

    def unload(self) -> None:
        """It stays unloaded until `load`, and keeps its differences."""
        self.map._streamer.levels.change(self._first, loaded=False)

    def show(self) -> None:
        self.map._streamer.levels.change(self._first, visible=True)

    def hide(self) -> None:
        """Its entities stay as they are, but nothing sees or runs them."""
        self.map._streamer.levels.change(self._first, visible=False)

    def change(self, level: LevelDesign) -> None:
        """Show another level here, as designed. What was kept of this one is dropped."""
        name = self.map._catalog.game._own_level(level).name
        self.map._streamer.levels.change(self._first, level=name)

    def remove(self) -> None:
        """Take a run-time level or a spawned instance away at once, with all its state."""
        self.map._streamer.levels.remove(self._first)

    def spawn(
        self, *parts: Component | Prefab | ItemKind, count: int = 1, layer: Layer | None = None
    ) -> Entity:
        """Like `map.spawn`, for an entity that loads and unloads with this level."""
        is_hidden = self._loaded().state is CellState.LOADED
        entity = self.map.spawn(*parts, count=count, layer=layer)
        self.map._world.add(entity.id, Home(self._id))
        if is_hidden:
            hold_back(entity)
        return entity

    @property
    def _design_name(self) -> str:
        return (self._patch or self._first).level

    def __repr__(self) -> str:
        return f"<level {self.name!r} of {self.map._label}>"


class Scatter:
    """Things of one name in one cell or level. They are numbered points, not entities."""

    def __init__(self, area: Area, name: str) -> None:
        self.name = name
        self._area = area

    @property
    def positions(self) -> NDArray[np.float64]:
        """A row of (x, y) for each, harvested or not."""
        blueprint = self._area._loaded().blueprint
        assert blueprint is not None
        return np.array(blueprint.scatter.get(self.name, np.empty((0, 2))))

    @property
    def harvested(self) -> NDArray[np.bool_]:
        taken = self._area._loaded().harvested.get(self.name)
        return np.zeros(len(self), bool) if taken is None else taken.copy()

    def harvest(self, numbers: int | Iterable[int]) -> int:
        """Returns how many of them were still there."""
        return self._set(numbers, True)

    def regrow(self, numbers: int | Iterable[int] | None = None) -> int:
        """By default all. Returns how many of them were harvested."""
        return self._set(range(len(self)) if numbers is None else numbers, False)

    def __len__(self) -> int:
        blueprint = self._area._loaded().blueprint
        return len(blueprint.scatter.get(self.name, ())) if blueprint else 0

    def _set(self, numbers: int | Iterable[int], harvested: bool) -> int:
        tell, patch, count = self._area.map._streamer.tell, self._area._loaded(), len(self)
        listed = list(numbers) if isinstance(numbers, Iterable) else [numbers]
        if any(isinstance(one, bool | np.bool_) for one in listed):
            raise TypeError("Give numbers, not a mask: numpy.flatnonzero(mask) makes them.")
        picked = sorted({operator.index(one) for one in listed})
        if picked and not (picked[0] >= 0 and picked[-1] < count):
            raise IndexError(f"The scatter {self.name!r} here has {count} things, numbered from 0.")
        changed = [one for one in picked if patch.harvest_of(self.name)[one] != harvested]
        if changed:
            patch.harvest_of(self.name)[changed] = harvested
        for start in range(0, len(changed), MOST_LISTED):
            some = changed[start : start + MOST_LISTED]
            tell(cast(Holding, patch), Op.HARVEST if harvested else Op.REGROW, self.name, some)
        return len(changed)


def area_of(map: "Map", patch: Patch) -> Cell | Level:
    return Cell(map, *patch.site.cell) if patch.is_cell else Level(map, patch)
