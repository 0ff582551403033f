"""What a cluster gains and costs. `worldkeep bench cluster` runs this in a private network."""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import worldkeep as wk
from worldkeep.bench import namespace
from worldkeep.bench.cluster_game import ITEMS, MAPS, game, go, work
from worldkeep.bench.cluster_rig import Rig
from worldkeep.bench.figures import CheckFailed, percentile
from worldkeep.bench.postgres import Postgres

_BUSY_SECONDS = 4.0
_JOINS = 100


def measure(rig: Rig, rounds: int, travels: int) -> dict[str, object]:
    east, west = (rig.connect(wk.Client(game, name)) for name in MAPS)
    start = _travel(rig, west)
    traveller = rig.connect(wk.Client(game, "traveller"))
    handovers = [_travel(rig, traveller) for _ in range(travels)]
    rig.wait(2.0)  # for both maps to come to rest
    pids = [rig.row_of(map)["pid"] for map in MAPS]
    before = [_cpu_seconds(pid) for pid in pids]
    rig.wait(_BUSY_SECONDS)
    idle = statistics.mean(_cpu_seconds(pid) - was for pid, was in zip(pids, before, strict=True))
    join_cpu = _cpu_of_a_join(rig)
    pairs = [(_rate(rig, [east]), _rate(rig, [east, west])) for _ in range(rounds)]
    speedups = sorted(two / one for one, two in pairs)
    return {
        "cores": len(os.sched_getaffinity(0)),
        "speedup": round(statistics.median(speedups), 2),
        "speedup_range": [round(speedups[0], 2), round(speedups[-1], 2)],
        "ticks_per_second_of_one": round(statistics.median(one for one, _ in pairs), 1),
        "ticks_per_second_of_two": round(statistics.median(two for _, two in pairs), 1),
        "handover_ms": round(statistics.median(handovers) * 1000),
        "handover_p99_ms": round(percentile(handovers, 99) * 1000),
        "handover_to_a_new_map_ms": round(start * 1000),
        "idle_map_core_percent": round(100 * idle / _BUSY_SECONDS, 1),
        "idle_map_mb": round(statistics.mean(map(_resident_mb, pids))),
        "gateway_cpu_per_join_ms": round(join_cpu * 1000, 1),
    }


def _travel(rig: Rig, client: wk.Client) -> float:
    """Seconds from its command until it plays on the other map."""
    to, items = MAPS[client.map.name == MAPS[0]], _items_of(client)
    rig.wait(time.perf_counter_ns() % 1000 / 1000 / game.tick_rate)  # at any point of a tick
    started = time.monotonic()
    client.call(go, to)
    rig.until(lambda: client.map.name == to and client.playing)
    seconds = time.monotonic() - started
    if _items_of(client) != items or len(items) != ITEMS:
        raise CheckFailed("a traveller's items did not all arrive")
    return seconds


def _items_of(client: wk.Client) -> list[int]:
    return [item.id for item in client.player.require_avatar().inventory]


def _rate(rig: Rig, clients: Sequence[wk.Client]) -> float:
    """The ticks in a second of these clients' maps together, while they are busy."""
    started = time.monotonic()
    before = [client.call(work, True) for client in clients]
    rig.wait(_BUSY_SECONDS)
    seconds = time.monotonic() - started
    after = [client.call(work, False) for client in clients]
    return (sum(map(rig.answer, after)) - sum(map(rig.answer, before))) / seconds


def _cpu_of_a_join(rig: Rig) -> float:
    """All of the gateway's, while a crowd joins at once."""
    before = _cpu_seconds(rig.process.pid)
    crowd = [wk.Client(game, f"joiner {number}").connect(rig.address) for number in range(_JOINS)]
    rig.clients += crowd
    rig.until(lambda: all(client.playing for client in crowd))
    spent = _cpu_seconds(rig.process.pid) - before
    for client in crowd:
        client.disconnect()
        rig.clients.remove(client)
    rig.wait(2.0)
    return spent / _JOINS


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    namespace.enter()
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        os.environ["WORLDKEEP_HOME"] = folder
        with closing(
            Rig("worldkeep.bench.cluster_game", postgres.url(), Path(folder, "log"))
        ) as rig:
            print(json.dumps(measure(rig, *map(int, sys.argv[1:]))))


if __name__ == "__main__":
    try:
        main()
    except (CheckFailed, FileNotFoundError) as error:
        sys.exit(str(error))
