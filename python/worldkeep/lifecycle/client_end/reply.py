"""The answer to a command, once it comes."""

from collections.abc import Callable
from typing import Any, TypeVar

from worldkeep.game.functions import Signature
from worldkeep.world.task import Task

ResultT = TypeVar("ResultT")


class Reply(Task[ResultT]):
    """It arrives in `client.update()`, together with what the command changed on the caller's own
    entities. `result()` raises `Rejected`, `CommandFailed` or `Disconnected`."""

    def __init__(self, command: Signature) -> None:
        super().__init__(command.name)
        self._command = command
        self._convert: Callable[[Any], object] = lambda value: value

    def _succeed(self, value: object) -> None:
        try:
            self._outcome = (self._convert(value), None)
        except (OSError, ValueError, RecursionError) as error:
            self._finish(error)
