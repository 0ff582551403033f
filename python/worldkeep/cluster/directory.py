"""Which map holds each player, in a table beside the save.

A player is with the gateway (no holder), on their way to a holder, or seated there. Each change of
these takes a new epoch. The table says nothing that the save needs, so each gateway starts it anew.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from worldkeep.cluster.letters import MapKey
from worldkeep.limits import TICKET_LIFE
from worldkeep.store.base import Fenced
from worldkeep.store.postgres import Connection

_TABLES = """
DROP TABLE IF EXISTS worldkeep.players, worldkeep.cluster;
CREATE TABLE worldkeep.players (
    name text PRIMARY KEY, epoch bigint NOT NULL, holder text, seated boolean NOT NULL,
    ticket bytea, expires timestamptz, credentials text, parcel text, mark bytea
);
CREATE INDEX ON worldkeep.players (holder);
CREATE TABLE worldkeep.cluster (told_at timestamptz NOT NULL, status text NOT NULL);
"""
_EXPIRY = "clock_timestamp() + make_interval(secs => %(life)s)"
_FREE = """
UPDATE worldkeep.players SET epoch = epoch + 1, holder = NULL, seated = false, ticket = NULL,
    expires = NULL, credentials = NULL, parcel = NULL
"""
_GIVE = f"""
UPDATE worldkeep.players SET epoch = epoch + 1, holder = %(to)s, seated = false,
    ticket = %(ticket)s, expires = {_EXPIRY}, credentials = %(credentials)s, parcel = %(parcel)s,
    mark = %(ticket)s
WHERE name = %(name)s AND epoch = %(epoch)s
"""
_NEW_TICKET = f"""
UPDATE worldkeep.players SET ticket = %(ticket)s, expires = {_EXPIRY}, credentials = %(credentials)s
WHERE name = %(name)s AND epoch = %(epoch)s
"""
_REDEEM = """
UPDATE worldkeep.players SET epoch = players.epoch + (NOT players.seated)::int, seated = true,
    ticket = NULL, expires = NULL, credentials = NULL, parcel = NULL
FROM (
    SELECT name, credentials, parcel, ticket = mark AS is_first FROM worldkeep.players
    WHERE name = %(name)s AND holder = %(map)s AND ticket = %(ticket)s
        AND expires > clock_timestamp()
        AND EXISTS (SELECT FROM worldkeep.owners WHERE name = %(map)s AND epoch = %(epoch)s)
    FOR UPDATE
) AS before
WHERE players.name = before.name
RETURNING players.epoch, before.credentials, before.parcel, before.is_first
"""


@dataclass(frozen=True)
class Standing:
    epoch: int = 0
    holder: MapKey | None = None  # where they are seated, or are on their way to in time


@dataclass(frozen=True)
class Transfer:
    """Of a player whose epoch is still this one. With `to` None, they go back to the gateway."""

    name: str
    epoch: int
    to: MapKey | None
    ticket: bytes = field(repr=False)  # random, so it also tells this transfer from any other
    credentials: str | None = field(default=None, repr=False)
    parcel: str | None = field(default=None, repr=False)

    def values(self) -> dict[str, object]:
        to = self.to and owner_name(self.to)
        return vars(self) | {"to": to, "ticket": _hashed(self.ticket), "life": TICKET_LIFE}


def owner_name(map: MapKey) -> str:
    return json.dumps(map)


def start_anew(db: Connection) -> None:
    db.execute(_TABLES)


# ---- For the gateway ----


def standing_of(db: Connection, name: str) -> Standing:
    found = db.execute(
        "SELECT epoch, CASE WHEN seated OR expires > clock_timestamp() THEN holder END "
        "FROM worldkeep.players WHERE name = %s",
        (name,),
    ).fetchone()
    if found is None:
        return Standing()
    epoch, holder = found
    return Standing(epoch, holder and tuple(json.loads(holder)))


def direct(db: Connection, transfer: Transfer, is_there: bool) -> bool:
    """A ticket to the map that holds them, or else the player too. False if they have moved."""
    db.execute(
        "INSERT INTO worldkeep.players (name, epoch, seated) VALUES (%s, 0, false) "
        "ON CONFLICT DO NOTHING",
        (transfer.name,),
    )
    return db.execute(_NEW_TICKET if is_there else _GIVE, transfer.values()).rowcount == 1


def unseat_all(db: Connection, map: MapKey, *, and_arrivals: bool = False) -> None:
    """Once its host is fenced. By default, those who are on their way there keep their parcels."""
    db.execute(f"{_FREE} WHERE holder = %s AND (seated OR %s)", (owner_name(map), and_arrivals))


def recall(db: Connection, except_to: MapKey) -> None:
    """Take back those who are on their way. Their clients will ask the gateway again."""
    db.execute(f"{_FREE} WHERE NOT seated AND holder != %s", (owner_name(except_to),))


def fence_repeats(db: Connection) -> None:
    """Before the gateway writes its players. A map that repeated a commit would write over that."""
    db.execute("UPDATE worldkeep.players SET mark = NULL WHERE holder IS NULL AND mark IS NOT NULL")


def held_names(db: Connection) -> list[str]:
    found = db.execute("SELECT name FROM worldkeep.players WHERE holder IS NOT NULL").fetchall()
    return [name for (name,) in found]


def drop_expired(db: Connection) -> None:
    """So that nobody's join options stay in the table for long."""
    expired = "expires < clock_timestamp()"
    db.execute(f"{_FREE} WHERE NOT seated AND {expired}")
    db.execute(
        "UPDATE worldkeep.players SET ticket = NULL, expires = NULL, credentials = NULL "
        f"WHERE {expired}"
    )


