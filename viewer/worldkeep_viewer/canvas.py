"""What a script draws with."""

import math
import re
from typing import TYPE_CHECKING

import worldkeep as wk
from worldkeep_viewer.art.colours import WHITE
from worldkeep_viewer.art.paint import PIXELS_PER_METRE, Drawing, flat
from worldkeep_viewer.art.shapes import disc, polygon
from worldkeep_viewer.ui import text as lettering

if TYPE_CHECKING:
    from worldkeep_viewer.parts import Frame

Point = tuple[float, float]
Place = Point | wk.Position | wk.Entity
Colour = str | int | tuple[int, int, int]

_SMALLEST_TEXT, _LARGEST_TEXT = 6, 96
_LINE_HEIGHT = 1.4
_LARGEST_DISC = 128  # pixels of radius; a larger one is this one stretched
_ARROW_HEAD = 16  # pixels, as it is painted


class Canvas:
    """What an `on_draw` function is given. It is good until that function returns."""

    def __init__(self, _frame: "Frame") -> None:
        self._camera = _frame.camera
        self.width: float = _frame.camera.width
        self.height: float = _frame.camera.height
        self.dt: float = _frame.dt
        self.world: Pen = Pen(_frame, True)
        self.screen: Pen = Pen(_frame, False)

    def to_screen(self, place: Place) -> tuple[float, float]:
        """The pixel at which a place on the map is drawn."""
        return self._camera.project(*_point(place))


class Pen:
    """Draws in metres on the map, or in pixels from the window's lower left corner.

    Sizes of text and thicknesses are always pixels. A place can be an entity with either pen.
    """

    def __init__(self, _frame: "Frame", _in_metres: bool) -> None:
        self._sprites, self._camera = _frame.sprites, _frame.camera
        self._in_metres = _in_metres
        self._scale = _frame.camera.scale if _in_metres else 1.0

    def text(
        self,
        text: str,
        at: Place,
        *,
        colour: Colour = 0xFFFFFF,
        size: int = 14,
        align: float = 0.0,
        opacity: float = 1.0,
    ) -> None:
        """`at` is halfway up the first line: at its left, or with an `align` of 1 at its right."""
        _check_text(text, size)
        (x, y), (tint, opacity) = self._pixel(at), _paint(colour, opacity)
        for line in text.splitlines():
            if -size < y < self._camera.height + size:
                left = x - _finite("align", align) * lettering.width_of(self._sprites, line, size)
                lettering.write(self._sprites, line, left, y, size, tint, opacity)
            y -= round(size * _LINE_HEIGHT)

    def width_of(self, text: str, *, size: int = 14) -> float:
        """That of its longest line, in this pen's unit."""
        _check_text(text, size)
        widths = (lettering.width_of(self._sprites, line, size) for line in text.splitlines())
        return max(widths, default=0.0) / self._scale

    def line(
        self,
        start: Place,
        end: Place,
        *,
        colour: Colour = 0xFFFFFF,
        thickness: float = 2.0,
        arrow: bool = False,
        opacity: float = 1.0,
    ) -> None:
        """With `arrow`, it has a head at its end."""
        a, b = complex(*self._pixel(start)), complex(*self._pixel(end))
        paint, thickness = _paint(colour, opacity), _length("thickness", thickness)
        if arrow and a != b:
            way, head = (b - a) / abs(b - a), min(abs(b - a), 8 + 2.5 * thickness)
            b -= way * head
            scale, angle = head * PIXELS_PER_METRE / _ARROW_HEAD, math.atan2(way.imag, way.real)
            self._sprites.add(self._sprites.art(_arrow_head), b.real, b.imag, scale, angle, *paint)
        self._stroke(a, b, thickness, paint)

    def circle(
        self,
        middle: Place,
        radius: float,
        *,
        colour: Colour = 0xFFFFFF,
        thickness: float | None = None,
        opacity: float = 1.0,
    ) -> None:
        """It is filled, unless it has a `thickness`."""
        (x, y), paint = self._pixel(middle), _paint(colour, opacity)
        radius = _length("radius", radius) * self._scale
        if thickness is None:
            painted = min(_LARGEST_DISC, 2 ** math.ceil(math.log2(max(radius, 2))))
            scale = radius * PIXELS_PER_METRE / painted
            self._sprites.add(self._sprites.art(_disc, painted), x, y, scale, 0.0, *paint)
            return
        sides = min(180, 12 + round(4 * math.sqrt(radius)))
        turn = complex(math.cos(math.tau / sides), math.sin(math.tau / sides))
        corners = [complex(x, y) + radius * turn**side for side in range(sides + 1)]
        for side in range(sides):
            self._stroke(corners[side], corners[side + 1], _length("thickness", thickness), paint)

    def rectangle(
        self,
        corner: Place,
        size: tuple[float, float],
        *,
        colour: Colour = 0xFFFFFF,
        thickness: float | None = None,
        rounded: bool = False,
        opacity: float = 1.0,
    ) -> None:
        """From its lower left corner. It is filled and may be `rounded`, or has a `thickness`."""
        (x, y), paint = self._pixel(corner), _paint(colour, opacity)
        wide, high = (_length("size", side) * self._scale for side in _pair("A size", size))
        if thickness is None or 2 * _length("thickness", thickness) >= min(wide, high):
            is_plate = rounded and 12 <= min(wide, high) <= max(wide, high) < 2**15
            (self._sprites.plate if is_plate else self._sprites.rectangle)(x, y, wide, high, *paint)
            return
        for bottom in (y, y + high - thickness):
            self._sprites.rectangle(x, bottom, wide, thickness, *paint)
        for left in (x, x + wide - thickness):
            self._sprites.rectangle(left, y + thickness, thickness, high - 2 * thickness, *paint)

    def _stroke(self, a: complex, b: complex, thickness: float, paint: tuple[int, float]) -> None:
        if a != b:
            from worldkeep_viewer.gpu.atlas import FILL  # importing it needs the display

            way = (b - a) / abs(b - a)
            start, angle = a - way * 0.5j * thickness, math.atan2(way.imag, way.real)
            size = abs(b - a), thickness
            self._sprites.add_stretched(FILL, start.real, start.imag, size, angle, *paint)

    def _pixel(self, place: Place) -> Point:
        is_on_the_map = self._in_metres or isinstance(place, wk.Entity | wk.Position)
        return self._camera.project(*_point(place)) if is_on_the_map else _point(place)


