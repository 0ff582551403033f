import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.demo.game import game

QUICK = ("demo", "--headless", "--bots", 0, "--seconds", 0.2)
ENDLESS = ("demo", "--headless", "--bots", 0, "--seconds", "inf")
CLOSER = """
import worldkeep_viewer
from worldkeep.cli import main

frame = worldkeep_viewer.Viewer.frame

def frame_then_close(viewer, dt):
    events = frame(viewer, dt)
    if any(type(event).__name__ == "PlayBegun" for event in events):
        viewer.window.dispatch_event("on_close")
    return events

worldkeep_viewer.Viewer.frame = frame_then_close
main()
"""


def living():
    """The id, the parent's id and the command of every process."""
    columns = ["-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "args="]
    lines = subprocess.check_output(["ps", "-Aww", *columns], text=True).splitlines()
    rows = (line.split(None, 3) for line in lines)
    return [(int(row[0]), int(row[1]), row[-1]) for row in rows if not row[2].startswith("Z")]


def children_of(demo):
    found = {pid: command for pid, parent, command in living() if parent == demo.process.pid}
    assert len(found) == 2
    return found


def assert_all_end(pids):
    deadline = time.monotonic() + 60
    while any(pid in pids for pid, _, _ in living()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def usual_save():
    return Path(os.environ["WORLDKEEP_HOME"]) / "demo.save"


def world_in(save):
    """How long it has been played, and the lie of its land."""
    with wk.Server(game, save=save) as server:
        played, town = server.time, server.map("town")
        for _ in range(1000):
            server.step()
            if town.phase is wk.Phase.PLAYING:
                town.keep_loaded((100, 100))
            if town.cell(3, 3).state is wk.CellState.ACTIVE:
                return played, town.cell(3, 3).tiles.tobytes()
    raise AssertionError("The cell did not load.")


def test_without_a_display_it_says_so_and_shows_figures(worldkeep):
    demo = worldkeep("demo", "--bots", 6, "--seconds", "inf", DISPLAY=None)
    demo.wait_for("no display")
    demo.wait_for(r"players connected: 7, .*tick: .*drawn: [1-9].*sheathed: [1-9]")
    children = children_of(demo)
    demo.process.send_signal(signal.SIGINT)

    assert (demo.finish().code, demo.err) == (0, "")
    assert "\x1b" not in demo.out
    assert_all_end(children)
    assert sorted(path.name for path in Path(os.environ["WORLDKEEP_HOME"]).iterdir()) == [
        "client.json",
        "demo.save",
        "server.json",
    ]


def test_on_a_terminal_the_figures_are_redrawn_in_place(worldkeep):
    terminal = {"TERM": "xterm", "FORCE_COLOR": "1", "TTY_COMPATIBLE": "1"}
    demo = worldkeep("demo", "--headless", "--bots", 0, "--seconds", 1, **terminal).finish()

    assert demo.code == 0
    assert "players connected" in demo.out
    assert "\x1b[1A" in demo.out  # the cursor goes up


@pytest.mark.parametrize("mode", [[], ["--headless"]], ids=["window", "headless"])
def test_it_saves_a_screenshot(worldkeep, tmp_path, mode):
    demo = worldkeep("demo", *mode, "--bots", 3, "--seconds", 1, "--screenshot", "a.png").finish()

    assert demo.code == 0, demo.err
    assert ("players connected" in demo.out) == bool(mode)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_its_children_end_when_it_is_killed(worldkeep):
    demo = worldkeep("demo", "--headless", "--bots", 2, "--seconds", "inf")
    demo.wait_for("bots connected: 2")
    children = children_of(demo)

    demo.process.kill()
    assert_all_end(children)
    assert demo.finish().err == ""


@pytest.mark.parametrize("role", ["server", "bots"])
def test_it_fails_if_a_child_dies(worldkeep, role):
    demo = worldkeep("demo", "--headless", "--bots", 2, "--seconds", "inf")
    demo.wait_for("bots connected: 2")
    children = children_of(demo)

    (victim,) = (pid for pid, command in children.items() if f"worker {role}" in command)
    os.kill(victim, signal.SIGKILL)
    demo.assert_explains(1, f"{role} has stopped")
    assert_all_end(children)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_next_demo_resumes(worldkeep, number):
    demo = worldkeep(*ENDLESS)
    demo.wait_for("players connected: 1")
    demo.process.send_signal(number)
    assert (demo.finish().code, demo.err) == (0, "")
    assert f"saved in {usual_save()}" in demo.out
    played, land = world_in(usual_save())

    again = worldkeep(*QUICK).finish()
    assert (again.code, again.err) == (0, "") and "Resuming" in again.out
    later, same_land = world_in(usual_save())
    assert later > played + 0.2 > 0.2 and same_land == land


def test_closing_the_window_saves(worldkeep, tmp_path):
    demo = worldkeep("demo", "--bots", 0, "--save", "mine.db", entry=("-c", CLOSER)).finish()
    assert demo.code == 0 and "saved in mine.db" in demo.out, demo.err
    assert world_in(tmp_path / "mine.db")[0] > 0
    assert not usual_save().exists()


def test_the_seed_decides_a_new_world_and_fresh_keeps_the_old_one(worldkeep, tmp_path):
    assert worldkeep(*QUICK, "--seed", 1).finish().code == 0
    _, first = world_in(usual_save())
    worldkeep(*QUICK, "--seed", 2).assert_explains(1, "another seed", "--fresh")

    assert worldkeep(*QUICK, "--seed", 2, "--fresh").finish().code == 0
    assert world_in(usual_save())[1] != first == world_in(f"{usual_save()}.old")[1]
    assert worldkeep(*QUICK, "--seed", 1, "--save", "a.db").finish().code == 0
    assert world_in(tmp_path / "a.db")[1] == first


def test_a_second_demo_plays_unsaved_unless_it_names_the_same_save(worldkeep):
    first = worldkeep(*ENDLESS)
    first.wait_for("players connected: 1")

    second = worldkeep(*QUICK, "--fresh").finish()
    assert second.code == 0 and "saved in" not in second.out
    assert "another server" in second.out and "will not be saved" in second.out
    worldkeep(*QUICK, "--save", usual_save()).assert_explains(1, "demo.save", "another server")
    first.process.terminate()
    assert first.finish().code == 0
    assert [path.name for path in usual_save().parent.glob("demo*")] == ["demo.save"]


@pytest.mark.parametrize("more", [[], ["--fresh"]])
def test_a_file_that_is_no_save_is_left_alone(worldkeep, tmp_path, more):
    before = (tmp_path / "arena.py").read_bytes()
    worldkeep(*QUICK, "--save", "arena.py", *more).assert_explains(1, "arena.py", "not a worldkeep")
    assert (tmp_path / "arena.py").read_bytes() == before


def test_a_level_has_no_bots_and_no_save_unless_asked(worldkeep, tmp_path):
    size = {"width": 4, "height": 4, "tilewidth": 16, "tileheight": 16}
    (tmp_path / "a.tmj").write_text(json.dumps({"orientation": "orthogonal", **size, "layers": []}))
    walk = ("demo", "--headless", "--seconds", 0.2, "--level", "a.tmj")
    demo = worldkeep(*walk).finish()
    assert demo.code == 0 and "players connected: 1," in demo.out, demo.err
    assert not usual_save().exists()

    demo = worldkeep(*walk, "--bots", 2, "--save", "a.db").finish()
    assert "players connected: 3," in demo.out and "saved in a.db" in demo.out, demo.err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.tmx", None, "cannot be read"), ("a.tmx", "<map", "XML"), ("a.ldtk", "{", "JSON")],
)
def test_a_bad_level_is_explained(worldkeep, tmp_path, name, text, cause):
    if text is not None:
        (tmp_path / name).write_text(text)
    worldkeep(*QUICK, "--level", name).assert_explains(1, name, cause)
