"""What must be true of every history."""

from enum import StrEnum


class Invariant(StrEnum):
    CONVERGENCE = "clients converge"
    ITEMS = "each item exists exactly once"
    SIGHT = "nobody receives what they may not see"
    EVENTS = "events, commands and timers come once and in order"
    ORDER = "the lifecycle's order holds"
    KEEPING = "unloading and reloading changes nothing"
    COMMITS = "a server goes on from the right commit"
    LEAKS = "nothing leaks"
    ERRORS = "nothing fails without a cause"


class Violation(Exception):
    def __init__(self, invariant: Invariant, detail: str) -> None:
        super().__init__(f"{invariant}: {detail}")
        self.invariant = invariant
