"""A script binds keys, hears of clicks and events, and draws on top."""

import math
import runpy
import sys
from pathlib import Path

import pyglet
import pytest
from viewer.rig import (
    BAG,
    HEIGHT,
    METRE,
    REFUSAL,
    SWORD,
    WIDTH,
    Health,
    Hit,
    attack,
    differing,
    where,
)

import worldkeep as wk

PINK, KEY_CAP = 0xFF00FF, 0x454D69
EXAMPLES = Path(__file__).parents[2] / "examples"


def click(rig, x, y, button="LEFT"):
    """At so many metres from the window's middle."""
    at = WIDTH / 2 + x * METRE, HEIGHT / 2 + y * METRE
    for event in ("on_mouse_press", "on_mouse_release"):
        rig.send(event, *at, getattr(pyglet.window.mouse, button), 0)
    rig.settle()


def refuses(rig):
    return len(where(rig.picture(), REFUSAL)) > 1000


def test_a_key_calls_a_command_by_function_or_name_or_calls_a_function(rig):
    calls = []
    rig.viewer.bind("Q", attack)
    rig.viewer.bind("1", "attack")
    rig.viewer.bind("f7", calls.append, "plain")
    rig.viewer.bind("Ctrl+F7", calls.append, "with Ctrl")
    for name in ("Q", "_1", "F7"):
        rig.tap(name)
    key = pyglet.window.key
    rig.send("on_key_press", key.F7, key.MOD_CTRL | key.MOD_NUMLOCK)
    rig.settle()
    assert (rig.avatar[Health].current, calls) == (98, ["plain", "with Ctrl"])


def test_a_function_named_as_a_command_replaces_its_key_until_it_is_unbound(rig):
    calls = []

    def attack():
        calls.append("mine")

    rig.viewer.bind("Space", attack)
    rig.tap("SPACE")
    assert (rig.avatar[Health].current, calls) == (100, ["mine"])
    rig.viewer.unbind("space")
    rig.tap("SPACE")
    assert (rig.avatar[Health].current, calls) == (99, ["mine"])


def test_refusals_show_as_notices(rig):
    def refuse():
        raise wk.Rejected("Not now.")

    def call():
        return rig.client.call("toggle_weapon")

    for action in ("toggle_weapon", refuse, call, lambda: rig.viewer.watch(call()) and None):
        rig.viewer.frame(4)
        assert not refuses(rig)
        rig.viewer.bind("Q", action)
        rig.tap("Q")
        assert refuses(rig)
    rig.viewer.frame(4)
    before = rig.picture()
    rig.viewer.notify("The sun rises.")
    rig.viewer.frame(0)
    assert not refuses(rig) and differing(before, rig.picture()) > 2000


@pytest.mark.parametrize("hook", ["bind", "on_click", "on_event", "on_draw"])
def test_a_scripts_exception_is_raised_and_the_viewer_goes_on(rig, hook):
    fuse = [ZeroDivisionError("mine")]

    def fail(*_):
        if fuse:
            raise fuse.pop()

    getattr(rig.viewer, hook)(*["Q"] * (hook == "bind"), fail)
    rig.avatar.emit(Hit(1))
    with pytest.raises(ZeroDivisionError, match="mine"):
        rig.tap("Q")
        click(rig, 0, 0)
    rig.tap("SPACE")
    assert rig.avatar[Health].current == 99


@pytest.mark.parametrize("hook", ["bind", "on_draw"])
def test_a_script_may_close_the_viewer(rig, hook):
    getattr(rig.viewer, hook)(*["Q"] * (hook == "bind"), lambda *_: rig.viewer.close())
    rig.press("Q")
    assert rig.viewer.closed and rig.picture().shape == (HEIGHT, WIDTH, 3)


def test_clicks_name_the_place_and_the_entity_and_panels_keep_theirs(rig):
    clicks = []
    rig.viewer.on_click(clicks.append)
    sword = rig.player.map.spawn(SWORD, wk.Position(-4, 2))
    rig.settle()
    assert rig.viewer.pointer is None
    click(rig, -4, 2.25)
    click(rig, 1, -3, "RIGHT")
    assert rig.viewer.pointer == (1, -3)
    rig.drag(BAG, BAG)
    assert [(one.x, one.y, one.button, one.entity) for one in clicks] == [
        (-4, 2.25, "left", sword),
        (1, -3, "right", None),
    ]


def test_it_knows_what_is_held_until_the_window_loses_the_keyboard(rig):
    rig.press("Z")
    rig.grab((300, 300))
    assert [rig.viewer.is_down(name) for name in ("Z", "Left mouse", "Left")] == [True, True, False]
    rig.send("on_deactivate")
    rig.viewer.frame(0)
    assert not rig.viewer.is_down("Z") and not rig.viewer.is_down("Left mouse")


SHAPES = {  # each with its left, bottom, right and top in metres, and its area in pixels
    "disc": (lambda pen, u: pen.circle(u(-4, 2), u(1), colour=PINK), (-5, 1, -3, 3), 6000),
    "ring": (
        lambda pen, u: pen.circle(u(-4, 2), u(1), colour=PINK, thickness=4),
        (-5, 1, -3, 3),
        1100,
    ),
    "box": (
        lambda pen, u: pen.rectangle(u(-4, 1), (u(2), u(1)), colour=(255, 0, 255)),
        (-4, 1, -2, 2),
        3872,
    ),
    "frame": (
        lambda pen, u: pen.rectangle(u(-4, 1), (u(2), u(1)), colour="#ff00ff", thickness=2),
        (-4, 1, -2, 2),
        512,
    ),
    "line": (
        lambda pen, u: pen.line(u(-5, -1), u(-2, 3), colour=PINK, thickness=4),
        (-5, -1, -2, 3),
        880,
    ),
}


