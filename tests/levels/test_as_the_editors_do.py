"""Corners of the formats, where the editors' own behaviour decides."""

import unicodedata

import pytest

from worldkeep.errors import LevelFileError

SHEET = '<tileset firstgid="9" name="s" tilewidth="16" tileheight="16" {}>{}</tileset>'


@pytest.mark.parametrize(
    ("inherited", "own", "opacity"),
    [
        ('visible="0"', "", 0),
        ('visible="0"', 'visible="1"', 0.5),
        ('opacity="0.5"', "", 0.25),
        ('opacity="0.5"', 'opacity="0.25"', 0.125),
    ],
)
def test_an_object_is_as_opaque_as_it_or_its_template_says(folder, inherited, own, opacity):
    sheet = SHEET.format("", "")
    folder.write("ghost.tx", f'<template>{sheet}<object gid="9" {inherited}/></template>')
    thing = f'<object id="1" template="ghost.tx" {own}/>'
    file = folder.tmx(f'<objectgroup opacity="0.5">{thing}</objectgroup>')

    assert file.levels[0].art.sprites["1"].opacity == opacity


@pytest.mark.parametrize("written", ["ART\\Forêt.PNG", "C:/Users/Zoë/art/forêt.png"])
def test_images_are_found_as_on_the_machine_that_named_them(folder, project, written):
    image = folder.write(unicodedata.normalize("NFD", "art/forêt.png"), b"")
    tag = f'<image source="{written}"/>'
    project["defs"]["tilesets"][0]["relPath"] = written

    sheet = folder.tmx(SHEET.format("", tag)).levels[0].art.tilesets[1]
    single = folder.tmx(SHEET.format("", f'<tile id="0">{tag}</tile>')).levels[0].art.tilesets[1]
    (atlas,) = folder.read("p.ldtk", project).levels[0].art.tilesets
    assert all(map(image.samefile, [sheet.image, single.images[0], atlas.image]))


def test_a_tileset_that_was_saved_without_its_image_keeps_its_tiles(folder):
    sheet = SHEET.format('tilecount="0" columns="0"', '<image source="a.png" width="64"/>')
    file = folder.tmx(f'{sheet}<layer><data encoding="csv">14,0,0,0,0,0</data></layer>')

    assert (file.levels[0].art.tilesets[1].columns, file.warnings) == (4, ())


def test_a_text_that_ldtk_turned_into_a_number_is_explained(folder, project):
    project["levels"][0]["fieldInstances"][0] |= {"__type": "String", "__value": 2.0}

    with pytest.raises(LevelFileError, match=r"fieldInstances\[0\]: .* a text like '2f'"):
        folder.read("p.ldtk", project)
