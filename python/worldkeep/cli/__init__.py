"""The `worldkeep` command."""

import io
import sys
from importlib import metadata
from typing import Annotated

import typer

from worldkeep.cli import (
    bench,
    bench_chaos,
    bench_cluster,
    bench_crash,
    bots,
    cluster,
    demo,
    levels,
    new,
    replay,
    saves,
    serve,
    view,
)
from worldkeep.cli.examples import add_group, epilog
from worldkeep.cli.failures import explained

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command(epilog=demo.EXAMPLES)(demo.demo)
app.command(epilog=new.EXAMPLES)(new.new)
app.command(epilog=serve.EXAMPLES)(serve.serve)
app.command(epilog=view.EXAMPLES)(view.view)
app.command(epilog=replay.EXAMPLES)(replay.replay)
app.command(epilog=bots.EXAMPLES)(bots.bots)
add_group(app, "cluster", cluster.app)
add_group(app, "levels", levels.app)
add_group(app, "saves", saves.app)
bench.app.command()(bench_crash.crash)
bench.app.command()(bench_cluster.cluster)
bench.app.command()(bench_chaos.chaos)
add_group(app, "bench", bench.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"worldkeep {metadata.version('worldkeep')}")
        raise typer.Exit


@app.callback(epilog=epilog("demo", "new timber", "serve timber --reload", "view"))
def _worldkeep(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Serve, view and populate multiplayer worlds. Start with: worldkeep demo"""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a name's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    with explained():
        app(prog_name="worldkeep")
