"""Many entities at once: what they cost in Python, and how they look from afar."""

import sys

import numpy as np
import pytest
from viewer.rig import HEIGHT, METRE, RIGHT, SWORD, WIDTH, Health, differing, where

import worldkeep as wk
from worldkeep.bench import viewer as bench
from worldkeep.bench.figures import CheckFailed
from worldkeep_viewer import Viewer
from worldkeep_viewer.scene import casting, miniatures, ragged

FARTHEST = 7  # pixels to the metre
WOUNDED = 0xF2C13D


def calls_in(function):
    """Of Python's functions, generators' steps and C's alike."""
    calls = []
    sys.setprofile(lambda frame, event, argument: event.endswith("call") and calls.append(1))
    try:
        function()
    finally:
        sys.setprofile(None)
    return len(calls)


def calls_per_frame(count, field, notches):
    crowd = bench.Crowd(count, field, wounds=0)
    with crowd.sim, Viewer(crowd.client, size=bench.SIZE, offscreen=True) as viewer:
        viewer.window.dispatch_event("on_mouse_scroll", 640, 360, 0, notches)
        for _ in range(40):
            crowd.serve()
            viewer.frame(0.2)
        calls = []
        for _ in range(20):
            crowd.serve()
            calls.append(calls_in(lambda: viewer.frame(1 / 60)))
        assert bench.count_drawn(crowd, viewer, uncovered=0.3) == count  # they stand very close
    return np.mean(calls)


@pytest.mark.parametrize(
    ("field", "notches", "few", "many"), [((22, 11), 0, 100, 1000), ((170, 90), -30, 300, 3000)]
)
def test_ten_times_the_entities_take_hardly_more_calls_in_a_frame(field, notches, few, many):
    more = calls_per_frame(many, field, notches) - calls_per_frame(few, field, notches)
    assert more < (many - few) / 10  # a loop would make at least one for each


def test_the_benchmark_reports_its_parts_and_fails_if_the_crowd_is_not_drawn(monkeypatch):
    monkeypatch.setattr(bench, "WARM_UP_FRAMES", 5)
    figures = bench.measure(200, 3)
    assert (figures["entities_drawn"], figures["moving"]) == (200, 90)
    assert all(figures[f"{part}_median_ms"] > 0 for part in ("client", "scene", "raster"))
    monkeypatch.setattr(miniatures.Miniatures, "draw", lambda *arguments: None)
    with pytest.raises(CheckFailed, match="only 0 of 40 trees"):
        bench.measure(200, 3)


