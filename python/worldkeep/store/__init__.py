"""Keeps opaque rows safe in a file or a database, versioned by commit. It knows no game."""

import os

from worldkeep.errors import SaveError
from worldkeep.store.base import (
    FORMAT,
    TIMELESS,
    Batch,
    Fenced,
    InDoubt,
    SaveSlot,
    Store,
    StoreAway,
)
from worldkeep.store.location import Location, is_mistyped, is_url, shown
from worldkeep.store.sqlite import SqliteStore

__all__ = [
    "FORMAT",
    "TIMELESS",
    "Batch",
    "Fenced",
    "InDoubt",
    "Location",
    "SaveSlot",
    "Store",
    "StoreAway",
    "is_mistyped",
    "is_url",
    "open_store",
    "shown",
]


def open_store(where: Location, *, read_only: bool = False) -> Store:
    """Open a save, creating it unless `read_only`. It may have one writer and any readers."""
    if is_mistyped(where):
        raise SaveError(
            f"Cannot open the save {shown(where)}: a database's URL starts with postgresql://, "
            "and is given as text, not as a Path. If it is a file, give its absolute path."
        )
    if not is_url(where):
        return SqliteStore(os.fspath(where), read_only=read_only)
    try:
        from worldkeep.store.postgres import PostgresStore
    except ImportError as error:
        raise SaveError(
            f"Cannot open the save {shown(where)}: PostgreSQL needs psycopg ({error}). "
            'Install it with: pip install "worldkeep[cluster]"'
        ) from error
    return PostgresStore(os.fspath(where), read_only=read_only)
