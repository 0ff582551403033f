"""Many writers on one database, each fenced by its epoch."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Barrier, Event

import psycopg
import pytest

from worldkeep.errors import SaveError
from worldkeep.store import Batch, Fenced
from worldkeep.store.postgres import PostgresStore, grant, revoke

from support.stores import slot, world

NOTHING = Batch.of([])


def one(id, data):
    return Batch.of([(id, 5, 0, data)])


@pytest.fixture
def whole(opened, database):
    return opened(database)


@pytest.fixture
def part(whole, database):
    def part(name):
        epochs = []
        whole.commit(NOTHING, also=lambda db: epochs.append(grant(db, name)))
        return stack.enter_context(closing(PostgresStore(database, part=(name, epochs[0]))))

    with ExitStack() as stack:
        yield part


def test_a_grant_a_revocation_and_a_new_writer_each_fence_a_part(whole, part, opened, database):
    first = part("it's {0} %s")
    first.commit(one(1, b"first"), [slot("a")])
    second, third = part("it's {0} %s"), part("cave")
    whole.commit(NOTHING, also=lambda db: revoke(db, "cave"))
    second.commit(one(1, b"second"))
    for stale in (first, third):
        with pytest.raises(Fenced, match="taken its part"):
            stale.commit(one(1, b"stale"))
        with pytest.raises(Fenced):
            stale.delete_slot("a")
    whole.close()
    heir = opened(database)
    with pytest.raises(Fenced):
        second.commit(one(1, b"stale"))
    assert (heir.row(1), heir.check(), len(heir.slots())) == (b"second", [], 1)


def test_parts_are_inside_their_commits_at_the_same_time(whole, part):
    parts, together = [part(name) for name in "abc"], Barrier(3, timeout=30)

    def write(at):
        for turn in range(1, 21):
            parts[at].commit(one(at, b"x" * turn), also=lambda db: together.wait())

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
    parts[0].commit(NOTHING, [slot("a")])
    assert ([each.size for each in whole.slots()], whole.check()) == ([60], [])


def test_a_slot_made_among_other_parts_commits_stays_as_it_was(whole, part):
    writer, saver, stop = part("a"), part("b"), Event()

    def write():
        turn = 0
        while not stop.is_set():
            turn += 1
            writer.commit(Batch.of((id, 5, 0, b"x" * (turn % 9 + 1)) for id in range(20)))
            writer.collect()

    with ThreadPoolExecutor(1) as pool:
        writing, seen = pool.submit(write), {}
        try:
            for name in "abcabcabcabc":
                saver.commit(NOTHING, [slot(name)])
                seen[name] = world(saver, name)
                saver.collect()
        finally:
            stop.set()
        writing.result()
    for each in whole.slots():
        assert world(whole, each.name) == seen[each.name]
        assert each.size == sum(len(data) for *_, data in seen[each.name].values())
    with pytest.raises(SaveError, match="cannot load a slot"):
        saver.rewind("a")


def test_a_takeover_waits_for_a_commit_that_has_passed_the_fence(whole, part, database):
    def take_over(_):
        db = psycopg.connect(database, options="-c lock_timeout=50")
        with closing(db), pytest.raises(psycopg.errors.LockNotAvailable):
            grant(db, "a")

    part("a").commit(one(1, b"in time"), also=take_over)
    assert whole.row(1) == b"in time"


def test_a_writer_that_is_paused_in_its_commit_is_replaced_and_writes_nothing(whole, part):
    paused = part("a")
    with pytest.raises(SaveError, match="cannot be reached"):
        paused.commit(one(1, b"stale"), also=lambda db: part("a").commit(one(1, b"heir")))
    with pytest.raises(Fenced):
        paused.commit(one(1, b"stale"))
    assert whole.row(1) == b"heir"


def test_what_also_raises_undoes_its_work_and_the_commit(whole, part):
    holder = part("a")

    def fail(db):
        revoke(db, "a")
        raise OSError("as it was raised")

    with pytest.raises(OSError, match="as it was raised"):
        whole.commit(one(1, b"never"), also=fail)
    holder.commit(one(2, b"still mine"))
    assert list(world(whole)) == [2]


def test_the_reading_connection_writes_too_and_explains_errors(whole):
    with whole.reading() as db:
        db.execute("CREATE TABLE worldkeep.extra AS SELECT 7")
    with pytest.raises(SaveError, match="division by zero"), whole.reading() as db:
        db.execute("SELECT 1 / 0")
    with whole.reading() as db:
        assert db.execute("TABLE worldkeep.extra").fetchall() == [(7,)]
        ours = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'worldkeep'"
        assert db.execute(f"{ours} AND datname = current_database()").fetchall() == [(2,)]
