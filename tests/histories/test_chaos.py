"""`worldkeep bench chaos`. WORLDKEEP_HISTORIES=300 tries more seeds."""

import json
import os
import subprocess
import sys
from collections import Counter

from typer.testing import CliRunner

from worldkeep.bench.chaos.actions import ACTIONS
from worldkeep.bench.chaos.history import History
from worldkeep.cli import app
from worldkeep.cli.failures import Failure
from worldkeep.world.streaming.visitors import Visitors

SEEDS = range(int(os.environ.get("WORLDKEEP_HISTORIES", 30)))


def test_histories_keep_every_rule_and_take_every_action(tmp_path):
    taken = Counter()
    for seed in SEEDS:
        print("seed", seed)
        history = History(seed, tmp_path / f"{seed}.db")
        history.run()
        taken += history.counts

    assert set(taken) == {action.run.__name__ for action in ACTIONS}


def bench(*arguments, hash_seed):
    done = subprocess.run(
        [sys.executable, "-m", "worldkeep", "bench", "chaos", "--json", "--trace", *arguments],
        env={**os.environ, "PYTHONHASHSEED": str(hash_seed)},
        capture_output=True,
        text=True,
        check=True,
        timeout=300,
    )
    return json.loads(done.stdout), done.stderr


def test_a_seed_repeats_exactly_in_another_process_whatever_ran_before_it():
    figures, trace = bench("--first-seed=6", "--seeds=3", hash_seed=1)
    again, retraced = bench("--first-seed=6", "--seeds=3", hash_seed=2)
    last, last_trace = bench("--first-seed=8", "--seeds=1", hash_seed=3)

    assert (figures["seeds"], figures["failed_seeds"]) == (3, [])
    assert figures["crashes"] and figures["loads"] and figures["travels"]
    assert figures["digest"] == again["digest"] != last["digest"]
    assert trace == retraced
    assert last_trace and trace.endswith(last_trace)


def test_a_failure_names_the_seed_that_repeats_it(monkeypatch):
    monkeypatch.setattr(Visitors, "tell", lambda *told: None)

    found = CliRunner().invoke(app, ["bench", "chaos", "--seeds=20", "--json"])

    seed = json.loads(found.stdout)["failed_seeds"][0]
    assert isinstance(found.exception, Failure) and found.exit_code == 1
    advice = str(found.exception).partition("with: worldkeep ")[2]
    assert f"--first-seed {seed} " in advice
    complaint = found.stderr.splitlines()[0]
    assert complaint.startswith(f"Seed {seed} broke the rule that clients converge")
    assert complaint in CliRunner().invoke(app, advice.split()).stderr
