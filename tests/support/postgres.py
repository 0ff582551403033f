"""The benchmarks' temporary PostgreSQL, with more ways to fail."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from worldkeep.bench import postgres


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
