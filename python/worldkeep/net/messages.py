"""The messages on the reliable stream, and how the stream is cut into them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from worldkeep._core import (
    BadData,
    decode_message,
    encode_call,
    encode_cancel,
    encode_declarations,
    encode_enter_map,
    encode_goodbye,
    encode_ground,
    encode_hello,
    encode_ping,
    encode_prepare,
    encode_progress,
    encode_query,
    encode_ready,
    encode_redirect,
)

PROTOCOL = 1
_PREFIX = 4
_LONGEST_VARINT = 10


@dataclass(frozen=True)
class Hello:
    protocol: int
    game: str
    digest: str
    name: str
    secret: bytes = field(repr=False)
    password: str = field(repr=False)
    options: str = field(repr=False)
    ticket: int = field(default=0, repr=False)
    attempt: int = 0
    admin_secret: str = field(default="", repr=False)

    def encode(self) -> bytes:
        return encode_hello(
            self.protocol,
            self.game.encode(),
            self.digest.encode(),
            self.name.encode(),
            self.secret,
            self.password.encode(),
            self.options.encode(),
            self.ticket,
            self.attempt,
            self.admin_secret.encode(),
        )


@dataclass(frozen=True)
class Declarations:
    json: str

    def encode(self) -> bytes:
        return encode_declarations(self.json.encode())


@dataclass(frozen=True)
class Prepare:
    visit: int
    map: str
    copy: str
    plan: bytes

    def encode(self) -> bytes:
        return encode_prepare(self.visit, self.map.encode(), self.copy.encode(), self.plan)


@dataclass(frozen=True)
class Ground:
    visit: int
    operations: bytes

    def encode(self) -> bytes:
        return encode_ground(self.visit, self.operations)


@dataclass(frozen=True)
class Ready:
    visit: int

    def encode(self) -> bytes:
        return encode_ready(self.visit)


@dataclass(frozen=True)
class Progress:
    fraction: float
    step: str

    def encode(self) -> bytes:
        return encode_progress(self.fraction, self.step.encode(errors="replace"))


@dataclass(frozen=True)
class Cancel:
    reason: str

    def encode(self) -> bytes:
        return encode_cancel(self.reason.encode(errors="replace"))


@dataclass(frozen=True)
class EnterMap:
    visit: int
    tick: int
    controller: int
    grace: float

    def encode(self) -> bytes:
        return encode_enter_map(self.visit, self.tick, self.controller, self.grace)


@dataclass(frozen=True)
class Frame:
    """The core's encoder writes these. They are not FlatBuffers, being small and many."""

    tick: int
    operations: bytes


@dataclass(frozen=True)
class Call:
    number: int
    visit: int
    command: int
    arguments: bytes
    seen: int = 0

    def encode(self) -> bytes:
        return encode_call(self.number, self.visit, self.command, self.arguments, self.seen)


@dataclass(frozen=True)
class Goodbye:
    reason: str
    refused: bool

    def encode(self) -> bytes:
        return encode_goodbye(self.reason.encode(errors="replace"), self.refused)


@dataclass(frozen=True)
class Ping:
    number: int

    def encode(self) -> bytes:
        return encode_ping(self.number)


@dataclass(frozen=True)
class Query:
    """An admin's question, or its answer."""

    number: int
    json: str

    def encode(self) -> bytes:
        return encode_query(self.number, self.json.encode())


@dataclass(frozen=True)
class Redirect:
    host: str
    port: int
    fingerprint: str
    ticket: bytes = field(repr=False)

    def encode(self) -> bytes:
        host, fingerprint = self.host.encode(), self.fingerprint.encode()
        return encode_redirect(host, self.port, fingerprint, self.ticket)


Message = (
    Hello
    | Declarations
    | EnterMap
    | Frame
    | Call
    | Goodbye
    | Prepare
    | Ready
    | Progress
    | Cancel
    | Ground
    | Ping
    | Query
    | Redirect
)
_KINDS = {kind.__name__: kind for kind in Message.__args__}


class MessageReader:
    def __init__(self, largest: int) -> None:
        self.largest = largest
        self._buffer = bytearray()
        self._tick: int | None = None  # of the last frame, once frames may come

    @property
    def is_mid_message(self) -> bool:
        return bool(self._buffer)

    def read(self, data: bytes) -> Iterator[Message]:
        """The messages that these bytes complete, each verified. Raises BadData."""
        buffer = self._buffer
        buffer += data
        while buffer:
            is_frame = self._tick is not None and buffer[0] & 1
            message = self._take_frame() if is_frame else self._take_table()
            if message is None:
                return
            if isinstance(message, Frame | EnterMap):
                self._tick = message.tick
            yield message

    def _take_table(self) -> Message | None:
        buffer = self._buffer
        size = _PREFIX + int.from_bytes(buffer[:_PREFIX], "little")
        if len(buffer) < _PREFIX or not self._has(size):
            return None
        kind, *values = decode_message(bytes(buffer[:size]))
        del buffer[:size]
        message: Message = _KINDS[kind](*values)
        return message

    def _take_frame(self) -> Frame | None:
        assert self._tick is not None
        buffer = self._buffer
        size = _varint(buffer, 0)
        step = size and _varint(buffer, size[1])
        if size is None or step is None or not self._has(end := step[1] + size[0] // 2):
            return None
        if (tick := self._tick + step[0]) >> 64:
            raise BadData("a frame names an impossible tick")
        frame = Frame(tick, bytes(buffer[step[1] : end]))
        del buffer[:end]
        return frame

    def _has(self, size: int) -> bool:
        if size > self.largest:
            raise BadData(f"a message of {size:,} bytes is over the limit of {self.largest:,}")
        return len(self._buffer) >= size


def _varint(data: bytearray, start: int) -> tuple[int, int] | None:
    """Its value and its end, or None if more of it is to come."""
    value = 0
    for count, byte in enumerate(data[start : start + _LONGEST_VARINT]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    if len(data) >= start + _LONGEST_VARINT:
        raise BadData("a number is too long")
    return None
