"""The connection that writes. Each transaction is fenced by its owner's epoch."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.sql import SQL

from worldkeep.store.base import Fenced, InDoubt, StoreAway
from worldkeep.store.faults import Refusal
from worldkeep.store.postgres import owners, sql
from worldkeep.store.postgres.connections import Connection, connect, explained
from worldkeep.store.postgres.reader import CLOSED

PATIENCE = 30.0  # seconds


class Writer:
    def __init__(self, name: str, options: dict[str, Any], part: tuple[str, int] | None) -> None:
        self._name = name
        self._options = options
        self._is_closed = False
        self.is_part = part is not None
        self._db = connect(options, PATIENCE)
        with ExitStack() as on_failure:
            on_failure.callback(self._db.close)
            self.owner, self._epoch = part or (owners.WHOLE, owners.take_over(self._db))
            on_failure.pop_all()

    @contextmanager
    def transaction(
        self, *, alone: bool = False, patience: float | None = PATIENCE
    ) -> Iterator[Connection]:
        """Others write at the same time, unless it is `alone`."""
        with explained("write to", self._name):
            try:
                db = self._begin(alone)
                with db.waiting(patience):
                    yield db
                    if db.info.transaction_status == TransactionStatus.INERROR:
                        raise Refusal("a statement failed, and its error was dropped. Raise it.")
                    self._commit()
            finally:
                self._roll_back()

    def asks(self, question: str) -> bool:
        """Whether a transaction is worth its flush to disk. In doubt it is."""
        if self._db.closed:
            return True
        with explained("write to", self._name):
            return bool(self._db.execute(question).fetchall()[0][0])

    def close(self) -> None:
        self._is_closed = True
        self._db.close()

    def _begin(self, alone: bool) -> Connection:
        if self._is_closed:
            raise Refusal(CLOSED)
        if not self._db.closed:
            try:
                return self._pass_fence(alone)
            except psycopg.OperationalError:
                # It may have been lost long ago, and the database be back.
                if not self._db.broken:
                    raise
        self._reconnect()
        return self._pass_fence(alone)

    def _pass_fence(self, alone: bool) -> Connection:
        # The lock comes first: whoever waits for it must hold no row that a grant may want.
        lock = sql.LOCK_ALONE if alone else sql.LOCK_SHARED
        cursor = self._db.execute(SQL(f"BEGIN; {lock}; {sql.FENCE}").format(self.owner))
        while cursor.nextset():
            pass
        self._require_epoch(cursor)
        return self._db

    def _require_epoch(self, found: psycopg.Cursor[Any]) -> None:
        if found.fetchall() != [(self._epoch,)]:
            self._db.close()
            what = f"its part {self.owner!r}" if self.is_part else "it"
            raise Fenced(
                f"Cannot write to the save {self._name}: another writer has taken {what} over. "
                "Run one server for each save."
            )

    def _reconnect(self) -> None:
        self._db.close()
        self._db = db = connect(self._options, PATIENCE)
        if self.is_part:
            return
        with ExitStack() as on_failure:
            on_failure.callback(db.close)
            self._require_epoch(db.execute(sql.EPOCH, (self.owner,)))
            if not owners.lock_out_other_writers(db):
                raise StoreAway(
                    f"Cannot write to the save {self._name}: the database has not yet noticed "
                    "that the last connection was lost. It will within seconds."
                )
            on_failure.pop_all()

    def _commit(self) -> None:
        try:
            with explained("write to", self._name):
                self._db.execute("COMMIT")
        except StoreAway as error:
            raise InDoubt(f"{error} The write may have landed.") from error

    def _roll_back(self) -> None:
        db = self._db
        if not db.closed and db.info.transaction_status != TransactionStatus.IDLE:
            try:
                db.execute("ROLLBACK")
            except psycopg.Error:  # the first error is on its way, and closing rolls back too
                db.close()
