"""Turns the levels that a reader made into a `LevelFile`."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from worldkeep.levels.ground import Block
from worldkeep.levels.model import FileLevel, LevelFile, ObjectRef, TileBlock, TileType
from worldkeep.levels.nodes import Node, composed
from worldkeep.levels.reading import Reading
from worldkeep.limits import FARTHEST, MOST_TILE_KINDS


@dataclass
class Draft:
    """A level whose tiles have no final numbers yet, and whose references are unchecked."""

    level: FileLevel
    blocks: list[Block]
    node: Node

    def move(self, x: int, y: int) -> None:
        self.level = replace(self.level, x=self.level.x + x, y=self.level.y + y)


def assemble(root: Node, drafts: list[Draft], reading: Reading) -> LevelFile:
    if not drafts:
        raise root.error("it holds no levels.")
    used = {n for draft in drafts for *_, tiles in draft.blocks for n in np.unique(tiles).tolist()}
    if len(used - {0}) > MOST_TILE_KINDS:
        raise root.error(f"it uses more than {MOST_TILE_KINDS:,} kinds of tile. Split the file.")
    named = reading.palette.named(used - {0})
    final = np.zeros(max(used, default=0) + 1, np.uint16)
    final[[number for number, _ in named]] = np.arange(1, len(named) + 1)
    levels = []
    for draft in drafts:
        level = draft.level
        if max(abs(level.x), abs(level.y)) > FARTHEST:
            raise draft.node.error(f"the level lies more than {FARTHEST} tiles from the origin.")
        blocks = tuple(TileBlock(x, y, final[tiles]) for x, y, tiles in draft.blocks)
        for block in blocks:
            block.tiles.flags.writeable = False
        objects = tuple(
            replace(o, properties=_linked(o.properties, f"object {o.key!r}", draft.node, reading))
            for o in level.objects
        )
        properties = _linked(level.properties, "the level", draft.node, reading)
        levels.append(replace(level, blocks=blocks, objects=objects, properties=properties))
    _warn_of_overlaps(root, levels, reading)
    types = tuple(kind for _, kind in named)
    digest = _digest(levels, types)
    return LevelFile(root.file, tuple(levels), types, tuple(reading.warnings), digest)


def _linked(value: Any, owner: str, level: Node, reading: Reading) -> Any:
    """Also sorts by name, since the order in a file means nothing."""
    if isinstance(value, Mapping):
        names = sorted(value, key=composed)
        return {composed(name): _linked(value[name], owner, level, reading) for name in names}
    if isinstance(value, tuple):
        return tuple(_linked(item, owner, level, reading) for item in value)
    if isinstance(value, ObjectRef) and not reading.is_claimed(value.key):
        cause = f"{owner} refers to {value.key!r}, which does not exist. The reference is empty."
        reading.warn(level, cause)
        return None
    return value


def _warn_of_overlaps(root: Node, levels: list[FileLevel], reading: Reading) -> None:
    boxes = np.array([(a.x, a.y, a.x + a.width, a.y + a.height) for a in levels])
    for index, box in enumerate(boxes):
        earlier = boxes[:index]
        hits = np.flatnonzero(((earlier[:, :2] < box[2:]) & (box[:2] < earlier[:, 2:])).all(axis=1))
        if len(hits):
            names = f"{levels[hits[0]].name!r} and {levels[index].name!r}"
            reading.warn(root, f"the levels {names} overlap.")


def _digest(levels: list[FileLevel], types: tuple[TileType, ...]) -> str:
    digest = hashlib.sha256()

    def add(*values: object) -> None:
        digest.update(json.dumps(values, default=lambda ref: {"\0ref": ref.key}).encode())

    add(*((kind.name, kind.solid, kind.colour) for kind in types))
    for level in levels:
        # A lone map is named after its file, and a file's name is not its content.
        name = level.name if len(levels) > 1 else ""
        add(name, level.x, level.y, level.width, level.height, level.properties)
        for block in level.blocks:
            add(block.x, block.y, block.tiles.shape)
            digest.update(block.tiles.astype("<u2").tobytes())
        for o in level.objects:
            add(o.key, o.name, o.kind, o.layer, o.x, o.y, o.width, o.height, o.yaw, o.properties)
    return digest.hexdigest()
