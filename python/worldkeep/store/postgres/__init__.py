"""The store in a PostgreSQL database. Importing this needs psycopg."""

from worldkeep.store.postgres.connections import Connection
from worldkeep.store.postgres.owners import grant, revoke
from worldkeep.store.postgres.store import PostgresStore

__all__ = ["Connection", "PostgresStore", "grant", "revoke"]
