import copy
import gzip
import json
import os
import random
import re
import tracemalloc
import zlib

import pytest
import zstandard

from worldkeep import levels
from worldkeep.errors import LevelFileError

from support import level_files
from support.level_files import packed

ROUNDS = int(os.environ.get("LEVEL_FUZZ_ROUNDS", 400))


def things(body):
    return f"<objectgroup>{body}</objectgroup>"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<layer>", "XML is broken: mismatched tag"),
        ('<tileset firstgid="9" source="gone.tsx"/>', "the tileset 'gone.tsx' is missing"),
        ('<tileset firstgid="9" source="map.tmx"/>', "is not a tileset"),
        ('<layer><data encoding="csv">1,2</data></layer>', "2 tiles where 3 x 2 need 6"),
        ('<layer><data encoding="csv">1,x</data></layer>', "entry 2 .* not 'x'"),
        ('<layer><data encoding="csv">1,-1</data></layer>', "entry 2 .* not -1"),
        ('<layer><data encoding="hex">00</data></layer>', "encoding 'hex' is not known"),
        ('<layer><data encoding="base64">é</data></layer>', "not valid base64"),
        ('<layer width="99999" height="99999"/>', "more than 16,777,216 tiles"),
        (packed(b"1234", "lzma"), "compression 'lzma' is not known"),
        (packed(b"1234", "zstd"), "zstd data is broken"),
        (packed(zlib.compress(bytes(24))[:-2], "zlib"), "zlib data is cut short"),
        (things('<object id="1" x="nan"/>'), "'x' must be a number"),
        (things('<object id="1" x="1,5"/>'), "not '1,5'"),
        (things('<object id="1"/><object id="1"/>'), "the id '1' is also that of"),
        (things('<object id="1" template="map.tmx"/>'), "is not a template"),
        ("<group>" * 5000 + "</group>" * 5000, "nested more than 100 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_map_names_file_line_and_cause(folder, body, words):
    with pytest.raises(LevelFileError, match=rf"map\.tmx, line 3\b.*{words}"):
        folder.tmx(body)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "it is empty"),
        ("version https://git-lfs", "not a file of Tiled or LDtk"),
        (b"<map>\n\xff</map>", "line 2: the text is not valid utf-8"),
        ('<?xml version="1.0" encoding="rot13"?><map/>', "encoding 'rot13' is not known"),
        ('<!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>', "line 1: XML entities"),
        ('\n<map orientation="isometric"/>', "line 2: .*'isometric', which is not supported"),
        ('<map tilewidth="0"/>', "'tilewidth' must be a whole number from 1"),
        ("<tileset/>", "not a Tiled map.*of the type 'tileset'"),
        ('{"layerInstances": []}', "Name the project's .ldtk file"),
        ('{\n"a": }', "line 2, column 6: the JSON is broken"),
        ('{"a":' * 200_000, "nested too deeply"),
        ('{"a":' + "1" * 5000 + "}", "too many digits"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_file_that_is_no_level(folder, content, words):
    with pytest.raises(LevelFileError, match=rf"bad\.tmx.*{words}"):
        folder.read("bad.tmx", content)


@pytest.mark.parametrize(
    ("name", "words"), [("gone", "cannot be"), ("", "not a file"), ("\0", "cannot be")]
)
def test_a_path_that_is_no_file(tmp_path, name, words):
    with pytest.raises(LevelFileError, match=words):
        levels.read(tmp_path / name)


def test_a_place_in_json_is_a_path(folder):
    layer = {"type": "objectgroup", "objects": [{"id": 1}, {"id": 2, "y": float("inf")}]}

    with pytest.raises(LevelFileError, match=r"m\.tmj, layers\[0\]\.objects\[1\]: 'y' .* not inf"):
        folder.read("m.tmj", folder.tmj(layer))


def test_templates_in_a_circle(folder):
    folder.write("t/a.tx", '<template><object template="../t/b.tx"/></template>')
    folder.write("t/b.tx", '<template><object template="../t/a.tx"/></template>')

    with pytest.raises(LevelFileError, match=r"b\.tx, line 1: .*'a\.tx' is, in the end, its own"):
        folder.tmx(things('<object id="1" template="t/a.tx"/>'))


def test_more_kinds_of_tile_than_16_bits_hold(folder):
    layer = {"type": "tilelayer", "data": list(range(1, 65_537))}

    with pytest.raises(LevelFileError, match="more than 65,535 kinds"):
        folder.read("m.tmj", folder.tmj(layer, width=256, height=256))


@pytest.mark.parametrize("module", [zlib, gzip, zstandard])
def test_a_decompression_bomb_is_not_unpacked(folder, module):
    body = packed(module.compress(bytes(30_000_000)), module.__name__.replace("zstandard", "zstd"))
    tracemalloc.start()
    try:
        with pytest.raises(LevelFileError, match="more than the 6 tiles"):
            folder.tmx(body)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


ODD = [None, True, -1, 0, 1, 2, 0.5, 1 << 24, (1 << 32) - 1, 10**400, 1e308, float("nan"), "", "x"]
ODD += ["\ud800", "\0", "..", "²", "class", "list", "group", "Point", "Array<", "Tile", "x" * 5000]
ODD += [[], [[]], [None], [{}], [1, 2], {}, {"\ud800": 1}, {"1": {"a": [1e999]}}]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mutated(document, rng):
    if isinstance(document, str):
        for _ in range(rng.randint(1, 2)):
            pattern = rng.choice(['(?<==")[^"]*', '(?<==")[^"]*', r"\w+(?==)", "<[^<]*/>", "."])
            found = rng.choice(list(re.finditer(pattern, document)))
            other = rng.choice([str(rng.choice(ODD)), rng.choice(re.findall(pattern, document))])
            document = document[: found.start()] + other + document[found.end() :]
        return document.encode(errors="surrogatepass")
    document = copy.deepcopy(document)
    for _ in range(rng.randint(1, 2)):
        (parent, key), (donor, other) = rng.choices(list(slots(document)), k=2)
        parent[key] = copy.deepcopy(rng.choice(ODD) if rng.random() < 0.8 else donor[other])
    return json.dumps(document)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("victim", ["m.tmx", "m.tmj", "s.tsj", "o.tj", "w.world", "p.ldtk"])
def test_a_mutated_file_is_read_or_refused_and_nothing_else(folder, victim):
    documents = level_files.documents()
    for name, document in documents.items():
        folder.write(name, document)
    entry = folder.path / ("m.tmx" if victim in ("s.tsj", "o.tj") else victim)
    levels.read(entry)

    refused = 0
    for seed in range(ROUNDS):
        folder.write(victim, mutated(documents[victim], random.Random(seed)))
        try:
            levels.read(entry)
        except LevelFileError as error:
            assert str(error).startswith(str(folder.path)), seed
            refused += 1
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert ROUNDS / 20 < refused < ROUNDS
