"""Items: moved by the server, traded all or nothing, and asked for by clients."""

import contextlib
from collections.abc import Callable

import worldkeep as wk
from worldkeep.bench.chaos.actions import action
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.model import ITEMS, Thing
from worldkeep.bench.chaos.stage import NothingFits, Stage, place_of, spot_of, tag


class _Undo(Exception):
    pass


@action(4)
def make_item(stage: Stage) -> None:
    holder, kinds = stage.entity(wk.Inventory), stage.declared.game.items
    kind = stage.pick(kind for kind in ITEMS if kind in kinds)
    stage.say("put a", kind, "in", tag(holder))
    stage.enrol(holder.inventory.add(kinds[kind]), Thing(kind, holder=tag(holder)))


@action(4)
def move_item(stage: Stage) -> None:
    item = stage.item()
    if stage.chance(0.7):
        put(stage, item, stage.entity(wk.Inventory))
    else:
        _drop(stage, item, wk.Position(*stage.point()))


@action(2)
def equip(stage: Stage) -> None:
    item = stage.item()
    if item.holder is None or item.kind is None:
        raise NothingFits
    holder, slot = item.holder, stage.pick(item.kind.slots)
    stage.say("equip or take off", tag(item), slot.name)
    if stage.chance(0.8):
        holder.equip(item, slot)
        stage.model.equip(tag(item), slot.name)
    else:
        holder.unequip(slot)
        stage.model.unequip(tag(holder), slot.name)


@action(2)
def pay(stage: Stage) -> None:
    payer, payee = stage.entity(wk.Inventory), stage.entity(wk.Inventory)
    coin, count = stage.declared.game.items["coin"], stage.rng.randint(1, 7)
    stage.say("pay", count, "from", tag(payer), "to", tag(payee))
    if count > stage.thing(payer).coins:
        payer.inventory.add(coin, count=count)
        _add_coins(stage, payer, count)
    payer.inventory.transfer(coin, payee.inventory, count=count)
    _add_coins(stage, payer, -count)
    _add_coins(stage, payee, count)


@action(2)
def trade(stage: Stage) -> None:
    moves = [(stage.item(), stage.entity(wk.Inventory)) for _ in range(stage.rng.randint(1, 3))]
    doomed = stage.entity(roles=False)
    before = stage.model.copy()
    stage.say("begin a trade")
    try:
        with stage.server.atomic():
            for item, holder in moves:
                if item.exists and holder.exists:  # a placed one has another id once it has moved
                    put(stage, item, holder)
            if stage.chance(0.5):
                if doomed.exists:
                    stage.say("destroy", tag(doomed))
                    doomed.destroy()
                raise _Undo
    except (_Undo, wk.Rejected):
        stage.say("undo the trade")
        stage.timeline.model = before


@action(3, in_game=False)
def ask(stage: Stage) -> None:
    """The model follows in `allow`, if the server gets that far."""
    client = stage.client()
    item = stage.pick(entity for entity in client.map.query() if entity.kind)
    stage.say(client.name, "asks to move", item.id)
    if stage.chance(0.3):
        client.give(item, stage.pick(client.map.query(wk.Inventory)))
    else:
        requests: list[Callable[[wk.Entity], object]] = [client.pick_up, client.drop, client.equip]
        stage.pick(requests)(item)


def allow(stage: Stage, event: wk.ItemMoving) -> None:
    item, source, target = event.item, event.source, event.target
    for holder in filter(None, (source, target)):
        stage.adopt(holder)
    if item.kind is stage.declared.game.items["coin"]:
        if source is None or target is None:
            raise wk.Rejected("The model keeps no coins on the ground.")
        _add_coins(stage, source, -event.count)
        _add_coins(stage, target, event.count)
        return
    number = tag(stage.adopt(item))
    stage.say(event.player.name, "moves", number, "to", target and tag(target), event.slot or "")
    if event.slot is not None:
        stage.model.equip(number, event.slot.name)
    elif target is None:
        stage.model.move(number, 0, spot_of(event.player.require_avatar()))
    elif _is_above(item, target):
        raise wk.Rejected("That would be a loop.")
    else:
        stage.let_go(item)
        stage.model.move(number, tag(target), None)


def put(stage: Stage, item: wk.Entity, holder: wk.Entity) -> None:
    """Raises wk.Rejected for a loop."""
    number, into = tag(item), tag(holder)
    if item.holder == holder:
        return
    stage.say("move", number, "into", into)
    if _is_above(item, holder):
        with contextlib.suppress(wk.Rejected):
            item.move_to(holder.inventory)
            raise Violation(Invariant.ITEMS, f"thing {number} holds or owns itself")
        raise wk.Rejected("That would be a loop.")
    before = stage.model.copy()
    stage.let_go(item)
    try:
        item.move_to(holder.inventory)
    except wk.Rejected:
        stage.timeline.model = before
        raise
    stage.model.move(number, into, None)


def _drop(stage: Stage, item: wk.Entity, position: wk.Position) -> None:
    number, spot = tag(item), (place_of(item.map), (position.x, position.y))
    if item.get(wk.Position) != position:
        stage.say("drop", number, spot)
        item.move_to(position)
        stage.model.move(number, 0, spot)


def _is_above(item: wk.Entity, entity: wk.Entity) -> bool:
    """Whether it holds or owns the entity, through any others."""
    found = [entity]
    for one in found:  # owners may form a loop
        above = (one.holder if one.kind else None, one.owner)
        found += [other for other in above if other and other not in found]
    return item in found


def _add_coins(stage: Stage, holder: wk.Entity, count: int) -> None:
    stage.model.change(tag(holder), coins=stage.thing(holder).coins + count)
