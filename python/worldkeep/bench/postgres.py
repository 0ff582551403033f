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
from itertools import count
from pathlib import Path
from typing import Any, Self

import psycopg

_HANG = 120  # seconds


def find_programs() -> Path:
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.insert(0, Path(asked.stdout.strip()))
    for folder in folders:
        if (folder / "initdb").exists():
            return folder
    raise FileNotFoundError("This needs PostgreSQL. Install it: sudo apt-get install postgresql")


class Postgres:
    """Unless `durable` it does not wait for the disk, which only a power cut would show."""

    def __init__(self, durable: bool = False) -> None:
        self.password = secrets.token_hex(8)
        self._programs = find_programs()
        self._durable = durable
        self._numbers = count()
        self._process: subprocess.Popen[bytes] | None = None
        # A socket's path must be short, and another user may have to get in.
        self.folder = Path(tempfile.mkdtemp(prefix="worldkeep-pg-", dir="/tmp"))
        self.folder.chmod(0o711)
        self._as_user: dict[str, Any] = {"cwd": self.folder, "env": {"PATH": os.defpath}}
        secret = self.folder / "password"
        secret.touch(0o600)
        secret.write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            user = pwd.getpwnam("nobody")
            self._as_user |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (self.folder, secret):
                os.chown(path, user.pw_uid, user.pw_gid)
        options = "-D data -U keeper -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        initdb = [str(self._programs / "initdb"), *options.split()]
        made = subprocess.run(initdb, capture_output=True, text=True, **self._as_user)
        if made.returncode:
            raise RuntimeError(f"PostgreSQL could not make its folder: {made.stderr}")
        self.start()

    def url(self) -> str:
        """Of a new, empty database."""
        name = f"world{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self._url_of(name)

    def start(self) -> None:
        """Returns once it answers. Does nothing if it runs."""
        if self._process is not None:
            return
        command = [str(self._programs / "postgres"), "-D", "data", "-h", "", "-k", str(self.folder)]
        command += ["-p", "5432", *([] if self._durable else ["-F"])]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        deadline = time.monotonic() + _HANG
        while True:
            try:
                self._execute("SELECT")
            except psycopg.OperationalError as error:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((self.folder / "log").read_text()) from error
                time.sleep(0.02)
            else:
                return

    def stop(self, immediate: bool = False) -> None:
        """An immediate stop is a crash: the next start recovers from the log."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT if immediate else signal.SIGINT)
            self._process.wait(_HANG)
            self._process = None

    def close(self) -> None:
        self.stop(immediate=True)
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _url_of(self, name: str) -> str:
        return f"postgresql://keeper:{self.password}@/{name}?host={self.folder}&port=5432"

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self._url_of("postgres"), autocommit=True) as db:
            db.execute(statement)
