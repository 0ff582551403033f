"""Caps on the memory and the time of this process, for a child that a test has started."""

import resource
import signal
from pathlib import Path

MEMORY = 640 << 20  # bytes, on top of what it has
SECONDS = 240


def impose():
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY, mapped + MEMORY))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # so that it also ends a loop in C++
    signal.alarm(SECONDS)
