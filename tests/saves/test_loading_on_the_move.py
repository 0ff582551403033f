"""A load that arrives while players travel, join or leave: tried at each tick of that."""

import itertools
from concurrent.futures import Future

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.keep import ROUGH, Mark

TICKS = pytest.mark.parametrize("ticks", range(7))


def take_the_gem_after_saving(keep, *names, **options):
    clients = keep.start(*names, **options)
    gem = keep.placed("chest").inventory.add(keep.gem)
    keep.save("a")
    gem.move_to(keep.avatar().inventory)
    return gem.id, clients


def check(keep, gem, clients):
    keep.settle()
    assert [client.error for client in clients] == [None] * len(clients)
    assert keep.gems() == [gem]
    assert keep.yard.get(gem).holder == keep.placed("chest")


@TICKS
@pytest.mark.parametrize("who", ["one", "everybody", "closing"])
def test_travel_that_was_asked_for_before_is_undone_or_called_off(keep, who, ticks):
    gem, clients = take_the_gem_after_saving(keep, "ada", "bob", seed=ticks, **ROUGH)
    travel = {
        "one": lambda: keep.server.player("ada").travel("hall"),
        "everybody": lambda: keep.server.travel("hall"),
        "closing": lambda: keep.yard.close(fallback="hall"),
    }[who]()
    keep.sim.step(ticks)
    arrived = travel.done()
    keep.load("a")
    if not arrived:
        with pytest.raises(wk.Rejected, match="a save was loaded"):
            travel.result()
    assert [client.map.name for client in clients] == ["yard", "yard"]
    assert keep.server.start_map.name == "yard"
    check(keep, gem, clients)


@TICKS
@pytest.mark.parametrize("copy", [None, "new"])
@pytest.mark.parametrize("everybody", [False, True])
@pytest.mark.parametrize("in_place", [False, True])
def test_travel_that_is_asked_for_meanwhile_starts_from_the_slot(
    keep, in_place, everybody, copy, ticks
):
    gem, (ada,) = take_the_gem_after_saving(keep, "ada", seed=ticks)
    if not in_place:
        keep.travel("yard", copy="other")
    keep.server.save()  # so that the load has to wait for its turn
    keep.server.load("a")
    keep.sim.step(ticks)
    keep.sim.run_until(lambda: keep.server.players)
    traveller = keep.server if everybody else keep.server.player("ada")
    keep.finish(traveller.travel("hall", copy=copy))
    keep.settle()
    assert (ada.map.name, ada.map.copy, list(ada.avatar.inventory)) == ("hall", copy, [])
    assert keep.server.start_map.name == ("hall" if everybody else "yard")
    check(keep, gem, [ada])


@pytest.mark.parametrize("ticks", range(-4, 10))
@pytest.mark.parametrize("known", [True, False])
def test_a_joiner_comes_as_the_slot_has_them(keep, known, ticks):
    keep.start(seed=ticks + 4, **ROUGH)
    if not known:
        keep.join("bob")
    else:
        keep.join("ada")
        keep.avatar()[Mark].number = 1
    gem = keep.placed("chest").inventory.add(keep.gem).id
    keep.save("a")
    (ada,) = keep.join("ada")
    keep.yard.get(gem).move_to(keep.avatar().inventory)
    keep.avatar()[Mark].number = 2
    keep.travel("hall")
    keep.sim.leave(ada)

    steps = [lambda: keep.sim.connect(ada, wait=False), lambda: keep.server.load("a")]
    first, second = steps if ticks >= 0 else steps[::-1]
    first()
    keep.sim.step(abs(ticks))
    second()
    check(keep, gem, [ada])
    assert (ada.map.name, ada.avatar[Mark].number) == ("yard", int(known))


@TICKS
@pytest.mark.parametrize("in_place", [False, True])
def test_one_who_leaves_during_it_comes_back_as_the_slot_has_them(keep, in_place, ticks):
    gem, (ada,) = take_the_gem_after_saving(keep, "ada", seed=ticks, latency_ms=100)
    if not in_place:
        keep.travel("hall")
    task = keep.server.load("a")
    keep.sim.step(ticks)
    keep.sim.leave(ada)
    keep.finish(task)
    check(keep, gem, keep.join("ada"))


@TICKS
def test_of_two_loads_the_second_stands(keep, ticks):
    gem, clients = take_the_gem_after_saving(keep, "ada", "bob", seed=ticks, **ROUGH)
    keep.travel("hall")
    keep.save("b")
    keep.travel("yard")
    first = keep.server.load("b")
    keep.sim.step(ticks)
    keep.load("a")
    assert first.result().name == "b"
    check(keep, gem, clients)


@TICKS
def test_a_joiner_keeps_the_profile_that_a_service_gave(keep, ticks):
    profiles, answer = {}, Future()
    keep.game.profile_saver(lambda name, profile: profiles.update({name: profile}))
    keep.game.profile_loader(lambda name: answer if name in profiles else None)
    keep.start(seed=ticks, latency_ms=1500)
    keep.save("a")
    (ada,) = keep.join("ada")
    keep.avatar()[Mark].number = 7
    keep.sim.leave(ada)
    keep.sim.connect(ada, wait=False)
    keep.sim.wait(2)
    answer.set_result(profiles["ada"])
    keep.sim.step(ticks)
    keep.load("a")
    assert ada.avatar[Mark].number == 7


def knock(player: wk.Player) -> None:
    pass


class Knocked(wk.Event):
    number: int


@TICKS
def test_no_reply_or_event_is_lost_when_a_load_takes_a_player_elsewhere(keep, ticks):
    keep.game.command(knock), keep.game.event(Knocked)
    keep.game.on(wk.PlayerLeaving)(lambda event: event.player.send(Knocked(next(sent))))
    sent = itertools.count()
    (ada,) = keep.start("ada", seed=ticks, latency_ms=70)
    keep.save("a")
    keep.travel("hall")

    loading = keep.server.load("a")
    keep.sim.step(ticks)
    reply = ada.call(knock)
    keep.finish(loading)
    keep.settle()

    assert reply.done() and ada.map.name == "yard"
    assert [one.number for one in ada.take_events() if isinstance(one, Knocked)] == [0, 1]


def test_a_copy_that_was_closed_and_has_just_opened_again_takes_its_saved_state(tmp_path):
    game = wk.Game("caves")
    game.map("town"), game.map("cave")
    with Sim(game, save=tmp_path / "world.db", commit_every=60.0) as sim:
        stone = sim.server.map("cave", copy="a").spawn(wk.Position(1, 2))
        sim.server.save("before")
        sim.settle()
        sim.server.map("cave", copy="a").close()
        sim.settle()
        sim.server.map("cave", copy="a")
        sim.step(3)

        sim.server.load("before")
        sim.settle()

        assert sim.server.map("cave", copy="a").get(stone.id)[wk.Position].y == 2
