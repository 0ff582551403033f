"""How replication's cost changes with loss, threads, the world's size and vector instructions.

Each round runs `worldkeep bench` with and without one condition, back to back. Prints a table of
the ratios: the median of the rounds, and their range.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Condition:
    title: str
    workloads: tuple[str, ...]
    options: tuple[str, ...] = ()
    keys: tuple[str, ...] = ("replicate_ms",)
    both: tuple[str, ...] = ()  # options of the usual run too
    variables: dict[str, str] = field(default_factory=dict)


CONDITIONS = {
    "loss": Condition("5% loss", ("field", "crowd", "idle", "swarm"), ("--loss", "0.05")),
    "threads": Condition(
        "two threads", ("field", "swarm"), ("--threads", "2"), ("encode_ms", "replicate_ms")
    ),
    "scale": Condition(
        "ten times the world",
        ("field",),
        ("--scale", "10"),
        ("replicate_ms", "peak_memory_mb"),
        both=("--no-roster",),
    ),
    "portable": Condition("without AVX2", ("field",), variables={"WORLDKEEP_PORTABLE": "1"}),
}


def bench(arguments: list[str], variables: dict[str, str]) -> dict[str, float]:
    command = [sys.executable, "-m", "worldkeep", "bench", *arguments, "--json"]
    figures: dict[str, float] = json.loads(
        subprocess.check_output(command, env={**os.environ, **variables})
    )
    return figures


def compare(condition: Condition, workload: str, rounds: int, ticks: int) -> None:
    usual = [workload, "--ticks", str(ticks), *condition.both]
    pairs = [
        (bench(usual, {}), bench([*usual, *condition.options], condition.variables))
        for _ in range(rounds)
    ]
    for key in condition.keys:
        without, under = (statistics.median(pair[side][key] for pair in pairs) for side in (0, 1))
        ratios = sorted(changed[key] / plain[key] for plain, changed in pairs)
        ratio = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        cells = (condition.title, workload, f"`{key}`", f"{without:,.2f}", f"{under:,.2f}", ratio)
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--ticks", type=int, default=300, metavar="N")
    options = parser.parse_args()
    print("| condition | workload | figure | without | with | ratio |\n" + "|---" * 6 + "|")
    for condition in map(CONDITIONS.__getitem__, options.conditions):
        for workload in condition.workloads:
            compare(condition, workload, options.rounds, options.ticks)


if __name__ == "__main__":
    main()
