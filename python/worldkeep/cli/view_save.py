"""`worldkeep view --save`."""

import math
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

import worldkeep as wk
from worldkeep.cli import window
from worldkeep.cli.failures import Failure
from worldkeep.cli.loading import load_game
from worldkeep.cli.logs import working
from worldkeep.cli.signals import on_interrupt
from worldkeep.demo.crowd import paced


def _option(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="A save instead of a server")


File = Annotated[
    str | None, _option("SAVE", "Browse this file or database as a map. It is only read.")
]
Map = Annotated[str | None, _option("NAME", "The map to start on; by default the fullest.")]
Slot = Annotated[str | None, _option("SLOT", "A slot instead of the live world.")]
Against = Annotated[str | None, _option("SLOT", "Show the differences from this older slot.")]
Game = Annotated[str | None, _option("MODULE:GAME", "Draw its designed world beneath.")]


def view_save(
    file: str,
    choice: tuple[str | None, str | None, str | None],
    game: str | None,
    seconds: float | None,
    screenshot: Path | None,
) -> None:
    """`choice` is the map, the slot, and the slot that it is held against."""
    import worldkeep_viewer

    charts = wk.SaveCharts(file, None if game is None else load_game(game))
    with working("Reading"):
        charts.maps(*choice[1:])
    offscreen, stop = window.must_be_offscreen(screenshot), threading.Event()
    try:
        viewer = worldkeep_viewer.SaveViewer(charts, *choice, offscreen=offscreen)
    except worldkeep_viewer.NoDisplay as error:
        raise Failure(str(error)) from error
    if seconds is None:
        seconds = 0.0 if screenshot else math.inf  # nothing moves, so there is nothing to wait for
    end = time.monotonic() + seconds
    with on_interrupt(stop.set), viewer:
        for dt in paced(lambda: viewer.closed or stop.is_set() or time.monotonic() >= end, rate=60):
            viewer.frame(dt)
        if screenshot:
            window.save_screenshot(viewer, screenshot)
