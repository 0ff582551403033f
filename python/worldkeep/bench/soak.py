"""Runs a saving server for long among bots over real QUIC, and then checks its memory and save."""

import gc
import multiprocessing
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

import worldkeep as wk
from worldkeep.bench import soak_game
from worldkeep.bench.figures import CheckFailed, heap_in_use_mb
from worldkeep.bench.soak_game import Tally
from worldkeep.save.inspector.snapshot import Snapshot, reading
from worldkeep.save.inspector.verifier import verify

SAMPLES = 10
_SECONDS_TO_LEVEL_OFF = 600
_MOST_GROWTH = 1.1


def measure(
    seconds: float, bots: int, folder: Path, on_sample: Callable[[], object] = lambda: None
) -> dict[str, object]:
    path = folder / "world.db"
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    heap, blocks = [], []
    with (
        mock.patch.dict(os.environ, WORLDKEEP_HOME=str(folder)),  # not the user's own keys
        wk.Server(soak_game.game, seed=1, save=path, autosave_every=seconds / SAMPLES) as server,
    ):
        address = server.listen(port=0)
        flock = context.Process(target=soak_game.run_bots, args=(bots, address, stop), daemon=True)
        flock.start()
        try:
            for _ in range(SAMPLES):
                server.run(seconds / SAMPLES)
                if not flock.is_alive():
                    raise CheckFailed("a bot was dropped or failed, as printed above")
                gc.collect()
                heap.append(round(heap_in_use_mb() or 0, 1))
                blocks.append(sys.getallocatedblocks())
                on_sample()
        finally:
            stop.set()
            flock.join()
        tally = server.state[Tally]
        deeds = {name: getattr(tally, name) for name in ("joins", "travels", "picks", "trades")}
    _check_save(path, bots, deeds["picks"])
    if seconds >= _SECONDS_TO_LEVEL_OFF:
        require_flat("the heap", heap)
        require_flat("Python's memory", blocks)
    size = round(path.stat().st_size / 1e6, 1)
    return {**deeds, "heap_mb": heap, "python_blocks": blocks, "save_mb": size}


def require_flat(what: str, samples: Sequence[float]) -> None:
    """The last three against the three after the warm-up."""
    if sum(samples[-3:]) > _MOST_GROWTH * sum(samples[3:6]):
        raise CheckFailed(f"{what} keeps growing: {list(samples)}")


def _check_save(path: Path, bots: int, picks: int) -> None:
    gems: Counter[object] = Counter()
    picked = 0
    with reading(path) as store:
        if faults := [one for one in verify(store) if one.is_fault]:
            raise CheckFailed(f"verify says of {faults[0].id}: {faults[0].message[:-1]}")
        for entry in Snapshot(store.scan()).entries():
            if serial := entry.part("Serial"):
                gems[serial.fields["name"]] += 1
            if tree := entry.part("Tree"):
                picked += tree.fields["picked"]
    for name in (f"bot {n}/{gem}" for n in range(bots) for gem in range(soak_game.GEMS_PER_BOT)):
        if gems[name] != 1:
            raise CheckFailed(f"the save holds the gem {name!r} {gems[name]} times")
    if picked != picks:
        raise CheckFailed(f"{picks} apples were picked, and the save's trees lack {picked}")
