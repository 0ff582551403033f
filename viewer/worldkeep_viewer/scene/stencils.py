"""The pixels of many small pictures, kept so that numpy writes them to a canvas in few passes."""

import numpy as np
from numpy.typing import NDArray

from worldkeep_viewer.scene.actors import Ints
from worldkeep_viewer.scene.ragged import at_least

_RUN = 16  # pixels, of which each stencil has a multiple, so that they are gathered in rows
_RUNS_AT_ONCE = 2048  # so many stay in the processor's cache

Colours = NDArray[np.uint32]


class Stencils:
    """Each has a number, and for each pixel a colour and an offset in the flattened canvas."""

    def __init__(self) -> None:
        self._offsets, self._colours = np.empty((0, _RUN), np.intp), np.empty((0, _RUN), np.uint32)
        self._runs = 0  # that are in use
        self._firsts, self._lengths = np.empty((2, 0), np.intp)  # by number, in runs

    def missing(self, numbers: Ints) -> Ints:
        if (more := int(numbers.max()) + 1 - len(self._firsts)) > 0:
            self._firsts = np.append(self._firsts, np.full(more, -1))
            self._lengths = np.append(self._lengths, np.zeros(more, np.intp))
        return np.unique(numbers[self._firsts[numbers] < 0])

    def add(self, numbers: Ints, owners: Ints, offsets: Ints, colours: Colours) -> None:
        """`owners` are places in `numbers`. Of two pixels in one place, the later is kept."""
        _, from_end = np.unique(((owners << 32) + offsets)[::-1], return_index=True)
        kept = len(owners) - 1 - from_end
        counts = np.bincount(owners[kept], minlength=len(numbers))
        lengths = -(-counts // _RUN)
        firsts, ends = np.cumsum(lengths) - lengths, np.cumsum(counts)
        # The last run of each is filled up with its last pixel.
        places = np.arange(lengths.sum() * _RUN)
        places += (ends - counts - firsts * _RUN).repeat(lengths * _RUN)
        rows = kept[np.minimum(places, (ends - 1).repeat(lengths * _RUN))].reshape(-1, _RUN)

        start, end = self._runs, self._runs + len(rows)
        self._offsets, self._colours = at_least(self._offsets, end), at_least(self._colours, end)
        self._offsets[start:end], self._colours[start:end] = offsets[rows], colours[rows]
        self._firsts[numbers], self._lengths[numbers], self._runs = start + firsts, lengths, end

    def print(self, pixels: Colours, numbers: Ints, places: Ints) -> None:
        """Later ones cover earlier ones."""
        lengths = self._lengths[numbers]
        runs = (self._firsts[numbers] - np.cumsum(lengths) + lengths).repeat(lengths)
        runs += np.arange(len(runs))
        places = places.repeat(lengths)
        for start in range(0, len(runs), _RUNS_AT_ONCE):
            some = runs[start : start + _RUNS_AT_ONCE]
            targets = self._offsets.take(some, axis=0).ravel()
            targets += places[start : start + _RUNS_AT_ONCE].repeat(_RUN)  # faster than broadcast
            # Of several values for one pixel, numpy leaves the last.
            pixels[targets] = self._colours.take(some, axis=0).ravel()
