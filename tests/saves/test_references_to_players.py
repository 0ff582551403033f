"""A field that names a player's controller or state goes on naming it, whatever its id."""

import pytest

import worldkeep as wk
from worldkeep.testing import Sim


class Claim(wk.Component):
    state: wk.Entity | None = None
    controller: wk.Entity | None = None
    all: tuple[wk.Entity, ...] = ()


def salute(player: wk.Player, state: wk.Entity) -> wk.Entity:
    return state


def start(save, *systems):
    game = wk.Game("claims", view_radius=10.0)
    game.component(Claim)
    game.command(salute)
    for system in systems:
        game.system(Claim)(system)
    game.server_state(Claim())
    game.item("deed", Claim())
    game.avatar(wk.Inventory())
    game.map("field", unload_after=0.1).generator()(lambda cell: None)
    game.map("cave")
    sim = Sim(game, save=save)
    return sim, {name: sim.join(name) for name in ("ada", "bob")}


def rejoin(sim, clients, name="ada"):
    sim.leave(clients[name])
    clients[name] = sim.join(name)


def rejoin_carrier_then_her(sim, clients):
    rejoin(sim, clients, "bob")
    rejoin(sim, clients)


def travel(sim, clients):
    for map in ("cave", "field"):
        sim.server.travel(map)
        sim.settle()


def reload_cell_then_rejoin(sim, clients):
    for x in (900, 0):
        for player in sim.server.players:
            player.avatar.teleport(x, 0)
        sim.wait(0.5)
    rejoin(sim, clients)


def restart(sim, clients):
    sim.restart()
    clients.update({name: sim.join(name) for name in ("bob", "ada")})


def load_then_rejoin(sim, clients):
    sim.server.save("then")
    sim.server.load("then")
    sim.settle()
    rejoin(sim, clients)


ALWAYS = [rejoin, rejoin_carrier_then_her, travel, reload_cell_then_rejoin]


@pytest.mark.parametrize(
    ("way", "saved"),
    [(way, False) for way in ALWAYS]
    + [(way, True) for way in (*ALWAYS, restart, load_then_rejoin)],
)
def test_a_reference_follows_the_player(way, saved, tmp_path):
    sim, clients = start(tmp_path / "world.db" if saved else None)
    with sim:
        ada, bob = sim.server.players
        claim = Claim(ada.state, ada.controller, (ada.state, bob.state))
        sim.server.state.add(claim)
        deed = bob.avatar.inventory.add(sim.server.game.items["deed"], claim)
        ids = [deed.id, ada.map.spawn(wk.Position(1, 1), claim).id]

        way(sim, clients)
        sim.settle()

        ada, bob = sim.server.player("ada"), sim.server.player("bob")
        expected = Claim(ada.state, ada.controller, (ada.state, bob.state))
        for entity in (sim.server.state, *map(ada.map.get, ids)):
            assert entity[Claim] == expected
        for seen in (clients["ada"].server_state, clients["ada"].map.get(ids[1])):
            assert seen[Claim] == expected
        seen = clients["bob"].map.get(ids[0])[Claim]
        assert (seen.state, seen.controller) == (ada.state, None)  # out of his view
        reply = clients["bob"].call(salute, seen.state)
        sim.settle()
        assert reply.result() == ada.state


def test_it_reads_as_none_while_they_are_away_and_a_system_can_look_it_up():
    found = []
    sim, clients = start(None, lambda tick, claim: found.append(tick.map.get(claim.state[0])))
    ada = sim.server.player("ada")
    flag = ada.map.spawn(wk.Position(), Claim(ada.state))

    sim.leave(clients["ada"])
    assert flag[Claim].state is None and found[-2] is None
    sim.join("ada")
    assert flag[Claim].state == found[-2] == sim.server.player("ada").state
