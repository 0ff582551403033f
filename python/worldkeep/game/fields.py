"""A list of named, typed values: a component's fields, an event's, or a function's arguments."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from worldkeep.game.codec import Codec, bounded
from worldkeep.game.packing import Reader

if TYPE_CHECKING:
    from worldkeep.world.map import Map

REQUIRED: Any = object()


@dataclass
class Field:
    """The core's accessors call its methods."""

    name: str
    label: str
    codec: Codec
    default: Any = REQUIRED

    def __post_init__(self) -> None:
        if self.default is not REQUIRED:
            self.default = self.check(self.default)

    def check(self, value: Any) -> Any:
        return self.codec.check(value, self.label)

    def to_raw(self, value: Any) -> Any:
        return self.store(self.check(value))

    def store(self, checked: Any) -> Any:
        return self.codec.to_raw(checked, self.label)

    def from_raw(self, raw: Any, map: "Map") -> Any:
        return self.codec.from_raw(raw, map)


class Fields:
    def __init__(self, owner: str, fields: Iterable[Field]) -> None:
        self.owner = owner
        self._fields = tuple(fields)
        self.places = {field.name: place for place, field in enumerate(self._fields)}
        self._defaults = [field.default for field in self._fields]
        self._required = [
            place for place, field in enumerate(self._fields) if field.default is REQUIRED
        ]

    def __iter__(self) -> Iterator[Field]:
        return iter(self._fields)

    def __getitem__(self, place: int) -> Field:
        return self._fields[place]

    @cached_property
    def swelling(self) -> int:
        """About the most bytes of Python objects that one packed byte becomes."""
        return 24 + 60 * max((_depth(field.codec.describe()) for field in self._fields), default=0)

    def bind(self, given: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """The checked value of every field, from the arguments of a call."""
        if len(given) > len(self._fields):
            raise TypeError(f"{self.owner} takes {self._listed()}, and got {len(given)} values.")
        values = self._defaults.copy()
        for place, value in enumerate(given):
            values[place] = self._fields[place].check(value)
        for name, value in named.items():
            place = self.place_of(name)
            if place < len(given):
                raise TypeError(f"{self.owner} got {name!r} twice.")
            values[place] = self._fields[place].check(value)
        for place in self._required:
            if values[place] is REQUIRED:
                raise TypeError(f"{self._fields[place].label} has no default. Give it a value.")
        return values

    def place_of(self, name: str) -> int:
        if name not in self.places:
            raise TypeError(f"{self.owner} has no {name!r}. It takes {self._listed()}.")
        return self.places[name]

    def pack(self, values: Sequence[Any]) -> bytes:
        out = bytearray()
        for field, value in zip(self._fields, values, strict=True):
            field.codec.pack(value, out)
        return bounded(out, self.owner)

    def unpack(self, reader: Reader) -> list[Any]:
        values = [field.codec.unpack(reader) for field in self._fields]
        reader.finish()
        return values

    def describe(self) -> list[Any]:
        return [[field.name, field.codec.describe()] for field in self._fields]

    def _listed(self) -> str:
        return ", ".join(self.places) or "nothing"


def _depth(described: Any) -> int:
    if isinstance(described, list) and described[0] in ("row", "series", "table", "maybe"):
        return int(described[0] != "maybe") + max(map(_depth, described[1:]))
    return 0
