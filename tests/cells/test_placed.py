"""Placed entities, secrets, tiles and scatter, as clients get them."""

import struct

import numpy as np
import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support import wires
from support.events import game_events
from support.woods import (
    FAR,
    ROUGH,
    Link,
    Loot,
    Secret,
    Tree,
    converge,
    enter,
    go,
    grow,
    heard,
    leave_and_return,
    place,
    woods,
)


def bytes_for(sim, client, act):
    """Beyond what as many idle ticks take."""
    counts = [sim.stats(client).bytes_down]
    for one in (lambda: None, act):
        one()
        sim.wait(2)
        counts.append(sim.stats(client).bytes_down)
    return counts[2] - 2 * counts[1] + counts[0]


def test_untouched_entities_cost_no_bytes():
    def cost(count):
        game, _ = woods(
            lambda cell: [cell.place(f"{n}", cell.random_position(), Tree()) for n in range(count)]
        )
        sim, ada, _ = enter(game)
        sim.wait(2)
        assert len(ada.map.query(Tree)) == 9 * count
        return sim.stats(ada).bytes_down

    assert cost(1000) - cost(1) <= 9 * 2 + 7  # each cell says how many it has; padding


def test_placed_entities_are_named_in_commands_references_and_events():
    game, _ = woods()

    @game.event
    class Shaken(wk.Event):
        pass

    @game.command
    def shake(player, tree: wk.Entity) -> wk.Entity:
        player.avatar.add(Link(tree))
        tree.emit(Shaken())
        return tree

    sim, ada, _ = enter(game, **ROUGH)
    tree = ada.map.cell(0, 0).placed("tree-1")
    reply = ada.call(shake, tree)
    converge(sim)

    assert tree.generated and not ada.avatar.generated
    assert reply.result() == ada.avatar[Link].to == tree
    assert [event.entity for event in game_events(ada)] == [tree]


def test_a_placed_entity_out_of_view_stays_and_keeps_up():
    sim, ada, world = enter(woods()[0], **ROUGH)
    ours, theirs = (map.cell(1, 0).placed("tree-3") for map in (world, ada.map))
    assert theirs.distance_to(ada.avatar) > 20

    for apples in (50, theirs[Tree].apples, 60):
        ours[Tree].apples = apples
        converge(sim)
        assert theirs[Tree].apples == apples


def with_chests(cell):
    grow(cell)
    cell.place("chest", wk.Position(cell.origin[0] + 8, cell.origin[1] + 9), wk.Inventory())


def secretive():
    game, design = woods(with_chests)

    @design.populate
    def hide(cell):
        chest = cell.placed("chest")
        chest.inventory.add(game.items["coin"], count=cell.rng.integers(2, 99))
        chest.add(Secret(cell.rng.integers(2**62)))
        cell.place("ambush", wk.Position(cell.origin[0] + 14, cell.origin[1] + 8), Loot(7))
        cell.placed("tree-0").destroy()
        cell.placed("tree-1")[Tree].apples = 77

    return game


@pytest.mark.parametrize("bare", [False, True])
def test_what_populate_adds_stays_on_the_server_until_it_may_be_seen(bare):
    game = secretive()
    sim = Sim(game, **ROUGH)
    ada = sim.connect(wk.Client(None if bare else game, "ada"), wait=False)
    tap = wires.Tap(sim, ada)
    converge(sim)
    ours, theirs = sim.server.map("woods").cell(0, 0), ada.map.cell(0, 0)
    (coins,) = ours.placed("chest").inventory

    assert struct.pack("<Q", ours.placed("chest")[Secret].code) not in tap.received()
    assert len(theirs.placed("chest").components) < len(ours.placed("chest").components)
    assert ada.map.get(coins.id) is None
    assert theirs.placed("tree-0") is None
    assert theirs.placed("ambush").generated
    assert ada.map.cell(1, 0).placed("ambush") is None  # it is 22 m away

    sim.server.player("ada").open(ours.placed("chest"))
    converge(sim)
    assert ada.map.get(coins.id).count == coins.count


def test_the_seed_that_clients_get_does_not_give_the_secrets_away():
    def code():
        with wk.Server(secretive()) as server:
            world = server.open("woods", seed=5)
            world.keep_loaded((8, 8))
            server.step()
            return world.cell(0, 0).placed("chest")[Secret].code

    assert code() != code()


def test_what_populate_adds_is_design_and_a_looted_chest_stays_empty():
    game = secretive()
    ready = heard(game, wk.CellReady)
    sim = Sim(game)
    world = sim.server.map("woods")
    home, ada = world.cell(0, 0), sim.join("ada")
    code, count = (
        home.placed("chest")[Secret].code,
        next(iter(home.placed("chest").inventory)).count,
    )

    leave_and_return(sim, world)
    (coins,) = home.placed("chest").inventory
    assert (home.placed("chest")[Secret].code, coins.count) == (code, count)

    taken = coins.move_to(sim.server.player("ada").avatar.inventory)
    leave_and_return(sim, world)
    assert not taken.generated
    assert list(home.placed("chest").inventory) == []
    assert [one.count for one in ada.avatar.inventory] == [count]
    assert [one.restored for one in ready if one.cell == home] == [False, False, True]


