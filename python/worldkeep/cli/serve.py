"""`worldkeep serve`."""

import threading
from typing import Annotated

import typer

from worldkeep.cli import hosting
from worldkeep.cli.failures import as_text
from worldkeep.cli.logs import LogLevel
from worldkeep.cli.options import (
    AdminSecret,
    Host,
    Limit,
    Logging,
    MetricsHost,
    Password,
    Port,
    Save,
    Seed,
    StatusEvery,
    Target,
    Threads,
    Timeout,
    Trace,
    limits_of,
)
from worldkeep.cli.reload.supervisor import Supervisor
from worldkeep.cli.signals import on_interrupt
from worldkeep.hosting.controls import DEFAULT_METRICS_PORT
from worldkeep.net.address import DEFAULT_PORT
from worldkeep.store import shown

EXAMPLES = """Examples:

worldkeep serve arena:game

worldkeep serve arena:game --save world.db --seed 7

worldkeep serve arena:game --reload

worldkeep serve arena:game --metrics --log-level warning

worldkeep serve games/arena.py --host 0.0.0.0 --port 7000

worldkeep serve worldkeep.demo.game
"""


def serve(
    target: Target,
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    password: Password = None,
    admin_secret: AdminSecret = None,
    save: Save = None,
    seed: Seed = None,
    threads: Threads = 1,
    timeout: Timeout = 10.0,
    limit: Limit = None,
    trace: Trace = False,
    reload: Annotated[
        bool,
        typer.Option("--reload", help="Restart when the game's code changes. Players stay."),
    ] = False,
    log_level: Logging = LogLevel.INFO,
    status_every: StatusEvery = 60.0,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="Serve metrics for Prometheus, over HTTP.")
    ] = False,
    metrics_host: MetricsHost = None,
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
        timeout=timeout,
        limits=limits_of(limit),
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
        game = hosting.prepare(target, log_level, trace)
        with on_interrupt(stop.set), hosting.listening(game, settings) as (server, whereabouts):
            whereabouts.show()
            hosting.run(server, status_every, stop.is_set)
    print("Stopped." if save is None else f"Stopped, and saved to {as_text(shown(save))}.")
