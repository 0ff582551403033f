"""Measures what saving a large world costs a server that runs in real time."""

import math
import os
import pickle
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import worldkeep as wk
from worldkeep.bench.figures import CheckFailed, percentile
from worldkeep.bench.forest import CELL_SIZE, TREES_PER_CELL, Tree, forest
from worldkeep.bench.loopback import LoopbackClient
from worldkeep.store import is_url, open_store

STAGES = 5
_COLUMNS = 25  # of cells
_CHANGING = 0.01  # of the loaded entities, each second


@dataclass
class PlainTree:
    """What a game without worldkeep would pickle."""

    id: int
    x: float
    y: float
    apples: int
    visits: int


def measure(
    kept: int,
    loaded: int,
    seconds: float,
    on_stage: Callable[[], object] = lambda: None,
    save: str | None = None,
) -> dict[str, object]:
    if save is not None:
        with closing(open_store(save)) as store:
            if any(store.scan()):
                raise wk.SaveError(f"{store.name} holds a world. Give a new file or database.")
    with tempfile.TemporaryDirectory() as folder:
        path, start = save or os.path.join(folder, "world.db"), time.perf_counter()
        count = _change_every_tree(path, math.ceil(max(kept, loaded) / TREES_PER_CELL))
        figures: dict[str, object] = {
            "kept": count,
            "writing_it_all_s": round(time.perf_counter() - start, 1),
        }
        if not is_url(path):
            figures["file_mb"] = round(os.path.getsize(path) / 1e6, 1)
        on_stage()
        pickling = _pickle(Path(folder, "world.pickle"), count)
        on_stage()
        return figures | _Run(path).measure(loaded, seconds, pickling, on_stage)


