"""A recording, played as a client."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from worldkeep.client import Client
from worldkeep.errors import Rejected
from worldkeep.lifecycle.client_end.reply import Reply
from worldkeep.limits import Limits
from worldkeep.recording.projector import Projector
from worldkeep.recording.steps import MICROSECONDS

_FASTEST = 64.0


class Replay(Client):
    """A client that sees what a recorded one saw. It needs neither a server nor the game's code.

    It is `ready` at once, and `update(dt)` plays it. Every call is rejected. Raises
    `wk.ReplayError` if the file has nothing to play, or asks for more than `limits` allow. As a
    context manager it closes the file.
    """

    def __init__(self, path: str | os.PathLike[str], *, limits: Limits | None = None) -> None:
        super().__init__(None, "replay", limits=limits)
        self.paused = False
        self._speed = 1.0
        self._seconds = 0.0  # finer than the file's times, so that no dt is too small to count
        self._is_closed = False
        self._projector = Projector(Path(path), self._limits)
        self._follow()

    @property
    def duration(self) -> float:
        """In seconds. It shrinks if playing comes upon damage."""
        return self._projector.duration / MICROSECONDS

    @property
    def position(self) -> float:
        """Seconds since the recorded client joined."""
        return self._seconds

    @property
    def finished(self) -> bool:
        return self._seconds >= self.duration

    @property
    def speed(self) -> float:
        """Recorded seconds to each one of `update`: above 0, and at most 64."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not 0 < speed <= _FASTEST:
            raise ValueError(
                f"A speed is above 0 and at most {_FASTEST:g}, not {speed}. To stop, set paused; "
                "to go back, seek()."
            )
        self._speed = float(speed)

    @property
    def warning(self) -> str | None:
        """Where the file is cut off or damaged, if it is."""
        return self._projector.warning

    def update(self, dt: float) -> None:
        """Play `dt` times `speed` seconds, unless it is `paused`. At the end it stands still."""
        if not 0 <= dt < math.inf:
            raise ValueError(f"dt is the seconds since the last update, and cannot be {dt}.")
        if not self.paused:
            self._move(self._projector.play_to, self._seconds + dt * self._speed)

    def seek(self, seconds: float) -> None:
        """Go to a time, or the nearest end, and drop the events on the way.

        `map`, `player` and entities must be asked for again, as they may be new objects.
        """
        if math.isnan(seconds):
            raise ValueError("seek takes a number of seconds, not nan.")
        self._move(self._projector.seek, seconds)

    def connect(self, address: str = "127.0.0.1") -> Self:
        raise RuntimeError("A replay cannot connect. To join a server, make a wk.Client.")

    def disconnect(self) -> None:
        """Close the file. What it shows can still be read."""
        self._is_closed = True
        self._projector.close()

    def call(self, command: Callable[..., Any] | str, /, *args: Any, **kwargs: Any) -> Reply[Any]:
        catalog = self.map._catalog
        reply: Reply[Any] = Reply(catalog.commands[catalog.command_number(command)])
        reply._finish(Rejected("This is a replay, so nothing can be changed."))
        return reply

    def _move(self, go: Callable[[int], None], seconds: float) -> None:
        if self._is_closed:
            raise RuntimeError("This replay is closed. Open the file again with wk.Replay.")
        seconds = max(0.0, min(seconds, self.duration))
        go(round(seconds * MICROSECONDS))
        self._seconds = min(seconds, self.duration)
        self._follow()

    def _follow(self) -> None:
        self._guest = self._projector.spectator
        self.name = self._projector.spectator.name

    def __repr__(self) -> str:
        return f"<replay of {self.name!r} at {self.position:.1f} of {self.duration:.1f} s>"
