"""What the server holds in one part of a map, beyond what a client is sent."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, Self

from worldkeep._core import WORLD_REACH, cell_at, cell_id
from worldkeep.errors import Rejected
from worldkeep.game.builtins import Inert, InLayer, Position
from worldkeep.game.maps import Box
from worldkeep.limits import MOST_SURVEYED_CELLS, MOST_SURVEYED_MEMBERS
from worldkeep.world.map import Map
from worldkeep.world.streaming.land import CellState
from worldkeep.world.streaming.layers import code_of_layer


@dataclass(frozen=True)
class Survey:
    """From `client.admin.survey`. Cells go by their coordinates.

    `cells` has those that are not unloaded, and `kept` the unloaded ones that have kept state.
    `layers` has, for each data layer, the place of each of its entities by id, inert ones too.
    """

    cells: Mapping[tuple[int, int], CellState]
    kept: frozenset[tuple[int, int]]
    layers: Mapping[str, Mapping[int, tuple[float, float]]]

    @classmethod
    def _from_json(cls, told: dict[str, Any]) -> Self:
        return cls(
            {(int(x), int(y)): CellState(state) for x, y, state in told["cells"]},
            frozenset((int(x), int(y)) for x, y in told["kept"]),
            {
                name: {int(id): (float(x), float(y)) for id, x, y in members}
                for name, members in told["layers"].items()
            },
        )


def survey_as_json(map: Map, area: Box) -> dict[str, Any]:
    size = map._land.plan.cell_size
    if max(abs(edge) for edge in area) > 1.5 * WORLD_REACH:
        raise Rejected("That area reaches outside the world. Ask for a smaller one.")
    (left, bottom), (right, top) = cell_at(*area[:2], size), cell_at(*area[2:], size)
    if (right - left + 1) * (top - bottom + 1) > MOST_SURVEYED_CELLS:
        raise Rejected(
            f"A survey covers at most {MOST_SURVEYED_CELLS:,} cells. Ask for a smaller area."
        )
    land, cells, absent = map._land, [], {}
    for x, y in product(range(left, right + 1), range(bottom, top + 1)):
        id = cell_id(land.plan.id, x, y)
        if not land.plan.streams:
            cells.append((x, y, CellState.ACTIVE))
        elif (patch := land.patches.get(id)) is not None and patch.state:
            cells.append((x, y, patch.state))
        else:
            absent[id] = x, y
    vault = map._realm.vault
    with vault.reads.remembered(), vault.reads.harmless():
        vault.fetch(absent)
        kept = [cell for id, cell in absent.items() if vault.has_note(id)]
    return {"cells": cells, "kept": kept, "layers": _layers(map, area)}


def _layers(map: Map, area: Box) -> dict[str, list[tuple[int, float, float]]]:
    game, world = map._realm.game, map._world
    names = {code_of_layer(game, layer): name for name, layer in game.layers.items()}
    members: dict[str, list[tuple[int, float, float]]] = {name: [] for name in game.layers}
    middle = (area[0] + area[2]) / 2, (area[1] + area[3]) / 2
    circle = *middle, math.dist(middle, area[:2])
    ids = world.query_near([InLayer], *circle) + world.query_near([Inert, InLayer], *circle)
    places = ((entity, entity[Position]) for entity in map._handles(ids))
    inside = (
        (entity, at)
        for entity, at in places
        if area[0] <= at.x <= area[2] and area[1] <= at.y <= area[3]
    )
    for entity, at in islice(inside, MOST_SURVEYED_MEMBERS):
        if (name := names.get(entity[InLayer].code)) is not None:
            members[name].append((entity.id, round(at.x, 2), round(at.y, 2)))
    return members
