"""What a block of steps holds: for each update of the client, all that happened in it."""

import enum
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from worldkeep._core import BadData
from worldkeep.game import compounds, scalars
from worldkeep.game.packing import Reader
from worldkeep.limits import MOST_LISTED

MICROSECONDS = 1_000_000
_NO_MAP: Any = None
_HEAD = struct.Struct("<IiiI")  # microseconds since the step before, x, y, size
_NOWHERE = -(2**31)
_MILLIMETRES = 1000


class Act(enum.IntEnum):
    CONNECTED = 0
    DECLARED = 1
    MESSAGE = 2
    FRAME = 3
    DATAGRAM = 4
    BUILT = 5
    LAYERS = 6
    LOST = 7


TEXT, DATA, NUMBER = compounds.Text(), compounds.Binary(), scalars.U64
LAYERS = compounds.Table(TEXT, scalars.U8, most=MOST_LISTED)
_SHAPES = {
    Act.CONNECTED: compounds.Row(TEXT),  # the player's name
    Act.DECLARED: compounds.Row(NUMBER),  # the offset of a shared block
    Act.MESSAGE: compounds.Row(DATA),
    Act.FRAME: compounds.Row(NUMBER, DATA),
    Act.DATAGRAM: compounds.Row(DATA),
    Act.BUILT: compounds.Row(scalars.U16, scalars.U32, NUMBER),  # visit, ticket, offset
    Act.LAYERS: compounds.Row(LAYERS),
    Act.LOST: compounds.Row(TEXT),
}

Place = tuple[float, float]


class Step(NamedTuple):
    time: int  # microseconds, at its end
    place: Place | None  # where the client showed its own avatar
    acts: bytes


def write_act(out: bytearray, act: Act, *values: Any) -> None:
    out.append(act)
    _SHAPES[act].pack(values, out)


def read_acts(data: bytes) -> Iterator[tuple[Act, tuple[Any, ...]]]:
    reader = reader_of(data)
    while reader.left:
        number = reader.take(1)[0]
        if number not in _SHAPES:
            raise BadData("a step holds something unknown")
        yield Act(number), _SHAPES[Act(number)].unpack(reader)


def pack_step(length: int, place: Place | None, acts: bytearray) -> bytes:
    x, y = (_NOWHERE, 0) if place is None else (round(one * _MILLIMETRES) for one in place)
    return _HEAD.pack(length, x, y, len(acts)) + acts


def read_steps(data: bytes, start: int, end: int) -> Iterator[Step]:
    reader, time = reader_of(data), start
    while reader.left:
        length, x, y, size = _HEAD.unpack(reader.take(_HEAD.size))
        time += length
        if time > end:
            raise BadData("a step lies beyond its block")
        place = None if x == _NOWHERE else (x / _MILLIMETRES, y / _MILLIMETRES)
        yield Step(time, place, reader.take(size))


def reader_of(data: bytes) -> Reader:
    """For values that name no entity."""
    return Reader(data, _NO_MAP)
