"""`worldkeep demo`."""

import math
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

import worldkeep as wk
from worldkeep.cli import window
from worldkeep.cli.failures import Exit, Failure, as_text
from worldkeep.cli.options import Record, Screenshot, Seconds
from worldkeep.cli.signals import on_interrupt
from worldkeep.cli.summary import Summary
from worldkeep.demo.crowd import paced
from worldkeep.demo.game import game as town
from worldkeep.demo.guide import Guide
from worldkeep.demo.processes import Demo, DemoFailed
from worldkeep.demo.session import Session
from worldkeep.store import is_url

HEADLESS_SECONDS = 15.0
USUAL_BOTS, MOST_BOTS = 50, 500
_SECONDS_TO_SETTLE = 1.0  # of drawing before a screenshot, so that it catches movement and hits

EXAMPLES = """Examples:

worldkeep demo

worldkeep demo --headless --seconds 30 --bots 100

worldkeep demo --fresh --seed 7

worldkeep demo --level maps/castle.tmx

worldkeep demo --screenshot demo.png
"""


def demo(
    headless: Annotated[
        bool,
        typer.Option(
            "--headless",
            help=f"Show figures and no window, for {HEADLESS_SECONDS:g} seconds by default.",
        ),
    ] = False,
    seconds: Seconds = None,
    bots: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=MOST_BOTS,
            help="How many bots.",
            show_default=f"{USUAL_BOTS}; none in a level",
        ),
    ] = None,
    level: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Walk in a file of Tiled or LDtk instead.")
    ] = None,
    save: Annotated[
        str | None,
        typer.Option(
            metavar="SAVE",
            help="The file or postgresql:// database in which the world is kept.",
            show_default="in your data folder; nowhere for a level",
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start a new world. The last save gets the ending .old.")
    ] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides a new world.")] = None,
    screenshot: Screenshot = None,
    record: Record = None,
) -> None:
    """Walk among bots, each a real client of a real server on this machine."""
    if fresh and save and is_url(save):
        raise Failure("--fresh only moves a file aside. Give --save an empty database.", Exit.USAGE)
    try:
        session = Session(str(level) if level else None, save or None, fresh, seed)
        game = session.game()
    except (wk.LevelFileError, wk.DeclarationError) as error:
        raise Failure(str(error)) from error
    if record is not None:
        wk.Client(None, "you", record=record)  # refuses a taken name before --fresh moves a save
    if bots is None:
        bots = USUAL_BOTS if level is None else 0
    if not headless and not window.has_display():
        print("There is no display, so the demo runs headless.")
        headless = True
    if seconds is None and screenshot:
        seconds = window.SECONDS_BEFORE_SCREENSHOT
    if seconds is None:
        seconds = HEADLESS_SECONDS if headless else math.inf
    stop = threading.Event()
    try:
        with (
            on_interrupt(stop.set),
            Demo(session, bots) as running,
            wk.Client(game, "you", admin_secret=running.admin_secret, record=record) as client,
        ):
            if running.notice:
                print(as_text(running.notice))
            place = running.address.partition("#")[0]
            print(f"A server at {place}, {bots} bots and you. Ctrl+C stops it.", flush=True)
            run = _run_headless if headless else _run_in_window
            run(running, client, stop, seconds, screenshot)
    except DemoFailed as error:
        raise Failure(str(error)) from error
    if running.saved_to:
        print(f"The world is saved in {as_text(running.saved_to)}")
    window.report_recording(client, record)


def _run_in_window(
    running: Demo, client: wk.Client, stop: threading.Event, seconds: float, screenshot: Path | None
) -> None:
    def is_over(end: float) -> bool:
        running.check()
        return stop.is_set() or time.monotonic() >= end

    with window.open_viewer(client, offscreen=False) as viewer:
        if client.game is town:
            Guide(viewer, client)
        client.connect(running.address)
        window.play(viewer, lambda: is_over(math.inf) or (client.ready and running.is_full))
        end = time.monotonic() + seconds
        window.play(viewer, lambda: is_over(end))
        if screenshot:
            window.save_screenshot(viewer, screenshot)


def _run_headless(
    running: Demo, client: wk.Client, stop: threading.Event, seconds: float, screenshot: Path | None
) -> None:
    client.connect(running.address)
    with Summary(seconds) as summary:
        for dt in paced(lambda: stop.is_set() or summary.is_over):
            running.check()
            client.update(dt)
            client.take_events()
            if client.ready and running.is_full:
                summary.start()
            summary.show(running.figures)
    if screenshot:
        with window.open_viewer(client, offscreen=True) as viewer:
            end = time.monotonic() + _SECONDS_TO_SETTLE
            window.play(viewer, lambda: time.monotonic() >= end)
            window.save_screenshot(viewer, screenshot)
