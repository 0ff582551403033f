"""The field types that are stored packed: text, bytes, tuples, mappings and declared things."""

import struct
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from worldkeep._core import BadData
from worldkeep.game.codec import Codec
from worldkeep.game.items import ItemKind, Slot
from worldkeep.game.packing import Reader, Undeclared, pack_count

_CODE = struct.Struct("<I")


class Nothing(Codec):
    """The result of a command that returns none."""

    name = "None"

    def check(self, value: Any, label: str) -> None:
        if value is not None:
            raise TypeError(f"{label} is {value!r:.80}, but no type is declared. Annotate it.")

    def pack(self, value: Any, out: bytearray) -> None:
        out.append(0)

    def unpack(self, reader: Reader) -> None:
        reader.take(1)


class Binary(Codec):
    name = "bytes"

    def check(self, value: Any, label: str) -> Any:
        if not isinstance(value, bytes | bytearray | memoryview):
            raise self.misfit(value, label, "bytes")
        return bytes(value)

    def pack(self, value: Any, out: bytearray) -> None:
        pack_count(len(value), out)
        out += value

    def unpack(self, reader: Reader) -> Any:
        return reader.take(reader.count())


class Verbatim(Binary):
    """Bytes that the core itself reads, and so stores without a length."""

    name = "verbatim"

    def to_raw(self, value: Any, label: str) -> Any:
        return value

    def from_raw(self, raw: Any, map: object) -> Any:
        return raw


class Text(Binary):
    name = "str"

    def check(self, value: Any, label: str) -> Any:
        if not isinstance(value, str):
            raise self.misfit(value, label, "a string")
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"{label} must be valid Unicode: {error.reason}.") from None
        return value

    def pack(self, value: Any, out: bytearray) -> None:
        super().pack(value.encode(), out)

    def unpack(self, reader: Reader) -> Any:
        try:
            return super().unpack(reader).decode()
        except UnicodeDecodeError as error:
            raise BadData("a string is not UTF-8") from error


class Declared(Codec):
    """An item kind or a slot, by its code."""

    def __init__(self, kind: type[ItemKind] | type[Slot]) -> None:
        self.name = kind.__name__
        self._kind = kind

    def check(self, value: Any, label: str) -> Any:
        if not isinstance(value, self._kind):
            raise self.misfit(value, label, f"a wk.{self.name}")
        return value

    def pack(self, value: Any, out: bytearray) -> None:
        out += _CODE.pack(value._code)

    def unpack(self, reader: Reader) -> Any:
        catalog = reader.map._catalog
        known = catalog.slots if self._kind is Slot else catalog.kinds
        found = known.get(reader.number(_CODE))
        if found is None:
            raise Undeclared(f"a value names a {self.name} that this game does not declare")
        return found


class Maybe(Codec):
    def __init__(self, inner: Codec) -> None:
        self.name = f"{inner.name} | None"
        self._inner = inner

    def check(self, value: Any, label: str) -> Any:
        return None if value is None else self._inner.check(value, label)

    def pack(self, value: Any, out: bytearray) -> None:
        out.append(value is not None)
        if value is not None:
            self._inner.pack(value, out)

    def unpack(self, reader: Reader) -> Any:
        return self._inner.unpack(reader) if reader.take(1)[0] else None

    def describe(self) -> Any:
        return ["maybe", self._inner.describe()]


def _is_sequence(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str | bytes)


class Row(Codec):
    """`tuple[A, B]`."""

    def __init__(self, *members: Codec) -> None:
        if not members:
            raise TypeError("an empty tuple holds nothing")
        self.name = f"tuple[{', '.join(member.name for member in members)}]"
        self._members = members

    def check(self, value: Any, label: str) -> Any:
        if not _is_sequence(value) or len(value) != len(self._members):
            raise self.misfit(value, label, f"a tuple of {len(self._members)}")
        return tuple(
            member.check(value[at], f"{label}[{at}]") for at, member in enumerate(self._members)
        )

    def pack(self, value: Any, out: bytearray) -> None:
        for member, one in zip(self._members, value, strict=True):
            member.pack(one, out)

    def unpack(self, reader: Reader) -> Any:
        return tuple([member.unpack(reader) for member in self._members])

    def describe(self) -> Any:
        return ["row", *(member.describe() for member in self._members)]


class Series(Codec):
    """`tuple[A, ...]`. `most` is for one whose size in bytes is not bounded as a field's is."""

    def __init__(self, member: Codec, *, most: int | None = None) -> None:
        self._most = most
        self.name = f"tuple[{member.name}, ...]"
        self._member = member

    def check(self, value: Any, label: str) -> Any:
        if not _is_sequence(value):
            raise self.misfit(value, label, "a tuple")
        return tuple(self._member.check(one, f"{label}[{at}]") for at, one in enumerate(value))

    def pack(self, value: Any, out: bytearray) -> None:
        pack_count(len(value), out)
        for one in value:
            self._member.pack(one, out)

    def unpack(self, reader: Reader) -> Any:
        return tuple([self._member.unpack(reader) for _ in range(reader.count(self._most))])

    def describe(self) -> Any:
        return ["series", self._member.describe()]


class Unbounded(Series):
    """For what is never sent, and must be kept however much of it there is."""

    def to_raw(self, value: Any, label: str) -> Any:
        out = bytearray()
        self.pack(value, out)
        return bytes(out)


class Table(Codec):
    """`Mapping[K, V]`."""

    def __init__(self, key: Codec, value: Codec, *, most: int | None = None) -> None:
        if "Mapping[" in key.name:
            raise TypeError("a mapping cannot be a key")
        self.name = f"Mapping[{key.name}, {value.name}]"
        self._key, self._value, self._most = key, value, most
        self._pairs = Series(Row(key, value))

    def check(self, value: Any, label: str) -> Any:
        if not isinstance(value, Mapping):
            raise self.misfit(value, label, "a dict")
        return MappingProxyType(
            {
                self._key.check(key, f"a key of {label}"): self._value.check(
                    one, f"{label}[{key!r:.40}]"
                )
                for key, one in value.items()
            }
        )

    def pack(self, value: Any, out: bytearray) -> None:
        pack_count(len(value), out)
        for key, one in value.items():
            self._key.pack(key, out)
            self._value.pack(one, out)

    def unpack(self, reader: Reader) -> Any:
        key, value = self._key.unpack, self._value.unpack
        return MappingProxyType(
            {key(reader): value(reader) for _ in range(reader.count(self._most))}
        )

    def describe(self) -> Any:
        return ["table", self._key.describe(), self._value.describe()]
