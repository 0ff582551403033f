"""Where little changes, each change is sent once, on the stream."""

import random

import pytest

import worldkeep as wk

from support import wires
from support.village import Health, converge, start, village


def scene(**network):
    sim, green = start(**network)
    ada = sim.join("ada")
    wolves = [green.spawn(wk.Position(number, 0), Health()) for number in range(10)]
    sim.wait(1.0)
    return sim, ada, wolves


def test_a_rare_change_is_sent_once_however_late_its_acknowledgement():
    sim, ada, wolves = scene(latency_ms=50)
    before = sim.stats(ada).bytes_down

    for number in range(100):
        wolves[number % 10][Health].current = number
        sim.step()

    assert sim.stats(ada).bytes_down - before <= 100 * 8
    converge(sim, ada)


def test_a_value_that_keeps_changing_is_not_held_up_by_the_stream():
    sim, ada, wolves = scene()
    wires.Tap(sim, ada).down.stream.hold()

    for value in range(3):
        wolves[0][Health].current = value
        sim.step()

    assert ada.map.get(wolves[0].id)[Health].current == 2


def test_a_late_frame_does_not_undo_what_a_datagram_has_brought_since():
    sim, ada, wolves = scene()
    tap = wires.Tap(sim, ada)
    tap.down.stream.hold()
    wolves[0][Health].current = wolves[1][Health].current = 1
    sim.step()
    wolves[0][Health].current = 2
    wolves[0].teleport(5, 5)
    sim.step(2)
    wolves[1][Health].current = 3
    sim.step()

    tap.down.stream.release()

    converge(sim, ada)


@pytest.mark.parametrize("seed", range(6))
def test_clients_converge_as_calm_and_lively_times_take_turns_under_loss(seed):
    rng = random.Random(seed)
    sim, ada, wolves = scene(seed=seed, loss=0.25, latency_ms=30, jitter_ms=80)

    for _ in range(8):
        for _ in range(rng.randrange(30)):
            wolf = rng.choice(wolves)
            if rng.random() < 0.1:
                wolf.teleport(rng.uniform(-9, 9), 0)
            else:
                wolf[Health].current = rng.randrange(3)
            sim.step(rng.randrange(3))
        converge(sim, ada)


def test_without_a_roster_a_player_is_sent_only_their_own_state_and_those_they_watch():
    sim, _ = start(village(roster=False))
    ada, bob, _ = (sim.join(name) for name in ("ada", "bob", "cy"))
    sim.server.player("ada").watch(sim.server.player("cy").state)
    converge(sim, ada)

    assert [player.name for player in ada.map.players] == ["ada", "cy"]
    assert [player.name for player in bob.map.players] == ["bob"]
    assert bob.map.get(ada.avatar.id) is not None
