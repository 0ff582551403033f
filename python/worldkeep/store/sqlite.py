"""The store in one SQLite file."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from worldkeep.store import file, sql
from worldkeep.store.base import Batch, Found, History, Row, SaveSlot, StoreAway, signed, unsigned
from worldkeep.store.faults import HOLDS_A_WORLD, MALFORMED, RESTORE, Refusal, code_of, explained
from worldkeep.store.lock import WriterLock
from worldkeep.store.slots import columns_of, no_such_slot, slot_of

ROWS_PER_COLLECT = 5000


class SqliteStore:
    """One connection does every write and checkpoint; all the others are read-only.

    Each statement waits for the GIL, so a write is a fixed handful of them, whatever its size.
    """

    is_remote = False
    away: StoreAway | None = None

    def __init__(self, name: str, *, read_only: bool) -> None:
        self.name = name
        self._closed = False
        self._writer: sqlite3.Connection | None = None
        self._scans: set[sqlite3.Cursor] = set()
        with explained("open", name), ExitStack() as opened:
            self._path = path = file.locate(name)
            if not read_only:
                file.require_capable_sqlite()
                opened.callback(WriterLock(file.beside(path, "lock")).release)
                if not path.exists():
                    file.create(path)
                if not os.access(path, os.W_OK):
                    raise Refusal("the file is read-only. Make it writable, or use a copy.")
            opened.callback(file.tidy, path)
            file.vet(path)
            self._identity = path.stat()
            if not read_only:
                self._writer = opened.enter_context(closing(file.connect(path, "mode=rw")))
                self._writer.executescript(sql.WRITER_SETUP)
                opened.callback(_fold_log, self._writer)
            self._reader = opened.enter_context(closing(file.connect_reader(path)))
            self._opened = opened.pop_all()

    def rows(self, home: int) -> list[tuple[int, bytes]]:
        with explained("read", self.name):
            found = self._reader.execute(sql.ROWS, {"home": signed(home)}).fetchall()
            return [(_id_in(id), _data_in(data)) for id, data in found]

    def row(self, id: int) -> bytes | None:
        with explained("read", self.name):
            found = self._reader.execute(sql.ROW, (signed(id),)).fetchall()
        return _data_in(found[0][0]) if found else None

    def read_many(self, ids: Sequence[int], homes: Sequence[int]) -> Found:
        by_id = {id: data for id in ids if (data := self.row(id)) is not None}
        return by_id, {home: dict(self.rows(home)) for home in homes}

    def slots(self) -> list[SaveSlot]:
        with explained("read", self.name):
            return [slot_of(*columns) for columns in self._reader.execute(sql.SLOTS).fetchall()]

    def freeze(self) -> None:
        self.thaw()
        with explained("read", self.name):
            _begin_snapshot(self._reader)

    def thaw(self) -> None:
        with explained("read", self.name):
            self._reader.commit()

    def scan(self, slot: str | None = None) -> Iterator[Row]:
        with explained("read", self.name), ExitStack() as on_failure:
            db = self._reader
            if not db.in_transaction:
                # An unfinished scan on the shared connection would hold every other read back.
                db = on_failure.enter_context(self._own_reader())
                _begin_snapshot(db)
            if slot is None:
                cursor = db.execute(sql.SCAN_LIVE)
            else:
                cursor = db.execute(sql.SCAN_SLOT, {"version": _version_of(db, slot)})
            on_failure.pop_all()
        self._scans.add(cursor)
        return self._rows_of(cursor)

    def commit(self, batch: Batch, slots: Sequence[SaveSlot] = ()) -> None:
        with self._transaction() as db:
            # First, so that rows are not kept for a slot that is being replaced.
            for slot in slots:
                _run(db, sql.DROP_SLOT, name=slot.name)
            _stage(db, batch)
            _run(db, sql.APPLY_STAGED)
            for slot in slots:
                db.execute(sql.ADD_SLOT, (slot.name, *columns_of(slot)))

    def rewind(self, slot: str) -> None:
        with self._transaction() as db:
            _run(db, sql.REWIND, version=_version_of(db, slot))

    def copy_slot(self, name: str, to: str) -> None:
        with self._transaction() as db:
            _version_of(db, name)
            if to != name:
                _run(db, sql.DROP_SLOT, name=to)
                db.execute(sql.COPY_SLOT, {"name": name, "to": to})

    def delete_slot(self, name: str) -> None:
        with self._transaction() as db:
            _version_of(db, name)
            _run(db, sql.DROP_SLOT, name=name)

    def set_ticks(self, slot: str, ticks: int) -> None:
        with self._transaction() as db:
            _version_of(db, slot)
            db.execute("UPDATE slots SET ticks = ? WHERE name = ?", (int(ticks), slot))

    def collect(self) -> bool:
        with explained("write to", self.name):
            found = self._writable().execute(sql.NEXT_SWEEP, (ROWS_PER_COLLECT,)).fetchall()
        if not found:
            return False
        [(sweep, first, end)] = found
        with self._transaction() as db:
            _run(db, sql.SWEEP, sweep=sweep, first=first, end=end)
            return bool(db.execute(sql.ANY_SWEEP).fetchone()[0])

    def backup(self, path: Path) -> None:
        with explained("back up", self.name), self._own_reader() as db:
            file.copy(db, file.locate(path))

    @contextmanager
    def history(self) -> Iterator[History]:
        with explained("read", self.name), self._own_reader() as db:
            _begin_snapshot(db)
            [(version, size)] = db.execute("SELECT version, size FROM head").fetchall()
            yield History(version, size, *(self._each(db, query) for query in sql.HISTORY))

    def adopt(self, history: History) -> None:
        with self._transaction() as db:
            if db.execute(sql.HOLDS_A_WORLD).fetchone()[0]:
                raise Refusal(HOLDS_A_WORLD)
            _run(db, sql.START_AFRESH, version=history.version, size=history.size)
            for statement, rows in zip(sql.ADOPT, history.tables, strict=True):
                db.executemany(statement, rows)

    def check(self) -> list[str]:
        with explained("check", self.name), self._own_reader() as db:
            try:
                found = db.execute("PRAGMA integrity_check").fetchall()
            except sqlite3.DatabaseError as error:
                if code_of(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise
                return [str(error)]
        return [line for (text,) in found if text != "ok" for line in text.splitlines()]

    def close(self) -> None:
        self._closed = True
        with explained("close", self.name), self._opened:
            for cursor in list(self._scans):
                self._end_scan(cursor)

    def _each(self, db: sqlite3.Connection, query: str) -> Iterator[tuple[Any, ...]]:
        with explained("read", self.name):
            cursor = db.execute(query)
            while rows := cursor.fetchmany(1000):
                yield from rows

    def _rows_of(self, cursor: sqlite3.Cursor) -> Iterator[Row]:
        with explained("read", self.name):
            try:
                for id, home, origin, data in cursor:
                    yield _id_in(id), _id_in(home), _id_in(origin), _data_in(data)
            finally:
                self._end_scan(cursor)

    def _end_scan(self, cursor: sqlite3.Cursor) -> None:
        if cursor in self._scans:
            self._scans.remove(cursor)
            cursor.close()
            if cursor.connection is not self._reader:
                cursor.connection.close()

    def _own_reader(self) -> closing[sqlite3.Connection]:
        self._require_file()
        return closing(file.connect_reader(self._path))

    def _require_file(self) -> None:
        if self._closed:
            raise Refusal("it is closed. Open it again.")
        # SQLite would go on committing to a file that has no name any more.
        try:
            in_place = os.path.samestat(self._path.stat(), self._identity)
        except FileNotFoundError:
            in_place = False
        if not in_place:
            raise Refusal("the file was moved, replaced or deleted while open. Put it back.")

    def _writable(self) -> sqlite3.Connection:
        if self._writer is None:
            raise Refusal("it was opened read-only. Open it for writing.")
        return self._writer

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained("write to", self.name):
            db = self._writable()
            self._require_file()
            try:
                db.execute("BEGIN IMMEDIATE")
                yield db
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")


def write_file(history: History, path: Path, source: str) -> None:
    """A new save that appears whole or not at all."""
    with explained("back up", source):
        path = file.locate(path)
        with (
            TemporaryDirectory(dir=path.parent) as folder,
            closing(SqliteStore(os.path.join(folder, "draft.db"), read_only=False)) as draft,
        ):
            draft.adopt(history)
            with draft._own_reader() as db:
                file.copy(db, path)


def _id_in(column: object) -> int:
    """SQLite gives whatever a damaged page or an editor has left, whatever the column's type."""
    if not isinstance(column, int):
        raise Refusal(f"the file is damaged (a row has {column!r:.40} for an id). {RESTORE}")
    return unsigned(column)


