"""A frame as a list of sprites, back to front, in pixels from the window's lower left corner."""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldkeep_viewer.art.colours import WHITE
from worldkeep_viewer.art.paint import Drawing, Picture, flat, paint
from worldkeep_viewer.art.shapes import Bounds, disc
from worldkeep_viewer.art.sources import Source, drawn, icon
from worldkeep_viewer.gpu.atlas import FILL, Atlas
from worldkeep_viewer.gpu.lettering import Lettering
from worldkeep_viewer.gpu.sheets import Sheet

COLUMNS = 8  # piece, x, y, angle, x scale, y scale, tint, opacity
_CORNER = 6
_SMALLEST_WALL = 200 * 200


class Wall(NamedTuple):
    """A large opaque rectangle or a sheet. It costs software GL less than a sprite of its size."""

    after: int  # so many sprites
    bounds: Bounds
    face: int | Sheet
    # For a sheet with the terrain painted in: around the sprites that belong between the two.
    over: Bounds | None = None


class Sprites:
    def __init__(
        self,
        atlas: Atlas,
        lettering: Lettering,
        density: float = 1.0,
        paint_terrain: Callable[[Sheet], bool] = lambda sheet: False,
    ) -> None:
        self.atlas = atlas
        self.density = density  # the window's pixels to one of these, or 1 if they are fewer
        self.walls: list[Wall] = []
        self.ground = range(0)  # the sprites that are mottled as the terrain is
        self.hide_the_terrain = False
        self._lettering = lettering
        self._paint_terrain = paint_terrain
        self._blocks: list[NDArray[Any]] = []
        self._values: list[float] = []

    def rows(self) -> NDArray[np.float32]:
        self._end_block()
        return np.concatenate(self._blocks, dtype=np.float32)

    # ---- Pieces ----

    def piece(self, source: Source) -> int:
        return self.atlas.piece(source, source.picture)

    def words(self, text: str, size: int) -> int:
        """Its piece is in the window's own pixels: draw it at a scale of 1 / `density`."""
        key = text, size, round(size * self.density)
        return self.atlas.piece(key, lambda: self._lettering.picture(text, size, self.density))

    def art(self, artist: Callable[..., Drawing], *arguments: Hashable) -> int:
        """The piece that shows `artist(*arguments)`, in metres."""
        return self.piece(drawn(artist, *arguments))

    def icon(self, artist: Callable[[int], Drawing], dye: int) -> int:
        return self.piece(icon(artist, dye))

    # ---- Drawing ----

    def add(
        self,
        piece: int,
        x: float,
        y: float,
        scale: float = 1.0,
        angle: float = 0.0,
        tint: int = WHITE,
        opacity: float = 1.0,
        flip: float = 1.0,
    ) -> None:
        """`angle` is in radians anticlockwise, and a `flip` of -1 mirrors it first."""
        self._values += (piece, x, y, angle, scale * flip, scale, tint, opacity)

    def add_stretched(
        self,
        piece: int,
        x: float,
        y: float,
        scale: tuple[float, float],
        angle: float,
        tint: int,
        opacity: float = 1.0,
    ) -> None:
        self._values += (piece, x, y, angle, *scale, tint, opacity)

    def add_many(
        self,
        pieces: ArrayLike,
        xs: ArrayLike,
        ys: ArrayLike,
        x_scales: ArrayLike,
        y_scales: ArrayLike,
        tints: ArrayLike = WHITE,
    ) -> None:
        self._end_block()
        columns = np.broadcast_arrays(pieces, xs, ys, 0.0, x_scales, y_scales, tints, 1.0)
        self._blocks.append(np.stack(columns, axis=1))

    def add_rows(self, rows: NDArray[np.float32]) -> None:
        self._end_block()
        self._blocks.append(rows)

    def sheet(self, sheet: Sheet, bounds: Bounds) -> None:
        self.walls.append(Wall(self._count(), bounds, sheet))

    def overlay(self, sheet: Sheet, bounds: Bounds) -> None:
        """Wipe a sheet that fills the window, for the caller to put opaque pixels in, and add it.

        If little but the terrain is under it, it starts as that, which saves blending the window.
        """
        under = None if self.walls or self.hide_the_terrain else self._extent()
        is_small = under and (under[2] - under[0]) * (under[3] - under[1]) < sheet.pixels.size / 8
        if not (is_small and self._paint_terrain(sheet)):
            sheet.pixels[:], under = 0, None
        sheet.changed = True
        self.walls.append(Wall(self._count(), bounds, sheet, under))

    @contextmanager
    def as_ground(self, hide_the_terrain: bool) -> Iterator[None]:
        """Once in a frame, before any wall."""
        start = self._count()
        yield
        self.ground, self.hide_the_terrain = range(start, self._count()), hide_the_terrain

    def rectangle(
        self, x: float, y: float, width: float, height: float, tint: int, opacity: float = 1.0
    ) -> None:
        self._values += (FILL, x, y, 0.0, width, height, tint, opacity)

    def wall(self, x: float, y: float, width: float, height: float, colour: int) -> None:
        self.walls.append(Wall(self._count(), (x, y, x + width, y + height), colour))

    def plate(
        self, x: float, y: float, width: float, height: float, tint: int, opacity: float = 1.0
    ) -> None:
        """A rectangle with round corners."""
        r = _CORNER
        x, y, width, height = round(x), round(y), round(width), round(height)
        if opacity == 1 and width * height > _SMALLEST_WALL:
            self.wall(x, y + r - 1, width, height - 2 * r + 2, tint)  # overlaps, to leave no seam
        else:
            self.rectangle(x, y + r, width, height - 2 * r, tint, opacity)
        corner = self.piece(Source(_corner, (math.ceil(self.density),)))
        for edge, inner, up in ((y, y + r, -1), (y + height - r, y + height - r, 1)):
            self.rectangle(x + r, edge, width - 2 * r, r, tint, opacity)
            self.add_stretched(corner, x + r, inner, (-1, up), 0.0, tint, opacity)
            self.add_stretched(corner, x + width - r, inner, (1, up), 0.0, tint, opacity)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: int = 12,
        tint: int = WHITE,
        align: float = 0.0,
        opacity: float = 1.0,
    ) -> float:
        """`y` is its middle, and an `align` of 0.5 centres it on `x`. Returns its width."""
        width = self.width_of(text, size)
        x, y = self._on_a_pixel(x - width * align, y)
        self.add(self.words(text, size), x, y, 1 / self.density, tint=tint, opacity=opacity)
        return width

    def figures(
        self,
        text: str,
        x: float,
        y: float,
        size: int = 12,
        tint: int = WHITE,
        align: float = 0.0,
        opacity: float = 1.0,
    ) -> None:
        """Like `text`, a letter at a time, for numbers that would soon fill the atlas."""
        widths = [self.width_of(letter, size) for letter in text]
        x, y = self._on_a_pixel(x - sum(widths) * align, y)
        for letter, width in zip(text, widths, strict=True):
            self.add(self.words(letter, size), x, y, 1 / self.density, tint=tint, opacity=opacity)
            x += width

    def width_of(self, text: str, size: int) -> float:
        piece, table = self.words(text, size), self.atlas.table
        return float(table.item(piece, 0) + table.item(piece, 2)) / self.density

    def widths_of(self, words: NDArray[np.intp]) -> NDArray[np.float32]:
        widths: NDArray[np.float32] = self.atlas.table[words, 0] + self.atlas.table[words, 2]
        return widths / self.density

    def snapped(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        """To the window's own pixels, between which text would blur."""
        return np.rint(places * self.density) / self.density

    def _on_a_pixel(self, x: float, y: float) -> tuple[float, float]:
        return round(x * self.density) / self.density, round(y * self.density) / self.density

    def _extent(self) -> Bounds:
        """Around all the sprites so far, however they are turned."""
        if not len(rows := self.rows()):
            return 0, 0, 0, 0
        corners = abs(self.atlas.table[rows[:, 0].astype(np.intp), :4]).max(axis=1)
        reach = (corners * np.hypot(rows[:, 4], rows[:, 5]) + 1)[:, None]
        low, high = (rows[:, 1:3] - reach).min(axis=0), (rows[:, 1:3] + reach).max(axis=0)
        return float(low[0]), float(low[1]), float(high[0]), float(high[1])

    def _count(self) -> int:
        self._end_block()
        return sum(len(block) for block in self._blocks)

    def _end_block(self) -> None:
        self._blocks.append(np.array(self._values, np.float32).reshape(-1, COLUMNS))
        self._values = []


def _corner(density: int) -> Picture:
    pixels = paint([flat(disc(0, 0, _CORNER), WHITE)], density).pixels
    middle, side = len(pixels) // 2, _CORNER * density
    quarter = pixels[middle : middle + side, middle : middle + side]
    return Picture(quarter, (0, 0, _CORNER, _CORNER))
