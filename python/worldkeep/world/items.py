"""Making, moving and destroying items. Each operation checks everything before it changes anything,
so an item is always in exactly one place."""

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from worldkeep.errors import Rejected
from worldkeep.game.absence import references_kept
from worldkeep.game.builtins import (
    Attachment,
    Home,
    Inert,
    InLayer,
    Item,
    Owner,
    Placed,
    Position,
    Timers,
    Velocity,
)
from worldkeep.game.items import ItemKind
from worldkeep.game.prefab import Prefab, flatten
from worldkeep.game.structures import Component
from worldkeep.world import equipment, relations
from worldkeep.world.phases import Phase

if TYPE_CHECKING:
    from worldkeep.world.entity import Entity
    from worldkeep.world.inventory import Inventory
    from worldkeep.world.map import Map

_ON_THE_GROUND = (Position, Velocity, Attachment, Home, InLayer)
_Traits = dict[type[Component], Component]
_TopUps = list[tuple["Entity", int]]


def holder_of(inventory: "Inventory") -> "Entity":
    if inventory._entity is None:
        raise TypeError("This Inventory is on no entity yet. Spawn one, then use entity.inventory.")
    holder: Entity = inventory._entity
    return holder


def stacks_of(holder: "Entity", kind: ItemKind) -> "list[Entity]":
    map = holder.map
    map._catalog.require_kind(kind)
    code = kind._code
    return [
        item for item in map._handles(map._world.contents(holder.id)) if item[Item].kind == code
    ]


# ---- Making and destroying ----


