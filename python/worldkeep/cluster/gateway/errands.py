"""What the gateway does in the directory. Each errand goes with a commit, until one lands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from worldkeep.cluster.commits import Rider
from worldkeep.store.postgres import Connection

_Result = TypeVar("_Result")


@dataclass
class _Errand:
    run: Callable[[Connection], Any]  # it must be safe to repeat
    done: Callable[[Any], object]
    result: Any = None


class Errands:
    def __init__(self) -> None:
        self.routine: Callable[[], Callable[[Connection], None] | None] = lambda: None
        self._due: list[_Errand] = []
        self._under_way = 0

    def add(
        self,
        run: Callable[[Connection], _Result],
        done: Callable[[_Result], object] = lambda result: None,
    ) -> None:
        self._due.append(_Errand(run, done))

    @property
    def is_urgent(self) -> bool:
        return bool(self._due)

    @property
    def is_idle(self) -> bool:
        return not self._due and not self._under_way

    def board(self) -> Rider:
        errands, self._due, routine = self._due, [], self.routine()
        self._under_way += len(errands)

        def write(db: Connection) -> None:
            for errand in errands:
                errand.result = errand.run(db)
            if routine is not None:
                routine(db)

        def conclude(has_landed: bool) -> None:
            self._under_way -= len(errands)
            if has_landed:
                for errand in errands:
                    errand.done(errand.result)
            else:
                self._due[:0] = errands

        return Rider(write, conclude)
