"""The tables of a SQLite save and the statements that version them. See docs/save-format.md."""

from worldkeep.store.base import FORMAT, TIMELESS

APPLICATION_ID = int.from_bytes(b"WKsv")

# `live` is keyed by arrival, not by id: ids are hashes, and a home's rows should share pages.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE head (version INTEGER NOT NULL, size INTEGER NOT NULL);
INSERT INTO head VALUES (0, 0);
CREATE TABLE live (
    id INTEGER NOT NULL UNIQUE, home INTEGER NOT NULL, origin INTEGER NOT NULL,
    born INTEGER NOT NULL, data BLOB
);
CREATE INDEX live_home ON live (home);
CREATE INDEX live_origin ON live (origin) WHERE origin != 0 AND origin != home;
CREATE TABLE past (
    seq INTEGER PRIMARY KEY, id INTEGER NOT NULL, home INTEGER NOT NULL, origin INTEGER NOT NULL,
    born INTEGER NOT NULL, died INTEGER NOT NULL, data BLOB
);
CREATE INDEX past_died ON past (died);
CREATE TABLE slots (
    name TEXT NOT NULL UNIQUE, version INTEGER NOT NULL, saved_at TEXT NOT NULL,
    play_time REAL NOT NULL, size INTEGER NOT NULL, ticks INTEGER NOT NULL,
    metadata TEXT NOT NULL, automatic INTEGER NOT NULL
);
CREATE INDEX slots_version ON slots (version);
CREATE TABLE sweeps (first INTEGER NOT NULL, last INTEGER NOT NULL);
"""

# Touches every column and the root of every index, at a cost that does not follow the world.
PROBES = (
    "SELECT id, home, origin, born, data IS NULL FROM live LIMIT 1",
    "SELECT min(id) FROM live",
    "SELECT min(home) FROM live INDEXED BY live_home",
    "SELECT min(origin) FROM live INDEXED BY live_origin WHERE origin != 0 AND origin != home",
    "SELECT seq, id, home, origin, born, died, data IS NULL FROM past LIMIT 1",
    "SELECT min(died) FROM past INDEXED BY past_died",
    "SELECT saved_at, play_time, size, ticks, metadata, automatic FROM slots LIMIT 1",
    "SELECT min(name) FROM slots",
    "SELECT min(version) FROM slots INDEXED BY slots_version",
    "SELECT first, last FROM sweeps LIMIT 1",
)

WRITER_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA journal_size_limit = 67108864;
PRAGMA cache_size = -65536;
PRAGMA temp_store = MEMORY;
PRAGMA temp.auto_vacuum = FULL;
CREATE TEMP TABLE incoming (
    id INTEGER NOT NULL UNIQUE, home INTEGER NOT NULL, origin INTEGER NOT NULL,
    start INTEGER NOT NULL, size INTEGER NOT NULL, data BLOB NOT NULL, replaces INTEGER,
    CONSTRAINT "an id does not fit"
        CHECK (typeof(id) = 'integer' AND typeof(home) = 'integer' AND typeof(origin) = 'integer'),
    CONSTRAINT "a row lies outside the blob" CHECK (start >= 0 AND length(data) = size)
);
"""

# Someone with an SQL shell may have left text or NULL in the column.
_DATA = "coalesce(CAST(data AS BLOB), x'')"
_NOW = "(SELECT version FROM head)"
_LAST_PIN = "(SELECT max(version) FROM slots)"

ROW = f"SELECT {_DATA} FROM live WHERE id = ?"
ROWS = f"""
SELECT id, {_DATA} FROM live WHERE home = :home
UNION ALL
SELECT id, {_DATA} FROM live WHERE origin = :home AND origin != 0 AND origin != home
"""

# An id that has become timeless since the slot was made stays as it is now.
_PAST_OF_SLOT = f"""
past WHERE died > :version AND born <= :version
AND NOT EXISTS (SELECT 1 FROM live WHERE live.id = past.id AND +live.home = {TIMELESS})
"""
SCAN_LIVE = f"SELECT id, home, origin, {_DATA} FROM live"
SCAN_SLOT = f"""
{SCAN_LIVE} WHERE born <= :version OR home = {TIMELESS}
UNION ALL
SELECT id, home, origin, {_DATA} FROM {_PAST_OF_SLOT}
"""

# OFFSET keeps SQLite from inlining a subquery, and so from redoing its JSON work at each use.
STAGE = """
INSERT INTO incoming
SELECT id, home, origin, start, size, coalesce(substr(:blob, start + 1, size), x''),
    (SELECT rowid FROM live WHERE live.id = listed.id)
FROM (
    SELECT json_extract(value, '$[0]') AS id, json_extract(value, '$[1]') AS home,
        json_extract(value, '$[2]') AS origin, json_extract(value, '$[3]') AS start,
        json_extract(value, '$[4]') AS size
    FROM (SELECT value FROM json_each(:index) LIMIT -1 OFFSET 0) LIMIT -1 OFFSET 0
) AS listed
"""

