"""The chaos benchmark can fail: each bug planted in worldkeep breaks one of its rules."""

import pytest

import worldkeep as wk
from worldkeep.bench.chaos.history import History
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.lifecycle import attaching
from worldkeep.lifecycle.drafts import Draft
from worldkeep.lifecycle.presence import Presence
from worldkeep.save.saver import Saver
from worldkeep.world import relations
from worldkeep.world.streaming.layers import Layers
from worldkeep.world.streaming.visitors import Visitors


def clients_are_not_told_of_changed_ground(patch):
    patch(Visitors, "tell", lambda *told: None)


def an_item_that_changes_maps_also_stays(patch):
    def transfer(entity, target):
        target._restore(entity.map._world.capture(relations.train_of(entity), ()))

    patch(relations, "transfer", transfer)


def what_is_for_the_owner_goes_to_everybody(patch):
    declare = wk.Game.component

    def component(game, *cls, **options):
        is_for_owner = options.get("visible_to") is wk.OWNER
        return declare(game, *cls, **({} if is_for_owner else options))

    patch(wk.Game, "component", component)
    for method in ("show", "hide"):  # which would refuse a public component
        patch(wk.Entity, method, lambda entity, component, to: None)


def what_was_shown_cannot_be_hidden(patch):
    patch(wk.Entity, "hide", lambda entity, component, to: None)


def an_entity_emits_nothing(patch):
    patch(wk.Entity, "emit", lambda entity, event: None)


def the_server_throws_players_out(patch):
    step = wk.Server.step

    def step_and_kick(server):
        step(server)
        for player in server.players if round(server.time * 10) % 20 == 0 else ():
            server.kick(player)

    patch(wk.Server, "step", step_and_kick)


def travel_drops_the_events_of_its_tick(patch):
    unseat = Presence._unseat
    patch(Presence, "_unseat", lambda *arguments: unseat(*arguments)[:0])


def players_leave_with_their_features_attached(patch):
    patch(attaching, "detach_features", lambda player: None)


def a_map_wakes_with_its_layers_as_designed(patch):
    patch(Layers, "restore", lambda layers, kept: None)


def a_server_closes_without_its_last_commit(patch):
    patch(Saver, "close", lambda saver: saver.give_up(wk.SaveError("Closed.")))


def a_refused_travel_leaves_its_draft(patch):
    patch(Draft, "discard", lambda draft: None)


BUGS = {
    clients_are_not_told_of_changed_ground: Invariant.CONVERGENCE,
    an_item_that_changes_maps_also_stays: Invariant.ITEMS,
    what_is_for_the_owner_goes_to_everybody: Invariant.SIGHT,
    what_was_shown_cannot_be_hidden: Invariant.SIGHT,
    travel_drops_the_events_of_its_tick: Invariant.EVENTS,
    an_entity_emits_nothing: Invariant.EVENTS,
    players_leave_with_their_features_attached: Invariant.ORDER,
    a_map_wakes_with_its_layers_as_designed: Invariant.KEEPING,
    a_server_closes_without_its_last_commit: Invariant.COMMITS,
    a_refused_travel_leaves_its_draft: Invariant.LEAKS,
    the_server_throws_players_out: Invariant.ERRORS,
}


def first_seed_that_breaks(rule, folder):
    for seed in range(300):
        try:
            History(seed, folder / f"{seed}.db").run()
        except Violation as violation:
            print("seed", seed, violation)
            if violation.invariant is rule:  # a bug may break others too
                return seed
    pytest.fail("No history has noticed.")


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.__name__)
def test_a_planted_bug_is_caught(bug, monkeypatch, tmp_path):
    with monkeypatch.context() as planted:
        bug(planted.setattr)
        seed = first_seed_that_breaks(BUGS[bug], tmp_path)

    History(seed, tmp_path / "mended.db").run()