def zoom_out(rig):
    rig.send("on_mouse_scroll", WIDTH // 2, HEIGHT // 2, 0, -30)
    rig.settle()


def test_a_flood_of_entities_is_taken_in_over_frames_from_the_middle_out(rig, monkeypatch):
    zoom_out(rig)
    x, y = np.random.default_rng(0).uniform(-40, 40, (2, 1000))
    rig.player.map.spawn_many(wk.Columns(wk.Position, x=x, y=y), Health())
    rig.sim.settle()
    looked, role = [], casting.Casting._role
    monkeypatch.setattr(casting.Casting, "_role", lambda *all: looked.append(all[1]) or role(*all))
    rig.viewer.frame(1 / 60)
    assert 50 < len(looked) < 150
    assert max(one.distance_to((0, 0)) for one in looked) < 20
    for _ in range(10):
        rig.viewer.frame(1 / 60)
    assert len(set(looked)) >= 1000


def test_a_miniature_is_in_its_place_and_follows_equipment_and_health(rig):
    def around():
        rig.settle()
        column, row = WIDTH // 2 - 30 * FARTHEST, HEIGHT // 2 - 20 * FARTHEST
        return rig.picture()[row - 20 : row + 20, column - 20 : column + 20]

    zoom_out(rig)
    empty = around()
    guard = rig.player.map.spawn(wk.Position(-30, -20), Health(), wk.Inventory())
    creature = around()
    body = np.argwhere((creature != empty).any(axis=2)) - 20
    assert body.mean(axis=0) == pytest.approx((0.4 * FARTHEST, -0.5), abs=1)
    guard.equip(guard.inventory.add(SWORD), RIGHT)
    armed = around()
    guard.unequip(RIGHT)
    assert differing(creature, armed) > 20 and differing(armed, around()) > 2
    assert len(where(around(), WOUNDED)) == 0
    guard[Health].current = 45
    assert len(where(around(), WOUNDED)) > 0
    guard.destroy()
    assert differing(empty, around()) == 0


def test_the_nearer_miniature_covers_the_farther(open_rig):
    game = wk.Game("squares")
    red, blue = (game.component(type(name, (wk.Component,), {})) for name in ("Red", "Blue"))
    game.look(red, shape="square", colour="#ff0000", size=2)
    game.look(blue, shape="square", colour="#0000ff", size=2)
    game.map("yard")
    rig = open_rig(game)
    zoom_out(rig)
    rig.player.map.spawn(wk.Position(20, 0), red())
    other = rig.player.map.spawn(wk.Position(20, 0), blue())
    for y, front, back in (0.1, 0xFF0000, 0x0000FF), (-0.1, 0x0000FF, 0xFF0000):
        other.teleport(20, y)
        rig.settle()
        assert len(where(rig.picture(), front)) > 80 > 20 > len(where(rig.picture(), back))


@pytest.mark.parametrize("scale", [FARTHEST, 9.37, 13.9])
def test_from_afar_the_window_shows_what_blending_over_the_terrain_would(rig, monkeypatch, scale):
    from pyglet import gl

    rig.viewer.close()
    rig.viewer = Viewer(rig.client, size=(1000, 700))
    rig.viewer._stage._camera.scale = scale
    rig.avatar.teleport(61.3, -70.9)
    for x in range(-40, 41):  # some stand on the avatar's shadow
        rig.player.map.spawn(wk.Position(61.3 + x / 2, -71.2), Health())
    rig.settle()
    renderer, shown = rig.viewer._stage.renderer, np.empty((700, 1000, 4), np.uint8)

    rig.frame(0)
    renderer.draw()
    gl.glReadPixels(0, 0, 1000, 700, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, shown.ctypes.data)
    assert renderer._sprites.walls[0].over
    monkeypatch.setattr(renderer, "_paint_terrain", lambda sheet: False)
    rig.frame(0)

    assert abs(shown.astype(int) - renderer.pixels())[..., :3].max() <= 2


@pytest.mark.parametrize("size", [(1, 1), (2, 4000), (4000, 2), (450, 350)])
def test_miniatures_are_drawn_in_a_window_of_any_shape(rig, size):
    def picture():
        rig.settle()
        return rig.viewer._stage.world_alone()[..., :3].astype(int)

    rig.viewer.close()
    rig.viewer = Viewer(rig.client, size=size, offscreen=True)
    rig.viewer._stage._camera.scale = FARTHEST
    empty = picture()
    rig.player.map.spawn(wk.Position(20, 0), Health())
    changed = np.argwhere((picture() != empty).any(axis=2))
    changed = changed[changed[:, 1] > size[0] / 2 + 10]  # the avatar breathes
    if size[0] > 2:
        expected = size[0] / 2 + 20 * FARTHEST * rig.viewer._stage._camera.shrink
        assert changed[:, 1].mean() == pytest.approx(expected, abs=1.5)


def test_the_ground_from_afar_is_the_ground_from_near(rig):
    def is_earth(scale):
        rig.settle()
        x, y = np.meshgrid(np.arange(-14, 8), np.arange(-18, 20))
        pixels = rig.picture()[HEIGHT // 2 + y * scale, WIDTH // 2 + x * scale]
        return pixels[..., 0] > pixels[..., 1]

    rig.avatar.teleport(-900_017.0, 333.0)
    rig.viewer._stage._camera.scale = 15
    near = is_earth(15)
    zoom_out(rig)
    assert near.sum() > 30 > (near != is_earth(FARTHEST)).sum() * 2


def test_outfits_that_nobody_wears_are_forgotten_and_the_rest_stay_right(rig, monkeypatch):
    monkeypatch.setattr(ragged, "_SPARE", 1)
    sword = rig.avatar.inventory.add(SWORD)
    pictures = {}
    for slot in [*SWORD.slots, *SWORD.slots[::-1]]:
        rig.avatar.equip(sword, slot)
        rig.settle()
        rig.viewer.frame(-rig.viewer._stage._scene.now % (2 * np.pi / 2.4))  # the same breath
        assert differing(pictures.setdefault(slot, rig.near()), rig.near()) < 5
    assert len(rig.viewer._stage._scene.wardrobe.outfits) <= 3


def test_a_stack_shows_every_digit_of_its_count(open_rig):
    game = wk.Game("hoard")
    bone = game.item("bone", stack=4_000_000_000)
    game.map("yard")
    rig = open_rig(game)
    widths = []
    for count in (8, 88, 888_888_888):
        stack = rig.player.map.spawn(bone, wk.Position(-5, -3), count=count)
        rig.settle()
        widths.append(np.ptp(rig.find(0xFFFFFF, -5, -3)[:, 0]) * METRE)
        stack.destroy()
    assert widths[2] - widths[0] == pytest.approx(8 * (widths[1] - widths[0])) and widths[0] > 2
