"""Tiles, cells and what a generator or a level file puts on them, as a bare client sees them."""

import json

import numpy as np
import pytest
from viewer.rig import GLASS, HEALTHY, HEIGHT, METRE, WIDTH, differing, where

import worldkeep as wk
from worldkeep.demo.game import game as demo
from worldkeep_viewer.scene import casting, tiles

BARK, HEARTWOOD, VEIN, INK, ACTIVE = 0x7A5236, 0xE2BE86, 0xF0A845, 0x24202E, 0xB8F5A0
RED = (200, 30, 40)

game = wk.Game("land")


@game.component
class Health(wk.Component):
    current: wk.u16 = 10
    maximum: wk.u16 = 10


@game.component
class AppleTree(wk.Component):
    pass


@game.command
def open_chest(player: wk.Player, chest: wk.Entity) -> None:
    player.open(chest)


GRASS, WATER = game.tile("grass"), game.tile("deep water", solid=True)
CARPET, CRATE = game.tile("carpet", colour=RED), game.tile("crate", solid=True, colour=RED)
UNKNOWN = [game.tile(name) for name in ("zorp", "quux", "set/1", "set/100")]
POTION = game.item("potion")
game.avatar(wk.Inventory())
land = game.map("land", start=(2.0, 2.0))


@land.generator()
def grow(cell):
    cell.tiles[:] = GRASS
    x, y = cell.origin
    if (x, y) == (0, 0):
        cell.place("tree", wk.Position(1.0, 5.0), AppleTree(), Health())
        cell.place("chest", wk.Position(2.0, 0.5), wk.Inventory())
        cell.scatter("iron ore", [(0.5, 3.0), (3.5, 3.0)])
    elif max(abs(x), abs(y)) > 40:
        for number in range(300):
            cell.place(str(number), cell.random_position(), AppleTree())


@pytest.fixture
def rig(open_rig):
    rig = open_rig(game)
    rig.tap("M")  # the minimap would cover some of the land
    return rig


def pave(rig, tile, left=-6, bottom=3):
    for x in range(3):
        for y in range(3):
            rig.player.map.set_tile(left + x, bottom + y, tile)
    rig.settle()


def colour_at(rig, x, y):
    """Of a place on the map, with the avatar at the start."""
    column, row = round(WIDTH / 2 + (x - 2) * METRE), round(HEIGHT / 2 + (y - 2) * METRE)
    return np.median(rig.picture()[row - 4 : row + 4, column - 4 : column + 4], axis=(0, 1))


def is_like(colour, wanted):
    return np.allclose(colour, wanted, rtol=0.05, atol=1)  # the ground is mottled


def test_a_tile_has_its_declared_colour_exactly_where_it_lies_and_follows_changes(rig):
    grass = colour_at(rig, -4.5, 4.5)
    assert grass.argmax() == 1
    pave(rig, CARPET)
    assert all(is_like(colour_at(rig, *at), RED) for at in ((-5.8, 3.2), (-3.2, 5.8)))
    assert all(colour_at(rig, *at).argmax() == 1 for at in ((-6.2, 4), (-2.8, 4), (-4, 6.2)))
    pave(rig, WATER)
    assert colour_at(rig, -4.5, 4.5).argmax() == 2
    pave(rig, GRASS)
    assert (colour_at(rig, -4.5, 4.5) == grass).all()


