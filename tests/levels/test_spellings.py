"""The same level, as other systems and editors would save it."""

import re
import unicodedata

import pytest

import worldkeep as wk
from worldkeep import levels

TILESET = '<tileset name="forêt" tilewidth="16" tileheight="16"/>'
MAP = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
 <tileset firstgid="1" source="sets/forêt.tsx"/>
 <layer name="a"><data encoding="csv">
1,2
</data></layer>
 <objectgroup><object id="1" name="café" x="3" width="7" height="5" rotation="33.3">
  <properties><property name="say">one
two</property></properties>
 </object></objectgroup>
</map>
"""
DIGEST = "988df302c86fad4c3dc9da2d4eaa80c1366b4695b35bddea5f53aa1494bf8237"


@pytest.mark.parametrize(
    "content",
    [
        MAP,
        "\ufeff" + MAP,
        "\n " + MAP,
        MAP.replace("\n", "\r\n"),
        MAP.encode("utf-16"),
        MAP.replace("UTF-8", "windows-1252").encode("cp1252"),
        MAP.replace("sets/", ".\\SETS\\"),
        MAP.replace("sets/", "C:\\Users\\Zoë\\game\\sets\\"),
        unicodedata.normalize("NFD", MAP),
    ],
    ids=["plain", "bom", "blank", "crlf", "utf-16", "cp1252", "windows", "absolute", "macos"],
)
def test_the_digest_is_pinned_however_the_file_is_spelt(folder, content):
    folder.write("sets/forêt.tsx", TILESET)
    file = folder.read("île.tmx", content)

    (level,) = file.levels
    assert (level.name, level.objects[0].name, file.tile_types[0].name) == (
        "île",
        "café",
        "forêt/0",
    )
    assert file.digest == DIGEST


@pytest.mark.parametrize(
    "change",
    [("1,2", "2,1"), ("33.3", "33.4"), ("two", "2"), ('"a"', '"wall"'), ('id="1" n', 'id="2" n')],
)
def test_a_change_of_content_changes_the_digest(folder, change):
    folder.write("sets/forêt.tsx", TILESET)

    assert folder.read("map.tmx", MAP.replace(*change)).digest != DIGEST


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_with_a_bom_and_crlf(folder, project, encoding):
    plain = folder.write("p.ldtk", project)
    content = plain.read_text().replace("\n", "\r\n").encode(encoding)

    assert folder.read("q.ldtk", content).digest == levels.read(plain).digest


PARTS = {
    "all.world": '{"maps": [{"fileName": "my maps/été.tmj", "x": 3200, "y": 0}]}',
    "my maps/été.tmj": """{"type": "map", "width": 2, "height": 1,
        "tilewidth": 16, "tileheight": 16, "tilesets": [{"firstgid": 1, "source": "prés.tsj"}],
        "layers": [{"type": "tilelayer", "data": [1, 2]}, {"type": "objectgroup", "objects": [
         {"id": 1, "template": "clé.tj", "x": 8}, {"id": 2, "template": "clé.tx", "x": 24}]}]}""",
    "my maps/prés.tsj": '{"type": "tileset", "name": "prés", "tilewidth": 16, "tileheight": 16}',
    "my maps/clé.tj": '{"object": {"name": "clé", "width": 12.5, "height": 4}}',
    "my maps/clé.tx": """<template><tileset firstgid="1" source="forêt.tsx"/>
        <object name="bûche" gid="1"/></template>""",
    "my maps/forêt.tsx": TILESET,
}


def read_parts(folder, respell):
    for name, text in PARTS.items():
        folder.write(name, respell(text))
    return levels.read(folder.path / "all.world")


def with_numbers(spell):
    def respell(text):
        if text.startswith("<"):
            return text
        return re.sub(r"(?<=[ \[])[0-9.]+(?=[,\]}])", lambda found: spell(found[0]), text)

    return respell


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: unicodedata.normalize("NFD", text),
        with_numbers(lambda number: str(float(number))),
        with_numbers(lambda number: f"{float(number):E}"),
        with_numbers(lambda number: f'"{number}"'),
    ],
    ids=["notepad", "utf-16", "macos", "points", "exponents", "quoted"],
)
def test_worlds_tilesets_and_templates_are_read_however_they_are_spelt(folder, respell):
    plain, other = read_parts(folder, str), read_parts(folder, respell)

    assert [one.name for one in other.levels[0].objects] == ["clé", "bûche"]
    assert (other.levels[0].x, other.digest) == (200, plain.digest)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"map"', '"Map"', "été.tmj is not a Tiled map: its type is 'Map'"),
        ('"tileset"', '"map"', "prés.tsj is not a tileset: its type is 'map'"),
        ('"prés", "tilewidth"', '"prés", "width"', "prés.tsj is not a tileset: it has no 'tilew"),
        ("12.5", '"12,5"', "clé.tj, object: 'width' must be a number .* not '12,5'"),
    ],
)
def test_a_part_that_cannot_be_read_is_named_with_the_cause(folder, old, new, cause):
    with pytest.raises(wk.LevelFileError, match=cause):
        read_parts(folder, lambda text: text.replace(old, new))
