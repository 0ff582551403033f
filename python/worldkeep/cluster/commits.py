"""Commits that change the directory too, in the same transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from worldkeep.errors import SaveError
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.save.committer import Committer
from worldkeep.save.saver import Saver, Schedule
from worldkeep.save.tasks import SaveTask
from worldkeep.save.writers import Answer, Writer
from worldkeep.store import Batch, SaveSlot
from worldkeep.store.postgres import Connection, PostgresStore
from worldkeep.world.realm import Realm


@dataclass(frozen=True)
class Rider:
    """What goes with one commit."""

    write: Callable[[Connection], None]  # on the writer's thread
    conclude: Callable[[bool], None]  # in a later tick, with whether it landed


class Clerk(Protocol):
    @property
    def is_urgent(self) -> bool:
        """Whether somebody waits for the next commit."""

    def board(self) -> Rider:
        """At the moment of the cut."""


class ClusterCommitter(Committer):
    def __init__(
        self, realm: Realm, conductor: Conductor, store: PostgresStore, writer: Writer, clerk: Clerk
    ) -> None:
        super().__init__(realm, conductor, store, writer)
        self.clerk = clerk
        self.under_way = 0
        self._database = store

    def _job(
        self, batch: Batch, slots: Sequence[SaveSlot], answer: Answer
    ) -> tuple[Callable[[], None], Answer]:
        rider = self.clerk.board()
        self.under_way += 1

        def conclude(error: Exception | None) -> None:
            self.under_way -= 1
            rider.conclude(error is None)
            answer(error)

        return lambda: self._database.commit(batch, slots, rider.write), conclude


class ClusterSaver(Saver):
    def __init__(self, committer: ClusterCommitter, schedule: Schedule, is_resuming: bool) -> None:
        self._own = committer
        super().__init__(committer, schedule, is_resuming)

    @property
    def is_working(self) -> bool:
        """Whether a commit made now can be expected to land."""
        return not self.blocks and self.committer.error is None

    def load(self, slot: str) -> SaveTask:
        raise SaveError(
            "A running cluster cannot load a slot, as its maps would go back at different times. "
            "Stop it, and start it again with --load SLOT."
        )

    def end_tick(self) -> None:
        if self.is_working and self._own.clerk.is_urgent and not self._own.under_way:
            self._commit([])
        super().end_tick()
