import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import pytest

from worldkeep.bench import loopback, replication, workloads
from worldkeep.bench.figures import CheckFailed

from support.sanitizers import measures_memory


@pytest.fixture
def small(monkeypatch):
    """A twenty-fifth of each world, at the same density."""
    for name, workload in list(workloads.WORKLOADS.items()):
        smaller = replace(
            workload,
            side=workload.side / 5,
            clients=workload.clients // 25,
            others=workload.others // 25,
        )
        monkeypatch.setitem(workloads.WORKLOADS, name, smaller)


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_every_client_matches_the_server_on_every_tick(small, name):
    figures = replication.measure(name, ticks=30, check=True)

    assert figures["bytes_per_client"] > 0
    assert figures["largest_datagram"] <= 1024


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_they_match_under_loss_as_soon_as_a_tick_reaches_them(small, name):
    lossy = replication.Conditions(loss=0.2)

    figures = replication.measure(name, ticks=100, check=True, conditions=lossy)

    assert figures["bytes_per_client"] > replication.measure(name, 100, False)["bytes_per_client"]


@pytest.mark.parametrize("name", ["field", "swarm"])
def test_threads_and_vector_instructions_change_no_byte(name):
    def run(*options, **variables):
        command = [sys.executable, "-m", "worldkeep", "bench", name, "--json", "--digest"]
        command += ["--ticks", "30", "--scale", "0.2", "--loss", "0.05", *options]
        environment = {**os.environ, **variables}
        return json.loads(subprocess.check_output(command, env=environment))

    usual, portable = run(), run(WORLDKEEP_PORTABLE="1")

    assert portable["vector_instructions"] == "portable"
    assert usual["digest"] == portable["digest"] == run("--threads", "3")["digest"]
    assert usual["digest"] != run("--ticks", "31")["digest"]


def test_the_check_notices_a_client_that_misses_its_datagrams(small, monkeypatch):
    monkeypatch.setattr(loopback.LoopbackClient, "send_datagram", lambda self, data: None)

    with pytest.raises(CheckFailed, match="differs"):
        replication.measure("field", ticks=1, check=True)


def test_clients_that_only_acknowledge_cause_the_same_traffic(small):
    decoded, skimmed = (replication.measure("field", 30, check) for check in (True, False))

    assert decoded["bytes_per_client"] == skimmed["bytes_per_client"]


def test_the_random_numbers_are_splitmix64s():
    assert list(islice(workloads.splitmix64(), 2)) == [0x910A2DEC, 0xBEEB8DA1]


@measures_memory
def test_field_stays_within_its_bytes_and_memory():
    command = [sys.executable, "-m", "worldkeep", "bench", "field", "--json", "--ticks", "20"]
    figures = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    assert figures.keys() >= {"peer", "workload", "replicate_ms", "replicate_p99_ms"}
    assert 115 < figures["entities_in_view"] < 130
    assert figures["bytes_per_client"] <= 200
    assert figures["peak_memory_mb"] < 300
