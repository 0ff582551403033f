"""What one player carries and another owns stays that other's."""

import contextlib

import pytest

import worldkeep as wk
from worldkeep.testing import Sim


def rejoin(sim, clients):
    sim.leave(clients["bob"])
    sim.join("bob")


def rejoin_both(sim, clients):
    for step in (lambda name: sim.leave(clients[name]), sim.join):
        step("bob"), step("ada")


def restart(sim, clients):
    sim.restart()
    sim.join("ada"), sim.join("bob")


def load(sim, clients):
    sim.server.save("then")
    sim.server.load("then")


def travel(*names):
    def go(sim, clients):
        for name in names:
            sim.server.player(name).travel("cave")
            sim.settle()

    return go


ALWAYS = [rejoin, rejoin_both, travel("bob", "ada"), travel("ada", "bob")]


@pytest.mark.parametrize(
    ("saved", "happen"),
    [(False, one) for one in ALWAYS] + [(True, one) for one in [*ALWAYS, restart, load]],
)
def test_a_lent_thing_keeps_its_owner(tmp_path, saved, happen):
    game = wk.Game("lending")
    game.map("field"), game.map("cave"), game.avatar(wk.Inventory())
    sword = game.item("sword")
    with Sim(game, save=tmp_path / "world.db" if saved else None) as sim:
        clients = {name: sim.join(name) for name in ("ada", "bob")}
        ada, bob = sim.server.player("ada"), sim.server.player("bob")
        held, attached = bob.avatar.inventory.add(sword), bob.map.spawn()
        attached.attach_to(bob.avatar)
        held.owner, attached.owner = ada, ada.state

        happen(sim, clients)
        sim.settle()
        ada, bob = sim.server.player("ada"), sim.server.player("bob")
        assert bob.map.get(held.id).owner == ada.controller
        assert bob.map.get(attached.id).owner == ada.state
        sim.assert_converged()


@pytest.mark.parametrize("undone", [False, True])
def test_a_thing_that_is_sent_to_its_owners_map_is_theirs_again(undone):
    game = wk.Game("lending")
    game.map("field"), game.map("cave"), game.avatar(wk.Inventory())
    sword = game.item("sword")
    sim = Sim(game)
    sim.join("ada"), sim.join("bob")
    ada, bob = sim.server.players
    held = bob.avatar.inventory.add(sword)
    held.owner = ada
    chest = sim.server.map("cave").spawn(wk.Inventory())

    with contextlib.suppress(wk.Rejected), sim.server.atomic():
        held.move_to(chest.inventory)
        if undone:
            raise wk.Rejected("No deal.")
    assert held.owner == (ada.controller if undone else None)
    ada.travel("cave")
    sim.settle()
    held.move_to(chest.inventory)
    assert held.owner == ada.controller
