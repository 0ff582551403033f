"""All that the gateway needs of Ray. No call waits for an actor."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from worldkeep.cluster.letters import FromHost, MapKey, ToHost
from worldkeep.cluster.post import Inbox, Outbox
from worldkeep.cluster.settings import Settings

log = logging.getLogger("worldkeep.server")
_PAUSE_WHILE_RESTARTING = 0.1  # seconds between calls to an actor that does not take them


@contextmanager
def joined(address: str | None, settings: Settings) -> Iterator["Fleet"]:
    """With no address, Ray is started on loopback, and kept from asking the network about itself.

    Raises ConnectionError.
    """
    home = os.environ.get("HOME") if address is None else None
    with ExitStack() as stack:
        stack.enter_context(_environment({"RAY_COLOR_PREFIX": "0"}))  # read for each line of a log
        variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DEDUP_LOGS": "0"}
        options: dict[str, Any] = {}
        if address is None:
            # Unless it finds this file, Ray asks the metadata service of every cloud that it knows.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="worldkeep-ray-"))
            Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
            variables |= {"HOME": folder, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
            variables["RAY_worker_niceness"] = "0"  # or every other program goes before a tick
            options = {
                "include_dashboard": False,
                "_node_ip_address": "127.0.0.1",
                "object_store_memory": 100 << 20,  # letters are too small to go there
            }
        with _environment(variables):
            import ray  # it reads those variables now

            ray.init(address or "local", logging_level=logging.WARNING, **options)
        stack.callback(ray.shutdown)
        yield Fleet(settings, home)


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


class Line:
    """To one actor, through all of its restarts. A letter arrives, or dies with the process."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor
        self.outbox: Outbox[ToHost] = Outbox()
        self.inbox = Inbox()
        self.collecting: Any = None
        self.delivering: Any = None
        self.not_before = 0.0


class Fleet:
    def __init__(self, settings: Settings, home: str | None) -> None:
        import ray

        from worldkeep.cluster.host.actor import MapActor

        self._ray = ray
        self._arguments = (ray.get_runtime_context().get_node_id(), home)
        self._settings = settings
        self._lines: dict[Line, None] = {}
        self._actors: Any = ray.remote(MapActor).options(
            max_restarts=-1,
            max_concurrency=2,  # a delivery beside a collection
            num_cpus=settings.map_cpus,
            scheduling_strategy="SPREAD",
        )

    def launch(self, map: MapKey) -> Line:
        line = Line(self._actors.remote(self._settings, map, *self._arguments))
        self._lines[line] = None
        return line

    def kill(self, line: Line) -> None:
        del self._lines[line]
        self._ray.kill(line.actor, no_restart=True)

    def receive(self) -> dict[Line, list[FromHost]]:
        calls = {
            call: line
            for line in self._lines
            for call in (line.collecting, line.delivering)
            if call
        }
        done, _ = self._ray.wait([*calls], num_returns=len(calls), timeout=0) if calls else ((), ())
        received = {}
        for call in done:
            line = calls[call]
            result = self._result(line, call)
            if call == line.collecting:
                line.collecting, received[line] = None, line.inbox.open(result) if result else []
            else:
                line.delivering = None
                if result:
                    line.outbox.confirm(result)
        return received

    def flush(self) -> None:
        now = time.monotonic()
        for line in self._lines:
            if now < line.not_before:
                continue
            if line.collecting is None:
                line.collecting = line.actor.collect.remote(line.inbox.receipt)
            if line.outbox and line.delivering is None:
                line.delivering = line.actor.deliver.remote(line.outbox.bundle())

    def _result(self, line: Line, call: Any) -> Any:
        try:
            return self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            log.debug("A map's process does not answer: %s", error)
            line.not_before = time.monotonic() + _PAUSE_WHILE_RESTARTING
            return None
