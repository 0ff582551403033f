"""PNG files to pixels. pyglet's reader takes seconds for a large one, so numpy does the bulk."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet.extlibs import png  # unlike pyglet.image, it needs no OpenGL

_LONGEST_SIDE = 4096  # of a square with the most pixels
_SUB, _UP, _AVERAGE, _PAETH = 1, 2, 3, 4


def decode(file: Path) -> NDArray[np.uint8]:
    """Rows of RGBA from the top. Raises OSError, or ValueError with the cause."""
    if not file.is_file():
        raise ValueError("there is no such file")
    try:
        with file.open("rb") as stream:
            reader: Any = png.Reader(file=stream)  # type: ignore[no-untyped-call]
            reader.preamble()
            reader.sbit = None  # or it would drop the bits that the file calls insignificant
            return _pixels_of(reader)
    except (EOFError, LookupError, AttributeError, zlib.error, png.Error) as error:
        raise ValueError(f"it is damaged, or no PNG: {error}") from error


def _pixels_of(reader: Any) -> NDArray[np.uint8]:
    width, height, planes = reader.width, reader.height, reader.planes
    if not 0 < width * height <= _LONGEST_SIDE**2:
        raise ValueError(f"it is {width} by {height}; the limit is {_LONGEST_SIDE:,} each way")
    if planes < 3 or reader.bitdepth != 8 or reader.interlace or reader.trns:
        _, _, rows, facts = reader.asRGBA()
        levels = np.array([np.asarray(row) for row in rows], np.uint32).reshape(height, width, 4)
        pixels: NDArray[np.uint8] = (levels * 255 // (2 ** facts["bitdepth"] - 1)).astype(np.uint8)
        return pixels
    packed = b"".join(data for kind, data in reader.chunks() if kind == b"IDAT")
    size = height * (1 + width * planes)
    if len(raw := zlib.decompressobj().decompress(packed, size)) < size:
        raise ValueError("it is cut short")
    lines = np.frombuffer(raw, np.uint8).reshape(height, -1)
    if lines[:, 0].max() > _PAETH:
        raise ValueError("it is damaged: a row has an unknown filter")
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., :planes] = _unfiltered(lines[:, 1:].reshape(height, width, planes), lines[:, :1])
    return pixels


def _unfiltered(values: NDArray[np.uint8], filters: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel follows from those to its left and above, so a diagonal is done at a time."""
    height, width, planes = values.shape
    padded = np.pad(values, ((1, 0), (1, 0), (0, 0)))
    flat = padded.reshape(-1, planes)
    for diagonal in range(width + height - 1 if filters.any() else 0):
        first, last = max(0, diagonal - width + 1), min(diagonal, height - 1)
        start, stop = first * width + diagonal, last * width + diagonal + 1
        corner, up, left = (
            flat[start + by : stop + by : width].astype(np.int16) for by in (0, 1, width + 1)
        )
        to_left, to_up, to_corner = (
            abs(up - corner),
            abs(left - corner),
            abs(left + up - 2 * corner),
        )
        nearest = np.where(to_up <= to_corner, up, corner)
        nearest = np.where((to_left <= to_up) & (to_left <= to_corner), left, nearest)
        kind = filters[first : last + 1]
        guess = (kind == _SUB) * left + (kind == _UP) * up + (kind == _PAETH) * nearest
        guess += (kind == _AVERAGE) * ((left + up) >> 1)
        flat[start + width + 2 : stop + width + 2 : width] += guess.astype(np.uint8)
    return padded[1:, 1:]
