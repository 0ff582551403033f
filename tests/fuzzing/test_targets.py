"""Keeps the targets of `./run fuzz` working, with neither a fuzzer nor a sanitizer."""

import random

import pytest

from fuzz import inputs, targets, traffic

from support.wires import mangle


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return traffic.play(tmp_path_factory.mktemp("traffic"))


@pytest.mark.parametrize("name", targets.TARGETS)
def test_a_target_accepts_its_seeds_and_refuses_some_mutations(name, played, tmp_path):
    target, rng = targets.load(name)(played, tmp_path), random.Random(0)
    seeds = target.seeds

    assert all(target.run(seed) for seed in seeds[:: len(seeds) // 6 + 1])
    mutated = [
        mangle(inputs.mutate_text(rng.choice(seeds), rng), rng)
        for _ in range(100 if name in targets.NATIVE else 12)
    ]
    assert False in [target.run(data) for data in mutated]


def test_a_checkpoint_may_name_any_tick(played, tmp_path):
    """Only `./run sanitize` would see its clock overflow."""
    target = targets.load("checkpoints")(played, tmp_path)
    assert target.run(b"\x01" + b"\xff" * 8 + b"\x0f" + b"\x00")
