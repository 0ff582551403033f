"""The store in the schema `worldkeep` of a PostgreSQL database."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors

from worldkeep import limits
from worldkeep.errors import SaveError
from worldkeep.store.base import (
    Batch,
    Found,
    History,
    InDoubt,
    Row,
    SaveSlot,
    StoreAway,
    signed,
    unsigned,
)
from worldkeep.store.faults import DOES_NOT_FIT, HOLDS_A_WORLD, MALFORMED, Refusal
from worldkeep.store.location import shown
from worldkeep.store.postgres import owners, sql
from worldkeep.store.postgres.connections import Connection, explained, failure, options_of
from worldkeep.store.postgres.reader import Reader
from worldkeep.store.postgres.writer import PATIENCE, Writer
from worldkeep.store.slots import columns_of, no_such_slot, slot_of
from worldkeep.store.sqlite import write_file

ROWS_PER_COLLECT = 5000
TICK_PATIENCE = 2.0  # seconds that a read may hold a server up
_ROWS_PER_FETCH = 5000
_SLOWEST_BYTES_PER_SECOND = 200_000


class PostgresStore:
    """One connection reads and one writes. A write is a fixed handful of statements.

    With a `part`, a name and the epoch that `grant` gave for it, it is one of many writers, which
    commit side by side and must keep to rows of their own.
    """

    is_remote = True

    def __init__(
        self, url: str, *, read_only: bool = False, part: tuple[str, int] | None = None
    ) -> None:
        self.name = shown(url)
        self._writer: Writer | None = None
        self._cursors = count()
        with explained("open", self.name), ExitStack() as opened:
            options = options_of(url)
            if not read_only:
                self._writer = opened.enter_context(closing(Writer(self.name, options, part)))
            patience = PATIENCE if read_only else TICK_PATIENCE
            self._reader = opened.enter_context(closing(Reader(self.name, options, patience)))
            with self._reader.reading("open") as db:
                owners.vet(db)
            self._opened = opened.pop_all()

    @property
    def away(self) -> StoreAway | None:
        return self._reader.away

    def reading(self) -> AbstractContextManager[Connection]:
        """The tick's connection, in autocommit. It does not wait for a database that is away."""
        return self._reader.reading()

    def rows(self, home: int) -> list[tuple[int, bytes]]:
        with self.reading() as db:
            found = db.execute(sql.ROWS, {"home": signed(home)}, binary=True).fetchall()
        return [(unsigned(id), data) for id, data in found]

    def row(self, id: int) -> bytes | None:
        with self.reading() as db:
            found = db.execute(sql.ROW, (signed(id),), binary=True).fetchall()
        return found[0][0] if found else None

    def read_many(self, ids: Sequence[int], homes: Sequence[int]) -> Found:
        with self.reading() as db:
            asked = {"ids": _array(ids), "homes": _array(homes)}
            found = db.execute(sql.MANY, asked, binary=True).fetchall()
        by_id: dict[int, bytes] = {}
        by_home: dict[int, dict[int, bytes]] = {home: {} for home in homes}
        for home, id, data in found:
            (by_id if home is None else by_home[unsigned(home)])[unsigned(id)] = data
        return by_id, by_home

    def slots(self) -> list[SaveSlot]:
        with self.reading() as db:
            return [slot_of(_text(name), *rest) for name, *rest in db.execute(sql.SLOTS)]

    def freeze(self) -> None:
        self._reader.freeze()

    def thaw(self) -> None:
        self._reader.thaw()

    def scan(self, slot: str | None = None) -> Iterator[Row]:
        with self._reader.snapshot() as db:
            if slot is None:
                rows = self._select(db, sql.SCAN_LIVE)
            else:
                rows = self._select(db, sql.SCAN_SLOT, {"version": _version_of(db, slot)})
        return ((unsigned(id), unsigned(home), unsigned(at), data) for id, home, at, data in rows)

    @contextmanager
    def history(self) -> Iterator[History]:
        with self._reader.snapshot() as db:
            [(version, size)] = db.execute(sql.HEAD).fetchall()
            live, past, slots = (self._select(db, query) for query in sql.HISTORY)
            yield History(version, size, live, past, ((_text(one), *rest) for one, *rest in slots))

    def adopt(self, history: History) -> None:
        slots = ((_bytes(name), *rest) for name, *rest in history.slots)
        with self._writable().transaction(alone=True, patience=None) as db:
            if db.execute(sql.HOLDS_A_WORLD).fetchall()[0][0]:
                raise Refusal(HOLDS_A_WORLD)
            _run(db, sql.START_AFRESH, version=history.version, size=history.size)
            for statement, rows in zip(sql.ADOPT, (history.live, history.past, slots), strict=True):
                with db.cursor().copy(statement) as copy:
                    for row in rows:
                        copy.write_row(row)

    def commit(
        self,
        batch: Batch,
        slots: Sequence[SaveSlot] = (),
        also: Callable[[Connection], object] | None = None,
    ) -> None:
        """`also` runs in the same transaction, after the fence and before the rows."""
        writer = self._writable()
        patience = PATIENCE + (len(batch.blob) + len(batch.index)) / _SLOWEST_BYTES_PER_SECOND
        with writer.transaction(alone=bool(slots), patience=patience) as db:
            if also is not None:
                also(db)
            # First, so that rows are not kept for a slot that is being replaced.
            for slot in slots:
                db.execute(sql.DROP_SLOT, {"name": _bytes(slot.name)})
            _apply(db, batch, writer.owner)
            for slot in {slot.name: slot for slot in slots}.values():
                db.execute(sql.ADD_SLOT, (_bytes(slot.name), *columns_of(slot)))
            if slots:
                db.execute(sql.NEXT_VERSION)

    def rewind(self, slot: str) -> None:
        """Its caller cannot go on without knowing, so one whose answer is lost is repeated."""
        try:
            self._rewind(slot)
        except InDoubt as doubt:
            deadline = time.monotonic() + limits.LONGEST_WAIT_FOR_DATABASE
            while True:
                try:
                    return self._rewind(slot)
                except SaveError as error:
                    if not isinstance(error, StoreAway) or time.monotonic() > deadline:
                        raise doubt from error
                time.sleep(0.1)

    def _rewind(self, slot: str) -> None:
        writer = self._writable()
        with writer.transaction(alone=True, patience=None) as db:
            if writer.is_part:
                raise Refusal("one part of it cannot load a slot. Stop them all, and load it then.")
            _run(db, sql.REWIND, version=_version_of(db, slot))

    def copy_slot(self, name: str, to: str) -> None:
        with self._writable().transaction(alone=True) as db:
            _version_of(db, name)
            if to != name:
                _run(db, (sql.DROP_SLOT,), name=_bytes(to))
                _run(db, (sql.COPY_SLOT,), name=_bytes(name), to=_bytes(to))

    def delete_slot(self, name: str) -> None:
        with self._writable().transaction(alone=True) as db:
            _version_of(db, name)
            _run(db, (sql.DROP_SLOT,), name=_bytes(name))

    def set_ticks(self, slot: str, ticks: int) -> None:
        with self._writable().transaction() as db:
            _version_of(db, slot)
            db.execute(sql.SET_TICKS, (int(ticks), _bytes(slot)))

    def collect(self) -> bool:
        writer = self._writable()
        if not writer.asks(sql.ANY_SWEEP):
            return False
        with writer.transaction() as db:
            if db.execute(sql.TRY_COLLECTING).fetchall()[0][0]:
                for sweep, first, end in db.execute(sql.NEXT_SWEEP, (ROWS_PER_COLLECT,)):
                    _run(db, sql.SWEEP, sweep=sweep, first=first, end=end)
            return bool(db.execute(sql.ANY_SWEEP).fetchall()[0][0])

    def backup(self, path: Path) -> None:
        with self.history() as history:
            write_file(history, path, self.name)

    def check(self) -> list[str]:
        with self._reader.snapshot("check") as db:
            try:
                return [problem for (problem,) in db.execute(sql.CHECK)]
            except (errors.DataCorrupted, errors.IndexCorrupted) as error:
                return [str(error)]

    def close(self) -> None:
        self._opened.close()

    def _writable(self) -> Writer:
        if self._writer is None:
            refusal = Refusal("it was opened read-only. Open it for writing.")
            raise failure("write to", self.name, refusal)
        return self._writer

    def _select(
        self, db: Connection, query: str, values: Mapping[str, object] | None = None
    ) -> Iterator[tuple[Any, ...]]:
        """The database holds the result, so it outlives its transaction and is not in memory."""
        cursor = f"scan_{next(self._cursors)}"
        db.execute(f"DECLARE {cursor} NO SCROLL CURSOR WITH HOLD FOR {query}", values)
        return self._fetch(cursor)

    def _fetch(self, cursor: str) -> Iterator[tuple[Any, ...]]:
        while True:
            with self.reading() as db, db.waiting(None):
                fetch = f"FETCH {_ROWS_PER_FETCH} FROM {cursor}"
                rows = db.execute(fetch, binary=True, prepare=False).fetchall()
                if is_last := len(rows) < _ROWS_PER_FETCH:
                    db.execute(f"CLOSE {cursor}")
            yield from rows
            if is_last:
                return


