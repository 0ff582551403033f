"""The server's end: many links on one socket, told apart by connection id."""

import logging
import math
import time
from itertools import islice

from worldkeep import limits
from worldkeep.net.address import Address, is_local, join_host_port, network_of
from worldkeep.net.keyring import Keyring
from worldkeep.net.link import Acceptor, Outage
from worldkeep.net.quic.connection import Connection, server_configuration
from worldkeep.net.quic.endpoint import Endpoint, Origin
from worldkeep.net.quic.link import QuicLink, State
from worldkeep.net.quic.retry import Retries
from worldkeep.net.quic.udp import UdpSocket, resolve

log = logging.getLogger("worldkeep.net")

_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class QuicListener(Endpoint):
    """Listens on `host` and `port`, and calls `accept` for each completed handshake.

    Port 0 picks a free port. `address` is what a client on this machine connects to. `rate` is how
    often in a second `receive` will be called, each time for its share of `starts_per_second`
    handshakes. Each costs about half a millisecond.
    """

    def __init__(
        self,
        accept: Acceptor,
        host: str,
        port: int,
        keyring: Keyring,
        rate: float = 30,
        starts_per_second: int = limits.Limits.joins_per_second,
    ) -> None:
        super().__init__()
        if not 0 <= port <= 65535:
            raise ValueError(f"Port {port} is out of range. Use 1 to 65535, or 0 for a free one.")
        identity = keyring.server_identity()
        self._accept = accept
        self._configuration = server_configuration(identity)
        self._starts_per_receive = math.ceil(starts_per_second / rate)
        self._waiting: dict[Origin, list[bytes]] = {}
        self._handshake_deadlines: dict[QuicLink, float] = {}
        self._retries = Retries()
        # The networks of those that were screened, while they wait and then while they shake hands.
        self._proven: dict[Origin | QuicLink, str] = {}
        wanted = resolve(host or "0.0.0.0", port)[0]
        self._socket = UdpSocket(wanted)
        bound = self._socket.bind(wanted)
        self.address = Address(
            _LOOPBACK_OF.get(bound[0]) or bound[0], bound[1], identity.fingerprint
        )

    def close(self, reason: str) -> None:
        super().close(reason)
        self._waiting.clear()

    @property
    def is_cramped(self) -> bool:
        """Whether the system gave the socket so small a buffer that `collect` is needed."""
        return self._socket.is_cramped

    def collect(self) -> None:
        """Take packets out of the socket, for the next `receive`."""
        if not self._closed:
            self._socket.collect()

    def traffic(self) -> dict[str, int]:
        """Since it began to listen. Down is towards the clients."""
        down, up = self._socket.sent, self._socket.received
        return {
            "packets_down": down.packets,
            "packets_up": up.packets,
            "bytes_down": down.size,
            "bytes_up": up.size,
        }

    def _read(self) -> None:
        strays, now = self._route_packets(), time.monotonic()
        for origin, packets in strays.items():
            self._queue_handshake(origin, packets, now)
        self._expire_handshakes(now)
        for origin in list(islice(self._waiting, self._starts_per_receive)):
            self._start_handshake(origin, self._waiting.pop(origin), now)

    def _queue_handshake(self, origin: Origin, packets: list[bytes], now: float) -> None:
        initials = [packet for packet in packets if _is_initial(packet)]
        count = len(self._waiting) + len(self._handshake_deadlines)
        if not initials:
            log.debug("Ignoring packets from %s that belong to no connection.", origin[1])
        elif origin not in self._waiting and count >= limits.MAX_HANDSHAKES:
            log.debug("Ignoring %s: %d handshakes are in progress.", origin[1], count)
        elif (
            origin in self._waiting
            or count < limits.HANDSHAKES_BEFORE_RETRY
            or self._screen(origin, initials[0], now)
        ):
            queued = self._waiting.setdefault(origin, [])
            queued += initials[: limits.MAX_PACKETS_PER_WAITING_HANDSHAKE - len(queued)]

    def _screen(self, origin: Origin, initial: bytes, now: float) -> bool:
        """Whether a busy server takes this handshake on. Forged senders never get that far."""
        network = network_of(join_host_port(*origin[1][:2]))
        if is_local(network):
            return True
        if self._retries.first_id(origin, initial, now) is None:
            if challenge := self._retries.challenge(origin, initial, now):
                self._socket.queue.append((challenge, origin[1]))
            return False
        if (
            sum(one == network for one in self._proven.values())
            >= limits.MAX_PROVEN_HANDSHAKES_PER_ADDRESS
        ):
            log.debug("Ignoring %s: its address has its share of the handshakes.", origin[1])
            return False
        self._proven[origin] = network
        return True

    def _start_handshake(self, origin: Origin, packets: list[bytes], now: float) -> None:
        connection_id, sender = origin
        network = self._proven.pop(origin, None)
        if connection_id in self._routes:  # The same client, queued under two addresses.
            return
        first_id = self._retries.first_id(origin, packets[0], now)
        connection = Connection(
            configuration=self._configuration,
            original_destination_connection_id=first_id or connection_id,
            retry_source_connection_id=connection_id if first_id else None,
        )
        link = QuicLink(connection, self._socket, sender, self._routes)
        for packet in packets:
            link.feed(packet, sender, now)
        if not connection.authenticated:
            log.debug("Ignoring packets from %s that cannot be decrypted.", sender)
            link.remove_routes()
            return
        link.add_route(connection_id)
        link.add_route(connection.host_cid)
        self._links[link] = None
        self._handshake_deadlines[link] = now + limits.HANDSHAKE_TIMEOUT
        if network is not None:
            self._proven[link] = network

    def _expire_handshakes(self, now: float) -> None:
        for link, deadline in list(self._handshake_deadlines.items()):
            if link.state is State.HANDSHAKING and now >= deadline:
                link.end(Outage("The handshake took too long."))
                link.flush(now)
                self._forget(link)

    def _announce(self, link: QuicLink) -> None:
        self._handshake_deadlines.pop(link, None)
        self._proven.pop(link, None)
        try:
            receiver = self._accept(link)
        except BaseException:
            link.close("The server failed to accept the connection.")
            raise
        link.inbox.attach(receiver)

    def _forget(self, link: QuicLink) -> None:
        super()._forget(link)
        self._proven.pop(link, None)
        self._handshake_deadlines.pop(link, None)


def wait_until(due: float, listeners: list[QuicListener]) -> None:
    """Sleep, but see to it that no socket overflows meanwhile."""
    cramped = [listener for listener in listeners if listener.is_cramped]
    while cramped and due - time.monotonic() > limits.COLLECT_EVERY:
        time.sleep(limits.COLLECT_EVERY)
        for listener in cramped:
            listener.collect()
    time.sleep(max(0.0, due - time.monotonic()))


def _is_initial(packet: bytes) -> bool:
    """Whether this could open a QUIC version 1 connection (RFC 9000, 14.1 and 17.2.2)."""
    return (
        len(packet) >= 1200
        and packet[0] & 0xF0 == 0xC0
        and packet[1:5] == b"\0\0\0\1"
        and 8 <= packet[5] <= 20
    )
