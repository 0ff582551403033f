"""Reads an LDtk project, and lays its levels out in one plane."""

from collections import Counter

from worldkeep.levels import files
from worldkeep.levels.assembly import Draft
from worldkeep.levels.geometry import nearest
from worldkeep.levels.ldtk_definitions import Definitions
from worldkeep.levels.ldtk_level import LdtkLevel
from worldkeep.levels.model import FileLevel
from worldkeep.levels.nodes import Node, shown
from worldkeep.levels.reading import Reading

_LAYOUTS = ("Free", "GridVania", "LinearHorizontal", "LinearVertical")
_GAP = 16  # metres between worlds or depths that had to be moved apart


def read_project(root: Node, reading: Reading) -> list[Draft]:
    definitions = Definitions(root, reading)
    worlds = list(root.children("worlds"))
    if root.sequence("levels"):
        worlds.insert(0, root)
    uses = Counter(node.text("identifier") for w in worlds for node in w.children("levels"))
    drafts: dict[str, Draft] = {}
    planes: dict[tuple[int, int], list[Draft]] = {}  # by world and depth
    for index, world in enumerate(worlds):
        # Before LDtk 0.6 there were no layouts, and no positions.
        layout = world.text("worldLayout", "LinearHorizontal")
        if layout not in _LAYOUTS:
            raise world.wrong("worldLayout", f"one of {', '.join(_LAYOUTS)}")
        along = 0
        for node in world.children("levels"):
            reading.spend(node, 1, "levels")
            name = node.text("identifier")
            if uses[name] > 1 and world is not root:
                name = f"{world.text('identifier')}/{name}"
            if name in drafts:
                raise node.error(f"two levels are called {shown(name)}. Rename one.")
            draft = LdtkLevel(_content(node, reading), name, definitions, reading).draft()
            if layout == "LinearHorizontal":
                x, y, along = along, 0, along + draft.level.width
            elif layout == "LinearVertical":
                x, y, along = 0, along, along + draft.level.height
            else:
                x, y = _top_left(node, definitions.metre, reading)
            draft.move(x, -(y + draft.level.height))
            drafts[name] = draft
            planes.setdefault((index, node.integer("worldDepth", 0)), []).append(draft)
    # Each world's depth 0 comes first, so it is the one that stays.
    order = sorted(planes, key=lambda plane: (plane[0], abs(plane[1]), plane[1]))
    _move_apart([planes[plane] for plane in order], reading)
    return list(drafts.values())


def _content(node: Node, reading: Reading) -> Node:
    if node.has("layerInstances"):
        return node
    if not node.has("externalRelPath"):
        raise node.error("the level has neither 'layerInstances' nor 'externalRelPath'.")
    content = files.load(files.find(node, "externalRelPath", "level file", reading), reading)
    if not content.has("layerInstances"):
        raise node.error(f"{content.file} is not an LDtk level: it has no 'layerInstances'.")
    return content


def _top_left(node: Node, metre: int, reading: Reading) -> tuple[int, int]:
    x, y = node.integer("worldX"), node.integer("worldY")
    if x % metre or y % metre:
        name = shown(node.text("identifier"))
        reading.warn(node, f"{name} lies between tiles, and is moved to the nearest.")
    return nearest(x / metre), nearest(y / metre)


def _move_apart(planes: list[list[Draft]], reading: Reading) -> None:
    placed: list[FileLevel] = []
    for plane in planes:
        if any(_overlap(draft.level, other) for draft in plane for other in placed):
            east = max(level.x + level.width for level in placed)
            shift = east + _GAP - min(draft.level.x for draft in plane)
            for draft in plane:
                draft.move(shift, 0)
            reading.warn(
                plane[0].node,
                f"the world or depth of {shown(plane[0].level.name)} overlaps another, "
                f"so its levels are moved {shift} m to the right.",
            )
        placed += (draft.level for draft in plane)


def _overlap(a: FileLevel, b: FileLevel) -> bool:
    return -a.width < a.x - b.x < b.width and -a.height < a.y - b.y < b.height
