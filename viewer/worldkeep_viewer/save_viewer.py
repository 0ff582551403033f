"""A window on a save file."""

import os
import time
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

import worldkeep as wk
from worldkeep_viewer.display import open_window
from worldkeep_viewer.interrupts import keeping_interrupts

if TYPE_CHECKING:
    from pyglet.window import BaseWindow


class SaveViewer:
    """Shows a save as a map: a slot or the live world, against its design or an older slot.

    By default it starts on the fullest map. Raises `wk.SaveError`, and `NoDisplay` as `Viewer`
    does. As a context manager it closes the window.
    """

    def __init__(
        self,
        charts: wk.SaveCharts,
        map: str | None = None,
        slot: str | None = None,
        against: str | None = None,
        *,
        offscreen: bool = False,
    ) -> None:
        if not isinstance(charts, wk.SaveCharts):
            raise TypeError(f"A SaveViewer shows a wk.SaveCharts, not {charts!r:.80}.")
        if map is None and not charts.maps(slot, against):
            raise wk.SaveError(f"{charts.name} holds no map yet. Play in it first.")
        map = charts.maps(slot, against)[0] if map is None else map
        chart = charts.chart(map, slot, against)
        self._offscreen = offscreen
        self._closed = False
        self._last_picture = b""
        self._window = open_window((1280, 720), f"worldkeep: {charts.name}", offscreen)

        from worldkeep_viewer.browsing.table import Table  # importing it needs the display

        self._table = Table(charts, self._window, (map, slot, against), chart)
        self._is_stale = True  # a map that nobody touches costs no drawing
        events = "key_press mouse_motion mouse_drag mouse_press mouse_release mouse_scroll"
        events += " resize expose"
        self._window.push_handlers(**{f"on_{name}": self._touch for name in events.split()})

    @property
    def window(self) -> "BaseWindow":
        return self._window

    @property
    def closed(self) -> bool:
        return self._closed

    def run(self) -> None:
        """Until the window is closed."""
        last = time.monotonic()
        with keeping_interrupts() as raise_lost_interrupt:
            while not self._closed:
                before, last = last, time.monotonic()
                self.frame(last - before)
                time.sleep(max(0.0, last + 1 / 60 - time.monotonic()))
                raise_lost_interrupt()

    def frame(self, dt: float) -> None:
        """Handle input and draw, without waiting. Once closed, do nothing."""
        if self._closed:
            return
        self._window.switch_to()
        self._window.dispatch_events()
        if self._window.has_exit:
            self.close()
        elif self._is_stale or self._table.is_busy:
            self._is_stale = False
            self._table.compose(dt)
            if not self._offscreen:
                self._table.renderer.draw()
                self._window.flip()

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Save a PNG file, once all in view is read and built. It also works after closing."""
        while not self._closed:
            self._window.switch_to()
            self._table.compose(0.0)
            if not self._table.is_loading:
                self._last_picture = self._table.renderer.png()
                break
        Path(path).write_bytes(self._last_picture)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        try:
            self._window.switch_to()
            self._last_picture = self._table.renderer.png()
            self._table.renderer.delete()
        finally:
            self._window.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    def _touch(self, *event: object) -> None:
        self._is_stale = True
