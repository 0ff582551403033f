"""A SQLite save as a file: made whole or not at all, and vetted before anything writes to it.

Only SQLite may open an existing save: closing a descriptor of our own would drop its locks.
"""

import os
import sqlite3
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from worldkeep.store import sql
from worldkeep.store.base import FORMAT
from worldkeep.store.faults import NEWER_FORMAT, RESTORE, Refusal

# SQLite's buffer for a path, less room for "-journal". On Windows the system's limit applies.
_LONGEST_PATH_BYTES = 512 - 8
_SMALLEST_DATABASE = 512
_HEADER_JOURNAL_MODE = slice(18, 20)
_WAL = b"\2\2"


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}-{suffix}")


def require_capable_sqlite() -> None:
    """Python uses whichever SQLite the system has, and runs with far older ones than we do."""
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT json_extract(value, '$[0]') FROM json_each('[]')")
        except sqlite3.OperationalError:
            lack = "was built without JSON functions"
        else:
            if hasattr(db, "serialize"):
                return
            lack = "lacks `serialize`"
    raise Refusal(
        f"this Python's SQLite {sqlite3.sqlite_version} {lack}. Use a Python with SQLite 3.38 or "
        "newer, such as one from python.org, uv or conda."
    )


def locate(name: str | os.PathLike[str]) -> Path:
    """The real path, so that every name for a save leads to the same lock and log."""
    if "\0" in os.fspath(name):
        raise Refusal("the path holds a NUL character. Choose another.")
    path = Path(os.path.realpath(name))
    _refuse_long_path(path)
    if not path.parent.is_dir():
        raise Refusal(f"the folder {path.parent} does not exist. Create it, or correct the path.")
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is a folder or a device. Give the path of a file.")
    return path


def uri_of(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows share goes into the path."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


def connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{uri_of(path)}?{options}", uri=True, isolation_level=None, check_same_thread=False
    )


def connect_reader(path: Path) -> sqlite3.Connection:
    # Reading makes a log and an index beside the file, which needs the right to write. With no
    # log there, no server is running, and the file can be read as it stands.
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return connect(path, "mode=ro" if writable or _log_size(path) is not None else "immutable=1")


def create(path: Path) -> None:
    """Make an empty save. The caller holds the writer's lock."""
    _refuse_stray_log(path)
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(sql.SCHEMA)
        image = bytearray(db.serialize())
    # In WAL mode from birth, so there is never a rollback journal, which readers cannot replay.
    image[_HEADER_JOURNAL_MODE] = _WAL
    draft = beside(path, "unfinished")
    try:
        _begin_draft(draft)
        draft.write_bytes(image)
        _publish(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def copy(db: sqlite3.Connection, path: Path) -> None:
    _refuse_stray_log(path)
    draft = beside(path, "unfinished")
    _refuse_long_path(draft)
    with ExitStack() as on_failure:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise Refusal(f"{path} already exists. Choose another name, or move it.") from None
        on_failure.callback(path.unlink)
        on_failure.callback(draft.unlink, missing_ok=True)
        _begin_draft(draft)
        with closing(connect(draft, "mode=rwc")) as target:
            target.execute("PRAGMA journal_mode = OFF")
            db.backup(target)
        _publish(draft, path)
        on_failure.pop_all()


def vet(path: Path) -> None:
    """Refuse what is not a whole save of our format, reading only a few pages."""
    if not path.exists():
        raise Refusal("there is no such file. Correct the path.")
    # SQLite would take an empty file for a new database, and delete its log.
    if (size := path.stat().st_size) < _SMALLEST_DATABASE:
        raise Refusal(f"at {size} bytes it is cut short, or not a worldkeep save. {RESTORE}")
    with closing(connect_reader(path)) as db:
        db.execute("BEGIN")
        application, format, pages, page_size = (
            db.execute(f"PRAGMA {pragma}").fetchone()[0]
            for pragma in ("application_id", "user_version", "page_count", "page_size")
        )
        if application != sql.APPLICATION_ID:
            raise Refusal("it is a SQLite database, but not a worldkeep save. Choose another file.")
        if format > FORMAT:
            raise Refusal(NEWER_FORMAT.format(format))
        if (_log_size(path) or 0) + path.stat().st_size < pages * page_size:
            raise Refusal(f"the file is cut short. {RESTORE}")
        heads = db.execute("SELECT typeof(version), typeof(size) FROM head").fetchall()
        if format != FORMAT or heads != [("integer", "integer")]:
            raise Refusal(f"its format or commit number is damaged. {RESTORE}")
        for probe in sql.PROBES:
            db.execute(probe).fetchall()


def tidy(path: Path) -> None:
    """Remove the empty log that a read-only connection leaves behind.

    SQLite does that, under its own lock, when the last connection to close could have written.
    """
    if _log_size(path) == 0 and os.access(path, os.W_OK):
        # A damaged file fails the read, which has been reported already, and is still tidied.
        with closing(connect(path, "mode=rw")) as db, suppress(sqlite3.DatabaseError):
            db.execute("PRAGMA user_version")


def _log_size(path: Path) -> int | None:
    try:
        return beside(path, "wal").stat().st_size
    except FileNotFoundError:
        return None


def _refuse_long_path(path: Path) -> None:
    """SQLite would only say that it is unable to open the file."""
    excess = len(os.fsencode(path)) - _LONGEST_PATH_BYTES
    if excess > 0 and sys.platform != "win32":
        raise Refusal(f"the full path is {excess} bytes too long for SQLite. Choose a shorter one.")


def _refuse_stray_log(path: Path) -> None:
    """SQLite would replay another database's log into the new file."""
    if not path.exists() and _log_size(path):
        raise Refusal(
            f"{beside(path, 'wal')} holds the last commits of a save that is no longer beside it. "
            "Put that save back, or delete the -wal file too."
        )


def _begin_draft(draft: Path) -> None:
    """A save holds secret seeds. SQLite gives its log the same permissions."""
    draft.unlink(missing_ok=True)
    draft.touch(0o600, exist_ok=False)


def _publish(draft: Path, path: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    if sys.platform != "win32":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
