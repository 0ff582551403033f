"""Tiled's objects, with what they inherit from templates and tiles."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worldkeep.levels import files
from worldkeep.levels.geometry import Frame, Point, turned, yaw_of
from worldkeep.levels.model import LevelObject
from worldkeep.levels.nodes import Node
from worldkeep.levels.reading import Reading
from worldkeep.levels.tiled_properties import class_of, overlaid, prefixed, properties_of
from worldkeep.levels.tiled_tilesets import ID_BITS, Sheet, Sheets, flips_of
from worldkeep.limits import DEEPEST_NESTING

Source = tuple[Node, Sheets]  # an object, and the tilesets that its gid counts in


class Library:
    """The tilesets and templates in files of their own, each read once."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._sheets: dict[Path, Sheet] = {}
        self._templates: dict[tuple[Path, str], tuple[Path, Source]] = {}

    def sheets(self, entries: list[Node]) -> Sheets:
        return Sheets(entries, self._sheets, self.reading)

    def lineage(self, source: Source) -> list[Source]:
        """The object, its template, and any template of that."""
        sources = [source]
        seen: set[Path] = set()
        while (node := sources[-1][0]).text("template", ""):
            path, template = self._template(node)
            if path in seen:
                raise node.error(f"the template {path.name!r} is, in the end, its own template.")
            if len(seen) == DEEPEST_NESTING:
                raise node.error(f"templates are nested more than {DEEPEST_NESTING} deep.")
            seen.add(path)
            sources.append(template)
        return sources

    def _template(self, user: Node) -> tuple[Path, Source]:
        key = user.file, user.text("template")
        if key not in self._templates:
            path = files.find(user, "template", "template", self.reading)
            root = files.load(path, self.reading)
            if not root.has("object"):
                raise user.error(f"{path} is not a template: it holds no object.")
            sheets = self.sheets([root.child("tileset")] if root.has("tileset") else [])
            self._templates[key] = path.resolve(), (root.child("object"), sheets)
        return self._templates[key]


@dataclass(frozen=True)
class Shape:
    """An object, in the map's pixels."""

    node: Node
    name: str
    kind: str
    layer: str
    centre: Point
    size: Point
    rotation: float
    opacity: float  # 0 if it is hidden
    points: list[Point]
    properties: dict[str, Any]
    tile: tuple[Sheet, int, int] | None  # with its number and flips

    def in_metres(self, number: int, prefix: str, frame: Frame) -> LevelObject:
        properties = prefixed(self.properties, prefix)
        if self.points:
            properties.setdefault("points", tuple(map(frame.point, self.points)))
        return LevelObject(
            f"{prefix}{number}",
            self.name,
            self.kind,
            self.layer,
            *frame.point(self.centre),
            *frame.size(self.size),
            yaw_of(self.rotation),
            properties,
        )


def shape_of(sources: list[Source], layer: str, offset: Point) -> Shape:
    node = sources[0][0]

    def stating(*keys: str) -> Source:
        return next((s for s in sources if any(map(s[0].has, keys))), sources[0])

    kind = next(filter(None, (class_of(source) for source, _ in sources)), "")
    width, height = (stating(key)[0].number(key, 0) for key in ("width", "height"))
    properties: dict[str, Any] = {}
    anchor, drawn = (0.0, 0.0), None
    owner, sheets = stating("gid")
    if (gid := owner.id("gid", 0)) & ID_BITS:
        sheet, number = sheets.locate(gid, owner)
        tile = sheet.tile(number)
        kind, properties, anchor = kind or tile.kind, tile.properties, sheet.anchor
        width, height = width or tile.size[0], height or tile.size[1]  # old files state no size
        drawn = sheet, number, flips_of(gid)
    for source, _ in reversed(sources):
        properties = overlaid(properties, properties_of(source))
    if (label := stating("text")[0]).has("text"):
        properties.setdefault("text", label.child("text").long_text("text", ""))

    outline = stating("polygon", "polyline")[0]
    corners = outline.children("polygon" if outline.has("polygon") else "polyline")
    points = [(corner.number("x"), corner.number("y")) for corner in corners]
    middle = (0.5 - anchor[0]) * width, (0.5 - anchor[1]) * height
    if points:
        xs, ys = zip(*points, strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        middle = min(xs) + width / 2, min(ys) + height / 2
    rotation = stating("rotation")[0].number("rotation", 0)
    x, y = node.number("x", 0) + offset[0], node.number("y", 0) + offset[1]
    centre, *points = [(x + dx, y + dy) for dx, dy in turned([middle, *points], rotation)]
    name = stating("name")[0].text("name", "")
    opacity = min(max(stating("opacity")[0].number("opacity", 1), 0.0), 1.0)
    opacity *= stating("visible")[0].flag("visible", True)
    size = width, height
    return Shape(
        node, name, kind, layer, centre, size, rotation, opacity, points, properties, drawn
    )