def _pin(map: wk.Map, numbers: range) -> list[wk.Pin]:
    middles = [((one % _COLUMNS + 0.5), (one // _COLUMNS + 0.5)) for one in numbers]
    return [map.keep_loaded((x * CELL_SIZE, y * CELL_SIZE)) for x, y in middles]


def _change_every_tree(path: str, cells: int) -> int:
    game = forest(view_radius=64.0, unload_after=0.0)
    game.streaming_budget = 1.0
    count = 0

    @game.system(Tree)
    def visit(tick: wk.Tick, trees: wk.Columns) -> None:
        nonlocal count
        count += int((trees.visits == 0).sum())
        trees.visits[:] = 1

    with wk.Server(game, seed=1, save=path, autosave_every=None) as server:
        for first in range(0, cells, _COLUMNS):
            numbers = range(first, min(cells, first + _COLUMNS))
            pins = _pin(server.map("forest"), numbers)
            while count < numbers.stop * TREES_PER_CELL:
                server.step()
            for pin in pins:
                pin.release()
    return count


def _pickle(path: Path, count: int) -> float:
    rng = random.Random(1)
    trees = [PlainTree(rng.getrandbits(64), rng.random(), rng.random(), 3, 1) for _ in range(count)]
    start = time.perf_counter()
    with path.open("wb") as file:
        pickle.dump(trees, file, pickle.HIGHEST_PROTOCOL)
        file.flush()
        os.fsync(file.fileno())
    return time.perf_counter() - start


class _Run:
    def __init__(self, path: str) -> None:
        self._path = path
        self._game = game = forest(view_radius=64.0, unload_after=10.0)
        self._trees: list[wk.Entity] = []
        self._rng = random.Random(1)
        self._owed = 0.0  # changes
        self._changes = 0
        self._fills_the_tick = False
        self._cuts: list[float] = []
        self._landings: list[float] = []
        game.system()(self._play)
        game.on(wk.Saving)(self._note_cut)
        game.on(wk.Saved)(lambda event: self._landings.append(time.perf_counter()))

    def measure(
        self, loaded: int, seconds: float, pickling: float, on_stage: Callable[[], object]
    ) -> dict[str, object]:
        start = time.perf_counter()
        with wk.Server(self._game, save=self._path, autosave_every=None) as self._server:
            self._client = LoopbackClient(self._server, "ada", decodes=False, lateness=1)
            self._tick_until(lambda: self._server.players and self._client.has_been_sent_all())
            figures: dict[str, object] = {"first_player_s": round(time.perf_counter() - start, 3)}
            map = self._server.map("forest")
            _pin(map, range(math.ceil(loaded / TREES_PER_CELL)))
            self._tick_until(lambda: not self._server._conductor.is_busy)
            self._trees = [tree for tree in map.query(Tree) if tree[Tree].visits]
            if len(self._trees) < loaded:
                raise CheckFailed(f"only {len(self._trees):,} changed trees came back")
            figures |= {"loaded": len(self._trees), **self._steady(seconds)}
            on_stage()
            figures |= self._slot(pickling)
            on_stage()
            figures |= self._busy(seconds / 2)
            on_stage()
            self._client.expect_closing()
        self._check()
        return figures

    def _steady(self, seconds: float) -> dict[str, object]:
        self._tick_for(1.5)
        first = len(self._landings)
        ticks = self._tick_for(seconds)
        commits = [b - a for a, b in zip(self._cuts[first:], self._landings[first:], strict=False)]
        with self._server.block_saves():
            self._tick_for(0.5)
            without = self._tick_for(seconds / 2)
        return {
            "saving_p99_ms": round(percentile([saving for saving, _ in ticks], 99), 2),
            "saving_max_ms": round(max(saving for saving, _ in ticks), 2),
            "tick_wall_p99_ms": round(percentile([wall for _, wall in ticks], 99), 2),
            "tick_wall_p99_ms_unsaved": round(percentile([wall for _, wall in without], 99), 2),
            "commit_ms": round(percentile(commits, 50) * 1000),
        }

    def _slot(self, pickling: float) -> dict[str, object]:
        self._tick_for(2.5)
        start, task = time.perf_counter(), self._server.save("bench")
        ticks = self._tick_until(task.done)
        seconds = time.perf_counter() - start
        task.result()
        return {
            "slot_s": round(seconds, 3),
            "slot_longest_tick_ms": round(max(wall for _, wall in ticks), 2),
            "pickle_s": round(pickling, 3),
            "slot_times_faster": round(pickling / seconds, 1),
        }

    def _busy(self, seconds: float) -> dict[str, object]:
        """A change that just misses one commit is safe when the next has landed."""
        first, self._fills_the_tick = len(self._landings), True
        self._tick_for(max(seconds, 4))
        pairs = zip(self._cuts[first:], self._landings[first + 1 :], strict=False)
        return {"longest_lag_when_busy_s": round(max(landed - cut for cut, landed in pairs), 2)}

    def _check(self) -> None:
        self._trees, loaded, self._fills_the_tick = [], len(self._trees), False
        with wk.Server(self._game, save=self._path) as server:
            map = server.map("forest")
            _pin(map, range(math.ceil(loaded / TREES_PER_CELL)))
            map.keep_loaded(map._design.start, 4 * CELL_SIZE)
            server.step()
            while server._conductor.is_busy:
                server.step()
            found = sum(max(0, tree[Tree].visits - 1) for tree in map.query(Tree))
        if found != self._changes:
            raise CheckFailed(f"{self._changes:,} changes were made, and {found:,} were saved")

    def _note_cut(self, event: wk.Saving) -> None:
        if event.unloading is None:
            self._cuts.append(time.perf_counter())

    def _play(self, tick: wk.Tick) -> None:
        end = time.perf_counter() + tick.dt
        self._owed += len(self._trees) * _CHANGING * tick.dt
        while self._owed >= 1 and self._trees:
            self._rng.choice(self._trees)[Tree].visits += 1
            self._owed -= 1
            self._changes += 1
        while self._fills_the_tick and time.perf_counter() < end:
            pass

    def _tick_for(self, seconds: float) -> list[tuple[float, float]]:
        end = time.perf_counter() + seconds
        return self._tick_until(lambda: time.perf_counter() >= end)

    def _tick_until(self, is_over: Callable[[], object]) -> list[tuple[float, float]]:
        """For each tick, in milliseconds: the CPU spent on saving, and the whole by the clock."""
        ticks = []
        while True:
            start = time.perf_counter()
            self._server.step()
            wall = time.perf_counter() - start
            ticks.append((self._server._realm.meter.seconds["save"] * 1000, wall * 1000))
            self._client.update()
            if is_over():
                return ticks
            time.sleep(max(0.0, start + 1 / self._game.tick_rate - time.perf_counter()))
