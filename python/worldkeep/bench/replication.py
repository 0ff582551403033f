"""Measures replication on a real server, with everything but the sockets."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from worldkeep._core import VECTOR_INSTRUCTIONS
from worldkeep.bench.figures import CheckFailed, peak_memory_mb, percentile
from worldkeep.bench.loopback import LoopbackClient
from worldkeep.bench.workloads import WORKLOADS, Scenario
from worldkeep.server import Server

WARM_UP_TICKS = 60
_LATENESS = 3  # whole ticks between a datagram and the one that knows of its acknowledgement
_JOINS_PER_TICK = 50


@dataclass(frozen=True)
class Conditions:
    loss: float = 0.0
    threads: int = 1
    scale: float = 1.0
    roster: bool = True
    digest: bool = False


def measure(
    name: str,
    ticks: int,
    check: bool,
    on_tick: Callable[[], object] = lambda: None,
    conditions: Conditions | None = None,
) -> dict[str, object]:
    conditions = conditions or Conditions()
    scenario = Scenario(replace(WORKLOADS[name].times(conditions.scale), roster=conditions.roster))
    server = Server(scenario.game, seed=1, threads=conditions.threads)
    clients = _gather(server, scenario, check)
    digest = hashlib.blake2b(digest_size=8)
    for client in clients:
        client.loss = conditions.loss
    milliseconds, encoding, in_view = [], [], []
    for tick in range(WARM_UP_TICKS + ticks):
        if tick == WARM_UP_TICKS:
            for client in clients:
                client.bytes_received = client.largest_datagram = 0
                client.digest = digest if conditions.digest else None
        _step(server, clients)
        if tick >= WARM_UP_TICKS:
            seconds = server._realm.meter.seconds
            milliseconds.append((seconds["detect"] + seconds["replicate"]) * 1000)
            encoding.append(server.map("plane")._replicator.encoding_seconds() * 1000)
        if tick >= WARM_UP_TICKS and tick % 30 == 0:
            in_view += [client.entities_in_view() for client in clients]
        # One tick's messages are enough to catch up, whatever was lost before.
        for client in clients if check else ():
            if not client.missed_some and (difference := client.difference()):
                raise CheckFailed(f"tick {tick + 1}, {client.name}: {difference}")
        on_tick()

    messages = ticks * len(clients)
    return {
        "peer": "worldkeep",
        "workload": name,
        "replicate_ms": round(percentile(milliseconds, 50), 3),
        "replicate_p99_ms": round(percentile(milliseconds, 99), 3),
        "encode_ms": round(percentile(encoding, 50), 3),
        "bytes_per_client": round(sum(client.bytes_received for client in clients) / messages, 1),
        "largest_datagram": max(client.largest_datagram for client in clients),
        "entities_in_view": round(sum(in_view) / len(in_view), 1),
        "peak_memory_mb": peak_memory_mb(),
        "vector_instructions": VECTOR_INSTRUCTIONS,
        **({"digest": digest.hexdigest()} if conditions.digest else {}),
    }


def _gather(server: Server, scenario: Scenario, decodes: bool) -> list[LoopbackClient]:
    clients: list[LoopbackClient] = []
    while len(clients) < scenario.workload.clients:
        first = len(clients)
        for number in range(first, min(first + _JOINS_PER_TICK, scenario.workload.clients)):
            name = f"client {number}"
            clients.append(LoopbackClient(server, name, decodes=decodes, lateness=_LATENESS))
        while len(server.players) < len(clients):
            _step(server, clients[first:])
        _step(server, clients)
        for player in server.players[first:]:
            assert player.avatar is not None
            scenario.add_entity(player.avatar)
    plane = server.map("plane")
    for _ in range(scenario.workload.others):
        scenario.add_entity(plane.spawn())
    return clients


def _step(server: Server, clients: list[LoopbackClient]) -> None:
    server.step()
    for client in clients:
        client.update()
