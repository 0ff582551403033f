"""What every kind of store promises."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from worldkeep.errors import SaveError
from worldkeep.store import TIMELESS, Batch

from support.stores import child, output_of, slot, world

NOTHING = Batch.of([])


def put(store, data, *slots):
    store.commit(Batch.of([(7, 5, 0, data)]), [slot(name) for name in slots])


def test_rows_are_found_by_home_or_origin_once_each(store):
    store.commit(Batch.of([(1, 5, 0, b"a"), (2, 5, 5, b"b"), (3, 6, 5, b"c"), (4, 6, 0, b"d")]))
    assert sorted(store.rows(5)) == [(1, b"a"), (2, b"b"), (3, b"c")]
    assert sorted(store.rows(6)) == [(3, b"c"), (4, b"d")]
    assert store.rows(0) == []
    assert (store.row(3), store.row(9)) == (b"c", None)


def test_many_are_read_at_once_as_they_are_one_by_one(store):
    top = 2**64 - 1
    store.commit(Batch.of([(1, 5, 5, b"a"), (top, top, 5, b"b"), (3, 6, 0, b"c")]))
    assert store.read_many([top, 3, 9], [5, top, 0]) == (
        {top: b"b", 3: b"c"},
        {5: {1: b"a", top: b"b"}, top: {top: b"b"}, 0: {}},
    )
    assert store.read_many([], []) == ({}, {})


@pytest.mark.parametrize("id", [0, 2**53 + 1, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 1])
def test_ids_use_all_64_bits_and_data_is_any_bytes(store, id):
    data = bytes(range(256))
    store.commit(Batch.of([(id, id, id, data)]))
    assert store.row(id) == store.row(np.uint64(id)) == data
    assert store.rows(id) == [(id, data)]
    assert world(store) == {id: (id, id, data)}


@pytest.mark.parametrize("id", [-1, 2**64])
def test_an_id_out_of_range_is_refused(id):
    with pytest.raises(SaveError, match=str(id)):
        Batch.of([(id, 5, 0, b"a")])


@pytest.mark.parametrize(
    "index",
    [
        "[[7,5,0,0,1],[7,5,0,1,1]]",
        "[[7,5,0,1,9]]",
        "[[7,5,0,-2,1]]",
        "[[7,5,0,1,-1]]",
        "[[7,5,0]]",
        f"[[{2**63},5,0,0,1]]",
        f"[[7,{2**63},0,0,1]]",
        "[[7,5",
    ],
)
def test_a_malformed_batch_changes_nothing(store, index):
    put(store, b"old", "kept")
    with pytest.raises(SaveError, match="batch is malformed"):
        store.commit(Batch(b"xy", index), [slot("kept")])
    assert world(store) == world(store, "kept") == {7: (5, 0, b"old")}
    put(store, b"new")
    assert store.row(7) == b"new"


def test_a_slot_keeps_its_description_and_gets_its_size(store, opened, where):
    saved = slot("a", play_time=61.25, metadata={"at": ["Inn", 2, None]}, automatic=True)
    store.commit(Batch.of([(1, 5, 0, b"abc"), (2, TIMELESS, 0, b"uncounted")]), [saved])
    store.set_ticks("a", 4)
    store.copy_slot("a", "b")
    store.close()
    saved = replace(saved, size=3, ticks=4)
    assert opened(where).slots() == [replace(saved, name="b", automatic=False), saved]


@pytest.mark.parametrize(
    "name", ["'; DROP TABLE live; --", '"', "../a/b\\c", "Zoë", "🐉", "", "007", "a\0b", "{0}%s"]
)
def test_slot_names_are_just_text(store, name):
    put(store, b"then", name)
    put(store, b"now")
    store.copy_slot(name, name + name + "!")
    store.rewind(name)
    assert store.row(7) == b"then"
    store.delete_slot(name)
    assert [each.name for each in store.slots()] == [name + name + "!"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (slot("a", metadata={"when": object()}), "not JSON"),
        (slot("\ud800"), "valid Unicode"),
        (slot("a", ticks=2**70), "64-bit"),
    ],
)
def test_a_slot_that_cannot_be_stored_fails_its_whole_commit(store, bad, cause):
    put(store, b"old", "a")
    with pytest.raises(SaveError, match=cause):
        store.commit(Batch.of([(7, 5, 0, b"new")]), [bad])
    assert world(store) == world(store, "a") == {7: (5, 0, b"old")}


@pytest.mark.parametrize(
    "use",
    [
        lambda store: store.rewind("noon"),
        lambda store: store.scan("noon"),
        lambda store: store.copy_slot("noon", "dawn"),
        lambda store: store.delete_slot("noon"),
        lambda store: store.set_ticks("noon", 1),
    ],
)
def test_an_unknown_slot_lists_the_known_ones(store, use):
    with pytest.raises(SaveError, match="none yet"):
        use(store)
    put(store, b"a", "dawn", "dusk")
    with pytest.raises(SaveError, match=r"no slot 'noon'.*'dusk', 'dawn'") as raised:
        use(store)
    assert store.name in str(raised.value)


def test_frozen_reads_stay_at_their_commit(store):
    put(store, b"old")
    store.freeze()
    put(store, b"new", "later")
    assert (store.row(7), store.rows(5), store.slots()) == (b"old", [(7, b"old")], [])
    assert world(store) == {7: (5, 0, b"old")}
    store.freeze()
    put(store, b"newest")
    assert store.row(7) == b"new"
    store.thaw()
    assert store.row(7) == b"newest"


def test_a_scan_is_one_snapshot_and_holds_no_other_read_back(store):
    store.commit(Batch.of((id, 5, 0, b"old") for id in range(1000)), [slot("a")])
    scans = [store.scan(), store.scan("a")]
    store.commit(Batch.of((id, 5, 0, b"new") for id in range(1000)), [slot("a")])
    assert store.row(7) == b"new"
    for scan in scans:
        assert [data for *_, data in scan] == [b"old"] * 1000


def test_reads_see_whole_commits_while_another_thread_writes(store):
    def write():
        for turn in range(40):
            store.commit(Batch.of((id, 5, 0, bytes([turn])) for id in range(200)), [slot("a")])
            store.collect()

    store.commit(Batch.of((id, 5, 0, b"first") for id in range(200)))
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not writing.done():
            rows = store.rows(5)
            assert (len(rows), len({data for _, data in rows})) == (200, 1)
        writing.result()
    assert store.row(0) == bytes([39])


def test_a_reader_follows_the_writer_and_cannot_write(store, opened, where):
    reader = opened(where, read_only=True)
    put(store, b"a", "a")
    assert reader.row(7) == b"a"
    for write in (lambda: reader.commit(NOTHING), lambda: reader.rewind("a"), reader.collect):
        with pytest.raises(SaveError, match="opened read-only"):
            write()


def test_a_second_writer_is_refused_until_the_first_closes(store, opened, where):
    with pytest.raises(SaveError, match="another server"):
        opened(where)
    put(store, b"a")
    other = """
        print(open_store(path, read_only=True).row(7))
        try:
            open_store(path)
        except SaveError as error:
            print(error)
    """
    read, refusal = output_of(other, where).splitlines()
    assert read == "b'a'"
    assert "another server" in refusal
    store.close()
    assert opened(where).row(7) == b"a"


def test_the_lock_dies_with_its_process(opened, where):
    with child("store = open_store(path); print('open'); input()", where) as process:
        assert process.stdout.readline() == "open\n"
        with pytest.raises(SaveError, match="another server"):
            opened(where)
    assert world(opened(where)) == {}


def test_a_backup_is_a_save_and_overwrites_nothing(store, opened, where, tmp_path):
    put(store, b"then", "a")
    put(store, b"now")
    copy = tmp_path / "copy ?#%.db"
    opened(where, read_only=True).backup(copy)
    put(store, b"later")
    with pytest.raises(SaveError, match="already exists"):
        store.backup(copy)
    with pytest.raises(SaveError, match="does not exist"):
        store.backup(tmp_path / "nowhere" / "copy.db")
    assert list(tmp_path.glob("copy*")) == [copy]
    restored = opened(copy)
    assert (restored.row(7), restored.check()) == (b"now", [])
    assert world(restored, "a") == {7: (5, 0, b"then")}


def test_a_closed_store_says_so(store):
    put(store, b"a")
    scan = store.scan()
    store.close()
    store.close()
    for use in (store.slots, store.check, store.collect, lambda: put(store, b"b"), scan.__next__):
        with pytest.raises(SaveError, match="closed"):
            use()
