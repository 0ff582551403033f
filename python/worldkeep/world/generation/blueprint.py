"""What is generated, where, and what comes of it."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worldkeep._core import Design, cell_id, hash_bytes, placed_id
from worldkeep.game.maps import Placing
from worldkeep.game.structures import Component
from worldkeep.world.generation.rng import derive

Coordinates = tuple[int, int]
ITEM_MARK = " > "  # in the key of a designed item, after its holder's


class Kind(enum.StrEnum):
    CELL = "cell"
    INSTANCE = "instance"
    LEVEL = "level"  # loaded at run time


@dataclass(frozen=True)
class Site:
    """Where a cell or a level is, and who it is. With a level's name, all that generation needs."""

    kind: Kind
    id: int
    seed: int
    key: str
    x: float  # a cell's coordinates, or a level's corner in metres
    y: float
    turns: int = 0
    parent: int = 0
    depth: int = 0  # how many instances it is in, itself included

    @property
    def cell(self) -> Coordinates:
        return int(self.x), int(self.y)


@dataclass(frozen=True)
class Plan:
    """What all of one map's cells are generated from."""

    id: int
    seed: int
    cell_size: int
    streams: bool
    context: tuple[Component, ...] = ()

    def site(self, x: int, y: int) -> Site:
        return Site(Kind.CELL, cell_id(self.id, x, y), derive(self.seed, x, y), "", x, y)


def instance_site(placing: Placing, scope: int, seed: int, parent: Site) -> Site:
    """It is keyed under `scope`, which is its parent unless it belongs to the whole map."""
    id, own_seed = placed_id(scope, f"\0instance/{placing.id}"), derive(seed, placing.id)
    place = (placing.x, placing.y, placing.turns)
    return Site(Kind.INSTANCE, id, own_seed, placing.key, *place, parent.id, parent.depth + 1)


def variables_id(area: int) -> int:
    return placed_id(area, "\0variables")


@dataclass(frozen=True)
class Sheet:
    x: int
    y: int
    tiles: NDArray[np.uint16]


def paint(under: NDArray[np.uint16], x: int, y: int, tiles: NDArray[np.uint16]) -> None:
    """Lay tiles over others at an offset. What is 0 leaves them as they are."""
    (height, width), (rows, columns) = under.shape, tiles.shape
    if -columns < x < width and -rows < y < height:
        piece = tiles[max(0, -y) : height - y, max(0, -x) : width - x]
        np.copyto(under[max(0, y) : y + rows, max(0, x) : x + columns], piece, where=piece != 0)


@dataclass
class Blueprint:
    seen: Design  # what clients build too
    whole: Design
    sheet: Sheet
    scatter: Mapping[str, NDArray[np.float64]]
    instances: list[tuple[Site, Placing]] = field(default_factory=list)
    local: Mapping[str, bytes] = field(default_factory=dict)  # batches, by client-only layer
    packed: bytes = b""  # as it is sent, once a client has wanted it

    @property
    def weight(self) -> int:
        """About its bytes."""
        arrays = self.sheet.tiles.nbytes + sum(one.nbytes + 256 for one in self.scatter.values())
        return 4 * len(self.seen.batch()) + arrays + sum(map(len, self.local.values()))

    @cached_property
    def hashes(self) -> tuple[int, int]:
        """Of the ground, and of the entities."""
        ground = hash_bytes(derive(0, self.sheet.x, self.sheet.y), self.sheet.tiles.tobytes())
        for name in sorted(self.scatter):
            ground = hash_bytes(derive(ground, name), self.scatter[name].tobytes())
        return ground, hash_bytes(0, self.seen.batch())
