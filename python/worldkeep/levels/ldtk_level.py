"""Reads one level of an LDtk project."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldkeep.levels import model
from worldkeep.levels.assembly import Draft
from worldkeep.levels.geometry import Frame, Point
from worldkeep.levels.ground import Integers, Role, Stroke, flatten
from worldkeep.levels.ldtk_definitions import Definitions
from worldkeep.levels.model import Art, ArtLayer, FileLevel, LevelObject, ObjectRef, TileType
from worldkeep.levels.nodes import LARGEST_INTEGER, Node, shown
from worldkeep.levels.palette import is_named_solid
from worldkeep.levels.reading import Reading


class LdtkLevel:
    def __init__(self, node: Node, name: str, definitions: Definitions, reading: Reading) -> None:
        self._node, self._name, self._defs, self._reading = node, name, definitions, reading
        self._metre = metre = definitions.metre
        self._width = -(-node.integer("pxWid", least=1) // metre)
        self._height = -(-node.integer("pxHei", least=1) // metre)
        self._frame = Frame(0, self._height * metre, metre, metre)
        self._strokes: list[Stroke] = []
        self._pictures: list[ArtLayer] = []
        self._objects: list[LevelObject] = []
        self._sprites: dict[str, model.Sprite] = {}

    def draft(self) -> Draft:
        for layer in reversed(list(self._node.children("layerInstances"))):  # the top one is first
            match layer.text("__type"):
                case "Entities":
                    self._reading.spend(layer, len(layer.sequence("entityInstances")), "objects")
                    for index, entity in enumerate(layer.children("entityInstances")):
                        self._entity(entity, index, layer)
                case "IntGrid":
                    self._values(layer)
                    self._tiles(layer, "autoLayerTiles", Role.DECORATION, solid=False)
                case "AutoLayer":
                    solid = is_named_solid(layer.text("__identifier"))
                    self._tiles(layer, "autoLayerTiles", Role.DECORATION, solid)
                case "Tiles":
                    solid = is_named_solid(layer.text("__identifier"))
                    self._tiles(layer, "gridTiles", Role.PICTURE, solid)
                case other:
                    raise layer.error(f"the type of layer {shown(other)} is not known.")
        blocks = flatten(self._strokes, self._width, self._height, self._node, self._reading)
        tilesets = tuple(atlas.art for atlas in self._defs.atlases.values())
        art = Art((self._metre, self._metre), tilesets, tuple(self._pictures), self._sprites)
        fields = self._fields(self._node, self._metre, (0, 0))
        objects = tuple(self._objects)
        level = FileLevel(self._name, 0, 0, self._width, self._height, (), objects, fields, art)
        return Draft(level, blocks, self._node)

    def _values(self, layer: Node) -> None:
        columns, rows = layer.integer("__cWid", least=0), layer.integer("__cHei", least=0)
        self._reading.spend(layer, columns * rows, "tiles in layers")
        if layer.has("intGrid") and not layer.has("intGridCsv"):  # before LDtk 0.8, from 0
            values = np.zeros(columns * rows, np.int64)
            for cell in layer.children("intGrid"):
                values[cell.integer("coordId", None, 0, len(values) - 1)] = cell.id("v") + 1
        else:
            values = layer.ids("intGridCsv", layer.sequence("intGridCsv"))
        if len(values) != columns * rows:
            raise layer.error(
                f"'intGridCsv' has {len(values)} values where {columns} x {rows} need "
                f"{columns * rows}."
            )
        filled = np.flatnonzero(values)
        used, which = np.unique(values[filled], return_inverse=True)
        defined, name = self._defs.values_of(layer), layer.text("__identifier")
        for value in used.tolist():
            if value not in defined:
                self._reading.warn(layer, f"the layer {shown(name)} defines no value {value}.")
                defined[value] = TileType(f"{name}/{value}", is_named_solid(name), None)
        row, column = np.divmod(filled, max(columns, 1))
        pixels = np.column_stack([column, row]) * layer.integer("__gridSize", least=1)
        kinds = [defined[value] for value in used.tolist()]
        self._stroke(layer, pixels, kinds, which, Role.VALUE, solid=False)

    def _tiles(self, layer: Node, key: str, role: Role, solid: bool) -> None:
        tiles = list(layer.children(key))
        if not tiles:
            return
        self._reading.spend(layer, len(tiles), "tiles in layers")
        definition = self._defs.layers.get(layer.id("layerDefUid", 0), layer)
        named = [(layer, "__tilesetDefUid"), (definition, "tilesetDefUid")]
        named.append((definition, "autoTilesetDefUid"))
        uid = next((node.id(name) for node, name in named if node.has(name)), None)
        if uid is None or uid not in self._defs.atlases:
            raise layer.error(f"the layer has tiles, but the project has no tileset {uid}.")
        atlas = self._defs.atlases[uid]
        pixels = np.array([tile.pair("px") for tile in tiles]).astype(np.int64)
        numbers = np.array([atlas.number_of(tile) for tile in tiles], np.int64)
        used, which = np.unique(numbers, return_inverse=True)
        self._stroke(layer, pixels, list(map(atlas.tile_type, used.tolist())), which, role, solid)
        if layer.flag("visible", True):
            x, y = _offset(layer)
            drawn = np.zeros(len(tiles), model.ART_TILE)
            drawn["x"] = (pixels[:, 0] + x) / self._metre
            drawn["y"] = self._height - (pixels[:, 1] + y + atlas.art.tile_height) / self._metre
            drawn["tileset"], drawn["tile"] = atlas.index, numbers
            drawn["flips"] = [tile.integer("f", 0, 0, 3) for tile in tiles]
            opacity = min(max(layer.number("__opacity", 1), 0.0), 1.0)
            self._pictures.append(ArtLayer(layer.text("__identifier"), opacity, drawn))

    def _stroke(
        self,
        layer: Node,
        pixels: Integers,
        kinds: list[TileType],
        which: Integers,
        role: Role,
        solid: bool,
    ) -> None:
        grid, metre = layer.integer("__gridSize", least=1), self._metre
        if grid != metre and len(pixels):
            self._reading.warn(
                layer,
                f"the layer {shown(layer.text('__identifier'))} has a grid of {grid} pixels, "
                f"and is fitted to metres of {metre}.",
            )
        corners = pixels + _offset(layer)
        if grid <= metre:  # a tile takes the metre that holds its centre
            source, cells = np.arange(len(corners)), (2 * corners + grid) // (2 * metre)
        else:
            source, cells = self._covered(layer, corners, grid)
        numbers = np.array([self._reading.palette.number(kind) for kind in kinds], np.int64)
        blocking: NDArray[np.bool_] = np.array([solid or kind.solid for kind in kinds], np.bool_)
        x, y, which = cells[:, 0], self._height - 1 - cells[:, 1], which[source]
        role = role if layer.flag("visible", True) else Role.HIDDEN
        self._strokes.append(Stroke(x, y, numbers[which], blocking[which], role))

    def _covered(self, layer: Node, corners: Integers, grid: int) -> tuple[Integers, Integers]:
        """Large tiles take each metre whose centre they hold. Gives each metre's tile too."""
        metre = self._metre
        span = -(-grid // metre) if len(corners) else 0
        self._reading.spend(layer, len(corners) * span * span, "tiles in layers")
        first, end = ((2 * edge + metre) // (2 * metre) for edge in (corners, corners + grid))
        cells = first[:, None] + np.indices((span, span)).reshape(2, span * span).T
        inside = (cells < end[:, None]).all(axis=2)
        return np.nonzero(inside)[0], cells[inside]

    def _entity(self, node: Node, index: int, layer: Node) -> None:
        layer_name, offset = layer.text("__identifier"), _offset(layer)
        key = node.text("iid", "")
        if not key:
            key = f"{self._name}/{layer_name}/{index + 1}"
            self._reading.warn(
                layer,
                "entities without an iid are numbered in their order. Save the project in a "
                "newer LDtk, or removing one will change the keys of others.",
            )
        self._reading.claim(node, key)
        definition = self._defs.entities.get(node.id("defUid", 0), node)  # old files rely on it
        size = tuple(node.number(s, definition.number(s, self._metre)) for s in ("width", "height"))
        pivot = node.pair(
            "__pivot", (definition.number("pivotX", 0), definition.number("pivotY", 0))
        )
        x, y = (node.pair("px")[n] + offset[n] + (0.5 - pivot[n]) * size[n] for n in (0, 1))
        fields = self._fields(node, layer.integer("__gridSize", least=1), offset)
        name = fields.get("name", fields.get("Name"))
        self._objects.append(
            LevelObject(
                key,
                name if isinstance(name, str) else "",
                node.text("__identifier"),
                layer_name,
                *self._frame.point((x, y)),
                *self._frame.size((size[0], size[1])),
                0.0,
                fields,
            )
        )
        rect = node.child("__tile")
        if rect.has("x") and (atlas := self._defs.atlases.get(rect.id("tilesetUid"))):
            corner = rect.inner("x", {"src": [rect.integer("x"), rect.integer("y")]})
            side = atlas.art.tile_width
            sides = rect.integer("w", side), rect.integer("h", side)
            crop = None if sides == (side, side) else (rect.integer("x"), rect.integer("y"), *sides)
            opacity = float(layer.flag("visible", True))
            self._sprites[key] = model.Sprite(
                atlas.index, atlas.number_of(corner), 0, opacity, crop
            )

    def _fields(self, owner: Node, grid: int, offset: Point) -> dict[str, Any]:
        return {
            field.text("__identifier"): self._value(
                field, "__value", field.text("__type"), grid, offset
            )
            for field in owner.children("fieldInstances")
        }

    def _value(self, node: Node, key: str, kind: str, grid: int, offset: Point) -> Any:
        if not node.has(key):
            return None
        if kind.startswith("Array<"):
            return tuple(self._value(i, "value", kind[6:-1], grid, offset) for i in node.items(key))
        match kind:
            case "Int":
                return node.integer(key, None, -LARGEST_INTEGER, LARGEST_INTEGER)
            case "Float":
                return node.number(key, most=math.inf)
            case "Bool":
                return node.flag(key)
            case "FilePath":
                return node.text(key).replace("\\", "/")
            case "EntityRef":
                return ObjectRef(node.child(key).text("entityIid"))
            case "Point":
                x, y = (node.child(key).integer(axis) + 0.5 for axis in ("cx", "cy"))
                return self._frame.point((x * grid + offset[0], y * grid + offset[1]))
        is_text = kind in ("String", "Multilines", "Color") or "Enum." in kind
        if is_text and isinstance(number := node.values[key], float):
            raise node.error(
                f"the text is the number {number}, which is how LDtk saves a text like "
                f"'{number:g}f'. Spell it another way, such as '{number:g}F'."
            )
        return node.long_text(key) if is_text else node.plain(key)


def _offset(layer: Node) -> tuple[int, int]:
    return (
        layer.integer("__pxTotalOffsetX", layer.integer("pxOffsetX", 0)),
        layer.integer("__pxTotalOffsetY", layer.integer("pxOffsetY", 0)),
    )
