"""`worldkeep bench chaos`."""

import itertools
import json
import sys
import threading
import traceback
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from worldkeep.bench.chaos.invariants import Violation
from worldkeep.bench.chaos.survey import measure
from worldkeep.cli.failures import Failure
from worldkeep.cli.signals import on_interrupt
from worldkeep.cli.tables import print_table


def chaos(
    seeds: Annotated[int, typer.Option(min=1, help="How many histories to play.")] = 100,
    first_seed: Annotated[int, typer.Option(min=0, help="The others count up from it.")] = 0,
    trace: Annotated[
        bool, typer.Option("--trace", help="Print each action and hook, and where a check failed.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Play random histories of a whole game on a bad network, and check each against a model."""
    console, stopping = Console(stderr=True), threading.Event()
    bar = Progress(console=console, transient=True, disable=trace or not console.is_terminal)
    task, failed = bar.add_task("chaos", total=seeds), []

    def tell(line: str) -> None:
        print(line, file=sys.stderr)

    def done(seed: int, violation: Violation | None) -> None:
        bar.advance(task)
        if violation is not None:
            failed.append(seed)
            if trace:
                traceback.print_exception(violation)
            tell(f"Seed {seed} broke the rule that {violation}.")

    wanted = range(first_seed, first_seed + seeds)
    with on_interrupt(stopping.set), bar:
        remaining = itertools.takewhile(lambda _: not stopping.is_set(), wanted)
        figures = measure(remaining, done, tell if trace else None)
    if as_json:
        print(json.dumps(figures))
    else:
        print_table(figures.items())
    if failed:
        raise Failure(
            f"The check failed for {len(failed)} of {figures['seeds']} seeds. Repeat the first "
            f"with: worldkeep bench chaos --seeds 1 --first-seed {failed[0]} --trace"
        )
