"""Finds, decodes and parses the files that make up a level."""

import codecs
import json
import os
import re
import stat
from pathlib import Path

from worldkeep.errors import LevelFileError
from worldkeep.levels import tiled_xml
from worldkeep.levels.nodes import Node, composed, shown
from worldkeep.levels.reading import Reading
from worldkeep.limits import LARGEST_FILE

_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]{0,100}encoding\s*=\s*[\"']([\w.-]{1,40})")
_SHARE = re.compile(r"^//+")  # opening one would ask another machine
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def load(path: Path, reading: Reading) -> Node:
    text = _decoded(path, _content(path)).lstrip("\ufeff")
    root = _parsed(path, text)
    reading.count_file(root, len(text))
    return root


def _parsed(path: Path, text: str) -> Node:
    """The content tells XML from JSON, as suffixes such as .json and .xml say little."""
    start = text.lstrip()[:1]
    if start == "<":
        return Node(tiled_xml.parse(text, path), path)
    if start != "{":
        found = f"it starts with {shown(text.lstrip()[:20])}" if start else "it is empty"
        raise LevelFileError(f"{path}, line 1: this is not a file of Tiled or LDtk: {found}.")
    try:
        return Node(json.loads(text), path)
    except json.JSONDecodeError as error:
        raise LevelFileError(
            f"{path}, line {error.lineno}, column {error.colno}: the JSON is broken: {error.msg}."
        ) from error
    except RecursionError as error:
        raise LevelFileError(f"{path}: the JSON is nested too deeply.") from error
    except ValueError as error:
        raise LevelFileError(f"{path}: the JSON holds a number of too many digits.") from error


def _content(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
            with path.open("rb") as file:
                return file.read(status.st_size)  # some of the system's files have no end
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise LevelFileError(f"{path}: it cannot be read: {cause}.") from error
    if stat.S_ISREG(status.st_mode):
        raise LevelFileError(f"{path}: it is larger than {LARGEST_FILE >> 20} MiB. Split it.")
    raise LevelFileError(f"{path}: this is not a file. Name a map, a world or a project.")


def _decoded(path: Path, content: bytes) -> str:
    declared = _DECLARED_ENCODING.match(content)
    # JSON's way of telling UTF-8, -16 and -32 apart holds for any text that starts in ASCII.
    encoding = declared[1].decode() if declared else json.detect_encoding(content)
    try:
        if declared and codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
            encoding = "utf-8"  # or the declaration would not have been legible
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LevelFileError(
            f"{path}, line {line}: the text is not valid {encoding}. Save the file as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise LevelFileError(
            f"{path}, line 1: the encoding {encoding!r} is not known. Save the file as UTF-8."
        ) from error


def image(node: Node, key: str, reading: Reading) -> Path:
    """It may be missing, as a server needs none."""
    written = node.long_text(key).replace("\\", "/")  # it may be a data: URL
    return _search(node, written, reading) or node.file.parent / _SHARE.sub("", written)


def find(node: Node, key: str, what: str, reading: Reading) -> Path:
    written = node.text(key).replace("\\", "/")
    if found := _search(node, written, reading):
        return found
    raise node.error(
        f"the {what} {written!r} is missing. Put it there, relative to {node.file.parent}, "
        "or correct the path."
    )


def _search(node: Node, written: str, reading: Reading) -> Path | None:
    """The file of that name, as Windows or macOS would have found it."""
    parts = [part for part in written.split("/") if part]
    if not _ABSOLUTE.match(written):
        return _follow(node.file.parent, parts, reading)
    if not written.startswith("//") and os.path.isfile(written):  # never ask a network share
        return Path(written)
    for start in range(max(0, len(parts) - 32), len(parts)):
        if found := _follow(node.file.parent, parts[start:], reading):
            reading.warn(node, f"there is no {written!r} here, so {found} stands in for it.")
            return found
    return None


def _follow(folder: Path, parts: list[str], reading: Reading) -> Path | None:
    for part in parts:
        if not os.path.exists(folder / part):
            if folder not in reading.listings:
                reading.listings[folder] = _listing(folder)
            alike = reading.listings[folder].get(composed(part).casefold(), [])
            if len(alike) != 1:
                return None
            part = alike[0]
        folder /= part
    return folder if os.path.isfile(folder) else None


def _listing(folder: Path) -> dict[str, list[str]]:
    try:
        names = os.listdir(folder)
    except OSError:
        return {}  # no such folder, and so no such file
    listing: dict[str, list[str]] = {}
    for name in names:
        listing.setdefault(composed(name).casefold(), []).append(name)
    return listing