def test_from_afar_tiles_keep_their_places_and_colours_and_follow_changes(rig):
    rig.send("on_mouse_scroll", WIDTH // 2, HEIGHT // 2, 0, -30)
    for tile, channel in (CARPET, 0), (WATER, 2), (CRATE, 0), (GRASS, 1):
        pave(rig, tile)
        picture = rig.picture()
        row = picture[round(HEIGHT / 2 + 2.5 * 7), WIDTH // 2 - 9 * 7 + 1 :: 7]
        assert row[[0, 1, 2, 3, 5]].argmax(axis=1).tolist() == [1, channel, channel, channel, 1]


def test_a_solid_tile_has_an_outline_and_a_front(rig):
    pave(rig, CARPET)
    assert len(rig.find(INK, -6.5, 2.5)) == 0
    pave(rig, CRATE)
    assert len(rig.find(INK, -6.5, 2.5)) > 500
    front = colour_at(rig, -4.5, 2.82)
    assert front.argmax() == 0 and front[0] < 0.8 * RED[0]


def test_a_wall_shows_no_seam_at_a_border_between_cells(rig):
    pave(rig, CRATE, left=-1, bottom=-1)
    assert all(is_like(colour_at(rig, *at), RED) for at in ((0, -0.5), (-0.5, -0.15), (0, 0)))


def test_undeclared_colours_differ_and_are_the_same_for_everybody(rig, open_rig):
    def colours(rig):
        for number, tile in enumerate(UNKNOWN):
            rig.player.map.set_tile(-8 + number, 0, tile)
        rig.settle()
        return [tuple(colour_at(rig, -7.5 + number, 0.5)) for number in range(len(UNKNOWN))]

    first = colours(rig)
    assert len(set(first)) == len(UNKNOWN)
    assert colours(open_rig(game)) == first


def test_scatter_shows_until_it_is_harvested(rig):
    assert set(np.sign(rig.find(VEIN)[:, 0])) == {-1, 1}
    rig.player.map.cell(0, 0).scatter("iron ore").harvest(0)
    rig.settle()
    assert set(np.sign(rig.find(VEIN)[:, 0])) == {1}


def test_a_tree_has_a_bar_only_while_it_is_damaged_and_leaves_a_stump(rig):
    def seen():
        rig.settle()
        return [len(rig.find(colour, -1, 4)) > 10 for colour in (BARK, HEALTHY, HEARTWOOD)]

    health = rig.player.map.cell(0, 0).placed("tree")[Health]
    assert seen() == [True, False, False]
    health.current = 8
    assert seen() == [True, True, False]
    health.current = 0
    assert seen() == [True, False, True]


def test_a_placed_entity_that_moves_is_followed(rig):
    rig.player.map.cell(0, 0).placed("tree").teleport(-4.0, 5.0)
    rig.settle()
    assert rig.find(BARK, -6, 3)[:, 0].mean() == pytest.approx(0, abs=0.1)


def test_e_opens_a_chest_and_then_takes_from_it(rig):
    chest = rig.player.map.cell(0, 0).placed("chest")
    chest.inventory.add(POTION)
    rig.tap("I")
    shut = rig.near(0, -3.5)
    rig.tap("E")
    assert rig.player.opened == [chest]
    assert differing(shut, rig.near(0, -3.5)) > 200
    assert len(where(rig.picture(), GLASS)) > 0  # the inventory has come back
    rig.tap("E")
    assert rig.avatar.inventory.count(POTION) == 1


def test_b_shows_and_hides_the_borders_and_their_labels(rig):
    hidden = rig.picture()
    rig.tap("B")
    shown = rig.picture()
    changed = (abs(shown - hidden) > 24).any(axis=2)
    column, row = WIDTH // 2 - 2 * METRE, HEIGHT // 2 - 2 * METRE
    assert changed[60:, column].mean() > 0.9 and changed[row, 310:600].mean() > 0.9
    assert len(where(shown[row + 3 : row + 24], ACTIVE)) > 50 > len(where(hidden, ACTIVE))
    rig.tap("B")
    assert differing(hidden[:, :300], rig.picture()[:, :300]) == 0


def test_cells_that_the_client_lacks_are_dark(open_rig):
    small = wk.Game("small", view_radius=1.0)  # a client holds cells up to 7 m beyond it
    snow = small.tile("snow")
    small.map("small", cell_size=4).generator()(lambda cell: cell.tiles.fill(snow))
    rig = open_rig(small)
    rig.settle()
    assert rig.client.map.cell(-3, 0).state is wk.CellState.UNLOADED
    assert colour_at(rig, 2 - 10, 2 + 1).max() < 100 < colour_at(rig, 2 - 2, 2 + 1).min()


def test_a_frame_builds_no_ground_again_and_skips_far_entities(rig, monkeypatch):
    built, followed = [], set()
    build, role = tiles.Tiles._build, casting.Casting._role
    monkeypatch.setattr(tiles.Tiles, "_build", lambda *args: built.append(1) or build(*args))
    monkeypatch.setattr(casting.Casting, "_role", lambda *all: followed.add(all[1]) or role(*all))
    rig.avatar.teleport(320.0, 320.0)
    rig.settle()
    assert len(built) == 4
    rig.player.map.set_tile(321, 321, CARPET)
    rig.settle()
    assert len(built) == 5
    assert 0 < len(followed) < 500 and len(rig.client.map.query(wk.Position)) > 3000


def test_all_the_art_of_a_full_demo_town_fits_in_the_atlas_at_once(open_rig):
    """If it does not, every frame paints it all again, and lacks what is drawn last."""
    rig = open_rig(demo)
    for number in range(50):
        rig.sim.connect(wk.Client(demo, f"bot-{number}", options={"bot": True}), wait=False)
    rig.sim.wait(2)
    rig.send("on_mouse_scroll", 200, 300, 0, -4)
    rig.settle()
    assert len(rig.client.map.players) == 51
    assert len(where(rig.picture()[12:68], 0xF4C445)) > 100  # the letters of the keys
    assert rig.viewer._stage.renderer._atlas.generation == 1


def test_the_objects_of_a_level_file_have_their_size_even_if_their_middle_is_far(
    open_rig, tmp_path
):
    def box(id, x, y, width, height):
        return {"id": id, "type": "zone", "x": x, "y": y, "width": width, "height": height}

    layer = {
        "type": "objectgroup",
        "name": "o",
        "objects": [box(1, 2, 7, 2, 1), box(2, 5, 12, 60, 1)],
    }
    size = {"width": 70, "height": 20, "tilewidth": 1, "tileheight": 1}
    file = tmp_path / "level.tmj"
    file.write_text(json.dumps({"orientation": "orthogonal", **size, "layers": [layer]}))
    walk = wk.Game("walk", view_radius=64.0)
    walk.map("level", file=file, start=(8.0, 10.0))
    rig = open_rig(walk)

    for key, expected in ("1", [-6, 2, -4, 3]), ("2", [-3, -3, WIDTH / 2 / METRE, -2]):
        rig.settle()
        before = rig.picture()
        rig.player.map.placed(key).destroy()
        rig.settle()
        changed = (abs(before - rig.picture()) > 24).any(axis=2)
        row, column = HEIGHT // 2, WIDTH // 2
        changed[row : row + 80, column - 30 : column + 30] = False  # the avatar breathes
        gone = np.argwhere(changed)[:, ::-1]
        corners = (np.array([gone.min(axis=0), gone.max(axis=0)]) - (WIDTH / 2, HEIGHT / 2)) / METRE
        assert corners.ravel() == pytest.approx(expected, abs=0.06)
