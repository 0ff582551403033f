"""Players come and go, and leave nothing behind."""

import itertools

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.village import (
    RIGHT,
    Health,
    Hit,
    Purse,
    body,
    converge,
    earn,
    hits,
    kinds,
    place,
    start,
    village,
)

NAMES = ("ada", "bob", "cyd")


def company(client):
    """Who a client believes to be there: as players, and as bodies."""
    names = sorted(player.name for player in client.map.players)
    assert sorted(avatar.player.name for avatar in client.map.query(Health)) == names
    return names


def test_a_player_is_a_controller_a_state_and_an_avatar():
    game = wk.Game("field")
    game.map("field", start=(700, -3))
    sim = Sim(game)
    ada, bob = sim.join("ada"), sim.join("bob")
    player = sim.server.player("ada")
    assert place(ada.avatar) == (700, -3)

    player.avatar.teleport(0, 0)
    converge(sim, ada, bob)

    parts = [player.controller, player.state, player.avatar]
    assert [ada.map.get(part.id) for part in parts] == parts
    assert [bob.map.get(part.id) for part in parts] == [None, player.state, None]


@pytest.mark.parametrize("order", list(itertools.permutations(NAMES)), ids="-".join)
def test_three_or_more_clients_join_and_leave_in_any_order(order):
    sim, _ = start(loss=0.2, latency_ms=30, jitter_ms=50)
    here = {name: sim.join(name) for name in (*NAMES, "dee")}

    for name in order * 2:
        if name in here:
            sim.leave(here.pop(name))
        else:
            here[name] = sim.join(name)
        converge(sim, *here.values())
        assert [company(client) for client in here.values()] == [sorted(here)] * len(here)


def test_a_reconnect_shows_no_ghosts():
    sim, green = start(latency_ms=50)
    ada, bob, cyd = (sim.join(name) for name in NAMES)
    wolf = green.spawn(wk.Position())
    body(sim, ada).equip(body(sim, ada).inventory.add(*kinds(sim, "sword")))
    body(sim, ada).teleport(3, 4)
    sim.settle()

    sim.leave(ada)
    sim.leave(cyd)
    wolf.destroy()
    sim.connect(ada)
    converge(sim, ada, bob)

    assert company(ada) == company(bob) == ["ada", "bob"]
    assert ada.map.get(wolf.id) is None
    assert place(ada.avatar) == (3, 4)
    assert list(ada.avatar.inventory) == [bob.map.get(ada.avatar.id).equipment[RIGHT]]


def test_a_second_login_under_one_name_replaces_the_first():
    sim, _ = start()
    first, bob = sim.join("ada"), sim.join("bob")
    first.call(earn, 5)
    first.move(1, 0)
    sim.wait(1.0)

    second = sim.join("ada")
    converge(sim, second, bob)

    with pytest.raises(wk.Disconnected, match="logged in again"):
        first.update(0)
    assert company(bob) == ["ada", "bob"]
    assert (second.avatar[Purse].gold, second.avatar[wk.Velocity]) == (35, wk.Velocity())


def test_of_two_logins_in_one_tick_one_remains():
    sim, _ = start()
    first, second = sim.join("ada", wait=False), sim.join("ada", wait=False)
    converge(sim, second)

    assert not first.ready and company(second) == ["ada"]


def test_hooks_fire_when_their_data_is_there():
    game, story = village(), []
    game.on(wk.PlayerJoining)(lambda joining: story.append((joining.name, joining.options)))

    @game.on(wk.PlayerEntered)
    def greet(entered):
        story.append(("entered", entered.new, entered.player.avatar[Purse].gold))
        entered.player.send(Hit(1))

    @game.on(wk.PlayerLeaving)
    def tax(leaving):
        leaving.player.avatar[Purse].gold -= 1

    sim, _ = start(game)
    sim.leave(sim.join("ada", options={"team": "red"}))
    ada = sim.join("ada")
    sim.settle()

    assert story == [
        ("ada", {"team": "red"}),
        ("entered", True, 30),
        ("ada", {}),
        ("entered", False, 29),
    ]
    assert hits(ada) == [1]


def test_a_player_plays_on_without_an_avatar():
    sim, green = start()
    ada = sim.join("ada")
    sword = green.spawn(*kinds(sim, "sword"), wk.Position())
    body(sim, ada).destroy()
    ada.move(1, 0)
    sim.settle()

    reply = ada.pick_up(sword)
    converge(sim, ada)

    assert ada.avatar is None
    with pytest.raises(wk.Rejected, match="avatar"):
        reply.result()


def test_closing_the_server_tells_everybody_why():
    sim, _ = start()
    ada = sim.join("ada")

    sim.server.close()

    with pytest.raises(wk.Disconnected, match="shutting down"):
        ada.update(0)
    with pytest.raises(RuntimeError, match="closed"):
        sim.server.step()
