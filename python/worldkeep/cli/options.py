"""The options that several commands share."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

from worldkeep.cli.failures import Exit, Failure
from worldkeep.cli.logs import LogLevel
from worldkeep.limits import Limits
from worldkeep.net.address import Address as _Address
from worldkeep.net.passwords import checked_admin_secret, checked_password


def _check_address(address: str) -> str:
    try:
        _Address.parse(address)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    return address


def _check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter("it must be above 0.")
    return seconds


def _check_screenshot(path: Path | None) -> Path | None:
    if path is not None and path.suffix.lower() != ".png":
        raise typer.BadParameter("screenshots are PNG files. End the name with .png.")
    if path is not None and not path.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {str(path.parent)!r}. Make it first.")
    return path


def _check_save(path: str | None) -> str | None:
    if path is not None and not path.strip():  # as from an unset variable
        raise typer.BadParameter("it is empty. Name a file, such as world.db.")
    return path


def _check_password(password: str | None) -> str | None:
    try:
        return checked_password(password) or None
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _check_admin_secret(secret: str | None) -> str | None:
    try:
        return None if secret is None else checked_admin_secret(secret)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _check_host(option: typer.CallbackParam, host: str | None) -> str | None:
    if host is not None and not host.strip():  # it would mean every interface
        message = f"{option.opts[0]} is empty. Use 127.0.0.1, or 0.0.0.0 to let others in."
        raise Failure(message, Exit.USAGE)
    return host


def _check_interval(seconds: float) -> float:
    if not seconds >= 0:
        raise Failure("--status-every must be 0 or more seconds.", Exit.USAGE)
    return seconds


def _check_timeout(seconds: float) -> float:
    if not 2 <= seconds < 1e9:
        raise Failure("--timeout must be 2 or more seconds.", Exit.USAGE)
    return seconds


def limits_of(assignments: list[str] | None) -> Limits:
    names = [one.name for one in fields(Limits) if not one.name.startswith("client_")]
    given = {}
    for assignment in assignments or ():
        name, _, value = assignment.partition("=")
        if name not in names or not re.fullmatch(r"[0-9]{1,12}", value):
            raise Failure(
                f"--limit is NAME=NUMBER, not {assignment!r:.80}. The names are "
                f"{', '.join(names)}.",
                Exit.USAGE,
            )
        given[name] = int(value)
    try:
        return Limits(**given)
    except ValueError as error:
        raise Failure(f"--limit {error}", Exit.USAGE) from None


AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON.")]
Target = Annotated[
    str,
    typer.Argument(
        metavar="MODULE:GAME",
        help="A module or a .py file, and the name of its wk.Game if it has several.",
    ),
]
Host = Annotated[
    str, typer.Option(callback=_check_host, help="Where to listen. 0.0.0.0 lets other machines in.")
]
MetricsHost = Annotated[
    str | None,
    typer.Option(
        metavar="HOST",
        callback=_check_host,
        help="Where. Implies --metrics.",
        show_default="127.0.0.1",
    ),
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The UDP port. 0 takes a free one.")]
Seed = Annotated[
    int | None, typer.Option(help="Decides a new world and map.rng. A save keeps its own.")
]
Threads = Annotated[int, typer.Option(min=1, max=64, help="How many threads encode for clients.")]
Timeout = Annotated[
    float,
    typer.Option(
        metavar="S", callback=_check_timeout, help="Seconds until what is silent has dropped."
    ),
]
Limit = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=N", help="Set one of wk.Limits. It may be given several times."),
]
Trace = Annotated[bool, typer.Option("--trace", help="Print each lifecycle step as it happens.")]
StatusEvery = Annotated[
    float,
    typer.Option(
        metavar="S",
        callback=_check_interval,
        help="Seconds between status lines, if not on a terminal. 0 shows none.",
    ),
]
Save = Annotated[
    str | None,
    typer.Option(
        metavar="SAVE",
        envvar="WORLDKEEP_SAVE",
        callback=_check_save,
        help="Keep the world in this file or postgresql:// database, and go on from what it holds. "
        "The variable hides a database's password.",
    ),
]
Address = Annotated[
    str,
    typer.Argument(
        metavar="ADDRESS",
        callback=_check_address,
        help="HOST, HOST:PORT, or the HOST:PORT#FINGERPRINT that the server printed.",
    ),
]
Password = Annotated[
    str | None,
    typer.Option(
        envvar="WORLDKEEP_PASSWORD",
        callback=_check_password,
        help="The server's password. The variable keeps it out of the list of processes.",
    ),
]
AdminSecret = Annotated[
    str | None,
    typer.Option(
        metavar="SECRET",
        envvar="WORLDKEEP_ADMIN_SECRET",
        callback=_check_admin_secret,
        help="Whoever joins with the server's may inspect, save and load it. Prefer the variable.",
    ),
]
Logging = Annotated[
    LogLevel,
    typer.Option("--log-level", case_sensitive=False, help="The least that is worth logging."),
]
Seconds = Annotated[
    float | None,
    typer.Option(metavar="S", callback=_check_seconds, help="Stop after so many seconds of play."),
]
Screenshot = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        dir_okay=False,
        callback=_check_screenshot,
        help="Save the last frame as a PNG, after 5 seconds unless --seconds is given.",
    ),
]
Record = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Record what you see to a new file, for `worldkeep replay`."),
]
