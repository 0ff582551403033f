"""What players say: a line to type in, and the latest messages."""

import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from pyglet.window import key

import worldkeep as wk
from worldkeep_viewer import conventions
from worldkeep_viewer.art.colours import GOLD, lighter, pick
from worldkeep_viewer.gpu.sprites import Sprites
from worldkeep_viewer.parts import Frame, Key, Part
from worldkeep_viewer.ui import text, theme
from worldkeep_viewer.ui.requests import Requests

LONGEST_LINE = 200  # letters that can be typed
_EDGE, _WIDTH, _PADDING, _ROW, _SIZE, _ENTRY = 12, 350, 10, 17, 12, 28
_INDENT = 12  # of a message's later rows, so that none can pass for another player's
_ROWS_SHUT, _ROWS_OPEN, _ROWS_PER_MESSAGE = 6, 10, 8
_SECONDS_SHOWN = 12.0
_MOST_MESSAGES = 100
_ENTER = (key.ENTER, key.NUM_ENTER)


@dataclass
class _Message:
    said: conventions.Said
    at: float
    rows: list[str] | None = None  # wrapped when it is first shown


class Chat(Part):
    def __init__(
        self,
        client: wk.Client,
        requests: Requests,
        room: Callable[[float], tuple[float, float]],
        let_go_of_keys: Callable[[], None],
        clipboard: Callable[[], str],
    ) -> None:
        """`room(right)` gives the bottom and top of what is free to the left of there."""
        self._client = client
        self._requests = requests
        self._room = room
        self._let_go_of_keys = let_go_of_keys
        self._clipboard = clipboard
        self._messages: deque[_Message] = deque(maxlen=_MOST_MESSAGES)
        self._now = 0.0
        self._is_open = False
        self._before = self._after = ""  # the caret
        self._last_sent = ""
        self._scrolled = 0.0  # messages back from the newest

    def forget(self) -> None:
        self._messages.clear()

    # ---- Input ----

    @property
    def _can_speak(self) -> bool:
        return conventions.has_chat(self._client.game) and not isinstance(self._client, wk.Replay)

    def legend(self) -> list[Key]:
        if self._is_open:
            return [Key("Enter", "send"), Key("Esc", "close")]
        return [Key("Enter", "chat")] if self._can_speak else []

    def key_pressed(self, symbol: int, modifiers: int) -> bool:
        client = self._client
        self._is_open &= client.ready or client.reconnecting
        if not self._is_open:
            self._is_open = symbol in _ENTER and client.ready and self._can_speak
            if self._is_open:
                self._scrolled = 0
                self._let_go_of_keys()
            return self._is_open
        if symbol in _ENTER and client.ready:  # or else the line is kept for later
            self._send()
        elif symbol == key.V and modifiers & key.MOD_ACCEL:
            self._paste()
        self._is_open = symbol not in (*_ENTER, key.ESCAPE)
        return True

    def _paste(self) -> None:
        try:
            text = self._clipboard()
        except (UnicodeDecodeError, NotImplementedError):  # X11's bytes may be any; EGL has none
            self._requests.tell("The clipboard holds no text that can be read.")
        else:
            self.typed(" ".join(text[: 4 * LONGEST_LINE].split()))

    def typed(self, text: str) -> bool:
        if self._is_open:
            room = LONGEST_LINE - len(self._before + self._after)
            self._before += "".join(filter(_is_writing, text))[:room]
        return self._is_open

    def edited(self, motion: int) -> bool:
        if self._is_open:
            before, after = self._before, self._after
            self._before, self._after = {
                key.MOTION_BACKSPACE: (before[:-1], after),
                key.MOTION_DELETE: (before, after[1:]),
                key.MOTION_LEFT: (before[:-1], before[-1:] + after),
                key.MOTION_RIGHT: (before + after[:1], after[1:]),
                key.MOTION_BEGINNING_OF_LINE: ("", before + after),
                key.MOTION_END_OF_LINE: (before + after, ""),
                key.MOTION_UP: (before + after or self._last_sent, ""),
            }.get(motion, (before, after))
        return self._is_open

    def scrolled(self, notches: float) -> bool:
        if self._is_open:
            self._scrolled = max(0.0, min(self._scrolled + notches, len(self._messages) - 1))
        return self._is_open

    def _send(self) -> None:
        line, self._before, self._after = (self._before + self._after).strip(), "", ""
        if line:
            self._last_sent = line
            try:
                self._requests.watch(self._client.call(conventions.SAY, line))
            except TypeError as error:  # this game's command of that name takes something else
                self._requests.tell(str(error))

    # ---- Drawing ----

    def jumped(self) -> None:
        self._messages.clear()
        self._scrolled = 0.0

    def advance(self, frame: Frame) -> None:
        self._now += frame.dt
        heard = (conventions.as_said(event, frame.scene.map) for event in frame.events)
        self._messages.extend(_Message(said, self._now) for said in heard if said)

    def draw_on_screen(self, frame: Frame) -> None:
        sprites, (bottom, ceiling) = frame.sprites, self._room(_EDGE + _WIDTH)
        if self._is_open:
            self._draw_entry(sprites, bottom)
            bottom += _ENTRY + 4
            shown = list(self._messages)[: len(self._messages) - round(self._scrolled)]
        else:
            shown = [one for one in self._messages if self._now - one.at < _SECONDS_SHOWN]
        free = int((ceiling - bottom - 12) // _ROW)
        rows = _last_rows(sprites, shown, _ROWS_OPEN if self._is_open else min(_ROWS_SHUT, free))
        is_over_a_panel = len(rows) > free
        if not rows or (is_over_a_panel and not self._is_open):
            return
        top = bottom + len(rows) * _ROW + 12
        sprites.plate(
            _EDGE, bottom, _WIDTH, top - bottom, theme.PANEL, 1 if is_over_a_panel else 0.8
        )
        for number, (name, words) in enumerate(rows):
            x, y = _EDGE + _PADDING + (_INDENT if name is None else 0.0), top - 14 - number * _ROW
            if name and words.startswith(name):
                x += sprites.text(name, x, y, _SIZE, lighter(pick(name)))
                words = words[len(name) :]
            text.write(sprites, words, x, y, _SIZE, theme.TEXT)

    def _draw_entry(self, sprites: Sprites, bottom: float) -> None:
        x, y, room = _EDGE + _PADDING, bottom + _ENTRY / 2, _WIDTH - 2 * _PADDING
        sprites.plate(_EDGE, bottom, _WIDTH, _ENTRY, theme.CELL)
        before, width = _fitting(sprites, self._before[::-1], room)
        sprites.figures(before[::-1] + _fitting(sprites, self._after, room - width)[0], x, y, _SIZE)
        if self._now % 1 < 0.7:
            sprites.rectangle(x + width, y - 8, 2, 16, GOLD)


def _is_writing(letter: str) -> bool:
    """Joiners are not printable, but Persian and emoji need them."""
    return letter.isprintable() or unicodedata.category(letter) in ("Cf", "Zs")


def _fitting(sprites: Sprites, letters: str, room: float) -> tuple[str, float]:
    """The first of them, and their width."""
    width = 0.0
    for count, letter in enumerate(letters):
        if width + (step := sprites.width_of(letter, _SIZE)) > room:
            return letters[:count], width
        width += step
    return letters, width


def _last_rows(
    sprites: Sprites, messages: list[_Message], most: int
) -> list[tuple[str | None, str]]:
    """Whole messages, and at least one. A first row comes with the name that it starts with."""
    rows: list[tuple[str | None, str]] = []
    for message in reversed(messages):
        name = " ".join(message.said.name[:24].split())
        name += ": " if name else ""
        if message.rows is None:
            room = _WIDTH - 2 * _PADDING - _INDENT
            message.rows = text.wrap(
                sprites, name + message.said.text, _SIZE, room, _ROWS_PER_MESSAGE
            )
        if rows and len(rows) + len(message.rows) > most:
            break
        rows[:0] = [(None if at else name, words) for at, words in enumerate(message.rows)]
    return rows
