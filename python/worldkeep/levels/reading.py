"""What is shared by all the files of one `read`: warnings, budgets, keys and kinds of tile."""

from collections import Counter
from pathlib import Path

from worldkeep.levels.nodes import Node, shown
from worldkeep.levels.palette import Palette
from worldkeep.limits import MOST_COPIED_BYTES, MOST_LEVELS, MOST_OBJECTS, MOST_TILES

_BYTES_PER_VALUE = 32
_COPIES = "bytes in copies of templates, of tiles' properties and of files that are named again"
_BUDGETS = {
    "tiles in layers": MOST_TILES,
    "tiles of ground": MOST_TILES,
    "objects": MOST_OBJECTS,
    "levels": MOST_LEVELS,
    _COPIES: MOST_COPIED_BYTES,
}


class Reading:
    def __init__(self) -> None:
        self.palette = Palette()
        self.warnings: dict[str, None] = {}  # an ordered set
        self.listings: dict[Path, dict[str, list[str]]] = {}  # a folder's names, by folded name
        self._spent: Counter[str] = Counter()
        self._owners: dict[str, str] = {}
        self._files: set[Path] = set()

    def warn(self, node: Node, cause: str) -> None:
        self.warnings[node.about(cause)] = None

    def spend(self, node: Node, count: int, what: str) -> None:
        """Call it before the memory is taken."""
        self._spent[what] += count
        if self._spent[what] > _BUDGETS[what]:
            raise node.error(f"there are more than {_BUDGETS[what]:,} {what}. Split the file.")

    def count_file(self, root: Node, size: int) -> None:
        """A file that is named again and again would otherwise multiply its size."""
        path = root.file.resolve()
        if path in self._files:
            self.spend(root, size, _COPIES)
        self._files.add(path)

    def count_copy(self, node: Node, value: object) -> None:
        self.spend(node, _size_of(value), _COPIES)

    def claim(self, node: Node, key: str) -> None:
        if key in self._owners:
            raise node.error(
                f"the id {shown(key)} is also that of the object at {self._owners[key]}. "
                "Give one of them an id of its own."
            )
        self._owners[key] = f"{node.file.name}, {node.place}"

    def is_claimed(self, key: str) -> bool:
        return key in self._owners


def _size_of(value: object) -> int:
    if isinstance(value, dict):
        return _BYTES_PER_VALUE + sum(len(name) + _size_of(one) for name, one in value.items())
    if isinstance(value, list | tuple):
        return _BYTES_PER_VALUE + sum(map(_size_of, value))
    return _BYTES_PER_VALUE + (len(value) if isinstance(value, str) else 0)
