"""What Ground messages say. docs/protocol.md lists the operations."""

import enum
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from worldkeep._core import WORLD_REACH, BadData
from worldkeep.game import compounds, scalars
from worldkeep.game.codec import Codec
from worldkeep.game.packing import Reader, pack_count
from worldkeep.game.structures import Audience
from worldkeep.limits import LARGEST_CELL, LARGEST_LEVEL, LARGEST_SERVER_MESSAGE, MOST_LISTED
from worldkeep.world.generation.blueprint import Blueprint, Plan, Sheet

if TYPE_CHECKING:
    from worldkeep.world.catalog import Catalog
    from worldkeep.world.mirror import Mirror

_NO_MAP: Any = None


class _Small(Codec):
    """A signed number, in fewer bytes the nearer it is to zero."""

    name = "small"

    def check(self, value: Any, label: str) -> Any:
        return value

    def pack(self, value: Any, out: bytearray) -> None:
        pack_count(2 * value if value >= 0 else -2 * value - 1, out)

    def unpack(self, reader: Reader) -> int:
        number = reader.varint()
        if number >> 32:
            raise BadData("a number is too large")
        return -(number + 1) // 2 if number & 1 else number // 2


class Op(enum.IntEnum):
    # From the server. Each of the first two gives out the next ticket.
    CELL = 0
    LEVEL = 1
    WITHDRAW = 2
    DESIGN = 3
    TILES = 4
    HARVEST = 5
    REGROW = 6
    HARVESTED = 7
    # From the client.
    BUILT = 8
    WANT = 9


_N, _ID, _REAL = _Small(), scalars.U64, scalars.F64
_TEXT, _DATA, _Row, _Series = compounds.Text(), compounds.Binary(), compounds.Row, compounds.Series
_SHAPES = {
    Op.CELL: _Row(_N, _N),
    # kind, id, seed, key, x, y, turns, parent, depth, level
    Op.LEVEL: _Row(_TEXT, _ID, _ID, _TEXT, _REAL, _REAL, _N, _ID, _N, _TEXT),
    Op.WITHDRAW: _Row(_N),
    Op.DESIGN: _Row(_N, _DATA),
    # x, y, and the tile or -1 for as designed
    Op.TILES: _Row(_N, _Series(_Row(_N, _N, _N), most=LARGEST_CELL**2)),
    Op.HARVEST: _Row(_N, _TEXT, _Series(_N, most=MOST_LISTED)),
    Op.REGROW: _Row(_N, _TEXT, _Series(_N, most=MOST_LISTED)),
    Op.HARVESTED: _Row(_N, _TEXT, _DATA),  # a bit for each
    Op.BUILT: _Row(_N, scalars.U32, _ID, _ID),  # the generator's version, and two hashes
    Op.WANT: _Row(_N),
}
_PLAN = _Row(_ID, _ID, _N, scalars.BOOL, compounds.Table(scalars.U16, _DATA, most=1 << 16))
_DESIGN = _Row(_DATA, _N, _N, _N, _N, _DATA, compounds.Table(_TEXT, _DATA, most=1 << 16))


def write(out: bytearray, op: Op, *values: Any) -> None:
    out.append(op)
    _SHAPES[op].pack(values, out)


def read(data: bytes) -> Iterator[tuple[Op, tuple[Any, ...]]]:
    reader = Reader(data, _NO_MAP)
    while reader.left:
        number = reader.take(1)[0]
        if number > Op.WANT:
            raise BadData("a message about the ground holds an unknown operation")
        yield Op(number), _SHAPES[Op(number)].unpack(reader)


def pack_plan(catalog: "Catalog", plan: Plan) -> bytes:
    context = {
        catalog.components.index(type(part)): part._fields.pack(part._read())
        for part in plan.context
        if catalog.options[type(part)].visible_to is Audience.EVERYONE
    }
    out = bytearray()
    _PLAN.pack((plan.id, plan.seed, plan.cell_size, plan.streams, context), out)
    return bytes(out)


def unpack_plan(data: bytes, names: "Mirror") -> Plan:
    id, seed, cell_size, streams, packed = _PLAN.unpack(Reader(data, names))
    classes = names._catalog.components
    if not 4 <= cell_size <= LARGEST_CELL or any(number >= len(classes) for number in packed):
        raise BadData("a map has an impossible plan")
    context = [
        classes[number]._of(names._quota.unpack(classes[number]._fields, Reader(values, names)))
        for number, values in packed.items()
    ]
    return Plan(id, seed, cell_size, streams, tuple(context))


def pack_design(blueprint: Blueprint) -> bytes:
    sheet, out = blueprint.sheet, bytearray()
    scatter = {name: points.tobytes() for name, points in blueprint.scatter.items()}
    place = (sheet.x, sheet.y, *sheet.tiles.shape)
    _DESIGN.pack((blueprint.seen.batch(), *place, sheet.tiles.tobytes(), scatter), out)
    return zlib.compress(out, 1)


def unpack_design(catalog: "Catalog", data: bytes) -> Blueprint:
    try:
        plain = zlib.decompressobj().decompress(data, LARGEST_SERVER_MESSAGE)
        batch, x, y, height, width, raw, strewn = _DESIGN.unpack(Reader(plain, _NO_MAP))
        tiles = np.frombuffer(raw, np.uint16).reshape(height, width)
        scatter = {name: np.frombuffer(one).reshape(-1, 2) for name, one in strewn.items()}
    except (zlib.error, ValueError) as error:
        raise BadData("a cell cannot be read") from error
    if (
        max(tiles.shape) > LARGEST_LEVEL
        or max(abs(x), abs(y)) > 2 * WORLD_REACH
        or (tiles.size and tiles.max() >= len(catalog.tiles))
    ):
        raise BadData("a cell has impossible tiles")
    design = catalog.new_design(batch)
    return Blueprint(design, design, Sheet(x, y, tiles), scatter)
