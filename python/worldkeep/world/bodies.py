"""Gives players their avatars."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from worldkeep.game.builtins import (
    Declared,
    FromPrefab,
    Item,
    Owner,
    PlayerInfo,
    Position,
    Rotation,
    Steering,
    Stowed,
    Velocity,
)
from worldkeep.game.features import Feature, Role
from worldkeep.game.maps import Arrival
from worldkeep.game.structures import key_of
from worldkeep.world import relations, traits
from worldkeep.world.inventory import Inventory

if TYPE_CHECKING:
    from worldkeep.world.entity import Entity
    from worldkeep.world.map import Map
    from worldkeep.world.player import Player


def new_avatar(map: "Map", position: Position) -> "Entity":
    declared = map._realm.game._defaults[Role.AVATAR]
    return map._make((Velocity(), Rotation(), *declared, position, FromPrefab(0)))


def add_new_declarations(controller: "Entity", state: "Entity", avatar: "Entity | None") -> None:
    """Give a player what the game has come to declare since they were saved. What it declared
    then, and they lack, was taken from them in play."""
    realm = controller.map._realm
    owners = [(controller, Role.CONTROLLER), (state, Role.STATE)]
    if avatar is not None and is_born_avatar(avatar):
        owners.append((avatar, Role.AVATAR))
    written = controller[Declared].keys if Declared in controller else None
    keys = []
    for entity, role in owners:
        for part in realm.game._defaults[role]:
            first = realm.game._renames.first("component", key_of(type(part)))
            keys.append(f"{role.name}/{first}")
            if written is not None and keys[-1] not in written:
                traits.add_missing(entity, [part])
    controller.map._world.add(
        controller.id, Declared._of([tuple(sorted({*keys, *(written or ())}))])
    )


def is_born_avatar(entity: "Entity") -> bool:
    return FromPrefab in entity and entity[FromPrefab].code == 0


def respawn(player: "Player", at: Arrival) -> "Entity":
    map, old = _map_of(player), player.avatar
    avatar = new_avatar(map, map._design._position(at))
    possess(player, avatar)
    if old is not None and is_born_avatar(old):
        # Items keep their slots, which clients learn of when the new avatar comes into view.
        if Inventory in old:
            avatar.add(old[Inventory])  # its capacity may have grown
        for item in map._handles(map._world.contents(old.id)):
            item[Item].container = avatar.id
        if Stowed in old:
            map._world.add(avatar.id, Stowed._of([old[Stowed].items]))
        old.destroy()
    return avatar


def possess(player: "Player", entity: "Entity | None") -> None:
    map, old = _map_of(player), player.avatar
    if entity == old:
        return
    if entity is not None:
        entity = map._own(entity)
        if entity.map is not map or Position not in entity:
            raise ValueError("A player can possess only an entity with a Position on their map.")
        if Item in entity or map._is_structural(entity.id):
            raise ValueError("An item, a controller or a state cannot be an avatar.")
        if Steering in entity:
            raise ValueError("That is another player's avatar. Have them let go of it first.")
        relations.require_tree(entity, player.controller, Item, Owner)
    map._replicator.set_avatar(player._key_on(map), entity.id if entity else 0)
    player.state[PlayerInfo].avatar = entity.id if entity else 0
    if old is not None:
        map._world.remove(old.id, Steering)
        map._world.remove(old.id, Owner)
    if entity is not None:
        take_over(player.controller, entity)
        for feature in player._features:
            traits.add_missing(entity, feature._adds[Role.AVATAR])
        if player._entered:
            put_idle_data_away(entity, player._features)
        map._streamer.visitors.hold_if_groundless(entity)
    player._portals = None  # appearing inside one is not walking into it


def put_idle_data_away(avatar: "Entity", attached: Sequence[Feature]) -> None:
    """A creature that is only possessed keeps everything: the components may be its own."""
    if is_born_avatar(avatar):
        traits.put_to_sleep(avatar, Role.AVATAR, attached)


def take_over(controller: "Entity", avatar: "Entity") -> None:
    map = avatar.map
    if Steering not in avatar:
        traits.add_missing(avatar, (Velocity(), Rotation(), Steering()))
    if not avatar[Steering].has_own_speed:
        avatar[Steering].speed = map._realm.game._avatar_speed
    map._world.add(avatar.id, Owner._of([controller.id]))


def _map_of(player: "Player") -> "Map":
    map = player.map
    if map._realm.journal.is_open:
        raise RuntimeError(
            "A change of avatar cannot be undone, so it cannot be made in server.atomic(), or in a "
            "travel's PlayerLeaving. Make it afterwards, as in PlayerArriving."
        )
    return map
