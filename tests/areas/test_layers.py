"""Data layers."""

import pytest

import worldkeep as wk

from support.estate import Lamp

UNLOADED, LOADED, ACTIVATED = wk.LayerState


def with_fair(town, name="fair", **options):
    """The layer has a lamp with 7 oil, in an instance."""
    town.fair = town.game.layer(name, **options)
    stall = town.game.level("stall")
    stall.builder(lambda level: level.place("lamp", wk.Position(), Lamp(7), layer=town.fair))
    town.design.instance("stall", stall, (4, 4))
    return town


def switch(town, state):
    town.map.set_layer(town.fair, state)
    town.settle()
    assert town.ada.map.layer_state(town.fair) is state


def test_the_three_states(make, streams):
    town = with_fair(make(), start=UNLOADED).start()
    stall = town.map.level("stall")
    town.map.spawn(wk.Position(3, 3), Lamp(9), layer=town.fair)
    town.settle()
    assert (stall.placed("lamp"), town.oils(), town.begun) == (None, [], [])
    switch(town, LOADED)
    assert (stall.placed("lamp").active, town.oils(), town.begun) == (False, [], [])
    switch(town, ACTIVATED)
    assert town.oils() == sorted(oil for _, oil in town.begun) == [7, 9]
    switch(town, LOADED)
    assert town.oils() == []
    switch(town, ACTIVATED)
    assert (town.oils(), len(town.begun)) == ([7, 9], 2)


@pytest.mark.parametrize("state", [UNLOADED, LOADED])
def test_the_state_and_the_entities_are_kept(make, streams, way, state):
    town = with_fair(make()).start()
    town.map.level("stall").placed("lamp")[Lamp].oil = 1
    chest = town.map.spawn(wk.Position(3, 3), Lamp(9), wk.Inventory(), layer=town.fair)
    chest.inventory.add(town.coin, count=4)
    switch(town, state)
    town.come_back(way)
    assert (town.map.layer_state("fair"), town.oils(), town.begun) == (state, [], [])
    switch(town, ACTIVATED)
    assert (town.oils(), town.codes()) == ([1, 9], [])
    assert town.map.get(chest.id).inventory.count(town.coin) == 4


def test_the_pre_save_hook_runs_when_a_layer_unloads(make, streams):
    town = with_fair(make())
    town.save = None
    town.game.before_save(Lamp)(lambda lamp: lamp.add(Lamp(lamp[Lamp].oil + 1)))
    town.start().map.spawn(wk.Position(3, 3), Lamp(1))
    switch(town, UNLOADED)
    switch(town, ACTIVATED)
    assert town.oils() == [1, 8]


@pytest.mark.parametrize("off", ["layer", "map"])
def test_one_that_is_not_saved_starts_again_and_a_slot_leaves_it_alone(make, streams, off):
    town = with_fair(make(keep_layers=off != "map"), saved=off != "layer").start()
    town.commit("then")
    switch(town, UNLOADED)
    town.load("then")
    assert (town.ada.map.layer_state("fair"), town.oils()) == (UNLOADED, [])
    for way in ("travel", "restart"):
        town.come_back(way)
        assert (town.ada.map.layer_state("fair"), town.oils()) == (ACTIVATED, [7])
        switch(town, UNLOADED)


def test_a_slot_sets_layers_before_begin_play_and_others_go_to_their_start(make, streams):
    town = with_fair(make())
    night = town.game.layer("night", start=UNLOADED)
    town.start()
    switch(town, LOADED)
    town.commit("then")
    town.map.set_layer(night, ACTIVATED)
    switch(town, ACTIVATED)
    town.begun.clear()
    town.load("then")
    assert [town.ada.map.layer_state(one) for one in ("fair", night)] == [LOADED, UNLOADED]
    assert town.begun == []


