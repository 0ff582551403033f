"""Ctrl+C that Python would drop. A copy of the server's, which is not public."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def keeping_interrupts() -> Iterator[Callable[[], None]]:
    """Gives a function that raises any KeyboardInterrupt that was lost in a finalizer."""
    lost: list[KeyboardInterrupt] = []
    report = sys.unraisablehook

    def keep(unraisable: "sys.UnraisableHookArgs") -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            lost.append(unraisable.exc_value)
        else:
            report(unraisable)

    def raise_lost() -> None:
        if lost:
            raise lost.pop()

    if threading.current_thread() is threading.main_thread():  # no other is interrupted
        sys.unraisablehook = keep
    try:
        yield raise_lost
    finally:
        if sys.unraisablehook is keep:
            sys.unraisablehook = report
    raise_lost()
