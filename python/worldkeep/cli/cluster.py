"""`worldkeep cluster`. Ray and psycopg are imported only when it runs."""

import importlib.util
import json
import math
import re
import threading
from contextlib import ExitStack, closing
from functools import partial
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from worldkeep.cli import hosting
from worldkeep.cli.failures import Exit, Failure, as_text, network_errors
from worldkeep.cli.logs import LogLevel, working
from worldkeep.cli.options import (
    AdminSecret,
    AsJson,
    Host,
    Limit,
    Logging,
    Password,
    Port,
    Seed,
    StatusEvery,
    Target,
    Threads,
    Timeout,
    Trace,
    limits_of,
)
from worldkeep.cli.signals import on_interrupt
from worldkeep.cli.tables import print_table
from worldkeep.net.address import DEFAULT_PORT
from worldkeep.server import Server
from worldkeep.store import is_url, open_store, shown

_COLUMNS = ("map", "copy", "state", "node", "pid", "port", "players", "entities", "tick_ms")


class _RunUnlessNamed(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, "--help"):
            args = ["run", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_RunUnlessNamed,
    no_args_is_help=True,
    help="Run a game on many processes or machines. The word `run` may be left out.",
)


def _check_database(save: str) -> str:
    if not is_url(save):
        raise typer.BadParameter(
            "a cluster needs a postgresql:// URL, which all of its processes can reach. "
            "`worldkeep saves copy FILE URL` moves a world there."
        )
    return save


Database = Annotated[
    str,
    typer.Option(
        "--save",
        metavar="URL",
        envvar="WORLDKEEP_SAVE",
        callback=_check_database,
        help="The PostgreSQL database of the world. The variable hides its password.",
    ),
]


@app.command()
def run(
    target: Target,
    save: Database,
    ray_address: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="HOST:PORT or auto, of a Ray cluster that this machine is a node of.",
            show_default="a Ray of its own, on this machine",
        ),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    map_ports: Annotated[
        str | None,
        typer.Option(metavar="FIRST-LAST", help="The UDP ports for maps.", show_default="any"),
    ] = None,
    map_cpus: Annotated[
        float, typer.Option(min=0, metavar="N", help="The cores that Ray reserves for each map.")
    ] = 0.0,
    load: Annotated[
        str | None, typer.Option(metavar="SLOT", help="Go back to this slot before starting.")
    ] = None,
    password: Password = None,
    admin_secret: AdminSecret = None,
    seed: Seed = None,
    threads: Threads = 1,
    timeout: Timeout = 10.0,
    limit: Limit = None,
    trace: Trace = False,
    log_level: Logging = LogLevel.INFO,
    status_every: StatusEvery = 60.0,
) -> None:
    """Run a game until Ctrl+C, with a process for each map that has players."""
    if not math.isfinite(map_cpus):
        raise Failure("--map-cpus must be a number of cores, such as 0.5.", Exit.USAGE)
    if ray_address is not None and (not ray_address.strip() or "://" in ray_address):
        raise Failure(
            "--ray-address is HOST:PORT or auto. Run this on one of Ray's nodes.", Exit.USAGE
        )
    ports, limits = _ports_in(map_ports), limits_of(limit)
    require_extra("ray", "psycopg")
    from worldkeep.cluster import fleet
    from worldkeep.cluster.gateway.server import Gateway
    from worldkeep.cluster.settings import Settings

    prepare = partial(hosting.prepare, target, log_level, trace)
    game, stop = prepare(), threading.Event()
    settings = Settings(prepare, save, host, ports, map_cpus, threads, timeout, limits)
    open_store(save).close()  # so that a wrong URL does not wait for Ray
    with ExitStack() as stack:
        with network_errors(), working("Starting Ray"):
            maps = stack.enter_context(fleet.joined(ray_address, settings))
        stack.enter_context(on_interrupt(stop.set))  # Ray has set handlers of its own
        with hosting.faults_of(target), working("Opening the world"):
            if load is not None:
                Server(game, save=save, autosave_every=None).close()  # it refuses another game's
                with closing(open_store(save)) as store:
                    store.rewind(load)
            gateway = Gateway(
                game,
                maps,
                save=save,
                seed=seed,
                timeout=timeout,
                limits=limits,
                password=password,
                admin_secret=admin_secret,
            )
        stack.callback(hosting.close, gateway, target)
        hosting.Whereabouts(game.name, hosting.listen(gateway, host, port), None).show()
        hosting.run(gateway, status_every, stop.is_set)
    print(f"Stopped, and saved to {as_text(shown(save))}.")


@app.command()
def status(save: Database, as_json: AsJson = False) -> None:
    """List the maps of the cluster that runs on a save, with nodes, players and tick times."""
    require_extra("psycopg")
    from worldkeep.cluster.status import read

    found = read(save)
    if found is None:
        raise Failure(f"No cluster runs on {shown(save)}. Start one with: worldkeep cluster GAME")
    maps = sorted(found["maps"], key=lambda row: (row["map"], row["copy"] or ""))
    if as_json:
        print(json.dumps(found | {"maps": maps}))
        return
    players, nodes = sum(row["players"] for row in maps), {row["node"] for row in maps} - {None}
    game = as_text(found["game"])
    print(f"{game}: maps {len(maps):,}, nodes {len(nodes):,}, players {players:,}")
    if maps:
        keys = (*_COLUMNS, "longest_tick_ms", "restarts")
        titles = [key.replace("_", " ") for key in keys]
        print_table([titles, *([row[key] for key in keys] for row in maps)])


def _ports_in(text: str | None) -> range:
    if text is None:
        return range(1)
    found = re.fullmatch(r"([0-9]{1,5})-([0-9]{1,5})", text.strip())
    if found is None or not 1 <= int(found[1]) <= int(found[2]) <= 65535:
        raise Failure(f"--map-ports is a range such as 7800-7899, not {text!r}.", Exit.USAGE)
    return range(int(found[1]), int(found[2]) + 1)


def require_extra(*modules: str) -> None:
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise Failure(
            f'A cluster needs {" and ".join(missing)}. Install: pip install "worldkeep[cluster]"',
            Exit.USAGE,
        )
