"""Decodes the tiles of a Tiled layer, from any of its encodings."""

import base64
import zlib

import numpy as np
import zstandard

from worldkeep.levels.ground import Integers
from worldkeep.levels.nodes import Node, shown
from worldkeep.levels.reading import Reading


def tiles_of(layer: Node, size: tuple[int, int], reading: Reading) -> Integers:
    """Rows of column, row from the top, and global id with its flips. Empty cells are left out."""
    is_chunked = layer.has("chunks") or (not layer.has("data") and layer.has("startx"))
    found = [np.zeros((0, 3), np.int64)]
    for part in layer.children("chunks") if is_chunked else [layer]:
        width, height = part.integer("width", size[0], 0), part.integer("height", size[1], 0)
        if size == (0, 0) and not is_chunked and _is_blank(part):
            continue  # an empty layer of an infinite map
        reading.spend(part, width * height, "tiles in layers")
        ids = _decoded(part, layer, width * height)
        if len(ids) != width * height:
            raise part.error(
                f"the layer {shown(layer.text('name', ''))} has {len(ids)} tiles where "
                f"{width} x {height} need {width * height}."
            )
        filled = np.flatnonzero(ids)
        rows, columns = np.divmod(filled, max(width, 1))
        x, y = (part.integer("x"), part.integer("y")) if is_chunked else (0, 0)
        found.append(np.column_stack([columns + x, rows + y, ids[filled]]))
    return np.concatenate(found)


def _is_blank(layer: Node) -> bool:
    data = layer.values.get("data")
    return not (data.strip() if isinstance(data, str) else data)


def _decoded(part: Node, layer: Node, count: int) -> Integers:
    if isinstance(part.values.get("data"), list):
        return part.ids("data", part.sequence("data"))
    text, encoding = part.long_text("data").strip(), layer.text("encoding", "")
    if encoding == "csv" or not (encoding or text):
        entries = text.removesuffix(",").split(",") if text else []
        try:
            numbers = list(map(int, entries))
        except ValueError:
            return part.ids("data", entries)  # slower, and names the entry
        return part.ids("data", numbers)
    if encoding != "base64":
        raise layer.error(f"the encoding {shown(encoding)} is not known. Use csv or base64.")
    try:
        packed = base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise part.error(f"the tiles are not valid base64: {error}.") from error
    raw = _unpacked(packed, layer.text("compression", ""), 4 * count + 1, part)
    if len(raw) > 4 * count:
        raise part.error(f"the data holds more than the {count} tiles that fit here.")
    if len(raw) % 4:
        raise part.error("the data ends in the middle of a tile. Is its compression stated?")
    return np.frombuffer(raw, "<u4").astype(np.int64)


def _unpacked(packed: bytes, compression: str, most: int, part: Node) -> bytes:
    """Stops at `most` bytes, whatever the data would grow to."""
    try:
        if compression in ("zlib", "gzip"):
            stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either header
            raw = stream.decompress(packed, most)
            if len(raw) < most and not stream.eof:
                raise part.error(f"the {compression} data is cut short.")
            return raw
        if compression == "zstd":
            with zstandard.ZstdDecompressor().stream_reader(packed) as reader:
                return reader.read(most)
    except (zlib.error, zstandard.ZstdError) as error:
        raise part.error(f"the {compression} data is broken: {error}.") from error
    if compression:
        raise part.error(
            f"the compression {shown(compression)} is not known. Use zlib, gzip or zstd."
        )
    return packed
