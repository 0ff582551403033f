"""Ray runs only in a network namespace that has just loopback, so its tests run in one too."""

import subprocess
from pathlib import Path

import pytest

from worldkeep.bench import namespace

MODULES = sorted(Path(__file__).with_name("inside").glob("check_*.py"))


@pytest.mark.parametrize("module", MODULES, ids=lambda path: path.stem)
def test_cluster(private_network, module):
    command = namespace.python("-m", "pytest", "-x", "-q", "-p", "no:cacheprovider", str(module))
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr
