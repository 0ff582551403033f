"""The field types that are one number in a column."""

import enum
import math
import numbers
import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import numpy as np

from worldkeep._core import BadData, Handle
from worldkeep.errors import DeclarationError
from worldkeep.game import absence
from worldkeep.game.codec import Codec, Storage
from worldkeep.game.packing import Reader

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Number(Codec):
    plain = True

    def __init__(self, name: str, storage: Storage, letter: str) -> None:
        self.name = name
        self.storage = storage
        self.dtype = letter
        self._layout = struct.Struct("<" + letter)

    def pack(self, value: Any, out: bytearray) -> None:
        out += self._layout.pack(value)

    def unpack(self, reader: Reader) -> Any:
        return reader.number(self._layout)

    def to_raw(self, value: Any, label: str) -> Any:
        return value

    def from_raw(self, raw: Any, map: "Map") -> Any:
        return raw

    def __repr__(self) -> str:
        return self.name


class Boolean(Number):
    high = 1

    def check(self, value: Any, label: str) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.misfit(value, label, "True or False")
        return bool(value)


class Integer(Number):
    def __init__(self, name: str, storage: Storage, letter: str) -> None:
        super().__init__(name, storage, letter)
        bits = 8 * self._layout.size
        self.low = -(1 << bits - 1) if letter.islower() else 0
        self.high = self.low + (1 << bits) - 1

    def check(self, value: Any, label: str) -> int:
        if type(value) is not int:
            if not isinstance(value, numbers.Integral):
                raise self.misfit(value, label, "a whole number")
            value = int(value)
        if self.low <= value <= self.high:
            return int(value)
        wider = [
            other.name
            for other in INTEGERS
            if other.low <= min(value, self.low) and max(value, self.high) <= other.high
        ]
        advice = f", or declare the field as wk.{wider[0]}" if wider else ""
        raise ValueError(
            f"{label} is {'an' if self.name[0] == 'i' else 'a'} {self.name} ({self.low} to "
            f"{self.high}) and cannot hold {value}. Clamp the value{advice}."
        )


class Float(Number):
    """With `strict` bounds, infinity and NaN are refused too."""

    def __init__(
        self, name: str, storage: Storage, letter: str, low: float, high: float, strict: bool
    ) -> None:
        super().__init__(name, storage, letter)
        self.low, self.high, self.strict = low, high, strict

    def check(self, value: Any, label: str) -> float:
        if type(value) is not float:
            if type(value) is not int and not isinstance(value, numbers.Real):
                raise self.misfit(value, label, "a number")
            try:
                value = float(value)
            except OverflowError:
                raise ValueError(f"{label} cannot hold so large a number. Clamp it.") from None
        if self.low <= value <= self.high or not (self.strict or math.isfinite(value)):
            # Rounded as a column would round it, so that a value equals its stored copy.
            return float(np.float32(value) if self.storage is Storage.F32 else value)
        raise ValueError(
            f"{label} holds {self.low:g} to {self.high:g} and cannot hold {value}. Clamp the value."
        )

    def unpack(self, reader: Reader) -> float:
        value: float = reader.number(self._layout)
        if self.strict and not self.low <= value <= self.high:
            raise BadData("a number is out of its range")
        reader.all_finite &= math.isfinite(value)
        return value


@dataclass(frozen=True)
class Quantized:
    """A float that travels in steps: `Annotated[float, wk.Quantized(0, 1, step=0.01)]`.

    The server keeps the exact value; clients get the nearest step.
    """

    low: float
    high: float
    step: float

    def __post_init__(self) -> None:
        low, high, step = self.low, self.high, self.step
        if not (low < high and step > 0 and 0 < (high - low) / step < 2**32 - 1):
            raise DeclarationError(
                f"Quantized({low}, {high}, step={step}) needs low < high, and a step above 0 that "
                "cuts the range into fewer than 4 billion parts."
            )


class Stepped(Float):
    def __init__(self, steps: Quantized) -> None:
        low, high, self.step = float(steps.low), float(steps.high), float(steps.step)
        name = f"Quantized({low:g}, {high:g}, step={self.step:g})"
        super().__init__(name, Storage.QUANTIZED, "d", low, high, strict=True)

    def describe(self) -> Any:
        return ["quantized", self.low, self.high, self.step]


