import pytest

import worldkeep as wk
from worldkeep.demo.game import game, gathering, items, loot, overworld
from worldkeep.demo.game.basics import Health
from worldkeep.demo.game.chests import Chest, open_chest
from worldkeep.demo.game.gathering import Tree
from worldkeep.demo.game.sparring import SECONDS_PER_ATTACK, attack, toggle_weapon
from worldkeep.demo.walking import point_of
from worldkeep.testing import Sim

FAR = (40_000.0, -70_000.0)


@pytest.fixture
def sim(tmp_path):
    with Sim(game, seed=7, save=tmp_path / "demo.save") as sim:
        yield sim


@pytest.fixture
def ada(sim):
    client = sim.join("ada")
    sim.settle()
    return client


def go(sim, x, y, stay=0.0):
    sim.server.player("ada").avatar.teleport(x, y)
    sim.settle()
    sim.wait(stay)


def ask(sim, client, *call):
    reply = client.call(*call)
    sim.settle()
    return reply.result()


def swing(sim, client):
    sim.wait(SECONDS_PER_ATTACK)
    ask(sim, client, attack)


def nearest(client, component):
    return min(client.map.query(component), key=client.avatar.distance_to)


def fell(sim, client):
    tree = nearest(client, Tree)
    go(sim, *point_of(tree))
    ask(sim, client, toggle_weapon)
    for _ in range(3):
        assert tree[Health].current > 0
        swing(sim, client)
    return tree


@pytest.mark.parametrize("seed", range(6))
def test_whatever_the_seed_the_square_is_clear_and_nothing_stands_in_water_or_walls(seed):
    with Sim(game, seed=seed) as sim:
        map = sim.join("ada").map
        sim.settle()
        square = [(x, y) for x in range(-12, 12) for y in range(-6, 6)]
        assert not any(map.tile_at(x, y).solid for x, y in square)
        assert map.query(Tree, near=(0, 0), radius=7) == []
        assert {level.name for level in map.levels} >= {"house-0", "house-1", "house-2"}
        for place in (0.0, 0.0), FAR:
            go(sim, *place)
            things = [point_of(one) for one in map.query(wk.Position) if one.generated]
            things += [at for cell in map.cells for one in cell.scatters for at in one.positions]
            tiles = {map.tile_at(*at) for at in things}
            assert len(things) > 300 and not any(tile.solid for tile in tiles)


def test_far_away_there_is_more_of_everything_and_clients_agree(sim, ada, caplog):
    go(sim, *FAR, stay=12)
    town = sim.server.map("town")
    assert town.cell(0, 0).state is wk.CellState.UNLOADED
    assert ada.map.query(Tree) and ada.map.query(Chest)
    assert len(ada.map.levels) > 1 and {level.design for level in ada.map.levels} == {"house"}
    for cell in ada.map.cells:
        assert (cell.tiles == town.cell(cell.x, cell.y).tiles).all()
    assert not caplog.records


def test_water_stops_a_walk(sim, ada):
    go(sim, overworld.POND[0], -2.0)
    ada.move(0, -1)
    sim.wait(4)
    x, y = point_of(ada.avatar)
    assert y < -3 and not ada.map.tile_at(x, y).solid
    assert ada.map.tile_at(x, y - 1) is overworld.WATER


def test_a_felled_tree_gives_wood_once_and_stays_felled(sim, ada):
    tree = fell(sim, ada)
    id, place = tree.id, point_of(tree)
    swing(sim, ada)
    assert tree[Health].current == 0
    assert ada.avatar.inventory.count(items.WOOD) == gathering.WOOD_PER_TREE
    go(sim, *FAR, stay=12)
    assert ada.map.get(id) is None
    go(sim, *place)
    assert ada.map.get(id)[Health].current == 0


