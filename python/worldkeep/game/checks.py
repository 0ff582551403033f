"""Checks on declarations."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from worldkeep.errors import DeclarationError
from worldkeep.game.names import check_name, code_of
from worldkeep.limits import WIDEST_VIEW

if TYPE_CHECKING:
    from worldkeep.game.game import Game
    from worldkeep.game.maps import MapDesign

T = TypeVar("T")


def require(holds: bool, setting: str, wanted: str) -> None:
    if not holds:
        raise DeclarationError(f"{setting} must be {wanted}.")


def require_seconds(seconds: float, setting: str) -> float:
    require(0 <= seconds < 1e9, setting, "0 or more seconds")
    return float(seconds)


def require_subclass(cls: object, base: type) -> None:
    if not (isinstance(cls, type) and issubclass(cls, base)):
        name = getattr(cls, "__name__", "Name")
        raise DeclarationError(f"Write `class {name}(wk.{base.__name__}):` to declare it.")


def add_unique(what: str, declared: dict[str, Any], name: str, thing: object) -> None:
    if name in declared:
        raise DeclarationError(f"There is a {what} named {name!r} already. Rename one of them.")
    declared[name] = thing


def distinct(what: str, name: str, others: Iterable[str]) -> str:
    """For names that are stored as their codes."""
    code = code_of(check_name(f"this {what}", name))
    for other in others:
        if other != name and code_of(other) == code:
            raise DeclarationError(
                f"{name!r} and {other!r} have one checksum. Rename either {what}."
            )
    return name


def _require_streamable(game: "Game", design: "MapDesign") -> None:
    mode, name = design.streaming.name, repr(design.name)
    if mode == "OFF" and (design._generator or design._populate or design._source):
        raise DeclarationError(f"{name} is made in cells. To keep all of them, use IN_ONLY or ALL.")
    if mode == "ALL" and design.bounds is None and (design._generator or not design._source):
        raise DeclarationError(f"{name} cannot load all of an endless map. Give it bounds=.")
    if mode != "OFF" and game.view_radius > WIDEST_VIEW * design.cell_size:
        raise DeclarationError(
            f"A view of {game.view_radius:g} m spans over {WIDEST_VIEW} cells of {name}. Raise its "
            "cell_size, or lower view_radius."
        )


def require_complete(game: "Game") -> None:
    """What was named ahead of its declaration must be there when a server starts."""
    if not game._maps:
        raise DeclarationError(f"{game.name!r} has no map. Declare one with game.map(name).")
    for feature in game._features.values():
        for name in feature._requires:
            if name not in game._features:
                raise DeclarationError(
                    f"{feature.name!r} requires {name!r}, which is not declared."
                )
    for what, declared in (("item", game._items), ("map", game._maps), ("level", game._levels)):
        for new, first in game._renames.table(what).items():  # type: ignore[arg-type]
            if first in declared and new in declared:
                raise DeclarationError(
                    f"The {what} {new!r} is saved under its first name, so no other {what} can be "
                    f"called {first!r}. Choose another name."
                )
    for design in game._maps.values():
        _require_streamable(game, design)
        for placed in design._instances.values():
            if placed.level not in game._levels:
                raise DeclarationError(
                    f"The instance {placed.key!r} on {design.name!r} is of {placed.level!r}, which "
                    "is no level of this game. Declare it with game.level()."
                )
        for _, portal in design._portals:
            target = game._maps.get(portal.map)
            if target is None or (portal.at and portal.at not in target.starts):
                where = f"{portal.at!r} on {portal.map!r}" if target else repr(portal.map)
                raise DeclarationError(
                    f"A portal on {design.name!r} leads to {where}, which is not declared."
                )


def require_list(given: Iterable[T], setting: str) -> tuple[T, ...]:
    require(isinstance(given, Iterable) and not isinstance(given, str), setting, "a list")
    return tuple(given)
