"""A crowd that joins at once is spread over ticks."""

from collections import Counter

import pytest
from net.test_quic_rig import Rig

import worldkeep as wk
from worldkeep.testing import Sim


def plaza(tick_rate=30):
    game = wk.Game("plaza", tick_rate=tick_rate)
    game.map("plaza")
    return game


def count_by_tick(game, hook, tick):
    counts, names = Counter(), []

    @game.on(hook)
    def note(event):
        counts[tick()] += 1
        names.append(event.name if hook is wk.PlayerJoining else event.player.name)

    return counts, names


@pytest.mark.parametrize(("tick_rate", "most"), [(30, 8), (10, 24), (60, 4)])
def test_joiners_are_admitted_a_few_a_tick_in_the_order_that_they_came(tick_rate, most):
    game = plaza(tick_rate)
    admitted, order = count_by_tick(game, wk.PlayerJoining, lambda: sim.server._realm.age)
    with Sim(game) as sim:
        crowd = [sim.join(f"guest {number}", wait=False) for number in range(48)]
        sim.run_until(lambda: all(client.playing for client in crowd))
    assert list(admitted.values()) == [most] * (48 // most)
    assert order == [client.name for client in crowd]


def test_those_who_get_ready_together_arrive_a_few_a_tick():
    game = plaza()
    arrived, _ = count_by_tick(game, wk.PlayerArriving, lambda: sim.server._realm.age)
    with Sim(game) as sim:
        crowd = [wk.Client(game, f"guest {number}", manual_loading=True) for number in range(40)]
        for client in crowd:
            sim.connect(client, wait=False)
        sim.step(10)
        for client in crowd:
            client.finish_loading()
        sim.run_until(lambda: all(client.playing for client in crowd))
    assert list(arrived.values()) == [8] * 5


def test_nobody_times_out_in_the_queue_and_one_who_gives_up_leaves_it():
    game = plaza(tick_rate=5)
    with Sim(game, timeout=2.0, limits=wk.Limits(joins_per_second=5)) as sim:
        crowd = [wk.Client(game, f"guest {number}", timeout=2.0) for number in range(30)]
        for client in crowd:
            sim.connect(client, wait=False)
        sim.wait(3.0)
        assert len(sim.server.players) < 20
        sim.leave(crowd.pop(25))
        sim.run_until(lambda: all(client.playing for client in crowd))
        assert [player.name for player in sim.server.players] == [one.name for one in crowd]


def test_500_handshakes_take_turns_and_a_player_is_served_in_every_tick(tmp_path):
    with Rig(tmp_path) as rig:
        listener = rig.listen()
        client, server = rig.join(listener.address)
        crowd = Rig(tmp_path)
        with crowd:
            for _ in range(500):
                crowd.dial(listener.address).transport.flush()
                listener.collect()
            started = []
            while listener._waiting or not started:
                before = len(listener._links)
                server.link.send_datagram(b"update")
                rig.step()
                started.append(len(listener._links) - before)
                client.link.send_datagram(b"report")
            assert started == [8] * 62 + [4]
            rig.until(lambda: len(client.datagrams) == 63)
