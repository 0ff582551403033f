"""The loop: input in, the client updated, a picture out."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypeVar

import worldkeep as wk
from worldkeep_viewer.canvas import Canvas
from worldkeep_viewer.click import Click
from worldkeep_viewer.display import open_window
from worldkeep_viewer.interrupts import keeping_interrupts
from worldkeep_viewer.png import Film

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

T = TypeVar("T")

_FRAME_SECONDS = 1 / 60
_LONGEST_SIDE = 8192


class Viewer:
    """A window in which to play as `client`, which may still be connecting.

    With `offscreen`, no window shows and no display is needed: use `screenshot`. Raises
    `NoDisplay` if there is nothing to draw on. As a context manager it closes the window.
    """

    def __init__(
        self,
        client: wk.Client,
        *,
        size: tuple[int, int] = (1280, 720),
        title: str | None = None,
        offscreen: bool = False,
    ) -> None:
        if not isinstance(client, wk.Client):
            raise TypeError(f"A viewer shows a wk.Client, not {client!r:.80}.")
        if len(size) != 2 or not all(type(n) is int and 0 < n <= _LONGEST_SIDE for n in size):
            raise ValueError(f"size is (width, height), each 1 to {_LONGEST_SIDE}, not {size!r}.")
        self._client = client
        self._offscreen = offscreen
        self._closed = False
        self._is_in_frame = False
        self._last_picture = b""
        self._film: Film | None = None
        self._window = open_window(size, title or f"worldkeep: {client.name}", offscreen)

        from worldkeep_viewer.stage import Stage  # importing it needs the display

        self._stage = Stage(client, self._window)
        # A script may close the window itself, and the last picture must be taken before that.
        self._destroy_window = self._window.close
        self._window.close = self._ask_to_close  # type: ignore[method-assign]

    @property
    def window(self) -> "BaseWindow":
        """The pyglet window."""
        return self._window

    @property
    def closed(self) -> bool:
        return self._closed

    def run(self, seconds: float | None = None) -> None:
        """Play in real time until the window is closed or `seconds` have passed.

        Raises `wk.Rejected` or `wk.Disconnected` as `client.update` does.
        """
        if seconds is not None and not seconds >= 0:
            raise ValueError(f"seconds must be 0 or more, or None for no end, not {seconds}.")
        start = last = time.monotonic()
        with keeping_interrupts() as raise_lost_interrupt:
            while not self._closed:
                now = time.monotonic()
                self.frame(now - last)
                last = now
                if seconds is not None and time.monotonic() - start >= seconds:
                    break
                time.sleep(max(0.0, now + _FRAME_SECONDS - time.monotonic()))
                raise_lost_interrupt()

    def frame(self, dt: float) -> list[wk.Event]:
        """Handle input, update the client and draw, without waiting. Once closed, do nothing.

        The viewer takes the client's events, so it returns them for the caller's own use.
        """
        if self._closed:
            return []
        self._window.switch_to()
        self._window.dispatch_events()
        self._is_in_frame = True
        try:
            events = self._play(dt)
        finally:
            self._is_in_frame = False
        if self._film is not None and not self._closed and self._film.is_due(dt):
            self._film.add(self._stage.renderer.pixels())
        if self._window.has_exit:
            self.close()
        elif not self._offscreen and not self._closed:  # off screen, a screenshot draws
            self._stage.renderer.draw()
            self._window.flip()
        return events

    def bind(
        self, key: str, action: Callable[..., object] | str, /, *args: Any, label: str | None = None
    ) -> None:
        """Have a key, such as "Q" or "Ctrl+1", call a command or a function with `args`.

        It replaces what that key did, and is listed on screen as `label`, or else by the action's
        name. A refusal shows as a notice, and any other exception is raised by `frame`.
        """
        self._stage.script.bind(key, action, args, label)

    def unbind(self, key: str, /) -> None:
        """Give a key back to the viewer."""
        self._stage.script.unbind(key)

    def is_down(self, key: str, /) -> bool:
        """Whether a key, or a button such as "Right mouse", is held and no panel has taken it."""
        return self._stage.script.is_down(key)

    @property
    def pointer(self) -> tuple[float, float] | None:
        """The place on the map that the mouse points at, once it has been in the window."""
        return self._stage.script.pointer

    def on_click(self, function: Callable[[Click], T], /) -> Callable[[Click], T]:
        """Call `function(click)` for each press of a mouse button that is not on a panel."""
        self._stage.script.click_handlers.append(_checked(function))
        return function

    def on_event(self, function: Callable[[wk.Event], T], /) -> Callable[[wk.Event], T]:
        """Call `function(event)` for each of the client's events."""
        self._stage.script.event_handlers.append(_checked(function))
        return function

    def on_draw(self, function: Callable[[Canvas], T], /) -> Callable[[Canvas], T]:
        """Call `function(canvas)` in each frame with a map, over the world and under the panels."""
        self._stage.script.painters.append(_checked(function))
        return function

    def notify(self, text: str, /) -> None:
        """Show a notice for a few seconds."""
        if not isinstance(text, str):
            raise TypeError(f"A notice is text, not {text!r:.80}.")
        self._stage.script.notify(text)

    def watch(self, reply: wk.Reply[T], /) -> wk.Reply[T]:
        """If the server refuses this call, show its reason."""
        if not isinstance(reply, wk.Reply):
            raise TypeError(f"watch takes what client.call returns, not {reply!r:.80}.")
        self._stage.script.watch(reply)
        return reply

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Save the latest frame as a PNG file. It also works after the window has closed."""
        Path(path).write_bytes(self._last_picture if self._closed else self._picture())

    @contextmanager
    def filming(self, path: str | os.PathLike[str], *, rate: int = 15) -> Iterator[None]:
        """Save the frames of a `with` block as an animated PNG, of `rate` pictures a second."""
        if type(rate) is not int or not 1 <= rate <= 60:
            raise ValueError(f"rate is 1 to 60 pictures a second, not {rate!r:.80}.")
        if self._film is not None:
            raise RuntimeError("This viewer is filming already.")
        film = self._film = Film(rate)
        try:
            yield
        finally:
            self._film = None
        Path(path).write_bytes(film.file() or (self._last_picture or self._picture()))

    def close(self) -> None:
        """Close the window. The client stays connected."""
        if self._closed:
            return
        if self._is_in_frame:  # a script's function asks, and the frame is half made
            self._ask_to_close()
            return
        try:
            self._last_picture = self._picture()
            self._stage.close()
        finally:
            self._closed = True
            self._destroy_window()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    def _play(self, dt: float) -> list[wk.Event]:
        if self._window.has_exit or self._closed:
            return []
        script = self._stage.script
        script.run_what_is_due()
        self._client.update(dt)
        events = self._client.take_events()
        script.hear(events)
        self._stage.advance(dt, events)
        script.run_what_is_due()
        return events

    def _ask_to_close(self) -> None:
        self._window.has_exit = True

    def _picture(self) -> bytes:
        self._window.switch_to()
        return self._stage.renderer.png()


def _checked(function: T) -> T:
    if not callable(function):
        raise TypeError(f"The viewer needs a function to call, not {function!r:.80}.")
    return function
