"""Measures how a player's own avatar, and others, move on their screen over a bad network."""

import math
import random
from collections.abc import Callable
from typing import cast

import worldkeep as wk
from worldkeep.bench.crags import add_crags, open_spot
from worldkeep.bench.figures import CheckFailed, percentile
from worldkeep.testing import Sim
from worldkeep.world.mirror import Mirror

PLAYERS, FRAME_RATE = 4, 120
_SIDE, _SPEED, _CART_SPEED = 512, 5.0, 4.0
_JITTER_MS = 10.0


class _Player:
    """Changes course or stops every few tenths of a second, and watches a cart go by."""

    def __init__(self, sim: Sim, number: int) -> None:
        self.client = sim.join(f"player {number}")
        self.corrections: list[float] = []
        self.frames_to_answer: list[int] = []
        self.cart_errors: list[float] = []  # of its speed in each frame, as a share of the true one
        self.blocked_frames = 0
        player, self._rng = sim.server.player(self.client.name), random.Random(number)
        assert player.avatar is not None
        corner = (100 + number % 2 * 280, 100 + number // 2 * 280)  # too far apart to meet
        player.avatar.teleport(*open_spot(player.map, *corner, 32))
        self._cart = player.map.spawn(
            wk.Position(), wk.Velocity(z=_CART_SPEED), wk.AlwaysRelevant(), wk.Persistent()
        ).id
        self._way, self._turn_in, self._waited = (0.0, 0.0), 0, 0

    def before_frame(self) -> None:
        self._shown, self._cart_height = self._look()
        self._echoed = self._mirror._replica.last_echoed_input()
        self._turn_in -= 1
        if self._turn_in > 0:
            return
        was_still, angle = self._way == (0, 0), self._rng.random() * math.tau
        self._way = (math.cos(angle), math.sin(angle)) if self._rng.random() < 0.7 else (0.0, 0.0)
        self._turn_in = self._rng.randrange(FRAME_RATE // 5, FRAME_RATE)
        self.client.move(*self._way)
        ahead = (self._shown[0] + self._way[0], self._shown[1] + self._way[1])
        is_clear = self._mirror.find_path(self._shown, ahead, radius=0.4, limit=1) == [ahead]
        self._waited = int(was_still and self._way != (0, 0) and is_clear)

    def after_frame(self) -> None:
        shown, cart_height = self._look()
        stride = math.dist(shown, self._shown) * FRAME_RATE / _SPEED
        if self._waited and stride > 0.5:
            self.frames_to_answer.append(self._waited)
        self._waited = self._waited + 1 if self._waited and stride <= 0.5 else 0
        self.blocked_frames += self._way != (0, 0) and stride < 0.99
        self.cart_errors.append(
            abs((cart_height - self._cart_height) * FRAME_RATE / _CART_SPEED - 1)
        )
        if self._mirror._replica.last_echoed_input() > self._echoed:
            self.corrections.append(self._mirror._replica.correction())

    def check(self, server: wk.Server) -> None:
        avatar = server.player(self.client.name).avatar
        if avatar is None or avatar.distance_to(self._look()[0]) > 0.01:
            raise CheckFailed(f"{self.client.name} is not shown where the server has them")

    @property
    def _mirror(self) -> Mirror:
        return cast(Mirror, self.client.map)

    def _look(self) -> tuple[tuple[float, float], float]:
        avatar, cart = self.client.avatar, self._mirror.get(self._cart)
        assert avatar is not None and cart is not None
        at = avatar.display_position
        return (at.x, at.y), cart.display_position.z


def measure(
    seconds: int, round_trip_ms: float, loss: float, on_second: Callable[[], object] = lambda: None
) -> dict[str, object]:
    game = wk.Game("bench")
    game.avatar(wk.Collider(0.3), speed=_SPEED)
    add_crags(game, _SIDE)
    jitter = min(_JITTER_MS, round_trip_ms)
    latency = (round_trip_ms - jitter) / 2
    with Sim(game, seed=1, loss=loss, latency_ms=latency, jitter_ms=jitter) as sim:
        sim.settle()
        players = [_Player(sim, number) for number in range(PLAYERS)]
        sim.settle()
        sim.wait(2.0)
        for _ in range(seconds):
            for _ in range(FRAME_RATE):
                for player in players:
                    player.before_frame()
                sim.frame(1 / FRAME_RATE)
                for player in players:
                    player.after_frame()
            on_second()
        for player in players:
            player.client.move(0, 0)
        sim.settle()
        sim.wait(1.0)
        for player in players:
            player.check(sim.server)
        delay = max(player.client.interpolation_delay for player in players)
    corrections = [100 * one for player in players for one in player.corrections]
    answers = [one for player in players for one in player.frames_to_answer]
    errors = [one for player in players for one in player.cart_errors]
    return {
        "round_trip_ms": round_trip_ms,
        "loss": loss,
        "starts": len(answers),
        "most_frames_to_answer": max(answers, default=None),
        "frames_against_obstacles": sum(player.blocked_frames for player in players),
        "reconciliations": len(corrections),
        "correction_p99_cm": round(percentile(corrections, 99), 2),
        "correction_max_cm": round(max(corrections), 2),
        "corrections_under_5_cm": round(sum(one < 5 for one in corrections) / len(corrections), 4),
        "interpolation_delay_ms": round(delay * 1000),
        "others_smooth_frames": round(sum(one < 0.25 for one in errors) / len(errors), 4),
    }
