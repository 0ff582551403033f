"""A level file cannot run code, expand entities, fetch anything, or outgrow its limits."""

import base64
import json
import socket
import sys
import zlib

import pytest

import worldkeep as wk
from worldkeep import levels, limits
from worldkeep.testing import Sim

SIZES = 'width="2" height="1" tilewidth="16" tileheight="16"'
TILES = '<layer><data encoding="csv">1,1</data></layer>'
DANGERS = ("exec", "compile", "os.system", "os.exec", "subprocess", "socket", "urllib", "pickle")


def tmx(body="", doctype="", sizes=SIZES):
    return f'{doctype}<map orientation="orthogonal" {sizes}>{body}</map>'


def read(folder, text, name="map.tmx"):
    (folder / name).write_text(text)
    return levels.read(folder / name)


def audit(folder):
    """What the process does from now on, once the reader's own imports are done."""
    read(folder, tmx(f'<tileset firstgid="1" name="t" {SIZES}/>{TILES}'))
    done = []

    def note(event, arguments):
        if event.startswith(DANGERS):
            done.append(event)
        elif event == "open" and not str(arguments[0]).endswith("map.tmx"):
            done.append(f"open {arguments[0]}")

    sys.addaudithook(note)
    return done


def test_what_looks_like_code_stays_text(tmp_path):
    code = f"__import__('pathlib').Path('{tmp_path}/ran').touch()"
    properties = "".join(
        f'<property name="{kind}" type="{kind}" value="{code}"/>' for kind in ("string", "file")
    )
    body = f'<objectgroup><object id="1" name="{code}"><properties>{properties}</properties>'
    done = audit(tmp_path)

    file = read(tmp_path, tmx(f"<?python {code}?>{body}</object></objectgroup>"))

    assert done == [] and file.levels[0].objects[0].properties["string"] == code
    game = wk.Game("ruins")
    game.map("ruins", file=tmp_path / "map.tmx")
    assert Sim(game).join("ada").ready and not (tmp_path / "ran").exists()


LAUGHS = '<!ENTITY e0 "ha">' + "".join(
    f'<!ENTITY e{depth + 1} "{f"&e{depth};" * 10}">' for depth in range(12)
)


@pytest.mark.parametrize(
    "entities",
    [LAUGHS, '<!ENTITY e12 SYSTEM "bait.txt">', '<!ENTITY % e12 SYSTEM "bait.txt">%e12;'],
    ids=["nested", "external", "parameter"],
)
def test_entities_are_refused_unread(entities, tmp_path):
    (tmp_path / "bait.txt").write_text("bait")
    done = audit(tmp_path)

    with pytest.raises(wk.LevelFileError, match="XML entities"):
        read(tmp_path, tmx("&e12;", doctype=f"<!DOCTYPE map [{entities}]>"))

    assert done == []


@pytest.mark.parametrize("scheme", ["http:", ""], ids=["URL", "network share"])
def test_nothing_that_it_names_elsewhere_is_opened(scheme, tmp_path):
    host = socket.create_server(("127.0.0.1", 0))
    place = f"{scheme}//127.0.0.1:{host.getsockname()[1]}/t.tsx"
    image = f'<tileset firstgid="1" name="t" {SIZES}><image source="{place}" width="16"/></tileset>'
    include = f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{place}"/>'
    done = audit(tmp_path)

    file = read(tmp_path, tmx(image + TILES + include, f'<!DOCTYPE map SYSTEM "{place}">'))
    with pytest.raises(wk.LevelFileError, match="is missing"):
        read(tmp_path, tmx(f'<tileset firstgid="1" source="{place}"/>'))

    assert done == [] and file.levels[0].art.tilesets[0].image.is_relative_to(tmp_path)


def test_a_file_over_the_limit_is_not_read(tmp_path):
    with (tmp_path / "vast.tmx").open("wb") as file:
        file.truncate(4 * limits.LARGEST_FILE + 1)

    with pytest.raises(wk.LevelFileError, match="larger than 256 MiB"):
        levels.read(tmp_path / "vast.tmx")


