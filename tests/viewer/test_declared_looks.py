"""`game.look`, on clients with the game's code and without."""

import json

import numpy as np
import pytest
from pyglet.extlibs import png
from viewer.rig import METRE, differing, where

import worldkeep as wk
from worldkeep.game import description
from worldkeep.game.looks import SHAPES
from worldkeep.testing import Sim

TEAL, LIME, PLUM = 0x10C0C8, 0x80FF10, 0x901090


class Wolf(wk.Component):
    pass


class Alpha(wk.Component):
    pass


def woods():
    game = wk.Game("woods")
    game.component(Wolf)
    game.component(Alpha)
    game.avatar(wk.Inventory())
    game.map("woods")
    return game


@pytest.fixture
def image(tmp_path):
    """Twice as wide as high: lime at the top left, plum at the top right, and clear below."""
    rows = [(0x80, 0xFF, 0x10, 255) * 2 + (0x90, 0x10, 0x90, 255) * 2, (0, 0, 0, 0) * 4]
    png.from_array(rows, "RGBA").save(str(tmp_path / "wolf.png"))
    return tmp_path / "wolf.png"


def seen(rig, colour, *parts):
    entity = rig.player.map.spawn(*parts, wk.Position(-4, -3))
    rig.settle()
    found = rig.find(colour, -4, -3)
    entity.destroy()
    return found


def test_each_shape_reaches_a_bare_client_in_its_colour_and_size(open_rig):
    game = woods()
    kinds = [game.component(type(shape, (wk.Component,), {})) for shape in SHAPES]
    for kind in kinds:
        game.look(kind, shape=kind.__name__, colour="#10c0c8", size=2)
    rig = open_rig(game)
    found = [seen(rig, TEAL, kind()) for kind in kinds]
    assert all(1.5 < np.ptp(one[:, 0]) < 2 and abs(one[:, 0].mean()) < 0.1 for one in found)
    assert len({len(one) for one in found}) == len(SHAPES)


def test_the_look_declared_last_counts_as_components_come_and_go(open_rig):
    game = woods()
    game.look(Wolf, shape="circle", colour=(0x10, 0xC0, 0xC8))
    game.look(Alpha, shape="circle", colour=(0x80, 0xFF, 0x10))
    rig = open_rig(game)
    wolf = rig.player.map.spawn(Wolf(), wk.Position(-4, -3))
    for change, colour in (wolf.add, LIME), (lambda _: wolf.remove(Alpha), TEAL):
        change(Alpha())
        rig.settle()
        assert [len(rig.find(one, -4, -3)) > 0 for one in (LIME, TEAL)] == [
            colour == one for one in (LIME, TEAL)
        ]


def test_a_colour_and_a_size_alone_change_the_usual_art(open_rig):
    game = woods()
    game.look(Wolf, colour="#10c0c8")
    game.look(Alpha, colour="#10c0c8", size=2)
    rig = open_rig(game)
    small, large = seen(rig, TEAL, Wolf()), seen(rig, TEAL, Alpha())
    assert np.ptp(large[:, 0]) == pytest.approx(2 * np.ptp(small[:, 0]), rel=0.15)


def test_a_kind_looks_so_on_the_ground_in_the_bag_and_in_a_hand(open_rig):
    game = woods()
    relic = game.item("relic", slots=[wk.Slot.RIGHT_HAND])
    game.look(relic, shape="square", colour="#10c0c8")
    rig = open_rig(game)
    assert len(seen(rig, TEAL, relic)) > 1000
    item = rig.avatar.inventory.add(relic)
    rig.settle()
    assert len(where(rig.picture(), TEAL)) > 300 and len(rig.find(TEAL)) == 0
    rig.avatar.equip(item)
    rig.settle()
    assert len(rig.find(TEAL)) > 50


def test_an_avatar_can_be_a_shape_and_has_a_portrait(open_rig):
    game = woods()
    game.avatar(Wolf(), wk.Inventory())
    game.item("hat", slots=[wk.Slot.HEAD])
    game.look(Wolf, shape="circle", colour="#10c0c8")
    rig = open_rig(game)
    rig.settle()
    assert len(where(rig.picture(), TEAL)) > 2 * len(rig.find(TEAL)) > 1000


def test_tiles_take_a_colour_a_mark_or_an_image(open_rig, image):
    game = woods()
    bog, rune, rug = (game.tile(name) for name in ("bog", "rune", "rug"))
    game.look(bog, colour="#0000c0")
    game.look(rune, shape="diamond", colour="#c00000", size=0.6)
    game.look(rug, image=image)
    rig = open_rig(game, knows_the_game=True)
    for x, tile in enumerate((bog, rune, rug)):
        rig.player.map.set_tile(-5 + x, -3, tile)
    rig.settle()
    picture = rig.near(-4, -3)
    at = lambda x, y: picture[round((y + 3) * METRE), round((x + 3) * METRE)]  # noqa: E731
    for place, colour in [
        ((-0.5, 0.5), (0, 0, 0xC0)),
        ((0.5, 0.5), (0xC0, 0, 0)),
        ((1.2, 0.8), (0x80, 0xFF, 0x10)),
        ((1.8, 0.8), (0x90, 0x10, 0x90)),
    ]:
        assert at(*place) == pytest.approx(colour, abs=12)
    assert at(0.1, 0.1)[0] < 0xA0


