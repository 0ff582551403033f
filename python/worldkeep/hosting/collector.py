"""Shortens the pauses of Python's cycle collector, which stall every player."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sparing_old_objects() -> Iterator[None]:
    """Meanwhile it skips what exists now: mostly modules and declarations. A program that freezes
    objects itself is left to it."""
    if gc.get_freeze_count():
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
