"""Runs a game's systems on a map."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldkeep._core import Loan
from worldkeep.game.rules import Rules, System
from worldkeep.world.columns import lent_class
from worldkeep.world.entity import Entity

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Tick:
    """What a system is told. `dt` is the seconds since it last ran on the same entities, and
    `time` the seconds that the world has been played."""

    def __init__(self, map: "Map", dt: float) -> None:
        self.map = map
        self.dt = dt
        self.time = map._realm.time
        self._loan: Loan | None = None

    @property
    def ids(self) -> NDArray[np.uint64]:
        """The id in each row of the columns; 0 where the entity has been destroyed since."""
        if self._loan is None:
            raise RuntimeError("Rows exist only while a @game.system(SomeComponent) runs.")
        return self._loan.ids()

    def entities(self, rows: ArrayLike | None = None) -> list[Entity]:
        """The entities in the columns, or in some rows: `tick.entities(health.current <= 0)`."""
        picked: Any = slice(None) if rows is None else rows
        return self.map._handles([id for id in np.atleast_1d(self.ids[picked]).tolist() if id])


def run_system(system: System, rules: Rules, map: "Map") -> None:
    dt = 1 / map._catalog.game.tick_rate
    if system.every is not None:
        _run_over_entities(system, rules, map, dt, max(1, round(system.every / dt)))
    elif system.components:
        _run_over_columns(system, rules, map, dt)
    else:
        system.function(Tick(map, dt))


def _run_over_entities(system: System, rules: Rules, map: "Map", dt: float, period: int) -> None:
    realm = map._realm
    ids = map._world.query_turn(system.components, period, realm.age % period)
    tick = Tick(map, dt * period)
    for entity in map._handles(ids):
        if not map._obeys(rules):
            return
        if entity.id in map._world and all(cls in entity for cls in system.components):
            realm.guarded(system.function, tick, entity)


def _run_over_columns(system: System, rules: Rules, map: "Map", dt: float) -> None:
    tick = Tick(map, dt)
    classes = [(lent_class(cls), cls) for cls in system.components]
    loan = tick._loan = Loan(map._world, system.components)
    try:
        while map._obeys(rules) and loan.next():
            batch = [lent(cls, loan) for lent, cls in classes]
            try:
                system.function(tick, *batch)
            finally:
                for columns in batch:
                    columns._give_back()
    finally:
        tick._loan = None
        loan.close()
        map._realm.meter.reassign("detect", loan.seconds())
