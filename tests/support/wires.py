"""Taps the in-memory wires of a Sim, to record, delay, alter or forge what they carry.

The only place where these tests know private names or the layout of a message.
"""

import struct
import zlib
from dataclasses import replace

import worldkeep as wk
from worldkeep.net import messages


class Channel:
    """The stream or the datagrams of one direction, just before the receiver."""

    def __init__(self, deliver):
        self.inject = deliver
        self.seen = []
        self.rewrite = lambda data: data
        self._held = None

    def hold(self):
        self._held = []

    def take(self):
        """Stop holding, and hand over what was held instead of delivering it."""
        held, self._held = self._held, None
        return held

    def release(self):
        for data in self.take():
            self.inject(data)

    def __call__(self, data):
        self.seen.append(data)
        if self._held is None:
            self.inject(self.rewrite(data))
        else:
            self._held.append(data)


class Direction:
    def __init__(self, wire):
        self.stream = self.stream_received = Channel(wire.receiver.stream_received)
        self.datagrams = self.datagram_received = Channel(wire.receiver.datagram_received)
        self.link_lost = wire.receiver.link_lost
        wire.receiver = self


class Tap:
    """`up` is towards the server, and `down` towards the client."""

    def __init__(self, sim, client):
        connection = sim._connections[client]
        self.up, self.down = Direction(connection.up), Direction(connection.down)

    def received(self):
        return b"".join(self.down.stream.seen + self.down.datagrams.seen)


def code_of(name):
    """How a slot or a kind of item appears on the wire."""
    return struct.pack("<I", zlib.crc32(name.encode()))


def mangle(data, rng):
    """The same length, with a few bytes changed."""
    mangled = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        mangled[rng.randrange(len(data))] = rng.choice([0, 1, 0x80, 0xFF, rng.randrange(256)])
    return bytes(mangled)


# ---- Forged messages ----


def hello(name, *, protocol=messages.PROTOCOL, secret=bytes(32), options="{}"):
    return messages.Hello(protocol, "", "", name, secret, "", options).encode()


def call(command, arguments):
    return messages.Call(1, 1, command, arguments).encode()


def ready(visit):
    return messages.Ready(visit).encode()


def kinds_of(stream):
    """The names of the messages in these pieces of a stream."""
    data = b"".join(stream)
    reader = messages.MessageReader(len(data))
    reader._tick = 0  # as if a map had been entered, so that frames may come
    return [type(one).__name__ for one in reader.read(data)]


def declarations(text):
    return messages.Declarations(text).encode()


def goodbye(reason):
    return messages.Goodbye(reason, refused=False).encode()


def declared_text(message):
    (declared,) = messages.MessageReader(len(message)).read(message)
    return declared.json


def report(*, newest=0, applied=0, frame=0, first_input=0, inputs=()):
    """A client's datagram: the Report table of schemas/wire.fbs, laid out by hand."""
    vtable = struct.pack("<8H", 16, 32, 28, 12, 4, 16, 20, 24)
    table = struct.pack("<iQIIIIH2x", 16, applied, newest, frame, first_input, 8, 1)
    directions = b"".join(struct.pack("<hh", x, y) for x, y in inputs)
    return struct.pack("<I", 20) + vtable + table + struct.pack("<I", len(inputs)) + directions


def sequence_of(update):
    """The number of a server's datagram, which starts its header."""
    return struct.unpack_from("<I", update)[0]


def join_as_real_player(sim, name):
    """With a secret that is not the Sim's, since a name that only a Sim has used is free."""
    client = sim.connect(wk.Client(sim.server.game, name), wait=False)
    own = replace(client._guest._hello, secret=b"the secret of a real player").encode()
    stream = Tap(sim, client).up.stream
    stream.rewrite = lambda data: own if len(stream.seen) == 1 else data
    sim.run_until(lambda: client.ready)
    sim.settle()
    return client
