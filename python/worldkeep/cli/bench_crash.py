"""`worldkeep bench crash`."""

import json
import secrets
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from worldkeep.bench.crash import measure
from worldkeep.bench.figures import CheckFailed
from worldkeep.cli.failures import Failure
from worldkeep.cli.options import AsJson
from worldkeep.cli.signals import on_interrupt
from worldkeep.cli.tables import print_table


def crash(
    rounds: Annotated[int, typer.Option(min=1, help="How many servers to kill.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Decides the play and the delays.")] = None,
    as_json: AsJson = False,
) -> None:
    """Kill a server at random moments, and check its save after each kill."""
    seed = secrets.randbits(32) if seed is None else seed
    folder, stopping = Path(tempfile.mkdtemp(prefix="worldkeep-crash-")), threading.Event()
    console = Console(stderr=True)
    # It redraws between rounds only, because a thread and a fork do not mix.
    bar = Progress(
        console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    )
    task = bar.add_task("crash", total=rounds)

    def go_on() -> bool:
        bar.update(task, advance=1, refresh=True)
        return not stopping.is_set()

    try:
        with on_interrupt(stopping.set), bar:
            figures = measure(rounds, seed, folder, go_on)
    except CheckFailed as error:
        raise Failure(
            f"The check failed: {error}. The seed was {seed}, and the save is kept in {folder}."
        ) from error
    shutil.rmtree(folder)
    if as_json:
        print(json.dumps(figures))
    else:
        print_table(figures.items())
