"""A map's streaming, tick by tick: what is wanted, and what loads or unloads next."""

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from worldkeep._core import Keeper, cell_id
from worldkeep.game.builtins import ApplySaved, Timing
from worldkeep.game.ground import Streaming
from worldkeep.store import StoreAway
from worldkeep.world import hooks
from worldkeep.world.generation.blueprint import Coordinates, Plan
from worldkeep.world.phases import Phase
from worldkeep.world.streaming import area_notes
from worldkeep.world.streaming.area_notes import Holding
from worldkeep.world.streaming.areas import Cell, Level
from worldkeep.world.streaming.backlog import Backlog
from worldkeep.world.streaming.demand import Demand
from worldkeep.world.streaming.land import CellState, Land
from worldkeep.world.streaming.layers import Layers
from worldkeep.world.streaming.levels import Levels
from worldkeep.world.streaming.loader import Loader
from worldkeep.world.streaming.operations import Op
from worldkeep.world.streaming.sources import Sources
from worldkeep.world.streaming.visitors import Visitors

if TYPE_CHECKING:
    from worldkeep.world.map import Map


class Streamer:
    def __init__(self, map: "Map") -> None:
        self.map = map
        self._realm = realm = map._realm
        self._design = design = map._design
        streams = design.streaming is not Streaming.OFF
        plan = Plan(map._id, map._seed, design.cell_size, streams, map._context)
        self.keeper = Keeper(
            map._world, realm.vault.ledger, realm.vault.keeping, map._id, design.cell_size, streams
        )
        self.land = Land(plan, map._set_ground)
        self.holdings = cast(dict[int, Holding], self.land.patches)
        self.demand: Demand = Demand(design.cell_size, realm.game.view_radius, self._demand_changed)
        self.loader = Loader(self)
        self.layers = Layers(self)
        self.levels = Levels(self)
        self.sources = Sources(self)
        self.visitors = visitors = Visitors(map, self.land, self.demand, self.loader, self._hurry)
        self.subscribe, self.seat, self.flush = visitors.subscribe, visitors.seat, visitors.flush
        self.held, self.stands_on_ground = visitors.held, visitors.stands_on_ground
        self.late: dict[int, None] = {}  # entities whose kept values wait
        self.arrived: list[int] = []  # those whose after_load hooks are due
        self.map_note_is_stale = True
        self.is_ready = False
        self._first: set[Holding] | None = None  # what WorldReady waits for
        self._queue = Backlog()
        self._idle: dict[Holding, float] = {}  # unwanted cells, oldest first, and since when
        self._altered: dict[Holding, None] = {}  # that may be due to load, unload, hide or show
        self._ripening: dict[Holding, None] = {}  # loaded, and not yet ready
        self._stale_notes: dict[Holding, None] = {}
        self.unread: dict[Coordinates, None] = {}  # wanted while the store was away

    @property
    def is_busy(self) -> bool:
        return self.map.phase >= Phase.WAITING and bool(
            self._queue or self._altered or self.unread or self.visitors.is_busy
        )

    @property
    def backlog(self) -> list[Holding]:
        return [*self._queue, *self._altered]

    @property
    def loading_for(self) -> float:
        """The longest that anything has waited to load, in seconds, or -1 if nothing waits."""
        if self.land.plan.streams and (self.unread or not self.is_ready):
            return math.inf  # not all that is wanted has been asked for yet
        return self._queue.longest_wait(self._realm.uptime)

    # ---- A tick ----

    def tend(self) -> None:
        if self.map.phase < Phase.WAITING:
            return
        if self.land.plan.streams:
            self.visitors.follow()
            self.sources.tend()
        if self.layers.is_about_to_load:
            with suppress(StoreAway), self._realm.vault.reads.ahead(self._read_for_refill):
                self._apply_layers()
        else:
            self._apply_layers()
        if self.holdings or self.land.plan.streams or self._realm.game._layers:
            self._load_and_unload()
            self.layers.publish()
        self._ripen()
        self.visitors.attend()

    def _apply_layers(self) -> None:
        if self.layers.apply():
            self.refill()

    def _load_and_unload(self) -> None:
        allowance, now = self._realm.allowance, self._realm.uptime
        may_load = not self._realm.vault.reads.is_away
        if self.unread and may_load:
            unread, self.unread = self.unread, {}
            self._demand_changed(list(unread))
        self.keeper.settle()
        self._reconcile()
        with suppress(StoreAway):  # they stay in the world meanwhile
            self.keep_strays()
        # Loads and unloads take turns, or a stream of loads would let memory grow without end.
        unloads_next = not self.held
        while (due := self._next_to_unload(now)) or (may_load and self._queue):
            if not allowance.take(self.map._id):
                break
            if due is not None and (unloads_next or not (may_load and self._queue)):
                self.loader.unload(due)
                self.remove(due)
            else:
                may_load = self._load_next()
            unloads_next = not unloads_next
        self.keeper.settle()
        awakened, unbegun = self.keeper.take_awakened()
        self.map._resume_timers(awakened)
        self.map._note_spawned(unbegun)
        self.note_rows()

    def _load_next(self) -> bool:
        """Returns whether the store was there."""
        patch = self._queue.take()
        try:
            self.loader.load(patch)
        except StoreAway:
            self._enqueue(patch)
            return False
        self._reconcile()
        return True

    def _next_to_unload(self, now: float) -> Holding | None:
        patch, since = next(iter(self._idle.items()), (None, now))
        return patch if now - since >= self._design.unload_after else None

    def _enqueue(self, patch: Holding) -> None:
        patch.state = CellState.LOADING
        gap = self.demand.urgency(patch.site.cell) if patch.is_cell else -1.0
        self._queue.add(patch, gap, self._realm.uptime)

    def _hurry(self, cell: Coordinates) -> None:
        if (patch := self.land.cell(*cell)) in self._queue:
            self._queue.add(cast(Holding, patch), 0.0, 0.0)

    def _reconcile(self) -> None:
        while self._altered:
            patch = next(iter(self._altered))
            del self._altered[patch]
            wanted = patch.is_cell or patch.setting("loaded")
            latest = self._realm.game._renames.latest
            if patch.level and latest("level", patch.setting("level")) != patch.level:
                self.loader.unload(patch)
            if not wanted:
                self.loader.unload(patch)
            elif patch.blueprint is None and not patch.failed:
                self._enqueue(patch)
            elif patch.blueprint is not None and patch.state is not self.state_for(patch):
                patch.state = self.state_for(patch)
                self.apply_state(patch)
                self.land.repaint(patch)
                self._altered |= dict.fromkeys(patch.children.values())
                self.visitors.review_near(patch)

    def _ripen(self) -> None:
        map, realm = self.map, self._realm
        map._run.begin_play()
        blocking = self._apply_late_values() if self.late else set()
        for patch in reversed(list(self._ripening)):  # instances before what they are in
            if patch not in self._ripening or patch.site.id in blocking:
                continue
            if all(one.ready or one.state is CellState.UNLOADED for one in patch.children.values()):
                del self._ripening[patch]
                patch.ready = True
                if patch.is_cell:
                    cell = Cell(map, *patch.site.cell)
                    realm.announce(hooks.CellReady(map, cell, patch.restored, patch.elapsed))
                else:
                    level = Level(map, patch)
                    realm.announce(hooks.LevelReady(map, level, patch.restored, patch.elapsed))
        if not (self.is_ready or realm.loading or self._first_are_loading() or blocking):
            self.is_ready, self._first = True, None
            realm.announce(hooks.WorldReady(map))

    def _first_are_loading(self) -> bool:
        """Cells that are wanted later do not count: a busy world always wants more."""
        if self._first is None and self.unread:
            return True
        if self._first is None:
            self._first = set(self.holdings.values())
        return any(one.is_among(self._first) for one in chain(self._ripening, self._queue))

    def tell_of_arrivals(self) -> None:
        if self.arrived:
            arrived, self.arrived = self.arrived, []
            self._realm.call_for_each(self.map, self._realm.game._after_load, arrived)

    def _apply_late_values(self) -> set[int]:
        """Returns the homes of those that still wait for their begin play."""
        map, mender, homes = self.map, self._realm.mender, set()
        self.late = dict.fromkeys(map._world.having(list(self.late), ()))
        for entity in map._handles(map._world.having(list(self.late), [ApplySaved])):
            if entity.id not in map._world or not entity.active:
                continue
            if mender.timing_of(entity) is Timing.MANUAL:
                continue
            if map.phase is Phase.PLAYING:
                mender.apply_saved(entity)
            else:
                homes.add(self.keeper.row_of(entity.id)[0])
        return homes

    # ---- Patches ----

    def add(self, patch: Holding) -> None:
        self.holdings[patch.site.id] = patch
        if patch.is_cell or patch.setting("loaded"):
            patch.state = CellState.LOADING
        self._altered[patch] = None

    def remove(self, patch: Holding) -> None:
        """Once it is unloaded."""
        del self.holdings[patch.site.id]
        if patch.parent is not None:
            del patch.parent.children[patch.site.id]
        # Its note is written, and from now on may be changed through another holding.
        for listed in (self._idle, self._altered, self._stale_notes):
            listed.pop(patch, None)

    def alter(self, patch: Holding) -> None:
        """Its note has changed."""
        if patch.blueprint is None:
            self._stale_notes.pop(patch, None)  # or this copy would overwrite a later one
            area_notes.rewrite(self.map, patch)
        else:
            self._stale_notes[patch] = None
        if self.holdings.get(patch.site.id) is patch and not patch.is_cell:
            patch.failed = False
            self._altered[patch] = None

    def state_for(self, patch: Holding) -> CellState:
        shown = patch.activate if patch.is_cell else patch.setting("visible")
        above = patch.parent is None or patch.parent.state is CellState.ACTIVE
        return CellState.ACTIVE if shown and above else CellState.LOADED

    def apply_state(self, patch: Holding) -> None:
        is_hidden = patch.state is CellState.LOADED
        self.keeper.set_hidden(patch.site.id, is_hidden)
        self.map._replicator.hide_showing(patch.site.id, is_hidden)

    def loaded(self, patch: Holding) -> None:
        self._ripening[patch] = self._stale_notes[patch] = None
        self.visitors.review_near(patch)

    def unloaded(self, patch: Holding) -> None:
        self.visitors.withdraw(patch)
        self._queue.discard(patch)
        for listed in (self._ripening, self._stale_notes):
            listed.pop(patch, None)

    def cell_to_change(self, cell: Coordinates) -> Holding:
        """On a map that is one piece, a cell loads when it is first needed."""
        patch = self.loader.cell(cell)
        if not self.land.plan.streams and patch.blueprint is None and not patch.failed:
            self.holdings[patch.site.id] = patch
            try:
                self.loader.load(patch)
            except StoreAway:
                del self.holdings[patch.site.id]
                raise
        return patch

    def tell(self, patch: Holding, op: Op, *values: Any) -> None:
        self.alter(patch)
        self.visitors.tell(patch, op, *values)

    def refill(self) -> None:
        self.loader.fill(self.map._id)
        for patch in [one for one in self.holdings.values() if one.blueprint is not None]:
            self.loader.fill(patch.site.id, None, patch)

    def _read_for_refill(self) -> None:
        self._realm.vault.fetch(homes=(self.map._id, *self.holdings))

    def _demand_changed(self, cells: list[Coordinates]) -> None:
        reads, held = self._realm.vault.reads, self.land.cell
        cells = [cell for cell in cells if cell in self.demand.sources or held(*cell)]
        try:
            with reads.remembered(), reads.optional():
                self._read_cells(cell for cell in cells if not held(*cell))
                patches = [self.loader.cell(cell) for cell in cells]
        except StoreAway:
            self.unread |= {cell: None for cell in cells if not held(*cell)}
            cells = [cell for cell in cells if held(*cell)]
            patches = [self.loader.cell(cell) for cell in cells]
        for cell, patch in zip(cells, patches, strict=True):
            self._meet_demand(cell, patch)

    def _read_cells(self, cells: Iterable[Coordinates]) -> None:
        area_notes.fetch(self.map, (cell_id(self.map._id, *cell) for cell in cells))

    def _meet_demand(self, cell: Coordinates, patch: Holding) -> None:
        if cell in self.demand.sources:
            self._idle.pop(patch, None)
            activate = self.demand.activates(cell)
            if patch.site.id not in self.holdings:
                self.add(patch)
            elif activate != patch.activate:
                self._altered[patch] = None
            patch.activate = activate
        elif patch.blueprint is None:
            self.unloaded(patch)  # what stands in it is a stray from now on
            self.remove(patch)
        elif self._design.streaming is Streaming.IN_AND_OUT:
            self._idle[patch] = self._realm.uptime
        if cell in self.demand.sources and patch.blueprint is None:
            self._altered[patch] = None

    # ---- Keeping ----

    def keep_strays(self, *, everywhere: bool = False) -> None:
        for cell in self.keeper.strays():
            patch = self.loader.cell(cell)
            if everywhere or patch not in self._queue:
                self.loader.keep_strays(patch)

    def read_for_strays(self) -> None:
        self.keeper.settle()
        self._read_cells(self.keeper.strays())

    def note_rows(self) -> None:
        for id in self.keeper.take_inhabited():
            patch = self.holdings.get(id)
            if patch is not None and not patch.has_rows:
                patch.has_rows = True
                self._stale_notes[patch] = None

    def write_everything(self) -> None:
        """Bring the vault up to date. If it raises StoreAway, it can be done again."""
        self.keeper.flush()
        for patch in [self.loader.cell(cell) for cell in self.keeper.strays()]:
            patch.has_rows, self._stale_notes[patch] = True, None
        self.note_rows()
        stale, self._stale_notes = self._stale_notes, {}
        for patch in stale:
            area_notes.rewrite(self.map, patch)

    def unload_everything(self) -> None:
        self._unload_all(keeping=True)
        self.keeper.settle()
        self.keep_strays(everywhere=True)

    def keep_what_hooks_made(self) -> None:
        """As everything was unloaded, they may have loaded or changed more. None hears of this."""
        self._unload_all(keeping=False)
        self.write_everything()

    def _unload_all(self, keeping: bool) -> None:
        for patch in [one for one in self.holdings.values() if one.parent is None]:
            self.loader.unload(patch, keeping=keeping)

    def abandon(self) -> None:
        """Let go of the world as it is, with nothing kept and no hook told."""
        for patch in list(self.holdings.values()):
            self.unloaded(patch)
            patch.state = CellState.UNLOADED
            self.map._replicator.remove_showing(patch.site.id)
        self.keeper.discard_all()
        self.land.clear()
        for listed in (self._idle, self._altered, self._stale_notes, self.late, self.arrived):
            listed.clear()
        self.unread.clear()
        self.map._unbegun.clear()
        self.is_ready, self._first = False, None

    def want_again(self) -> None:
        """After `abandon`, once the vault and the players are as they should be."""
        self._demand_changed(list(self.demand.sources))
        if self.land.plan.streams:
            self.visitors.follow()

    def has_failed_at(self, cell: Coordinates) -> bool:
        patch = cast(Holding | None, self.land.cell(*cell))
        return patch is not None and patch.failed
