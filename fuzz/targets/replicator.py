"""The server's readers in C++, each followed by ticks: reports with their inputs, and records."""

import math
import struct

import worldkeep as wk
from fuzz import inputs
from fuzz.game import Aim
from fuzz.targets.replica import new_replica
from worldkeep._core import BadData, Crew, Design, Keeper, Ledger, Replicator, frame_row
from worldkeep.game.builtins import Steering
from worldkeep.net import messages
from worldkeep.world.catalog import Catalog
from worldkeep.world.entity import Entity
from worldkeep.world.keeping.vault import Vault

_KEY = _VISIT = 1
_MAP, _CELL = 1 << 63, (1 << 63) + 1
_ADDRESS = struct.Struct("<Q?")  # the id, and whether the cell placed it


class _Serving:
    def __init__(self, traffic, folder):
        self._traffic, self._catalog, self._crew = traffic, Catalog(traffic.game), Crew(1)

    def _serve(self, world):
        game = self._traffic.game
        pacing = (game.tick_rate, 2000.0, 100, 1 << 20)
        replicator = Replicator(world, 7.0, 16, False, *pacing, 0, 5, game._inputs, self._crew)
        replicator.open(_KEY, self._traffic.controller, _VISIT)
        replicator.set_avatar(_KEY, self._traffic.avatar)
        return replicator

    def _played_world(self):
        world = self._catalog.new_world()
        world.restore(self._traffic.entities, {})
        return world


def _tick(replicator):
    replicator.apply_controls()
    replicator.move(True, 0.0)
    return replicator.replicate()


class Reports(_Serving):
    """Each piece is a report, and an empty one is a tick."""

    @property
    def seeds(self):
        world, pieces = self._played_world(), []
        replicator, replica = self._serve(world), new_replica(self._catalog, _VISIT, 0)[1]
        reader = messages.MessageReader(1 << 20)
        list(reader.read(messages.EnterMap(_VISIT, 0, 0, 0).encode()))
        for tick in range(12):
            (_, stream), (_, datagrams) = _tick(replicator)
            for frame in reader.read(b"".join(stream)):
                replica.apply_frame(frame.tick, frame.operations)
            for datagram in datagrams if tick % 4 else ():
                replica.apply_datagram(datagram)
            replica.set_controls([Aim(tick, 0.1, tick % 2 == 0)])
            replica.advance(0.1, 1.0, tick % 3, self._traffic.avatar, True)
            reports = replica.take_reports()
            replicator.receive([_KEY] * len(reports), reports)
            pieces += [b"", *reports]
        return [inputs.join(pieces[:count]) for count in (2, 4, 8, len(pieces))]

    def run(self, data):
        self._world = world = self._played_world()
        replicator, avatar = self._serve(world), Entity(self, self._traffic.avatar)
        start, ticks = _place(avatar), 0
        for piece in [*inputs.split(data, 60), b""]:
            if piece:
                replicator.receive([_KEY], [piece])
                if replicator.take_faults():
                    return False
            else:
                _tick(replicator)
                replicator.raycast_seen((0, 8), (16, 8), 0, False, (None, None), _KEY)
                ticks += 1
        reach = avatar[Steering].speed * ticks / self._traffic.game.tick_rate
        assert math.dist(start, _place(avatar)) <= reach * 1.001, "an avatar outran its speed"
        aim = Entity(self, self._traffic.controller)[Aim]
        assert math.isfinite(aim.angle) and 0 <= aim.power <= 1, "an input is out of its range"
        return True


def _place(entity):
    return entity[wk.Position].x, entity[wk.Position].y


class Records(_Serving):
    """The first piece is a design, or any other batch of records. The others are a cell's rows."""

    def __init__(self, traffic, folder):
        super().__init__(traffic, folder)
        self._keeping = Vault(self._catalog, None, print).keeping

    @property
    def seeds(self):
        world, ledger = self._played_world(), Ledger(False)
        keeper = Keeper(world, ledger, self._keeping, _MAP, 16, False)
        ids = world.everything()
        placed = [id for id in ids if id >> 63]
        design = Design.capture(world, placed, False, dict.fromkeys(placed, "key"))
        rows = [_ADDRESS.pack(id, id in placed) + keeper.record_of(id) for id in ids]
        forms = [row[:9] + form + row[10:] for row in rows if row[8] for form in (b"\1", b"\2")]
        return [
            self._traffic.entities,
            inputs.join([design, *rows]),
            *(inputs.join([b"", row]) for row in rows),
            *(inputs.join([design, row]) for row in forms),
        ]

    def run(self, data):
        batch, *pieces = inputs.split(data, 40)
        world, ledger = self._catalog.new_world(), Ledger(False)
        keeper, replicator = (
            Keeper(world, ledger, self._keeping, _MAP, 16, False),
            self._serve(world),
        )
        keeper.set_playing(True)
        if not pieces:
            try:
                world.restore(batch, {})
            except BadData:
                assert not world.everything(), "a refused batch left entities behind"
                return False
            return self._play(world, keeper, replicator)
        try:
            design = self._catalog.new_design(batch)
        except BadData:
            return False
        stored = {}
        for piece in pieces:
            id, is_placed = _ADDRESS.unpack_from(piece.ljust(_ADDRESS.size))
            stored[id] = frame_row(id, _CELL, _CELL * is_placed, piece[_ADDRESS.size :])
        rows = ledger.read(_CELL, list(stored.items()))
        self._keeping.standing_in((0, 0, 9, 9), _CELL, design, rows, ())
        keeper.open(_CELL, design, (0, 0, 0, 0), True)
        damaged = keeper.load(_CELL, rows)[2]
        self._play(world, keeper, replicator)
        keeper.put_away(_CELL)
        return not damaged

    def _play(self, world, keeper, replicator):
        for _ in range(3):
            _tick(replicator)
            replicator.take_bearings(4.0)
            keeper.flush()
        for id in world.everything():
            world.root(id)
            world.train(id, ())
        return True
