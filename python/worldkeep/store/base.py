"""What every kind of store offers. Ids are unsigned 64-bit in Python, and stored signed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol, Self

from worldkeep.errors import SaveError

FORMAT = 1
TIMELESS = 1
"""Rows with this home are not versioned: slots do not pin them, and rewind leaves them alone."""

Row = tuple[int, int, int, bytes]
"""Id, home, origin and data."""
Found = tuple[dict[int, bytes], dict[int, dict[int, bytes]]]
"""Data by id, and data by home and id. What has none may be left out."""


class StoreAway(SaveError):
    """The database cannot be reached just now."""


class InDoubt(StoreAway):
    """The answer to a write was lost, so it may have landed."""


class Fenced(SaveError):
    """Another writer has taken over. Nothing was written, and nothing ever will be."""


def signed(id: int) -> int:
    if not 0 <= id < 1 << 64:
        raise SaveError(f"{id} cannot be the id of a saved row. Use 0 to 2**64 - 1.")
    # int() because a numpy integer would be stored as a blob.
    return int(id) - (1 << 64) if id >= 1 << 63 else int(id)


def unsigned(id: int) -> int:
    return id & 0xFFFF_FFFF_FFFF_FFFF


@dataclass(frozen=True)
class Batch:
    """The rows that one commit changes, in a form that the database unpacks without Python."""

    blob: bytes
    index: str
    """JSON `[[id, home, origin, offset, size], ...]` with signed ids, each id once.

    A row's data is `blob[offset:offset + size]`. Size 0 deletes the row.
    """

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        """Pack rows with unsigned ids. Empty data deletes the row."""
        blob = bytearray()
        index = []
        for id, home, origin, data in rows:
            index.append((signed(id), signed(home), signed(origin), len(blob), len(data)))
            blob += data
        return cls(bytes(blob), json.dumps(index, separators=(",", ":")))


@dataclass(frozen=True)
class SaveSlot:
    """A name for the world as it was at one commit."""

    name: str
    saved_at: datetime
    """In UTC."""
    play_time: float
    size: int
    """Bytes of row data in that version of the world, timeless rows aside."""
    ticks: int
    metadata: Mapping[str, Any]
    automatic: bool


@dataclass(frozen=True)
class History:
    """A whole save as the tables of docs/save-format.md, with signed ids. Read them in order."""

    version: int
    """No row or slot is newer."""
    size: int
    live: Iterable[tuple[Any, ...]]
    past: Iterable[tuple[Any, ...]]
    slots: Iterable[tuple[Any, ...]]

    @property
    def tables(self) -> tuple[Iterable[tuple[Any, ...]], ...]:
        return self.live, self.past, self.slots


class Store(Protocol):
    """One thread reads, and it or one other writes. Every failure is a `SaveError`."""

    name: str
    is_remote: bool
    """Whether a read is a round trip, to a database that can go away."""

    @property
    def away(self) -> StoreAway | None:
        """What a read would raise, if the database is known to be out of reach."""

    def rows(self, home: int) -> list[tuple[int, bytes]]:
        """The id and data of the live rows with this home or origin. Origin 0 means none."""

    def row(self, id: int) -> bytes | None:
        """The data of a live row."""

    def read_many(self, ids: Sequence[int], homes: Sequence[int]) -> Found:
        """`row` and `rows` for each of these, in one round trip."""

    def slots(self) -> list[SaveSlot]:
        """Newest first, by commit rather than by the clock."""

    def freeze(self) -> None:
        """Keep reads at the latest commit, whatever is written, until `thaw` or `freeze`."""

    def thaw(self) -> None:
        """Let reads follow commits again."""

    def scan(self, slot: str | None = None) -> Iterator[Row]:
        """One snapshot of every live row, or of a slot's rows and the timeless ones."""

    def history(self) -> AbstractContextManager[History]:
        """One snapshot of the world and its slots, for another store to adopt."""

    # Writing: one call at a time, each one transaction.

    def adopt(self, history: History) -> None:
        """Become a copy of another save. Refused if this one holds a world."""

    def commit(self, batch: Batch, slots: Sequence[SaveSlot] = ()) -> None:
        """The slots pin this very commit, replace any of the same name, and get their size."""

    def rewind(self, slot: str) -> None:
        """Make a new commit after which the live world equals the slot."""

    def copy_slot(self, name: str, to: str) -> None:
        """The copy replaces any slot called `to`, and is never automatic."""

    def delete_slot(self, name: str) -> None:
        """Forget a slot, leaving its rows to `collect`."""

    def set_ticks(self, slot: str, ticks: int) -> None:
        """Record the ticks that a save took, which are known only afterwards."""

    def collect(self) -> bool:
        """Drop a bounded number of old rows that nothing pins. Return whether more may remain."""

    def backup(self, path: Path) -> None:
        """Write a consistent copy to a new file. A read-only store can do this too."""

    def check(self) -> list[str]:
        """What the database's own full integrity check finds wrong."""

    def close(self) -> None:
        """Let go of the save. No other call may be under way."""
