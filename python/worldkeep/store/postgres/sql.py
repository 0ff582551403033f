"""The tables of a PostgreSQL save and the statements that version them. See docs/save-format.md.

`head.version` is the version being written, and is newer than every slot. Only making a slot
moves it on, so ordinary commits share no row and run side by side.
"""

from worldkeep.store.base import FORMAT, TIMELESS

# A slot's name is bytes, since text can hold neither NUL nor what the database's encoding lacks.
# The room left in the pages of `live` lets a row change without touching an index.
SCHEMA = f"""
CREATE TABLE worldkeep.head (
    format integer NOT NULL, version bigint NOT NULL, size bigint NOT NULL
);
INSERT INTO worldkeep.head VALUES ({FORMAT}, 1, 0);
CREATE TABLE worldkeep.live (
    id bigint PRIMARY KEY, home bigint NOT NULL, origin bigint NOT NULL,
    born bigint NOT NULL, data bytea NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX live_home ON worldkeep.live (home);
CREATE INDEX live_origin ON worldkeep.live (origin) WHERE origin != 0 AND origin != home;
CREATE TABLE worldkeep.past (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id bigint NOT NULL, home bigint NOT NULL, origin bigint NOT NULL,
    born bigint NOT NULL, died bigint NOT NULL, data bytea NOT NULL
);
CREATE INDEX past_died ON worldkeep.past (died, seq);
CREATE TABLE worldkeep.slots (
    seq bigint GENERATED ALWAYS AS IDENTITY, name bytea PRIMARY KEY, version bigint NOT NULL,
    saved_at text NOT NULL, play_time double precision NOT NULL, size bigint NOT NULL,
    ticks bigint NOT NULL, metadata text NOT NULL, automatic boolean NOT NULL
);
CREATE INDEX slots_version ON worldkeep.slots (version);
CREATE TABLE worldkeep.sweeps (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, first bigint NOT NULL, last bigint NOT NULL
);
CREATE SEQUENCE worldkeep.epochs;
CREATE TABLE worldkeep.owners (name text PRIMARY KEY, epoch bigint, size bigint NOT NULL DEFAULT 0)
"""
WHAT_EXISTS = """
SELECT to_regnamespace('worldkeep') IS NOT NULL, to_regclass('worldkeep.head') IS NOT NULL
"""
_SLOT_COLUMNS = "name, version, saved_at, play_time, size, ticks, metadata, automatic"
PROBES = f"""
SELECT version, size FROM worldkeep.head LIMIT 0;
SELECT id, home, origin, born, data FROM worldkeep.live LIMIT 0;
SELECT seq, id, home, origin, born, died, data FROM worldkeep.past LIMIT 0;
SELECT seq, {_SLOT_COLUMNS} FROM worldkeep.slots LIMIT 0;
SELECT seq, first, last FROM worldkeep.sweeps LIMIT 0;
SELECT name, epoch, size FROM worldkeep.owners LIMIT 0
"""

# ---- Owners ----

_LOCKS = int.from_bytes(b"WKsv")
LOCK_WRITER = f"SELECT set_config('lock_timeout', '1s', true); SELECT pg_advisory_lock({_LOCKS}, 0)"
LOCK_SHARED = f"SELECT pg_advisory_xact_lock_shared({_LOCKS}, 1)"
LOCK_ALONE = f"SELECT pg_advisory_xact_lock({_LOCKS}, 1)"

EPOCH = "SELECT epoch FROM worldkeep.owners WHERE name = %s"
# Without the row's lock, a commit that had passed the fence could land after a takeover.
FENCE = "SELECT epoch FROM worldkeep.owners WHERE name = {} FOR UPDATE"
GRANT = """
INSERT INTO worldkeep.owners (name, epoch) VALUES (%s, nextval('worldkeep.epochs'))
ON CONFLICT (name) DO UPDATE SET epoch = nextval('worldkeep.epochs') RETURNING epoch
"""
REVOKE = "UPDATE worldkeep.owners SET epoch = NULL WHERE name = %s"
VOID_OWNERS = """
WITH gone AS (DELETE FROM worldkeep.owners RETURNING size)
UPDATE worldkeep.head SET size = size + (SELECT coalesce(sum(size), 0) FROM gone)
"""

# ---- Reading ----

_NOW = "(SELECT version FROM worldkeep.head)"
_LAST_PIN = "(SELECT max(version) FROM worldkeep.slots)"
_SIZE = (
    "((SELECT size FROM worldkeep.head) + (SELECT coalesce(sum(size), 0) FROM worldkeep.owners))"
)
_IS_PINNED = "EXISTS (SELECT FROM worldkeep.slots WHERE version >= born AND version < died)"

