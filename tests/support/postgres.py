"""A real PostgreSQL in a temporary folder.

It has no port, only a Unix socket in that folder, which a private network namespace reaches too.
"""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def find_programs():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.insert(0, Path(asked.stdout.strip()))
    for folder in folders:
        if (folder / "initdb").exists():
            return folder
    raise RuntimeError("These tests need PostgreSQL. Install it: sudo apt-get install postgresql")


class Postgres:
    """Unless `durable` it does not wait for the disk, which only a power cut would show."""

    def __init__(self, durable=False):
        self.password = secrets.token_hex(8)
        self._programs = find_programs()
        self._durable = durable
        self._numbers = count()
        self._process = None
        # Not under pytest's folder: a socket's path must be short, and another user must get in.
        self.folder = Path(tempfile.mkdtemp(prefix="worldkeep-pg-", dir="/tmp"))
        self.folder.chmod(0o711)
        self._as_user = {"cwd": self.folder}
        secret = self.folder / "password"
        secret.touch(0o600)
        secret.write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            user = pwd.getpwnam("nobody")
            self._as_user |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (self.folder, secret):
                os.chown(path, user.pw_uid, user.pw_gid)
        options = "-D data -U keeper -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        initdb = [self._programs / "initdb", *options.split()]
        made = subprocess.run(initdb, capture_output=True, text=True, **self._as_user)
        assert made.returncode == 0, made.stderr
        self.start()

    def url(self):
        """Of a new, empty database."""
        name = f"world{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self._url_of(name)

    def drop(self, url):
        self._execute(f"DROP DATABASE {urlsplit(url).path[1:]} WITH (FORCE)")

    def start(self):
        """Returns once it answers. Does nothing if it runs."""
        if self._process is not None:
            return None
        command = [self._programs / "postgres", "-D", "data", "-h", "", "-k", self.folder]
        command += ["-p", "5432", *([] if self._durable else ["-F"])]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        deadline = time.monotonic() + 120
        while True:
            try:
                return self._execute("SELECT")
            except psycopg.OperationalError:
                is_starting = self._process.poll() is None and time.monotonic() < deadline
                assert is_starting, (self.folder / "log").read_text()
                time.sleep(0.02)

    def stop(self, immediate=False):
        """An immediate stop is a crash: the next start recovers from the log."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT if immediate else signal.SIGINT)
            self._process.wait(120)
            self._process = None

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

    def close(self):
        self.stop(immediate=True)
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _signal(self, pids, number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(int(pid), number)

    def _url_of(self, name):
        return f"postgresql://keeper:{self.password}@/{name}?host={self.folder}&port=5432"

    def _execute(self, statement):
        with psycopg.connect(self._url_of("postgres"), autocommit=True) as db:
            db.execute(statement)
