"""Turns SQLite's and the system's errors into ones that name the file, the cause and the fix."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from worldkeep.errors import SaveError
from worldkeep.store.base import FORMAT

RESTORE = "Restore it from a backup, or choose another file."
MALFORMED = (
    "the batch is malformed ({}). "
    "List each id once, as [id, home, origin, offset, size] with signed 64-bit ids."
)
DOES_NOT_FIT = "a value does not fit ({}). Use valid Unicode and 64-bit numbers."
NEWER_FORMAT = (
    f"it has the newer format {{}}, and this worldkeep reads format {FORMAT}. Upgrade worldkeep."
)
HOLDS_A_WORLD = "it holds a world already. Choose a new file or an empty database."
_DAMAGED = f"the file is damaged or cut short ({{}}). {RESTORE}"
_FULL = "the disk is full ({}). Free some space; the last good commit stands."
_DENIED = "access was refused ({}). Check the permissions of the file, its folder and its disk."
_OTHER = "{}. Check the path, and that the disk works and has space; the last good commit stands."

_BY_SQLITE_CODE = {
    sqlite3.SQLITE_BUSY: "another program is using it ({}). Close that program and try again.",
    sqlite3.SQLITE_CANTOPEN: _DENIED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: f"its tables are damaged or were altered ({{}}). {RESTORE}",
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_NOTADB: f"it is not a worldkeep save, or is damaged ({{}}). {RESTORE}",
    sqlite3.SQLITE_PERM: _DENIED,
    sqlite3.SQLITE_READONLY: _DENIED,
    sqlite3.SQLITE_TOOBIG: "it is too much for one commit ({}). Commit less than 1 GB at a time.",
}
_BY_ERRNO = {errno.EACCES: _DENIED, errno.ENOSPC: _FULL, errno.EPERM: _DENIED, errno.EROFS: _DENIED}


class Refusal(Exception):
    """A cause and its fix, to which `explained` adds the file and what was being done."""


def code_of(error: sqlite3.Error) -> int:
    """The primary result code. Errors raised by Python's own wrapper have none."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


@contextmanager
def explained(action: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, sqlite3.Error, OSError, UnicodeError, OverflowError) as error:
        raise SaveError(f"Cannot {action} the save {name}: {_cause_and_fix(error)}") from error


def _cause_and_fix(error: Exception) -> str:
    match error:
        case Refusal():
            return str(error)
        case sqlite3.ProgrammingError():
            return f"it is closed, or was given a bad value ({error}). Open it, or fix the call."
        case sqlite3.Error():
            return _BY_SQLITE_CODE.get(code_of(error), _OTHER).format(error)
        case OSError():
            return _BY_ERRNO.get(error.errno or 0, _OTHER).format(error)
        case UnicodeDecodeError():
            # SQLite's complaint quoted bytes from a damaged schema.
            return _DAMAGED.format("its list of tables is unreadable")
        case _:
            return DOES_NOT_FIT.format(error)
