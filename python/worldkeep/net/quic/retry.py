"""QUIC's Retry (RFC 9000, 8.1.2): a client proves that it receives at the address it claims."""

import hmac
import secrets
import struct

from qh3.quic.packet import encode_quic_retry

from worldkeep import limits
from worldkeep.net.quic.connection import CONNECTION_ID_BYTES
from worldkeep.net.quic.endpoint import Origin

_EXPIRY = struct.Struct("<d")
_SEAL_BYTES = 16
_LONGEST_ID = 20


class Retries:
    """It keeps nothing for a client. qh3's own tokens would cost an RSA decryption each."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)

    def challenge(self, origin: Origin, initial: bytes, now: float) -> bytes | None:
        """The packet that answers a first packet, unless that is malformed."""
        first_id, sender = origin
        client_id, _ = _client_id_and_token(initial)
        if len(client_id) > _LONGEST_ID:
            return None
        next_id = secrets.token_bytes(CONNECTION_ID_BYTES)
        claim = _EXPIRY.pack(now + limits.HANDSHAKE_TIMEOUT) + first_id
        token = self._seal((next_id, sender), claim) + claim
        return encode_quic_retry(1, next_id, client_id, first_id, token)

    def first_id(self, origin: Origin, initial: bytes, now: float) -> bytes | None:
        """The connection id that was dialled first, if this packet answers our challenge."""
        _, token = _client_id_and_token(initial)
        seal, claim = token[:_SEAL_BYTES], token[_SEAL_BYTES:]
        if not hmac.compare_digest(seal, self._seal(origin, claim)):
            return None
        return claim[_EXPIRY.size :] if now <= _EXPIRY.unpack_from(claim)[0] else None

    def _seal(self, origin: Origin, claim: bytes) -> bytes:
        return hmac.digest(self._key, repr((origin, claim)).encode(), "sha256")[:_SEAL_BYTES]


def _client_id_and_token(initial: bytes) -> tuple[bytes, bytes]:
    """Our tokens are under 64 bytes, so their length takes one. Others are misread, and fail."""
    id_at = 7 + initial[5]
    token_at = id_at + initial[id_at - 1] + 1
    return initial[id_at : token_at - 1], initial[token_at : token_at + initial[token_at - 1]]
