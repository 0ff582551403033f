"""A player's controller and state get new ids with each join and travel. An anchor is a lasting
number for either, by which records, reference fields and what they own elsewhere name it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from worldkeep._core import hash_bytes
from worldkeep.game.builtins import Owner
from worldkeep.world.keeping.vault import PLAYERS

if TYPE_CHECKING:
    from worldkeep.world.map import Map
    from worldkeep.world.player import Player


@lru_cache(maxsize=4096)
def anchor_of(name: str) -> int:
    """Of the controller; the state's is the next number. No lease comes near them."""
    return hash_bytes(PLAYERS, name.encode()) >> 3 << 1 | 1 << 62


def pair_of(player: "Player") -> Iterator[tuple[int, int]]:
    """The anchor and the id of their controller, and of their state."""
    return enumerate((player.controller.id, player.state.id), anchor_of(player.name))


class Anchors:
    """Of the players who are on a map."""

    def __init__(self) -> None:
        self.by_id: dict[int, int] = {}
        self.ids: dict[int, int] = {}  # by anchor

    def add(self, player: "Player") -> None:
        self.remove(player.name)
        for anchor, id in pair_of(player):
            self.by_id[id], self.ids[anchor] = anchor, id

    def remove(self, name: str) -> None:
        for anchor in (anchor_of(name), anchor_of(name) + 1):
            self.by_id.pop(self.ids.pop(anchor, 0), None)


# ---- The core follows an owner by its id, so that is renamed as its property changes maps ----


def name_by_anchors(map: "Map", ids: Sequence[int], going_along: Sequence[int] = ()) -> None:
    """Before these leave the map, where the owner's own ids mean something."""
    if owned := map._world.linked_outside(ids, Owner, going_along):
        _rename(map, owned, {id: anchor for anchor, id in _pairs(map)})


def name_by_ids(map: "Map", ids: Sequence[int], came_along: Sequence[int] = ()) -> None:
    """Once these have come onto the map."""
    if owned := map._world.linked_outside(ids, Owner, came_along):
        _rename(map, owned, dict(_pairs(map)))


def _pairs(map: "Map") -> Iterator[tuple[int, int]]:
    for player in map._players.values():
        yield from pair_of(player)


def _rename(map: "Map", owned: list[tuple[int, int]], renames: dict[int, int]) -> None:
    for id, owner in owned:
        if owner in renames:
            map._world.add(id, Owner._of([renames[owner]]))
