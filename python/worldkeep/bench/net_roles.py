"""The processes of `bench net`. Each works without pause, and answers between two of its steps."""

import math
import time
from abc import ABC, abstractmethod
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import worldkeep as wk
from worldkeep.bench.figures import CheckFailed
from worldkeep.bench.net_flock import Flock
from worldkeep.bench.net_game import Field, Habits, Stamp
from worldkeep.bench.workloads import TICK_RATE
from worldkeep.net.address import Address
from worldkeep.world.catalog import Catalog

Notes = dict[str, Any]  # what a process has measured since it was last asked
_CLIENTS_PER_FLOCK = 50
_FRAMES_PER_TICK = 4  # of a full client


class Role(ABC):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._is_stopped = False
        self._asked_at, self._cpu = time.monotonic(), time.process_time()

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def _take_notes(self) -> Notes: ...

    def _answer(self) -> None:
        if not self._pipe.poll():
            return
        if self._pipe.recv() == "stop":
            self._is_stopped = True
            return
        now, cpu = time.monotonic(), time.process_time()
        load = (cpu - self._cpu) / max(now - self._asked_at, 1e-9)
        self._pipe.send({"load": load, **self._take_notes()})
        self._asked_at, self._cpu = now, cpu


class Host(Role):
    def __init__(self, pipe: Connection, clients: int, folder: Path) -> None:
        super().__init__(pipe)
        self._field = Field(clients)
        self._server = wk.Server(self._field.game, seed=1, save=folder / "bench.save")
        self._is_populated = False
        self._ticks: list[float] = []  # the CPU of all threads, from the end of one to the next
        self._phases: Counter[str] = Counter()
        self._totals: Counter[str] = Counter()
        self._places: dict[str, tuple[float, float]] = {}
        self._last = time.process_time()

    def run(self) -> None:
        with self._server as server:
            self._pipe.send(server.listen("127.0.0.1", 0))
            server.run(after_tick=self._after_tick)

    def _after_tick(self) -> None:
        server, now = self._server, time.process_time()
        self._ticks.append(now - self._last)
        self._last = now
        self._phases.update(server._realm.meter.seconds)
        if not self._is_populated and len(server.players) >= self._field.workload.clients:
            self._is_populated = True
            self._field.populate(server.map("plane"))
        self._answer()
        if self._is_stopped:
            server.stop()

    def _take_notes(self) -> Notes:
        server = self._server
        totals = Counter({**server._realm.meter.counts, "commands": self._field.commands_run})
        totals["waited_ns"] = _waited_for_core()
        for listener in server._listeners:
            totals.update(listener.traffic())
        if totals["drops"] or totals["refusals"] or totals["game_errors"]:
            raise CheckFailed("the server dropped a client or met an error; its log is above")
        if server.status.save_is_failing:
            raise CheckFailed("the server could not save")
        places = {
            player.name: (player.avatar[wk.Position].x, player.avatar[wk.Position].y)
            for player in server.players
            if player.avatar is not None
        }
        notes = {
            "is_populated": self._is_populated,
            "ticks": self._ticks,
            "phases": self._phases,
            "counts": totals - self._totals,
            "unmoved": [name for name, place in places.items() if self._places.get(name) == place],
        }
        self._ticks, self._phases, self._totals, self._places = [], Counter(), totals, places
        return notes


class Crowd(Role):
    """Light clients, who all dial at the first question. Flocks take turns within a tick, since
    real clients are not in step either."""

    def __init__(self, pipe: Connection, clients: int, names: list[str], address: str) -> None:
        super().__init__(pipe)
        catalog, place = Catalog(Field(clients).game), Address.parse(address)
        self._flocks = [
            Flock(names[first : first + _CLIENTS_PER_FLOCK], catalog, place)
            for first in range(0, len(names), _CLIENTS_PER_FLOCK)
        ]

    def run(self) -> None:
        self._pipe.send(None)
        self._pipe.poll(None)
        due = time.monotonic()
        while not self._is_stopped:
            for flock in self._flocks:
                flock.play()
                due = _wait(due + 1 / TICK_RATE / len(self._flocks))
            self._answer()

    def _take_notes(self) -> Notes:
        clients = [client for flock in self._flocks for client in flock.clients.values()]
        updates = {client.name: client.updates for client in clients}
        for client in clients:
            client.updates = 0
        return {"updates": updates, "all_in": all(client.acknowledger for client in clients)}


class _Watcher:
    def __init__(self, game: wk.Game, name: str, address: str) -> None:
        self.client = wk.Client(game, name, timeout=60).connect(address)
        self.habits = Habits(name)
        self.updates = 0
        self.stamp, self.stamp_came = 0.0, math.inf
        self.calls: list[tuple[wk.Reply[Any], float]] = []


class Watchers(Role):
    """Full clients, which decode everything and time it."""

    def __init__(self, pipe: Connection, clients: int, names: list[str], address: str) -> None:
        super().__init__(pipe)
        game = Field(clients).game
        self._watchers = [_Watcher(game, name, address) for name in names]
        self._times: dict[str, list[float]] = {"ages": [], "gaps": [], "replies": []}

    def run(self) -> None:
        self._pipe.send(None)
        last = due = time.monotonic()
        while not self._is_stopped:
            for frame in range(_FRAMES_PER_TICK):
                now = time.monotonic()
                for watcher in self._watchers:
                    self._update(watcher, now - last, plays=frame == 0)
                last, due = now, _wait(due + 1 / TICK_RATE / _FRAMES_PER_TICK)
            self._answer()

    def _update(self, watcher: _Watcher, seconds: float, plays: bool) -> None:
        client = watcher.client
        try:
            client.update(seconds)
        except (wk.Disconnected, wk.Rejected) as error:
            raise CheckFailed(f"{client.name} was dropped: {str(error).rstrip('.')}") from error
        if client.reconnecting:
            raise CheckFailed(f"{client.name} lost its connection")
        client.take_events()
        if not client.playing or client.avatar is None:
            return
        now, stamp = time.monotonic(), client.avatar[Stamp].at
        self._times["ages"].append(now - stamp)
        if stamp != watcher.stamp:
            self._times["gaps"].append(max(0.0, now - watcher.stamp_came))
            watcher.stamp, watcher.stamp_came = stamp, now
            watcher.updates += 1
        while watcher.calls and watcher.calls[0][0].done():
            reply, called = watcher.calls.pop(0)
            reply.result()
            self._times["replies"].append(now - called)
        if plays:
            if watcher.habits.advance():
                watcher.calls.append((client.call("cast", 7), now))
            client.move(*watcher.habits.direction)

    def _take_notes(self) -> Notes:
        times, self._times = self._times, {name: [] for name in self._times}
        updates = {watcher.client.name: watcher.updates for watcher in self._watchers}
        for watcher in self._watchers:
            watcher.updates = 0
        all_in = all(watcher.client.playing for watcher in self._watchers)
        return {"updates": updates, "all_in": all_in, **times}


def _waited_for_core() -> int:
    """The nanoseconds for which this thread could have run and did not, where Linux says."""
    figures = Path("/proc/thread-self/schedstat")
    return int(figures.read_text().split()[1]) if figures.exists() else 0


def _wait(due: float) -> float:
    """Returns when it was due, or a tick ago: a client catches up on no more than that."""
    now = time.monotonic()
    if due > now:
        time.sleep(due - now)
    return max(due, now - 1 / TICK_RATE)
