"""Steady motion is sent as a rule, and clients work out the server's own centimetre from it."""

import math
import random

import numpy as np
import pytest

import worldkeep as wk

from support import wires
from support.village import Health, Label, start, village


def bytes_in(sim, client, ticks):
    before = sim.stats(client).bytes_down
    sim.step(ticks)
    return (sim.stats(client).bytes_down - before) / ticks


def centimetres(entity):
    return round(entity[wk.Position].x * 100), round(entity[wk.Position].y * 100)


def herd(green, count, speed):
    headings = np.linspace(0, 6, count)
    return green.spawn_many(
        wk.Columns(wk.Position, x=np.zeros(count) + 0.123, y=headings),
        wk.Columns(wk.Velocity, x=speed * np.cos(headings), y=speed * np.sin(headings)),
    )


@pytest.mark.parametrize("speed", [0.05, 0.4, 5.0, 149.0, 400.0])
def test_a_client_has_the_same_centimetre_on_every_tick(speed):
    sim, green = start(village(view_radius=9000.0))
    ada = sim.join("ada")
    herd(green, 20, speed)

    for _ in range(600):  # a course is renewed after 255
        sim.step()
        sim.assert_converged()
    assert len(ada.map.query(wk.Velocity)) > 20


def test_a_hundred_that_move_steadily_cost_less_than_a_byte_each():
    sim, green = start(village(view_radius=500.0))
    ada = sim.join("ada")
    herd(green, 100, 5.0)
    sim.step(5)

    assert bytes_in(sim, ada, 300) < 60


def test_it_holds_for_whatever_a_games_own_arrays_move():
    game = village(view_radius=500.0)

    @game.system(Health, wk.Position)
    def drift(tick, health, position):
        position.x += health.current * 0.001
        position.y -= 0.07

    sim, green = start(game)
    ada = sim.join("ada")
    for number in range(100):
        green.spawn(wk.Position(number / 7, 0), Health(current=number))
    sim.step(5)

    assert bytes_in(sim, ada, 200) < 60
    sim.assert_converged()


def test_one_that_stops_is_not_moved_on_and_then_costs_nothing():
    sim, green = start()
    ada = sim.join("ada")
    quiet = bytes_in(sim, ada, 60)
    wolf = green.spawn(wk.Position(), wk.Velocity(3, 1))
    sim.step(20)

    wolf.remove(wk.Velocity)
    for _ in range(10):
        sim.step()
        sim.assert_converged()
    assert bytes_in(sim, ada, 60) == pytest.approx(quiet, abs=0.5)


@pytest.mark.parametrize("fate", ["destroyed", "restated", "unplaced"])
def test_a_late_frame_does_not_let_it_run_on(fate):
    sim, green = start()
    ada = sim.join("ada")
    arrow = green.spawn(wk.Position(), wk.Velocity(9, 0), wk.AlwaysRelevant())
    other = green.spawn(wk.Position(), wk.Velocity(0, 2))
    sim.step(20)
    seen, last = ada.map.get(arrow.id), centimetres(arrow)
    tap = wires.Tap(sim, ada)

    tap.down.stream.hold()
    if fate == "destroyed":
        arrow.destroy()
    elif fate == "restated":
        arrow[wk.Velocity].x = 0
        arrow.add(Label("stuck"))
    else:
        arrow.remove(wk.Position)
    sim.step(4)

    assert centimetres(seen) == last
    assert centimetres(ada.map.get(other.id)) == centimetres(other)
    tap.down.stream.release()
    sim.step()
    sim.assert_converged()