def test_shapes_are_where_they_are_put_in_metres_and_in_pixels(rig):
    def in_pixels(x, y=None):
        return x * METRE if y is None else (WIDTH / 2 + x * METRE, HEIGHT / 2 + y * METRE)

    def in_metres(x, y=None):
        return x if y is None else (x + 10, y)

    rig.avatar.teleport(10, 0)
    rig.settle()
    rig.viewer.on_draw(lambda canvas: shape(getattr(canvas, pen), unit))
    for name, (shape, bounds, area) in SHAPES.items():  # noqa: B007  (the lambda reads them)
        for pen, unit in (("world", in_metres), ("screen", in_pixels)):  # noqa: B007
            rig.viewer.frame(0)
            found = (where(rig.picture(), PINK) - (WIDTH / 2, HEIGHT / 2)) / METRE
            assert (*found.min(axis=0), *found.max(axis=0)) == pytest.approx(bounds, abs=0.08), name
            assert len(found) == pytest.approx(area, rel=0.06), name


def test_text_has_lines_and_is_aligned(rig):
    widths = []

    @rig.viewer.on_draw
    def draw(canvas):
        widths.append(canvas.screen.width_of("HH 12\nH", size=40))
        canvas.screen.text("HH 12\nH", (400, 500), colour=PINK, size=40, align=1)

    rig.viewer.frame(0)
    found = where(rig.picture(), PINK)
    assert (*found.min(axis=0), *found.max(axis=0)) == pytest.approx(
        (400 - widths[0], 430, 400, 514), abs=6
    )


def test_bad_arguments_are_named(rig):
    viewer = rig.viewer
    for call, error, words in [
        (lambda: viewer.bind("Hyper+Q", print), ValueError, "not a key"),
        (lambda: viewer.bind(113, print), ValueError, "not a key"),
        (lambda: viewer.bind("Q", None), TypeError, "a command, its name or a function"),
        (lambda: viewer.on_draw("draw"), TypeError, "needs a function"),
        (lambda: viewer.watch(None), TypeError, "client.call"),
        (lambda: (viewer.bind("Q", "atack"), rig.press("Q")), TypeError, "atack"),
    ]:
        with pytest.raises(error, match=words):
            call()
    strokes = []
    viewer.on_draw(lambda canvas: strokes.pop()(canvas.world))
    for stroke, words in [
        (lambda pen: pen.circle((0, math.nan), 1), "finite"),
        (lambda pen: pen.circle((0, 0), -1), "0 or more"),
        (lambda pen: pen.circle((0, 0), 1, colour="red"), "0xRRGGBB"),
        (lambda pen: pen.line(3, (0, 0)), "two numbers"),
        (lambda pen: pen.text(3, (0, 0)), "a str"),
        (lambda pen: pen.text("a", (0, 0), size=5000), "6 to 96"),
    ]:
        strokes.append(stroke)
        with pytest.raises((TypeError, ValueError), match=words):
            viewer.frame(0)


def test_bound_keys_are_listed_and_many_still_fit(rig):
    def caps():
        rig.viewer.frame(0)
        return where(rig.picture(), KEY_CAP)

    rig.tap("I")
    few = caps()
    rig.viewer.bind("Q", attack, label="strike")
    assert len(caps()) > len(few) + 150
    for letter in "CGJKLNORTUVXYZ0123456789":
        rig.viewer.bind(letter, attack, label=f"use the thing in pocket {letter}")
    many = caps()
    assert many[:, 0].max() < WIDTH - 336 and 60 < many[:, 1].max() < 96

    rig.tap("F1")
    sheet = caps()
    assert len(sheet[sheet[:, 1] > 96]) > 30 * 200
    assert sheet[:, 0].min() > 0 and sheet[:, 0].max() < WIDTH - 100
    rig.tap("ESCAPE")
    assert len(caps()) == len(many) and not rig.viewer.closed


def test_the_example_picks_by_click_drops_by_key_and_draws(open_rig, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delitem(sys.modules, "orchard", raising=False)
    example = runpy.run_path(str(EXAMPLES / "in_viewer.py"))
    rig = open_rig(example["game"], knows_the_game=True)
    example["extend"](rig.viewer, rig.client)
    rig.sim.wait(1)
    for apple in rig.player.map.query(example["Apple"]):
        apple.teleport(-8, 0)
    rig.player.map.spawn(example["APPLE"], wk.Position(-2, 0))
    rig.tap("Q")
    assert refuses(rig)
    ring = where(rig.picture(), example["GOLD"])
    assert ring[:, 0].max() == pytest.approx(WIDTH / 2 + 3 * METRE, abs=2)

    click(rig, -2, 0)
    assert rig.avatar.inventory.count(example["APPLE"]) == 1
    rig.tap("Q")
    assert rig.avatar.inventory.count(example["APPLE"]) == 0
