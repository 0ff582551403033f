"""Compares what the server has loaded with the model."""

import math

import worldkeep as wk
from worldkeep.bench.chaos.checks.secrets import SERVER_ONLY
from worldkeep.bench.chaos.game import Code, Link, Luck, Stamina, Tag
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.model import AS_DESIGNED, ROLES, Target, Thing
from worldkeep.bench.chaos.stage import Stage, place_of, spot_of, tag


def audit(stage: Stage) -> dict[int, wk.Entity]:
    """Between ticks. Returns the things that are loaded, by tag."""
    found: dict[int, wk.Entity] = {}
    ids: set[int] = set()
    for map in stage.server.maps:
        # No public query finds what is hidden.
        for entity in map._handles(map._world.having(map._world.everything(), [Tag])):
            number = tag(entity)
            if entity.id in ids or number in found:
                raise Violation(Invariant.ITEMS, f"{entity!r}, thing {number}, exists twice")
            ids.add(entity.id)
            _check_existence(stage, entity, number)
            if number:
                found[number] = entity
        _check_ground(stage, map)
    for player in stage.server.players:
        _check_player(stage, player)
    for number, thing in stage.model.things.items():
        if number in found:
            _check_place(stage, found[number], thing)
            _check_values(stage, found[number], thing, found)
        elif (carrier := thing.holder or thing.parent) in found and not _may_be_away(stage, thing):
            raise Violation(Invariant.ITEMS, f"thing {carrier} has lost thing {number}: {thing}")
    return found


def census(stage: Stage) -> None:
    """With all that there ever was loaded."""
    found, model = audit(stage), stage.model
    for number, thing in model.things.items():
        excuses = (model.things[one].doubtful and one not in found for one in model.chain(number))
        if number not in found and not any(excuses):
            raise Violation(Invariant.ITEMS, f"thing {number} is lost: {thing}")
    for id, fate in model.fates.items():
        if fate == AS_DESIGNED and not any(map.get(id) for map in stage.server.maps):
            raise Violation(Invariant.KEEPING, f"{id} has not come back: {model.origins[id]}")


def _may_be_away(stage: Stage, thing: Thing) -> bool:
    return thing.doubtful or (thing.kind == "relic" and stage.declared.edition.lean)


def _check_existence(stage: Stage, entity: wk.Entity, number: int) -> None:
    model = stage.model
    if number and number not in model.things:
        raise Violation(Invariant.ITEMS, f"{entity!r}, thing {number}, should be gone")
    if model.fates.get(entity.id, number) != number:
        raise Violation(Invariant.ITEMS, f"{entity!r} is back, though it was taken or destroyed")
    if not (number or entity.generated or stage.role_of(entity)):
        raise Violation(Invariant.LEAKS, f"{entity!r} is left over")


def _check_player(stage: Stage, player: wk.Player) -> None:
    for role in ROLES:
        entity = getattr(player, role)
        actual, expected = entity and tag(entity), stage.model.role(player.name, role)
        if actual != expected:
            detail = f"the {role} of {player.name} is thing {actual}, not thing {expected}"
            raise Violation(Invariant.ITEMS, detail)
    avatar = player.require_avatar()
    if (mount := avatar.parent) and avatar.distance_to(mount) > 3 and mount.active:
        raise Violation(Invariant.KEEPING, f"{player.name} rides {mount!r}, which is far away")


def _check_place(stage: Stage, entity: wk.Entity, thing: Thing) -> None:
    if thing.kind in ROLES:
        return
    holder, parent = entity.holder if entity.kind else None, entity.parent
    carriers = (tag(holder) if holder else 0, tag(parent) if parent else 0)
    is_right = carriers == (thing.holder, thing.parent) and (wk.Position in entity) == (not holder)
    if is_right and thing.spot:
        place, point = spot_of(entity)
        is_right = place == thing.spot[0] and math.dist(point, thing.spot[1]) < 1e-6
    if not is_right:
        where = f"{carriers}, {entity.get(wk.Position)} on {entity.map!r}"
        raise Violation(Invariant.ITEMS, f"thing {tag(entity)} is at {where}, not as in {thing}")


def _check_values(
    stage: Stage, entity: wk.Entity, thing: Thing, found: dict[int, wk.Entity]
) -> None:
    def compare(what: str, actual: object, expected: object) -> None:
        if actual != expected:
            invariant = Invariant.ITEMS if what == "coins" else Invariant.KEEPING
            detail = f"thing {tag(entity)} has the {what} {actual!r:.60}, not {expected!r:.60}"
            raise Violation(invariant, detail)

    edition = stage.declared.edition
    compare("wear", edition.wear_of(entity), (thing.dents, thing.words))
    compare("code", entity[Code].text, SERVER_ONLY)
    if not edition.lean:
        # What a lean edition made has none.
        compare("luck", (entity.get(Luck) or Luck()).points, thing.luck)
    if Stamina in entity:
        compare("stamina", entity[Stamina].points, thing.stamina)
    if wk.Inventory in entity:
        compare("coins", entity.inventory.count(stage.declared.game.items["coin"]), thing.coins)
    if thing.holder:
        worn = found[thing.holder].equipment
        compare("slot", next((slot.name for slot in worn if worn[slot] == entity), ""), thing.slot)
    if thing.link is not None:
        compare("link", entity[Link].to, _resolve(stage, thing.link, found))
    if thing.owner is not None and thing.kind not in ROLES:
        owner = _resolve(stage, thing.owner, found)
        compare("owner", entity.owner, owner if owner and owner.map is entity.map else None)


def _resolve(stage: Stage, target: Target, found: dict[int, wk.Entity]) -> wk.Entity | None:
    if target.tag:
        return found.get(target.tag)
    return next(filter(None, (map.get(target.id) for map in stage.server.maps)), None)


def _check_ground(stage: Stage, map: wk.Map) -> None:
    place, model = place_of(map), stage.model
    if map.phase < wk.Phase.WAITING:
        return
    if place in model.layers and map.layer_state("night") != model.layers[place]:
        raise Violation(Invariant.KEEPING, f"the layer of {map!r} is {map.layer_state('night')!r}")
    for (at, point), name in model.tiles.items():
        if at == place and map.cell_at(point).state is wk.CellState.ACTIVE:
            tile = map.tile_at(*point)
            if tile is None or tile.name != name:
                raise Violation(Invariant.KEEPING, f"{map!r} has {tile} at {point}, not {name}")
