"""Draws a crowd as one picture, into which a few pixels are stamped for each actor.

Software GL takes microseconds for a sprite however small it is, and numpy nanoseconds for a pixel.
"""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldkeep_viewer.art.colours import channels
from worldkeep_viewer.art.paint import Picture
from worldkeep_viewer.gpu.sheets import Sheet
from worldkeep_viewer.gpu.sprites import Sprites
from worldkeep_viewer.scene.actors import Floats, Ints
from worldkeep_viewer.scene.camera import Camera
from worldkeep_viewer.scene.gallery import Gallery
from worldkeep_viewer.scene.ragged import Ragged
from worldkeep_viewer.scene.stencils import Stencils

LARGEST = 3.0  # metres by which a miniature may reach from its place
_SAMPLES = 4  # along each side of a pixel
_LEAST_COVER = 0.4


class Stamp(NamedTuple):
    """In metres from the actor's place."""

    art: int
    tint: int
    x: float
    y: float
    width: float
    height: float
    angle: float


class Miniatures:
    def __init__(self, gallery: Gallery) -> None:
        self.lists = Ragged(1, np.intp)  # of the numbers of stamps
        self._gallery = gallery
        self._numbers: dict[Stamp, int] = {}
        self._stamps: list[Stamp] = []
        self._fitted_to: object = None
        self._flattened_for: object = None

    def number(self, key: Hashable, make: Callable[[], list[Stamp]]) -> int:
        return self.lists.number(key, lambda: [self._stamp(stamp) for stamp in make()])

    def draw(self, sprites: Sprites, camera: Camera, numbers: Ints, x: Floats, y: Floats) -> None:
        """Back to front, at places in the window."""
        shrink = min(1.0, camera.shrink)  # it needs no more pixels than the window has
        scale, x, y = camera.scale * shrink, x * shrink, y * shrink
        width, height = (math.ceil(side * shrink - 1e-6) for side in (camera.width, camera.height))
        self._fit(width, height, scale)
        canvas, margin = self._canvas, self._margin
        high, wide = canvas.shape
        reach = margin // 2
        column = np.clip(x + margin, reach, wide - reach - 1).astype(np.intp)
        row = np.clip(y + margin, reach, high - reach - 1).astype(np.intp)
        if len(missing := self._stencils.missing(numbers)):
            self._flatten(missing, scale)
        sprites.overlay(self._sheet, (0, 0, width / shrink, height / shrink))
        self._stencils.print(canvas.reshape(-1), numbers, (high - 1 - row) * wide + column)

    def _stamp(self, stamp: Stamp) -> int:
        number = self._numbers.setdefault(stamp, len(self._stamps))
        if number == len(self._stamps):
            self._stamps.append(stamp)
        return number

    def _fit(self, width: int, height: int, scale: float) -> None:
        if self._fitted_to != (width, height, scale):
            self._fitted_to = width, height, scale
            margin = self._margin = 2 * math.ceil(LARGEST * scale + 1)
            self._canvas = np.zeros((height + 2 * margin, width + 2 * margin), np.uint32)
            self._sheet = Sheet(self._canvas[margin:-margin, margin:-margin], upside_down=True)
            self._pixels = Ragged(2, np.intp)  # of each stamp: offsets in the canvas, and colours
        if self._flattened_for != (self._fitted_to, self.lists.generation):
            self._flattened_for = self._fitted_to, self.lists.generation
            self._stencils = Stencils()

    def _flatten(self, numbers: Ints, scale: float) -> None:
        """Lay the stamps of each of these over each other."""
        owners, layers = self.lists.expand(numbers)
        stamps, which = np.unique(self.lists.rows[layers, 0], return_inverse=True)
        cut = [self._pixels.number(one, partial(self._cut, one, scale)) for one in stamps.tolist()]
        layers, rows = self._pixels.expand(np.array(cut, np.intp)[which])
        offsets, colours = self._pixels.rows[rows].T
        self._stencils.add(numbers, owners[layers], offsets, colours.astype(np.uint32))

    def _cut(self, number: int, scale: float) -> Ints:
        stamp = self._stamps[number]
        x, y, colours = _pixels_of(self._gallery.picture(stamp.art), stamp, scale)
        inside = np.maximum(abs(x), abs(y)) < self._margin // 2
        return np.column_stack([x - y * self._canvas.shape[1], colours])[inside]


def _pixels_of(
    picture: Picture, stamp: Stamp, scale: float
) -> tuple[Ints, Ints, NDArray[np.uint32]]:
    """Those that it mostly covers, or else the one that it covers most: x, y and opaque ARGB."""
    left, bottom, right, top = picture.bounds
    cos, sin = math.cos(stamp.angle), math.sin(stamp.angle)
    width, height = (side or 1e-6 for side in (stamp.width, stamp.height))
    corners = [(u * width, v * height) for u in (left, right) for v in (bottom, top)]
    xs = [(stamp.x + u * cos - v * sin) * scale for u, v in corners]
    ys = [(stamp.y + u * sin + v * cos) * scale for u, v in corners]
    columns, rows = (np.arange(math.floor(min(n)), math.floor(max(n)) + 1) for n in (xs, ys))
    within = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    x = (columns[:, None] + within).reshape(1, -1) / scale - stamp.x
    y = (rows[:, None] + within).reshape(-1, 1) / scale - stamp.y
    high, wide = picture.pixels.shape[:2]
    u = ((x * cos + y * sin) / width - left) / (right - left) * wide
    v = ((y * cos - x * sin) / height - bottom) / (top - bottom) * high
    samples = picture.pixels[v.clip(0, high - 1).astype(int), u.clip(0, wide - 1).astype(int)]
    samples[(u < 0) | (u >= wide) | (v < 0) | (v >= high)] = 0
    sums = samples.reshape(len(rows), _SAMPLES, len(columns), _SAMPLES, 4).sum(axis=(1, 3))
    least = max(1, min(_LEAST_COVER * 255 * _SAMPLES**2, sums[..., 3].max()))
    row, column = np.nonzero(sums[..., 3] >= least)
    kept = sums[row, column]
    red, green, blue = (kept[:, :3] * 255 / kept[:, 3:] * channels(stamp.tint)).astype(np.uint32).T
    return columns[column], rows[row], np.uint32(0xFF000000) | red << 16 | green << 8 | blue