def test_an_image_is_upright_keeps_its_shape_and_turns_with_the_entity(open_rig, image):
    game = woods()
    game.look(Wolf, image=image, size=2)
    rig = open_rig(game, knows_the_game=True)
    lime = seen(rig, LIME, Wolf())
    assert [*lime.min(axis=0), *lime.max(axis=0)] == pytest.approx([-1, 0.38, 0, 0.88], abs=0.05)
    assert seen(rig, LIME, Wolf(), wk.Rotation(0, 0, 1, 0))[:, 0].min() >= 0


def test_a_bare_client_is_sent_no_path_and_draws_the_shape(open_rig, image):
    game = woods()
    game.look(Wolf, image=image, shape="circle", colour="#10c0c8")
    game.look(Alpha, image=image)
    rig = open_rig(game)
    assert "wolf.png" not in description.describe(game)
    assert [look.image for look in rig.client.game.looks.values()] == [None, None]
    assert len(seen(rig, TEAL, Wolf())) > 500 and len(seen(rig, LIME, Wolf())) == 0
    rig.settle()
    empty = rig.near(-4, -3)
    rig.player.map.spawn(Alpha(), wk.Position(-4, -3))
    rig.settle()
    assert differing(empty, rig.near(-4, -3)) > 150


@pytest.mark.parametrize("place", [2, 3, 4, 5])
def test_a_path_among_a_servers_looks_is_refused(image, place):
    game = woods()
    game.look(Wolf, shape="circle")
    described = json.loads(description.describe(game))
    described["look"][0][place : place + 1] = [str(image)]
    with pytest.raises(description.BadData):
        description.rebuild(json.dumps(described))


def test_a_tile_takes_a_colour_as_a_look_does():
    game = woods()
    for number, colour in enumerate(("white", "#ffffff", (255, 255, 255))):
        assert game.tile(f"snow {number}", colour=colour).colour == (255, 255, 255)
    with pytest.raises(wk.DeclarationError, match="#rrggbb"):
        game.tile("slush", colour="whiteish")


def test_looks_do_not_make_another_version_of_the_game():
    theirs, ours = woods(), woods()
    for game, colour in (theirs, "red"), (ours, "blue"):
        game.look(Wolf, colour=colour)
        game.look(game.tile("bog"), colour=colour)
        game.item("relic")
    theirs.look(theirs.items["relic"], shape="star")
    with Sim(theirs) as sim:
        client = sim.connect(wk.Client(ours, "ada"))
        assert client.ready and client.game.looks[Wolf] == ours.looks[Wolf] != theirs.looks[Wolf]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"shape": "blob"}, "one of circle, square.*not 'blob'"),
        ({"shape": ["circle"]}, "one of circle"),
        *(({"colour": one}, '"#rrggbb"') for one in ("gery", "#123", (1, 2), (0.5, 0, 0), 7)),
        *(({"size": one}, "0.05 to 64") for one in (0, -1, 65, np.nan, "1", None, True, 10**400)),
        ({"image": 3}, "path of a PNG"),
        ({"image": b"wolf.png"}, "path of a PNG"),
        ({"image": "nowhere.png"}, "no image .*nowhere.png.*working folder"),
        ({"image": "a\0b"}, "no image"),
        ({"image": "."}, "no image"),
        ({"image": __file__}, "not a PNG"),
    ],
)
def test_a_bad_argument_is_named_and_declares_nothing(arguments, words):
    game = woods()
    with pytest.raises(wk.DeclarationError, match=words):
        game.look(Wolf, **arguments)
    assert not game.looks


def test_only_what_this_game_declares_and_clients_see_has_a_look_and_only_one():
    game, other = woods(), woods()
    game.tile("bog")
    for what in (Wolf(), "Wolf", [], wk.Position, other.item("relic"), other.tile("bog"), 1):
        with pytest.raises(wk.DeclarationError, match="cannot have a look"):
            game.look(what, colour="red")
    secret = game.component(visible_to=wk.SERVER)(type("Secret", (wk.Component,), {}))
    with pytest.raises(wk.DeclarationError, match="No client is sent Secret"):
        game.look(secret, colour="red")
    for what in (Wolf, game.tiles["bog"], game.item("relic")):
        game.look(what, colour="red")
        with pytest.raises(wk.DeclarationError, match="has a look already"):
            game.look(what, size=2)


@pytest.mark.parametrize("kept", [24, 33, 45, 60])
def test_a_damaged_image_is_told_of_once_and_the_shape_stands_in(open_rig, image, caplog, kept):
    image.write_bytes(image.read_bytes()[:kept])
    game = woods()
    game.look(Wolf, image=image, shape="circle", colour="#10c0c8")
    rig = open_rig(game, knows_the_game=True)
    assert all(len(seen(rig, TEAL, Wolf())) > 500 for _ in range(2))
    assert caplog.text.count(f"Cannot read the image {image}") == 1
