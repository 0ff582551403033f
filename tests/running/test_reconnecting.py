import pytest

import worldkeep as wk

from support import wires, woods
from support.outages import (
    GRACE,
    TIMEOUT,
    Aim,
    cut,
    frail_village,
    heal,
    hooks_heard,
    join,
    names_of,
    open_sim,
)
from support.village import Health, Hit, Label, Purse, Secret, earn, hits, place


def test_the_same_player_resumes_and_only_the_pair_of_hooks_fires():
    sim = open_sim()
    ada, bob = join(sim, "ada"), join(sim, "bob")
    heard, player = hooks_heard(sim.server.game), sim.server.player("ada")
    before = (player.controller, player.state, player.avatar, player.map)
    own, handle = ada.player, ada.avatar

    cut(sim, ada)
    player.avatar[Health].current = 7
    sim.settle()
    assert heard == ["PlayerDropped"]
    assert player.present and bob.map.get(player.avatar.id)[Health].current == 7
    assert not ada.ready and not ada.playing and ada.error is None
    assert handle[Health].current == 100

    heal(sim, ada)
    assert heard == ["PlayerDropped", "PlayerResumed"]
    assert sim.server.player("ada") is player
    assert (player.controller, player.state, player.avatar, player.map) == before
    assert ada.player is own and ada.playing and handle[Health].current == 7
    assert names_of(ada.take_events()) == [
        "Reconnecting",
        "TravelBegun",
        "TravelArrived",
        "Reconnected",
        "PlayBegun",
    ]


def test_the_avatar_stops_and_inputs_rest_until_the_client_brings_them_back():
    sim = open_sim()
    ada = join(sim, "ada")
    player = sim.server.player("ada")
    ada.move(1, 0)
    ada.set_input(Aim(True, 3.0))
    sim.wait(0.5)
    assert player.controller[Aim] == Aim(True, 3.0)

    cut(sim, ada)
    stopped = place(player.avatar)
    sim.wait(1)
    assert place(player.avatar) == stopped and player.avatar[wk.Velocity].x == 0
    assert player.controller[Aim] == Aim()

    sim.link(ada).loss = 0
    sim.wait(2)
    assert player.controller[Aim] == Aim(True, 3.0)
    assert place(player.avatar)[0] > stopped[0] + 1


def test_at_the_end_of_the_grace_they_leave_and_the_client_gives_up():
    sim = open_sim()
    ada = join(sim, "ada")
    heard, player = hooks_heard(sim.server.game), sim.server.player("ada")
    cut(sim, ada)
    sim.wait(GRACE - 1.5)
    assert player.present and ada.reconnecting

    sim.wait(3)
    assert heard == ["PlayerDropped", "PlayerLeaving", "PlayerLeft"]
    assert sim.server.players == [] and not player.online and not ada.reconnecting
    with pytest.raises(wk.Disconnected, match=r"silent.*Reconnecting failed for 5 seconds"):
        ada.update(0)


def test_no_grace_turns_it_off():
    sim = open_sim(frail_village(reconnect_grace=0))
    ada = join(sim, "ada")
    heard = hooks_heard(sim.server.game)
    sim.link(ada).loss = 1
    sim.wait(TIMEOUT + 1.5)

    assert heard == ["PlayerLeaving", "PlayerLeft"]
    assert isinstance(ada.error, wk.Disconnected) and ada.take_events() == []


@pytest.mark.parametrize("grace", [-1, float("nan"), float("inf")])
def test_a_wrong_grace_is_refused(grace):
    with pytest.raises(wk.DeclarationError, match="reconnect_grace must be 0 or more seconds"):
        wk.Game("a", reconnect_grace=grace)


def test_a_call_whose_reply_was_lost_fails_and_has_run_once():
    sim = open_sim()
    ada = join(sim, "ada")
    purse = sim.server.player("ada").avatar[Purse]
    answered_in_vain = ada.call(earn, 1)
    wires.Tap(sim, ada).down.stream.hold()
    sim.step(2)
    assert purse.gold == 31

    cut(sim, ada)
    unsent = ada.call(earn, 100)
    for reply in answered_in_vain, unsent:
        with pytest.raises(wk.Disconnected):
            reply.result()
    heal(sim, ada)
    later = ada.call(earn, 10)
    sim.settle()
    assert later.result() == purse.gold == 41


def test_the_server_need_not_have_noticed():
    sim = wk.testing.Sim(frail_village(), timeout=30)
    ada = join(sim, "ada")
    heard, player = hooks_heard(sim.server.game), sim.server.player("ada")
    sim.link(ada).loss = 1
    sim.run_until(lambda: ada.reconnecting)
    assert player.online

    heal(sim, ada)
    assert heard == ["PlayerDropped", "PlayerResumed"] and sim.server.player("ada") is player


def test_the_client_need_not_have_noticed():
    sim = open_sim()
    ada = join(sim, "ada", timeout=30)
    player = sim.server.player("ada")
    sim.link(ada).loss = 1
    sim.run_until(lambda: not player.online)
    assert ada.ready

    heal(sim, ada)
    assert sim.server.player("ada") is player


