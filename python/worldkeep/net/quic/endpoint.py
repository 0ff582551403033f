"""What the listener and the connector share: one socket and the links on it."""

import time
from abc import ABC, abstractmethod

from worldkeep._core import feed_links, flush_links
from worldkeep.net.quic.connection import CONNECTION_ID_BYTES, SocketAddress
from worldkeep.net.quic.link import QuicLink, State
from worldkeep.net.quic.udp import UdpSocket

# A packet's connection id and its sender.
Origin = tuple[bytes, SocketAddress]


class Endpoint(ABC):
    """A `Transport`. Receivers are called from `receive` only, and may call any method."""

    _socket: UdpSocket

    def __init__(self) -> None:
        # Dictionaries serve as ordered sets.
        self._links: dict[QuicLink, None] = {}
        self._with_news: dict[QuicLink, None] = {}
        self._routes: dict[bytes, QuicLink] = {}
        self._closed = False

    def fileno(self) -> int:
        """The socket, to wait on. QUIC's timers need `flush` even when nothing arrives."""
        return self._socket.fileno()

    def receive(self) -> None:
        if not self._closed:
            self._read()
            self._deliver()

    def flush(self) -> None:
        socket = self._socket
        for link in flush_links(self._links, socket.queue, socket.send_queue, time.monotonic()):
            if link.inbox.lost is not None:
                self._with_news[link] = None
                if link.state is State.GONE:
                    self._forget(link)
        socket.send_queue()

    def close(self, reason: str) -> None:
        if self._closed:
            return
        self.flush()
        self._closed = True
        now = time.monotonic()
        for link in [*self._links, *self._with_news]:
            link.close(reason)
        for link in list(self._links):
            link.end(reason)
            link.flush(now)
            self._forget(link)
        self._with_news.clear()
        self._socket.close()

    def _route_packets(self) -> dict[Origin, list[bytes]]:
        """Feed the links their packets, by connection id. Returns those that belong to none."""
        packets = self._socket.read()
        strays: dict[Origin, list[bytes]] = {}
        for connection_id, sender, packet in feed_links(
            packets, self._routes, CONNECTION_ID_BYTES, self._with_news, time.monotonic()
        ):
            strays.setdefault((connection_id, sender), []).append(packet)
        return strays

    def _deliver(self) -> None:
        for link in list(self._with_news):
            self._with_news.pop(link, None)
            try:
                if link.unannounced:
                    link.unannounced = False
                    self._announce(link)
                link.inbox.deliver()
            except BaseException:
                # The rest comes next time, after the other links have had their turn.
                self._with_news[link] = None
                raise

    def _forget(self, link: QuicLink) -> None:
        link.remove_routes()
        self._links.pop(link, None)

    @abstractmethod
    def _read(self) -> None:
        """Feed the socket's packets to their links, and add those to `_with_news`."""

    @abstractmethod
    def _announce(self, link: QuicLink) -> None:
        """Tell the application of a link whose handshake has completed."""
