"""Typing a line, and seeing what others say."""

import pyglet
import pytest
from viewer.rig import HEIGHT, REFUSAL, WIDTH, differing, where

import worldkeep as wk

TEXT = 0xF0EDE4
LOG = slice(50, 330), slice(0, 362)


@pytest.fixture
def rig(open_rig):
    game = wk.Game("pub")
    game.map("pub")
    game.avatar()
    said = []

    @game.event
    class Said(wk.Event):
        name: str
        text: str

    @game.command
    def say(player: wk.Player, text: str) -> None:
        if text == "rude":
            raise wk.Rejected("Mind your language.")
        said.append(text)
        player.server.emit(Said(player.name, text))

    rig = open_rig(game)
    rig.said, rig.Said = said, Said
    rig.settle()
    return rig


def enter(rig):
    rig.press("ENTER")
    rig.send("on_text", "\r")  # as a real window does
    rig.release("ENTER")


def edit(rig, *motions):
    for motion in motions:
        rig.send("on_text_motion", getattr(pyglet.window.key, f"MOTION_{motion}"))


def hear(rig, name, text):
    rig.sim.server.emit(rig.Said(name, text))
    rig.settle()
    return rig.picture()


def test_a_line_is_typed_edited_and_sent_as_it_is(rig):
    enter(rig)
    rig.send("on_text", "{b}Привет 世界 <i>%sx")
    edit(rig, "BACKSPACE", "BEGINNING_OF_LINE", "DELETE", "RIGHT")
    rig.send("on_text", "\u200d")
    edit(rig, "END_OF_LINE", "LEFT")
    rig.send("on_text", "!")
    enter(rig)
    enter(rig)
    enter(rig)  # an empty line is not sent
    enter(rig)
    rig.send("on_text", "x" * 500)
    enter(rig)
    rig.settle()
    assert rig.said == ["b\u200d}Привет 世界 <i>%!s", "x" * 200]


def test_keys_neither_walk_nor_act_while_the_line_is_open(rig):
    calls = []
    rig.viewer.bind("Q", calls.append, "Q")
    rig.press("D")
    enter(rig)
    for name in ("W", "Q"):
        rig.press(name)
    rig.sim.wait(0.5)
    assert rig.avatar.distance_to((0, 0)) == 0 and not calls

    rig.send("on_text", "kept")
    rig.press("ESCAPE")
    rig.press("Q")
    rig.press("W")
    rig.sim.wait(0.5)
    assert rig.avatar[wk.Position].y > 1 and calls and not rig.viewer.closed and not rig.said
    enter(rig)
    enter(rig)
    rig.settle()
    assert rig.said == ["kept"]


def test_a_refused_line_shows_why_and_can_be_recalled(rig):
    enter(rig)
    rig.send("on_text", "rude")
    enter(rig)
    rig.settle()
    assert len(where(rig.picture(), REFUSAL)) > 1000
    enter(rig)
    edit(rig, "UP")
    rig.send("on_text", "r")
    enter(rig)
    rig.settle()
    assert rig.said == ["ruder"]


def test_a_paste_is_one_line(rig):
    rig.viewer.window.set_clipboard_text("two\nlines")
    enter(rig)
    rig.send("on_key_press", pyglet.window.key.V, pyglet.window.key.MOD_ACCEL)
    enter(rig)
    rig.settle()
    assert rig.said == ["two lines"]


def test_a_paste_of_bytes_that_are_no_text_is_refused(request, monkeypatch):
    # What pyglet does on X11 with whatever another program offers.
    monkeypatch.setattr(pyglet.window.Window, "get_clipboard_text", lambda _: b"\xe9".decode())
    rig = request.getfixturevalue("rig")
    enter(rig)
    assert len(where(rig.picture(), REFUSAL)) == 0
    rig.send("on_key_press", pyglet.window.key.V, pyglet.window.key.MOD_ACCEL)
    rig.viewer.frame(0)
    assert len(where(rig.picture(), REFUSAL)) > 100


def test_a_message_shows_in_the_log_and_over_its_speaker_and_then_only_in_the_history(rig):
    over_ada = slice(HEIGHT // 2 + 100, HEIGHT // 2 + 140), slice(WIDTH // 2 - 99, WIDTH // 2 + 99)
    before = rig.picture()
    after = hear(rig, "ada", "Good evening, all")
    assert len(where(after[LOG], TEXT)) > 100 and len(where(after[over_ada], TEXT)) > 100
    rig.viewer.frame(15)
    assert differing(before[LOG], rig.picture()[LOG]) == 0
    assert len(where(rig.picture()[over_ada], TEXT)) == 0
    enter(rig)
    assert len(where(rig.picture()[LOG], TEXT)) > 100


@pytest.mark.parametrize(
    "text",
    ["W" * 5000, "line\n" * 400, "Привет κόσμε " * 99, "世界" * 300, "a\x00\x1b[2J\u202e\tb"],
    ids=["long", "lines", "cyrillic", "han", "controls"],
)
def test_any_text_stays_in_its_box(rig, text):
    before = rig.picture()
    after = hear(rig, "somebody\nwith a long name " * 9, text)
    assert differing(before[LOG], after[LOG]) > 5000
    after[74:229, :362] = before[74:229, :362]
    after[300:450, 450:550] = before[300:450, 450:550]  # the avatar breathes
    assert differing(before, after) == 0


def test_a_game_without_chat_leaves_the_keys_alone(open_rig):
    rig = open_rig()
    enter(rig)
    rig.press("D")
    rig.sim.wait(0.5)
    assert rig.avatar[wk.Position].x > 1


def test_a_line_is_kept_while_the_link_is_down(rig):
    enter(rig)
    rig.sim.link(rig.client).loss = 1
    rig.sim.run_until(lambda: rig.client.reconnecting, seconds=12)
    rig.press("A")
    rig.send("on_text", "anybody?")
    enter(rig)
    rig.sim.link(rig.client).loss = 0
    rig.sim.run_until(lambda: rig.client.ready)
    enter(rig)
    enter(rig)
    rig.settle()
    assert rig.said == ["anybody?"]