def test_a_placed_item_that_was_picked_up_is_not_there_again():
    def generate(cell):
        cell.place(
            "sword", game.items["sword"], wk.Position(cell.origin[0] + 9, cell.origin[1] + 8)
        )

    game, _ = woods(generate)
    sim, ada, world = enter(game, **ROUGH)
    sword = world.cell(0, 0).placed("sword").move_to(sim.server.player("ada").avatar.inventory)
    leave_and_return(sim, world)

    assert ada.map.cell(0, 0).placed("sword") is None
    assert list(ada.avatar.inventory) == [sword]


def test_solid_tiles_stop_avatars_and_whatever_has_a_velocity():
    game, _ = woods(lambda cell: cell.tiles[:, 0].fill(2))
    sim, ada, world = enter(game)
    bolt = world.spawn(wk.Position(8, 3), wk.Velocity(-300, 0))

    ada.move(1, 1)
    sim.wait(4)
    x, y = place(ada.avatar)
    assert 15 < x < 16 and y > 20  # it slid along the wall
    assert place(bolt) == (1.01, 3)

    for row in range(16, 64):
        world.set_tile(16, row, None)
    sim.wait(1)
    assert place(ada.avatar)[0] > 17


def test_tile_changes_are_replicated_kept_and_reset():
    game, _ = woods()
    grass, wall, moss = game.tiles.values()
    sim, ada, world = enter(game, **ROUGH)
    changes = {(-0.5, -0.5): wall, (3, 3): None, (15.999, 0): moss}
    for at, tile in {**changes, FAR: wall}.items():
        world.set_tile(*at, tile)
    bob = sim.connect(wk.Client(None, "bob"))
    converge(sim)
    assert bob.map.tile_at(-1, -1).name == "wall"
    sim.leave(bob)

    go(sim, *FAR)
    assert ada.map.tile_at(*FAR) is wall and ada.map.tile_at(0, 0) is None
    go(sim, 8, 8)
    assert {at: ada.map.tile_at(*at) for at in changes} == changes

    world.reset((-16, -16, 16, 16))
    converge(sim)
    assert {ada.map.tile_at(*at) for at in changes} == {grass}


def test_a_change_made_while_a_client_builds_the_cell_reaches_it():
    game, _ = woods()
    sim, _, world = enter(game, **ROUGH)
    bob = sim.join("bob", wait=False)
    for number in range(60):
        world.set_tile(number % 16, number // 16, game.tiles["moss"])
        world.cell(0, 0).scatter("grass").harvest(number)
        sim.step()
    converge(sim)

    assert (bob.map.cell(0, 0).tiles == game.tiles["moss"]).sum() == 60
    assert bob.map.cell(0, 0).scatter("grass").harvested.sum() == 60


def test_scatter_is_harvested_replicated_kept_and_regrown():
    sim, ada, world = enter(woods()[0], **ROUGH)
    ours, theirs = (map.cell(0, 0).scatter("grass") for map in (world, ada.map))
    near = np.hypot(*(ours.positions - (16, 8)).T) <= 3

    assert world.harvest("grass", (16, 8), 3) > near.sum() > 0  # the next cell's too
    assert world.harvest("grass", (16, 8), 3) == 0
    leave_and_return(sim, world)
    assert len(theirs) == 1000 and (theirs.harvested == near).all()

    assert ours.regrow() == near.sum()
    converge(sim)
    assert not theirs.harvested.any()


def test_a_thousand_harvested_things_are_a_bit_each_to_a_joiner():
    def cost(harvested):
        sim, _, world = enter(woods()[0])
        world.cell(0, 0).scatter("grass").harvest(range(harvested))
        bob = sim.join("bob")
        converge(sim)
        return sim.stats(bob).bytes_down

    assert 0 < cost(1000) - cost(0) < 1000 / 8 + 100  # and one envelope


def test_wrong_uses_of_the_ground_say_why():
    game, _ = woods()
    _, ada, world = enter(game)
    grass = world.cell(0, 0).scatter("grass")
    wrongs = {
        "not loaded": lambda: world.cell(9, 9).tiles,
        "read-only": lambda: world.cell(0, 0).tiles.fill(2),
        "outside the world": lambda: world.set_tile(float("nan"), 0, None),
        r"game\.tile": lambda: world.set_tile(0, 0, "wall"),
        "numbered from 0": lambda: grass.harvest([0, 1000]),
        "not a mask": lambda: grass.harvest(grass.harvested),
        "0 or more": lambda: world.keep_loaded((0, 0), -1),
        "client cannot": lambda: ada.map.set_tile(0, 0, None),
        "A client cannot": lambda: ada.map.cell(0, 0).scatter("grass").harvest(0),
        "Only the server": lambda: ada.map.keep_loaded((0, 0)),
    }
    for words, wrong in wrongs.items():
        with pytest.raises(Exception, match=words):
            wrong()
    assert not grass.harvested.any()


def test_one_that_is_watched_from_afar_stays_in_view_through_a_reset():
    sim, ada, map = enter(woods()[0])
    tree = map.cell(0, 0).placed("tree-0")
    map.keep_loaded(tree)
    sim.server.player("ada").watch(tree)
    tree[Tree].apples += 1
    go(sim, *FAR)

    map.reset((0, 0, 16, 16))
    converge(sim)

    assert ada.map.get(tree.id)[Tree] == map.get(tree.id)[Tree]
