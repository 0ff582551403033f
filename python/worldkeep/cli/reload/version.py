"""The process that holds one version of the game's code, and serves it when it is told to.

It ends when its supervisor closes the pipe, which the system does however that ends.
"""

import logging
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.connection import Connection

import worldkeep as wk
from worldkeep.cli import hosting
from worldkeep.cli.failures import Failure, as_text, failures
from worldkeep.cli.hosting import Settings
from worldkeep.cli.reload.sources import Sources
from worldkeep.cli.signals import on_interrupt

log = logging.getLogger("worldkeep.server")


class Word(Enum):
    """The supervisor also sends `Settings` to serve by, and notices. A version also sends stamps,
    its `Whereabouts` once it serves, and a `Failure` instead of any answer."""

    PAUSE = auto()  # close the server for a restart, and wait
    STOP = auto()
    LOADED = auto()
    PAUSED = auto()
    STOPPED = auto()


@dataclass(frozen=True)
class Notice:
    """For the log of the process that has the status line."""

    level: int
    text: str

    def write(self) -> None:
        log.log(self.level, "%s", as_text(self.text))


class Version:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._sources = Sources()
        self._interrupted = threading.Event()
        self._order: object = None

    def live(self, settings: Settings) -> None:
        with on_interrupt(self._interrupted.set):
            try:
                game = hosting.prepare(settings.target, settings.log_level, settings.trace)
            except Failure as failure:
                self._answer(failure)
                return
            self._answer(Word.LOADED)
            while isinstance(order := self._wait_for_order(), Settings):
                try:
                    with failures():
                        self._answer(self._serve(game, order))
                except Failure as failure:
                    self._answer(failure)

    def _serve(self, game: wk.Game, settings: Settings) -> Word:
        with hosting.listening(game, settings) as (server, whereabouts):
            self._answer(whereabouts)
            hosting.run(server, settings.status_every, lambda: self._has_order(0))
            order, self._order = self._order, None
            if order is not Word.PAUSE:
                self._interrupted.set()
                return Word.STOPPED
            try:
                hosting.close(server, settings.target, restarting=True)
            except hosting.GameFailed as failure:  # the new code may be what mends it
                Notice(logging.ERROR, str(failure)).write()
            return Word.PAUSED

    def _wait_for_order(self) -> object:
        while not self._has_order(0.1):
            pass
        order, self._order = self._order, None
        return order

    def _has_order(self, patience: float) -> bool:
        self._answer(None)
        try:
            while self._order is None and self._pipe.poll(patience):
                if isinstance(order := self._pipe.recv(), Notice):
                    order.write()
                else:
                    self._order = order
        except (EOFError, OSError):
            self._interrupted.set()
        if self._interrupted.is_set():
            self._order = Word.STOP
        return self._order is not None

    def _answer(self, answer: object) -> None:
        with suppress(OSError):  # the supervisor is gone, which the next read finds too
            for message in (self._sources.take(), answer):
                if message:
                    self._pipe.send(message)


def main(pipe: Connection, settings: Settings) -> None:
    # Bytecode is checked by size and second, so it could hide the second of two quick edits.
    sys.dont_write_bytecode = True
    Version(pipe).live(settings)
