"""Saves, loads, full disks, and servers that end and start again."""

from collections.abc import Callable

import worldkeep as wk
from worldkeep.bench.chaos.actions import action
from worldkeep.bench.chaos.game import Edition
from worldkeep.bench.chaos.stage import NAMES, Stage

FULL_DISK = "The simulated disk is full."
_SLOTS = ("x", "y")


@action(1.2, needs_save=True)
def save(stage: Stage) -> None:
    slot = stage.pick([None, *_SLOTS])
    stage.say("save", slot)
    stage.pending.append(stage.timeline.save(stage.server, slot))


@action(0.7, needs_save=True)
def load(stage: Stage) -> None:
    slot = stage.pick(sorted(one.name for one in stage.server.slots))
    stage.say("load", slot)
    stage.pending.append(stage.timeline.load(stage.server, slot))


@action(0.2, needs_save=True)
def block(stage: Stage) -> None:
    stage.say("block saves")
    stage.held.append(stage.server.block_saves())


@action(0.3, in_game=False, needs_save=True)
def fill_or_free_disk(stage: Stage) -> None:
    stage.is_disk_full = not stage.is_disk_full
    stage.say("the disk is", "full" if stage.is_disk_full else "free")


@action(0.35, in_game=False, needs_save=True)
def crash(stage: Stage) -> None:
    start_again(stage, _next_edition(stage), cleanly=False)


@action(0.25, in_game=False, needs_save=True)
def restart(stage: Stage) -> None:
    start_again(stage, _next_edition(stage), cleanly=True)


def start_again(stage: Stage, edition: Edition, *, cleanly: bool) -> None:
    reconnect = stage.chance(0.5)
    stage.say("restart" if cleanly else "crash", edition, "and redial" if reconnect else "")
    if cleanly:
        cleanly = stage.close_server(reconnect)
    stage.is_disk_full, stage.is_starting = False, True
    if edition != stage.declared.edition:
        stage.declared = stage.declare(edition)
    stage.sim.crash(stage.declared.game, reconnect=reconnect)
    stage.is_starting = False
    stage.held.clear()
    stage.futures.clear()
    if not cleanly:  # what a dead server owed is never finished
        stage.pending.clear()
    stage.order.start_again()
    stage.troubled.update(NAMES)
    for name in NAMES:
        stage.mail.excuse(name)
    if not reconnect:
        stage.clients.clear()
    watch_disk(stage)
    stage.timeline.start_again(stage.server, cleanly=cleanly)


def watch_disk(stage: Stage) -> None:
    """While the disk is full, every write of this server's store fails as it then would."""
    assert stage.server._saver is not None
    store = stage.server._saver.store
    for name in ("commit", "rewind", "set_ticks", "collect"):
        setattr(store, name, _unless_full(stage, getattr(store, name)))


def _unless_full(stage: Stage, write: Callable[..., object]) -> Callable[..., object]:
    def attempt(*arguments: object) -> object:
        if stage.is_disk_full:
            raise wk.SaveError(FULL_DISK)
        return write(*arguments)

    return attempt


def _next_edition(stage: Stage) -> Edition:
    edition = stage.declared.edition
    if stage.chance(0.5):
        return edition
    return Edition(later=edition.later or stage.chance(0.5), lean=stage.chance(0.5))
