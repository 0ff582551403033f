"""Well-formed messages that no honest peer sends. With wires.py, all that knows their layout."""

import struct
import zlib
from dataclasses import replace

from worldkeep.game.packing import pack_count
from worldkeep.net import messages
from worldkeep.recording import blocks, steps
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.operations import Op

from support import wires


def varints(*numbers):
    out = bytearray()
    for number in numbers:
        pack_count(number, out)
    return bytes(out)


def sized(data):
    return varints(len(data)) + data


# ---- What frames and Ground messages hold ----


def enter(slot, id, components=(), values=b""):
    return b"\0" + varints(slot, id, len(components), *components) + values + b"\0"


def note(payload):
    return b"\6" + sized(payload)


def show(ticket, present):
    return b"\x08" + varints(ticket) + sized(varints(present))


def operation(name, *values):
    out = bytearray()
    operations.write(out, Op[name], *values)
    return bytes(out)


def level(number):
    return operation("LEVEL", "level", number, 0, "", 0.0, 0.0, 0, 0, 1, "")


def design(side=0, batch=b""):
    out = bytearray()
    operations._DESIGN.pack((batch, 0, 0, side, side, bytes(2 * side * side), {}), out)
    return zlib.compress(out, 1)


def number_of(client, component):
    return client.map._catalog.components.index(component)


def call(client, name, arguments):
    """With none of the client's own checks."""
    number = client.map._catalog.command_number(name)
    return client._guest.calls.add(client.map, number, arguments)


def answer(client, said):
    return messages.Ground(client.map._visit, said).encode()


def ping():
    return messages.Ping(1).encode()


def redial_of(client, secret):
    return replace(client._guest._hello, secret=secret, attempt=5).encode()


def come_from(sim, address):
    """Clients who dial from now on do."""
    lobby = sim.server._lobby

    def accept(link):
        link.address = address
        return type(lobby).accept(lobby, link)

    lobby.accept = accept


def overhear(sim, client):
    """A list that gets a tap on each link that this client dials."""
    taps, dial = [], sim._dial

    def tapped(who, *arguments):
        socket = dial(who, *arguments)
        if who is client:
            taps.append(wires.Tap(sim, client))
        return socket

    sim._dial = tapped
    return taps


def all_in_the_clear(taps):
    """What they were sent, and every design in it inflated."""
    heard = [tap.received() for tap in taps]
    for tap in taps:
        for message in messages.MessageReader(1 << 30).read(b"".join(tap.down.stream.seen)):
            if isinstance(message, messages.Ground):
                said = operations.read(message.operations)
                heard += [zlib.decompress(values[1]) for op, values in said if op is Op.DESIGN]
    return b"".join(heard)


# ---- Those who deliver them ----


class Forger:
    def __init__(self, client):
        self.client = client
        self.visit, self.tickets = client.map._visit, client.map._surveyor._tickets
        self.tick = client._guest._reader._tick

    def ground(self, said):
        self.message(messages.Ground(self.visit, said))

    def vouch(self):
        """A tick in which all keeps its course."""
        self.tick += 1
        self.datagram(struct.pack("<IIHBx", self.tick, self.tick, self.visit, 6) + b"\0")

    def enter_another_map(self):
        plan = operations.pack_plan(self.client.map._catalog, self.client.map._land.plan)
        self.visit += 1
        self.message(messages.Prepare(self.visit, "elsewhere", "", plan))
        self.message(messages.EnterMap(self.visit, self.tick, 1, 0.0))


class FalseServer(Forger):
    """Each piece is followed by an update, which raises once the client has had enough."""

    def __init__(self, client, tap):
        super().__init__(client)
        self._down = tap.down

    def frame(self, said):
        self.tick += 1
        self._stream(varints(2 * len(said) + 1, 1) + said)

    def message(self, message):
        self._stream(message.encode())

    def datagram(self, data):
        self._down.datagrams.inject(data)
        self.client.update(0)

    def _stream(self, data):
        self._down.stream.inject(data)
        self.client.update(0)


class FalseRecording(Forger):
    """Appends to a true one, of a client that has left. Each piece is a millisecond's step."""

    def __init__(self, client, path):
        super().__init__(client)
        self._path = path
        file = blocks.BlockFile(path)
        self._time = file.duration
        file.close()

    def frame(self, said):
        self.tick += 1
        self._append(steps.Act.FRAME, self.tick, said)

    def message(self, message):
        self._append(steps.Act.MESSAGE, message.encode())

    def datagram(self, data):
        self._append(steps.Act.DATAGRAM, data)

    def _append(self, act, *values):
        acts = bytearray()
        steps.write_act(acts, act, *values)
        self._time += 1000
        step = steps.pack_step(1000, None, acts)
        with self._path.open("ab") as file:
            file.write(blocks.pack_block(blocks.Kind.STEPS, self._time, step))
