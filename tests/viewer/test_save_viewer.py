import numpy as np
import pyglet
import pytest
from viewer.rig import Rig, differing, where

import worldkeep as wk
from worldkeep_viewer import SaveViewer

from support.chronicle import Chronicle
from support.interrupts import press_ctrl_c_in_a_finalizer

NEW, CHANGED, MOVED, GONE = 0x5FE06A, 0xFFB03A, 0x58C4FF, 0xFF5A52
REFUSAL, VOID, SIDEBAR, VALUES = 0xB0322C, 0x12151F, 236, 930


class Desk(Rig):
    def __init__(self, story, game=None, **choice):
        self._file = story.path.with_suffix(".png")
        self.viewer = SaveViewer(wk.SaveCharts(story.path, game), **choice, offscreen=True)

    def marks(self, colour):
        return where(self.picture()[60:, SIDEBAR:VALUES], colour) + np.array([SIDEBAR, 60])

    def values(self):
        return self.picture()[500:, VALUES + 100 :]

    def click(self, at):
        self.send("on_mouse_motion", *at, 0, 0)
        self.grab(at)
        self.send("on_mouse_release", *at, pyglet.window.mouse.LEFT, 0)
        self.viewer.frame(0)


@pytest.fixture
def story(tmp_path):
    story = Chronicle(tmp_path / "world.db")
    with story.sim:
        yield story


def test_keys_and_clicks_choose_map_slot_and_comparison(story):
    desk = Desk(story, slot="morning")
    with desk.viewer:
        assert [bool(len(desk.marks(one))) for one in (NEW, CHANGED, GONE, MOVED)] == [1, 1, 1, 0]
        desk.press("L")
        live = desk.picture()
        assert len(desk.marks(MOVED))
        desk.press("C")  # against the evening, which is the same
        assert [len(desk.marks(one)) for one in (NEW, CHANGED, GONE, MOVED)] == [0] * 4
        desk.click((100, 720 - 240))  # against its design again
        assert differing(live[60:], desk.picture()[60:]) == 0
        desk.press("M")
        assert len(desk.marks(NEW)) and not len(desk.marks(CHANGED))


def test_ctrl_c_ends_run_even_in_a_finalizer(story):
    class Interrupted(SaveViewer):
        def frame(self, dt):
            press_ctrl_c_in_a_finalizer()
            self.close()

    with pytest.raises(KeyboardInterrupt):
        Interrupted(wk.SaveCharts(story.path), offscreen=True).run()


def test_the_map_is_dragged_zoomed_and_fitted(story):
    desk = Desk(story, slot="morning")
    with desk.viewer:
        start = desk.marks(GONE).mean(axis=0)
        desk.grab((500, 100))
        desk.move((560, 70))
        desk.send("on_mouse_release", 560, 70, pyglet.window.mouse.LEFT, 0)
        dragged = desk.marks(GONE).mean(axis=0)
        assert dragged - start == pytest.approx((60, -30), abs=1)
        desk.send("on_mouse_scroll", 560, 70, 0, -1)
        desk.viewer.frame(0)
        assert desk.marks(GONE).mean(axis=0) - (560, 70) == pytest.approx(
            (dragged - (560, 70)) / 1.25, abs=2
        )
        desk.press("F")
        assert desk.marks(GONE).mean(axis=0) == pytest.approx(start, abs=1)


def test_a_click_shows_values_and_marks_those_that_differ(story):
    desk = Desk(story, against="morning")
    with desk.viewer:
        bare = desk.values()
        desk.click(desk.marks(CHANGED)[-1])  # the tree that has no saved position
        assert len(where(desk.values(), CHANGED)) > 10
        desk.press("ESCAPE")
        assert differing(bare, desk.values()) == 0 and not desk.viewer.closed
        desk.press("TAB")
        assert differing(bare, desk.values()) > 500


def test_the_design_lies_beneath_if_the_game_is_given(story):
    for game, is_void in ((None, True), (story.game, False)):
        desk = Desk(story, game)
        with desk.viewer:
            assert (len(desk.marks(VOID)) > 10_000) == is_void


def test_a_slot_that_has_gone_is_a_notice(story):
    desk = Desk(story)
    with desk.viewer:
        story.sim.server.delete_slot("evening")
        story.sim.settle()
        desk.press("L")
        assert len(where(desk.picture(), REFUSAL)) > 1000
        desk.press("R")
        assert not len(where(desk.picture(), REFUSAL))
