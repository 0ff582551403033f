"""One QUIC connection as a `Link`. It never calls a receiver, so all that it catches is qh3's."""

import enum
import logging
import math
import time
from typing import Any

from qh3.quic import events

from worldkeep import limits
from worldkeep._core import Pump
from worldkeep.net.address import join_host_port
from worldkeep.net.link import Outage
from worldkeep.net.quic.connection import Connection, SocketAddress, is_failure
from worldkeep.net.quic.inbox import Inbox
from worldkeep.net.quic.udp import UdpSocket
from worldkeep.net.text import printable

log = logging.getLogger("worldkeep.net")
STREAM_ID = 0


class State(enum.Enum):
    HANDSHAKING = enum.auto()
    OPEN = enum.auto()
    LINGERING = enum.auto()  # Closed by the application; the stream's last bytes are on their way.
    CLOSING = enum.auto()  # Over, but the goodbye may need repeating.
    GONE = enum.auto()


class QuicLink(Pump):
    """`Pump` sends, feeds and flushes an open link natively, and calls this for the rest."""

    # A tick touches every one of them, and a dictionary each would cost trips to memory.
    __slots__ = (
        "_close_reason",
        "_ids",
        "_linger_until",
        "_prod_at",
        "_routes",
        "address",
        "connection",
        "inbox",
        "state",
        "unannounced",
    )

    def __init__(
        self,
        connection: Connection,
        socket: UdpSocket,
        peer: SocketAddress,
        routes: "dict[bytes, QuicLink]",
    ) -> None:
        self.inbox = Inbox()
        super().__init__(
            socket.queue,
            self.inbox.datagrams,
            peer,
            connection.configuration.is_client,
            limits.PACKET_BYTES,
            limits.MAX_DATAGRAM_BYTES,
            limits.MAX_QUEUED_DATAGRAMS,
            limits.MAX_STREAM_BACKLOG_BYTES,
            limits.MAX_FULL_WINDOW,
            limits.ACK_HOLD,
        )
        self.connection = connection
        self.address = join_host_port(*peer[:2])
        self.state = State.HANDSHAKING
        self.unannounced = False  # The handshake is done and the application does not know yet.
        self._routes = routes
        self._ids: set[bytes] = set()
        self._linger_until = self._prod_at = math.inf
        self._close_reason: str | None = None

    def close(self, reason: str) -> None:
        self.inbox.discard()
        self.unannounced = False
        if self.state is State.OPEN:
            self.state, self._open_core = State.LINGERING, None
            self._close_reason = reason
            self._linger_until = time.monotonic() + limits.LINGER
            self.due = 0.0

    def end(self, reason: str) -> None:
        """Stop now. The receiver and the peer hear `reason`, unless there was an earlier one."""
        if self.state in (State.CLOSING, State.GONE):
            return
        self.state, self._open_core = State.CLOSING, None
        self.inbox.lost = self._close_reason = self._close_reason or reason
        self.due = 0.0
        log.debug("The link with %s ended: %s", self.address, self._close_reason)

    def change_keys(self) -> None:
        """Of both directions. The ping sees to it that the peer learns of it soon."""
        try:
            self.connection.request_key_update()
            self.connection.send_ping(0)
        except BaseException as error:
            self._crashed(error)
        self.due = 0.0

    def add_route(self, connection_id: bytes) -> None:
        if self._routes.setdefault(connection_id, self) is self:
            self._ids.add(connection_id)

    def remove_routes(self) -> None:
        while self._ids:
            del self._routes[self._ids.pop()]

    def _feed_unless_open(self, packet: bytes, sender: SocketAddress, now: float) -> None:
        self.connection.receive_datagram(packet, sender, now)
        self._take_events()
        if self.state is State.OPEN and self.connection.configuration.is_client:
            # Behind the stream, TLS's last message could wait for ever for qh3's window to open.
            self._transmit(self.connection.core, now)

    def _flush_unless_open(self, now: float) -> float:
        """Returns when it is due again."""
        connection = self.connection
        timer = connection.get_timer()
        if timer is not None and timer <= now and not connection.awaits_rest_of_hello:
            connection.handle_timer(now)
            self._take_events()
        if self.state is State.HANDSHAKING:
            self._prod_if_silent(now)
        core = connection.core
        if self.state not in (State.CLOSING, State.GONE):
            self._hand_over(core, now)
        if self.state is State.LINGERING and (
            now >= self._linger_until or not (self._unsent or core.bytes_in_flight)
        ):
            self.end("")
        if self.state is State.CLOSING:
            connection.hang_up(self._close_reason or "")
            self._transmit(core, now)
            if not connection.saying_goodbye:
                self.state = State.GONE
        timer = connection.get_timer()
        due = math.inf if timer is None else timer
        if self.state is State.HANDSHAKING:
            return min(due, self._prod_at)
        return min(due, self._linger_until) if self.state is State.LINGERING else due

    def _prod_if_silent(self, now: float) -> None:
        if not self.connection.only_waits:
            self._prod_at = math.inf
        elif now >= self._prod_at:
            self._prod_at = math.inf
            self.connection.prod()
        else:
            self._prod_at = min(self._prod_at, now + limits.HANDSHAKE_SILENCE)

    def _take_core_event(self, event: tuple[Any, ...]) -> None:
        if event[0] == "stream_data":
            self._take_stream(*event[1:])
        else:
            self.connection.digest(event)
            self._take_events()

    def _take_events(self) -> None:
        while (event := self.connection.next_event()) is not None:
            if isinstance(event, events.DatagramFrameReceived):
                if self.state is State.OPEN:
                    self.inbox.datagrams.append(event.data)
            elif isinstance(event, events.StreamDataReceived):
                self._take_stream(event.stream_id, event.data, event.end_stream)
            elif isinstance(event, events.StreamReset | events.StopSendingReceived):
                self._fault("The stream was reset.")
            elif isinstance(event, events.ConnectionIdIssued):
                self.add_route(event.connection_id)
            elif isinstance(event, events.ConnectionIdRetired):
                if event.connection_id in self._ids:
                    self._ids.remove(event.connection_id)
                    del self._routes[event.connection_id]
            elif isinstance(event, events.HandshakeCompleted) and self.state is State.HANDSHAKING:
                self.state, self._open_core = State.OPEN, self.connection.core
                self.unannounced = True
        if (reason := self.connection.end_reason()) is not None:
            self.end(reason)

    def _take_stream(self, stream_id: int, data: bytes, is_last: bool) -> None:
        if stream_id != STREAM_ID:
            self._fault(f"Data came on stream {stream_id}; only stream {STREAM_ID} is used.")
            return
        self._stream_is_open = True
        if data and self.state is State.OPEN:
            self.inbox.stream.append(data)
        if is_last:
            self._fault("The stream was finished while the connection was open.")

    def _fault(self, reason: str) -> None:
        if self.state is State.OPEN:
            log.warning("Dropping %s. %s", self.address, reason)
        self.end(reason)

    def _crashed(self, error: BaseException) -> None:
        if not is_failure(error):
            raise error
        reason = Outage(f"The connection failed: {printable(str(error)) or type(error).__name__}")
        self.due = 0.0
        if self.state is State.CLOSING:
            self.state = State.GONE  # Not even the goodbye works.
        # Anybody can start a handshake, and so must not be able to fill the log.
        level = logging.WARNING if self.state is State.OPEN else logging.DEBUG
        log.log(level, "Dropping %s. %s", self.address, reason)
        self.end(reason)