def _run(db: Connection, statements: Sequence[str], **values: object) -> None:
    for statement in statements:
        db.execute(statement, values)


def _apply(db: Connection, batch: Batch, owner: str) -> None:
    index = batch.index.replace("[", "{").replace("]", "}")
    values = {"index": index, "blob": batch.blob, "owner": owner}
    try:
        # Prepared apart, so that a writer which is paused while it sends this counts as idle.
        [(is_sound,)] = db.execute(sql.APPLY, values, prepare=True).fetchall()
    except (psycopg.DataError, psycopg.IntegrityError, errors.CardinalityViolation) as error:
        cause = error.diag.message_primary or error
        raise Refusal(MALFORMED.format(f"{cause!s:.200}")) from error
    if not is_sound:
        raise Refusal(MALFORMED.format("an id comes twice, or a row lies outside the blob"))


def _array(ids: Sequence[int]) -> str:
    return "{" + ",".join(str(signed(id)) for id in ids) + "}"


def _version_of(db: Connection, slot: str) -> int:
    if found := db.execute(sql.VERSION_OF_SLOT, (_bytes(slot),)).fetchall():
        return int(found[0][0])
    raise no_such_slot(slot, (_text(name) for name, *_ in db.execute(sql.SLOTS)))


def _bytes(name: str) -> bytes:
    try:
        return name.encode()
    except UnicodeError as error:
        raise Refusal(DOES_NOT_FIT.format(error)) from error


def _text(name: bytes) -> str:
    return name.decode(errors="replace")