ROW = "SELECT data FROM worldkeep.live WHERE id = %s::bigint"
ROWS = """
SELECT id, data FROM worldkeep.live WHERE home = %(home)s::bigint
UNION ALL
SELECT id, data FROM worldkeep.live
WHERE origin = %(home)s::bigint AND origin != 0 AND origin != home
"""
MANY = """
SELECT NULL::bigint, id, data FROM worldkeep.live WHERE id = ANY (%(ids)s::bigint[])
UNION ALL
SELECT home, id, data FROM worldkeep.live WHERE home = ANY (%(homes)s::bigint[])
UNION ALL
SELECT origin, id, data FROM worldkeep.live
WHERE origin = ANY (%(homes)s::bigint[]) AND origin != 0 AND origin != home
"""

# An id that has become timeless since the slot was made stays as it is now.
_PAST_OF_SLOT = f"""
worldkeep.past WHERE died > %(version)s AND born <= %(version)s
AND (SELECT home FROM worldkeep.live WHERE live.id = past.id) IS DISTINCT FROM {TIMELESS}
"""
SCAN_LIVE = "SELECT id, home, origin, data FROM worldkeep.live"
SCAN_SLOT = f"""
{SCAN_LIVE} WHERE born <= %(version)s OR home = {TIMELESS}
UNION ALL
SELECT id, home, origin, data FROM {_PAST_OF_SLOT}
"""

# ---- Committing ----


def _bytes_in(rows: str) -> str:
    return f"(SELECT coalesce(sum(length(data)), 0) FROM {rows} WHERE home != {TIMELESS})"


_FIELDS = ", ".join(
    f"(%(index)s::bigint[])[n][{at}] AS {field}"
    for at, field in enumerate(("id", "home", "origin", "start", "size"), 1)
)
# Every part of it sees the tables as they were before. It returns whether the batch was sound.
APPLY = f"""
WITH incoming AS MATERIALIZED (
    SELECT *, substr(%(blob)b, start::integer + 1, size::integer) AS data
    FROM (SELECT {_FIELDS} FROM generate_series(1, array_length(%(index)s::bigint[], 1)) n) listed
), replaced AS MATERIALIZED (
    SELECT * FROM worldkeep.live WHERE id = ANY (ARRAY(SELECT id FROM incoming))
), pinned AS (
    INSERT INTO worldkeep.past (id, home, origin, born, died, data)
    SELECT id, home, origin, born, {_NOW}, data FROM replaced
    WHERE born <= {_LAST_PIN} AND home != {TIMELESS}
), deleted AS (
    DELETE FROM worldkeep.live WHERE id = ANY (ARRAY(SELECT id FROM incoming WHERE size = 0))
), written AS (
    INSERT INTO worldkeep.live
    SELECT id, home, origin, {_NOW}, data FROM incoming WHERE size > 0 ORDER BY home, id
    ON CONFLICT (id) DO UPDATE
    SET home = excluded.home, origin = excluded.origin, born = excluded.born, data = excluded.data
), counted AS (
    UPDATE worldkeep.owners SET size = size + {_bytes_in("incoming")} - {_bytes_in("replaced")}
    WHERE name = %(owner)s
)
SELECT count(*) = count(DISTINCT id) FILTER (WHERE start >= 0 AND length(data) = size) FROM incoming
"""

REWIND = (
    f"""
    WITH undone AS (
        DELETE FROM worldkeep.live WHERE born > %(version)s AND home != {TIMELESS} RETURNING *
    ), pinned AS (
        INSERT INTO worldkeep.past (id, home, origin, born, died, data)
        SELECT id, home, origin, born, {_NOW}, data FROM undone WHERE born <= {_LAST_PIN}
    )
    UPDATE worldkeep.head SET size = size - {_bytes_in("undone")}
    """,
    f"""
    WITH restored AS (
        INSERT INTO worldkeep.live
        SELECT id, home, origin, {_NOW}, data FROM {_PAST_OF_SLOT} ORDER BY home RETURNING *
    )
    UPDATE worldkeep.head SET size = size + {_bytes_in("restored")}
    """,
)

# ---- Slots ----

