"""`worldkeep bench`."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from worldkeep.bench import feel, hunt, net, replication, save, soak, stream, travel, viewer
from worldkeep.bench.figures import CheckFailed
from worldkeep.bench.workloads import WORKLOADS
from worldkeep.cli.failures import Failure
from worldkeep.cli.options import AsJson

app = typer.Typer(no_args_is_help=True, help="Measure worldkeep on this machine.")


def _replication(
    context: typer.Context,
    ticks: Annotated[int, typer.Option(min=1, help="How many ticks to measure.")] = 300,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Decode for every client and compare with the server on every tick. It is slow, "
            "and disturbs the timings and the memory figure.",
        ),
    ] = False,
    loss: Annotated[
        float, typer.Option(min=0, max=0.5, help="The share of packets lost, each way.")
    ] = 0.0,
    threads: Annotated[int, typer.Option(min=1, max=64, help="How many threads encode.")] = 1,
    scale: Annotated[
        float, typer.Option(min=0.01, max=100, help="So many times the world, as dense.")
    ] = 1.0,
    roster: Annotated[bool, typer.Option(help="Send everybody every player's state.")] = True,
    digest: Annotated[
        bool, typer.Option("--digest", help="Also print a hash of all that was sent.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    name = str(context.info_name)
    conditions = replication.Conditions(loss, threads, scale, roster, digest)
    with _running(name, replication.WARM_UP_TICKS + ticks) as advance:
        figures = replication.measure(name, ticks, check, advance, conditions)
    if check:
        print(
            "The check passed: every client matched the server on every tick that reached it.",
            file=sys.stderr,
        )
    _report(figures, as_json)


for _name, _workload in WORKLOADS.items():
    app.command(_name, help=_workload.summary)(_replication)


@app.command("net")
def _net(
    clients: Annotated[int, typer.Option(min=5, max=20_000, help="How many play.")] = 500,
    seconds: Annotated[int, typer.Option(min=2, help="How long to measure.")] = 30,
    joiners: Annotated[
        int, typer.Option(min=0, max=20_000, help="How many more then join at once.")
    ] = 500,
    as_json: AsJson = False,
) -> None:
    """A whole server over QUIC, on field's density, with input, commands and saving."""
    with _running("net", seconds) as advance:
        figures = net.measure(clients, seconds, joiners, advance)
    _report(figures, as_json)


@app.command("travel")
def _travel(
    rounds: Annotated[int, typer.Option(min=1, help="How many round trips to measure.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """100 players with 50 items each go back and forth between two maps."""
    with _running("travel", travel.WARM_UP_ROUNDS + rounds) as advance:
        figures = travel.measure(rounds, advance)
    _report(figures, as_json)


@app.command("stream")
def _stream(
    seconds: Annotated[int, typer.Option(min=2, help="How long the players run.")] = 120,
    as_json: AsJson = False,
) -> None:
    """One joins among 100,000 generated entities; then 100 run apart through an endless forest."""
    with _running("stream", seconds) as advance:
        figures = stream.measure(seconds, advance)
    _report(figures, as_json)


@app.command("save")
def _save(
    kept: Annotated[int, typer.Option(min=200, help="Changed entities in the save.")] = 1_000_000,
    loaded: Annotated[int, typer.Option(min=200, help="How many of them are loaded.")] = 100_000,
    seconds: Annotated[int, typer.Option(min=2, help="How long to measure commits.")] = 40,
    where: Annotated[
        str | None,
        typer.Option("--save", metavar="SAVE", help="A new file or an empty database to fill."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """A large world is saved while 1% of what is loaded changes each second, beside pickling it."""
    with _running("save", save.STAGES) as advance:
        figures = save.measure(kept, loaded, seconds, advance, where)
    _report(figures, as_json)


@app.command("soak")
def _soak(
    seconds: Annotated[int, typer.Option(min=2, help="How long it runs.")] = 1800,
    bots: Annotated[int, typer.Option(min=2, max=1000, help="How many play.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Bots roam, travel and trade on a saving server for long. Does its memory stay flat?"""
    with _running("soak", soak.SAMPLES) as advance, tempfile.TemporaryDirectory() as folder:
        figures = soak.measure(seconds, bots, Path(folder), advance)
    _report(figures, as_json)


@app.command("feel")
def _feel(
    seconds: Annotated[int, typer.Option(min=2, help="How long the players walk.")] = 120,
    round_trip_ms: Annotated[float, typer.Option(min=0, max=800, help="On average.")] = 150,
    loss: Annotated[float, typer.Option(min=0, max=0.5, help="The share that is lost.")] = 0.05,
    as_json: AsJson = False,
) -> None:
    """Players walk among rocks and trees over a bad network: how soon and how smoothly?"""
    with _running("feel", seconds) as advance:
        figures = feel.measure(seconds, round_trip_ms, loss, advance)
    _report(figures, as_json)


@app.command("hunt")
def _hunt(
    wolves: Annotated[int, typer.Option(min=10, max=20_000, help="How many hunt.")] = 1000,
    ticks: Annotated[int, typer.Option(min=1, help="How many ticks to measure.")] = 1800,
    as_json: AsJson = False,
) -> None:
    """Wolves chase deer around rocks, trees and each other."""
    with _running("hunt", hunt.WARM_UP_TICKS + ticks) as advance:
        figures = hunt.measure(wolves, ticks, advance)
    _report(figures, as_json)


@app.command("viewer")
def _viewer(
    entities: Annotated[int, typer.Option(min=10, max=50_000, help="How many show.")] = 10_000,
    frames: Annotated[int, typer.Option(min=1, help="How many frames to measure.")] = 1200,
    as_json: AsJson = False,
) -> None:
    """The viewer draws a crowd that a real client holds, all of it on screen at once."""
    from worldkeep_viewer import NoDisplay

    with _running("viewer", viewer.WARM_UP_FRAMES + frames) as advance:
        try:
            figures = viewer.measure(entities, frames, advance)
        except NoDisplay as error:
            raise Failure(str(error)) from error
    _report(figures, as_json)


@contextmanager
def _running(name: str, steps: int) -> Iterator[Callable[[], None]]:
    console = Console(stderr=True)
    # It redraws between steps only, so that no other thread disturbs the measurement.
    with Progress(
        console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as progress:
        task = progress.add_task(name, total=steps)
        try:
            yield lambda: progress.update(task, advance=1, refresh=True)
        except CheckFailed as error:
            raise Failure(f"The check failed: {error}.") from error


def _report(figures: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures))
    for key, value in figures.items():
        print(f"{key:<{width}}  {value}")
