"""The benchmarks' temporary PostgreSQL, with more ways to fail."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psycopg

from worldkeep.bench import postgres
from worldkeep.store.postgres import Connection
from worldkeep.store.postgres.writer import Writer


class Postgres(postgres.Postgres):
    def drop(self, url):
        self._execute(f"DROP DATABASE {urlsplit(url).path[1:]} WITH (FORCE)")

    @contextmanager
    def hung(self):
        """Its connections stay open, and nothing answers."""
        self._process.send_signal(signal.SIGSTOP)
        children = subprocess.check_output(["pgrep", "-P", str(self._process.pid)]).split()
        try:
            self._signal(children, signal.SIGSTOP)
            yield
        finally:
            self._signal([*children, self._process.pid], signal.SIGCONT)

    def _signal(self, pids, number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(int(pid), number)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def lose_next_answer(monkeypatch, then=lambda: None):
    """The next write lands, and its connection breaks before the writer hears of that."""
    real = Writer._commit

    def commit(writer):
        def execute(statement):
            Connection.execute(db, statement)
            db.close()
            then()
            raise psycopg.OperationalError("the connection is lost")

        monkeypatch.setattr(Writer, "_commit", real)
        db = writer._db
        db.execute = execute
        real(writer)

    monkeypatch.setattr(Writer, "_commit", commit)
