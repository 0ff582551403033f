"""Reads one Tiled map."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from worldkeep.levels.assembly import Draft
from worldkeep.levels.geometry import Frame, Point, nearest
from worldkeep.levels.ground import Integers, Role, Stroke, flatten
from worldkeep.levels.model import ART_TILE, Art, ArtLayer, FileLevel, LevelObject, Sprite
from worldkeep.levels.nodes import Node, shown
from worldkeep.levels.palette import is_named_solid, stated_solid
from worldkeep.levels.tiled_data import tiles_of
from worldkeep.levels.tiled_objects import Library, Shape, shape_of
from worldkeep.levels.tiled_properties import prefixed, properties_of
from worldkeep.levels.tiled_tilesets import ID_BITS, Sheet, flips_of
from worldkeep.limits import FARTHEST


@dataclass(frozen=True)
class _Layer:
    """A layer, with what it inherits from its groups."""

    node: Node
    name: str = ""
    offset: Point = (0.0, 0.0)  # pixels
    visible: bool = True
    opacity: float = 1.0
    solid: bool | None = None


class TiledMap:
    def __init__(self, root: Node, library: Library) -> None:
        self._root, self._library, self._reading = root, library, library.reading
        self._reading.spend(root, 1, "levels")
        orientation = root.text("orientation", "orthogonal")
        if orientation != "orthogonal":
            raise root.error(
                f"the map's orientation is {shown(orientation)}, which is not supported. "
                "Only orthogonal maps are."
            )
        self.tile_size = root.integer("tilewidth", least=1), root.integer("tileheight", least=1)
        self._sheets = library.sheets(list(root.children("tilesets")))
        self._art_index = {sheet: n for n, sheet in enumerate(dict.fromkeys(self._sheets.all))}
        infinite = root.flag("infinite", False)
        size = (
            (0, 0)
            if infinite
            else (root.integer("width", least=1), root.integer("height", least=1))
        )
        self._tiles: list[tuple[_Layer, Integers]] = []
        self._shapes: list[Shape] = []
        self._opacities: list[float] = []  # of each shape
        for layer in self._layers(_Layer(root)):
            self._collect(layer, size)
        # In tiles from the map's own origin, with y down.
        self.left, self.top, self._width, self._height = (
            self._extent() if infinite else (0, 0, *size)
        )
        self.bottom = self.top + self._height

    def _layers(self, group: _Layer) -> Iterator[_Layer]:
        for node in group.node.children("layers"):
            name = node.text("name", "")
            solid = stated_solid(properties_of(node))
            if solid is None:
                solid = True if is_named_solid(name) else group.solid
            x, y = (
                inherited + node.number(f"offset{axis}", 0) + node.number(axis, 0) * tile
                for axis, inherited, tile in zip("xy", group.offset, self.tile_size, strict=True)
            )
            visible = node.flag("visible", True) and group.visible
            opacity = min(max(node.number("opacity", 1), 0.0), 1.0) * group.opacity
            layer = _Layer(node, name, (x, y), visible, opacity, solid)
            yield from self._layers(layer) if node.text("type") == "group" else [layer]

    def _collect(self, layer: _Layer, size: tuple[int, int]) -> None:
        match layer.node.text("type"):
            case "tilelayer":
                tiles = tiles_of(layer.node, size, self._reading)
                self._tiles.append((layer, tiles[tiles[:, 2] & ID_BITS > 0]))
            case "objectgroup":
                self._reading.spend(layer.node, len(layer.node.sequence("objects")), "objects")
                for node in layer.node.children("objects"):
                    lineage = self._library.lineage((node, self._sheets))
                    shape = shape_of(lineage, layer.name, layer.offset)
                    if len(lineage) > 1 or shape.tile:
                        self._reading.count_copy(node, (shape.properties, shape.points))
                    self._shapes.append(shape)
                    self._opacities.append(layer.opacity * shape.opacity if layer.visible else 0.0)
            case "imagelayer":
                self._reading.warn(layer.node, f"the image layer {shown(layer.name)} is left out.")
            case other:
                raise layer.node.error(f"the type of layer {shown(other)} is not known.")

    def _shift(self, layer: _Layer) -> tuple[int, int]:
        (x, y), (width, height) = layer.offset, self.tile_size
        return nearest(x / width), nearest(y / height)

    def _extent(self) -> tuple[int, int, int, int]:
        """An infinite map is as large as its tiles and the centres of its objects need."""
        width, height = self.tile_size
        cells = [
            (math.floor(shape.centre[0] / width), math.ceil(shape.centre[1] / height) - 1)
            for shape in self._shapes
        ]
        for layer, tiles in self._tiles:
            if len(tiles):
                x, y = self._shift(layer)
                for column, row, _ in (tiles.min(axis=0).tolist(), tiles.max(axis=0).tolist()):
                    cells.append((column + x, row + y))
        xs, ys = zip(*cells or [(0, 0)], strict=True)
        if max(map(abs, xs + ys)) > FARTHEST:
            raise self._root.error(f"the map reaches more than {FARTHEST} tiles from its origin.")
        return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1

    def draft(self, name: str, prefix: str) -> Draft:
        strokes, pictures = [], []
        for layer, tiles in self._tiles:
            gids, which = np.unique(tiles[:, 2] & ID_BITS, return_inverse=True)
            located = [self._sheets.locate(gid, layer.node) for gid in gids.tolist()]
            strokes.append(self._stroke(layer, tiles, located, which))
            if layer.visible:
                pictures.append(self._picture(layer, tiles, located, which))
        blocks = flatten(strokes, self._width, self._height, self._root, self._reading)
        objects, sprites = self._objects(prefix)
        tilesets = tuple(sheet.art for sheet in self._art_index)
        art = Art(self.tile_size, tilesets, tuple(pictures), sprites)
        properties = prefixed(properties_of(self._root), prefix)
        level = FileLevel(name, 0, 0, self._width, self._height, (), objects, properties, art)
        return Draft(level, blocks, self._root)

    def _stroke(
        self, layer: _Layer, tiles: Integers, located: list[tuple[Sheet, int]], which: Integers
    ) -> Stroke:
        kinds, solid = [], []
        for sheet, number in located:
            kind = sheet.tile_type(number)
            kinds.append(self._reading.palette.number(kind))
            is_open = False in (layer.solid, stated_solid(sheet.tile(number).properties))
            solid.append(not is_open and (kind.solid or bool(layer.solid)))
        x, y = self._shift(layer)
        return Stroke(
            tiles[:, 0] + (x - self.left),
            (self.bottom - 1 - y) - tiles[:, 1],
            np.array(kinds, np.int64)[which],
            np.array(solid, np.bool_)[which],
            Role.PICTURE if layer.visible else Role.HIDDEN,
        )

    def _picture(
        self, layer: _Layer, tiles: Integers, located: list[tuple[Sheet, int]], which: Integers
    ) -> ArtLayer:
        drawn = np.zeros(len(tiles), ART_TILE)
        drawn["x"] = tiles[:, 0] - self.left + layer.offset[0] / self.tile_size[0]
        drawn["y"] = self.bottom - 1 - tiles[:, 1] - layer.offset[1] / self.tile_size[1]
        drawn["tileset"] = np.array([self._art_index[sheet] for sheet, _ in located])[which]
        drawn["tile"] = np.array([number for _, number in located])[which]
        drawn["flips"] = flips_of(tiles[:, 2])
        return ArtLayer(layer.name, layer.opacity, drawn)

    def _objects(self, prefix: str) -> tuple[tuple[LevelObject, ...], dict[str, Sprite]]:
        width, height = self.tile_size
        frame = Frame(self.left * width, self.bottom * height, width, height)
        numbers = [shape.node.id("id", 0) for shape in self._shapes]
        if 0 in numbers:
            self._reading.warn(
                self._root,
                f"objects without an id are numbered in their order: {numbers.count(0)}. "
                "Save the map in a newer Tiled, or adding one will change the keys of others.",
            )
        last = max(numbers, default=0)
        objects, sprites = [], {}
        for shape, number, opacity in zip(self._shapes, numbers, self._opacities, strict=True):
            last += number == 0
            placed = shape.in_metres(number or last, prefix, frame)
            self._reading.claim(shape.node, placed.key)
            objects.append(placed)
            if shape.tile:
                sheet, tile, flips = shape.tile
                index = self._art_index.setdefault(sheet, len(self._art_index))
                sprites[placed.key] = Sprite(index, tile, flips, opacity)
        return tuple(objects), sprites
