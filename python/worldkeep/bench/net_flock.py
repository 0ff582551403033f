"""Clients that cost little: real QUIC, input and commands, but they only acknowledge updates."""

import hashlib
import time

from worldkeep._core import Acknowledger, sample_input
from worldkeep.bench.figures import CheckFailed
from worldkeep.bench.net_game import Habits
from worldkeep.limits import LARGEST_SERVER_MESSAGE
from worldkeep.net import messages
from worldkeep.net.address import Address
from worldkeep.net.link import Link
from worldkeep.net.quic.connection import Connection, client_configuration
from worldkeep.net.quic.endpoint import Endpoint
from worldkeep.net.quic.link import QuicLink
from worldkeep.net.quic.udp import UdpSocket, resolve
from worldkeep.world.catalog import Catalog


class LightClient:
    def __init__(self, name: str, catalog: Catalog, link: Link) -> None:
        self.name = name
        self.updates = 0
        self.acknowledger: Acknowledger | None = None  # once it has entered
        self._catalog = catalog
        self._link = link
        self._habits = Habits(name)
        self._reader = messages.MessageReader(LARGEST_SERVER_MESSAGE)
        self._visit = self._calls = 0
        self._cast = catalog.command_number("cast")
        arguments = catalog.commands[self._cast].arguments
        self._cost = arguments.pack(arguments.bind([7], {}))

    def greet(self) -> None:
        game, secret = self._catalog.game.name, hashlib.sha256(self.name.encode()).digest()
        hello = messages.Hello(
            messages.PROTOCOL, game, self._catalog.digest, self.name, secret, "", "{}"
        )
        self._link.send_stream(hello.encode())

    def play(self) -> None:
        """Once a tick."""
        if self.acknowledger is None:
            return
        if self._habits.advance():
            self._calls += 1
            call = messages.Call(self._calls, self._visit, self._cast, self._cost)
            self._link.send_stream(call.encode())
        sample_input(self.acknowledger, *self._habits.direction)
        for report in self.acknowledger.take_reports():
            self._link.send_datagram(report)

    def stream_received(self, data: bytes) -> None:
        for message in self._reader.read(data):
            if isinstance(message, messages.Frame) and self.acknowledger is not None:
                self.acknowledger.saw_frame(message.tick)
            elif isinstance(message, messages.Prepare):
                self._link.send_stream(messages.Ready(message.visit).encode())
            elif isinstance(message, messages.EnterMap):
                self._visit = message.visit
                self.acknowledger = Acknowledger(message.visit, message.tick)
            elif not isinstance(message, messages.Progress):
                raise CheckFailed(f"{self.name} was sent {message!r:.200}")

    def datagram_received(self, data: bytes) -> None:
        if self.acknowledger is not None:
            self.acknowledger.saw_datagram(data)
            self.updates += 1

    def link_lost(self, reason: str) -> None:
        raise CheckFailed(f"{self.name} was dropped: {reason.rstrip('.')}")


class Flock(Endpoint):
    """Each client has a connection of its own. They share a socket, to batch their system calls."""

    def __init__(self, names: list[str], catalog: Catalog, address: Address) -> None:
        super().__init__()
        self.clients: dict[QuicLink, LightClient] = {}
        peer = resolve(address.host, address.port)[0]
        self._socket = UdpSocket(peer)
        self._socket.connect(peer)
        for name in names:
            connection = Connection(configuration=client_configuration(address.fingerprint))
            connection.connect(peer, time.monotonic())
            link = QuicLink(connection, self._socket, peer, self._routes)
            link.add_route(connection.host_cid)
            self._links[link] = None
            self.clients[link] = LightClient(name, catalog, link)
            link.inbox.attach(self.clients[link])

    def play(self) -> None:
        self.receive()
        for client in self.clients.values():
            client.play()
        self.flush()

    def _read(self) -> None:
        self._route_packets()

    def _announce(self, link: QuicLink) -> None:
        self.clients[link].greet()
