"""A client holds what is near, what is always relevant, and what it was granted."""

import struct

import pytest

import worldkeep as wk

from support.village import VIEW_RADIUS, Health, Purse, Secret, body, converge, kinds, start
from support.wires import Tap


def test_an_entity_at_the_edge_of_the_view_does_not_flicker():
    sim, green = start()
    ada = sim.join("ada")
    wolf = green.spawn(wk.Position(100, 0))

    def is_seen_at(beyond):
        wolf.teleport(VIEW_RADIUS + beyond, 0)
        converge(sim, ada)
        return ada.map.get(wolf.id) is not None

    story = [is_seen_at(beyond) for beyond in (1.5, -0.5, 1.5, 10, 1.5)]
    assert story == [False, True, True, False, False]


def test_the_view_moves_with_the_avatar():
    sim, green = start()
    ada = sim.join("ada")
    behind, ahead = green.spawn(wk.Position(-35, 0)), green.spawn(wk.Position(50, 0))
    sim.settle()
    seen = ada.map.get(behind.id)

    ada.move(1, 0)
    sim.wait(3.0)

    assert ada.map.get(ahead.id) == ahead
    with pytest.raises(wk.EntityGone):
        seen[wk.Position]


def test_always_relevant_entities_are_seen_anywhere_on_their_map():
    sim, green = start()
    moon = green.spawn(wk.Position(9000, 0), wk.AlwaysRelevant(), Health())
    score, nowhere = green.spawn(wk.AlwaysRelevant()), green.spawn(Health())
    below = sim.server.map("cellar").spawn(wk.Position(), wk.AlwaysRelevant())
    ada = sim.join("ada")
    moon[Health].current = 1
    converge(sim, ada)

    assert [ada.map.get(one.id) for one in (score, nowhere, below)] == [score, None, None]
    assert ada.map.get(moon.id)[Health].current == 1

    moon.remove(wk.AlwaysRelevant)
    converge(sim, ada)
    assert ada.map.get(moon.id) is None


def test_watching_ignores_distance_for_one_player():
    sim, green = start()
    ada, bob = sim.join("ada"), sim.join("bob")
    wolf = green.spawn(wk.Position(900, 0), Health())

    sim.server.player("ada").watch(wolf)
    sim.settle()
    wolf[Health].current = 3
    converge(sim, ada, bob)
    assert (ada.map.get(wolf.id)[Health].current, bob.map.get(wolf.id)) == (3, None)

    sim.server.player("ada").unwatch(wolf)
    converge(sim, ada, bob)
    assert ada.map.get(wolf.id) is None


def test_what_a_client_may_not_see_never_crosses_its_wire():
    sim, green = start()
    ada, bob = sim.join("ada"), sim.join("bob")
    taps = Tap(sim, ada), Tap(sim, bob)
    owned, hidden, distant = 0xA1B2C3D4, 0xE5F6A7B8, 0xC9DAEBFC

    body(sim, ada).add(Purse(owned), Secret(hidden))
    green.spawn(wk.Position(900, 0), Purse(distant)).owner = body(sim, bob)
    converge(sim, ada, bob)

    assert [
        [struct.pack("<I", number) in tap.received() for number in (owned, hidden, distant)]
        for tap in taps
    ] == [[True, False, False], [False, False, False]]


@pytest.mark.parametrize("private", [Purse, Secret])
def test_visibility_is_granted_for_a_component_that_has_not_changed_since(private):
    sim, green = start()
    ada, bob = sim.join("ada"), sim.join("bob")
    safe = green.spawn(wk.Position(), private(7))
    sim.wait(3.0)

    for _ in range(2):
        safe.show(private, to=[sim.server.player("ada")])
        converge(sim, ada, bob)
        assert (ada.map.get(safe.id)[private], bob.map.get(safe.id).get(private)) == (
            private(7),
            None,
        )

        safe.hide(private, to=sim.server.player("ada"))
        converge(sim, ada, bob)
        assert private not in ada.map.get(safe.id)


def test_a_grant_outlasts_the_view_but_does_not_pass_to_the_next_player():
    sim, green = start()
    ada = sim.join("ada")
    safe = green.spawn(wk.Position(900, 0), Purse())
    safe.show(Purse, to=sim.server.player("ada"))
    sim.settle()
    assert ada.map.get(safe.id) is None

    safe.teleport(0, 0)
    sim.settle()
    assert Purse in ada.map.get(safe.id)

    sim.leave(ada)
    bob = sim.join("bob")
    converge(sim, bob)
    assert Purse not in bob.map.get(safe.id)


def test_a_public_component_cannot_be_hidden():
    sim, _ = start()
    ada = sim.join("ada")

    with pytest.raises(ValueError, match="visible_to"):
        body(sim, ada).hide(Health, to=sim.server.players)


def test_an_owner_sees_into_bags_and_others_see_no_items():
    sim, _ = start()
    ada, bob = sim.join("ada"), sim.join("bob")
    bag_kind, sword_kind = kinds(sim, "bag", "sword")
    bag = body(sim, ada).inventory.add(bag_kind)
    sword = bag.inventory.add(sword_kind)
    converge(sim, ada, bob)
    assert [client.map.get(sword.id) for client in (ada, bob)] == [sword, None]

    bag.move_to(body(sim, bob).inventory)
    converge(sim, ada, bob)
    assert [client.map.get(sword.id) for client in (ada, bob)] == [None, sword]
