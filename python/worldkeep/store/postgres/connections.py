"""Connections that give up on a silent database, and their errors in the terms of a save."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import RV, PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow

from worldkeep.errors import SaveError
from worldkeep.store.base import StoreAway
from worldkeep.store.faults import DOES_NOT_FIT, Refusal
from worldkeep.store.location import is_ambiguous

# The URL may say otherwise.
_DEFAULTS = {
    "application_name": "worldkeep",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 11_000,
}

# The database lets go of the locks of a writer that is paused, or whose machine has vanished.
# A plan is kept for good, so one that was made while a table was empty must use its index too.
_SETUP = """
SET idle_in_transaction_session_timeout = '5s';
SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
SET tcp_user_timeout = 11000;
SET default_transaction_isolation = 'read committed';
SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off'
"""


class Connection(psycopg.Connection[TupleRow]):
    """A database that hangs enforces no timeout of its own, and its machine still answers TCP."""

    patience: float | None = None  # seconds of silence

    def wait(self, gen: PQGen[RV], *args: Any, **kwargs: Any) -> RV:
        return super().wait(self._impatiently(gen), *args, **kwargs)

    def _impatiently(self, steps: PQGen[RV]) -> PQGen[RV]:
        try:
            awaited, heard = next(steps), time.monotonic()
            while True:
                ready = yield awaited
                if ready:
                    heard = time.monotonic()
                elif self.patience is not None and time.monotonic() - heard > self.patience:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(f"no answer for {self.patience:.0f} seconds")
                awaited = steps.send(ready)
        except StopIteration as end:
            result: RV = end.value
            return result

    @contextmanager
    def waiting(self, patience: float | None) -> Iterator[None]:
        usual, self.patience = self.patience, patience
        try:
            yield
        finally:
            self.patience = usual


def options_of(url: str) -> dict[str, Any]:
    """libpq's own complaint is dropped, because it quotes the password."""
    try:
        given = None if is_ambiguous(url) or "\0" in url else conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        given = None
    if given is None:
        raise Refusal(
            "its URL is malformed. Write postgresql://user:password@host:port/database, and "
            "percent-encode any @, /, % or space within a part, as in %40 for @."
        )
    return {**_DEFAULTS, **given, "client_encoding": "utf8"}


def connect(options: dict[str, Any], patience: float) -> Connection:
    db = Connection.connect(autocommit=True, **options)
    db.patience = patience
    try:
        db.execute(_SETUP)
    except BaseException:
        db.close()
        raise
    return db


def is_outage(error: psycopg.Error) -> bool:
    """Whether the connection is lost, or the database too busy to answer in time."""
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError)
    return error.sqlstate.startswith(("08", "57", "25P03", "55P03"))


def failure(action: str, name: str, error: Refusal | psycopg.Error) -> SaveError:
    start = f"Cannot {action} the save {name}:"
    if isinstance(error, Refusal):
        return SaveError(f"{start} {error}")
    cause = error.diag.message_primary or " ".join(str(error).split())
    if is_outage(error):
        return StoreAway(
            f"{start} the database cannot be reached ({cause}). "
            "Check that it runs and exists, and the URL's host, user and password."
        )
    match error:
        case errors.DiskFull():
            why = f"its disk is full ({cause}). Free some space; the last good commit stands."
        case errors.InsufficientPrivilege() | errors.ReadOnlySqlTransaction():
            why = f"access was refused ({cause}). Connect to the primary, as the database's owner."
        case errors.UndefinedTable() | errors.UndefinedColumn():
            why = f"its tables are damaged or were altered ({cause}). Restore it from a backup."
        case psycopg.DataError():
            why = DOES_NOT_FIT.format(cause)
        case _:
            why = f"{cause}. See the database's log; the last good commit stands."
    return SaveError(f"{start} {why}")


@contextmanager
def explained(action: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, psycopg.Error) as error:
        raise failure(action, name, error) from error