def write_status(db: Connection, status: object) -> None:
    db.execute("DELETE FROM worldkeep.cluster")
    db.execute("INSERT INTO worldkeep.cluster VALUES (now(), %s)", (json.dumps(status),))


def read_status(db: Connection) -> tuple[float, Any] | None:
    """Its age in seconds, and what was written. None if no cluster has run on this save."""
    if db.execute("SELECT to_regclass('worldkeep.cluster')").fetchone() == (None,):
        return None
    found = db.execute("SELECT now() - told_at, status FROM worldkeep.cluster").fetchone()
    return found and (found[0].total_seconds(), json.loads(found[1]))


# ---- For a host ----


def redeem(
    db: Connection, map: MapKey, epoch: int, name: str, ticket: bytes
) -> tuple[int, str, str | None, bool] | None:
    """Uses the ticket up. If it was good, returns the player's epoch, credentials and parcel, and
    whether it is the one that they were given away with."""
    values = {"map": owner_name(map), "epoch": epoch, "name": name, "ticket": _hashed(ticket)}
    return db.execute(_REDEEM, values).fetchone()


def is_awaited(db: Connection, map: MapKey) -> bool:
    return bool(
        db.execute(
            "SELECT 1 FROM worldkeep.players WHERE holder = %s AND expires > clock_timestamp() "
            "LIMIT 1",
            (owner_name(map),),
        ).fetchall()
    )


def fence_and_transfer(db: Connection, held: Mapping[str, int], due: Sequence[Transfer]) -> None:
    """In the transaction that writes these players' rows. Raises Fenced."""
    found = db.execute(
        "SELECT name, epoch, seated, mark FROM worldkeep.players WHERE name = ANY(%s) "
        "ORDER BY name FOR UPDATE",
        ([*held, *(transfer.name for transfer in due)],),
    ).fetchall()
    rows = {name: (epoch, seated, mark) for name, epoch, seated, mark in found}
    # A commit whose answer was lost is made again, and finds its own transfer done.
    due = [one for one in due if rows.get(one.name) not in _rows_until_arrival(one)]
    for name, epoch in {**held, **{one.name: one.epoch for one in due}}.items():
        if name not in rows or rows[name][0] != epoch:
            raise Fenced(f"The player {name!r} has been given to another process.")
    db.cursor().executemany(_GIVE, [transfer.values() for transfer in due])


def _rows_until_arrival(transfer: Transfer) -> list[tuple[int, bool, bytes]]:
    """As it leaves the player's row, and as that is once they have been taken back unseated."""
    return [(transfer.epoch + steps, False, _hashed(transfer.ticket)) for steps in (1, 2)]


def _hashed(ticket: bytes) -> bytes:
    return hashlib.sha256(ticket).digest()
