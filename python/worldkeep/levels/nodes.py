"""Checked access to a parsed file: each value has the type asked for, or an error says where."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldkeep.errors import LevelFileError
from worldkeep.limits import DEEPEST_NESTING, FARTHEST, LONGEST_LABEL

LARGEST_INTEGER = (1 << 63) - 1
LARGEST_ID = (1 << 32) - 1

_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


class Element(dict[str, Any]):
    """An XML element in the shape that it would have in JSON."""

    line = 0


def composed(text: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", text)


def shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:80]}..."


def number_in(value: object) -> int | float | None:
    """Text counts: in XML and in old JSON, numbers are text."""
    if isinstance(value, str):
        text = value.strip()
        if _INTEGER.fullmatch(text):
            return int(text)
        value = float(text) if _DECIMAL.fullmatch(text) else None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int) and not isinstance(value, bool):
        return value if abs(value) < 1 << 1000 else None
    return None


def flag_in(value: object) -> bool | None:
    return _FLAGS.get(str(value).strip().lower()) if isinstance(value, int | str) else None


class Node:
    """A JSON object or an XML element. A getter without a default requires its value."""

    def __init__(self, values: object, file: Path, place: str = "", depth: int = 0) -> None:
        self.file = file
        self.place = f"line {values.line}" if isinstance(values, Element) else place
        self.depth = depth
        if not isinstance(values, dict):
            raise self.error(f"expected an object, and found {shown(values)}.")
        if depth > DEEPEST_NESTING:
            raise self.error(f"this is nested more than {DEEPEST_NESTING} deep.")
        self.values: dict[str, Any] = values

    def about(self, cause: str) -> str:
        return f"{self.file}, {self.place or 'top level'}: {cause}"

    def error(self, cause: str) -> LevelFileError:
        return LevelFileError(self.about(cause))

    def wrong(self, key: str, wanted: str) -> LevelFileError:
        if not self.has(key):
            return self.error(f"{shown(key)} is missing. It must be {wanted}.")
        return self.error(f"{shown(key)} must be {wanted}, not {shown(self.values[key])}.")

    def stated_type(self) -> str:
        """For the end of a sentence."""
        return f": its type is {shown(self.values['type'])}" if self.has("type") else ""

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def _get(self, key: str, default: object) -> object:
        value = self.values.get(key)
        return default if value is None else value

    def text(self, key: str, default: str | None = None) -> str:
        """A name, a type or a path. It is bounded, as it may be copied for each object or tile."""
        text = self.long_text(key, default)
        if len(text) > LONGEST_LABEL:
            raise self.wrong(key, f"at most {LONGEST_LABEL:,} characters")
        return text

    def long_text(self, key: str, default: str | None = None) -> str:
        value = self._get(key, default)
        if not isinstance(value, str) or _SURROGATE.search(value):
            raise self.wrong(key, "text")
        return composed(value.replace("\r\n", "\n"))

    def flag(self, key: str, default: bool | None = None) -> bool:
        value = flag_in(self._get(key, default))
        if value is None:
            raise self.wrong(key, "true or false")
        return value

    def integer(
        self, key: str, default: int | None = None, least: int = -FARTHEST, most: int = FARTHEST
    ) -> int:
        value = number_in(self._get(key, default))
        if value is None or value != int(value) or not least <= value <= most:
            raise self.wrong(key, f"a whole number from {least} to {most}")
        return int(value)

    def id(self, key: str, default: int | None = None) -> int:
        return self.integer(key, default, 0, LARGEST_ID)

    def number(self, key: str, default: float | None = None, most: float = FARTHEST) -> float:
        value = number_in(self._get(key, default))
        if value is None or abs(value) > most:
            bound = "a finite number" if most == math.inf else f"a number within {most} of 0"
            raise self.wrong(key, bound)
        return float(value) + 0.0  # never -0.0

    def pair(self, key: str, default: tuple[float, float] | None = None) -> tuple[float, float]:
        value = self._get(key, default)
        if isinstance(value, list | tuple) and len(value) == 2:
            x, y = map(number_in, value)
            if x is not None and y is not None and max(abs(x), abs(y)) <= FARTHEST:
                return float(x), float(y)
        raise self.wrong(key, f"two numbers within {FARTHEST} of 0")

    def sequence(self, key: str) -> list[Any]:
        value = self._get(key, [])
        if not isinstance(value, list):
            raise self.wrong(key, "a list")
        return value

    def ids(self, key: str, values: list[Any]) -> NDArray[np.int64]:
        """Checks a list of tile numbers that was found under the key."""
        if set(map(type, values)) <= {int} and (
            not values or (min(values) >= 0 and max(values) <= LARGEST_ID)
        ):
            return np.array(values, np.int64)
        numbers = [number_in(value) for value in values]
        for index, number in enumerate(numbers):
            if number is None or number != int(number) or not 0 <= number <= LARGEST_ID:
                raise self.error(
                    f"entry {index + 1} of {key!r} must be a whole number from 0 to "
                    f"{LARGEST_ID}, not {shown(values[index])}."
                )
        return np.array(numbers, np.int64)

    def inner(self, step: str, values: object) -> "Node":
        return Node(values, self.file, f"{self.place}.{step}".lstrip("."), self.depth + 1)

    def child(self, key: str) -> "Node":
        """An absent child is an empty one."""
        return self.inner(key if key.isidentifier() else shown(key), self._get(key, {}))

    def children(self, key: str) -> Iterator["Node"]:
        for index, values in enumerate(self.sequence(key)):
            yield self.inner(f"{key}[{index}]", values)

    def names(self) -> list[str]:
        for key in self.values:
            if _SURROGATE.search(key):
                raise self.error(f"the name {shown(key)} is not valid Unicode.")
        return list(self.values)

    def plain(self, key: str) -> Any:
        """A value whose type the file does not state."""
        value = self.values.get(key)
        if isinstance(value, dict):
            members = self.child(key)
            return {name: members.plain(name) for name in members.names()}
        if isinstance(value, list):
            return tuple(item.plain("value") for item in self.items(key))
        if isinstance(value, str):
            return self.long_text(key)
        if isinstance(value, float):
            return self.number(key, most=math.inf)
        if value is None or isinstance(value, bool):
            return value
        return self.integer(key, None, -LARGEST_INTEGER, LARGEST_INTEGER)

    def items(self, key: str) -> Iterator["Node"]:
        """Each entry of a list, as the "value" of a node."""
        for index, value in enumerate(self.sequence(key)):
            yield self.inner(f"{key}[{index}]", {"value": value})