@pytest.mark.parametrize(
    ("side", "words"), [(2, "more than the 4 tiles"), (16384, "more than 16,777,216 tiles")]
)
def test_a_gigabyte_of_compressed_tiles_is_not_inflated(side, words, tmp_path):
    packer = zlib.compressobj()
    first, more = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    data = base64.b64encode(first + more * 1023).decode()
    layer = f'<layer><data encoding="base64" compression="zlib">{data}</data></layer>'
    sizes = f'width="{side}" height="{side}" tilewidth="16" tileheight="16"'

    with pytest.raises(wk.LevelFileError, match=words):
        read(tmp_path, tmx(layer, sizes=sizes))


def test_too_many_tilesets(tmp_path):
    tilesets = "".join(f'<tileset firstgid="{1 + at}" name="t" {SIZES}/>' for at in range(4097))

    with pytest.raises(wk.LevelFileError, match="more than 4,096 tilesets"):
        read(tmp_path, tmx(tilesets))


def test_too_many_objects(tmp_path, monkeypatch):
    monkeypatch.setitem(levels.reading._BUDGETS, "objects", 100)  # a million take half a minute

    with pytest.raises(wk.LevelFileError, match="more than 100 objects"):
        read(tmp_path, tmx(f"<objectgroup>{'<object/>' * 101}</objectgroup>"))


def many(attributes):
    objects = "".join(f'<object id="{1 + at}" {attributes}/>' for at in range(10_000))
    return f"<objectgroup>{objects}</objectgroup>"


def properties(count, value):
    entries = "".join(f'<property name="p{at}" value="{value}"/>' for at in range(count))
    return f"<properties>{entries}</properties>"


def a_tiles_properties():
    tile = f'<tile id="0">{properties(10_000, "")}</tile>'
    return tmx(f'<tileset firstgid="1" name="t" {SIZES}>{tile}</tileset>' + many('gid="1"')), ""


def a_templates_text():
    template = f"<template><object>{properties(1, 'x' * 1_000_000)}</object></template>"
    return tmx(many('template="other"')), template


def a_templates_points():
    template = f'<template><object><polygon points="{"1,2 " * 1000}"/></object></template>'
    return tmx(many('template="other"')), template


def one_file_for_every_level():
    field = {"__identifier": "story", "__type": "String", "__value": "x" * 1_000_000}
    level = {"pxWid": 16, "pxHei": 16, "layerInstances": [], "fieldInstances": [field]}
    named = [{"identifier": f"L{at}", "externalRelPath": "other"} for at in range(10_000)]
    return json.dumps({"defaultGridSize": 16, "defs": {}, "levels": named}), json.dumps(level)


@pytest.mark.parametrize(
    "make", [a_tiles_properties, a_templates_text, a_templates_points, one_file_for_every_level]
)
def test_a_megabyte_is_not_copied_into_gigabytes(make, tmp_path):
    text, other = make()
    (tmp_path / "other").write_text(other)

    with pytest.raises(wk.LevelFileError, match="more than 134,217,728 bytes in copies"):
        read(tmp_path, text)


def test_a_name_is_bounded_and_a_value_is_not(tmp_path):
    def level(name):
        body = f'<object id="1">{properties(1, "x" * 100_000)}<text>{"y" * 100_000}</text></object>'
        return tmx(f'<objectgroup name="{name}">{body}</objectgroup>')

    (found,) = read(tmp_path, level("n" * 1024)).levels[0].objects
    assert (found.layer, found.properties) == (
        "n" * 1024,
        {"p0": "x" * 100_000, "text": "y" * 100_000},
    )
    with pytest.raises(wk.LevelFileError, match="'name' must be at most 1,024 characters"):
        read(tmp_path, level("n" * 1025))


def test_groups_nested_without_end(tmp_path):
    with pytest.raises(wk.LevelFileError, match="nested more than 100 deep"):
        read(tmp_path, tmx("<group>" * 50_000 + "</group>" * 50_000))


def test_too_many_levels(tmp_path):
    level = {"worldX": 0, "worldY": 0, "pxWid": 16, "pxHei": 16, "layerInstances": []}
    many = [{"identifier": f"L{at}", **level} for at in range(limits.MOST_LEVELS + 1)]
    project = {"defaultGridSize": 16, "worldLayout": "Free", "defs": {}, "levels": many}

    with pytest.raises(wk.LevelFileError, match="more than 16,384 levels"):
        read(tmp_path, json.dumps(project), "project.ldtk")
