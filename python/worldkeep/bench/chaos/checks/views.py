"""Compares what each client holds with the server and with the rules of docs/sight.md."""

from collections.abc import Iterator

import worldkeep as wk
from worldkeep.bench.chaos.game import VIEW_RADIUS, Link, Stamina, Tag
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.stage import Stage, place_of, tag

_SURELY_SEEN, _SURELY_NOT = VIEW_RADIUS - 0.01, 1.05 * VIEW_RADIUS + 1.01
_PRIVATE = ("Diary", "Code")


def compare_views(stage: Stage) -> None:
    """Once the network is healed and the world is at rest."""
    try:
        stage.sim.assert_converged()
    except AssertionError as error:
        raise Violation(Invariant.CONVERGENCE, str(error)) from None
    for name, client in stage.clients.items():
        player = stage.server.player(name)
        if place_of(client.map) != place_of(player.map) or not client.playing:
            raise Violation(Invariant.CONVERGENCE, f"{name} does not play on {player.map!r}")
        avatar = player.require_avatar()
        has_combat = stage.declared.features["combat"] in player.map.features
        may_keep = tag(avatar) and not stage.thing(avatar).born_avatar  # it is only possessed
        if (Stamina in avatar) != has_combat and (has_combat or not may_keep):
            raise Violation(Invariant.ORDER, f"{name} does not have the features of their map")
        for seen in client.map.query(client.game.components["Tag"]):
            true = player.map.get(seen.id)
            if true is None:
                raise Violation(Invariant.CONVERGENCE, f"{name} holds {seen!r}, which is gone")
            _check_allowed(stage, player, seen, true)
            _check_equal(name, seen, true)
        for true in player.map.query(Tag):
            if _must_see(player, true) and client.map.get(true.id) is None:
                raise Violation(Invariant.CONVERGENCE, f"{name} lacks {true!r}")


def _must_see(player: wk.Player, entity: wk.Entity) -> bool:
    if wk.Position in entity:
        return entity.distance_to(player.require_avatar()) < _SURELY_SEEN
    return bool(entity.kind) and entity.holder in (player.avatar, player.state, player.controller)


def _holders(entity: wk.Entity) -> Iterator[wk.Entity]:
    while entity.kind and (holder := entity.holder):
        yield (entity := holder)


def _check_allowed(stage: Stage, player: wk.Player, seen: wk.Entity, true: wk.Entity) -> None:
    owner, held = true.player, {type(part).__name__ for part in seen.components}
    is_shown = (true.id, player.name) in stage.secrets.granted
    if "Code" in held or ("Diary" in held and owner is not player and not is_shown):
        raise Violation(Invariant.SIGHT, f"{player.name} holds private parts of {seen!r}")
    kept_in_view = {id for name, id, _ in stage.in_view if name == player.name}
    if any(one.id in kept_in_view for one in (true, *_holders(true))):
        return
    if wk.Position in true:
        is_allowed = true.generated or true.distance_to(player.require_avatar()) < _SURELY_NOT
    else:
        is_allowed = owner is player or stage.role_of(true) == "state"
    if not is_allowed:
        raise Violation(Invariant.SIGHT, f"{player.name} holds {seen!r}")


def _check_equal(name: str, seen: wk.Entity, true: wk.Entity) -> None:
    """By what they print, since a client without the game's code has classes of its own."""

    def shown(entity: wk.Entity) -> set[str]:
        skipped = (*_PRIVATE, "Link", "Position", "Rotation", "Velocity", "Persistent")
        return {repr(part) for part in entity.components if type(part).__name__ not in skipped}

    differences = shown(seen) ^ shown(true)
    if wk.Position in true:
        here, there = seen[wk.Position], true[wk.Position]
        if max(abs(here.x - there.x), abs(here.y - there.y)) > 0.011:
            differences.add(f"{here} for {there}")
    if {slot.name: item.id for slot, item in seen.equipment.items()} != {
        slot.name: item.id for slot, item in true.equipment.items()
    }:
        differences.add("its equipment")
    link = next(part for part in seen.components if type(part).__name__ == "Link")
    named = true[Link].to
    if getattr(link, "to") != (named and seen.map.get(named.id)):  # noqa: B009
        differences.add("its link")
    if differences:
        raise Violation(Invariant.CONVERGENCE, f"{name} has {seen!r} with {sorted(differences)}")