@pytest.mark.parametrize("fault", ["half a message", "a stuck stream"])
def test_a_link_that_half_works_is_replaced(fault):
    sim = open_sim()
    ada = join(sim, "ada")
    heard, tap = hooks_heard(sim.server.game), wires.Tap(sim, ada)
    if fault == "half a message":
        tap.up.stream.inject(wires.call(0, b"")[:-3])
    else:
        tap.down.stream.hold()
        sim.server.emit(Hit(1))
    sim.wait(TIMEOUT + 1)
    heal(sim, ada)
    assert heard == ["PlayerDropped", "PlayerResumed"]


def test_what_they_were_allowed_to_see_stays_also_if_it_was_allowed_meanwhile():
    sim = open_sim()
    ada = join(sim, "ada")
    player, green = sim.server.player("ada"), sim.server.map("green")

    def show_things():
        far = green.spawn(wk.Position(900, 0), Label("far"))
        chest = green.spawn(wk.Position(1, 0), wk.Inventory(), Secret(5))
        sword = chest.inventory.add(sim.server.game.items["sword"])
        player.watch(far), player.open(chest), chest.show(Secret, to=player)
        return far, chest, sword

    bag = player.avatar.inventory.add(sim.server.game.items["bag"])
    arrow = bag.inventory.add(sim.server.game.items["arrow"])
    things = [show_things()]
    cut(sim, ada)
    things.append(show_things())
    gone = show_things()
    gone[0].destroy(), gone[1].destroy()
    player.send(Hit(1))
    heal(sim, ada)

    assert hits(ada) == [] and ada.map.get(arrow.id)
    for far, chest, sword in things:
        assert ada.map.get(far.id) and ada.map.get(sword.id)
        assert ada.map.get(chest.id)[Secret].code == 5


def test_cells_stay_loaded_around_one_who_is_moved_meanwhile():
    sim = open_sim(woods.woods()[0])
    ada = join(sim, "ada")
    world = sim.server.map("woods")
    cut(sim, ada)
    sim.server.player("ada").avatar.teleport(*woods.FAR)
    sim.settle()
    sim.wait(0.5)
    assert world.cell_at(woods.FAR).state is wk.CellState.ACTIVE
    assert world.cell(0, 0).state is wk.CellState.UNLOADED

    heal(sim, ada)
    assert ada.playing and woods.places_of(ada.map.cells) == woods.places_of(world.cells)
    woods.go(sim, 8, 8)


def test_a_spectator_looks_from_where_they_were():
    sim = open_sim()
    ada = join(sim, "ada")
    player = sim.server.player("ada")
    player.avatar.teleport(500, 0)
    sim.settle()
    body = player.avatar
    player.possess(None)
    cut(sim, ada)
    heal(sim, ada)
    assert ada.avatar is None and ada.map.get(body.id)


def test_a_client_that_loads_by_hand_is_waited_for():
    sim = open_sim()
    ada = sim.connect(wk.Client(None, "ada", manual_loading=True, timeout=2), wait=False)
    sim.step(3)
    ada.finish_loading()
    sim.settle()
    cut(sim, ada)
    sim.link(ada).loss = 0
    sim.wait(GRACE + 2)
    assert ada.reconnecting and not sim.server.player("ada").online

    ada.finish_loading()
    heal(sim, ada)


def test_leaving_is_final_also_while_reconnecting():
    sim = open_sim()
    ada, bob = join(sim, "ada"), join(sim, "bob")
    heard = hooks_heard(sim.server.game)
    sim.leave(ada)
    assert heard == ["PlayerLeaving", "PlayerLeft"]

    cut(sim, bob)
    sim.leave(bob)
    assert sim.server.players == [] and not bob.reconnecting


def test_an_ordinary_shutdown_is_final():
    sim = open_sim()
    ada = join(sim, "ada")
    sim.server.close()
    with pytest.raises(wk.Disconnected, match="shutting down"):
        ada.update(0)


@pytest.mark.parametrize("second_stays", [True, False])
def test_one_who_missed_a_login_elsewhere_does_not_take_the_name_back(second_stays):
    sim = open_sim()
    first = join(sim, "ada")
    cut(sim, first)
    second = join(sim, "ada")
    if not second_stays:
        sim.leave(second)
    sim.link(first).loss = 0
    sim.settle()

    assert "logged in again elsewhere" in str(first.error)
    assert second.ready == second_stays and len(sim.server.players) == second_stays


def test_a_first_join_is_not_repeated():
    sim = open_sim(loss=1)
    with pytest.raises(wk.Disconnected, match="silent"):
        join(sim, "ada")


def test_convergence_is_not_claimed_of_one_who_is_offline():
    sim = open_sim()
    cut(sim, join(sim, "ada"))
    sim.settle()
    with pytest.raises(AssertionError, match="'ada' is offline"):
        sim.assert_converged()
