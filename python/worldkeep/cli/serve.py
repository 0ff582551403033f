"""`worldkeep serve`."""

import threading
from typing import Annotated

import typer

from worldkeep.cli import hosting
from worldkeep.cli.failures import Exit, Failure, as_text
from worldkeep.cli.logs import LogLevel
from worldkeep.cli.options import AdminSecret, Logging, Password, Save
from worldkeep.cli.reload.supervisor import Supervisor
from worldkeep.cli.signals import on_interrupt
from worldkeep.hosting.controls import DEFAULT_METRICS_PORT
from worldkeep.net.address import DEFAULT_PORT

EXAMPLES = """Examples:

worldkeep serve arena:game

worldkeep serve arena:game --save world.db --seed 7

worldkeep serve arena:game --reload

worldkeep serve arena:game --metrics --log-level warning

worldkeep serve games/arena.py --host 0.0.0.0 --port 7000

worldkeep serve worldkeep.demo.game
"""


def serve(
    target: Annotated[
        str,
        typer.Argument(
            metavar="MODULE:GAME",
            help="A module or a .py file, and the name of its wk.Game if it has several.",
        ),
    ],
    host: Annotated[
        str, typer.Option(help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The UDP port. 0 takes a free one.")
    ] = DEFAULT_PORT,
    password: Password = None,
    admin_secret: AdminSecret = None,
    save: Save = None,
    seed: Annotated[
        int | None, typer.Option(help="Decides a new world and map.rng. A save keeps its own.")
    ] = None,
    threads: Annotated[
        int, typer.Option(min=1, max=64, help="How many threads encode for clients.")
    ] = 1,
    trace: Annotated[
        bool, typer.Option("--trace", help="Print each lifecycle step as it happens.")
    ] = False,
    reload: Annotated[
        bool,
        typer.Option("--reload", help="Restart when the game's code changes. Players stay."),
    ] = False,
    log_level: Logging = LogLevel.INFO,
    status_every: Annotated[
        float,
        typer.Option(
            metavar="S", help="Seconds between status lines, if not on a terminal. 0 shows none."
        ),
    ] = 60.0,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="Serve metrics for Prometheus, over HTTP.")
    ] = False,
    metrics_host: Annotated[
        str | None,
        typer.Option(metavar="HOST", help="Where. Implies --metrics.", show_default="127.0.0.1"),
    ] = None,
    metrics_port: Annotated[
        int | None,
        typer.Option(
            metavar="PORT",
            min=0,
            max=65535,
            help="On which TCP port. Implies --metrics.",
            show_default=str(DEFAULT_METRICS_PORT),
        ),
    ] = None,
) -> None:
    """Run a game's server until Ctrl+C."""
    for option, value in (("--host", host), ("--metrics-host", metrics_host)):
        if value is not None and not value.strip():  # it would mean every interface
            message = f"{option} is empty. Use 127.0.0.1, or 0.0.0.0 to let others in."
            raise Failure(message, Exit.USAGE)
    if not status_every >= 0:
        raise Failure("--status-every must be 0 or more seconds.", Exit.USAGE)
    if metrics_port is None and (metrics or metrics_host):
        metrics_port = DEFAULT_METRICS_PORT
    settings = hosting.Settings(
        target=target,
        host=host,
        port=port,
        password=password,
        admin_secret=admin_secret,
        save=save,
        seed=seed,
        threads=threads,
        log_level=log_level,
        trace=trace,
        status_every=status_every,
        metrics_host=metrics_host or "127.0.0.1",
        metrics_port=metrics_port,
    )
    stop = threading.Event()
    if reload:
        with on_interrupt(stop.set):
            Supervisor(settings, stop).run()
    else:
        game = hosting.prepare(settings)
        with on_interrupt(stop.set), hosting.listening(game, settings) as (server, whereabouts):
            whereabouts.show()
            hosting.run(server, settings, stop.is_set)
    print("Stopped." if save is None else f"Stopped, and saved to {as_text(save)}.")
