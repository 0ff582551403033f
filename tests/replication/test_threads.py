"""A server's encoding threads never keep its process from ending."""

import os
import subprocess
import sys

import pytest

CROWD = """
import os, signal, sys
import worldkeep as wk
from worldkeep.testing import Sim

game = wk.Game("crowd")
game.avatar()
game.map("green")
sim = Sim(game, threads=2)
for number in range(60):  # enough for two jobs
    sim.join(f"player{number}", wait=False)
sim.settle()
"""

FORK = """
for plays in (False, True):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        if plays:
            sim.server.map("green").spawn(wk.Position(), wk.Velocity(1, 0))
            sim.step(20)
            sim.assert_converged()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
sim.step()
sim.assert_converged()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
def test_a_forked_child_plays_on_and_exits_and_so_does_a_parent_that_never_closes():
    subprocess.run([sys.executable, "-c", CROWD + FORK], check=True, timeout=120)
