"""`worldkeep cluster` as a child process, and real clients of it. Only for a private network."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import worldkeep as wk
from worldkeep.bench import namespace
from worldkeep.bench.figures import CheckFailed
from worldkeep.cluster import status

_Result = TypeVar("_Result")
_FRAME = 1 / 240  # seconds
_HANG = 120.0


class Rig:
    def __init__(self, target: str, url: str, log: Path, *options: str) -> None:
        namespace.enter()
        self.url = url
        self.log = log
        self.clients: list[wk.Client] = []
        self._updated_at = time.monotonic()
        command = [sys.executable, "-m", "worldkeep", "cluster", target, "--save", url, *options]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*command, "--port", "0"], stdout=output, stderr=subprocess.STDOUT
            )
        try:
            self.until(lambda: "Join with" in log.read_text())
        except BaseException:
            self.close()
            raise
        self.address = log.read_text().partition("Join with")[2].split("'")[1]

    def connect(self, client: wk.Client) -> wk.Client:
        self.clients.append(client.connect(self.address))
        self.until(lambda: client.playing)
        return client

    def until(self, is_done: Callable[[], object]) -> None:
        """Meanwhile the clients play. One that fails is updated no more, and raises here."""
        deadline = time.monotonic() + _HANG
        while not is_done():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise CheckFailed(f"the cluster ended or hangs:\n{self.log.read_text()[-8000:]}")
            time.sleep(_FRAME)
            before, self._updated_at = self._updated_at, time.monotonic()
            for client in self.clients:
                if client.error is None:
                    client.update(self._updated_at - before)

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end)

    def answer(self, reply: wk.Reply[_Result]) -> _Result:
        self.until(reply.done)
        return reply.result()

    def maps(self) -> dict[str, dict[str, Any]]:
        """The rows of `worldkeep cluster status`, by the copy's name or else the map's."""
        found = status.read(self.url) or {"maps": []}
        return {row["copy"] or row["map"]: row for row in found["maps"]}

    def row_of(self, map: str) -> dict[str, Any]:
        """Once the status, which is a second behind, says that it runs."""
        while (row := self.maps().get(map, {})).get("state") != "running":
            self.until(lambda: self.maps().get(map, {}).get("state") == "running")
        return row

    def close(self) -> int:
        """As Ctrl+C does. Returns the exit code."""
        for client in self.clients:
            client.disconnect()
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(_HANG)
        finally:
            self.process.kill()
