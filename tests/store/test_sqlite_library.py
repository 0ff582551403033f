"""What SQLite itself limits, lacks or reports."""

import os
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import PureWindowsPath

import pytest

from worldkeep.errors import SaveError
from worldkeep.store import Batch, open_store
from worldkeep.store.file import uri_of

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX paths")
BATCH = Batch.of([(1, 5, 0, b"a")])


def connect_with(monkeypatch, kind):
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=kind))


@posix
def test_a_path_that_is_too_long_for_sqlite_is_refused_as_such(tmp_path, opened):
    folder = tmp_path.resolve() / ("é" * 100) / ("y" * 100)
    folder.mkdir(parents=True)
    room = 504 - len(os.fsencode(folder)) - 1
    with pytest.raises(SaveError, match="2 bytes too long"):
        open_store(folder / ("a" * (room + 2)))
    assert list(folder.iterdir()) == []

    store = opened(folder / ("a" * room))
    store.commit(BATCH)
    assert store.row(1) == b"a"
    with pytest.raises(SaveError, match="bytes too long"):
        store.backup(folder / ("b" * room))


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\my saves\#1.db", "file:///C:/my%20saves/%231.db"),
        (r"\\files\home\world.db", "file:////files/home/world.db"),
    ],
)
def test_a_windows_path_puts_no_host_in_the_uri(path, uri):
    assert uri_of(PureWindowsPath(path)) == uri


class WithoutSerialize(sqlite3.Connection):
    @property
    def serialize(self):
        raise AttributeError("serialize")


class WithoutJson(sqlite3.Connection):
    def execute(self, statement, *values):
        return super().execute(statement.replace("json_", "absent_"), *values)


@pytest.mark.parametrize(("kind", "lack"), [(WithoutSerialize, "serialize"), (WithoutJson, "JSON")])
def test_an_old_sqlite_is_refused_before_anything_is_made(monkeypatch, path, kind, lack):
    connect_with(monkeypatch, kind)

    with pytest.raises(SaveError, match=f"{lack}.*SQLite 3.38 or newer"):
        open_store(path)
    assert list(path.parent.iterdir()) == []


def test_lack_of_room_while_staging_is_not_blamed_on_the_batch(path, opened):
    store = opened(path)
    store._writer.execute("PRAGMA temp.max_page_count = 8")

    with pytest.raises(SaveError, match="is full") as caught:
        store.commit(Batch.of([(1, 5, 0, bytes(1 << 20))]))
    assert "malformed" not in str(caught.value)


def test_another_programs_write_lock_is_named_and_the_commit_can_be_repeated(path, opened):
    store = opened(path)
    store._writer.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(path)) as shell:
        shell.execute("BEGIN IMMEDIATE")
        with pytest.raises(SaveError, match="another program is using it"):
            store.commit(BATCH)

    store.commit(BATCH)
    assert store.row(1) == b"a"
