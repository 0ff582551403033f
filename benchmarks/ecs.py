"""Times native movement, numpy systems and `entity[C].field` in a real server, in turns with a
plain C++ loop, numpy on bare arrays and esper. Prints JSON; docs/benchmarks.md has the method."""

import argparse
import ctypes
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median
from time import thread_time
from types import SimpleNamespace
from typing import Any

import numpy as np

import worldkeep as wk

try:
    import esper
except ImportError:
    esper = None

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++20", "-O3", "-DNDEBUG", "-ffp-contract=off", "-fPIC"]  # as the core is built
DT = 1 / 30
WARM_UP = 2
HANDLES, PASSES = 1000, 50
BALLAST = np.ones(2**25)  # 256 MiB
Samples = dict[str, list[float]]


class Health(wk.Component):
    current: wk.f32 = 0.0
    regeneration: wk.f32 = 0.0


class Spin(wk.Component):
    angle: float = 0.0
    rate: float = 0.0


@dataclass(slots=True)
class PlainPosition:
    x: float
    y: float
    z: float


@dataclass(slots=True)
class PlainVelocity:
    x: float
    y: float
    z: float


@dataclass(slots=True)
class PlainHealth:
    current: float
    regeneration: float


def heal(tick: Any, health: Any) -> None:
    health.current = np.minimum(health.current + health.regeneration * tick.dt, 100)


def spin(tick: Any, wheel: Any) -> None:
    wheel.angle += wheel.rate * tick.dt


def esper_move() -> None:
    for _, (position, velocity) in esper.get_components(PlainPosition, PlainVelocity):
        position.x += velocity.x * DT
        position.y += velocity.y * DT
        position.z += velocity.z * DT


def esper_heal() -> None:
    for _, health in esper.get_component(PlainHealth):
        health.current = min(health.current + health.regeneration * DT, 100)


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = thread_time()
    work(*arguments)
    return thread_time() - start


def cold_seconds_of(work: Callable[..., object], *arguments: object) -> float:
    """Each side starts with nothing in the caches, whatever ran before it."""
    BALLAST.max()
    return seconds_of(work, *arguments)


def compile_plain_loop() -> Callable[..., None]:
    with tempfile.TemporaryDirectory() as folder:
        library, compiler = Path(folder, "plain.so"), os.environ.get("CXX", "c++")
        source = ["-I", str(HERE.parent / "cpp"), str(HERE / "ecs_plain.cpp")]
        subprocess.run([compiler, *FLAGS, "-shared", *source, "-o", library], check=True)
        move = ctypes.CDLL(str(library)).move
    move.argtypes, move.restype = [*[ctypes.c_void_p] * 6, ctypes.c_size_t, ctypes.c_double], None
    return move


def new_server(*systems: tuple[type[wk.Component], Callable[..., None]]) -> wk.Server:
    game = wk.Game("ecs", tick_rate=round(1 / DT))
    game.map("field")
    game.component(Health)
    game.component(Spin)
    for component, function in systems:
        game.system(component)(function)
    server = wk.Server(game, seed=1)
    server.step()
    return server