def _point(place: Place) -> Point:
    if isinstance(place, wk.Entity):
        place = place.display_position
    x, y = (place.x, place.y) if isinstance(place, wk.Position) else _pair("A place", place)
    return _finite("A place", x), _finite("A place", y)


def _disc(radius: int) -> Drawing:
    return [flat(disc(0, 0, radius / PIXELS_PER_METRE), WHITE)]


def _arrow_head() -> Drawing:
    side = _ARROW_HEAD / PIXELS_PER_METRE
    return [flat(polygon((0, -0.6 * side), (side, 0), (0, 0.6 * side)), WHITE)]


def _pair(what: str, given: Point) -> Point:
    try:
        first, second = given
    except (TypeError, ValueError):
        raise TypeError(f"{what} is two numbers, as in (3, 4), not {given!r:.80}.") from None
    return first, second


def _finite(what: str, number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(f"{what} takes finite numbers, not {number}.")
    return float(number)


def _length(what: str, number: float) -> float:
    if _finite(what, number) < 0:
        raise ValueError(f"{what} must be 0 or more, not {number}.")
    return float(number)


def _paint(colour: Colour, opacity: float) -> tuple[int, float]:
    if isinstance(colour, str) and re.fullmatch("#[0-9a-fA-F]{6}", colour):
        colour = int(colour[1:], 16)
    is_triple = isinstance(colour, tuple) and len(colour) == 3
    if isinstance(colour, tuple) and is_triple and all(n in range(256) for n in colour):
        colour = int(colour[0]) << 16 | int(colour[1]) << 8 | int(colour[2])
    if not isinstance(colour, int) or not 0 <= colour <= WHITE:
        raise ValueError(f'A colour is "#rrggbb", 0xRRGGBB or (r, g, b), not {colour!r:.80}.')
    return colour, max(0.0, min(1.0, _finite("opacity", opacity)))


def _check_text(text: str, size: int) -> None:
    if not isinstance(text, str):
        raise TypeError(f"Text is a str, not {text!r:.80}. Use str() or an f-string.")
    if not isinstance(size, int) or not _SMALLEST_TEXT <= size <= _LARGEST_TEXT:
        raise ValueError(f"size is {_SMALLEST_TEXT} to {_LARGEST_TEXT} whole pixels, not {size!r}.")
