"""What the server and the client need from a transport. QUIC and `Sim` both provide it."""

from collections.abc import Callable
from typing import Protocol


class Outage(str):
    """The reason for ending a link, if nobody meant to part. It reaches the other end as such."""


class Restart(Outage):
    """The server has closed, and means to be back."""


class Link(Protocol):
    """One end of a connection: a reliable stream, and datagrams beside it."""

    @property
    def address(self) -> str:
        """The other end, for logs."""

    def send_stream(self, data: bytes) -> None: ...

    def send_datagram(self, data: bytes) -> None: ...

    def close(self, reason: str) -> None:
        """Hang up, after a short try at delivering what the stream holds.

        The receiver at this end hears nothing more, and later sends are ignored.
        """


class Receiver(Protocol):
    """The state machine at one end of a link."""

    def stream_received(self, data: bytes) -> None:
        """The next bytes of the stream, cut anywhere."""

    def datagram_received(self, data: bytes) -> None: ...

    def link_lost(self, reason: str) -> None:
        """The other end or the network ended the link, maybe by an `Outage`. Nothing follows."""


class Dialer(Receiver, Protocol):
    """The receiver that asked for the link."""

    def link_opened(self, link: Link, secret: bytes) -> None:
        """The server has proved who it is. `secret` is what identifies us to that server."""


Acceptor = Callable[[Link], Receiver]


class Transport(Protocol):
    """Moves the bytes of some links. No method blocks."""

    def receive(self) -> None:
        """Hand what has arrived to the receivers."""

    def flush(self) -> None:
        """Send what the links hold."""

    def close(self, reason: str) -> None:
        """End every link now, and release the socket."""


class Connector(Transport, Protocol):
    """A client's transport, with one link."""

    def again(self) -> "Connector":
        """Dial the same server for the same dialer, without blocking. Raises OSError."""

    def onward(self, host: str, port: int, fingerprint: str) -> "Connector":
        """The same for a server that this one has named. With no host, it is at this one's."""
