"""How every history ends: all is loaded and counted, everybody leaves, and the save is verified."""

from pathlib import Path

import worldkeep as wk
from worldkeep.bench.chaos.actions import people
from worldkeep.bench.chaos.checks.audit import census
from worldkeep.bench.chaos.game import ARENA, SLEEP_AFTER
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.model import AS_DESIGNED, Place, Point
from worldkeep.bench.chaos.stage import Stage
from worldkeep.save.inspector.verifier import verify
from worldkeep.store import open_store

# What changing the game brings about. Any other warning is of damage.
_EXPECTED_WARNINGS = ("unknown-component", "unknown-item")


def count_everything(stage: Stage) -> None:
    for name in sorted({thing.player for thing in stage.model.things.values()} - {""}):
        if name not in stage.clients:
            people.connect(stage, name)
    stage.sim.settle()
    for _ in range(30):
        if all(_is_whole(map) for map in _load(stage)):
            break
    census(stage)
    _wait_for_alarms(stage)


def _spots(stage: Stage) -> dict[Place, list[Point]]:
    model = stage.model
    spots = [thing.spot for thing in model.things.values() if thing.spot]
    spots += [model.origins[id] for id, fate in model.fates.items() if fate <= AS_DESIGNED]
    spots += [*model.tiles, *(camp[:2] for camp in model.camps.values())]
    points: dict[Place, list[Point]] = {}
    for place, point in spots:
        points.setdefault(place, []).append(point)
    for player in stage.server.players:
        points.setdefault((player.map.name, player.map.copy), [])
    return points


def _load(stage: Stage) -> list[wk.Map]:
    """For one tick. Asking for a map again keeps it awake."""
    spots = _spots(stage)
    maps = [stage.server.map(name, copy=copy) for name, copy in spots]
    for map in maps:
        place = (map.name, map.copy)
        map.set_layer("night", wk.LayerState.ACTIVATED)
        stage.model.layers[place] = wk.LayerState.ACTIVATED
        stage.held += [map.keep_loaded(point) for point in dict.fromkeys(spots[place])]
        for level in map.levels:
            if level.state is not wk.CellState.ACTIVE:
                level.load()
                level.show()
    stage.timeline.stamp(stage.server)
    stage.sim.step()
    return maps


def _is_whole(map: wk.Map) -> bool:
    if map.phase < wk.Phase.PLAYING:
        return (map.name, map.copy) == ARENA
    return all(area.state is wk.CellState.ACTIVE for area in (*map.cells, *map.levels))


def _wait_for_alarms(stage: Stage) -> None:
    for _ in range(15):
        model = stage.model
        waiting = [
            number
            for number, thing in model.things.items()
            if thing.alarms and not any(model.things[one].doubtful for one in model.chain(number))
        ]
        if not waiting:
            return
        _load(stage)
    raise Violation(Invariant.EVENTS, f"the timers of the things {waiting} never fired")


def check_for_leaks(stage: Stage) -> None:
    server = stage.server
    for held in stage.held:
        held.release()
    for name in list(stage.clients):
        people.disconnect(stage, name)
    stage.sim.wait(SLEEP_AFTER + 0.4)
    if stage.has_save:
        stage.sim.run_until(server.save().done)
    stage.sim.settle()
    realm, conductor = server._realm, server._conductor
    left = {
        "players": server.players,
        "connections": conductor.travels.sessions,
        "journeys": conductor.travels.journeys,
        "cells": [cell for map in server.maps if map._land.plan.streams for cell in map.cells],
        "entities of no map": [one for one in realm.backstage.query() if one != server.state],
        "unfinished tasks": [task for task in stage.pending if not task.done()],
    }
    for what, found in left.items():
        if found:
            raise Violation(Invariant.LEAKS, f"with everybody gone, there are {what}: {found}")


def check_warnings(server: wk.Server) -> None:
    for warning in server.warnings:
        if warning.code not in _EXPECTED_WARNINGS:
            raise Violation(Invariant.KEEPING, f"[{warning.code}] {warning.message}")


def check_save(path: Path) -> None:
    store = open_store(path, read_only=True)
    try:
        faults = [finding for finding in verify(store) if finding.is_fault]
    finally:
        store.close()
    if faults:
        raise Violation(Invariant.ITEMS, f"the save does not verify: {faults[0]}")
