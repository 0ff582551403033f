"""The client's decoder in C++: frames, datagrams and checkpoints."""

import math

from fuzz import inputs
from fuzz.traffic import DATAGRAM
from worldkeep._core import BadData, Replica
from worldkeep.net import messages
from worldkeep.world.catalog import Catalog

_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)


def new_replica(catalog, visit, tick):
    world, game = catalog.new_world(), catalog.game
    codes, controls = (set(catalog.slots), set(catalog.kinds)), list(game._inputs.values())
    return world, Replica(world, visit, tick, *codes, game.tick_rate, 16, False, controls)


class _Decoding:
    def __init__(self, traffic, folder):
        self._traffic, self._catalog = traffic, Catalog(traffic.game)
        self._designs = {at: self._catalog.new_design(one) for at, one in traffic.designs.items()}
        self._entered, self._pieces = _first_visit(traffic.down)

    def _start(self, tick):
        world, replica = new_replica(self._catalog, self._entered.visit, tick)
        for ticket, design in self._designs.items():
            replica.offer(ticket, design)
        return world, replica

    def _apply(self, replica, pieces, tick):
        """A piece is DATAGRAM and one of those, or the ticks since the last frame and a frame."""
        for piece in filter(None, pieces):
            if piece.startswith(DATAGRAM):
                replica.apply_datagram(piece[1:])
                replica.advance(0.1, 0.5, 0.5, self._traffic.avatar, True)
            else:
                tick += piece[0]
                replica.apply_frame(tick, piece[1:])
                replica.finish_frame()

    def _moment(self, count):
        """The last frame's tick and a checkpoint, after so many pieces."""
        replica = self._start(self._entered.tick)[1]
        self._apply(replica, self._pieces[:count], self._entered.tick)
        return replica.checkpoint()

    def _attempt(self, tick, checkpoint, pieces):
        world, replica = self._start(tick)
        try:
            if checkpoint is not None:
                replica.resume(checkpoint)
            self._apply(replica, pieces, tick)
            replica.checkpoint()
        except BadData:
            return False
        finally:  # a game goes on drawing what a disconnected client holds
            self._use(world, replica)
        return True

    def _use(self, world, replica):
        replica.advance(0.25, 1.0, 0.0, self._traffic.avatar, True)
        replica.take_reports()
        replica.display(_EVERYWHERE)
        replica.raycast((0.0, 8.0), (16.0, 8.5), 0, False, (None, None))
        replica.find_path((9.0, 8.0), (10.0, 8.0), 0, 0, 0.3, 0.1, 4)
        for id in world.everything()[:30]:
            world.root(id)
            world.contents(id)
        for ticket in self._designs:
            replica.withdraw(ticket)


class Frames(_Decoding):
    """All of a visit, from an empty world on."""

    @property
    def seeds(self):
        return [inputs.join(self._pieces[:count]) for count in range(1, len(self._pieces) + 1, 3)]

    def run(self, data):
        return self._attempt(self._entered.tick, None, inputs.split(data))


class Datagrams(_Decoding):
    """Only datagrams, for a client that holds a sound world."""

    def __init__(self, traffic, folder):
        super().__init__(traffic, folder)
        counts = [at for at, piece in enumerate(self._pieces) if at and piece.startswith(DATAGRAM)]
        self._moments = [self._moment(count) for count in counts]
        self.seeds = [bytes([at]) + self._pieces[count][1:] for at, count in enumerate(counts)]

    def run(self, data):
        moment = self._moments[sum(data[:1]) % len(self._moments)]
        return self._attempt(*moment, [DATAGRAM + piece for piece in inputs.split(data[1:])])


class Checkpoints(_Decoding):
    """A checkpoint, and what is played after it."""

    @property
    def seeds(self):
        moments = {count: self._moment(count) for count in range(1, len(self._pieces), 3)}
        return [
            inputs.join([bytes([tick]) + state, *self._pieces[count : count + 3]])
            for count, (tick, state) in moments.items()
        ]

    def run(self, data):
        first, *pieces = inputs.split(data)
        return self._attempt(sum(first[:1]), first[1:], pieces)


def _first_visit(down):
    reader, entered, tick, pieces = messages.MessageReader(1 << 20), None, 0, []
    for piece in down:
        if piece.startswith(DATAGRAM):
            pieces.append(piece)
            continue
        for message in reader.read(piece[1:]):
            if isinstance(message, messages.Prepare) and entered:
                return entered, pieces
            if isinstance(message, messages.EnterMap):
                entered, tick = message, message.tick
            if isinstance(message, messages.Frame):
                pieces.append(bytes([message.tick - tick]) + message.operations)
                tick = message.tick
    raise AssertionError("ada never left her first map")
