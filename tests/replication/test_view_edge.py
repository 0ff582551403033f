"""Views do not measure distances on every tick, and must still be right on every tick."""

import numpy as np
import pytest

import worldkeep as wk

from support.village import start, village


@pytest.mark.parametrize("speed", [0.5, 5.0, 40.0, 200.0])
def test_all_within_the_radius_is_in_view_on_every_tick(speed):
    sim, green = start(village(view_radius=128.0, bytes_per_second=None))
    ada = sim.join("ada")
    rng = np.random.default_rng(1)
    angle, distance = rng.uniform(0, 2 * np.pi, 400), rng.uniform(120, 145, 400)
    vx, vy = rng.uniform(-speed, speed, (2, 400))
    green.spawn_many(
        wk.Columns(wk.Position, x=distance * np.cos(angle), y=distance * np.sin(angle)),
        wk.Columns(wk.Velocity, x=vx, y=vy),
    )
    ada.move(1, 0)
    sizes = set()

    for _ in range(240):
        sim.step()
        sim.assert_converged()
        sizes.add(len(ada.map.query()))

    assert len(sizes) > 10
