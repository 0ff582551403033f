"""A seeded network in memory, which loses, delays and reorders."""

import heapq
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from worldkeep.net.conditioner import RESEND_AFTER, LinkSettings
from worldkeep.net.link import Receiver


@dataclass
class LinkStats:
    """worldkeep's own payload, without QUIC and TLS. Lost datagrams count."""

    bytes_down: int
    bytes_up: int
    largest_datagram: int


class Clock:
    now = 0.0


class Wire:
    """One direction of a connection. It is the sender's Link."""

    receiver: Receiver

    def __init__(self, address: str, settings: LinkSettings, clock: Clock, seed: str) -> None:
        self.address = address
        self.bytes_sent = self.largest_datagram = 0
        self.closed = False
        self.back: Wire = self  # the other direction
        self._settings = settings
        self._clock = clock
        self._random = random.Random(seed)
        self._stream: deque[tuple[float, bytes | str]] = deque()  # a str is the reason for closing
        self._datagrams: list[tuple[float, int, bytes]] = []

    @property
    def is_over(self) -> bool:
        return self.back.closed or (self.closed and not self._stream)

    def send_stream(self, data: bytes) -> None:
        if not self.closed:
            self.bytes_sent += len(data)
            self._stream.append((self._arrival(), data))

    def send_datagram(self, data: bytes) -> None:
        if self.closed:
            return
        self.bytes_sent += len(data)
        self.largest_datagram = max(self.largest_datagram, len(data))
        if not self._is_lost():
            heapq.heappush(self._datagrams, (self._arrival(), self.bytes_sent, data))

    def close(self, reason: str) -> None:
        if not self.closed:
            self.closed = True
            self._stream.append((self._arrival(), reason))

    def deliver(self) -> None:
        now = self._clock.now + 1e-9
        while self._stream and self._stream[0][0] <= now and not self.back.closed:
            _, data = self._stream.popleft()
            if self._is_lost():  # and all that is behind it waits
                again = self._arrival() + self._settings.latency_ms / 1000 + RESEND_AFTER
                self._stream.appendleft((again, data))
            elif isinstance(data, str):
                self.back.closed = True
                self.receiver.link_lost(data)
            else:
                self.receiver.stream_received(data)
        while self._datagrams and self._datagrams[0][0] <= now and not self.back.closed:
            self.receiver.datagram_received(heapq.heappop(self._datagrams)[2])

    def _is_lost(self) -> bool:
        return self._random.random() < self._settings.loss

    def _arrival(self) -> float:
        settings = self._settings
        delay = settings.latency_ms + self._random.random() * settings.jitter_ms
        return self._clock.now + delay / 1000


class Socket:
    """The Transport at the receiving end of some wires."""

    def __init__(self) -> None:
        self.wires: list[Wire] = []

    def receive(self) -> None:
        self.wires = [wire for wire in self.wires if not wire.is_over]
        for wire in self.wires:
            wire.deliver()

    def flush(self) -> None:
        """Wires take what is sent at once."""

    def close(self, reason: str) -> None:
        for wire in self.wires:
            wire.back.close(reason)


class DialledSocket(Socket):
    """A client's Connector."""

    def __init__(self, wire: Wire, again: "Callable[[], DialledSocket]") -> None:
        self.wires = [wire]
        self._again = again

    def again(self) -> "DialledSocket":
        return self._again()

    def onward(self, host: str, port: int, fingerprint: str) -> "DialledSocket":
        raise OSError("a Sim has one server")
