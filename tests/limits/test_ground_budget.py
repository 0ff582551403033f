"""The designs that a client without the game's code is sent count against its budget."""

import worldkeep as wk
from worldkeep.testing import Sim

from support.woods import FAR, Loot, converge, grow, woods

BUDGET = 40_000
DESIGN = 17_000  # bytes, at most: its scatter does not compress


def bare_client():
    game, _ = woods(rules={"bytes_per_second": BUDGET})

    @game.system(Loot)
    def glitter(tick, loot):
        loot.worth += 1

    sim = Sim(game)
    return sim, sim.connect(wk.Client(None, "ada"), wait=False)


def bytes_in(sim, client, seconds):
    before = sim.stats(client).bytes_down
    sim.wait(seconds)
    return sim.stats(client).bytes_down - before


def test_joining_and_teleporting_use_the_budget_and_no_more():
    sim, ada = bare_client()

    assert BUDGET < bytes_in(sim, ada, 2.0) < 2 * BUDGET + DESIGN + 5000  # and the declarations
    converge(sim)
    sim.server.player("ada").avatar.teleport(*FAR)
    assert 1.5 * BUDGET < bytes_in(sim, ada, 2.0) < 2 * BUDGET + DESIGN
    converge(sim)


def test_ground_and_entities_share_it_and_neither_starves():
    sim, ada = bare_client()
    converge(sim)
    world = sim.server.map("woods")
    world.spawn_many(wk.Columns(Loot, worth=range(1000)), wk.AlwaysRelevant())
    sim.wait(1.0)
    loot = ada.game.components["Loot"]
    worth = sum(one[loot].worth for one in ada.map.query(loot))

    sim.server.player("ada").avatar.teleport(*FAR)

    assert 3.5 * BUDGET < bytes_in(sim, ada, 4.0) < 4 * BUDGET + DESIGN
    assert sum(one[loot].worth for one in ada.map.query(loot)) > worth + 1000 * 100
    assert 4 <= sum(cell.state is wk.CellState.ACTIVE for cell in ada.map.cells) < 9


def test_waiting_for_the_budget_is_not_held_against_the_client():
    def build(cell):
        grow(cell)
        cell.instance("hut", hut, cell.origin)

    game, _ = woods(build, rules={"bytes_per_second": 4000, "load_timeout": 1.0})
    hut = game.level("hut", size=(16, 16))
    hut.builder(lambda level: level.scatter("straw", 1000))
    sim = Sim(game)

    assert sim.connect(wk.Client(None, "ada")).ready and sim.server.time > 2
