"""A workload played out beforehand, so that every peer replicates the very same changes.

The file is little-endian 32-bit integers: a `Header`, the first state, and a frame for each tick.
Each of those is a count, then that many (entity, field, value). Fields start at 0, and only those
that change are listed. Client n's avatar is entity n. The file's stem is the workload's name.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Centimetres, centimetres a second and half degrees. Each slot is an item's id, then its kind.
POSITION, VELOCITY, ROTATION, ATTRIBUTES, TRAITS, ACTION, EQUIPMENT = 0, 3, 6, 9, 12, 16, 17
SLOTS = 16
FIELDS = EQUIPMENT + 2 * SLOTS

Change = tuple[int, int, int]


class Header(NamedTuple):
    side: int
    clients: int
    entities: int
    warm_up_ticks: int
    ticks: int
    view_radius: int  # a client must hold everything this near
    search_every: int  # ticks between searches for one client's view
    search_radius: int  # wide enough for what can come into view until the next search
    stale_radius: int  # a client must hold nothing further than this


HEADER = struct.Struct(f"<{len(Header._fields)}i")


def read_script(path: Path) -> tuple[Header, Iterator[Iterator[Change]]]:
    data = memoryview(path.read_bytes())

    def frames() -> Iterator[Iterator[Change]]:
        end = HEADER.size
        while end < len(data):
            start = end + 4
            end = start + 12 * struct.unpack_from("<i", data, end)[0]
            yield struct.iter_unpack("<3i", data[start:end])

    return Header(*HEADER.unpack_from(data)), frames()
