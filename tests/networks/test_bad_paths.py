"""Real sockets in real time. The scenarios mostly wait, so they all run at once."""

import os
import subprocess
from pathlib import Path

import pytest

from worldkeep.bench import namespace

HERE = Path(__file__).parent
SCENARIOS = [
    "a_fifth_is_lost",
    "an_outage_of_ten_seconds",
    "the_clients_port_changes",
    "a_slow_link",
    "ipv6",
]


@pytest.fixture(scope="module")
def running(private_network, tmp_path_factory):
    paths = os.pathsep.join(filter(None, [str(HERE.parent), os.environ.get("PYTHONPATH")]))
    started = {
        name: subprocess.Popen(
            namespace.python(str(HERE / "scenarios.py"), name),
            env={
                **os.environ,
                "PYTHONPATH": paths,
                "WORLDKEEP_HOME": tmp_path_factory.mktemp(name),
            },
            stderr=subprocess.PIPE,
            text=True,
        )
        for name in SCENARIOS
    }
    yield started
    for process in started.values():
        with process:
            process.kill()


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_client_converges_and_no_item_or_event_is_doubled(running, name):
    _, errors = running[name].communicate(timeout=300)

    assert running[name].returncode == 0, errors
