"""When a server commits, and the queue of the saves and loads that its game asks for."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from typing import Any

from worldkeep import limits
from worldkeep.errors import SaveError
from worldkeep.save import restorer
from worldkeep.save.committer import Committer
from worldkeep.save.requests import (
    Chore,
    Load,
    Request,
    Save,
    checked_metadata,
    checked_name,
    unblocked,
)
from worldkeep.save.tasks import SaveBlock, SaveTask
from worldkeep.store import Fenced, InDoubt, SaveSlot, StoreAway
from worldkeep.world import hooks

log = logging.getLogger("worldkeep.server")

_ROWS_PER_TICK = 256


@dataclass(frozen=True)
class Schedule:
    commit_every: float
    autosave_every: float | None
    autosaves: int

    def __post_init__(self) -> None:
        if not 0 <= self.commit_every <= math.inf:
            raise ValueError("commit_every must be 0 or more seconds.")
        if self.autosave_every is not None and not self.autosave_every > 0:
            raise ValueError("autosave_every must be a number of seconds above 0, or None.")
        if type(self.autosaves) is not int or self.autosaves < 1:
            raise ValueError("autosaves is how many to keep: 1 or more.")


class Saver:
    def __init__(self, committer: Committer, schedule: Schedule, is_resuming: bool) -> None:
        """The first commit is made at once: ids must not be used before their lease is durable."""
        self.store = committer.store
        self.blocks: dict[SaveBlock, None] = {}
        self.committer = committer
        self._realm = realm = committer.realm
        self._conductor = committer.conductor
        self._writer = committer.writer
        self._schedule = schedule
        self._queue: list[Request] = []
        self._unfinished: list[SaveTask] = []  # those that the writer has
        self._load: Load | None = None
        self._committed_at = self._autosaved_at = 0
        self._is_resuming = realm.loading = is_resuming
        self._commit_now()

    @property
    def is_busy(self) -> bool:
        return bool(self._load or self._unfinished or self._next() is not None)

    # ---- Requests ----

    def save(self, slot: str | None, metadata: Mapping[str, Any] | None) -> SaveTask:
        if slot is None and metadata is not None:
            raise ValueError("Metadata belongs to a slot. Give the save a name.")
        task = SaveTask("Saving" if slot is None else f"Saving {checked_name(slot)!r}")
        self._queue.append(Save(task, self._realm.age, slot, checked_metadata(metadata)))
        return task

    def load(self, slot: str) -> SaveTask:
        task = SaveTask(f"Loading {checked_name(slot)!r}")
        self._queue.append(Load(task, slot, self._conductor.migrations.tasks))
        self._hold_travel()
        return task

    def copy(self, slot: str, to: str) -> SaveTask:
        work = partial(self.store.copy_slot, checked_name(slot), checked_name(to))
        self._queue.append(Chore(SaveTask(f"Copying {slot!r}"), work, to, slot))
        return self._queue[-1].task

    def delete(self, slot: str) -> SaveTask:
        work = partial(self.store.delete_slot, checked_name(slot))
        self._queue.append(Chore(SaveTask(f"Deleting {slot!r}"), work, None, slot))
        return self._queue[-1].task

    def block(self, reason: str) -> SaveBlock:
        block = SaveBlock(reason, lambda one: self.blocks.pop(one, None))
        self.blocks[block] = None
        return block

    # ---- A tick ----

    def begin_tick(self) -> None:
        self._realm.vault.reads.tend()
        self._writer.poll()
        self._hold_travel()
        if self._is_resuming:
            self._is_resuming = self._realm.loading = False
            self._realm.backstage._streamer.tell_of_arrivals()
            self._realm.announce(hooks.LoadFinished(self._realm.server, None))

    def end_tick(self) -> None:
        realm, schedule = self._realm, self._schedule
        if self._load is not None and self._load.swapped:
            self._settle(self._load)
        is_free = not self.is_busy and not self.blocks  # or the list of slots may be out of date
        is_due = is_free and self._is_due(self._autosaved_at, schedule.autosave_every)
        if is_due and not realm.vault.reads.is_away:
            self._autosave()
        self._start_requests()
        for map in realm.maps:  # a little each tick, so that no commit has much left to do
            map._streamer.keeper.flush_if_few(_ROWS_PER_TICK)
        may_commit = not self.blocks and self._writer.is_idle
        if may_commit and self._is_due(self._committed_at, schedule.commit_every):
            self._commit([])

    def finish_loading(self) -> None:
        """The server is about to close, and the store may have gone back to a slot already."""
        self._writer.poll(wait=True)

    def close(self) -> None:
        """After every map and player has been put away. Raises SaveError if that was not saved."""
        try:
            self._writer.poll(wait=True)
            realm = self._realm
            realm.call_for_each(realm.backstage, realm.game._before_save, None)
            for request in [one for one in self._queue if not isinstance(one, Load)]:
                self._queue.remove(request)
                if isinstance(request, Save):
                    self._commit([request], prepare=False)
                else:
                    self._start_chore(request)
                self._writer.poll(wait=True)
            self._commit_now()
            if self._load is not None:
                self._answer(self._load.task, self._load.slot)
        finally:
            self.give_up(SaveError("The server closed before this was done."))

    def give_up(self, error: SaveError) -> None:
        """Write nothing more, and fail whatever is not finished."""
        waiting = [request.task for request in filter(None, [*self._queue, self._load])]
        for task in (*waiting, *self._unfinished):
            if not task.done():
                task._finish(error)
        self._queue, self._unfinished, self._load = [], [], None
        self._writer.close()
        self.store.close()

    def _is_due(self, last: int, every: float | None) -> bool:
        rate = self._realm.game.tick_rate
        return every is not None and self._realm.age - last >= every * rate - 1e-9

    def _autosave(self) -> None:
        """Into a free name, or else over the oldest. A slot that the game made is never taken."""
        self._autosaved_at = self._realm.age
        try:
            slots = self.store.slots()
        except SaveError as error:
            log.error("An autosave is skipped. %s", error)
            return
        own = {slot.name for slot in slots if not slot.automatic}
        every = (f"autosave-{number}" for number in count(1))
        names = list(islice((one for one in every if one not in own), self._schedule.autosaves))
        taken = [slot.name for slot in slots if slot.name in names]
        name = next((name for name in names if name not in taken), None) or taken[-1]
        self._queue.append(Save(SaveTask("Autosave"), self._realm.age, name, {}, True))

    def _next(self) -> Request | None:
        return next(unblocked(self._queue, bool(self.blocks)), None)

    def _hold_travel(self) -> None:
        """Travel that is asked for after a load must not be over before that begins."""
        ready = unblocked(self._queue, bool(self.blocks))
        self._conductor.travels.is_held = any(isinstance(one, Load) for one in ready)

    def _start_requests(self) -> None:
        # Hooks may ask for more, which waits for the next tick.
        for _ in range(len(self._queue)):
            request = self._next()
            needs_quiet = isinstance(request, Load) or self.committer.error is not None
            if request is None or self._load or (needs_quiet and not self._writer.is_idle):
                return
            self._queue.remove(request)
            if isinstance(request, Save):
                self._commit([request])
            elif isinstance(request, Load):
                self._start_load(request)
            else:
                self._start_chore(request)

    # ---- Saving ----

    def _commit_now(self) -> None:
        deadline = time.monotonic() + limits.LONGEST_WAIT_FOR_DATABASE
        while True:
            self.committer.commit((), lambda error: None)
            self._writer.poll(wait=True)
            if self.committer.error is None:
                return
            if not isinstance(self.committer.error, StoreAway) or time.monotonic() > deadline:
                raise self.committer.error
            time.sleep(1)

    def _commit(self, saves: list[Save], prepare: bool = True) -> None:
        realm, listeners = self._realm, self._realm.warnings.listeners
        self._committed_at = realm.age
        self._unfinished += [save.task for save in saves]
        realm.warnings.listeners = [*listeners, *(save.task.warnings for save in saves)]
        try:
            if prepare:
                self.committer.prepare([save.slot for save in saves] or [None])
            now = datetime.now(UTC)
            slots = {
                save.slot: SaveSlot(save.slot, now, realm.time, 0, 0, save.metadata, save.automatic)
                for save in saves
                if save.slot is not None
            }
            self.committer.commit([*slots.values()], partial(self._committed, saves))
        finally:
            realm.warnings.listeners = listeners
        for save in saves:
            save.task.progress = 0.5

    def _committed(self, saves: list[Save], error: Exception | None) -> None:
        realm = self._realm
        for save in saves:
            if error is not None or save.slot is None:
                self._conclude(save.task, None, error)
            else:
                work = partial(self.store.set_ticks, save.slot, max(1, realm.age - save.asked))
                self._writer.submit(work, partial(self._slot_is_whole, save))
        if error is None:
            self._writer.submit(self.store.collect, _log_failure)
            if not any(save.slot for save in saves):
                realm.announce(hooks.Saved(realm.server, None))

    def _slot_is_whole(self, save: Save, error: Exception | None) -> None:
        _log_failure(error)  # only its count of ticks is missing
        self._conclude(save.task, save.slot, None)
        self._realm.announce(hooks.Saved(self._realm.server, save.slot))

    def _start_chore(self, chore: Chore) -> None:
        self._unfinished.append(chore.task)
        self._writer.submit(chore.work, partial(self._chore_is_done, chore))

    def _chore_is_done(self, chore: Chore, error: Exception | None) -> None:
        _log_failure(error)
        self._conclude(chore.task, chore.slot, error)

    def _conclude(self, task: SaveTask, slot: str | None, error: Exception | None) -> None:
        self._unfinished.remove(task)
        if error is None:
            self._answer(task, slot)
        else:
            task._finish(error)

    def _answer(self, task: SaveTask, name: str | None) -> None:
        try:
            slots = self.store.slots() if name else []
        except SaveError as error:
            unread = SaveError(f"{task._what} is done, but the slot cannot be described. {error}")
            _log_failure(unread)
            task._finish(unread)
        else:
            task._succeed(next((one for one in slots if one.name == name), None))

    # ---- Loading ----

    def _start_load(self, load: Load) -> None:
        """The old world plays on, over a frozen view of the store, while that goes back."""
        self._load = load
        self._realm.loading = self._conductor.travels.paused = True
        try:
            self.store.freeze()
        except SaveError as error:
            self._rewound(load, error)
        else:
            self._writer.submit(partial(self.store.rewind, load.slot), partial(self._rewound, load))

    def _rewound(self, load: Load, error: Exception | None) -> None:
        realm = self._realm
        try:
            self.store.thaw()
        except SaveError as failure:  # the store may have gone back, and the world cannot follow
            realm.vault.failure = failure
            raise
        if isinstance(error, InDoubt | Fenced):  # we cannot tell which world the store holds
            realm.vault.failure = error
            return
        self._conductor.travels.paused = False
        if error is not None:
            log.error("%s failed, and the game goes on as it was. %s", load.task._what, error)
            self._load, realm.loading = None, False
            load.task._finish(error)
            return
        realm.warnings.listeners = [load.task.warnings]
        self._conductor.migrations.cancel(load.overtaken, "a save was loaded")
        with realm.vault.reads.insisting():
            restorer.swap(realm, self._conductor)
        realm.backstage._streamer.tell_of_arrivals()
        load.swapped, load.task.progress = True, 0.5

    def _settle(self, load: Load) -> None:
        realm = self._realm
        left = len(self._conductor.presence.returning)
        if left or load.awaited is None:
            load.awaited = {one for map in realm.maps for one in map._streamer.holdings.values()}
        left += restorer.count_waiting(realm, load.awaited)
        load.steps = max(load.steps, left)
        load.task.progress = max(load.task.progress, 1 - left / load.steps / 2)
        if not left:
            self._load, realm.loading = None, False
            self._answer(load.task, load.slot)
            realm.announce(hooks.LoadFinished(realm.server, load.slot))


def _log_failure(error: Exception | None) -> None:
    if error is not None:
        log.error("%s", error)
