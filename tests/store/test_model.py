"""Random histories, compared with plain dicts."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from worldkeep.store import TIMELESS, Batch

from support.stores import slot, world

HOMES = [TIMELESS, 2, 3, 4, 2**63, 2**64 - 1]


def timeless(rows):
    return {id: row for id, row in rows.items() if row[0] == TIMELESS}


def versioned(rows):
    return {id: row for id, row in rows.items() if row[0] != TIMELESS}


def unpinned_rows(where):
    if isinstance(where, Path):
        db = sqlite3.connect(f"{where.as_uri()}?mode=ro", uri=True)
    else:
        db = psycopg.connect(where, options="-c search_path=worldkeep")
    with closing(db):
        pins = [version for (version,) in db.execute("SELECT version FROM slots")]
        lives = db.execute("SELECT born, died FROM past").fetchall()
    return [life for life in lives if not any(pin in range(*life) for pin in pins)]


@pytest.mark.parametrize("seed", range(8))
def test_the_store_agrees_with_dicts(store, opened, where, seed, monkeypatch, request):
    monkeypatch.setattr("worldkeep.store.sqlite.ROWS_PER_COLLECT", 3)
    monkeypatch.setattr("worldkeep.store.postgres.store.ROWS_PER_COLLECT", 3)
    turns = 250 if isinstance(where, Path) else 60
    rng = random.Random(seed)
    ids = [rng.getrandbits(64) for _ in range(25)]
    live, slots = {}, {}
    actions = {"commit": 8, "rewind": 2, "copy": 1, "delete": 2, "collect": 2, "drain": 1}
    for _ in range(turns):
        [action] = rng.choices(list(actions), list(actions.values())) if slots else ["commit"]
        name = rng.choice(list(slots) or [None])
        if action == "commit":
            rows = []
            for id in rng.sample(ids, rng.randrange(8)):
                stays = id in live and rng.random() < 0.6
                place = live[id][:2] if stays else (rng.choice(HOMES), rng.choice([0, 0, *HOMES]))
                rows.append((id, *place, rng.randbytes(rng.randrange(5))))
            names = rng.choices("abcde", k=rng.choice([0, 0, 1, 1, 2]))
            store.commit(Batch.of(rows), [slot(each) for each in names])
            live |= {row[0]: row[1:] for row in rows}
            live = {id: row for id, row in live.items() if row[2]}
            slots |= dict.fromkeys(names, versioned(live))
        elif action == "rewind":
            store.rewind(name)
            live = slots[name] | timeless(live)
        elif action == "copy":
            to = rng.choice("abcde")
            store.copy_slot(name, to)
            slots[to] = slots[name]
        elif action == "delete":
            store.delete_slot(name)
            del slots[name]
        elif action == "collect":
            store.collect()
        else:
            store.close()
            store = opened(where)
            assert not all(store.collect() for _ in range(1000))
            assert unpinned_rows(where) == []

        assert world(store) == live
        for name, rows in slots.items():
            assert world(store, name) == rows | timeless(live)
        sizes = {name: sum(len(row[2]) for row in rows.values()) for name, rows in slots.items()}
        assert {each.name: each.size for each in store.slots()} == sizes
        home = rng.choice(HOMES)
        at_home = [(id, row[2]) for id, row in live.items() if home in row[:2]]
        assert sorted(store.rows(home)) == sorted(at_home)
    assert store.check() == []

    # The other kind of store adopts it, and goes on from there.
    elsewhere = request.getfixturevalue("database" if isinstance(where, Path) else "path")
    with store.history() as history:
        (copy := opened(elsewhere)).adopt(history)
    assert (world(copy), copy.slots()) == (live, store.slots())
    copy.commit(Batch.of((id, 2, 0, b"later") for id in versioned(live)), [slot("z")])
    assert copy.slots()[0].size == len(b"later") * len(versioned(live))
    for name, rows in slots.items():
        copy.rewind(name)
        assert world(copy) == rows | timeless(live)
    assert copy.check() == []
