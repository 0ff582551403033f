"""Changes to an entity's make-up and links, with the checks that keep the world consistent."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

from worldkeep._core import LONGEST_CHAIN, WORLD_REACH, Handle
from worldkeep.game.absence import references_kept
from worldkeep.game.builtins import (
    AlwaysRelevant,
    Attachment,
    Item,
    MapInfo,
    Opened,
    Owner,
    Placed,
    PlayerInfo,
    Position,
    Steering,
)
from worldkeep.game.prefab import flatten
from worldkeep.game.structures import Component
from worldkeep.world import anchors

if TYPE_CHECKING:
    from worldkeep.world.entity import Entity
    from worldkeep.world.map import Map

STRUCTURAL = (MapInfo, PlayerInfo, Opened)  # one of these marks a state or a controller


def point_of(place: Any) -> tuple[float, float]:
    if isinstance(place, Handle):
        place = place[Position]
    if isinstance(place, Position):
        return place.x, place.y
    if not isinstance(place, Iterable):
        raise TypeError(f"A place is an entity, a wk.Position or (x, y), not {place!r:.80}.")
    x, y = place
    return float(x), float(y)


def point_in_world(place: Any) -> tuple[float, float]:
    x, y = point_of(place)
    if not (abs(x) <= WORLD_REACH and abs(y) <= WORLD_REACH):
        raise ValueError("That place is outside the world, which reaches 1,000 km from its origin.")
    return x, y


def require_entity(given: object) -> None:
    if not isinstance(given, Handle):
        raise TypeError(f"Expected an entity, such as player.avatar, and got {given!r:.80}.")


def is_contained(entity: "Entity") -> bool:
    return Item in entity and entity[Item].container != 0


def add_components(entity: "Entity", given: Sequence[Component]) -> None:
    components = flatten(given)
    if Position in components and is_contained(entity):
        raise ValueError("An item in an inventory has no Position. Use item.move_to(position).")
    entity.map._world.add(entity.id, *components.values())


def remove_components(entity: "Entity", classes: Sequence[type[Component]]) -> None:
    present = [cls for cls in classes if cls in entity]
    map = entity.map
    if any(cls._holds_items for cls in present) and map._world.linked(entity.id, Item):
        raise ValueError("This Inventory holds items. Move or destroy them before removing it.")
    if Position in present and (Item in entity or Steering in entity):
        raise ValueError(
            "An avatar, or an item on the ground, needs its Position. Move or destroy it instead."
        )
    if AlwaysRelevant in present and map._is_structural(entity.id):
        raise ValueError("A state is seen by everybody on the map. Use a private component.")
    for cls in present:
        if cls._holds_items:  # undoing a move needs the inventory that it came from
            remember(entity, cls)
        map._world.remove(entity.id, cls)
    if Position in present:
        detach(entity)
        release_attachments(map, entity.id)


def remember(entity: "Entity", *classes: type[Component]) -> None:
    """Have a failing `server.atomic()` block put these components back as they are now."""
    journal = entity.map._realm.journal
    if not journal.is_open:
        return
    with references_kept():
        before = {cls: copy(entity.get(cls)) for cls in classes}

    def put_back() -> None:
        for cls, component in before.items():
            if component is None:
                entity.map._world.remove(entity.id, cls)
            else:
                entity.map._world.add(entity.id, component)

    journal.record(put_back)


# ---- Links ----


def attach(child: "Entity", parent: "Entity", offset: tuple[float, ...]) -> None:
    require_entity(parent)
    world = child.map._world
    if parent.map is not child.map or Position not in parent:
        raise ValueError("An entity can be attached only to one with a Position on its own map.")
    if is_contained(child):
        raise ValueError("An item in an inventory cannot be attached. Equip it, or drop it first.")
    require_tree(child, parent, Attachment)
    world.add(child.id, Attachment(parent.id, *offset))
    if Position not in child:
        world.add(child.id, Position())
    world.carry_attachments(child.id)


def detach(entity: "Entity") -> None:
    entity.map._world.remove(entity.id, Attachment)


def release_attachments(map: "Map", parent: int) -> None:
    """For a parent that loses its Position: they would hang in the air for good."""
    for child in map._world.linked(parent, Attachment):
        map._world.remove(child, Attachment)


def set_owner(entity: "Entity", owner: "Entity | None") -> None:
    map = entity.map
    if map._is_structural(entity.id) or Steering in entity:
        raise ValueError("The owner of an avatar, a controller or a state cannot be changed.")
    if owner is None:
        map._world.remove(entity.id, Owner)
        return
    if owner.map is not map:
        raise ValueError("An entity and its owner must be on one map.")
    require_tree(entity, owner, Item, Owner)
    map._world.add(entity.id, Owner(owner.id))


def require_tree(below: "Entity", above: "Entity", *links: type[Component]) -> None:
    """Refuse to hang `below` from `above` if that makes a loop or too long a chain.

    There may be a loop already: one of owners can close while a part of it is not on the map.
    """
    map = below.map
    level, depth = {below.id}, 0
    while level and above.id not in level and depth <= LONGEST_CHAIN:
        level = {one for id in level for link in links for one in map._world.linked(id, link)}
        level.discard(below.id)
        depth += 1
    if above.id in level:
        raise ValueError("That would make an entity hold, own or carry itself.")
    if depth + sum(1 for _ in _ancestors(above, links)) >= LONGEST_CHAIN:
        raise ValueError(f"Entities cannot hold, own or carry each other {LONGEST_CHAIN} deep.")


def _ancestors(entity: "Entity", links: Iterable[type[Component]]) -> Iterator["Entity"]:
    seen = {entity}
    for _ in range(LONGEST_CHAIN):
        targets = (entity[link]._read()[0] for link in links if link in entity)
        above = entity.map.get(next((id for id in targets if id), 0))
        if above is None or above in seen:
            return
        seen.add(above)
        yield (entity := above)


# ---- An entity with all that goes where it goes ----


def train_of(entity: "Entity") -> list[int]:
    """The entity, what it holds and what is attached to it, each before its own belongings.

    Players who ride any of it get off, and so do controllers and states.
    """
    map = entity.map
    ids, riders = map._world.train(entity.id, (Steering, *STRUCTURAL))
    for rider in map._handles(riders):
        remember(rider, Attachment)
        detach(rider)
    return ids


def erase(map: "Map", ids: Sequence[int]) -> None:
    journal = map._realm.journal
    if journal.is_open:
        records = map._world.capture(ids, ())
        journal.record(lambda: map._restore(records, begins=False))
    map._world.destroy(ids)


def unplace(item: "Entity") -> "Entity":
    """A placed item that moves goes on under a new id, or a reset would make the same id twice."""
    if Placed not in item:
        return item
    map, ids = item.map, train_of(item)
    renames = {id: map._realm.take_ids(1) for id in map._world.having(ids, [Placed])}
    records = map._world.capture(ids, [Placed])
    erase(map, ids)
    map._realm.journal.record(
        partial(map._world.destroy, map._restore(records, renames, begins=False))
    )
    return map._handle(renames[item.id])


def vouch_for_placed(map: "Map", ids: Sequence[int]) -> list[int]:
    """The placed ones among these get their rows now. Without, one that has left its own map counts
    as destroyed there, and a reset or a reopening would make it again."""
    if placed := map._world.having(ids, [Placed]):
        map._streamer.keeper.flush()
    return placed


def transfer(entity: "Entity", target: "Map") -> None:
    source, ids = entity.map, train_of(entity)
    for id in source._world.having(ids, [Owner]):
        remember(source._handle(id), Owner)
    anchors.name_by_anchors(source, ids)
    records = source._world.capture(ids, ())
    erase(source, ids)
    anchors.name_by_ids(target, target._restore(records))
    vouch_for_placed(target, ids)
    target._realm.journal.record(partial(target._world.destroy, ids))