def require_equal(server: wk.Server, ids: Any, cls: type[wk.Component], **bare: Any) -> None:
    """Both sides must have done the same work, to the bit."""
    for row in range(0, len(ids), max(1, len(ids) // 1000)):
        entity = server.start_map.get(ids[row])
        assert entity is not None
        held = entity[cls]
        if any(getattr(held, name) != column[row] for name, column in bare.items()):
            sys.exit(f"The server has {held} in row {row}, and the bare arrays differ.")


def in_turns(rounds: int, one_round: Callable[[], dict[str, float]]) -> Samples:
    samples: Samples = defaultdict(list)
    for number in range(-WARM_UP, rounds):
        for name, seconds in one_round().items():
            if number >= 0:
                samples[name].append(seconds)
    return samples


def summary(samples: Samples, unit: str, **ratios: tuple[str, str]) -> dict[str, float]:
    """Medians. A ratio is taken within each round, so that the machine's drift cancels."""
    scale = {"ms": 1e3, "ns": 1e9}[unit]
    figures = {f"{name}_{unit}": median(times) * scale for name, times in samples.items()}
    for name, (over, under) in ratios.items():
        if over in samples:
            figures[name] = median(np.divide(samples[over], samples[under]))
    return {name: round(float(value), 3) for name, value in figures.items()}


def populate_esper(*components: tuple[type, dict[str, Any]]) -> None:
    esper.clear_database()
    made = [map(cls, *(one.tolist() for one in arrays.values())) for cls, arrays in components]
    for parts in zip(*made, strict=True):
        esper.create_entity(*parts)


def measure_movement(count: int, rounds: int) -> dict[str, float]:
    rng, plain = np.random.default_rng(1), compile_plain_loop()
    positions = {axis: rng.uniform(-10_000, 10_000, count) for axis in "xyz"}
    velocities = {axis: rng.uniform(-5, 5, count) for axis in "xyz"}
    addresses = [column.ctypes.data for column in (*positions.values(), *velocities.values())]
    if esper:
        populate_esper((PlainPosition, positions), (PlainVelocity, velocities))
    with new_server() as server:
        ids = server.start_map.spawn_many(
            wk.Columns(wk.Position, **positions), wk.Columns(wk.Velocity, **velocities)
        )

        def one_round() -> dict[str, float]:
            times = {"whole_tick": cold_seconds_of(server.step)}
            times["worldkeep"] = server._realm.meter.seconds["movement"]
            times["plain"] = cold_seconds_of(plain, *addresses, count, DT)
            return times | ({"esper": seconds_of(esper_move)} if esper else {})

        samples = in_turns(rounds, one_round)
        require_equal(server, ids, wk.Position, **positions)
    return summary(
        samples, "ms", times_plain=("worldkeep", "plain"), esper_times=("esper", "worldkeep")
    )


def measure_system(
    cls: type[wk.Component], function: Callable[..., None], arrays: dict[str, Any], rounds: int
) -> dict[str, float]:
    bare, tick = SimpleNamespace(**arrays), SimpleNamespace(dt=DT)
    has_peer = esper and function is heal
    if has_peer:
        populate_esper((PlainHealth, arrays))
    with new_server((cls, function)) as server:
        ids = server.start_map.spawn_many(wk.Columns(cls, **arrays))

        def one_round() -> dict[str, float]:
            times = {"whole_tick": cold_seconds_of(server.step)}
            phases = server._realm.meter.seconds
            times["worldkeep"], times["detection"] = phases["systems"], phases["detect"]
            times["with_detection"] = phases["systems"] + phases["detect"]
            times["bare"] = cold_seconds_of(function, tick, bare)
            return times | ({"esper": seconds_of(esper_heal)} if has_peer else {})

        samples = in_turns(rounds, one_round)
        require_equal(server, ids, cls, **vars(bare))
    return summary(
        samples,
        "ms",
        times_bare=("worldkeep", "bare"),
        times_bare_with_detection=("with_detection", "bare"),
        esper_times=("esper", "with_detection"),
    )


def read(entities: list[wk.Entity]) -> None:
    for entity in entities:
        _ = entity[Health].current


def write(entities: list[wk.Entity]) -> None:
    for entity in entities:
        entity[Health].current = 50.0


def esper_read(entities: list[int]) -> None:
    component_for_entity = esper.component_for_entity
    for entity in entities:
        _ = component_for_entity(entity, PlainHealth).current


def esper_write(entities: list[int]) -> None:
    component_for_entity = esper.component_for_entity
    for entity in entities:
        component_for_entity(entity, PlainHealth).current = 50.0


def measure_fields(rounds: int) -> dict[str, float]:
    with new_server() as server:
        ours = [server.start_map.spawn(wk.Position(), Health()) for _ in range(HANDLES)] * PASSES
        loops: list[tuple[Callable[..., None], list[Any]]] = [(read, ours), (write, ours)]
        if esper:
            esper.clear_database()
            parts = ((PlainPosition(0, 0, 0), PlainHealth(0, 0)) for _ in range(HANDLES))
            theirs = [esper.create_entity(*pair) for pair in parts] * PASSES
            loops += [(esper_read, theirs), (esper_write, theirs)]

        def one_round() -> dict[str, float]:
            server.step()
            return {loop.__name__: seconds_of(loop, over) / len(over) for loop, over in loops}

        samples = in_turns(rounds, one_round)
    return summary(
        samples,
        "ns",
        esper_times_read=("esper_read", "read"),
        esper_times_write=("esper_write", "write"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=31)
    given = parser.parse_args()
    count, rounds, rng = given.entities, given.rounds, np.random.default_rng(2)
    if count < 1 or rounds < 1:
        parser.error("--entities and --rounds must be 1 or more")
    health = {name: rng.uniform(0.1, 1, count).astype("f4") for name in ("current", "regeneration")}
    wheels = {name: rng.uniform(0.1, 1, count) for name in ("angle", "rate")}
    figures = {
        "entities": count,
        "rounds": rounds,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "esper": version("esper") if esper else "not measured; get it with: pip install esper",
        "movement": measure_movement(count, rounds),
        "system_heal": measure_system(Health, heal, health, rounds),
        "system_spin": measure_system(Spin, spin, wheels, rounds),
        "field": measure_fields(rounds),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