def test_with_a_full_bag_the_wood_falls_to_the_ground(sim, ada):
    bag = sim.server.player("ada").avatar.inventory
    while len(bag) < bag.capacity:
        bag.add(items.RING)
    near = ada.map.query(wk.Position, near=fell(sim, ada), radius=1)
    assert [one.count for one in near if one.kind is items.WOOD] == [gathering.WOOD_PER_TREE]


@pytest.mark.parametrize(("name", "kind"), gathering.YIELDS.items())
def test_a_blow_harvests_scatter(sim, ada, name, kind):
    _, at = next(
        (cell, tuple(at))
        for cell in ada.map.cells
        for at in cell.scatter(name).positions.tolist()
        if not ada.map.query(Tree, near=tuple(at), radius=gathering.REACH)
    )
    go(sim, *at)
    swing(sim, ada)
    swing(sim, ada)
    harvested = sum(cell.scatter(name).harvested.sum() for cell in ada.map.cells)
    assert ada.avatar.inventory.count(kind) == harvested > 0


@pytest.mark.parametrize("indoors", [True, False])
def test_a_chest_is_secret_until_it_is_opened_and_shuts_when_left(sim, ada, indoors):
    chest = next(
        one
        for one in ada.map.query(Chest)
        if (ada.map.tile_at(*point_of(one)) is overworld.FLOOR) == indoors
    )
    with pytest.raises(wk.Rejected, match="too far"):
        ask(sim, ada, open_chest, chest)
    go(sim, *point_of(chest))
    assert list(chest.inventory) == []

    ask(sim, ada, open_chest, chest)
    sim.wait(1)
    coins = chest.inventory.count(items.COIN)
    ada.pick_up(next(iter(chest.inventory)))
    sim.settle()
    assert ada.avatar.inventory.count(items.COIN) == coins >= 5
    go(sim, 0, 0, stay=1)
    assert ada.player.opened == []


def test_only_chests_can_be_opened(sim, ada):
    bob = sim.join("bob")
    with pytest.raises(wk.Rejected, match="not a chest"):
        ask(sim, bob, open_chest, bob.map.get(ada.avatar.id))


def test_the_square_is_not_restocked_while_nobody_is_near(sim, ada):
    go(sim, *FAR, stay=4 * loot.SECONDS_PER_RESTOCK)
    go(sim, 0, 0)
    lying = [one for one in ada.map.query(wk.Position) if one.kind]
    assert len(lying) == loot.Stock().on_the_ground


def test_after_a_restart_all_is_as_it_was_left(sim, ada):
    tree, chest = fell(sim, ada).id, nearest(ada, Chest)
    chest_id, place = chest.id, point_of(chest)
    go(sim, *place)
    ask(sim, ada, open_chest, chest)
    ada.pick_up(next(iter(chest.inventory)))
    sim.settle()
    left = [item.kind for item in chest.inventory]
    bag = [(item.kind, item.count) for item in ada.avatar.inventory]

    sim.restart()
    ada = sim.join("ada")
    sim.wait(1)
    assert point_of(ada.avatar) == pytest.approx(place, abs=0.01)
    assert [(item.kind, item.count) for item in ada.avatar.inventory] == bag
    assert ada.map.get(tree)[Health].current == 0
    ask(sim, ada, open_chest, ada.map.get(chest_id))
    assert [item.kind for item in ada.map.get(chest_id).inventory] == left != []
    assert len(ada.map.query(wk.Portal)) == 1
    assert sum(bool(one.kind) for one in ada.map.query(wk.Position)) == loot.Stock().on_the_ground
    assert sim.server.warnings == []


def test_a_bot_that_strayed_comes_back_to_the_square(sim):
    bot = sim.join("ada", options={"bot": True})
    kit = len(bot.avatar.inventory)
    go(sim, *FAR)
    sim.restart()
    bot = sim.join("ada", options={"bot": True})
    sim.settle()
    assert bot.avatar.distance_to((0, 0)) < 13 and len(bot.avatar.inventory) == kit