def test_a_slot_with_no_record_of_layers_leaves_them_alone(make, streams):
    town = with_fair(make(keep_layers=False)).start()
    town.commit("then")
    town = town.update(with_fair(make()))
    switch(town, UNLOADED)
    town.load("then")
    assert (town.map.layer_state("fair"), town.oils()) == (UNLOADED, [])
    town.come_back("crash")
    assert town.oils() == []


def test_what_was_kept_is_left_alone_while_keeping_is_off(make, streams):
    town = with_fair(make()).start()
    switch(town, UNLOADED)
    town = town.update(with_fair(make(keep_layers=False)))
    assert town.oils() == [7]
    assert town.update(with_fair(make())).oils() == []


def test_a_client_only_layer_is_each_clients_own(make, streams):
    town = with_fair(make(), client_only=True).start()
    bob = town.sim.join("bob")
    town.ada.map.set_layer("fair", UNLOADED)
    town.settle()
    assert [len(map.query(Lamp)) for map in (town.map, town.ada.map, bob.map)] == [0, 0, 1]
    with pytest.raises(ValueError, match="client-only"):
        town.map.set_layer("fair", UNLOADED)
    town.come_back("restart")
    assert len(town.ada.map.query(Lamp)) == 1


def test_bad_calls_say_what_is_wrong(make):
    town = with_fair(make(streams=True)).start()
    with pytest.raises(RuntimeError, match="server"):
        town.ada.map.set_layer("fair", UNLOADED)
    with pytest.raises(TypeError, match="LayerState"):
        town.map.set_layer("fair", True)
    with pytest.raises(TypeError, match="no layer of this game"):
        town.map.set_layer("fiar", UNLOADED)


def test_past_1024_the_surplus_is_skipped(make):
    town = make(streams=False)
    layers = [town.game.layer(str(number)) for number in range(1026)]
    town.start()
    for layer in layers:
        town.map.set_layer(layer, LOADED)
    town.commit()
    assert town.codes() == ["too-many-layers"]
    town.come_back("restart")
    assert [town.map.layer_state(one) for one in layers] == [LOADED] * 1024 + [ACTIVATED] * 2


@pytest.mark.parametrize(
    ("between", "codes", "after"),
    [
        (lambda make: make(), ["unknown-layer"], UNLOADED),
        (lambda make: with_fair(make(), client_only=True), ["refused-layer-state"], UNLOADED),
        (lambda make: with_fair(make(), saved=False), [], ACTIVATED),
    ],
    ids=["unknown", "refused", "not saved"],
)
def test_a_state_that_the_game_cannot_take_is_kept(make, streams, between, codes, after):
    town = with_fair(make()).start()
    switch(town, UNLOADED)
    town = town.update(between(make))
    assert town.codes() == codes
    assert town.update(with_fair(make())).map.layer_state("fair") is after


def test_a_renamed_layer_keeps_its_state_and_its_entities(make, streams):
    town, new = with_fair(make()).start(), with_fair(make(), "market")
    new.game.rename("layer", "fair", "market")
    town.map.spawn(wk.Position(3, 3), Lamp(9), layer=town.fair)
    switch(town, UNLOADED)
    assert (town.update(new).oils(), new.codes()) == ([], [])
    switch(new, ACTIVATED)
    assert new.oils() == [7, 9]


def test_an_inert_layer_unloads_with_all_that_its_entities_carry(make, streams):
    town = with_fair(make()).start()
    cart = town.map.spawn(wk.Position(3, 3), layer=town.fair)
    chest, lamp = town.map.spawn(wk.Inventory()), town.map.spawn(Lamp(9))
    chest.attach_to(cart)
    lamp.attach_to(chest)
    coins = chest.inventory.add(town.coin, count=4)
    switch(town, LOADED)
    switch(town, UNLOADED)
    assert not (lamp.exists or coins.exists)
    switch(town, ACTIVATED)
    assert (lamp.parent, coins.holder) == (chest, chest)
