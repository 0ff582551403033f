"""Four worlds for measuring replication, declared as any game is. docs/benchmarks.md has them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import worldkeep as wk

TICK_RATE = 30
_SPEED = 5.0
_KINDS = 1000


@dataclass(frozen=True)
class Workload:
    summary: str
    side: float
    clients: int
    others: int
    moving: bool = True
    weaving: bool = False
    roster: bool = True

    def times(self, scale: float) -> "Workload":
        """So many times the world, at the same density."""
        return replace(
            self,
            side=self.side * math.sqrt(scale),
            clients=max(1, round(self.clients * scale)),
            others=round(self.others * scale),
        )


WORKLOADS = {
    "field": Workload(
        "1,000 clients among 9,000 others, a quarter of them moving.", 2048, 1000, 9000
    ),
    "crowd": Workload("500 moving clients who all see each other.", 88, 500, 0),
    "idle": Workload("As field, but nothing moves.", 2048, 1000, 9000, moving=False),
    "swarm": Workload(
        "As field, but whatever moves turns every tick.", 2048, 1000, 9000, weaving=True
    ),
}


class Attributes(wk.Component):
    health: wk.u16 = 1000
    mana: wk.u16 = 500
    stamina: wk.u16 = 500


class Traits(wk.Component):
    a: wk.u8 = 0
    b: wk.u8 = 0
    c: wk.u8 = 0
    d: wk.u8 = 0


class Action(wk.Component):
    current: wk.u8 = 0


class Mover(wk.Component):
    number: wk.u32


def splitmix64() -> Iterator[int]:
    """The high 32 bits of each output, starting from state 1."""
    for start in range(1, 2**62, 2**16):
        z = np.arange(start, start + 2**16, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        z += np.uint64(1)
        z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        yield from ((z ^ z >> np.uint64(31)) >> np.uint64(32)).tolist()


class Scenario:
    """A workload's game. It starts once every entity has been added."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._draws = splitmix64()
        self._entities: list[wk.Entity] = []
        self._headings: list[float] = []  # of the movers
        self._turned = np.zeros(0)
        self._ticks = 0

        game = self.game = wk.Game(
            "bench",
            tick_rate=TICK_RATE,
            view_radius=128.0,
            bytes_per_second=None,
            roster=workload.roster,
        )
        for component in (Attributes, Traits, Action):
            game.component(component)
        game.component(visible_to=wk.SERVER)(Mover)
        self._slots = list(game.slots.values())
        self._kinds = [game.item(f"kind {n}", slots=self._slots) for n in range(_KINDS)]
        game.avatar(wk.Inventory())
        game.map("plane")
        game.system()(self._draw)
        game.system(Mover, wk.Position, wk.Velocity, wk.Rotation)(self._steer)

    def add_entity(self, entity: wk.Entity) -> None:
        """Call it for the avatars first, then the others."""
        workload, number = self.workload, len(self._entities)
        is_avatar = number < workload.clients
        position = wk.Position(self._unit() * workload.side, self._unit() * workload.side)
        heading = self._unit() * math.tau
        moves = workload.moving and (is_avatar or (number - workload.clients) % 4 == 0)
        traits = Traits(*(self._below(256) for _ in range(4)))
        entity.add(position, wk.Velocity(), wk.Rotation(yaw=heading), wk.Inventory())
        entity.add(Attributes(), traits, Action(int(moves)))
        if moves:
            entity.add(Mover(len(self._headings)))
            self._headings.append(heading)
        for slot in self._slots[: 4 if is_avatar else 1]:
            self._equip(entity, slot)
        self._entities.append(entity)

    @property
    def _started(self) -> bool:
        return len(self._entities) == self.workload.clients + self.workload.others

    def _draw(self, tick: wk.Tick) -> None:
        if not self._started:
            return
        headings = self._headings
        for mover in range(len(headings)):
            if self._below(2 * TICK_RATE) == 0:
                headings[mover] = self._unit() * math.tau
            if self.workload.weaving:
                headings[mover] += (self._unit() - 0.5) * 0.6
        self._turned = np.array(headings)

        self._ticks += 1
        for _ in range(self._due(100)):
            attributes = self._any_entity()[Attributes]
            attributes.health = (attributes.health + self._below(999)) % 1000 + 1
        for _ in range(self._due(1000)):
            self._equip(self._any_entity(), self._slots[self._below(len(self._slots))])

    def _steer(
        self,
        tick: wk.Tick,
        mover: wk.Columns,
        position: wk.Columns,
        velocity: wk.Columns,
        rotation: wk.Columns,
    ) -> None:
        if not self._started:
            return
        heading = self._turned[mover.number]
        x = position.x + _SPEED * np.cos(heading) * tick.dt
        y = position.y + _SPEED * np.sin(heading) * tick.dt
        off_x, off_y = (x < 0) | (x > self.workload.side), (y < 0) | (y > self.workload.side)
        heading[off_x] = math.pi - heading[off_x]
        heading[off_y] = -heading[off_y]
        for row in np.flatnonzero(off_x | off_y):
            self._headings[mover.number[row]] = float(heading[row])
        velocity.x, velocity.y = _SPEED * np.cos(heading), _SPEED * np.sin(heading)
        rotation.z, rotation.w = np.sin(heading / 2), np.cos(heading / 2)

    def _equip(self, entity: wk.Entity, slot: wk.Slot) -> None:
        if old := entity.equipment.get(slot):
            old.destroy()
        entity.equip(entity.inventory.add(self._kinds[self._below(_KINDS)]), slot)

    def _due(self, one_in: int) -> int:
        """This tick's share of the entities, with fractions carried over."""
        size = len(self._entities)
        return size * self._ticks // one_in - size * (self._ticks - 1) // one_in

    def _any_entity(self) -> wk.Entity:
        return self._entities[self._below(len(self._entities))]

    def _below(self, limit: int) -> int:
        return next(self._draws) * limit >> 32

    def _unit(self) -> float:
        return (next(self._draws) >> 8) / 2**24
