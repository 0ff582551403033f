"""What every field type can do: check a value, store it in a column, pack it, describe itself."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from worldkeep.game.packing import Reader
from worldkeep.limits import LARGEST_VALUE

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Storage(IntEnum):
    """The core's FieldType."""

    BOOL = 0
    U8 = 1
    U16 = 2
    U32 = 3
    U64 = 4
    I8 = 5
    I16 = 6
    I32 = 7
    I64 = 8
    F32 = 9
    F64 = 10
    QUANTIZED = 11
    REFERENCE = 12
    BLOB = 13


class Codec(ABC):
    """By default a value is stored packed, as a blob."""

    name: str
    storage = Storage.BLOB
    dtype: str | None = None  # of its numpy column, if it has one
    plain = False  # whether the stored number is the value itself
    low: float = 0
    high: float = 0
    step: float = 0

    @abstractmethod
    def check(self, value: Any, label: str) -> Any:
        """The value as it will be read back. Raises, naming the label, if it does not fit."""

    @abstractmethod
    def pack(self, value: Any, out: bytearray) -> None:
        """Append a value that has been checked."""

    @abstractmethod
    def unpack(self, reader: Reader) -> Any: ...

    def describe(self) -> Any:
        """JSON from which a client without the game's code builds the same codec."""
        return self.name

    def to_raw(self, value: Any, label: str) -> Any:
        out = bytearray()
        self.pack(value, out)
        return bounded(out, label)

    def from_raw(self, raw: Any, map: "Map") -> Any:
        # What a server has sent is only unpacked here, when it is asked for.
        if (unpack_sent := getattr(map, "_unpack_sent", None)) is not None:
            return unpack_sent(self, raw)
        return self.unpack(Reader(raw, map))

    def misfit(self, value: object, label: str, wanted: str) -> TypeError:
        return TypeError(
            f"{label} is declared as {self.name}. Give it {wanted}, not {value!r:.80}."
        )


def bounded(packed: bytearray, label: str) -> bytes:
    if len(packed) > LARGEST_VALUE:
        raise ValueError(
            f"{label} would take {len(packed):,} bytes, and the limit is {LARGEST_VALUE:,}. "
            "Spread the data over several entities or messages."
        )
    return bytes(packed)
