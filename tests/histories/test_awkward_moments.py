"""Where two features meet in one tick. Each case is the core of a history that once failed."""

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support import woods
from support.events import game_events


class Shout(wk.Event):
    number: int


@pytest.fixture
def game():
    game = wk.Game("moments")
    game.map("town"), game.map("hall", sleep_after=0.1), game.map("cave")
    game.event(Shout)
    return game


def let_the_hall_sleep(sim):
    sim.join("ada")
    for name in ("hall", "town"):
        sim.server.player("ada").travel(name)
        sim.settle()
    sim.wait(1)
    assert [map.name for map in sim.server.maps] == ["town"]


def test_ground_that_a_hook_changes_as_its_map_falls_asleep_is_kept(game):
    wall = game.tile("wall")

    @game.on(wk.Saving)
    def dig(event):
        if isinstance(event.unloading, wk.Cell) and event.unloading.x:
            event.unloading.map.set_tile(3, 3, wall)

    sim = Sim(game)
    sim.server.map("hall").set_tile(500, 0, wall)
    let_the_hall_sleep(sim)
    assert sim.server.map("hall").tile_at(3, 3) == wall


def test_a_feature_that_is_asked_for_as_its_map_falls_asleep_fails_and_does_not_hang(game):
    rain, tasks = game.feature("rain"), []

    @game.on(wk.Saving)
    def switch(event):
        if isinstance(event.unloading, wk.Map) and event.unloading.name == "hall":
            tasks.append(event.unloading.enable(rain))

    let_the_hall_sleep(Sim(game))
    with pytest.raises(wk.LoadFailed, match="stopped first"):
        tasks[0].result()


def test_a_change_to_a_cell_that_has_just_unloaded_outlasts_the_next_save(tmp_path):
    game, _ = woods.woods()

    @game.on(wk.Saving)
    def leave_something(event):
        if isinstance(event.unloading, wk.Cell) and event.unloading.x == 20:
            event.unloading.placed("tree-0")[woods.Tree].apples += 1

    sim, _, map = woods.enter(game, save=tmp_path / "world.db", commit_every=60.0)
    with sim:
        with map.keep_loaded((328, 8)):
            sim.settle()
        sim.wait(1)
        map.set_tile(330, 3, game.tiles["wall"])
        sim.server.save()
        sim.settle()
        map.keep_loaded((328, 8))
        sim.settle()
        assert map.tile_at(330, 3) == game.tiles["wall"]


def test_one_who_is_offline_through_a_load_drops_again_before_they_resume(game, tmp_path):
    heard = []
    for hook in (wk.PlayerEntered, wk.PlayerDropped, wk.PlayerResumed):
        game.on(hook)(lambda event: heard.append(type(event)))
    with Sim(game, save=tmp_path / "world.db", timeout=1.0) as sim:
        ada = sim.join("ada")
        sim.server.save("in town")
        sim.settle()
        sim.server.player("ada").travel("cave")
        sim.settle()
        sim.link(ada).loss = 1
        sim.run_until(lambda: wk.PlayerDropped in heard)
        heard.clear()

        sim.run_until(sim.server.load("in town").done)
        sim.link(ada).loss = 0
        sim.run_until(lambda: wk.PlayerResumed in heard, 30)

    assert heard == [wk.PlayerEntered, wk.PlayerDropped, wk.PlayerResumed]


def test_two_loads_and_the_closing_of_a_map_do_not_wait_for_each_other(game, tmp_path):
    with Sim(game, save=tmp_path / "world.db", latency_ms=200) as sim:
        server = sim.server
        sim.join("ada")
        for name in ("cave", "town"):
            server.player("ada").travel(name)
            sim.settle()
            server.save(name)
            sim.settle()
        tasks = [server.load("cave")]
        sim.run_until(lambda: not server.players)
        tasks += [server.load("cave"), server.map("cave").close()]

        sim.run_until(lambda: all(task.done() for task in tasks), 30)

        assert server.player("ada").map.name == "town"


