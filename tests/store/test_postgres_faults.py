"""A database that stops, hangs or is not what it should be, and URLs that are wrong."""

import time
import traceback
from pathlib import Path

import psycopg
import pytest

from worldkeep.errors import SaveError
from worldkeep.store import Batch, Fenced, InDoubt, StoreAway, open_store, shown
from worldkeep.store.postgres import Connection

from support.postgres import lose_next_answer, wait_until
from support.stores import output_of, slot, world


def put(store, data, *slots):
    store.commit(Batch.of([(7, 5, 0, data)]), [slot(name) for name in slots])


@pytest.fixture
def store(opened, database):
    store = opened(database)
    put(store, b"old", "a")
    return store


def test_reads_and_writes_fail_cleanly_and_both_connections_come_back(
    store, postgres, opened, database
):
    postgres.stop()
    for use in (lambda: store.row(7), store.slots, lambda: put(store, b"never")):
        with pytest.raises(StoreAway, match="cannot be reached") as raised:
            use()
        assert not isinstance(raised.value, InDoubt)
    postgres.start()
    wait_until(lambda: not store.away)
    assert store.row(7) == b"old"
    put(store, b"new")
    with pytest.raises(SaveError, match="another server"):
        opened(database)


def test_a_restart_that_nothing_noticed_fails_no_commit_and_no_later_read(store, postgres):
    postgres.stop(immediate=True)
    postgres.start()
    put(store, b"new")
    wait_until(lambda: not store.away)
    assert store.row(7) == b"new"


def test_a_writer_that_was_replaced_meanwhile_is_fenced_and_holds_no_lock(
    store, postgres, opened, database
):
    postgres.stop()
    postgres.start()
    opened(database).close()
    for _ in range(2):
        with pytest.raises(Fenced, match="taken it over"):
            put(store, b"stale")
    assert opened(database).row(7) == b"old"


def test_a_database_that_hangs_holds_up_one_read_and_no_more(
    opened, database, postgres, monkeypatch
):
    monkeypatch.setattr("worldkeep.store.postgres.store.TICK_PATIENCE", 0.5)
    put(store := opened(database), b"old")
    with postgres.hung():
        with pytest.raises(StoreAway, match="no answer"):
            store.row(7)
        with monkeypatch.context() as patched, pytest.raises(StoreAway, match="no answer"):
            patched.setattr(Connection, "wait", None)  # using any connection would fail otherwise
            store.row(7)
    wait_until(lambda: not store.away)
    assert store.row(7) == b"old"


def test_a_frozen_view_that_was_lost_is_not_replaced_by_a_later_one(store, postgres):
    store.freeze()
    postgres.stop()
    postgres.start()
    put(store, b"new")
    for _ in range(10):
        with pytest.raises(StoreAway):
            store.row(7)
        time.sleep(0.05)
    store.thaw()
    wait_until(lambda: not store.away)
    assert store.row(7) == b"new"


def test_writes_whose_answers_were_lost_can_be_repeated(store, monkeypatch):
    lose_next_answer(monkeypatch)
    with pytest.raises(InDoubt):
        put(store, b"newer", "b")
    assert store.row(7) == b"newer"
    put(store, b"newer", "b")
    assert [(each.name, each.size) for each in store.slots()] == [("b", 5), ("a", 3)]
    lose_next_answer(monkeypatch)
    store.rewind("a")
    assert (store.row(7), world(store, "b"), store.check()) == (b"old", {7: (5, 0, b"newer")}, [])


def test_a_commit_is_as_many_statements_whatever_its_size(store, monkeypatch):
    real, counts = Connection.execute, []

    def execute(*arguments, **options):
        counts[-1] += 1
        return real(*arguments, **options)

    monkeypatch.setattr(Connection, "execute", execute)
    for size in (1, 5000):
        counts.append(0)
        store.commit(Batch.of((id, 5, 0, b"x") for id in range(size)))
    assert counts == [3, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE worldkeep.head SET format = 2", "newer format 2"),
        ("DELETE FROM worldkeep.head", "damaged"),
        ("ALTER TABLE worldkeep.live DROP born", "altered"),
    ],
)
def test_what_is_not_a_sound_save_is_refused(store, database, change, cause):
    store.close()
    with psycopg.connect(database) as db:
        db.execute(change)
    for read_only in (False, True):
        with pytest.raises(SaveError, match=cause):
            open_store(database, read_only=read_only)


def test_a_check_finds_rows_that_were_changed_behind_its_back(store, database):
    with psycopg.connect(database) as db:
        db.execute("UPDATE worldkeep.live SET data = 'longer'")
    assert store.check() == ["The recorded size is not that of the live rows."]


def test_a_reader_makes_no_save(database):
    for _ in range(2):
        with pytest.raises(SaveError, match="holds no worldkeep save"):
            open_store(database, read_only=True)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://keeper:hunter2@/postgres?{here}", "password authentication failed"),
        ("postgres:///postgres?user=keeper&password=hunter2&{here}", "authentication failed"),
        ("postgresql://keeper:hunter2%zz@/postgres?{here}", "malformed"),
        ("postgresql://keeper:a@hunter2@/postgres?{here}", "malformed"),
        ("postgresql://keeper:hunter2@/postgres?{here}&colour=red", "malformed"),
        ("postgresql+psycopg://keeper:hunter2@/postgres?{here}", "starts with postgresql://"),
        (Path("postgresql://keeper:hunter2@/postgres"), "not as a Path"),
    ],
)
def test_no_error_shows_the_password(postgres, url, cause):
    where = url if isinstance(url, Path) else url.format(here=f"host={postgres.folder}&port=5432")
    with pytest.raises(SaveError, match=cause) as raised:
        open_store(where)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_name_says_where_the_save_is_and_no_more():
    url = "postgresql://ada:hunter2@db.invalid:5433/world?sslpassword=hunter2&port=1"
    assert shown(url) == "postgresql://ada@db.invalid:5433/world?port=1"
    assert shown(Path("a:b@c.db")) == "a:b@c.db"


def test_without_psycopg_a_url_names_the_extra(database):
    code = """
        import worldkeep.cli
        assert "psycopg" not in sys.modules
        sys.modules["psycopg"] = None
        try:
            open_store(path)
        except SaveError as error:
            print(error)
    """
    assert 'pip install "worldkeep[cluster]"' in output_of(code, database)