# CROSS JOIN makes the batch the outer loop, so the cost follows it and not the world.
_REPLACED = "incoming CROSS JOIN live ON live.rowid = incoming.replaces"
APPLY_STAGED = (
    f"""
    UPDATE head SET version = version + 1, size = size
        + (SELECT coalesce(sum(incoming.size), 0) FROM incoming WHERE home != {TIMELESS})
        - (SELECT coalesce(sum(length(CAST(live.data AS BLOB))), 0) FROM {_REPLACED}
           WHERE live.home != {TIMELESS})
    """,
    f"""
    INSERT INTO past (id, home, origin, born, died, data)
    SELECT live.id, live.home, live.origin, born, {_NOW}, live.data FROM {_REPLACED}
    WHERE born <= {_LAST_PIN} AND live.home != {TIMELESS}
    """,
    # Rows that move are inserted anew, so that the rest are updated without touching an index.
    f"""
    DELETE FROM live WHERE rowid IN (
        SELECT live.rowid FROM {_REPLACED}
        WHERE size = 0 OR live.home != incoming.home OR live.origin != incoming.origin
    )
    """,
    f"""
    INSERT INTO live (id, home, origin, born, data)
    SELECT id, home, origin, {_NOW}, data FROM incoming WHERE size > 0 ORDER BY home
    ON CONFLICT (id) DO UPDATE SET born = excluded.born, data = excluded.data
    """,
    "DELETE FROM incoming",
)

_NEWER_THAN_SLOT = f"live WHERE born > :version AND home != {TIMELESS}"
REWIND = (
    f"""
    UPDATE head SET version = version + 1, size = size
        + (SELECT coalesce(sum(length({_DATA})), 0) FROM {_PAST_OF_SLOT})
        - (SELECT coalesce(sum(length({_DATA})), 0) FROM {_NEWER_THAN_SLOT})
    """,
    f"""
    INSERT INTO past (id, home, origin, born, died, data)
    SELECT id, home, origin, born, {_NOW}, data FROM {_NEWER_THAN_SLOT} AND born <= {_LAST_PIN}
    """,
    f"DELETE FROM {_NEWER_THAN_SLOT}",
    f"""
    INSERT INTO live (id, home, origin, born, data)
    SELECT id, home, origin, {_NOW}, data FROM {_PAST_OF_SLOT} ORDER BY home
    """,
)

SLOTS = """
SELECT name, saved_at, play_time, size, ticks, metadata, automatic FROM slots
ORDER BY version DESC, rowid DESC
"""
ADD_SLOT = "INSERT OR REPLACE INTO slots SELECT ?, version, ?, ?, size, ?, ?, ? FROM head"
COPY_SLOT = """
INSERT INTO slots SELECT :to, version, saved_at, play_time, size, ticks, metadata, 0
FROM slots WHERE name = :name
"""

# Only rows that died between a slot and the next can lose their last pin with it. `past` is
# appended to in order of death, so they are one run of `seq`.
DROP_SLOT = (
    f"""
    INSERT INTO sweeps SELECT first, last FROM (
        SELECT
            (SELECT seq FROM past WHERE died > dropped.version ORDER BY died, seq LIMIT 1) AS first,
            (SELECT seq FROM past WHERE died <= coalesce(
                (SELECT min(version) FROM slots WHERE version >= dropped.version AND name != :name),
                {_NOW}
            ) ORDER BY died DESC, seq DESC LIMIT 1) AS last
        FROM slots AS dropped WHERE name = :name
    ) WHERE first <= last
    """,
    "DELETE FROM slots WHERE name = :name",
)

ANY_SWEEP = "SELECT EXISTS (SELECT 1 FROM sweeps)"
NEXT_SWEEP = """
SELECT rowid, first, coalesce(
    (SELECT seq FROM past WHERE seq BETWEEN first AND last ORDER BY seq LIMIT 1 OFFSET ?), last + 1
) FROM sweeps LIMIT 1
"""
SWEEP = (
    """
    DELETE FROM past WHERE seq >= :first AND seq < :end
    AND NOT EXISTS (SELECT 1 FROM slots WHERE version >= born AND version < died)
    """,
    "UPDATE sweeps SET first = :end WHERE rowid = :sweep",
    "DELETE FROM sweeps WHERE rowid = :sweep AND first > last",
)

HISTORY = (
    f"SELECT id, home, origin, born, {_DATA} FROM live ORDER BY home",
    f"""
    SELECT id, home, origin, born, died, {_DATA} FROM past
    WHERE EXISTS (SELECT 1 FROM slots WHERE version >= born AND version < died) ORDER BY seq
    """,
    """
    SELECT name, version, saved_at, play_time, size, ticks, metadata, automatic FROM slots
    ORDER BY rowid
    """,
)
HOLDS_A_WORLD = "SELECT EXISTS (SELECT 1 FROM live) OR EXISTS (SELECT 1 FROM slots)"
START_AFRESH = (
    "UPDATE head SET version = :version, size = :size",
    "DELETE FROM past",
    "DELETE FROM sweeps",
)
ADOPT = (
    "INSERT INTO live VALUES (?, ?, ?, ?, ?)",
    "INSERT INTO past VALUES (NULL, ?, ?, ?, ?, ?, ?)",
    "INSERT INTO slots VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
)
