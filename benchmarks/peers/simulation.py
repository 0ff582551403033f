"""Plays a workload into a script, with the conventional baseline's draws and 32-bit floats."""

import math
from pathlib import Path

import numpy as np

from peers import script
from worldkeep.bench.workloads import TICK_RATE, WORKLOADS, Workload, splitmix64

_SPEED = 5
_VIEW_RADIUS = 12_800
_SEARCH_EVERY = 8
# How much two movers can close in between searches, and 3 cm for rounding their positions.
_MARGIN = math.ceil((_SEARCH_EVERY - 1) * 2 * _SPEED * 100 / TICK_RATE) + 3


def write_script(folder: Path, name: str, warm_up_ticks: int, ticks: int) -> Path:
    workload = WORKLOADS[name]
    world = _World(workload)
    header = script.Header(
        side=round(workload.side * 100),
        clients=workload.clients,
        entities=len(world.rows),
        warm_up_ticks=warm_up_ticks,
        ticks=ticks,
        view_radius=_VIEW_RADIUS,
        search_every=_SEARCH_EVERY,
        search_radius=_VIEW_RADIUS + _MARGIN,
        stale_radius=_VIEW_RADIUS + 2 * _MARGIN,
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.script"
    written = np.zeros_like(world.rows)
    with path.open("wb") as file:
        file.write(script.HEADER.pack(*header))
        for tick in range(1 + warm_up_ticks + ticks):
            if tick:
                world.step(tick)
            changed = np.nonzero(world.rows != written)
            written[changed] = world.rows[changed]
            file.write(len(changed[0]).to_bytes(4, "little"))
            file.write(np.column_stack((*changed, written[changed])).astype("<i4").tobytes())
    return path


class _World:
    def __init__(self, workload: Workload) -> None:
        size = workload.clients + workload.others
        self.rows = np.zeros((size, script.FIELDS), np.int32)
        self._workload = workload
        self._draws = splitmix64()
        self._items = 0
        self._position = np.zeros((size, 2), np.float32)
        self._velocity = np.zeros((size, 2), np.float32)
        self._heading = np.zeros(size, np.float32)
        for entity, row in enumerate(self.rows):
            is_avatar = entity < workload.clients
            self._position[entity] = self._unit() * workload.side, self._unit() * workload.side
            self._heading[entity] = self._unit() * math.tau
            row[script.ATTRIBUTES : script.TRAITS] = 1000, 500, 500
            row[script.TRAITS : script.ACTION] = [self._below(256) for _ in range(4)]
            moves = is_avatar or (entity - workload.clients) % 4 == 0
            row[script.ACTION] = workload.moving and moves
            for slot in range(4 if is_avatar else 1):
                self._equip(entity, slot)
        self._movers = np.flatnonzero(self.rows[:, script.ACTION])
        self._steer()
        self._quantize()

    def step(self, tick: int) -> None:
        self._turn()
        self._move()
        self._quantize()
        size = len(self.rows)
        for _ in range(size * tick // 100 - size * (tick - 1) // 100):
            row = self.rows[self._below(size)]
            row[script.ATTRIBUTES] = (row[script.ATTRIBUTES] + self._below(999)) % 1000 + 1
        for _ in range(size * tick // 1000 - size * (tick - 1) // 1000):
            self._equip(self._below(size), self._below(script.SLOTS))

    def _turn(self) -> None:
        headings = self._heading[self._movers].tolist()
        for mover in range(len(headings)):
            if self._below(2 * TICK_RATE) == 0:
                headings[mover] = self._unit() * math.tau
            if self._workload.weaving:
                headings[mover] += (self._unit() - 0.5) * 0.6
        self._heading[self._movers] = headings
        self._steer()

    def _move(self) -> None:
        position, heading, side = self._position, self._heading, self._workload.side
        position += self._velocity / TICK_RATE
        under, over = position < 0, position > side
        position[under] *= -1
        position[over] = 2 * side - position[over]
        hit_x, hit_y = (under | over).T
        heading[hit_x] = math.pi - heading[hit_x]
        heading[hit_y] *= -1
        self._steer()

    def _steer(self) -> None:
        heading = self._heading[self._movers]
        self._velocity[self._movers] = _SPEED * np.column_stack((np.cos(heading), np.sin(heading)))

    def _quantize(self) -> None:
        self.rows[:, script.POSITION : script.POSITION + 2] = np.rint(self._position * 100)
        self.rows[:, script.VELOCITY : script.VELOCITY + 2] = np.rint(self._velocity * 100)
        self.rows[:, script.ROTATION] = np.rint(np.degrees(self._heading) * 2) % 720

    def _equip(self, entity: int, slot: int) -> None:
        self._items += 1
        field = script.EQUIPMENT + 2 * slot
        self.rows[entity, field : field + 2] = self._items, 1 + self._below(1000)

    def _below(self, limit: int) -> int:
        return next(self._draws) * limit >> 32

    def _unit(self) -> float:
        return (next(self._draws) >> 8) / 2**24
