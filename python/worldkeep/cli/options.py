"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from worldkeep.cli.logs import LogLevel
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


Save = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        callback=_check_save,
        help="Keep the world in this file, and go on from it if it exists.",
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
