"""Who may write: each owner has an epoch, and a new one fences whoever held the last."""

from psycopg import errors

from worldkeep.store.base import FORMAT
from worldkeep.store.faults import NEWER_FORMAT, Refusal
from worldkeep.store.postgres import sql
from worldkeep.store.postgres.connections import Connection

WHOLE = ""
"""The owner that is the save's one writer, and not a part."""


def grant(db: Connection, name: str) -> int:
    """A new epoch for this part. It waits for a commit that the earlier holder has under way."""
    [(epoch,)] = db.execute(sql.GRANT, (name,)).fetchall()
    return int(epoch)


def revoke(db: Connection, name: str) -> None:
    db.execute(sql.REVOKE, (name,))


def lock_out_other_writers(db: Connection) -> bool:
    """Until the connection ends. It waits a moment, for a writer that has only just ended."""
    try:
        db.execute(sql.LOCK_WRITER)
    except errors.LockNotAvailable:
        return False
    return True


def take_over(db: Connection) -> int:
    """Become the one writer, of a save that is made if need be, and fence every earlier owner."""
    if not lock_out_other_writers(db):
        raise Refusal("another server is writing to it. Stop that one, or use another database.")
    with db.transaction():
        db.execute(sql.LOCK_ALONE)
        [(has_schema, has_tables)] = db.execute(sql.WHAT_EXISTS).fetchall()
        if not has_schema:
            db.execute("CREATE SCHEMA worldkeep")
        if not has_tables:
            db.execute(sql.SCHEMA)
        vet(db)
        db.execute(sql.VOID_OWNERS)
        return grant(db, WHOLE)


def vet(db: Connection) -> None:
    [(_, has_tables)] = db.execute(sql.WHAT_EXISTS).fetchall()
    if not has_tables:
        raise Refusal("the database holds no worldkeep save. Correct the URL.")
    formats = [format for (format,) in db.execute("SELECT format FROM worldkeep.head")]
    if len(formats) == 1 and formats[0] > FORMAT:
        raise Refusal(NEWER_FORMAT.format(formats[0]))
    if formats != [FORMAT]:
        raise Refusal("its format or commit number is damaged. Restore it from a backup.")
    db.execute(sql.PROBES)
