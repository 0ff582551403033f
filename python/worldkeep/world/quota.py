"""Bounds the memory and the time that a server, or a recording, can take from a client.

A few bytes can ask for a whole cell or a nested value, so the size of messages bounds neither.
"""

import gc
from time import monotonic, thread_time
from typing import Any, Protocol

from worldkeep._core import Excess
from worldkeep.game.fields import Fields
from worldkeep.game.packing import Reader
from worldkeep.limits import Limits

_UNTIMED = 0.05  # seconds; the processor's clock costs a system call, which most updates spare


class Holder(Protocol):
    @property
    def weight(self) -> int:
        """About the bytes that it holds."""

    def allow(self, more: int, seconds: int) -> None:
        """For what it does natively, until it is told again."""


class Quota:
    """Its checks raise Excess, whose text is the name of the limit."""

    def __init__(self, limits: Limits) -> None:
        self.most_bytes = limits.client_megabytes << 20
        self.unpacked = 0  # about the bytes of the values in hand
        self._limits = limits
        self._holders: set[Holder] = set()
        self._garbage = 0
        self.begin()

    def begin(self) -> None:
        """At the start of an update."""
        self._timed_from = monotonic() + _UNTIMED
        self._deadline: float | None = None

    def check_time(self) -> None:
        """By the processor's clock, so that a busy or sleeping machine ends no connection."""
        if monotonic() < self._timed_from:
            return
        if self._deadline is None:
            self._deadline = thread_time() + self._limits.client_seconds
        elif thread_time() > self._deadline:
            raise Excess("client_seconds")

    def check(self, more: int = 0) -> None:
        """After a holder has grown, or before `more` bytes are needed for a moment."""
        self.check_time()
        room = self.most_bytes - sum([one.weight for one in self._holders])
        if room < more:
            raise Excess("client_megabytes")
        for one in self._holders:
            one.allow(room, self._limits.client_seconds)

    def hold(self, holders: set[Holder]) -> int:
        """These count from now on. Returns the weight of those that no longer do."""
        released = sum(one.weight for one in self._holders - holders)
        self._holders = holders
        if self._garbage > self.most_bytes // 4:
            self._garbage = 0
            gc.collect()  # a map is a cycle, and the collector cannot see how large
        self._garbage += released
        return released

    def unpack(self, fields: Fields, reader: Reader) -> list[Any]:
        self.check_time()
        self.unpacked += reader.left * fields.swelling
        if self.unpacked > self.most_bytes:
            raise Excess("client_megabytes")
        return fields.unpack(reader)

    def explain(self, excess: Excess) -> str:
        most = getattr(self._limits, str(excess))
        what = f"{most:,} MiB" if str(excess) == "client_megabytes" else f"{most} s of work at once"
        return f"asks for over {what}. If you trust it, raise wk.Limits({excess}=...)."