def create(holder: "Entity", kind: ItemKind, parts: Sequence[Component], count: int) -> "Entity":
    map = holder.map
    map._realm.catalog.require_kind(kind)
    _require_count(count)
    traits = flatten((*kind._components, *parts))
    if Position in traits:
        raise ValueError("An item in an inventory has no Position. Use map.spawn(kind, position).")
    _require_plain_if_stacked(kind, traits)
    for cls in traits:
        _ = cls in holder  # refuses an undeclared class before any stack grows
    top_ups, rest = _plan(holder, kind, traits, count)
    map._require_room(-(-rest // kind.stack))
    stacks = [_grow(stack, more) for stack, more in top_ups]
    for start in range(0, rest, kind.stack):
        stacks.append(_spawn(map, kind, min(kind.stack, rest - start), traits, holder.id))
    return stacks[-1]


def spawn_on_ground(
    map: "Map", kind: ItemKind, parts: Sequence[Component | Prefab], count: int
) -> "Entity":
    map._realm.catalog.require_kind(kind)
    _require_count(count, kind.stack, f"A stack of {kind.name} holds {kind.stack} at most.")
    traits = flatten((*kind._components, *parts))
    if Position not in traits:
        raise ValueError(
            "An item on the ground needs a Position. Give one, or use inventory.add()."
        )
    _require_plain_if_stacked(kind, traits)
    return _spawn(map, kind, count, traits, 0)


def consume(holder: "Entity", kind: ItemKind, count: int) -> None:
    for stack, taken in _pick(holder, kind, count):
        _shrink(stack, taken)


def _pick(holder: "Entity", kind: ItemKind, count: int) -> "list[tuple[Entity, int]]":
    """How many to take from which stacks: unequipped and newest first."""
    stacks, picked = stacks_of(holder, kind), []
    held = sum(stack.count for stack in stacks)
    _require_count(count, held, f"That takes {count} of {kind.name}, and there are {held}.")
    for stack in sorted(stacks, key=lambda stack: (stack[Item].slot != 0, -stack[Item].order)):
        if taken := min(count, stack.count):
            picked.append((stack, taken))
            count -= taken
    return picked


def destroy(entity: "Entity") -> None:
    map = entity.map
    if map._is_structural(entity.id):
        raise ValueError("A controller or a state lasts as long as its player or map does.")
    if Item in entity:
        equipment.take_off(entity)
    relations.erase(map, relations.train_of(entity))


# ---- Moving ----


def move(item: "Entity", place: Any, count: int | None) -> "Entity":
    kind, held = _kind_of(item), item.count
    count = held if count is None else count
    _require_count(count, held, f"That stack holds only {held}.")
    if isinstance(place, Position):
        return _drop(item, kind, place, count)
    if not getattr(place, "_holds_items", False):
        raise TypeError(
            f"An item moves to an entity.inventory or a wk.Position, not {place!r:.80}."
        )

    holder = holder_of(place)
    _require_destination(item, holder.map)
    if item[Item].container == holder.id:
        return item
    try:
        relations.require_tree(item, holder, Item, Owner)
    except ValueError as error:
        raise Rejected(str(error)) from None
    traits = _traits_of(item) if kind.stack > 1 else {}
    top_ups, rest = _plan(holder, kind, traits, count)
    stacks = [_grow(stack, more) for stack, more in top_ups]
    if rest and count == held:
        _shrink(item, count - rest)
        return _relocate(item, holder.map, holder.id)
    _shrink(item, count)
    return _spawn(holder.map, kind, rest, traits, holder.id) if rest else stacks[-1]


def transfer(holder: "Entity", kind: ItemKind, to: "Inventory", count: int) -> None:
    if not getattr(to, "_holds_items", False):
        raise TypeError(f"Items are transferred to an entity.inventory, not {to!r:.80}.")
    with holder.map._realm.journal.atomic():
        for stack, taken in _pick(holder, kind, count):
            move(stack, to, taken)


def split(item: "Entity", count: int) -> "Entity":
    kind = _kind_of(item)
    _require_count(count, item.count - 1, f"A stack of {item.count} cannot give up {count}.")
    holder, traits = item.holder, _traits_of(item)
    if holder is None:
        traits[Position] = copy(item[Position])
    else:
        _require_room(holder, 1)
    _shrink(item, count)
    return _spawn(item.map, kind, count, traits, holder.id if holder else 0)


def merge(item: "Entity", stack: "Entity") -> None:
    kind = _kind_of(item)
    if item == stack:
        return
    if _kind_of(stack) is not kind or kind.stack == 1 or _traits_of(item) != _traits_of(stack):
        raise Rejected("Those items do not stack with each other.")
    count = min(item.count, kind.stack - stack.count)
    _grow(stack, count)
    _shrink(item, count)


def _drop(item: "Entity", kind: ItemKind, place: Position, count: int) -> "Entity":
    # An entity's own Position also says which map is meant.
    map = item.map if place._entity is None else place._entity.map
    _require_destination(item, map)
    if map is map._realm.backstage:
        raise ValueError(
            "This would drop the item on no map. Move it to an inventory, or to the "
            "entity[wk.Position] of an entity on the map that is meant."
        )
    place = copy(place)
    if map is item.map and item.get(Position) == place:
        return item
    if count < item.count:
        traits: _Traits = {**_traits_of(item), Position: place}
        _shrink(item, count)
        return _spawn(map, kind, count, traits, 0)
    item = _relocate(item, map, 0)
    map._world.add(item.id, place)
    return item


def _plan(holder: "Entity", kind: ItemKind, traits: _Traits, count: int) -> tuple[_TopUps, int]:
    """How many each stack that is there would take, and how many would need new stacks."""
    top_ups = []
    traits = {cls: trait for cls, trait in traits.items() if cls not in _ON_THE_GROUND}
    for stack in stacks_of(holder, kind) if kind.stack > 1 else ():
        more = min(count, kind.stack - stack.count)
        if more > 0 and _traits_of(stack) == traits:
            top_ups.append((stack, more))
            count -= more
    _require_room(holder, -(-count // kind.stack))
    return top_ups, count


# ---- Steps, each of which can be undone ----


def _spawn(map: "Map", kind: ItemKind, count: int, traits: _Traits, container: int) -> "Entity":
    realm = map._realm
    map._require(Phase.ENTITIES, "Making an item")
    id, order = map._new_item(container, kind)
    map._world.spawn(
        id, 1, [*traits.values(), Item._of([container, kind._code, count, 0, order])], ()
    )
    realm.journal.record(lambda: map._world.destroy([id]))
    realm.journal.record(lambda: relations.release_attachments(map, id))
    map._note_spawned([id])
    item = map._handle(id)
    if Timers in traits:
        realm.schedule.resume(item)
    return item


def _grow(stack: "Entity", more: int) -> "Entity":
    relations.remember(stack, Item)
    stack[Item].count += more
    return stack


def _shrink(stack: "Entity", fewer: int) -> None:
    if fewer == stack.count:
        destroy(stack)
    elif fewer:
        _grow(stack, -fewer)


def _relocate(item: "Entity", map: "Map", container: int) -> "Entity":
    equipment.take_off(item)
    if container:
        for child in item.attachments:
            relations.remember(child, Attachment)
        relations.release_attachments(item.map, item.id)
    item = relations.unplace(item)
    if map is not item.map:
        relations.transfer(item, map)
    relations.remember(item, Item, *_ON_THE_GROUND)
    for cls in _ON_THE_GROUND:
        map._world.remove(item.id, cls)
    state = item[Item]
    state.container, state.order = container, map._realm.take_ids(1)
    return item


# ---- Checks ----


def _kind_of(item: "Entity") -> ItemKind:
    return item.map._realm.catalog.kinds[item[Item].kind]


@references_kept()
def _traits_of(item: "Entity") -> _Traits:
    """What must be equal for two stacks to merge, and what a split copies."""
    classes = item.map._world.components(item.id)
    return {
        cls: copy(item[cls]) for cls in classes if cls not in (Item, Placed, Inert, *_ON_THE_GROUND)
    }


def _require_count(count: int, most: int | None = None, otherwise: str = "") -> None:
    if Item._fields[2].codec.check(count, "count") < 1:
        raise ValueError("count must be 1 or more.")
    if most is not None and count > most:
        raise Rejected(otherwise)


def _require_destination(item: "Entity", map: "Map") -> None:
    map._require(Phase.ENTITIES, "Moving an item")
    if map._realm is not item.map._realm:
        raise ValueError("That place is on another server. An item moves within its own.")


def _require_room(holder: "Entity", stacks: int) -> None:
    inventory = holder.inventory
    capacity = inventory.capacity
    if stacks and capacity is not None and len(inventory) + stacks > capacity:
        raise Rejected("There is no room in that inventory.")


def _require_plain_if_stacked(kind: ItemKind, traits: _Traits) -> None:
    if kind.stack > 1 and any(cls._holds_items for cls in traits):
        raise ValueError(f"{kind.name} stacks, so it cannot have an Inventory.")
