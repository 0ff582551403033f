"""Replication in plain Python with struct. Usage: python -m peers.plain SCRIPT [--check]

A message is records, each an entity's id, a mask of parts, and those parts. An empty mask means
that the entity has left the view. Every message must arrive, in order.
"""

import argparse
import json
import math
import struct
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from operator import itemgetter
from pathlib import Path

import numpy as np

from peers.script import EQUIPMENT, FIELDS, SLOTS, Change, Header, read_script

# Height is apart from x and y, as it seldom changes. The last part is the equipment.
_PARTS = ("ii", "i", "hhh", "HHH", "HHH", "BBBBB")
_PART_OF_FIELD = [1 << part for part, codes in enumerate(_PARTS) for _ in codes]
_WORN = 1 << len(_PARTS)
_PART_OF_FIELD += [_WORN] * 2 * SLOTS
_EVERYTHING = 2 * _WORN - 1
_START = struct.Struct("<HB")
_SLOT = struct.Struct("<BIH")
_CELL = 6400

Row = list[int]


@cache
def _layout(mask: int) -> tuple[struct.Struct, list[int], Callable[[Row], Iterable[int]]]:
    """The record for a mask but for its equipment, which fields it holds, and their getter."""
    codes = "".join(codes for part, codes in enumerate(_PARTS) if mask >> part & 1)
    fields = [field for field in range(EQUIPMENT) if _PART_OF_FIELD[field] & mask]
    getter = itemgetter(*fields) if len(fields) > 1 else lambda row: [row[f] for f in fields]
    return struct.Struct(_START.format + codes), fields, getter


def _pack(entity: int, row: Row, mask: int) -> bytes:
    layout, _, values = _layout(mask)
    record = layout.pack(entity, mask, *values(row))
    if mask & _WORN:
        worn = [_SLOT.pack(f, row[f], row[f + 1]) for f in range(EQUIPMENT, FIELDS, 2) if row[f]]
        record += bytes([len(worn)]) + b"".join(worn)
    return record


class Server:
    def __init__(self, header: Header) -> None:
        self.rows = [[0] * FIELDS for _ in range(header.entities)]
        self.views: list[set[int]] = [set() for _ in range(header.clients)]
        self._header = header
        self._dirty: dict[int, int] = defaultdict(int)
        self._cells: dict[tuple[int, int], set[int]] = defaultdict(set)
        self._cell_of = [(-1, -1)] * header.entities
        self._points = [(0.0, 0.0)] * header.entities
        self._still_for = 0  # ticks since anything moved

    def play(self, changes: Iterable[Change]) -> None:
        """The game's own work, which is not timed."""
        for entity, field, value in changes:
            self.rows[entity][field] = value
            self._dirty[entity] |= _PART_OF_FIELD[field]

    def replicate(self, tick: int) -> list[bytes]:
        rows, every = self.rows, self._header.search_every
        self._refile()
        deltas = {entity: _pack(entity, rows[entity], mask) for entity, mask in self._dirty.items()}
        self._dirty.clear()
        changed, delta = set(deltas), deltas.__getitem__
        messages = []
        for client, view in enumerate(self.views):
            records = []
            if tick == 0 or (client % every == tick % every and self._still_for < every):
                found = self.views[client] = self._search(client)
                records += [_START.pack(entity, 0) for entity in view - found]
                records += [_pack(entity, rows[entity], _EVERYTHING) for entity in found - view]
                view &= found
            records += map(delta, view & changed)
            messages.append(b"".join(records))
        return messages

    def _refile(self) -> None:
        rows, cells, cell_of, points = self.rows, self._cells, self._cell_of, self._points
        self._still_for += 1
        for entity, mask in self._dirty.items():
            if mask & 1:
                self._still_for = 0
                row = rows[entity]
                points[entity] = float(row[0]), float(row[1])
                cell = row[0] // _CELL, row[1] // _CELL
                if cell != cell_of[entity]:
                    cells[cell_of[entity]].discard(entity)
                    cells[cell].add(entity)
                    cell_of[entity] = cell

    def _search(self, avatar: int) -> set[int]:
        x, y = self.rows[avatar][:2]
        points, radius, distance = self._points, self._header.search_radius, math.dist
        eye = points[avatar]
        return {
            entity
            for column in range((x - radius) // _CELL, (x + radius) // _CELL + 1)
            for row in range((y - radius) // _CELL, (y + radius) // _CELL + 1)
            for entity in self._cells[column, row]
            if distance(points[entity], eye) <= radius
        }


def receive(held: dict[int, Row], message: bytes) -> None:
    at = 0
    while at < len(message):
        entity, mask = _START.unpack_from(message, at)
        layout, fields, _ = _layout(mask)
        row = held.setdefault(entity, [0] * FIELDS)
        for field, value in zip(fields, layout.unpack_from(message, at)[2:], strict=True):
            row[field] = value
        at += layout.size
        if mask & _WORN:
            start, at = at + 1, at + 1 + message[at] * _SLOT.size
            row[EQUIPMENT:] = [0] * 2 * SLOTS
            for field, item, kind in _SLOT.iter_unpack(message[start:at]):
                row[field : field + 2] = item, kind
        if not mask:
            del held[entity]


def difference(header: Header, rows: list[Row], clients: list[dict[int, Row]]) -> str | None:
    """Scans the whole world, so that the grid is not trusted."""
    x, y = np.array([row[:2] for row in rows]).T
    for client, held in enumerate(clients):
        squares = (x - x[client]) ** 2 + (y - y[client]) ** 2
        if held.keys() - set(np.flatnonzero(squares <= header.stale_radius**2).tolist()):
            return f"client {client} kept an entity out of view"
        if set(np.flatnonzero(squares <= header.view_radius**2).tolist()) - held.keys():
            return f"client {client} lacks an entity in view"
        if any(row != rows[entity] for entity, row in held.items()):
            return f"client {client} differs from the server"
    return None


def measure(path: Path, check: bool) -> dict[str, object]:
    header, frames = read_script(path)
    server = Server(header)
    server.play(next(frames))
    clients: list[dict[int, Row]] = [{} for _ in range(header.clients)]
    times, sent, largest, seen = [], 0, 0, 0
    for tick, changes in enumerate(frames):
        server.play(changes)
        start = time.thread_time()
        messages = server.replicate(tick)
        elapsed = time.thread_time() - start
        if tick >= header.warm_up_ticks:
            times.append(elapsed * 1000)
            sent += sum(map(len, messages))
            largest = max(largest, *map(len, messages))
            seen += sum(map(len, server.views))
        if check:
            for held, message in zip(clients, messages, strict=True):
                receive(held, message)
            if fault := difference(header, server.rows, clients):
                sys.exit(f"check failed: tick {tick + 1}: {fault}")
    if check:
        print(f"check passed: {header.clients} clients, {tick + 1} ticks", file=sys.stderr)
    times.sort()
    return {
        "peer": "python",
        "workload": path.stem,
        "replicate_ms": round(times[math.ceil(len(times) * 0.5) - 1], 3),
        "replicate_p99_ms": round(times[math.ceil(len(times) * 99 / 100) - 1], 3),
        "bytes_per_client": round(sent / header.ticks / header.clients, 1),
        "largest_datagram": largest,
        "entities_in_view": round(seen / header.ticks / header.clients, 1),
        "ticks": header.ticks,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    print(json.dumps(measure(options.script, options.check)))