class Enumeration(Number):
    """Stored as the member's value if all values are integers, else as its place in the enum."""

    plain = False

    def __init__(self, members: type[enum.Enum]) -> None:
        self._members = members
        self._listed = list(dict.fromkeys(members.__members__.values()))
        self._by_value = all(type(member.value) is int for member in self._listed)
        stored = [self.to_raw(member, "") for member in self._listed]
        fitting = [
            integer
            for integer in INTEGERS
            if stored and integer.low <= min(stored) and max(stored) <= integer.high
        ]
        if not fitting:
            raise DeclarationError(f"{members.__name__} needs members whose values fit in 64 bits.")
        super().__init__(members.__name__, fitting[0].storage, str(fitting[0].dtype))
        self.low, self.high = fitting[0].low, fitting[0].high

    def check(self, value: Any, label: str) -> Any:
        if not isinstance(value, self._members):
            raise self.misfit(value, label, "one of its members")
        if self._by_value and not self.low <= value.value <= self.high:
            raise ValueError(
                f"{label} cannot hold {value!r}. Use only bits that {self.name} names."
            )
        return value

    def to_raw(self, value: Any, label: str) -> Any:
        return value.value if self._by_value else self._listed.index(value)

    def from_raw(self, raw: Any, map: "Map | None") -> Any:
        if self._by_value:
            return self._members(raw)
        if raw >= len(self._listed):
            raise ValueError(f"{raw} is not the place of a member of {self.name}")
        return self._listed[raw]

    def pack(self, value: Any, out: bytearray) -> None:
        super().pack(self.to_raw(value, ""), out)

    def unpack(self, reader: Reader) -> Any:
        try:
            return self.from_raw(super().unpack(reader), None)
        except ValueError as error:
            raise BadData(str(error)) from error

    def describe(self) -> Any:
        stored = {member.name: self.to_raw(member, "") for member in self._listed}
        return ["flag" if issubclass(self._members, enum.Flag) else "enum", self.name, stored]


def is_anchor(id: int) -> bool:
    """Whether it stands for a player's controller or state. See world/anchors.py."""
    return id >> 62 == 1


class Reference(Number):
    """An optional one reads as None while its entity is gone; a required one as a dead handle."""

    plain = False

    def __init__(self, optional: bool) -> None:
        super().__init__("Entity | None" if optional else "Entity", Storage.REFERENCE, "Q")
        self.high = 2**64 - 1
        self._optional = optional

    def check(self, value: Any, label: str) -> Any:
        if not (isinstance(value, Handle) or (value is None and self._optional)):
            raise self.misfit(value, label, "an entity")
        return value

    def to_raw(self, value: Any, label: str) -> Any:
        return 0 if value is None else value._map._lasting(value.id)

    def from_raw(self, raw: Any, map: "Map") -> Any:
        is_looked_up = is_anchor(raw) and not absence.are_kept.get()
        entity = map._handle(map._anchored(raw) if is_looked_up else raw)
        if self._optional and not (raw and (entity._exists() or absence.are_kept.get())):
            return None
        return entity

    def pack(self, value: Any, out: bytearray) -> None:
        super().pack(self.to_raw(value, ""), out)

    def unpack(self, reader: Reader) -> Any:
        raw = super().unpack(reader)
        if raw == 0 and self._optional:
            return None
        reader.references.append(raw)
        return self.from_raw(raw, reader.map)


BOOL: Boolean = Boolean("bool", Storage.BOOL, "?")
INTEGERS = [
    Integer(name, Storage[name.upper()], letter)
    for name, letter in zip(
        ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"], "BbHhIiQq", strict=True
    )
]
U16: Integer
U32: Integer
U64: Integer
U8, I8, U16, I16, U32, I32, U64, I64 = INTEGERS
_LARGEST_F32 = float(np.finfo(np.float32).max)
F32 = Float("f32", Storage.F32, "f", -_LARGEST_F32, _LARGEST_F32, strict=False)
F64: Float = Float("f64", Storage.F64, "d", -math.inf, math.inf, strict=False)

u8: TypeAlias = Annotated[int, U8]
u16: TypeAlias = Annotated[int, U16]
u32: TypeAlias = Annotated[int, U32]
u64: TypeAlias = Annotated[int, U64]
i8: TypeAlias = Annotated[int, I8]
i16: TypeAlias = Annotated[int, I16]
i32: TypeAlias = Annotated[int, I32]
i64: TypeAlias = Annotated[int, I64]
f32: TypeAlias = Annotated[float, F32]
f64: TypeAlias = Annotated[float, F64]