def _data_in(column: object) -> bytes:
    """What is no blob fails its checksum, like any other damaged row."""
    return column if isinstance(column, bytes) else b"?"


def _run(db: sqlite3.Connection, statements: Sequence[str], **values: object) -> None:
    for statement in statements:
        db.execute(statement, values)


def _begin_snapshot(db: sqlite3.Connection) -> None:
    db.execute("BEGIN")
    # A transaction takes its snapshot at its first read.
    db.execute("SELECT version FROM head").fetchall()


def _fold_log(db: sqlite3.Connection) -> None:
    """Closing does this too, but not beside a reader, and it says nothing if the disk is full."""
    db.execute("PRAGMA busy_timeout = 0")
    try:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error as error:
        raise Refusal(
            f"its last commits could not be moved in from the -wal file beside it ({error}). "
            "They are safe there: keep both files, free some space and open the save again."
        ) from error


def _stage(db: sqlite3.Connection, batch: Batch) -> None:
    try:
        db.execute(sql.STAGE, {"blob": batch.blob, "index": batch.index})
    except (sqlite3.IntegrityError, sqlite3.OperationalError) as error:
        if code_of(error) not in (sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_ERROR):
            raise  # a failing disk is an OperationalError too
        raise Refusal(MALFORMED.format(error)) from error


def _version_of(db: sqlite3.Connection, slot: str) -> int:
    if found := db.execute("SELECT version FROM slots WHERE name = ?", (slot,)).fetchall():
        return int(found[0][0])
    raise no_such_slot(slot, (name for name, *_ in db.execute(sql.SLOTS).fetchall()))
