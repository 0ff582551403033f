"""Reads a Tiled world: maps that are listed, or found by a pattern, each at its place."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from worldkeep.levels import files
from worldkeep.levels.assembly import Draft
from worldkeep.levels.geometry import nearest
from worldkeep.levels.nodes import Node, composed, shown
from worldkeep.levels.reading import Reading
from worldkeep.levels.tiled_map import TiledMap
from worldkeep.levels.tiled_objects import Library


class _Entry(NamedTuple):
    node: Node
    path: Path
    written: PurePosixPath
    x: int  # pixels, with y down
    y: int


def is_map(root: Node) -> bool:
    """Old JSON states no type."""
    return root.text("type", "map" if root.has("layers") else "") == "map"


def stem_of(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return composed(PurePosixPath(name).stem).encode(errors="replace").decode()


def read_world(root: Node, reading: Reading) -> list[Draft]:
    entries = _entries(root, reading)
    stems = Counter(stem_of(entry.written.name) for entry in entries)
    library, drafts, scale = Library(reading), [], None
    for entry in entries:
        node = files.load(entry.path, reading)
        if not is_map(node):
            raise entry.node.error(f"{entry.path} is not a Tiled map{node.stated_type()}.")
        tiled = TiledMap(node, library)
        name = stem_of(entry.written.name)
        if stems[name] > 1:
            name = composed(str(entry.written))
        scale = scale or tiled.tile_size
        if tiled.tile_size != scale:
            cause = f"the tiles of {name!r} differ in size from the first map's. Each is a metre."
            reading.warn(entry.node, cause)
        if entry.x % scale[0] or entry.y % scale[1]:
            reading.warn(entry.node, f"{name!r} lies between tiles, and is moved to the nearest.")
        draft = tiled.draft(name, f"{name}/")
        x, y = nearest(entry.x / scale[0]), nearest(entry.y / scale[1])
        draft.move(x + tiled.left, -(y + tiled.bottom))
        drafts.append(draft)
    return drafts


def _entries(root: Node, reading: Reading) -> list[_Entry]:
    entries: dict[Path, _Entry] = {}
    for node in root.children("maps"):
        path = files.find(node, "fileName", "map", reading)
        written = PurePosixPath(node.text("fileName").replace("\\", "/"))
        if path.resolve() in entries:
            raise node.error(f"the map {str(written)!r} is listed twice. Remove one, or copy it.")
        x, y = node.integer("x", 0), node.integer("y", 0)
        entries[path.resolve()] = _Entry(node, path, written, x, y)
    for node in root.children("patterns"):
        matches = list(_matches(node))
        if not matches:
            reading.warn(node, f"no file matches {shown(node.text('regexp'))}.")
        for entry in matches:
            entries.setdefault(entry.path.resolve(), entry)
    return list(entries.values())


def _matches(node: Node) -> Iterator[_Entry]:
    try:
        # Qt spells a named group without the P.
        pattern = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", node.text("regexp")))
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise node.error(f"'regexp' is not a regular expression: {error}.") from error
    if pattern.groups != 2:
        raise node.error(f"'regexp' must capture two numbers, x and y, not {pattern.groups}.")
    folder = node.file.parent
    try:
        names = sorted((composed(name), name) for name in os.listdir(folder))
    except OSError as error:
        raise node.error(f"the folder {folder} cannot be listed: {error.strerror}.") from error
    for name, on_disk in names:
        if (found := pattern.search(name)) and os.path.isfile(folder / on_disk):
            place = node.inner(f"regexp on {name!r}", {"x": found[1], "y": found[2]})
            x = place.integer("x") * node.integer("multiplierX", 1) + node.integer("offsetX", 0)
            y = place.integer("y") * node.integer("multiplierY", 1) + node.integer("offsetY", 0)
            yield _Entry(node, folder / on_disk, PurePosixPath(name), x, y)
