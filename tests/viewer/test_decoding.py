"""The quick way to read a PNG file gives what pyglet's own reader gives."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pyglet.extlibs import png

from worldkeep_viewer.art.decoding import decode


def write(file, width, height, depth, kind, lines, *more):
    head = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, 0)
    with file.open("wb") as stream:
        data = zlib.compress(lines.tobytes())
        png.write_chunks(stream, [(b"IHDR", head), *more, (b"IDAT", data), (b"IEND", b"")])
    return file


@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 9), (9, 1), (7, 31), (31, 7)])
@pytest.mark.parametrize(
    ("depth", "kind", "step"), [(8, 6, 4), (8, 2, 3), (16, 6, 8), (8, 0, 1), (8, 4, 2), (8, 3, 1)]
)
def test_every_filter_and_kind_of_colour(tmp_path, width, height, depth, kind, step):
    rng = np.random.default_rng(width)
    lines = rng.integers(256, size=(height, 1 + width * step), dtype=np.uint8)
    lines[:, 0] %= 5
    palette = [(b"PLTE", rng.bytes(768)), (b"tRNS", rng.bytes(256))] if kind == 3 else []
    file = write(tmp_path / "a.png", width, height, depth, kind, lines, *palette)
    rows = png.Reader(file=io.BytesIO(file.read_bytes())).asRGBA()[2]
    expected = np.array([list(row) for row in rows]) * 255 // (2**depth - 1)
    assert (decode(file) == expected.reshape(height, width, 4)).all()


@pytest.mark.parametrize(
    ("side", "lines", "cause"),
    [(2, np.zeros(9), "cut short"), (1, np.full(5, 7), "filter"), (5000, np.zeros(9), "4,096")],
)
def test_what_is_wrong_is_named(tmp_path, side, lines, cause):
    with pytest.raises(ValueError, match=cause):
        decode(write(tmp_path / "a.png", side, side, 8, 6, lines.astype(np.uint8)))


def test_a_file_cut_anywhere_raises_nothing_but_value_error(tmp_path):
    file = write(tmp_path / "a.png", 1, 1, 8, 6, np.zeros(5, np.uint8))
    whole = file.read_bytes()
    for kept in range(len(whole)):
        file.write_bytes(whole[:kept])
        with pytest.raises(ValueError):
            decode(file)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("1", {}),
        ("L", {"transparency": 7}),
        ("RGB", {"transparency": (7, 7, 7)}),
        ("P", {"bits": 4}),
        ("P", {"bits": 2, "transparency": 1}),
        ("LA", {}),
        ("RGBA", {"dpi": (300, 300), "optimize": True}),
    ],
    ids=str,
)
def test_what_paint_programs_write_looks_as_it_does_to_pillow(tmp_path, mode, options):
    shades = np.random.default_rng(1).choice(np.uint8([0, 7, 128, 255]), size=(5, 11))
    image = Image.fromarray(shades)
    image = image.convert("RGB").quantize(4) if mode == "P" else image.convert(mode)
    image.save(file := tmp_path / "a.png", **options)
    with Image.open(file) as saved:
        assert (decode(file) == np.asarray(saved.convert("RGBA"))).all()


@pytest.mark.parametrize("bits", [b"\x05\x06\x05", b"\x08\x08\x08"])
def test_a_note_of_significant_bits_changes_no_colour(tmp_path, bits):
    palette = [(b"sBIT", bits), (b"PLTE", bytes([200, 101, 50])), (b"tRNS", b"\x81")]
    file = write(tmp_path / "a.png", 1, 1, 8, 3, np.zeros(2, np.uint8), *palette)
    assert decode(file).tolist() == [[[200, 101, 50, 129]]]
