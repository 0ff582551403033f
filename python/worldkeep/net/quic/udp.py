"""A non-blocking UDP socket, on which a failure to send is just a lost packet."""

import contextlib
import errno
import logging
import os
import socket
import sys
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from worldkeep import limits
from worldkeep.net.address import join_host_port
from worldkeep.net.quic.connection import SocketAddress

if sys.platform == "linux":
    from worldkeep._core import ReturnPaths, receive_packets, send_packets

log = logging.getLogger("worldkeep.net")

BATCHES = sys.platform == "linux"  # Whether one system call moves many packets.
# Larger than any packet that our peers send; a longer one is cut and fails to decrypt.
_READ_BYTES = 2048
_MIN_BUFFER_BYTES = 256 << 10
EVERY_ADDRESS = ("0.0.0.0", "::")
_IP_PKTINFO = 8  # Linux's, which the socket module has only from Python 3.12.
# Windows reports a closed port as a reset.
_REFUSALS = (errno.ECONNREFUSED, errno.ECONNRESET)


def resolve(host: str, port: int) -> list[SocketAddress]:
    """The addresses of `host`, IPv4 first, so that both ends agree on what localhost is."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise OSError(
            f"Cannot find the host {host!r} ({error}). Check its spelling and your network."
        ) from error
    return sorted(dict.fromkeys(entry[4] for entry in found), key=len)


@dataclass
class Tally:
    packets: int = 0
    size: int = 0  # Bytes, without the headers of UDP and IP.

    def add(self, packets: list[Any]) -> None:
        self.packets += len(packets)
        self.size += sum(map(len, map(itemgetter(0), packets)))


class UdpSocket:
    def __init__(self, address: SocketAddress) -> None:
        """Open a socket of the family of `address`."""
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._connected = False
        self._paths: ReturnPaths | None = None
        self.refused = False  # Whether the network has said that the peer's port is closed.
        # For `send_queue`: tuples that start with a packet and its destination.
        self.queue: list[tuple[Any, ...]] = []
        self.sent, self.received = Tally(), Tally()
        self._arrived: list[tuple[bytes, SocketAddress]] = []
        self._enlarge(socket.SO_RCVBUF)
        # Whether a large crowd's packets could overflow it within a tick.
        self.is_cramped = (
            self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) < limits.ROOMY_BUFFER_BYTES
        )
        self._enlarge(socket.SO_SNDBUF)
        if family == socket.AF_INET6:
            with contextlib.suppress(OSError):  # Lets "::" serve IPv4 too.
                self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)

    def bind(self, address: SocketAddress) -> SocketAddress:
        """Returns the address that was really bound."""
        try:
            self._socket.bind(address)
        except OSError as error:
            self.close()
            if error.errno == errno.EADDRINUSE:
                advice = "the port is in use. Stop the other server, or choose another port"
            else:
                advice = f"{error.strerror}. Use an address of this machine and a port above 1023"
            place = join_host_port(*address[:2])
            raise OSError(error.errno, f"Cannot listen on {place}: {advice}.") from error
        bound: SocketAddress = self._socket.getsockname()
        if BATCHES and bound[0] in EVERY_ADDRESS:
            self._answer_from_where_dialled()
        return bound

    def connect(self, address: SocketAddress) -> None:
        """Hear only `address`, and learn of it when nobody listens there."""
        self._socket.connect(address)
        self._connected = True

    def collect(self) -> None:
        """Make room in the system's buffer. The next `read` returns what this takes out."""
        most = limits.MAX_PACKETS_PER_RECEIVE - len(self._arrived)
        if BATCHES:
            self._note(receive_packets(self._socket.fileno(), most, self._arrived, self._paths))
            return
        for _ in range(most):
            try:
                self._arrived.append(self._socket.recvfrom(_READ_BYTES))
            except BlockingIOError:
                break
            except OSError as error:  # About an earlier send; packets may wait behind it.
                self._note([error.errno or 0])

    def read(self) -> list[tuple[bytes, SocketAddress]]:
        self.collect()
        packets, self._arrived = self._arrived, []
        self.received.add(packets)
        return packets

    def send_queue(self) -> None:
        if not self.queue:
            return
        packets = self.queue.copy()
        self.queue.clear()  # Links hold the list.
        self.sent.add(packets)
        if BATCHES:
            self._note(send_packets(self._socket.fileno(), packets, self._connected, self._paths))
            return
        for packet in packets:
            try:
                if self._connected:
                    self._socket.send(packet[0])
                else:
                    self._socket.sendto(packet[0], packet[1])
            except OSError as error:
                self._note([error.errno or 0])

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self.send_queue()
        self._socket.close()

    def _answer_from_where_dialled(self) -> None:
        if self._socket.family == socket.AF_INET6:
            self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
        else:
            self._socket.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
        self._paths = ReturnPaths(limits.MOST_RETURN_PATHS)

    def _note(self, errors: list[int]) -> None:
        for error in errors:
            self.refused |= error in _REFUSALS
            log.debug("A UDP packet was lost: %s", os.strerror(error))

    def _enlarge(self, option: int) -> None:
        # Linux trims a size that is too large; macOS refuses it.
        size = limits.SOCKET_BUFFER_BYTES
        while size >= _MIN_BUFFER_BYTES:
            with contextlib.suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, option, size)
                return
            size //= 2
