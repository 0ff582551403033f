"""Reads the files of the level editors Tiled and LDtk. docs/level-files.md has the conventions."""

import os
from pathlib import Path

from worldkeep.levels import files
from worldkeep.levels.assembly import Draft, assemble
from worldkeep.levels.ldtk_project import read_project
from worldkeep.levels.model import FileLevel, LevelFile, LevelObject, ObjectRef, TileBlock, TileType
from worldkeep.levels.nodes import Node, shown
from worldkeep.levels.reading import Reading
from worldkeep.levels.tiled_map import TiledMap
from worldkeep.levels.tiled_objects import Library
from worldkeep.levels.tiled_world import is_map, read_world, stem_of

__all__ = ["FileLevel", "LevelFile", "LevelObject", "ObjectRef", "TileBlock", "TileType", "read"]


def read(path: str | os.PathLike[str]) -> LevelFile:
    """Reads a Tiled map or world, or an LDtk project. Raises `LevelFileError` if it cannot."""
    reading = Reading()
    root = files.load(Path(path), reading)
    return assemble(root, _drafts(root, reading), reading)


def _drafts(root: Node, reading: Reading) -> list[Draft]:
    if root.has("defs"):
        return read_project(root, reading)
    if root.has("layerInstances"):
        raise root.error("this is one level of an LDtk project. Name the project's .ldtk file.")
    if root.has("maps") or root.has("patterns") or root.text("type", "") == "world":
        return read_world(root, reading)
    if is_map(root):
        return [TiledMap(root, Library(reading)).draft(stem_of(root.file.name), "")]
    found = f" It is of the type {shown(root.text('type'))}." if root.has("type") else ""
    raise root.error(f"this is not a Tiled map, a Tiled world or an LDtk project.{found}")
