"""Drivers that run a store's writes away from the tick, in order, and answer on later ticks."""

import logging
import os
import queue
import random
import sys
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

log = logging.getLogger("worldkeep.server")
_NICENESS = 7  # on a busy core, a commit still gets a sixth

Work = Callable[[], object]
Answer = Callable[[Exception | None], None]


class Writer(ABC):
    def __init__(self) -> None:
        self._answers: deque[Answer] = deque()

    @property
    def is_idle(self) -> bool:
        return not self._answers

    def submit(self, work: Work, answer: Answer) -> None:
        self._answers.append(answer)
        self._start(work)

    def poll(self, wait: bool = False) -> None:
        """Pass on the outcomes that are there, or with `wait`, all."""
        while self._answers and (outcome := self._outcome(wait)) is not None:
            self._answers.popleft()(outcome[0])

    def close(self) -> None:
        """What has not begun never will."""
        self._answers.clear()

    @abstractmethod
    def _start(self, work: Work) -> None: ...

    @abstractmethod
    def _outcome(self, wait: bool) -> tuple[Exception | None] | None:
        """Of the oldest work, if it has one."""


class ThreadWriter(Writer):
    def __init__(self) -> None:
        super().__init__()
        self._work: queue.SimpleQueue[Work | None] = queue.SimpleQueue()
        self._outcomes: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="worldkeep saves", daemon=True)
        self._thread.start()

    def close(self) -> None:
        super().close()
        self._work.put(None)
        self._thread.join()

    def _start(self, work: Work) -> None:
        self._work.put(work)

    def _outcome(self, wait: bool) -> tuple[Exception | None] | None:
        return (self._outcomes.get(),) if wait or not self._outcomes.empty() else None

    def _run(self) -> None:
        _give_way()
        while (work := self._work.get()) is not None:
            self._outcomes.put(_attempt(work))


class SimulatedWriter(Writer):
    """A seed decides in which tick a write lands, and how much later the server hears of it."""

    def __init__(self, seed: object) -> None:
        super().__init__()
        self._rng = random.Random(repr(seed))
        self._work: deque[Work] = deque()
        self._landed: tuple[Exception | None] | None = None

    def _start(self, work: Work) -> None:
        self._work.append(work)

    def _outcome(self, wait: bool) -> tuple[Exception | None] | None:
        if self._landed is None and (wait or self._rng.random() < 0.6):
            self._landed = (_attempt(self._work.popleft()),)
        if self._landed is None or not (wait or self._rng.random() < 0.7):
            return None
        landed, self._landed = self._landed, None
        return landed


def _give_way() -> None:
    """Where the two share a core, a commit then fills the gaps between ticks, and delays none."""
    if sys.platform == "linux":  # elsewhere this would be the whole process
        try:
            os.nice(_NICENESS)
        except OSError as error:
            log.debug("The thread that saves keeps its priority: %s", error)


def _attempt(work: Work) -> Exception | None:
    try:
        work()
    except Exception as error:
        return error
    return None
