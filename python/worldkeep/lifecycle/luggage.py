"""What a player brings to a map, and what they leave on it."""

from worldkeep.game.builtins import Owner, PlayerInfo
from worldkeep.game.structures import Component
from worldkeep.lifecycle.profile import Profile
from worldkeep.world import anchors, traits
from worldkeep.world.entity import Entity
from worldkeep.world.map import Map
from worldkeep.world.player import Player


def unpack(
    profile: Profile, map: Map, name: str, pair: tuple[int, int]
) -> tuple[Entity, Entity, Entity | None]:
    realm, catalog = map._realm, map._realm.catalog
    renames = {profile.controller: pair[0], profile.state: pair[1]}
    ids = map._restore(profile.records, renames)
    controller, state = map._handles(pair)
    for anchor, id in enumerate(pair, anchors.anchor_of(name)):
        map._streamer.keeper.alias(id, anchor)
    ids = realm.mender.mend(map, ids, controller.id)
    anchors.name_by_ids(map, ids, pair)
    lost = catalog.unsaved
    if profile.moved:
        lost |= catalog.uncarried
        for cls in catalog.uncarried:
            for id in map._world.having(ids, [cls]):
                map._world.remove(id, cls)
    traits.refill(map, ids, lost)
    traits.refill_pair(controller, state, lost)
    return controller, state, map.get(state[PlayerInfo].avatar)


def inputs_of(controller: Entity) -> list[Component]:
    """No record has them, and a client does not repeat what it holds."""
    declared = controller.map._realm.game._inputs
    return [cls._of(controller[cls]._read()) for cls in declared if cls in controller]


def leave_behind(map: Map, player: Player) -> None:
    for anchor, owner in anchors.pair_of(player):
        for id in map._world.linked(owner, Owner):
            if id != player.state.id:
                map._world.add(id, Owner._of([anchor]))
