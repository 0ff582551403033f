"""Every version of the model, and to which of them a server may go back.

The world carries its version's number, so whatever a commit holds names the model that it must
match.
"""

from dataclasses import dataclass

import worldkeep as wk
from worldkeep.bench.chaos.game import ARENA, Stamp
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.model import Model


@dataclass
class _Save:
    task: wk.SaveTask
    slot: str | None
    first: int  # the part of the path during which it was under way
    last: int | None = None


@dataclass
class _Load:
    task: wk.SaveTask
    slot: str
    saves_before: int


class Timeline:
    def __init__(self) -> None:
        self.model = Model()
        self._versions = [self.model.copy()]
        self._path = [0]  # the versions that the world has been, in order
        self._durable = 0  # no crash goes further back along it
        self._saves: list[_Save] = []
        self._loads: list[_Load] = []

    def stamp(self, server: wk.Server) -> None:
        """After a change to both the world and the model."""
        self._path.append(len(self._versions))
        self._versions.append(self.model.copy())
        server.state[Stamp].version = self._path[-1]

    def save(self, server: wk.Server, slot: str | None) -> wk.SaveTask:
        task = server.save(slot)
        self._saves.append(_Save(task, slot, len(self._path) - 1))
        return task

    def load(self, server: wk.Server, slot: str) -> wk.SaveTask:
        self._loads.append(_Load(server.load(slot), slot, len(self._saves)))
        return self._loads[-1].task

    def follow(self, server: wk.Server) -> None:
        """The world may have gone back to a slot since we last looked."""
        version = server.state[Stamp].version
        if version != self._path[-1]:
            if version not in self._loadable():
                raise Violation(Invariant.COMMITS, f"no slot that is loading has version {version}")
            self._go_back(server, version)
        self._note_saves()

    def start_again(self, server: wk.Server, *, cleanly: bool) -> None:
        """For a new server on the same save."""
        self._note_saves()
        version = server.state[Stamp].version
        possible = self._path[-1 if cleanly else self._durable :]
        if version not in possible and version not in self._loadable():
            raise Violation(
                Invariant.COMMITS, f"it has version {version}, and not one of {possible}"
            )
        self._loads.clear()
        self._durable = len(self._path)
        self._go_back(server, version)

    def _go_back(self, server: wk.Server, version: int) -> None:
        self._path.append(version)
        self._durable = len(self._path) - 1  # a load replaces the live world in the file too
        self.model = self._versions[version].copy()
        self.model.forget(ARENA)
        self.stamp(server)

    def _note_saves(self) -> None:
        for save in self._saves:
            if save.last is None and save.task.done():
                save.last = len(self._path)
                if _has_succeeded(save.task):
                    self._durable = max(self._durable, save.first)

    def _loadable(self) -> set[int]:
        """The versions that the slots may hold which are on their way in."""
        self._note_saves()
        versions: set[int] = set()
        for load in self._loads:
            for save in reversed(self._saves[: load.saves_before]):
                if save.slot == load.slot:
                    versions.update(self._path[save.first : save.last])
                    if save.task.done() and _has_succeeded(save.task):
                        break
        return versions

    def forget_finished_loads(self) -> None:
        self._loads = [load for load in self._loads if not load.task.done()]


def _has_succeeded(task: wk.SaveTask) -> bool:
    try:
        task.result()
    except wk.SaveError:
        return False
    return True
