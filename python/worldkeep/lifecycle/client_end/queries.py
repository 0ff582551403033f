"""An admin's queries, from the asking to the answer."""

import json
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from worldkeep._core import BadData
from worldkeep.errors import Disconnected, Rejected
from worldkeep.limits import LARGEST_ANSWER, MOST_WAITING_QUERIES
from worldkeep.net.link import Link
from worldkeep.net.messages import Query
from worldkeep.net.text import printable
from worldkeep.world.task import Task

T = TypeVar("T")


class Queries:
    def __init__(self) -> None:
        self.awaited: dict[int, tuple[Task[Any], Callable[[Any], object]]] = {}
        self._last = 0
        self._unsent: deque[Query] = deque()

    def add(self, what: str, arguments: list[object], convert: Callable[[Any], T]) -> Task[T]:
        task: Task[T] = Task(f"admin.{what}")
        self._last = (self._last + 1) % 2**32
        self._unsent.append(Query(self._last, json.dumps([what, *arguments])))
        self.awaited[self._last] = task, convert
        return task

    def send(self, link: Link) -> None:
        while self._unsent and len(self.awaited) - len(self._unsent) < MOST_WAITING_QUERIES:
            link.send_stream(self._unsent.popleft().encode())

    def fail(self, reason: str) -> None:
        for task, _ in self.awaited.values():
            task._finish(Disconnected(reason))
        self.awaited.clear()
        self._unsent.clear()

    def read_answer(self, answer: Query) -> None:
        if answer.number not in self.awaited:  # as in a recording of somebody who asked
            return
        task, convert = self.awaited[answer.number]
        if len(answer.json) > LARGEST_ANSWER:
            raise BadData(f"an answer is over the limit of {LARGEST_ANSWER:,} bytes")
        try:
            told = json.loads(answer.json)
            if "refused" in told:
                task._finish(Rejected(printable(told["refused"])))
            else:
                task._outcome = (convert(told["result"]), None)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise BadData("an answer cannot be read") from error
        del self.awaited[answer.number]