SLOTS = """
SELECT name, saved_at, play_time, size, ticks, metadata, automatic FROM worldkeep.slots
ORDER BY version DESC, seq DESC
"""
VERSION_OF_SLOT = "SELECT version FROM worldkeep.slots WHERE name = %s"
ADD_SLOT = f"""
INSERT INTO worldkeep.slots ({_SLOT_COLUMNS}) VALUES (%s, {_NOW}, %s, %s, {_SIZE}, %s, %s, %s)
"""
NEXT_VERSION = "UPDATE worldkeep.head SET version = version + 1"
COPY_SLOT = f"""
INSERT INTO worldkeep.slots ({_SLOT_COLUMNS})
SELECT %(to)s, version, saved_at, play_time, size, ticks, metadata, false
FROM worldkeep.slots WHERE name = %(name)s
"""
SET_TICKS = "UPDATE worldkeep.slots SET ticks = %s WHERE name = %s"

# Only rows that died between a slot and the next can lose their last pin with it. `past` is
# appended to in order of death, so they are one run of `seq`.
DROP_SLOT = f"""
WITH dropped AS (DELETE FROM worldkeep.slots WHERE name = %(name)s RETURNING version)
INSERT INTO worldkeep.sweeps (first, last) SELECT first, last FROM (
    SELECT
        (SELECT seq FROM worldkeep.past WHERE died > dropped.version
         ORDER BY died, seq LIMIT 1) AS first,
        (SELECT seq FROM worldkeep.past WHERE died <= coalesce(
            (SELECT min(version) FROM worldkeep.slots
             WHERE version >= dropped.version AND name != %(name)s),
            {_NOW}
        ) ORDER BY died DESC, seq DESC LIMIT 1) AS last
    FROM dropped
) run WHERE first <= last
"""

ANY_SWEEP = "SELECT EXISTS (SELECT FROM worldkeep.sweeps)"
NEXT_SWEEP = """
SELECT seq, first, coalesce(
    (SELECT seq FROM worldkeep.past WHERE seq BETWEEN first AND last
     ORDER BY seq LIMIT 1 OFFSET %s),
    last + 1
) FROM worldkeep.sweeps ORDER BY seq LIMIT 1
"""
# Runs may overlap, so one part collects at a time.
TRY_COLLECTING = f"SELECT pg_try_advisory_xact_lock({_LOCKS}, 2)"
SWEEP = (
    f"DELETE FROM worldkeep.past WHERE seq >= %(first)s AND seq < %(end)s AND NOT {_IS_PINNED}",
    "UPDATE worldkeep.sweeps SET first = %(end)s WHERE seq = %(sweep)s",
    "DELETE FROM worldkeep.sweeps WHERE seq = %(sweep)s AND first > last",
)

# ---- The whole save ----

HEAD = f"SELECT {_NOW}, {_SIZE}::bigint"
HISTORY = (
    "SELECT id, home, origin, born, data FROM worldkeep.live ORDER BY home",
    f"""
    SELECT id, home, origin, born, died, data FROM worldkeep.past WHERE {_IS_PINNED} ORDER BY seq
    """,
    f"SELECT {_SLOT_COLUMNS} FROM worldkeep.slots ORDER BY seq",
)
HOLDS_A_WORLD = "SELECT EXISTS (SELECT FROM worldkeep.live) OR EXISTS (SELECT FROM worldkeep.slots)"
START_AFRESH = (
    "UPDATE worldkeep.head SET version = %(version)s::bigint + 1, size = %(size)s",
    "UPDATE worldkeep.owners SET size = 0",
    "DELETE FROM worldkeep.past",
    "DELETE FROM worldkeep.sweeps",
    "SET LOCAL idle_in_transaction_session_timeout = 0",  # the source may be slow
)
ADOPT = (
    "COPY worldkeep.live FROM STDIN",
    "COPY worldkeep.past (id, home, origin, born, died, data) FROM STDIN",
    f"COPY worldkeep.slots ({_SLOT_COLUMNS}) FROM STDIN",
)

# It reads every row, so that the database meets any page that is damaged.
CHECK = f"""
SELECT problem FROM (VALUES
    ('The recorded size is not that of the live rows.', {_SIZE} != {_bytes_in("worldkeep.live")}),
    ('A slot is newer than the save.', {_LAST_PIN} >= {_NOW}),
    ('A live row is newer than the save.', (SELECT max(born) FROM worldkeep.live) > {_NOW}),
    ('An old row has an impossible life.',
     EXISTS (SELECT FROM worldkeep.past WHERE born >= died OR died > {_NOW}))
) checks (problem, is_found) WHERE is_found
"""
