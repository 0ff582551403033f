"""qh3's connection, set up for games. The only module that touches qh3's private attributes."""

import logging
import ssl
from hashlib import sha256
from typing import Any, cast

from qh3 import tls
from qh3._hazmat import QuicConnectionCore
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection

from worldkeep import limits
from worldkeep.net.keyring import ServerIdentity
from worldkeep.net.link import Outage, Restart
from worldkeep.net.text import printable

SocketAddress = tuple[Any, ...]
# What qh3's Python class wraps. An open link calls it directly, at a fraction of the cost.
Core = QuicConnectionCore

ALPN = "worldkeep"
CONNECTION_ID_BYTES = 8
_DATAGRAM_FRAME_HEADER_BYTES = 3
_CLOSE_CODES: dict[type[str], int] = {Outage: 1, Restart: 2}  # 0 is a goodbye
_KINDS_OF_REASON = {code: kind for kind, code in _CLOSE_CODES.items()}


def _is_not_about_a_close(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(("Native peer close", "Native protocol error"))


# qh3 warns of every close, even a normal one. Links report these themselves.
logging.getLogger("quic").addFilter(_is_not_about_a_close)


def server_configuration(identity: ServerIdentity) -> QuicConfiguration:
    configuration = _configuration(is_client=False)
    configuration.load_cert_chain(identity.certificate_pem, identity.key_pem)
    return configuration


def client_configuration(fingerprint: str | None) -> QuicConfiguration:
    configuration = _configuration(is_client=True)
    # No authority signs the certificate. qh3 still checks that the server holds its key.
    configuration.verify_mode = ssl.CERT_NONE
    configuration.assert_fingerprint = fingerprint
    return configuration


def _configuration(*, is_client: bool) -> QuicConfiguration:
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=[ALPN],
        connection_id_length=CONNECTION_ID_BYTES,
        idle_timeout=limits.IDLE_TIMEOUT,
        initial_rtt=0.1,  # A lost first packet costs three times this.
        max_data=limits.STREAM_WINDOW_BYTES,
        max_stream_data=limits.STREAM_WINDOW_BYTES,
        max_datagram_size=limits.PACKET_BYTES,
        probe_datagram_size=False,
        max_datagram_frame_size=limits.MAX_DATAGRAM_BYTES + _DATAGRAM_FRAME_HEADER_BYTES,
    )


def is_failure(error: BaseException) -> bool:
    """Whether qh3 failed, as opposed to Ctrl-C. A Rust panic is not an `Exception`."""
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


class _WithEvent:
    """A core with an event put back."""

    def __init__(self, core: Core, event: tuple[Any, ...]) -> None:
        self._core = core
        self._events = [event]

    def next_event(self) -> tuple[Any, ...] | None:
        return self._events.pop() if self._events else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._core, name)


class Connection(QuicConnection):
    @property
    def core(self) -> Core:
        """Until the handshake is done, qh3 may replace it."""
        return self._require_core()

    def digest(self, event: tuple[Any, ...]) -> None:
        """Have qh3 act on an event that was taken from the core."""
        core = self.core
        self._core = cast(Core, _WithEvent(core, event))
        try:
            self._drain_core()
        finally:
            self._core = core

    @property
    def authenticated(self) -> bool:
        """Whether any packet could be decrypted."""
        return self._core is not None and self._core.received_authenticated_packet

    @property
    def awaits_rest_of_hello(self) -> bool:
        """Whether this server has only a part of TLS's first message, which takes two packets.
        qh3 must not see its timer then: it would send a probe, with a key that it lacks."""
        return (
            not self._is_client
            and self._close_event is None
            and (self._tls is None or self._tls.tls.key_schedule is None)
        )

    @property
    def only_waits(self) -> bool:
        """Whether this client has not finished its handshake, and yet has nothing to repeat."""
        if not self._is_client or self._handshake_complete or self._close_event is not None:
            return False
        timer = self.core.get_timer()
        return timer is not None and timer[0] == "idle"

    def prod(self) -> None:
        """The probe of RFC 9002, 6.2.2.1, which qh3 lacks: the server may be waiting for bytes that
        allow it to send more. qh3 cannot ping yet, so it is the first byte of a TLS message."""
        assert self.tls is not None
        if self.tls.state is tls.State.CLIENT_EXPECT_SERVER_HELLO:
            epoch, kind = tls.Epoch.INITIAL, tls.HandshakeType.CLIENT_HELLO
        else:
            epoch, kind = tls.Epoch.HANDSHAKE, tls.HandshakeType.FINISHED
        self.core.send_crypto(int(epoch), 0, bytes([kind]))

    @property
    def saying_goodbye(self) -> bool:
        """Whether we closed, and still repeat that to a peer that goes on sending."""
        return self._core is not None and self._core.state == "closing"

    @property
    def peer_fingerprint(self) -> str | None:
        certificate = self.get_peercert()
        return None if certificate is None else sha256(certificate.public_bytes()).hexdigest()

    def end_reason(self) -> str | None:
        """Why the connection ended. qh3's own event comes only after the draining period."""
        end = self._close_event
        if end is None:
            return None
        phrase = printable(end.reason_phrase)
        if end.frame_type is None:
            kind = _KINDS_OF_REASON.get(end.error_code, str)
            return kind(phrase or "The other end closed the connection.")
        if phrase == "Idle timeout":
            return Outage(f"The other end was silent for {limits.IDLE_TIMEOUT:g} seconds.")
        return Outage(
            f"The connection failed with QUIC error {end.error_code:#x}: {phrase or 'no reason'}"
        )

    def hang_up(self, reason: str) -> None:
        fitted = reason.encode(errors="replace")[: limits.MAX_REASON_BYTES]
        self.close(_CLOSE_CODES.get(type(reason), 0), reason_phrase=fitted.decode(errors="ignore"))
