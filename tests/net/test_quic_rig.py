"""What the QUIC tests share: recording receivers, a lossy relay and a loop, all on loopback."""

import contextlib
import random
import socket
import time
from collections import deque
from dataclasses import replace

import pytest

from worldkeep.net.keyring import Keyring
from worldkeep.net.quic import QuicConnector, QuicListener

HANG = 60.0


class Recorder:
    def __init__(self, link=None):
        self.link = link
        self.secret = None
        self.stream = bytearray()
        self.datagrams = []
        self.lost = None
        self.calls = []

    def _called(self, name):
        assert self.lost is None, f"{name} came after link_lost"
        self.calls.append(name)

    def link_opened(self, link, secret):
        self._called("opened")
        self.link, self.secret = link, secret

    def stream_received(self, data):
        self._called("stream")
        self.stream += data

    def datagram_received(self, data):
        self._called("datagram")
        self.datagrams.append(data)

    def link_lost(self, reason):
        self._called("lost")
        self.lost = reason


def loopback_socket():
    result = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    result.bind(("127.0.0.1", 0))
    result.setblocking(False)
    return result


def require_ipv6():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
    except OSError as error:
        pytest.skip(f"this machine has no IPv6 loopback: {error}")


def empty(source):
    with contextlib.suppress(BlockingIOError):
        while True:
            source.recv(2048)


class Relay:
    """Stands between one client and a server. Drops and delays packets in both directions."""

    def __init__(self, server, loss=0.0, delay=0.0):
        self.loss, self.delay = loss, delay
        self.answers_to_drop = 0  # of the server's next packets
        self._random = random.Random(1)
        self._front, self._back = loopback_socket(), loopback_socket()
        self._server, self._client = (server.host, server.port), None
        self._held = deque()
        self.address = replace(server, port=self._front.getsockname()[1])

    def change_port(self):
        """What a NAT router does now and then."""
        old, self._back = self._back, loopback_socket()
        old.close()

    def swap_port(self, other):
        """Go on from the socket `other`. Returns the one that is given up, still open."""
        old, self._back = self._back, other
        return old

    def receive(self):
        for side in (self._front, self._back):
            with contextlib.suppress(BlockingIOError, ConnectionError):
                while True:
                    packet, sender = side.recvfrom(2048)
                    if side is self._front:
                        self._client = sender
                    elif self.answers_to_drop:
                        self.answers_to_drop -= 1
                        continue
                    if self._random.random() >= self.loss:
                        due = time.monotonic() + self.delay
                        self._held.append((due, packet, side is self._front))

    def flush(self):
        while self._held and self._held[0][0] <= time.monotonic():
            _, packet, to_server = self._held.popleft()
            if to_server:
                self._back.sendto(packet, self._server)
            else:
                self._front.sendto(packet, self._client)

    def close(self, reason):
        self._front.close()
        self._back.close()


class Rig:
    def __init__(self, folder):
        self.folder = folder
        self.keyring = Keyring(folder / "client")
        self.transports = []
        self.accepted = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for transport in self.transports:
            transport.close("The test is over.")

    def add(self, transport):
        self.transports.append(transport)
        return transport

    def accept(self, link):
        self.accepted.append(Recorder(link))
        return self.accepted[-1]

    def listen(self, host="127.0.0.1", port=0, home="server", accept=None, **options):
        keyring = Keyring(self.folder / home)
        return self.add(QuicListener(accept or self.accept, host, port, keyring, **options))

    def dial(self, address, timeout=HANG):
        client = Recorder()
        client.transport = self.add(QuicConnector(client, address, self.keyring, timeout))
        return client

    def join(self, address):
        """The two ends of a new link, on which the client has spoken."""
        count = len(self.accepted)
        client = self.dial(address)
        self.until(lambda: client.calls)
        assert client.lost is None
        client.link.send_stream(b"hello")
        self.until(lambda: len(self.accepted) > count and self.accepted[-1].stream)
        server = self.accepted[-1]
        server.stream.clear()
        server.calls.clear()
        return client, server

    def step(self):
        for transport in self.transports:
            transport.receive()
            transport.flush()

    def until(self, condition, each_step=lambda: None, pause=0.001):
        deadline = time.monotonic() + HANG
        while not condition():
            assert time.monotonic() < deadline, "the test hangs"
            each_step()
            self.step()
            time.sleep(pause)


def is_empty(listener):
    return not (
        listener._links
        or listener._routes
        or listener._waiting
        or listener._with_news
        or listener._handshake_deadlines
    )