def test_a_traveller_hears_nothing_that_was_emitted_before_they_arrived(game):
    sim = Sim(game)
    ada, cave = sim.join("ada"), sim.server.map("cave")
    bell = cave.spawn(wk.Position())

    @game.on(wk.PlayerLeaving)
    def shout(event):
        event.player.send(Shout(1))
        bell.emit(Shout(2))

    game.on(wk.PlayerArriving)(lambda event: bell.emit(Shout(3)))
    sim.server.player("ada").travel(cave)
    sim.settle()

    assert [event.number for event in game_events(ada)] == [1, 3]


def test_what_is_carried_out_of_a_level_is_still_seen_when_that_is_hidden(game):
    hut = game.level("hut", size=(4, 4))
    hut.builder(lambda level: level.place("box", wk.Position(1, 1)))
    sim = Sim(game)
    ada, town = sim.join("ada"), sim.server.map("town")
    level = town.load_level(hut, name="hut")
    sim.settle()
    box = level.placed("box")
    box.attach_to(sim.server.player("ada").avatar)

    for change in (level.hide, level.show, level.hide):
        change()
        sim.settle()
        sim.assert_converged()
        assert box.active and ada.map.get(box.id)


def test_owners_that_form_a_loop_by_changing_maps_can_still_be_used(game):
    gem, sim = game.item("gem"), Sim(game)
    town, cave = sim.server.map("town"), sim.server.map("cave")
    first, second, third = (town.spawn(gem, wk.Position(), wk.Inventory()) for _ in range(3))
    far, near = (map.spawn(wk.Position(), wk.Inventory()) for map in (cave, town))
    first.owner, second.owner = second, third
    second.move_to(far.inventory)
    third.owner = first
    second.move_to(near.inventory)
    second.move_to(wk.Position())
    assert (first.owner, second.owner, third.owner) == (second, third, first)

    town.spawn(gem, wk.Position()).move_to(first.inventory)
    first.owner = near

    assert third.owner.owner == near


def test_a_pin_keeps_an_entity_that_stands_a_hair_short_of_the_next_cell():
    sim, _, map = woods.enter(woods.woods()[0])
    stone = map.spawn(wk.Position(319.996, 8))
    map.keep_loaded(stone)
    sim.wait(1)
    assert stone.exists


def test_a_joiner_brings_nothing_from_the_world_that_a_load_gives_up(tmp_path):
    game = wk.Game("pit")
    game.map("arena", remember=False)
    gem = game.item("gem")
    game.avatar(wk.Inventory())
    with Sim(game, save=tmp_path / "world.db") as sim:
        sim.join("bob")
        sim.run_until(sim.server.save("before ada").done)
        ada = sim.join("ada")
        sim.server.player("ada").avatar.inventory.add(gem)
        sim.leave(ada)
        ada = sim.connect(wk.Client(game, "ada", manual_loading=True), wait=False)
        sim.step(3)

        sim.server.load("before ada")
        sim.step(5)
        sim.run_until(lambda: ada.finish_loading() or ada.ready)

        assert len(ada.avatar.inventory) == 0


def test_a_map_that_is_closing_does_not_fall_asleep_first(game):
    stops = []
    game.on(wk.MapStopping)(lambda event: stops.append(event.remembered))

    @game.on(wk.PlayerLeft)
    def close(event):
        if event.map.name == "attic":
            event.map.close()

    game.map("attic", sleep_after=0.0)
    sim = Sim(game)
    sim.join("ada")
    for name in ("attic", "town"):
        sim.server.player("ada").travel(name)
        sim.settle()

    assert stops == [False]


def test_a_level_at_the_edge_of_a_cell_leaves_no_ground_behind_after_a_load(game, tmp_path):
    hut, floor = game.level("hut", size=(4, 4)), game.tile("floor")
    hut.builder(lambda level: level.tiles.fill(floor))
    with Sim(game, save=tmp_path / "world.db") as sim:
        sim.join("ada")
        sim.run_until(sim.server.save("bare").done)
        sim.server.map("town").spawn_instance(hut, (31.9, 18.0))
        sim.settle()

        sim.server.load("bare")
        sim.settle()

        sim.assert_converged()
