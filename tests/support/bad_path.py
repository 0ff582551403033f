"""A real server and client with a router between them, all on real sockets and in real time."""

import contextlib
import math
import random
import socket
import time
from collections import deque

import worldkeep as wk

PATIENCE = 90  # seconds, against hangs


class Lane:
    """One direction: a delay, and perhaps a bottleneck whose queue drops what does not fit."""

    def __init__(self):
        self.bytes_per_second, self.queue_seconds = math.inf, 0.25
        self.offered = self.carried = 0
        self.held = deque()
        self._free_at = 0.0

    def take(self, packet, delay):
        now = time.monotonic()
        self.offered += len(packet)
        if self._free_at - now <= self.queue_seconds:
            self._free_at = max(self._free_at, now) + len(packet) / self.bytes_per_second
            self.held.append((self._free_at + delay, packet))
            self.carried += len(packet)

    def arrivals(self):
        while self.held and self.held[0][0] <= time.monotonic():
            yield self.held.popleft()[1]


class Router:
    """Like a home router, it gives each of the client's ports an outer port of its own."""

    def __init__(self, host, server_port):
        self.loss, self.delay = 0.0, 0.02
        self.up, self.down = Lane(), Lane()
        self._host, self._server = host, (host, server_port)
        self._random = random.Random(1)
        self._inner, self._outer = self._bind(), self._bind()
        self._client = None
        self.port = self._inner.getsockname()[1]

    def change_port(self):
        self._outer.close()
        self._outer = self._bind()

    def run(self):
        for lane in (self.up, self.down):
            side = self._inner if lane is self.up else self._outer
            with contextlib.suppress(BlockingIOError, ConnectionError):
                while True:
                    packet, sender = side.recvfrom(2048)
                    if side is self._inner and sender != self._client:
                        self._client = sender
                        self.change_port()
                    if self._random.random() >= self.loss:
                        lane.take(packet, self.delay)
        for packet in self.up.arrivals():
            self._outer.sendto(packet, self._server)
        for packet in self.down.arrivals():
            self._inner.sendto(packet, self._client)

    def _bind(self):
        family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
        bound = socket.socket(family, socket.SOCK_DGRAM)
        bound.bind((self._host, 0))
        bound.setblocking(False)
        return bound


class Path:
    def __init__(self, game, host="127.0.0.1", loss=0.0):
        self.server = wk.Server(game, seed=1)
        place, fingerprint = self.server.listen(host, 0).split("#")
        name, port = place.rsplit(":", 1)
        self.router = Router(host, int(port))
        self.router.loss = loss
        self.client = wk.Client(game, "ada").connect(f"{name}:{self.router.port}#{fingerprint}")
        self.events = []
        self.after_tick = lambda: None
        self._last = self._due = time.monotonic()
        self.play_until(lambda: self.client.ready)

    def play_until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            now = time.monotonic()
            assert now < end, "It never came to pass."
            if now >= self._due:
                self._due = max(self._due + 1 / 30, now - 0.1)
                self.server.step()
                self.after_tick()
            self.router.run()
            self.client.update(now - self._last)
            self.events += self.client.take_events()
            self.router.run()
            self._last = now
            time.sleep(0.005)

    def play_for(self, seconds):
        end = time.monotonic() + seconds
        self.play_until(lambda: time.monotonic() > end)
