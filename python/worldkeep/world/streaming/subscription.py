"""What one client has been offered of a map, and has confirmed."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from worldkeep._core import BadData
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.demand import Source
from worldkeep.world.streaming.land import CellState, Patch, overlaps
from worldkeep.world.streaming.operations import Op

if TYPE_CHECKING:
    from worldkeep.world.streaming.area_notes import Holding
    from worldkeep.world.streaming.visitors import Visitors

log = logging.getLogger("worldkeep.server")


_NEAR = 3.0  # cells
_BATCH = 32
_ENVELOPE = 40  # bytes of a message around its operations


@dataclass
class _Offer:
    patch: Patch
    ticket: int
    confirmed: bool = False


class Subscription:
    """It starts when the client is told of the map, and is `seated` once the player is on it."""

    def __init__(
        self, visitors: "Visitors", key: int, name: str, visit: int, send: Callable[[bytes], None]
    ) -> None:
        self.key = key
        self.visit = visit
        self.source = Source(visitors.demand.view_reach, activate=True, subscription=self)
        self.cell = (0, 0)  # where the player is to arrive
        self.seated = False
        self.is_heard = True  # False once the link is lost; it then only keeps cells loaded
        self.messages = 0  # that it has sent
        self._visitors = visitors
        self._name = name
        self._send = send
        self._offers: dict[int, _Offer] = {}  # by the patch's id
        self._unanswered: dict[int, _Offer] = {}  # by ticket
        self._fresh: dict[Patch, None] = {}  # to be offered
        self._tickets = self._answers = 0
        self._wanting: dict[int, _Offer] = {}  # by ticket: their designs wait for the budget
        self._out = bytearray()
        self._unpaid = 0.0  # bytes that were sent ahead of the budget

    @property
    def is_waiting(self) -> bool:
        return self.is_heard and bool(self._unanswered or self._wanting or self._out)

    @property
    def is_held_back(self) -> bool:
        """Whether the client waits for us."""
        return bool(self._wanting)

    def has_confirmed(self, patch: Patch) -> bool:
        return patch.site.id in self._offers and self._offers[patch.site.id].confirmed

    @property
    def ground(self) -> "list[Holding] | None":
        """What lies under the place that it was made for, once all of that has loaded."""
        return self._visitors.ground_at(self.cell)

    def seat(self) -> None:
        self.seated = True
        for offer in self._offers.values():
            if offer.confirmed:
                self._subscribe(offer)

    def review(self, patches: Iterable[Patch]) -> None:
        """Offer those that are near and active, and withdraw the others."""
        land, source = self._visitors.land, self.source
        for patch in patches:
            is_near = not land.plan.streams or overlaps(patch.extent, source.cells)
            if not (is_near and patch.state is CellState.ACTIVE):
                self.withdraw(patch)
            elif patch.site.id not in self._offers:
                self._fresh[patch] = None
                self._visitors.offered[patch][self] = None
        # A message costs as much as ten offers, so far cells wait for company while more load.
        fresh = sorted(self._fresh, key=lambda one: (source.gap(one.extent[:2]), one.site.id))
        more_follow = len(source.cells) - len(self._offers) - len(fresh) >= _BATCH
        if not (
            fresh
            and more_follow
            and len(fresh) < _BATCH
            and source.gap(fresh[0].extent[:2]) > _NEAR
        ):
            self._fresh.clear()
            for patch in fresh:
                self._offer(patch)

    def withdraw(self, patch: Patch) -> None:
        self._fresh.pop(patch, None)
        self._visitors.offered.get(patch, {}).pop(self, None)
        if (offer := self._offers.pop(patch.site.id, None)) is None:
            return
        self._unanswered.pop(offer.ticket, None)
        self._wanting.pop(offer.ticket, None)
        if self.seated:
            self._visitors.map._replicator.unsubscribe(self.key, patch.site.id)
        self._write(Op.WITHDRAW, offer.ticket)

    def tell(self, patch: Patch, op: Op, *values: Any) -> None:
        """A change. One who has yet to confirm the patch gets it whole then."""
        if (offer := self._offers.get(patch.site.id)) and offer.confirmed:
            self._write(op, offer.ticket, *values)

    def read(self, data: bytes) -> None:
        """Raises BadData."""
        for op, (ticket, *built) in operations.read(data):
            if op not in (Op.BUILT, Op.WANT) or not 0 <= ticket < self._tickets:
                raise BadData("it answered for a cell that it was not offered")
            self._answers += 1
            if self._answers > self._tickets:
                raise BadData("it answered for more cells than it was offered")
            if (offer := self._unanswered.pop(ticket, None)) is not None:
                self._take_answer(offer, built)

    def flush(self) -> None:
        """Once a tick. Designs wait for the budget; the rest always goes, and may overdraw it."""
        map = self._visitors.map
        share = (map._realm.game.bytes_per_second or math.inf) / map._realm.game.tick_rate
        while self._wanting and self._unpaid + len(self._out) < share:
            offer = self._wanting.pop(next(iter(self._wanting)))
            blueprint = offer.patch.blueprint
            assert blueprint is not None
            blueprint.packed = blueprint.packed or operations.pack_design(blueprint)
            self._write(Op.DESIGN, offer.ticket, blueprint.packed)
            self._confirm(offer)
        if self._out:
            self.messages += 1
            self._unpaid += len(self._out) + _ENVELOPE
            self._send(bytes(self._out))
            self._out.clear()
        if self.seated:
            share = map._replicator.set_aside(self.key, math.ceil(self._unpaid))
        self._unpaid = max(0.0, self._unpaid - share)
        if self._unpaid or self._wanting:
            self._visitors.unflushed[self] = None

    def close(self) -> None:
        for patch in (*self._fresh, *(offer.patch for offer in self._offers.values())):
            self._visitors.offered[patch].pop(self)
        self._fresh.clear()
        self._offers.clear()
        self._unanswered.clear()
        self._wanting.clear()
        self._out.clear()
        self._visitors.unsubscribe(self)

    def _offer(self, patch: Patch) -> None:
        site = patch.site
        self._offers[site.id] = self._unanswered[self._tickets] = _Offer(patch, self._tickets)
        self._tickets += 1
        if patch.is_cell:
            self._write(Op.CELL, *site.cell)
        else:
            place = (site.x, site.y, site.turns, site.parent, site.depth)
            self._write(Op.LEVEL, site.kind, site.id, site.seed, site.key, *place, patch.level)

    def _take_answer(self, offer: _Offer, built: list[int]) -> None:
        assert offer.patch.blueprint is not None
        if tuple(built[1:]) == offer.patch.blueprint.hashes:
            self._confirm(offer)
            return
        if built:
            self._report_mismatch(offer.patch, *built)
        self._wanting[offer.ticket] = offer
        self._visitors.unflushed[self] = None

    def _confirm(self, offer: _Offer) -> None:
        patch, offer.confirmed = offer.patch, True
        if patch.edits:
            self.tell(patch, Op.TILES, [(x, y, tile) for (x, y), tile in patch.edits.items()])
        for name, harvested in patch.harvested.items():
            if harvested.any():
                self.tell(patch, Op.HARVESTED, name, np.packbits(harvested).tobytes())
        if self.seated:
            self._subscribe(offer)

    def _report_mismatch(self, patch: Patch, version: int, ground: int, entities: int) -> None:
        assert patch.blueprint is not None
        visitors, ours = self._visitors, patch.blueprint.hashes
        what = "tiles or scatter" if ground != ours[0] else "entities"
        if version != visitors.map._design._version:
            cause = (
                f"it has version {version} of the generator, and we {visitors.map._design._version}"
            )
        elif not visitors.loader.is_repeatable(patch):
            cause = (
                "the generator gives another result each time. Use only cell.rng and cell.noise: "
                "not random, time, or variables that it changes"
            )
        else:
            cause = (
                "its code or level file differs from ours, or the generator depends on the order "
                "of a set, on hash(), or on functions such as sin that platforms round differently"
            )
        visitors.map._realm.warn(
            "generator-mismatch",
            f"{self._name!r} built other {what} for {visitors.loader.label(patch)}, and is sent "
            f"ours. Likely cause: {cause}.",
        )

    def _subscribe(self, offer: _Offer) -> None:
        site = offer.patch.site
        cell = site.cell if offer.patch.is_cell else None
        self._visitors.map._replicator.subscribe(self.key, site.id, offer.ticket, cell)

    def _write(self, op: Op, *values: Any) -> None:
        operations.write(self._out, op, *values)
        self._visitors.unflushed[self] = None
