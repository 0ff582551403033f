"""A client's budget follows what its path carries."""

from collections import deque

import numpy as np
import pytest

import worldkeep as wk

from support import wires
from support.village import Health, start, village


def crowd(**network):
    game = village()

    @game.system(Health)
    def age(tick, health):
        health.current += 1

    sim, green = start(game, **network)
    ada = sim.join("ada")
    wolves = [green.spawn(wk.Position(number / 50, 0), Health()) for number in range(1000)]
    sim.wait(2.0)
    return sim, ada, wolves


def bytes_per_tick(sim, client, ticks, step=None):
    before = sim.stats(client).bytes_down
    for _ in range(ticks):
        (step or sim.step)()
    return (sim.stats(client).bytes_down - before) / ticks


@pytest.mark.parametrize("queue_ticks", [2, 8, 90])
def test_on_a_narrow_path_we_back_off_starve_nobody_and_recover(queue_ticks):
    sim, ada, wolves = crowd(latency_ms=30)
    wanted = bytes_per_tick(sim, ada, 30)
    width, queue, credit = wanted / 6, deque(), 0
    datagrams = wires.Tap(sim, ada).down.datagrams
    ages = []

    def step():
        nonlocal credit
        datagrams.hold()
        sim.step()
        for data in datagrams.take():
            if sum(map(len, queue)) <= width * queue_ticks:
                queue.append(data)
        credit = min(credit + width, width)
        while queue and credit > 0:
            credit -= len(queue[0])
            datagrams.inject(queue.popleft())
        seen = [ada.map.get(wolf.id)[Health].current for wolf in wolves[::37]]
        ages.append(wolves[0][Health].current - np.array(seen))

    bytes_per_tick(sim, ada, 240, step)
    assert 0.6 * width < bytes_per_tick(sim, ada, 300, step) < 1.5 * width
    assert np.median(ages[-300:]) < 20
    assert np.max(ages[-300:]) < 90

    sim.wait(6.0)
    assert bytes_per_tick(sim, ada, 30) == pytest.approx(wanted, rel=0.05)


def test_a_path_that_only_loses_some_and_jitters_is_not_throttled():
    sim, ada, _ = crowd(loss=0.2, latency_ms=60, jitter_ms=50)
    clean_sim, clean, _ = crowd()

    assert bytes_per_tick(sim, ada, 600) > 0.95 * bytes_per_tick(clean_sim, clean, 30)


def test_a_path_that_becomes_longer_is_not_throttled_for_good():
    sim, ada, _ = crowd()
    wanted = bytes_per_tick(sim, ada, 30)

    ada.link.latency_ms = 300
    sim.wait(10.0)

    assert bytes_per_tick(sim, ada, 30) == pytest.approx(wanted, rel=0.05)
