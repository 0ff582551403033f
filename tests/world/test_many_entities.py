"""What is done a run of rows at a time must be right for each row."""

import random

import numpy as np
import pytest

import worldkeep as wk
from worldkeep.testing import Sim


class Fuel(wk.Component):
    left: wk.u32 = 0


def field_game():
    game = wk.Game("many", bytes_per_second=None)
    game.map("field")
    game.component(Fuel)
    return game


@pytest.mark.parametrize("moving", [0.0005, 0.5, 1.0])
def test_movers_among_still_entities_move_and_clients_see_it(moving):
    rng, sim = np.random.default_rng(1), Sim(field_game())
    ada, map = sim.join("ada"), sim.server.start_map
    start = rng.uniform(-20, 20, (3, 6000))
    start[:, ::7] = -0.0
    axis = np.arange(3)[:, None] == rng.integers(3, size=6000)
    velocity = np.where(axis & (rng.random(6000) < moving), 30.0, rng.choice([0.0, -0.0], 6000))
    ids = map.spawn_many(wk.Columns(wk.Position, x=start[0], y=start[1], z=start[2]), wk.Velocity())
    sim.settle()

    for id, one in zip(ids, velocity.T.tolist(), strict=True):
        map.get(id).add(wk.Velocity(*one))
    sim.step()
    for id in ids:
        map.get(id).remove(wk.Velocity)
    sim.settle()

    def places(side):
        held = (side.get(id)[wk.Position] for id in ids)
        return np.array([(at.x, at.y, at.z) for at in held]).T

    assert velocity.any()
    assert places(map).tobytes() == np.where(velocity, start + 1, start).tobytes()
    assert places(ada.map) == pytest.approx(places(map), abs=0.006)


@pytest.mark.parametrize(("speed", "end"), [(np.nan, 0), (np.inf, 1e6), (-1e300, -1e6)])
def test_any_velocity_that_an_array_writes_leaves_a_mover_within_reach(speed, end):
    game = field_game()

    @game.system(wk.Velocity)
    def spoil(tick, velocity):
        velocity.y[-1] = speed

    with wk.Server(game) as server:
        server.step()
        map = server.start_map
        *others, last = map.spawn_many(wk.Columns(wk.Position, y=[5.0] * 40), wk.Velocity(y=30))
        server.step()

        assert map.get(last)[wk.Position].y == end
        assert {map.get(id)[wk.Position].y for id in others} == {6}


def test_arrays_of_a_large_crowd_that_outlive_the_server_keep_their_values():
    game, kept = field_game(), []

    @game.system(Fuel)
    def burn(tick, fuel):
        fuel.left += 1
        kept.append(fuel.left)

    with wk.Server(game) as server:
        server.step()
        ids = server.start_map.spawn_many(wk.Columns(Fuel, left=np.arange(60_000)))
        server.step()
        server.step()
        assert server.start_map.get(ids[-1])[Fuel].left == 60_001

    assert np.concatenate(kept).tolist() == [*range(1, 60_001), *range(2, 60_002)]


def test_destroying_a_parent_takes_exactly_what_is_attached_to_it_now():
    rng = random.Random(1)
    with wk.Server(field_game()) as server:
        server.step()
        parents = [server.start_map.spawn(wk.Position()) for _ in range(4)]
        children = {server.start_map.spawn(wk.Position()): None for _ in range(60)}
        for child in rng.choices(list(children), k=500):
            children[child] = parent = rng.choice([*parents, None])
            child.attach_to(parent) if parent else child.detach()

        for parent in parents:
            parent.destroy()
            for child, its in children.items():
                assert child.exists == (its is None or its.exists)
