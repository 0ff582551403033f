"""Tiled's tilesets, and the global ids by which a map or a template names their tiles."""

from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from worldkeep.levels import files
from worldkeep.levels.ground import Integers
from worldkeep.levels.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Tileset, TileType
from worldkeep.levels.nodes import LARGEST_ID, Node, shown
from worldkeep.levels.palette import stated_solid
from worldkeep.levels.reading import Reading
from worldkeep.levels.tiled_properties import class_of, old_properties, properties_of
from worldkeep.limits import MOST_TILESETS

ID_BITS = (1 << 28) - 1  # the rest are flips

# Where a tile object's position lies in it, from its top left.
_ANCHORS = {
    "unspecified": (0.0, 1.0),
    "topleft": (0.0, 0.0),
    "top": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}

Ids = TypeVar("Ids", int, Integers)


def flips_of(gid: Ids) -> Ids:
    flips: Ids = (gid >> 31 & 1) * FLIP_X + (gid >> 30 & 1) * FLIP_Y
    flips += (gid >> 29 & 1) * FLIP_DIAGONAL
    return flips


@dataclass
class Tile:
    size: tuple[int, int]
    kind: str = ""
    has_shapes: bool = False
    properties: dict[str, Any] = field(default_factory=dict)


class Sheet:
    """One tileset."""

    def __init__(self, node: Node, reading: Reading) -> None:
        self.size = node.integer("tilewidth", 0, 0), node.integer("tileheight", 0, 0)
        alignment = node.text("objectalignment", "unspecified")
        if alignment not in _ANCHORS:
            raise node.wrong("objectalignment", f"one of {', '.join(_ANCHORS)}")
        self.anchor = _ANCHORS[alignment]
        # Tiled counts tiles and columns in the image, and writes 0 if it could not open that.
        self._count = node.id("tilecount", LARGEST_ID)
        if not self._count and node.text("image", ""):
            self._count = LARGEST_ID
        self._tiles: dict[int, Tile] = {}
        images, crops = {}, {}
        for number, tile in _numbered(node, "tiles"):
            size = (
                tile.integer("width", tile.integer("imagewidth", self.size[0], 0), 0),
                tile.integer("height", tile.integer("imageheight", self.size[1], 0), 0),
            )
            has_shapes = bool(tile.child("objectgroup").sequence("objects"))
            self._tiles[number] = Tile(size, class_of(tile), has_shapes, properties_of(tile))
            if tile.text("image", ""):
                images[number] = files.image(tile, "image", reading)
                if tile.has("width") or tile.has("imagewidth"):
                    crops[number] = (tile.integer("x", 0), tile.integer("y", 0), *size)
        for number, values in _numbered(node, "tileproperties"):
            types = node.child("tilepropertytypes").child(str(number))
            self._tiles.setdefault(number, Tile(self.size)).properties = old_properties(
                values, types
            )
        margin, spacing = node.integer("margin", 0), node.integer("spacing", 0)
        fitting = (node.integer("imagewidth", 0) - margin + spacing) // max(
            self.size[0] + spacing, 1
        )
        offset = node.child("tileoffset")
        self.art = Tileset(
            node.text("name", "") or "tileset",
            files.image(node, "image", reading) if node.text("image", "") else None,
            *self.size,
            node.integer("columns", 0) or max(fitting, 0),
            margin,
            spacing,
            (offset.integer("x", 0), offset.integer("y", 0)),
            images,
            crops,
        )

    def has(self, number: int) -> bool:
        return number in self._tiles or (number < self._count and not self.art.images)

    def tile(self, number: int) -> Tile:
        return self._tiles.get(number) or Tile(self.size)

    def tile_type(self, number: int) -> TileType:
        tile = self.tile(number)
        stated = stated_solid(tile.properties)
        name = tile.kind.strip() or f"{self.art.name}/{number}"
        return TileType(name, tile.has_shapes if stated is None else stated, None)


def _numbered(node: Node, key: str) -> list[tuple[int, Node]]:
    """Before Tiled 1.2, JSON has an object with the ids as its names."""
    if not isinstance(node.values.get(key), dict):
        return [(tile.id("id"), tile) for tile in node.children(key)]
    tiles = node.child(key)
    return [(node.inner(key, {"id": name}).id("id"), tiles.child(name)) for name in tiles.names()]


class Sheets:
    """The tilesets of one map or template."""

    def __init__(self, entries: list[Node], loaded: dict[Path, Sheet], reading: Reading) -> None:
        if len(entries) > MOST_TILESETS:
            raise entries[-1].error(f"there are more than {MOST_TILESETS:,} tilesets.")
        self._reading = reading
        entries = sorted(entries, key=lambda entry: entry.id("firstgid", 1))
        self._firsts = [entry.id("firstgid", 1) for entry in entries]
        self.all = [self._load(entry, loaded) for entry in entries]

    def _load(self, entry: Node, loaded: dict[Path, Sheet]) -> Sheet:
        if not entry.has("source"):
            return Sheet(entry, self._reading)
        if entry.text("source").startswith((":/", "qrc:/")):
            return Sheet(entry, self._reading)  # built into Tiled, for its automapping rules
        path = files.find(entry, "source", "tileset", self._reading)
        if path not in loaded:
            root = files.load(path, self._reading)
            if root.text("type", "tileset") != "tileset":
                raise entry.error(f"{path} is not a tileset{root.stated_type()}.")
            if not root.has("tilewidth"):
                raise entry.error(f"{path} is not a tileset: it has no 'tilewidth'.")
            loaded[path] = Sheet(root, self._reading)
        return loaded[path]

    def locate(self, gid: int, user: Node) -> tuple[Sheet, int]:
        gid &= ID_BITS
        index = bisect_right(self._firsts, gid) - 1
        if index < 0:
            raise user.error(f"the tile {gid} belongs to no tileset. Add its tileset, or erase it.")
        sheet, number = self.all[index], gid - self._firsts[index]
        if not sheet.has(number):
            self._reading.warn(user, f"the tileset {shown(sheet.art.name)} has no tile {number}.")
        return sheet, number
