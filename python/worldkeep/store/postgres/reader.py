"""The tick's connection. Once it is lost, reads fail at once while a thread makes a new one."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from worldkeep.errors import SaveError
from worldkeep.store.base import StoreAway
from worldkeep.store.faults import Refusal
from worldkeep.store.postgres.connections import Connection, connect, failure

log = logging.getLogger("worldkeep.store")

_RETRY_SECONDS = 0.25
CLOSED = "it is closed. Open it again."
# A snapshot holds up no writer, so it may last.
_BEGIN_SNAPSHOT = """
BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL idle_in_transaction_session_timeout = 0;
SELECT FROM worldkeep.head
"""


class Reader:
    def __init__(self, name: str, options: dict[str, Any], patience: float) -> None:
        self._name = name
        self._options = options
        self._patience = patience
        self._is_frozen = False
        self._closing = threading.Event()
        self._handover = threading.Lock()
        self._loss = ""
        self._db: Connection | None = self._connect()
        self._fresh: Connection | None = None  # from the thread

    @property
    def away(self) -> StoreAway | None:
        """It looks, without waiting, whether the database has hung up."""
        self._take_fresh()
        if self._db is not None and not self._closing.is_set():
            try:
                self._db.pgconn.consume_input()  # its last words,
                self._db.pgconn.consume_input()  # and then the end
            except psycopg.OperationalError as error:
                self._lose(self._db, failure("read", self._name, error))
        return StoreAway(self._loss) if self._db is None else None

    @contextmanager
    def reading(self, action: str = "read") -> Iterator[Connection]:
        if self._closing.is_set():
            raise failure(action, self._name, Refusal(CLOSED))
        self._take_fresh()
        if (db := self._db) is None:
            raise StoreAway(self._loss)
        try:
            yield db
        except (Refusal, psycopg.Error) as error:
            explanation = failure(action, self._name, error)
            if isinstance(explanation, StoreAway) and self._db is db:
                self._lose(db, explanation)
            raise explanation from error

    def freeze(self) -> None:
        self.thaw()
        with self.reading() as db:
            db.execute(_BEGIN_SNAPSHOT)
        self._is_frozen = True

    def thaw(self) -> None:
        was_frozen, self._is_frozen = self._is_frozen, False
        if was_frozen and self._db is not None and not self._closing.is_set():
            try:
                with self.reading() as db:
                    db.execute("COMMIT")
            except StoreAway as error:
                log.debug("A snapshot has ended with its connection. %s", error)

    @contextmanager
    def snapshot(self, action: str = "read") -> Iterator[Connection]:
        """For reads that may take long."""
        with self.reading(action) as db, db.waiting(None):
            if self._is_frozen:
                yield db
                return
            try:
                db.execute(_BEGIN_SNAPSHOT)
                yield db
            finally:
                if not db.closed:
                    db.execute("COMMIT")

    def close(self) -> None:
        with self._handover:
            self._closing.set()
            for db in filter(None, (self._db, self._fresh)):
                db.close()

    def _take_fresh(self) -> None:
        # A snapshot is lost with its connection, and a new one would show another world.
        if self._fresh is not None and not self._is_frozen:
            self._db, self._fresh = self._fresh, None

    def _lose(self, db: Connection, error: SaveError) -> None:
        db.close()
        self._db, self._loss = None, str(error)
        threading.Thread(target=self._reconnect, name="worldkeep reconnects", daemon=True).start()

    def _connect(self) -> Connection:
        db = connect(self._options, self._patience)
        try:
            # Or a statement that we gave up on would go on waiting, and keep its connection.
            db.execute(f"SET lock_timeout = {int(self._patience * 1000)}")
        except BaseException:
            db.close()
            raise
        return db

    def _reconnect(self) -> None:
        while not self._closing.is_set():
            db = None
            try:
                db = self._connect()
                db.execute("SELECT FROM worldkeep.live WHERE id = 0")
            except psycopg.Error as error:
                log.debug("%s is still out of reach: %s", self._name, error)
                if db is not None:
                    db.close()
                self._closing.wait(_RETRY_SECONDS)
            else:
                with self._handover:
                    self._fresh = db
                    if self._closing.is_set():
                        db.close()
                return
