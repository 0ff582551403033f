"""The events that wait for a client's `take_events`."""

import logging
from collections import deque

from worldkeep.game.structures import Event
from worldkeep.limits import MOST_UNTAKEN_EVENTS

log = logging.getLogger("worldkeep.client")


class Untaken:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._events: deque[tuple[Event, int]] = deque()  # each with the bytes that it keeps
        self._bytes = 0
        self._has_warned = False

    def add(self, event: Event, size: int) -> None:
        self._events.append((event, size))
        self._bytes += size
        if len(self._events) > MOST_UNTAKEN_EVENTS or self._bytes > self._most_bytes:
            self._drop_oldest()

    def burden(self, size: int) -> None:
        """With a map that was left, which their entities keep in memory."""
        if self._events:
            event, own = self._events.pop()
            self._bytes -= own
            self.add(event, own + size)

    def take(self) -> list[Event]:
        events = [event for event, _ in self._events]
        self._events.clear()
        self._bytes = 0
        return events

    def _drop_oldest(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("The oldest events are being dropped. Call take_events() regularly.")
        while len(self._events) > MOST_UNTAKEN_EVENTS or self._bytes > self._most_bytes:
            self._bytes -= self._events.popleft()[1]
