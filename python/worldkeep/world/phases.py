"""Where a map is in its life, and the errors for using it at the wrong time."""

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from worldkeep.errors import TooEarly

if TYPE_CHECKING:
    from worldkeep.world.controls import MapControls


class Phase(enum.IntEnum):
    """From OPENING on, a map goes through these in order."""

    CLOSED = -2
    ASLEEP = -1
    OPENING = 0
    STATE = 1
    ENTITIES = 2
    SERVICES = 3
    LOADING = 4
    WAITING = 5
    PLAYING = 6


_FIRST_HOOK = {
    Phase.OPENING: "GameInitialised",
    Phase.STATE: "MapStateCreated",
    Phase.ENTITIES: "EntitiesInitialised",
    Phase.SERVICES: "ServiceStarted",
    Phase.LOADING: "AssetsLoaded",
    Phase.WAITING: "ExperienceLoaded",
    Phase.PLAYING: "MatchStarted",
}


def not_now(map: "MapControls", needed: Phase, what: str) -> Exception:
    if map.phase is Phase.CLOSED:
        return RuntimeError(f"The map {map._label} is closed. server.open() makes a new one.")
    if map.phase is Phase.ASLEEP:
        return TooEarly(
            f"The map {map._label} is in phase ASLEEP. Get it with server.map() to wake it."
        )
    return TooEarly(
        f"{what} comes too early: the map {map._label} is in phase {map.phase.name}. "
        f"Do it in a handler of wk.{_FIRST_HOOK[needed]}, or later."
    )


class Unavailable:
    """Stands in for a part of a map that is not there, and says why on any use."""

    def __init__(self, error: Callable[[], Exception]) -> None:
        self._error = error

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise self._error()

    def __iter__(self) -> NoReturn:
        raise self._error()

    def __contains__(self, item: object) -> NoReturn:
        raise self._error()
