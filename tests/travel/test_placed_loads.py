"""A placed entity that has left with a player is not made again on its own map."""

import pytest

import worldkeep as wk
from worldkeep.testing import Sim


class Cart(wk.Component):
    pass


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("renewal", ["reset", "reopening"])
@pytest.mark.parametrize("absence", ["travel", "leaving", "both"])
def test_it_exists_once_when_they_come_back(absence, renewal, saved, tmp_path):
    game = wk.Game("carts", view_radius=10.0)
    game.component(Cart)
    game.map("inn")

    @game.map("farm", start=(16, 16)).generator()
    def build(cell):
        if (cell.x, cell.y) == (0, 0):
            cell.place("cart", wk.Position(15, 15), Cart())

    with Sim(game, save=tmp_path / "world.db" if saved else None) as sim:
        server, client = sim.server, sim.join("ada")
        server.player("ada").travel("farm", copy="a")
        sim.settle()
        (cart,) = server.map("farm", copy="a").query(Cart)
        cart.attach_to(server.player("ada").avatar)
        if absence != "leaving":
            sim.run_until(server.player("ada").travel("inn").done)
        if absence != "travel":
            sim.leave(client)

        if renewal == "reset":
            server.map("farm", copy="a").reset((0, 0, 32, 32))
        else:
            sim.run_until(server.map("farm", copy="a").close().done)
        server.map("farm", copy="a").keep_loaded((16, 16))
        sim.settle()
        assert server.map("farm", copy="a").query(Cart) == []

        if absence != "travel":
            sim.join("ada")
        journey = server.player("ada").travel("farm", copy="a")
        sim.settle()
        journey.result()
        assert server.player("ada").avatar.attachments == [cart]
