"""Lists of rows of differing lengths, of which many can be read at once."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldkeep_viewer.scene.actors import NONE, Ints

_SPARE = 2048  # lists that are kept though nothing uses them


class Ragged:
    def __init__(self, columns: int, dtype: type[np.generic]) -> None:
        self.rows: NDArray[Any] = np.empty((64, columns), dtype)
        self._edges = np.zeros(64, np.intp)  # list n is from edge n to edge n + 1
        self._numbers: dict[Hashable, int] = {}
        self._kept = 0
        self.generation = 0  # counts the renumberings

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, key: Hashable, make: Callable[[], ArrayLike]) -> int:
        number = self._numbers.get(key)
        if number is None:
            rows, number = np.reshape(make(), (-1, self.rows.shape[1])), len(self)
            start = int(self._edges[number])
            self.rows = at_least(self.rows, start + len(rows))
            self._edges = at_least(self._edges, number + 2)
            self.rows[start : start + len(rows)] = rows
            self._edges[number + 1] = start + len(rows)
            self._numbers[key] = number
        return number

    def expand(self, numbers: Ints) -> tuple[Ints, Ints]:
        """For each row of those lists in turn: its place in `numbers`, and its place in `rows`."""
        starts = self._edges[numbers]
        counts = self._edges[numbers + 1] - starts
        owners = np.repeat(np.arange(len(numbers)), counts)
        return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]

    def tidy(self, used: Ints) -> None:
        """Once there are many, forget the lists that are not used, and renumber `used` in place."""
        if len(self) < 2 * self._kept + _SPARE:
            return
        kept, used[used != NONE] = np.unique(used[used != NONE], return_inverse=True)
        keys, rows = list(self._numbers), self.rows[self.expand(kept)[1]]
        self._edges = np.append(0, np.cumsum(np.diff(self._edges)[kept]))
        self._numbers = {keys[old]: new for new, old in enumerate(kept.tolist())}
        self.rows, self._kept = rows, len(kept)
        self.generation += 1


def at_least(array: NDArray[Any], length: int) -> NDArray[Any]:
    return array if length <= len(array) else np.resize(array, (2 * length, *array.shape[1:]))
