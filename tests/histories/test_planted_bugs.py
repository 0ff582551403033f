"""The chaos benchmark can fail: each bug planted in worldkeep breaks another of its rules."""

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
    Invariant.CONVERGENCE: clients_are_not_told_of_changed_ground,
    Invariant.ITEMS: an_item_that_changes_maps_also_stays,
    Invariant.SIGHT: what_is_for_the_owner_goes_to_everybody,
    Invariant.EVENTS: travel_drops_the_events_of_its_tick,
    Invariant.ORDER: players_leave_with_their_features_attached,
    Invariant.KEEPING: a_map_wakes_with_its_layers_as_designed,
    Invariant.COMMITS: a_server_closes_without_its_last_commit,
    Invariant.LEAKS: a_refused_travel_leaves_its_draft,
}


@pytest.mark.parametrize("rule", BUGS, ids=lambda rule: BUGS[rule].__name__)
def test_a_planted_bug_is_caught(rule, monkeypatch, tmp_path):
    with monkeypatch.context() as planted, pytest.raises(Violation) as caught:
        BUGS[rule](planted.setattr)
        for seed in range(100):
            History(seed, tmp_path / f"{seed}.db").run()

    print("seed", seed, caught.value)
    assert caught.value.invariant is rule
    History(seed, tmp_path / "mended.db").run()
