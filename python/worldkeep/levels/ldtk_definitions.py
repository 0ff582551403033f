"""What the levels of an LDtk project share: tilesets, IntGrid values and the size of a metre."""

import re

from worldkeep.levels import files
from worldkeep.levels.model import Tileset, TileType
from worldkeep.levels.nodes import Node
from worldkeep.levels.palette import is_named_solid
from worldkeep.levels.reading import Reading
from worldkeep.limits import MOST_TILESETS


class Atlas:
    """One tileset."""

    def __init__(self, node: Node, index: int, reading: Reading) -> None:
        self.index = index
        size = node.integer("tileGridSize", least=1)
        margin, spacing = node.integer("padding", 0, 0), node.integer("spacing", 0, 0)
        fitting = -((2 * margin - node.integer("pxWid", 0)) // (size + spacing))
        columns = node.integer("__cWid", max(fitting, 0), 0)
        image = files.image(node, "relPath", reading) if node.text("relPath", "") else None
        self.art = Tileset(node.text("identifier"), image, size, size, columns, margin, spacing)
        self._averages = node.child("cachedPixelData").long_text("averageColors", "")
        self._solid = {
            number
            for tag in node.children("enumTags")
            if is_named_solid(tag.text("enumValueId", ""))
            for number in tag.ids("tileIds", tag.sequence("tileIds")).tolist()
        }

    def number_of(self, tile: Node) -> int:
        if tile.has("t"):
            return tile.id("t")
        step = self.art.tile_width + self.art.spacing  # before LDtk 0.6
        column, row = (int(max(pixel - self.art.margin, 0)) // step for pixel in tile.pair("src"))
        return tile.inner("src", {"tile": row * self.art.columns + column}).id("tile")

    def tile_type(self, number: int) -> TileType:
        argb = self._averages[4 * number : 4 * number + 4]  # a hex digit each
        colour = None
        if re.fullmatch("[0-9a-fA-F]{4}", argb) and argb != "0000":
            colour = 17 * int(argb[1], 16), 17 * int(argb[2], 16), 17 * int(argb[3], 16)
        return TileType(f"{self.art.name}/{number}", number in self._solid, colour)


class Definitions:
    def __init__(self, root: Node, reading: Reading) -> None:
        defs = root.child("defs")
        if len(defs.sequence("tilesets")) > MOST_TILESETS:
            raise defs.error(f"there are more than {MOST_TILESETS:,} tilesets.")
        tilesets = {node.id("uid"): node for node in defs.children("tilesets")}
        self.atlases = {
            uid: Atlas(node, n, reading) for n, (uid, node) in enumerate(tilesets.items())
        }
        self.layers = {node.id("uid"): node for node in defs.children("layers")}
        self.entities = {node.id("uid"): node for node in defs.children("entities")}
        default = root.integer("defaultGridSize", 16, 1)
        grids = {
            layer.integer("gridSize", default, 1)
            for layer in self.layers.values()
            if layer.text("__type", "") != "Entities"
        }
        self.metre = default if default in grids or not grids else min(grids)  # pixels

    def values_of(self, layer: Node) -> dict[int, TileType]:
        """What the numbers in an IntGrid layer stand for."""
        uid = layer.id("layerDefUid")
        if uid not in self.layers:
            raise layer.error(f"the project defines no layer with the uid {uid}.")
        layer_name, values = layer.text("__identifier"), {}
        for index, node in enumerate(self.layers[uid].children("intGridValues"), 1):
            value, name = node.id("value", index), node.text("identifier", "")
            solid = is_named_solid(name) or is_named_solid(layer_name)
            values[value] = TileType(name or f"{layer_name}/{value}", solid, _colour(node))
        return values


def _colour(node: Node) -> tuple[int, int, int] | None:
    if not node.has("color"):
        return None
    if not re.fullmatch("#[0-9a-fA-F]{6}", node.text("color")):
        raise node.wrong("color", "of the form #rrggbb")
    red, green, blue = bytes.fromhex(node.text("color")[1:])
    return red, green, blue
