"""Opening, running and closing a viewer, with a display and without."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyglet
import pytest
from viewer.rig import HEALTHY, PANEL, Hit, differing, game, read_png, where

import worldkeep as wk
from worldkeep_viewer import Viewer, has_display

from support.interrupts import press_ctrl_c_in_a_finalizer


def run_python(script, cwd, display=False, **variables):
    environment = {**os.environ, **variables}
    if not display:
        environment.pop("DISPLAY", None)
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_screen_shows_until_the_client_is_ready_and_again_when_it_reconnects(open_rig):
    rig = open_rig(wait=False)
    for _ in range(2):
        for name in ("W", "SPACE", "E"):
            rig.press(name)
            rig.release(name)
        assert not rig.client.ready
        assert len(where(rig.picture(), PANEL)) > 650_000
        rig.sim.run_until(lambda: rig.client.ready)
        rig.settle()
        assert len(rig.find(HEALTHY)) > 0
        rig.sim.leave(rig.client)
        rig.sim.connect(rig.client, wait=False)


def test_run_returns_when_the_time_is_up_or_the_window_is_closed(rig):
    rig.viewer.run(0.05)
    assert not rig.viewer.closed
    before = rig.picture()
    rig.press("ESCAPE")
    rig.viewer.run()
    assert rig.viewer.closed and rig.client.ready
    assert differing(before, rig.picture()) == 0


def test_ctrl_c_ends_run_even_in_a_finalizer(rig):
    rig.viewer.on_draw(press_ctrl_c_in_a_finalizer)
    with pytest.raises(KeyboardInterrupt):
        rig.viewer.run(0)


def test_closing_the_window_itself_closes_the_viewer(rig):
    rig.viewer.window.close()
    rig.viewer.run()
    assert rig.viewer.closed and len(rig.find(HEALTHY)) > 0


def test_a_lost_connection_is_raised(rig):
    rig.sim.server.close()
    with pytest.raises(wk.Disconnected):
        rig.viewer.run(60)
    assert len(rig.find(HEALTHY)) > 0


def test_frame_hands_on_the_events_that_it_took(rig):
    assert isinstance(rig.viewer.frame(0)[0], wk.TravelBegun)
    rig.avatar.emit(Hit(7))
    rig.sim.settle()
    assert [event.amount for event in rig.viewer.frame(0)] == [7]


def test_a_host_plays_over_a_real_connection_beside_another_window(open_rig, tmp_path):
    rig = open_rig(offscreen=False)
    with wk.Server(game) as server:
        address = server.listen(port=0)
        with wk.Client(None, "host").connect(address) as client, Viewer(client) as viewer:
            while not client.ready:  # the client's timeout ends it
                server.update(1 / 60)
                viewer.frame(1 / 60)
                rig.viewer.frame(0)
    assert viewer.closed
    viewer.screenshot(tmp_path / "host.png")
    assert len(where(read_png(tmp_path / "host.png"), HEALTHY)) > 0
    rig.settle()
    assert len(rig.find(HEALTHY)) > 0


def test_what_is_shown_in_the_window_is_what_a_screenshot_holds(open_rig, monkeypatch):
    rig = open_rig(offscreen=False)
    shown = []
    buffers = pyglet.image.get_buffer_manager()
    flip = rig.viewer.window.flip

    def read_then_flip():
        shown.append(buffers.get_color_buffer().get_image_data().get_bytes("RGBA"))
        flip()

    monkeypatch.setattr(rig.viewer.window, "flip", read_then_flip)
    rig.viewer.frame(0)
    picture = rig.picture()
    pixels = np.frombuffer(shown[0], np.uint8).reshape(*picture.shape[:2], 4)
    assert differing(picture, pixels[..., :3]) < 100


def test_bad_arguments_are_named(rig):
    with pytest.raises(TypeError, match=r"wk\.Client"):
        Viewer(game)
    with pytest.raises(ValueError, match="size is"):
        Viewer(rig.client, size=(0, 100))
    with pytest.raises(ValueError, match="seconds"):
        rig.viewer.run(float("nan"))


def test_importing_opens_no_display(tmp_path):
    assert has_display()
    script = "import sys, worldkeep_viewer; print('pyglet.window' in sys.modules)"
    assert run_python(script, tmp_path, display=True) == "False\n"


WITHOUT_A_DISPLAY = """
import worldkeep as wk, worldkeep_viewer as viewer
print(viewer.has_display())
for offscreen in (False, True):
    try:
        with viewer.Viewer(wk.Client(None, "ada"), size=(320, 200), offscreen=offscreen) as view:
            view.run(0)
        view.screenshot("shot.png")
    except viewer.NoDisplay as error:
        print(error)
"""


def test_with_no_display_a_window_is_refused_and_off_screen_works(tmp_path):
    answer, refusal = run_python(WITHOUT_A_DISPLAY, tmp_path).splitlines()
    assert answer == "False" and "libglx-mesa0" in refusal
    picture = read_png(tmp_path / "shot.png")
    assert picture.shape == (200, 320, 3)
    assert 60_000 < len(where(picture, PANEL)) < 320 * 200


def test_with_no_egl_driver_either_the_packages_are_named(tmp_path):
    output = run_python(WITHOUT_A_DISPLAY, tmp_path, __EGL_VENDOR_LIBRARY_DIRS=str(tmp_path))
    assert "apt-get install libegl1 libegl-mesa0" in output.splitlines()[-1]


def test_the_samples_in_the_docs_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text()
    samples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    run_python("\n".join(samples), tmp_path, display=True)
    assert len(where(read_png(tmp_path / "town.png"), HEALTHY)) > 0
