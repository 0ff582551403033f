"""Packed bytes, for the values that do not fit a column."""

import struct
from typing import TYPE_CHECKING, Any

from worldkeep._core import BadData

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Undeclared(BadData):
    """A value names a slot or a kind of item of another game. An honest peer can make this slip."""


def pack_count(count: int, out: bytearray) -> None:
    while count >= 0x80:
        out.append(count & 0x7F | 0x80)
        count >>= 7
    out.append(count)


class Reader:
    """Reads bytes that may come from anyone. Whatever is wrong with them raises BadData."""

    def __init__(self, data: bytes, map: "Map") -> None:
        self._data = data
        self._at = 0
        self.map = map  # where names and references are looked up
        # What a command's arguments must also be checked for.
        self.references: list[int] = []
        self.all_finite = True

    def take(self, size: int) -> bytes:
        start = self._at
        taken = self._data[start : start + size]
        if len(taken) != size:
            raise BadData("a value is cut short")
        self._at = start + size
        return taken

    def number(self, layout: struct.Struct) -> Any:
        return layout.unpack(self.take(layout.size))[0]

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def varint(self) -> int:
        number = byte = self.take(1)[0]
        shift = 7
        while byte >= 0x80 and shift < 35:
            byte = self.take(1)[0]
            number = number & (1 << shift) - 1 | byte << shift
            shift += 7
        if byte >= 0x80:
            raise BadData("a number is too long")
        return number

    def count(self, most: int | None = None) -> int:
        """A length. Each thing counted takes a byte at least, which bounds the work."""
        count = self.varint()
        if count > len(self._data) - self._at:
            raise BadData("a length is larger than its data")
        if most is not None and count > most:
            raise BadData(f"a list has more than {most:,} rows")
        return count

    def finish(self) -> None:
        if self._at != len(self._data):
            raise BadData("a value has bytes left over")

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._at)
