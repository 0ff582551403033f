"""Keeps what one player carries, and another owns, that other's as the carrier comes and goes."""

from collections.abc import Iterator, Sequence

from worldkeep.game.builtins import Owner
from worldkeep.lifecycle.shelf import anchor_of
from worldkeep.world.map import Map
from worldkeep.world.player import Player


def name_by_anchors(map: Map, ids: Sequence[int], carrier: Player) -> None:
    """Before these leave the map, where the owner's own ids mean something."""
    if owned := map._world.linked_outside(ids, Owner, [carrier.controller.id, carrier.state.id]):
        _rename(map, owned, {live: anchor for anchor, live in _anchors(map)})


def name_by_ids(map: Map, ids: Sequence[int], pair: tuple[int, int]) -> None:
    """Once these have come onto the map, with the carrier's controller and state."""
    if owned := map._world.linked_outside(ids, Owner, pair):
        _rename(map, owned, dict(_anchors(map)))


def _anchors(map: Map) -> Iterator[tuple[int, int]]:
    for player in map._players.values():
        yield from enumerate((player.controller.id, player.state.id), anchor_of(player.name))


def _rename(map: Map, owned: list[tuple[int, int]], renames: dict[int, int]) -> None:
    for id, owner in owned:
        if owner in renames:
            map._world.add(id, Owner._of([renames[owner]]))
