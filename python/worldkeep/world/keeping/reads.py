"""Reads from a store that can go away, so that no change to the world is left half made.

A step that needs several reads makes them `ahead`, and then runs from memory. If the store is away,
that raises `StoreAway` before anything has changed, and the step is refused or tried again later.
A read that nobody foresaw cannot fail so cleanly, and holds the tick until the store is back.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum, auto
from typing import TypeVar

from worldkeep import limits
from worldkeep.errors import SaveError
from worldkeep.store import Store, StoreAway

log = logging.getLogger("worldkeep.server")

_Found = TypeVar("_Found")
_Block = AbstractContextManager[None]
_NOTHING_TO_DO = nullcontext()


class _Stage(Enum):
    UNKNOWN = auto()
    UNCHANGED = auto()
    CHANGING = auto()


class Reads:
    def __init__(self, store: Store | None) -> None:
        # A read that raised, and so may have left a change to the world half made.
        self.failure: SaveError | None = None
        self._store = store
        self._is_remote = store is not None and store.is_remote
        self._stage = _Stage.UNKNOWN
        self._was_away = False
        self._memories = 0  # open blocks
        self._by_id: dict[int, bytes | None] = {}
        self._by_home: dict[int, dict[int, bytes]] = {}

    @property
    def is_away(self) -> bool:
        return self._store is not None and self._store.away is not None

    def tend(self) -> None:
        """Each tick, so that a lost connection is made again before it is needed."""
        away = self._store.away if self._store else None
        if away and not self._was_away:
            log.warning("The game goes on, and whatever needs the save waits for it. %s", away)
        elif self._was_away and not away:
            log.warning("The save can be read again.")
        self._was_away = away is not None

    # ---- Blocks ----

    def ahead(self, read: Callable[[], object]) -> _Block:
        """`read` changes nothing, and reads what the block will. Only entering raises StoreAway."""
        return self._ahead(read) if self._is_remote else _NOTHING_TO_DO

    def harmless(self) -> _Block:
        """It may be cut short by StoreAway, unless it is part of a change that is under way."""
        return _NOTHING_TO_DO if self._stage is _Stage.CHANGING else self.optional()

    def optional(self) -> _Block:
        """It may always be cut short, because its caller catches StoreAway and does without."""
        return self._at(_Stage.UNCHANGED) if self._is_remote else _NOTHING_TO_DO

    def insisting(self) -> _Block:
        """It can neither be put off nor cut short."""
        return self._at(_Stage.CHANGING)

    def remembered(self) -> _Block:
        """Nothing is read twice in it. No commit may be concluded meanwhile."""
        return self._remembered() if self._is_remote else _NOTHING_TO_DO

    # ---- Reading ----

    def row(self, id: int, home: int | None = None) -> bytes | None:
        if self._store is None:
            return None
        if home in self._by_home:
            return self._by_home[home].get(id)
        if id in self._by_id:
            return self._by_id[id]
        found = self._attempt(self._store.row, id)
        if self._memories:
            self._by_id[id] = found
        return found

    def rows(self, home: int) -> list[tuple[int, bytes]]:
        if self._store is None:
            return []
        if home in self._by_home:
            return list(self._by_home[home].items())
        found = self._attempt(self._store.rows, home)
        if self._memories:
            self._by_home[home] = dict(found)
        return found

    def fetch(self, ids: Iterable[int], homes: Iterable[int], home: int | None = None) -> None:
        """Into memory, in one round trip. `home` is that of the `ids`, if it is known."""
        if self._store is None or not self._memories:
            return
        ids = [] if home in self._by_home else [id for id in ids if id not in self._by_id]
        homes = [one for one in homes if one not in self._by_home]
        if ids or homes:
            by_id, by_home = self._attempt(self._store.read_many, ids, homes)
            self._by_id |= {id: by_id.get(id) for id in ids}
            self._by_home |= {one: by_home.get(one, {}) for one in homes}

    def _attempt(self, read: Callable[..., _Found], *arguments: object) -> _Found:
        deadline = None
        while True:
            try:
                return read(*arguments)
            except StoreAway as error:
                if self._stage is _Stage.UNCHANGED:
                    raise
                if deadline is None:
                    log.error("The game stands still, until it can finish a change. %s", error)
                    deadline = time.monotonic() + limits.LONGEST_WAIT_FOR_DATABASE
                if self.failure is not None or time.monotonic() > deadline:
                    self.failure = self.failure or SaveError(str(error))
                    raise self.failure from error
                time.sleep(0.05)
            except SaveError as error:
                self.failure = self.failure or error
                raise

    @contextmanager
    def _ahead(self, read: Callable[[], object]) -> Iterator[None]:
        assert self._store is not None
        if self._stage is not _Stage.CHANGING and (away := self._store.away):
            raise away
        with self._remembered():
            with self.harmless():
                read()
            with self.insisting():
                yield

    @contextmanager
    def _at(self, stage: _Stage) -> Iterator[None]:
        outer, self._stage = self._stage, stage
        try:
            yield
        finally:
            self._stage = outer

    @contextmanager
    def _remembered(self) -> Iterator[None]:
        self._memories += 1
        try:
            yield
        finally:
            self._memories -= 1
            if not self._memories:
                self._by_id.clear()
                self._by_home.clear()
