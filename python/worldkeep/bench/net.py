"""Measures a whole server over encrypted sockets, with its clients in other processes."""

import multiprocessing
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from worldkeep.bench.figures import CheckFailed, percentile
from worldkeep.bench.net_game import WATCHER
from worldkeep.bench.net_roles import Crowd, Host, Notes, Role, Watchers
from worldkeep.bench.workloads import TICK_RATE

FULL_CLIENTS = 4
WARM_UP_SECONDS = 2.0
_AFTER_JOINS = 1.0  # seconds in which the last joiners are still being sent their views
_PATIENCE = 120.0  # seconds, for a process to answer or for a crowd to get in


class _Process:
    def __init__(self, role: type[Role], home: Path, cores: set[int], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_play, args=(role, theirs, home, cores, arguments))
        self._name = role.__name__.lower()
        self._process.start()
        theirs.close()

    def hear(self) -> Any:
        try:
            if not self._pipe.poll(_PATIENCE):
                raise CheckFailed(f"the {self._name} process hangs")
            answer = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise CheckFailed(f"the {self._name} process ended early") from error
        if isinstance(answer, CheckFailed):
            raise answer
        return answer

    def tell(self, word: str) -> None:
        with suppress(OSError):  # it has ended, and `hear` says why
            self._pipe.send(word)

    def close(self) -> None:
        self.tell("stop")
        self._process.join(_PATIENCE)
        self._process.kill()
        self._process.join()
        self._pipe.close()


def measure(
    clients: int, seconds: int, joiners: int, on_second: Callable[[], object] = lambda: None
) -> dict[str, object]:
    own_core, other_cores = _share_cores()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="worldkeep-net-")))

        def start(role: type[Role], cores: set[int], *arguments: object) -> _Process:
            return stack.enter_context(closing(_Process(role, home, cores, clients, *arguments)))

        host = start(Host, own_core, home)
        address = host.hear()

        def gather(role: type[Role], name: str, count: int) -> list[_Process]:
            """In a process for each core, if they are many."""
            names = [f"{name} {number}" for number in range(count)]
            parts = min(max(1, len(other_cores)), -(-count // 500))
            group = [start(role, other_cores, names[at::parts], address) for at in range(parts)]
            for process in group:
                process.hear()
            return group

        playing = gather(Watchers, WATCHER, FULL_CLIENTS)
        playing += gather(Crowd, "client", clients - FULL_CLIENTS)
        _wait_until_in(playing)
        while not _ask([host])[0]["is_populated"]:
            time.sleep(0.1)
        time.sleep(WARM_UP_SECONDS)
        _ask([host, *playing])
        for _ in range(seconds):
            time.sleep(1)
            on_second()
        figures = _steady_figures(clients, *_ask([host, *playing]))
        if joiners:
            joining = gather(Crowd, "joiner", joiners)
            figures |= {"joiners": joiners, **_join_figures(host, playing, joining)}
    return {**figures, "server_on_one_core": bool(own_core)}


def _steady_figures(clients: int, host: Notes, watchers: Notes, *crowds: Notes) -> Notes:
    ticks, counts = len(host["ticks"]), host["counts"]
    _require_updates([watchers, *crowds])
    if host["unmoved"]:
        raise CheckFailed(f"the input of {host['unmoved'][0]} did not move their avatar")
    if not (counts["commands"] and watchers["replies"]):
        raise CheckFailed("no command was answered")
    cpu = host["ticks"]
    updates = sum(sum(notes["updates"].values()) for notes in (watchers, *crowds))
    return {
        "clients": clients,
        "full_clients": FULL_CLIENTS,
        "clients_that_only_acknowledge": clients - FULL_CLIENTS,
        "ticks": ticks,
        "tick_ms": _ms(statistics.fmean(cpu)),
        "tick_p99_ms": _ms(percentile(cpu, 99)),
        "late_ticks_percent": round(100 * counts["late_ticks"] / ticks, 2),
        "waited_for_core_ms": _ms(counts["waited_ns"] / 1e9 / ticks),
        "phases_ms": {phase: _ms(spent / ticks) for phase, spent in host["phases"].most_common()},
        "stale_ms": _ms(percentile(watchers["ages"], 50)),
        "stale_p99_ms": _ms(percentile(watchers["ages"], 99)),
        "command_ms": _ms(percentile(watchers["replies"], 50)),
        "commands_per_tick": round(counts["commands"] / ticks, 1),
        "updates_per_client": round(updates / ticks / clients, 2),
        **{
            f"{name}_per_client": round(counts[name] / ticks / clients, 2)
            for name in ("packets_down", "packets_up", "bytes_down", "bytes_up")
        },
        "client_processes_load": [round(notes["load"], 2) for notes in (watchers, *crowds)],
    }


def _join_figures(host: _Process, playing: list[_Process], joining: list[_Process]) -> Notes:
    _ask([host, *playing])
    started = time.monotonic()
    _wait_until_in(joining)
    took = time.monotonic() - started
    time.sleep(_AFTER_JOINS)
    server, watchers, *crowds = _ask([host, *playing, *joining])
    _require_updates([watchers, *crowds])
    return {
        "join_seconds": round(took, 1),
        "join_stall_ticks": round(max(0.0, max(watchers["gaps"]) * TICK_RATE - 1), 2),
        "join_longest_tick_ms": _ms(max(server["ticks"])),
        "join_late_ticks": server["counts"]["late_ticks"],
        "join_waited_for_core_ms": _ms(server["counts"]["waited_ns"] / 1e9 / len(server["ticks"])),
        "join_client_processes_load": [round(notes["load"], 2) for notes in (watchers, *crowds)],
    }


def _require_updates(groups: list[Notes]) -> None:
    for notes in groups:
        for name, updates in notes["updates"].items():
            if not updates:
                raise CheckFailed(f"{name} got no updates")


def _ask(processes: list[_Process]) -> list[Notes]:
    for process in processes:
        process.tell("notes")
    return [process.hear() for process in processes]


def _wait_until_in(processes: list[_Process]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not all(notes["all_in"] for notes in _ask(processes)):
        if time.monotonic() > deadline:
            raise CheckFailed(f"not every client got in within {_PATIENCE:g} seconds")
        time.sleep(0.1)


def _share_cores() -> tuple[set[int], set[int]]:
    """The server's and the clients'. Both are empty where processes cannot be kept apart."""
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    return ({cores[-1]}, set(cores[:-1])) if len(cores) > 1 else (set(), set())


def _play(
    role: Callable[..., Role], pipe: Connection, home: Path, cores: set[int], arguments: Any
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    os.environ["WORLDKEEP_HOME"] = str(home)
    if sys.platform == "linux" and cores:
        os.sched_setaffinity(0, cores)
    try:
        role(pipe, *arguments).run()
    except CheckFailed as error:
        pipe.send(error)


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 2)
