"""Builds the peers, runs them and worldkeep in turns, and writes the tables and the chart."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from peers.chart import chart
from peers.programs import PEERS, Failure, Program, Workshop, output
from peers.results import Series
from peers.table import CHART, split_page, tables
from worldkeep.bench.workloads import WORKLOADS

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"
CHECKED_TICKS = 20


def parse_options() -> argparse.Namespace:
    def count(word: str) -> int:
        if int(word) < 1:
            raise argparse.ArgumentTypeError("it must be 1 or more")
        return int(word)

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("baseline", nargs="?", type=Path, help="the conventional baseline's program")
    add("--rounds", type=count, default=3, help="how often each program runs; 3 by default")
    add("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    add("--ticks", type=count, help="ticks to measure, in place of each program's own number")
    add("--output", type=Path, default=PAGE.parent, help="the folder to write to; docs/ by default")
    add(
        "--builds",
        type=Path,
        default=os.environ.get("WORLDKEEP_PEER_BUILDS", ROOT / "build" / "peers"),
        help="where peers are built: $WORLDKEEP_PEER_BUILDS, or else build/peers/",
    )
    add("--check", action="store_true", help="decode and compare with the server; write nothing")
    options = parser.parse_args()
    if options.baseline and not options.baseline.is_file():
        parser.error(f"{options.baseline} is not a file. Give the program that runs the baseline.")
    return options


def hardware() -> str:
    processor, system = platform.processor() or platform.machine(), platform.platform(terse=True)
    if sys.platform == "linux":
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
        if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = model[1]
    return f"{os.cpu_count()} cores of {processor}, {system}"


def run_in_turns(programs: list[Program], options: argparse.Namespace) -> list[Series]:
    ticks = options.ticks or (CHECKED_TICKS if options.check else None)
    flags = ["--check"] if options.check else []
    everyone = [Series(each.title, each.version, ticks or each.ticks) for each in programs]
    for _ in range(1 if options.check else options.rounds):
        for workload in dict.fromkeys(options.workloads):
            our_bytes = 0.0
            for program, series in zip(programs, everyone, strict=True):
                figures = json.loads(
                    output(*program.command(workload, series.ticks, our_bytes), *flags)
                )
                print(json.dumps(figures), flush=True)
                series.runs.setdefault(workload, []).append(figures)
                if series is everyone[0]:
                    our_bytes = figures["bytes_per_client"]
    return everyone


def main() -> None:
    options = parse_options()
    if not options.check:  # fail now, not after measuring
        split_page(PAGE.read_text("utf-8"))
        options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        workshop = Workshop(options.builds.resolve(), Path(scratch))
        programs = [workshop.worldkeep()]
        if options.baseline:
            programs.append(workshop.conventional(options.baseline.absolute()))
        programs += [build(workshop) for name, build in PEERS.items() if name in options.peers]
        everyone = run_in_turns(programs, options)
    if options.check:
        return
    before, after = split_page(PAGE.read_text("utf-8"))
    (options.output / PAGE.name).write_text(before + tables(everyone, hardware()) + after, "utf-8")
    (options.output / CHART).write_text(chart(everyone, hardware()), "utf-8")
    print(f"Wrote {PAGE.name} and {CHART} in {options.output}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(str(failure))