@pytest.mark.parametrize("budget", [None, 15_000])
@pytest.mark.parametrize("seed", range(3))
def test_under_loss_a_client_holds_only_places_where_the_entity_was(seed, budget):
    rng = random.Random(seed)
    game = village(view_radius=30.0, bytes_per_second=budget)
    sim, green = start(game, seed=seed, loss=0.2, latency_ms=40, jitter_ms=60)
    ada = sim.join("ada")
    wolves = [green.get(int(id)) for id in herd(green, 150, 5.0)]
    places = {wolf.id: {centimetres(wolf)} for wolf in wolves}
    moves = 0

    for _ in range(200):
        for wolf in rng.sample(wolves, 12):
            heading, speed = rng.uniform(0, math.tau), rng.choice([0, 2, 9])
            wolf.add(wk.Velocity(speed * math.cos(heading), speed * math.sin(heading)))
        rng.choice(wolves).add(Label(str(rng.random())))
        if rng.random() < 0.2:
            wolves.pop().destroy()
        before = {seen.id: centimetres(seen) for seen in ada.map.query(wk.Position)}
        sim.step()
        for wolf in wolves:
            places[wolf.id].add(centimetres(wolf))
        for seen in ada.map.query(wk.Position):
            assert centimetres(seen) in places.get(seen.id, {(0, 0)})
            moves += before.get(seen.id) != centimetres(seen)

    assert moves > 1000


@pytest.mark.parametrize("speed", [0.0, 0.3, 5.0, 20.0, 90.0])
def test_one_that_faces_its_way_and_turns_keeps_its_exact_yaw(speed):
    sim, green = start(village(view_radius=500.0))
    ada = sim.join("ada")
    wolf = green.spawn(wk.Position(), wk.Velocity(), wk.Rotation())
    sim.step(2)

    for heading in np.linspace(-math.pi, math.pi, 97):
        velocity = wk.Velocity(speed * math.cos(heading), speed * math.sin(heading))
        wolf.add(velocity, wk.Rotation(yaw=heading))
        sim.step()
        sim.assert_converged()
        off = math.remainder(ada.map.get(wolf.id)[wk.Rotation].yaw - heading, math.tau)
        assert abs(off) <= math.pi / 65536 * 1.01


def test_such_a_turn_takes_eight_bytes():
    sim, green = start()
    ada = sim.join("ada")
    wolves = [green.spawn(wk.Position(), wk.Velocity(), wk.Rotation()) for _ in range(50)]

    def turn(heading):
        for wolf in wolves:
            wolf.add(wk.Velocity(5 * math.cos(heading), 5 * math.sin(heading)))
            wolf.add(wk.Rotation(yaw=heading))
        return bytes_in(sim, ada, 1)

    sizes = [turn(heading) for heading in np.linspace(0.1, 6, 40)]
    assert max(sizes[5:]) < 50 * 8 + 20


@pytest.mark.parametrize("seed", range(2))
def test_when_a_tick_takes_several_datagrams_each_entity_shows_one_moment_of_its_past(seed):
    def moment(wolf):
        return centimetres(wolf), wolf[wk.Velocity].x, wolf[Health].current

    rng = random.Random(seed)
    game = village(view_radius=500.0, bytes_per_second=None)
    sim, green = start(game, seed=seed, loss=0.3, latency_ms=40, jitter_ms=100)
    ada = sim.join("ada")
    wolves = [green.spawn(wk.Position(n / 9, 0), wk.Velocity(2, 1), Health()) for n in range(500)]
    moments = {wolf.id: set() for wolf in wolves}
    before = sim.stats(ada).bytes_down

    for _ in range(50):
        for wolf in rng.sample(wolves, 50):
            wolf[wk.Velocity].x, wolf[Health].current = rng.randrange(-3, 4), rng.randrange(4)
        wolves.pop(rng.randrange(len(wolves))).destroy()
        sim.step()
        for wolf in wolves:
            moments[wolf.id].add(moment(wolf))
        for seen in ada.map.query(Health):
            assert seen == ada.avatar or moment(seen) in moments[seen.id]

    assert sim.stats(ada).bytes_down - before > 50 * 3000
    link = sim.link(ada)
    link.loss = link.latency_ms = link.jitter_ms = 0
    sim.wait(1.0)
    sim.assert_converged()
