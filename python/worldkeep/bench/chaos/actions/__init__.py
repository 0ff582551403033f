"""All that can happen in a history. Each action changes the world and the model alike."""

from collections.abc import Callable
from dataclasses import dataclass

from worldkeep.bench.chaos.stage import Stage

Act = Callable[[Stage], None]


@dataclass(frozen=True)
class Action:
    run: Act
    weight: float
    in_game: bool  # whether a hook or a system may do it too
    needs_save: bool


ACTIONS: list[Action] = []


def action(
    weight: float, *, in_game: bool = True, needs_save: bool = False
) -> Callable[[Act], Act]:
    def add(run: Act) -> Act:
        ACTIONS.append(Action(run, weight, in_game, needs_save))
        return run

    return add
