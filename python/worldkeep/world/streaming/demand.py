"""Which cells are wanted, and by whom."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from worldkeep._core import Footprint
from worldkeep.limits import WIDEST_VIEW
from worldkeep.world.generation.blueprint import Coordinates

if TYPE_CHECKING:
    from worldkeep.world.streaming.subscription import Subscription

STEP = 4.0  # metres that a source may move along each axis before it is looked at again


@dataclass(eq=False)
class Source:
    radius: float
    activate: bool
    subscription: "Subscription | None" = None
    cells: set[Coordinates] = field(default_factory=set)
    centre: tuple[float, float] = (0.0, 0.0)  # in cells
    footprint: Footprint | None = None

    def gap(self, cell: Coordinates) -> float:
        return math.hypot(cell[0] + 0.5 - self.centre[0], cell[1] + 0.5 - self.centre[1])


class Demand:
    def __init__(
        self, cell_size: int, view_radius: float, on_change: Callable[[list[Coordinates]], None]
    ) -> None:
        # What a view may hold on to, wherever in its step the player is.
        self.view_reach = view_radius * 1.05 + 1 + STEP * math.sqrt(2)
        self.sources: dict[Coordinates, dict[Source, None]] = {}  # of the wanted cells
        self._size = cell_size
        self._on_change = on_change

    def aim(
        self, source: Source, x: float, y: float, vx: float = 0.0, vy: float = 0.0
    ) -> list[Coordinates]:
        """Returns the cells that it has come to want, or ceased to."""
        size = self._size
        source.centre = (x / size, y / size)
        source.footprint = source.footprint or Footprint(size)
        radius = min(source.radius, 1.2 * WIDEST_VIEW * size)
        gained, lost = source.footprint.aim(x, y, vx, vy, radius)
        self._change(source, gained, lost)
        return gained + lost

    def want(self, source: Source, cells: set[Coordinates]) -> None:
        source.footprint = None
        self._change(source, sorted(cells - source.cells), sorted(source.cells - cells))

    def urgency(self, cell: Coordinates) -> float:
        """The lower, the sooner."""
        return min((source.gap(cell) for source in self.sources.get(cell, ())), default=math.inf)

    def activates(self, cell: Coordinates) -> bool:
        return any(source.activate for source in self.sources.get(cell, ()))

    def _change(self, source: Source, gained: list[Coordinates], lost: list[Coordinates]) -> None:
        source.cells.update(gained)
        source.cells.difference_update(lost)
        for cell in gained:
            self.sources.setdefault(cell, {})[source] = None
        for cell in lost:
            del self.sources[cell][source]
            if not self.sources[cell]:
                del self.sources[cell]
        if gained or lost:
            self._on_change(gained + lost)
