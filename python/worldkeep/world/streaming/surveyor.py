"""A client's side of streaming: builds what the server offers, and shows it when told to."""

import logging
import math
from collections import Counter, OrderedDict
from time import thread_time
from typing import TYPE_CHECKING, Any

import numpy as np

from worldkeep._core import WORLD_REACH, BadData
from worldkeep.game.builtins import InLayer, LayerStates
from worldkeep.game.ground import Layer, LayerState
from worldkeep.world.generation.blueprint import Blueprint, Coordinates, Kind, Plan, Site
from worldkeep.world.generation.generator import Generator
from worldkeep.world.quota import Quota
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.land import CellState, Land, Patch, Tiles
from worldkeep.world.streaming.operations import Op

if TYPE_CHECKING:
    from worldkeep.world.catalog import Catalog
    from worldkeep.world.mirror import Mirror

log = logging.getLogger("worldkeep.client")
_SECONDS_PER_UPDATE = 0.004
_MOST_PER_UPDATE = 256  # keeps the answer within what a client may send
_OFFER_WEIGHT, _EDIT_WEIGHT = 2048, 200  # bytes


class Surveyor:
    """One for each visit to a map, from when the map is announced."""

    def __init__(self, catalog: "Catalog", name: str, plan: Plan, visit: int, quota: Quota) -> None:
        self.visit = visit
        self.quota = quota
        self.land = Land(plan, self._set_ground, quota.check)
        self.messages = 0  # that it has read
        self._catalog = catalog
        self._name = name
        self._design = design = catalog.game._maps.get(name)
        fits = design is not None and design.cell_size == plan.cell_size
        self._generator = Generator(catalog, design, plan, None) if design and fits else None
        self._mirror: Mirror | None = None
        self._offers: dict[int, Patch] = {}  # by ticket
        self._tickets = 0
        self._unbuilt: OrderedDict[int, None] = OrderedDict()
        self._weights: Counter[int] = Counter()  # by ticket
        self._weight = 0  # their sum
        self._own_layers: dict[str, LayerState] = {}
        self._local: dict[tuple[int, str], list[int]] = {}  # ids, by ticket and client-only layer

    @property
    def weight(self) -> int:
        entities = 0 if self._mirror is None else self._mirror._replica.weight()
        return self._weight + self.land.weight + entities

    def allow(self, more: int, seconds: int) -> None:
        if self._mirror is not None:
            self._mirror._replica.allow(self._mirror._replica.weight() + more, seconds)

    def attach(self, mirror: "Mirror") -> None:
        self._mirror = mirror
        for cell, tiles in self.land.tiles.items():
            self._set_ground(cell, tiles)
        for ticket, patch in self._offers.items():
            if patch.blueprint is not None:
                mirror._replica.offer(ticket, patch.blueprint.seen)

    def read(self, data: bytes) -> None:
        """Raises BadData."""
        self.messages += 1
        for op, values in operations.read(data):
            self.quota.check_time()
            if op is Op.CELL:
                self._add(Patch(self.land.plan.site(*_within_reach(*values))))
            elif op is Op.LEVEL:
                self._add(_level_of(*values))
            elif op < Op.BUILT and values[0] in self._offers:
                self._change(op, self._offers[values[0]], *values)
            else:
                raise BadData("the server names a cell that it has not offered")

    def work(self, simulated: bool) -> bytes:
        """Build some of what was offered, and return the answers. Raises Excess."""
        out, start = bytearray(), thread_time() if self._unbuilt else 0.0
        for _ in range(_MOST_PER_UPDATE):
            if not self._unbuilt:
                break
            ticket, _ = self._unbuilt.popitem(last=False)
            self._build(ticket, self._offers[ticket], out)
            if not simulated and thread_time() - start > _SECONDS_PER_UPDATE:
                break
        return bytes(out)

    def show(self, ticket: int) -> None:
        patch = self._offers[ticket]
        if patch.state is not CellState.ACTIVE:
            patch.state = CellState.ACTIVE
            self.land.lay(patch)
            left, bottom, right, top = patch.extent
            self._charge(ticket, 16 * min(4096, (right - left + 1) * (top - bottom + 1)))
            self.land.repaint(patch)
            self._tend_local(ticket, patch)

    def adopt(self, ticket: int, blueprint: Blueprint) -> None:
        self._charge(ticket, blueprint.weight)
        self._offers[ticket].blueprint = blueprint
        if self._mirror is not None:
            self._mirror._replica.offer(ticket, blueprint.seen)

    def layer_state(self, layer: Layer) -> LayerState:
        if layer.client_only or self._mirror is None:
            return self._own_layers.get(layer.name, layer.start)
        told = self._mirror.state.get(LayerStates)
        return LayerState(told.states.get(layer.name, layer.start) if told else layer.start)

    def set_layer(self, layer: Layer, state: LayerState) -> None:
        self._own_layers[layer.name] = state
        for ticket, patch in self._offers.items():
            self._tend_local(ticket, patch)

    def _charge(self, ticket: int, size: int) -> None:
        self._weights[ticket] += size
        self._weight += size
        self.quota.check()

    def _set_ground(self, cell: Coordinates, tiles: Tiles | None) -> None:
        if self._mirror is not None:
            self._mirror._set_ground(cell, tiles)

    def _add(self, patch: Patch) -> None:
        if patch.site.id in self.land.patches:
            raise BadData("the server offers a cell twice")
        self._charge(self._tickets, _OFFER_WEIGHT + 4 * (len(patch.level) + len(patch.site.key)))
        patch.state = CellState.LOADING
        self.land.patches[patch.site.id] = self._offers[self._tickets] = patch
        self._unbuilt[self._tickets] = None
        self._tickets += 1

    def _build(self, ticket: int, patch: Patch, out: bytearray) -> None:
        known = patch.is_cell or patch.level in self._catalog.game._levels
        if self._generator is not None and self._design is not None and known:
            try:
                blueprint = self._generator.build(patch.site, patch.level)
            except Exception:
                log.exception("Generating %r failed, so the server is asked for it.", self._name)
            else:
                self.quota.begin()  # the game's own code is not the server's doing
                version = self._design._version
                operations.write(out, Op.BUILT, ticket, version, *blueprint.hashes)
                self.adopt(ticket, blueprint)
                return
        operations.write(out, Op.WANT, ticket)

    def _change(self, op: Op, patch: Patch, ticket: int, *values: Any) -> None:
        if op is Op.WITHDRAW:
            was, patch.state = patch.state, CellState.UNLOADED
            del self._offers[ticket], self.land.patches[patch.site.id]
            self._unbuilt.pop(ticket, None)
            self._weight -= self._weights.pop(ticket, 0)
            if was is CellState.ACTIVE:
                self.land.lift(patch)
            self._tend_local(ticket, patch)
            if self._mirror is not None:
                self._mirror._replica.withdraw(ticket)
        elif op is Op.DESIGN and patch.state is CellState.LOADING:
            blueprint = operations.unpack_design(self._catalog, values[0])
            blueprint.local = patch.blueprint.local if patch.blueprint else {}
            self.adopt(ticket, blueprint)
        elif op is Op.TILES and all(self._fits(patch, *change) for change in values[0]):
            changes = {(x, y): None if tile < 0 else tile for x, y, tile in values[0]}
            before = len(patch.edits)
            self.land.edit(patch, changes)
            self._charge(ticket, _EDIT_WEIGHT * (len(patch.edits) - before))
        elif op >= Op.HARVEST and patch.blueprint and values[0] in patch.blueprint.scatter:
            harvested = patch.harvest_of(values[0])
            if op is Op.HARVESTED:
                harvested[:] = np.unpackbits(
                    np.frombuffer(values[1].ljust(len(harvested) // 8 + 1, b"\0"), np.uint8)
                )[: len(harvested)]
            elif all(0 <= at < len(harvested) for at in values[1]):
                harvested[list(values[1])] = op is Op.HARVEST
            else:
                raise BadData("the server harvests what is not there")
        else:
            raise BadData("a change does not fit its cell")

    def _fits(self, patch: Patch, x: int, y: int, tile: int) -> bool:
        size = self.land.plan.cell_size
        is_inside = patch.is_cell and (x // size, y // size) == patch.site.cell
        return is_inside and -1 <= tile < len(self._catalog.tiles)

    def _tend_local(self, ticket: int, patch: Patch) -> None:
        if self._mirror is None or patch.blueprint is None:
            return
        for name, batch in patch.blueprint.local.items():
            state = self.layer_state(self._catalog.game._layers[name])
            wanted = patch.state is CellState.ACTIVE and state is LayerState.ACTIVATED
            with self._mirror._writable() as world:
                if wanted and (ticket, name) not in self._local:
                    self._local[ticket, name] = world.restore(batch, {})
                    for id in self._local[ticket, name]:
                        world.add(id, InLayer())  # tells it from what the server has
                elif not wanted:
                    world.destroy(world.having(self._local.pop((ticket, name), []), ()))


def _level_of(kind: str, id: int, seed: int, key: str, x: float, y: float, *rest: Any) -> Patch:
    turns, parent, depth, level = rest
    if kind not in (Kind.INSTANCE, Kind.LEVEL):
        raise BadData("a level is of an unknown kind")
    return Patch(
        Site(Kind(kind), id, seed, key, *_within_reach(x, y), turns % 4, parent, depth), level
    )


def _within_reach(x: Any, y: Any) -> tuple[Any, Any]:
    if not math.hypot(x, y) <= 4 * WORLD_REACH:
        raise BadData("a cell lies outside the world")
    return x, y
