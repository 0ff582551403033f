"""Plays the histories of a range of seeds, and sums them up."""

import hashlib
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from worldkeep.bench.chaos.history import History
from worldkeep.bench.chaos.invariants import Violation
from worldkeep.bench.figures import peak_memory_mb


def measure(
    seeds: Iterable[int],
    done: Callable[[int, Violation | None], None],
    tell: Callable[[str], None] | None = None,
) -> dict[str, object]:
    """`done` hears how each seed ended. A failure does not stop the others."""
    counts: Counter[str] = Counter()
    digest, failed, started = hashlib.sha256(), [], time.process_time()
    played = ticks = 0
    for seed in seeds:
        failure = None
        with tempfile.TemporaryDirectory(prefix="worldkeep-chaos-") as folder:
            history = History(seed, Path(folder) / "world.db", tell)
            try:
                history.run()
            except Violation as violation:
                failure = violation
                failed.append(seed)
        played, ticks = played + 1, ticks + history.ticks
        counts += history.counts
        digest.update(history.digest.digest())
        done(seed, failure)
    return {
        "seeds": played,
        "failed_seeds": failed,
        "ticks": ticks,
        "actions": counts.total(),
        "crashes": counts["crash"],
        "restarts": counts["restart"],
        "loads": counts["load"],
        "travels": counts["travel"],
        "cpu_seconds": round(time.process_time() - started, 1),
        "peak_memory_mb": peak_memory_mb(),
        "digest": digest.hexdigest()[:16],
    }
