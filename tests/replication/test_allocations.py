"""Counts the core's calls of `operator new`, through a library that is loaded before it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.sanitizers import measures_memory

pytestmark = measures_memory
COUNTER = """
#include <cstdlib>
#include <new>
long allocations;
void* operator new(std::size_t size) { return ++allocations, std::malloc(size); }
void* operator new(std::size_t size, std::align_val_t to) {
  void* memory = nullptr;
  return ++allocations, posix_memalign(&memory, std::size_t(to) < 8 ? 8 : std::size_t(to), size)
      ? nullptr : memory;
}
"""
# Entities move, turn, change health, and enter and leave views. Making an item does allocate.
PLAY = """
import ctypes, json, sys
from worldkeep.bench import replication, workloads
from worldkeep.world.meter import Meter

count = ctypes.c_long.in_dll(ctypes.CDLL(sys.argv[1]), "allocations")
ticks, enter, since = [0], Meter.enter, 0

def counting(meter, phase):
    global since
    ticks[-1] += (count.value - since) * (meter._phase == "replicate")
    enter(meter, phase)
    since = count.value

Meter.enter = counting
workloads.Scenario._equip = lambda *_: None
conditions = replication.Conditions(scale=0.05, threads=int(sys.argv[3]))
replication.measure(sys.argv[2], 900, False, lambda: ticks.append(0), conditions)
print(json.dumps(ticks))
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("c++") or "LD_PRELOAD" in os.environ,
    reason="needs a compiler, and LD_PRELOAD to itself",
)
@pytest.mark.parametrize(("workload", "threads"), [("field", 1), ("swarm", 2), ("idle", 1)])
def test_a_steady_tick_allocates_nothing(tmp_path, workload, threads):
    library = str(tmp_path / "counter.so")
    compile = ["c++", "-std=c++17", "-shared", "-fPIC", "-x", "c++", "-", "-o", library]
    subprocess.run(compile, input=COUNTER, text=True, check=True)

    played = subprocess.run(
        [sys.executable, "-c", PLAY, library, workload, str(threads)],
        env={**os.environ, "LD_PRELOAD": library},
        stdout=subprocess.PIPE,
        check=True,
    )

    joining, *ticks = json.loads(played.stdout)
    assert joining > 1000
    # Now and then a buffer meets a new record, and grows for good.
    assert sum(map(bool, ticks[-300:])) <= 10
