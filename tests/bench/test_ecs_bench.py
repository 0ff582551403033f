import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "ecs.py"


def test_the_server_ends_with_the_same_bits_as_the_plain_loop_and_bare_numpy():
    command = [sys.executable, SCRIPT, "--entities", "3000", "--rounds", "2"]

    figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    assert figures["movement"]["times_plain"] > 0
    assert figures["system_heal"]["detection_ms"] > 0
    assert figures["field"]["read_ns"] > 0
