"""What things used to be called. Stored data knows each thing by the first name that it had."""

from typing import Literal, get_args

from worldkeep.errors import DeclarationError

Renamed = Literal[
    "component", "field", "item", "map", "level", "key", "layer", "tile", "timer", "prefab"
]


class Renames:
    def __init__(self) -> None:
        self._older: dict[tuple[str, str], dict[str, str]] = {}

    def add(self, what: Renamed, old: str, new: str, within: str) -> None:
        if what not in get_args(Renamed):
            raise DeclarationError(f"rename() takes one of {get_args(Renamed)}, not {what!r:.80}.")
        if bool(within) != (what in ("field", "key")):
            raise DeclarationError(
                "within= names the component of a field, or the map or level of a key, and is for "
                "nothing else."
            )
        for name in (old, new):
            if not isinstance(name, str) or name.encode(errors="replace").decode() != name:
                raise DeclarationError(f"rename() takes names as whole text, not {name!r:.80}.")
        older = self._older.setdefault((what, within), {})
        if new in older or old in older.values() or new in self.names(what, old, within):
            raise DeclarationError(
                f"Renaming the {what} {old!r} to {new!r} contradicts another rename. A name can "
                "be given once and given up once."
            )
        older[new] = old

    def table(self, what: Renamed, within: str = "") -> dict[str, str]:
        """The first name of each thing that has had another."""
        return {new: self.first(what, new, within) for new in self._steps(what, within)}

    def names(self, what: Renamed, name: str, within: str = "") -> list[str]:
        """This name, and then ever older ones."""
        older, names = self._steps(what, within), [name]
        while names[-1] in older and older[names[-1]] not in names:
            names.append(older[names[-1]])
        return names

    def first(self, what: Renamed, name: str, within: str = "") -> str:
        return self.names(what, name, within)[-1] if self._older else name

    def latest(self, what: Renamed, name: str, within: str = "") -> str:
        newer = {old: new for new, old in self._steps(what, within).items()}
        while name in newer:
            name = newer.pop(name)
        return name

    def given_up(self, what: Renamed, within: str = "") -> set[str]:
        return set(self._steps(what, within).values())

    def _steps(self, what: Renamed, within: str) -> dict[str, str]:
        """The name before each name. `within` may have been renamed since a line was written."""
        if not within:
            return self._older.get((what, ""), {})
        owners: tuple[Renamed, ...] = ("component",) if what == "field" else ("map", "level")
        steps: dict[str, str] = {}
        for owner in owners if self._older else ():
            for name in self.names(owner, within):
                steps |= self._older.get((what, name), {})
        return steps
