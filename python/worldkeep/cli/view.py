"""`worldkeep view`."""

import math
import os
import threading
import time
from typing import Annotated

import typer

import worldkeep as wk
from worldkeep.cli import view_save, window
from worldkeep.cli.failures import Exit, Failure, network_errors
from worldkeep.cli.logs import LogLevel, start_logging
from worldkeep.cli.options import (
    Address,
    AdminSecret,
    Logging,
    Password,
    Record,
    Screenshot,
    Seconds,
)
from worldkeep.cli.signals import on_interrupt

EXAMPLES = """Examples:

worldkeep view

worldkeep view 192.168.1.20:7000 --name ada

worldkeep view --screenshot world.png

worldkeep view --save world.db --against before-the-raid
"""
_USUAL_ADDRESS = "127.0.0.1"


def view(
    address: Address = _USUAL_ADDRESS,
    name: Annotated[
        str | None, typer.Option(help="Your player's name.", show_default="your login name")
    ] = None,
    password: Password = None,
    admin_secret: AdminSecret = None,
    seconds: Seconds = None,
    screenshot: Screenshot = None,
    record: Record = None,
    log_level: Logging = LogLevel.WARNING,
    save: view_save.File = None,
    map: view_save.Map = None,
    slot: view_save.Slot = None,
    against: view_save.Against = None,
    game: view_save.Game = None,
) -> None:
    """Join any game's server in a window, or browse a save. It needs none of the game's code."""
    start_logging(log_level)
    if save is not None:
        if name or record or address != _USUAL_ADDRESS:
            raise Failure(
                "--save shows a file, so it takes no address, --name or --record. To give the "
                "game, write --game MODULE:GAME.",
                Exit.USAGE,
            )
        view_save.view_save(save, (map, slot, against), game, seconds, screenshot)
        return
    if (map, slot, against, game) != (None,) * 4:
        raise Failure("--map, --slot, --against and --game need --save SAVE.", Exit.USAGE)
    if name is None:
        name = os.environ.get("USER") or os.environ.get("USERNAME") or "player"
    try:
        client = wk.Client(None, name, password=password, admin_secret=admin_secret, record=record)
    except ValueError as error:
        raise Failure(str(error), Exit.USAGE) from error
    offscreen = window.must_be_offscreen(screenshot)
    if seconds is None:
        seconds = window.SECONDS_BEFORE_SCREENSHOT if screenshot else math.inf
    stop = threading.Event()
    # The window opens first, or a slow start would look to the server like a lost client.
    with (
        on_interrupt(stop.set),
        client,
        window.open_viewer(client, offscreen=offscreen) as viewer,
    ):
        with network_errors():
            client.connect(address)
        window.play(viewer, lambda: stop.is_set() or client.ready)
        end = time.monotonic() + seconds
        window.play(viewer, lambda: stop.is_set() or time.monotonic() >= end)
        if screenshot:
            window.save_screenshot(viewer, screenshot)
    window.report_recording(client, record)
