"""How a game wants its things drawn. No rule of the game depends on it."""

import os
import re
import struct
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from worldkeep.errors import DeclarationError
from worldkeep.limits import MOST_LOOK_PIXELS

Colour = tuple[int, int, int]

SHAPES = ("circle", "square", "triangle", "diamond", "hexagon", "star")
COLOURS = {
    "black": "#38343f",
    "blue": "#3f86d6",
    "brown": "#8f5a2e",
    "cyan": "#3fc8d6",
    "gold": "#f4c445",
    "gray": "#9498a0",
    "green": "#3fa856",
    "grey": "#9498a0",
    "orange": "#ee8a40",
    "pink": "#ee8ab4",
    "purple": "#8458c9",
    "red": "#d1453b",
    "white": "#ffffff",
    "yellow": "#f2de4c",
}
_SMALLEST, _LARGEST = 0.05, 64.0  # metres
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@dataclass(frozen=True)
class Look:
    """What `game.look` declares. On a client that lacks the game's code, `image` is None."""

    shape: str | None
    colour: Colour | None
    size: float
    image: Path | None


def checked_look(shape: object, colour: object, size: object, image: object) -> Look:
    if not (shape is None or (isinstance(shape, str) and shape in SHAPES)):
        raise DeclarationError(f"shape must be one of {', '.join(SHAPES)}, not {shape!r:.80}.")
    if (
        isinstance(size, bool)
        or not isinstance(size, Real)
        or size < _SMALLEST
        or not size <= _LARGEST
    ):
        raise DeclarationError(
            f"size must be {_SMALLEST:g} to {_LARGEST:g} metres, not {size!r:.80}."
        )
    return Look(
        shape,
        None if colour is None else checked_colour(colour),
        float(size),
        None if image is None else _image(image),
    )


def checked_colour(given: object) -> Colour:
    if isinstance(given, str):
        text = COLOURS.get(given.lower(), given)
        if re.fullmatch("#[0-9a-fA-F]{6}", text):
            given = tuple(bytes.fromhex(text[1:]))
    if isinstance(given, tuple | list) and len(given) == 3 and all(n in range(256) for n in given):
        return int(given[0]), int(given[1]), int(given[2])
    raise DeclarationError(
        f'colour must be "#rrggbb", (r, g, b) in whole numbers from 0 to 255, or one of '
        f"{', '.join(COLOURS)}, not {given!r:.80}."
    )


def _image(given: object) -> Path:
    """Only its head is read, so that a server pays nothing for pictures."""
    if not isinstance(given, str | os.PathLike):
        raise DeclarationError(f"image must be the path of a PNG file, not {given!r:.80}.")
    path = Path(given).absolute()
    if not os.path.isfile(path):
        raise DeclarationError(
            f"There is no image {str(path)!r}. A relative path counts from the working folder; "
            'for a file beside your code, write Path(__file__).parent / "name.png".'
        )
    try:
        with path.open("rb") as file:
            head = file.read(len(_PNG_START) + 8)
    except OSError as error:
        raise DeclarationError(f"The image {path} cannot be read: {error.strerror}.") from error
    if head[:-8] != _PNG_START:
        raise DeclarationError(f"The image {path} is not a PNG file. Save it as one.")
    width, height = struct.unpack(">II", head[-8:])
    if width * height > MOST_LOOK_PIXELS:
        raise DeclarationError(
            f"The image {path} is {width} by {height} pixels. Shrink it to 4,096 by 4,096 or less."
        )
    return path
