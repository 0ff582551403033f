"""The client's end: one link, to a server that shows the expected certificate."""

import time

from worldkeep import limits
from worldkeep.net.address import Address
from worldkeep.net.keyring import Keyring, KeyringError
from worldkeep.net.link import Dialer, Outage
from worldkeep.net.quic.connection import Connection, SocketAddress, client_configuration
from worldkeep.net.quic.endpoint import Endpoint
from worldkeep.net.quic.link import QuicLink, State
from worldkeep.net.quic.udp import UdpSocket, resolve


class QuicConnector(Endpoint):
    """Connects to `address`. `dialer` hears `link_opened`, or `link_lost` with the reason.

    Only the constructor blocks, to look the host up, and it raises OSError if that fails. If a
    host's first address refuses, the next is tried on a new socket, which changes `fileno()`.
    """

    def __init__(
        self,
        dialer: Dialer,
        address: Address,
        keyring: Keyring,
        timeout: float = 10.0,
        resolved: list[SocketAddress] | None = None,
    ) -> None:
        super().__init__()
        self._dialer = dialer
        self._address = address
        self._keyring = keyring
        self._timeout = timeout
        self._resolved = resolved or resolve(address.host, address.port)
        self._candidates = list(self._resolved)
        self._deadline = time.monotonic() + timeout
        self._keyed_at = 0.0
        self._expected = address.fingerprint
        try:
            self._expected = self._expected or keyring.pinned(address)
        except KeyringError as error:
            self._prepare()
            self._give_up(str(error))
        else:
            self._dial()

    def again(self) -> "QuicConnector":
        timeout = min(self._timeout, limits.REDIAL_TIMEOUT)
        return QuicConnector(self._dialer, self._address, self._keyring, timeout, self._resolved)

    def onward(self, host: str, port: int, fingerprint: str) -> "QuicConnector":
        address = Address(host or self._peer[0], port, fingerprint)
        timeout = min(self._timeout, limits.REDIAL_TIMEOUT)
        return QuicConnector(self._dialer, address, self._keyring, timeout)

    def _prepare(self) -> None:
        self._peer = self._candidates.pop(0)
        self._socket = UdpSocket(self._peer)
        connection = Connection(configuration=client_configuration(self._expected))
        connection.connect(self._peer, time.monotonic())
        self._link = QuicLink(connection, self._socket, self._peer, routes={})
        self._link.inbox.attach(self._dialer)
        self._links[self._link] = None

    def _dial(self) -> None:
        self._prepare()
        try:
            self._socket.connect(self._peer)
        except OSError as error:
            self._try_next(
                f"Cannot reach {self._address.place}: {error.strerror}. Check your network."
            )

    def _try_next(self, reason: str) -> None:
        if self._candidates:
            self._link.inbox.discard()
            self._forget(self._link)
            self._socket.close()
            self._dial()
        else:
            self._give_up(Outage(reason))

    def _give_up(self, reason: str) -> None:
        """End the handshake without a word to the server: `reason` may name our files."""
        self._link.end(reason)
        self._forget(self._link)
        self._with_news[self._link] = None

    def _read(self) -> None:
        link = self._link
        packets = self._socket.read()
        now = time.monotonic()
        handshaking = link.state is State.HANDSHAKING
        if packets and link in self._links:
            for packet, _ in packets:
                link.feed(packet, self._peer, now)
            self._with_news[link] = None
        if handshaking:
            self._watch_handshake(now)
        if link.state is not State.OPEN or handshaking:
            self._keyed_at = now
        elif now - self._keyed_at >= limits.KEY_LIFETIME:
            self._keyed_at = now
            link.change_keys()

    def _watch_handshake(self, now: float) -> None:
        link, place = self._link, self._address.place
        shown = link.connection.peer_fingerprint
        if shown is not None and self._expected not in (None, shown):
            self._refuse(self._mismatch(shown))
        elif link.state is not State.HANDSHAKING:
            return
        elif self._socket.refused:
            # Believed only during the handshake, as anybody on the network can forge it.
            self._try_next(f"Nobody is listening at {place}. Check that the server is running.")
        elif now >= self._deadline:
            self._give_up(
                Outage(
                    f"No answer from {place} within {self._timeout:g} seconds. Check the address, "
                    "that the server is running, and that no firewall blocks its UDP port."
                )
            )

    def _announce(self, link: QuicLink) -> None:
        shown = link.connection.peer_fingerprint
        if shown is None:
            self._refuse(f"The server at {self._address.place} showed no certificate.")
            return
        try:
            self._expected = self._expected or self._keyring.pin(self._address, shown)
            secret = self._keyring.secret_for(shown)
        except KeyringError as error:
            self._refuse(str(error))
            return
        if shown == self._expected:
            self._dialer.link_opened(link, secret)
        else:  # Another process pinned a different one meanwhile.
            self._refuse(self._mismatch(shown))

    def _refuse(self, reason: str) -> None:
        """Tell the dialer why, and nothing that the server sent. The server is not told why."""
        link = self._link
        link.end("The client gave up.")
        link.flush(time.monotonic())
        link.unannounced = False
        link.inbox.stream.clear()
        link.inbox.datagrams.clear()
        link.inbox.lost = reason
        self._with_news[link] = None

    def _mismatch(self, shown: str) -> str:
        problem = f"The server at {self._address.place} showed the certificate {shown}"
        if self._address.fingerprint is not None:
            return (
                f"{problem}, but the address asks for {self._expected}. Somebody may be posing "
                "as the server. Ask its owner for the current address."
            )
        return (
            f"{problem}, but it had {self._expected} before. Somebody may be posing as the "
            "server. If its owner confirms the new certificate, delete "
            f"{self._keyring.pin_path(self._address)} and connect again."
        )
