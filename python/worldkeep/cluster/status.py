"""How a cluster is doing. The gateway writes it to the database, so reading it needs no Ray."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from worldkeep.cluster import directory
from worldkeep.cluster.letters import MapKey, Report, Starting
from worldkeep.hosting.status import Status
from worldkeep.store.postgres import PostgresStore

_STALE_AFTER = 15.0  # seconds


def row_of(
    map: MapKey, process: Starting | None, report: Report | None, restarts: int
) -> dict[str, object]:
    address, status = report and report.whereabouts.address, report and report.status
    state = "starting"
    if report is not None:
        state = "running" if report.whereabouts.is_loaded else "loading" if address else "stopping"
    return {
        "map": map[0],
        "copy": map[1],
        "state": "not saving" if status and status.save_is_failing else state,
        "node": process and process.node,
        "pid": process and process.pid,
        "port": address and address.port,
        "players": status.players if status else 0,
        "entities": status.entities if status else 0,
        "tick_ms": status and round(status.tick_seconds * 1000, 2),
        "longest_tick_ms": status and round(status.longest_tick_seconds * 1000, 2),
        "restarts": restarts,
    }


def total(maps: Sequence[Status], gateway: Status) -> Status:
    every = [*maps, gateway]
    return Status(
        players=sum(one.players for one in every),
        offline=sum(one.offline for one in every),
        maps=sum(one.maps for one in every),
        entities=sum(one.entities for one in every),
        tick_seconds=max(one.tick_seconds for one in every),
        longest_tick_seconds=max(one.longest_tick_seconds for one in every),
        save_is_failing=any(one.save_is_failing for one in every),
    )


def read(url: str) -> dict[str, Any] | None:
    """The game's name and a row for each map, or None if no cluster runs. Raises SaveError."""
    with closing(PostgresStore(url, read_only=True)) as store, store.reading() as db:
        age, told = directory.read_status(db) or (0.0, None)
    return dict(told) if told is not None and age < _STALE_AFTER else None
