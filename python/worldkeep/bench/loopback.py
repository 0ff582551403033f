"""Clients in memory that answer a fixed number of ticks late."""

import hashlib
import random
from collections import deque

from worldkeep._core import Acknowledger
from worldkeep.limits import LARGEST_SERVER_MESSAGE
from worldkeep.net.messages import (
    PROTOCOL,
    EnterMap,
    Frame,
    Ground,
    Hello,
    MessageReader,
    Prepare,
    Ready,
)
from worldkeep.server import Server
from worldkeep.world.mirror import Mirror
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.operations import Op


class LoopbackClient:
    """It is also the server's link to it. Unless it decodes, it only acknowledges."""

    address = "memory"

    def __init__(self, server: Server, name: str, *, decodes: bool, lateness: int) -> None:
        self.name = name
        self.bytes_received = self.largest_datagram = 0
        self.missed_some = False  # of the last tick's messages
        self.loss = 0.0  # of packets, each way
        self.digest: hashlib.blake2b | None = None  # of all that it is sent
        self._random = random.Random(name)
        self._lateness = lateness
        self._stalled = 0  # ticks until what the stream has lost is sent again
        self._server = server
        self._decodes = decodes
        self._is_done = False
        self._reader = MessageReader(LARGEST_SERVER_MESSAGE)
        self._stream: list[bytes] = []
        self._datagrams: list[bytes] = []
        self._reports: deque[list[bytes]] = deque([[]] * lateness)
        self._mirror: Mirror | None = None
        self._acknowledger: Acknowledger | None = None
        self._session = server._lobby.accept(self)
        catalog, secret = server._realm.catalog, hashlib.sha256(name.encode()).digest()
        hello = Hello(PROTOCOL, server.game.name, catalog.digest, name, secret, "", "{}")
        self._session.stream_received(hello.encode())

    def send_stream(self, data: bytes) -> None:
        self._count(data)
        if not self._stalled and self._is_lost():
            self._stalled = self._lateness + 1
        self._stream.append(data)

    def send_datagram(self, data: bytes) -> None:
        self._count(data)
        self.largest_datagram = max(self.largest_datagram, len(data))
        self._datagrams.append(data)

    def close(self, reason: str) -> None:
        if not self._is_done:
            raise RuntimeError(f"The server dropped {self.name}: {reason}.")

    def expect_closing(self) -> None:
        self._is_done = True

    def update(self) -> None:
        """Once after each tick."""
        for data in self._arrivals():
            for message in self._reader.read(data):
                if isinstance(message, Prepare):
                    self._session.stream_received(Ready(message.visit).encode())
                elif isinstance(message, Ground):
                    self._confirm_offers()
                elif isinstance(message, EnterMap):
                    self._enter(message)
                elif isinstance(message, Frame):
                    self._take_frame(message)
        arrived = [data for data in self._datagrams if not self._is_lost()]
        self.missed_some = bool(self._stream) or len(arrived) < len(self._datagrams)
        for data in arrived:
            if self._mirror:
                self._mirror._replica.apply_datagram(data)
            elif self._acknowledger:
                self._acknowledger.saw_datagram(data)
        self._datagrams.clear()

        reporter = self._mirror._replica if self._mirror else self._acknowledger
        self._reports.append(reporter.take_reports() if reporter else [])
        for report in self._reports.popleft():
            if not self._is_lost():
                self._session.datagram_received(report)

    def entities_in_view(self) -> int:
        """Those with a position."""
        key = self._session.key
        return self._server._lobby.players[key].map._replicator.near_count(key)

    def has_been_sent_all(self) -> bool:
        key = self._session.key
        replicator = self._server._lobby.players[key].map._replicator
        return replicator.has_sent(key, replicator.tick())

    def difference(self) -> str | None:
        """From what the server has now."""
        if self._mirror is None:
            return "it decodes nothing"
        player = self._server._lobby.players[self._session.key]
        return player.map._replicator.audit(self._session.key, self._mirror._replica)

    def _count(self, data: bytes) -> None:
        self.bytes_received += len(data)
        if self.digest is not None:
            self.digest.update(data)

    def _is_lost(self) -> bool:
        return self.loss > 0 and self._random.random() < self.loss

    def _arrivals(self) -> list[bytes]:
        if self._stalled:
            self._stalled -= 1
            return []
        arrived, self._stream = self._stream, []
        return arrived

    def _confirm_offers(self) -> None:
        """With the server's own hashes, so that no client's generator is in the measurement."""
        for ground in filter(None, (self._session.ground, self._session.next_ground)):
            answers = bytearray()
            for ticket, offer in ground._unanswered.items():
                assert offer.patch.blueprint is not None
                operations.write(answers, Op.BUILT, ticket, 1, *offer.patch.blueprint.hashes)
            self._session.stream_received(Ground(ground.visit, bytes(answers)).encode())

    def _enter(self, message: EnterMap) -> None:
        if self._decodes:
            catalog = self._server._realm.catalog
            self._mirror = Mirror(catalog, ("", None), message.visit, message.tick)
        else:
            self._acknowledger = Acknowledger(message.visit, message.tick)

    def _take_frame(self, frame: Frame) -> None:
        if self._mirror:
            self._mirror._replica.apply_frame(frame.tick, frame.operations)
            self._mirror._replica.finish_frame()
        elif self._acknowledger:
            self._acknowledger.saw_frame(frame.tick)
