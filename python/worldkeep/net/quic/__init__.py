"""Links over QUIC, on non-blocking sockets that the caller's loop polls."""

from worldkeep.net.quic.connector import QuicConnector
from worldkeep.net.quic.listener import QuicListener, wait_until

__all__ = ["QuicConnector", "QuicListener", "wait_until"]
