"""Kinds of item and slots that a release drops or renames."""

import pytest

import worldkeep as wk

from support.editions import codes, component, edition, enter, go_away_and_return, placed

Stats = component(hp=(int, 10), story=(str, ""))
HAND = wk.Slot.RIGHT_HAND


def armed(*names, **options):
    return edition(Stats, items=names, **options)


def inventories(sim):
    ada = enter(sim)
    bag = next(item for item in ada.avatar.inventory if item.kind.name == "bag")
    return [one.inventory for one in (ada.avatar, ada.state, placed(sim, "chest"), bag)]


def swords(sim):
    return {one.id: one[Stats].hp for one in enter(sim).map.query(Stats) if _is_sword(one)}


def _is_sword(entity):
    return entity.kind is not None and entity.kind.name in ("sword", "blade")


@pytest.fixture
def sim(start):
    sim = start(armed("sword"))
    items = sim.server.game.items
    enter(sim).avatar.inventory.add(items["bag"])
    for hp, inventory in enumerate(inventories(sim)):
        inventory.add(items["sword"], Stats(hp))
    enter(sim).map.spawn(items["sword"], wk.Position(7.0, 7.0), Stats(9))
    return sim


def test_items_of_an_unknown_kind_wait_out_of_sight_and_return_once(sim):
    before = swords(sim)
    assert len(before) == 5
    for _ in range(2):
        sim.restart(armed())
        assert [len(list(one)) for one in inventories(sim)] == [1, 0, 0, 0]
        go_away_and_return(sim)
        enter(sim).travel("pit")
        sim.settle()
        assert swords(sim) == {}
        assert ["'sword'" in warning.message for warning in sim.server.warnings] == [True]
        assert codes(sim) == {"unknown-item"}
        sim.assert_converged()
    for _ in range(2):
        sim.restart(armed("sword"))
        assert swords(sim) == before
        assert [one.count(sim.server.game.items["sword"]) for one in inventories(sim)] == [1] * 4
        sim.assert_converged()


@pytest.mark.parametrize("ticks", [0, 20, 45])
def test_a_crash_while_items_are_put_by_or_returned_leaves_each_once(sim, ticks):
    before = swords(sim)
    sim.restart(armed())
    for game in (armed("sword"), armed("sword")):
        enter(sim)
        sim.step(ticks)
        sim.crash(game)
    assert swords(sim) == before


def test_a_renamed_kind_keeps_its_items_both_ways(sim):
    before = swords(sim)
    for game in (armed("blade", renames=[("item", "sword", "blade")]), armed("sword")):
        sim.restart(game)
        assert swords(sim) == before
        assert codes(sim) == set()
        sim.assert_converged()


def test_an_unknown_item_goes_with_the_bag_that_it_is_in(sim):
    sim.restart(armed())
    (bag,) = enter(sim).avatar.inventory
    bag.move_to(placed(sim, "chest").inventory)
    sim.restart(armed("sword"))
    assert [item[Stats].hp for item in enter(sim).map.get(bag.id).inventory] == [3]


def test_known_items_return_with_the_unknown_bag_that_held_them(start):
    def with_sack():
        game = armed()
        game.item("sack", wk.Inventory())
        return game

    sim = start(with_sack())
    items = sim.server.game.items
    gem = enter(sim).avatar.inventory.add(items["sack"]).inventory.add(items["gem"], Stats(4))
    sim.restart(armed())
    assert enter(sim).map.get(gem.id) is None
    sim.restart(with_sack())
    (sack,) = enter(sim).avatar.inventory
    assert [(item.id, item[Stats].hp) for item in sack.inventory] == [(gem.id, 4)]


@pytest.mark.parametrize("held", ["sword", "axe"])
def test_an_item_returns_to_its_slot_unless_that_is_taken(start, held):
    sim = start(armed("sword", "axe"))
    avatar = enter(sim).avatar
    avatar.equip(avatar.inventory.add(sim.server.game.items["sword"]))
    sim.restart(armed("axe"))
    avatar = enter(sim).avatar
    assert avatar.equipment == {}
    if held == "axe":
        avatar.equip(avatar.inventory.add(sim.server.game.items["axe"]))
    sim.restart(armed("sword", "axe"))
    avatar = enter(sim).avatar
    assert avatar.equipment[HAND].kind.name == held
    avatar.unequip(HAND)
    assert avatar.equipment == {}


def test_there_is_no_limit_to_how_much_can_wait(start):
    sim = start(armed("sword"))
    enter(sim)
    for _ in range(3):
        sword = sim.server.game.items["sword"]
        placed(sim, "chest").inventory.add(sword, Stats(story="x" * 500_000))
    sim.restart(armed())
    enter(sim)
    sim.restart(armed("sword"))
    enter(sim)
    assert [len(item[Stats].story) for item in placed(sim, "chest").inventory] == [500_000] * 3


def test_an_item_in_a_slot_that_is_gone_is_taken_off(start):
    def with_charm(slot):
        game = armed()
        game.item("charm", slots=[game.slot(slot)])
        return game

    sim = start(with_charm("tail"))
    avatar = enter(sim).avatar
    avatar.equip(avatar.inventory.add(sim.server.game.items["charm"]))
    sim.restart(with_charm("horn"))
    avatar = enter(sim).avatar
    assert (avatar.equipment, len(list(avatar.inventory))) == ({}, 1)
    assert codes(sim) == {"unknown-slot"}
    sim.assert_converged()


def test_they_stay_with_a_player_who_respawns_meanwhile(sim):
    before = swords(sim)
    sim.restart(armed())
    enter(sim).respawn()
    sim.restart(armed("sword"))
    assert swords(sim) == before
