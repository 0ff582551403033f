"""A `Sim` whose network also duplicates, is cut one way or both, and has ends that stall."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import worldkeep as wk
from worldkeep.net.conditioner import LinkSettings
from worldkeep.testing import Sim
from worldkeep.testing.network import Clock, Wire


@dataclass
class Weather:
    """Of one player's network. The times are when each fault ends."""

    duplication: float = 0.0
    cut_up: float = 0.0
    cut_down: float = 0.0
    stalled: float = 0.0


class RoughWire(Wire):
    def __init__(
        self, plain: tuple[str, LinkSettings, Clock, str], weather: Weather, is_up: bool
    ) -> None:
        super().__init__(*plain)
        self.overhear: Callable[[bytes], None] = lambda data: None
        self._weather = weather
        self._is_up = is_up

    def send_stream(self, data: bytes) -> None:
        self.overhear(data)
        super().send_stream(data)

    def send_datagram(self, data: bytes) -> None:
        self.overhear(data)
        super().send_datagram(data)
        while self._random.random() < self._weather.duplication:
            super().send_datagram(data)

    def _is_lost(self) -> bool:
        cut = self._weather.cut_up if self._is_up else self._weather.cut_down
        return self._clock.now < cut or super()._is_lost()


class RoughSim(Sim):
    """`overhear(name, data)` gets all that the server sends. `around_step` runs each tick."""

    def __init__(
        self,
        game: wk.Game,
        overhear: Callable[[str, bytes], None],
        around_step: Callable[[Callable[[], None]], None],
        **options: Any,
    ) -> None:
        self.weather: dict[str, Weather] = {}
        self._overhear = overhear
        self._around_step = around_step
        super().__init__(game, **options)

    @property
    def now(self) -> float:
        return self._clock.now

    def weather_of(self, name: str) -> Weather:
        return self.weather.setdefault(name, Weather())

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._around_step(super().step)

    def stall_server(self, ticks: int) -> None:
        dt = 1 / self.server.game.tick_rate
        for _ in range(ticks):
            self._clock.now += dt
            self._update_clients(dt)

    def heal(self) -> None:
        for weather in self.weather.values():
            weather.duplication = weather.cut_up = weather.cut_down = weather.stalled = 0.0
        for settings in (self._settings, *(one.settings for one in self._connections.values())):
            settings.loss = settings.latency_ms = settings.jitter_ms = 0.0

    def _lay_wires(self, client: wk.Client, settings: LinkSettings, seed: str) -> tuple[Wire, Wire]:
        weather = self.weather_of(client.name)
        up = RoughWire(("the server", settings, self._clock, f"{seed}/up"), weather, True)
        down = RoughWire((client.name, settings, self._clock, f"{seed}/down"), weather, False)
        down.overhear = lambda data: self._overhear(client.name, data)
        return up, down

    def _update_clients(self, dt: float) -> None:
        for client in self._clients:
            if self.weather[client.name].stalled <= self._clock.now:
                with contextlib.suppress(wk.Disconnected, wk.Rejected):  # it stays in client.error
                    client.update(dt)
        self._clients = [client for client in self._clients if client._transport is not None]
