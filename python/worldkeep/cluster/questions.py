"""Requests between two processes, as tasks on both sides."""

from collections.abc import Callable

from worldkeep.cluster.letters import Answer, Close, Evacuate, Exodus, Question
from worldkeep.errors import LoadFailed, Rejected
from worldkeep.world.task import Task


class Questions:
    def __init__(self, send: Callable[[Question | Answer], None]) -> None:
        self._send = send
        self._asked: dict[int, Task[None]] = {}
        self._owed: dict[int, Task[None]] = {}
        self._last = 0

    def ask(self, what: str, request: Evacuate | Exodus | Close) -> Task[None]:
        self._last += 1
        task = self._asked[self._last] = Task(what)
        self._send(Question(self._last, request))
        return task

    def hear(self, answer: Answer) -> None:
        if (task := self._asked.pop(answer.number, None)) is not None:
            task._finish(answer.error)

    def owe(self, question: Question, task: Task[None]) -> None:
        self._owed[question.number] = task

    def answer_what_is_done(self) -> None:
        for number in [number for number, task in self._owed.items() if task.done()]:
            error = self._owed.pop(number)._error
            # As text: the game's own exceptions may not survive pickling.
            kind = LoadFailed if isinstance(error, LoadFailed) else Rejected
            self._send(Answer(number, error and kind(str(error))))

    def hang_up(self, error: Exception | None) -> None:
        """The other side is gone."""
        for task in self._asked.values():
            task._finish(error)
        self._asked.clear()
        self._owed.clear()
