"""Loads and unloads one cell or level at a time."""

import logging
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from worldkeep._core import Ledger, Rows
from worldkeep.game.builtins import Inert
from worldkeep.game.maps import Placing
from worldkeep.limits import DEEPEST_INSTANCE, DEEPEST_KEPT_INSTANCE, LONGEST_KEPT_ORIGIN
from worldkeep.store import StoreAway
from worldkeep.world import hooks
from worldkeep.world.generation.blueprint import (
    Blueprint,
    Coordinates,
    Site,
    instance_site,
    variables_id,
)
from worldkeep.world.generation.generator import Generator
from worldkeep.world.keeping.vault import children_of
from worldkeep.world.streaming import area_notes, erasing
from worldkeep.world.streaming.area_notes import Holding
from worldkeep.world.streaming.areas import area_of
from worldkeep.world.streaming.land import CellState, Patch

if TYPE_CHECKING:
    from worldkeep.world.streaming.streamer import Streamer


class Loader:
    def __init__(self, streamer: "Streamer") -> None:
        self._streamer = streamer
        self._map = map = streamer.map
        self._realm = map._realm
        self.generator = Generator(map._catalog, map._design, streamer.land.plan, map._secret)
        self._repeatable: dict[str, bool] = {}  # by level; "" for cells

    # ---- Patches, loaded or not ----

    def cell(self, cell: Coordinates) -> Holding:
        """The one in the land, or else one of the caller's own."""
        site = self._streamer.land.plan.site(*cell)
        patch = self._streamer.holdings.get(site.id)
        if patch is None:
            patch = Holding(site, origin=f"{self._map.name}/{cell[0]},{cell[1]}")
            area_notes.read(self._map, patch)
        return patch

    def level(self, site: Site, placing: Placing, origin: str, kept: bool) -> Holding:
        patch = Holding(site, designed=placing, kept=kept, origin=origin)
        area_notes.read(self._map, patch)
        latest = self._realm.game._renames.latest
        if patch.has_note and latest("level", patch.note["designed"]) != placing.level:
            for name in area_notes.SETTINGS:
                patch.note.pop(name, None)
        return patch

    def adopt(self, parent: Holding, site: Site, placing: Placing) -> None:
        origin = f"{parent.origin}/{placing.id}"
        if site.depth > DEEPEST_INSTANCE:
            self._fault(
                "instance-too-deep",
                origin,
                f"is nested over {DEEPEST_INSTANCE} deep",
                "does not load",
            )
            return
        kept = parent.kept and self._map._design.keep_instances
        if kept and site.depth > DEEPEST_KEPT_INSTANCE:
            kept = False
            self._fault("instance-too-deep", origin, f"is nested over {DEEPEST_KEPT_INSTANCE} deep")
        elif kept and len(origin) > LONGEST_KEPT_ORIGIN:
            kept = False
            self._fault("origin-too-long", origin, f"has over {LONGEST_KEPT_ORIGIN:,} characters")
        child = parent.children[site.id] = self.level(site, placing, origin, kept)
        child.parent = parent
        self._streamer.add(child)

    def spawned_in(self, patch: Holding) -> list[tuple[Site, Placing]]:
        plan, latest = self._streamer.land.plan, self._realm.game._renames.latest
        placings = [
            Placing(**{**one, "level": latest("level", one["level"])})
            for one in patch.note.get("instances", {}).values()
            if self._map._design.keep_instances
        ]
        return [(instance_site(one, plan.id, plan.seed, patch.site), one) for one in placings]

    def label(self, patch: Patch) -> str:
        site = patch.site
        what = f"cell {site.cell}" if patch.is_cell else f"{site.kind} {site.key!r:.80}"
        return f"the {what} of {self._map._label}"

    # ---- Loading ----

    def build(self, site: Site, level: str) -> Blueprint:
        before = self.generator.seconds
        try:
            return self.generator.build(site, level)
        finally:
            self._realm.allowance.generating += self.generator.seconds - before

    def load(self, patch: Holding) -> None:
        """If it raises StoreAway, nothing has changed."""
        streamer, realm, id = self._streamer, self._realm, patch.site.id
        level = "" if patch.is_cell else realm.game._renames.latest("level", patch.setting("level"))
        if level and level not in realm.game._levels:
            realm.warn("unknown-level", f"{level!r} is not declared, so {self.label(patch)} waits.")
            patch.failed, patch.state = True, CellState.UNLOADED
            return
        is_harmless = True
        with ExitStack() as step:
            try:
                blueprint = self.build(patch.site, level)
                read = partial(self._read_ahead, patch, level, blueprint)
                step.enter_context(realm.vault.reads.ahead(read))
                is_harmless = False
                self._drop_if_redesigned(patch, level)
                is_harmless = True
                rows = self._rows(id, patch)
                streamer.keeper.check(id, blueprint.whole)
            except StoreAway:
                raise
            except Exception as error:
                if is_harmless:
                    realm.vault.forgive(error)
                error.add_note(f"While loading {self.label(patch)}.")
                realm.errors.append(error)
                patch.failed, patch.state = True, CellState.UNLOADED
            else:
                self._lay(patch, level, blueprint, rows)

    def _read_ahead(self, patch: Holding, level: str, blueprint: Blueprint) -> None:
        id, instances = patch.site.id, (*blueprint.instances, *self.spawned_in(patch))
        area_notes.fetch(self._map, [site.id for site, _ in instances], (id, children_of(id)))
        if patch.kept and self._made_for(patch, level) != level:
            erasing.read_ahead(self._map, id)

    def _made_for(self, patch: Holding, level: str) -> str:
        return self._realm.game._renames.latest("level", patch.note.get("made_for", level))

    def _lay(self, patch: Holding, level: str, blueprint: Blueprint, rows: Rows) -> None:
        streamer, map, realm, id = self._streamer, self._map, self._realm, patch.site.id
        patch.level, patch.blueprint, patch.has_rows = level, blueprint, len(rows) > 0
        patch.made.clear()
        if level and patch.has_note and patch.note.get("file") != area_notes.digest_of(map, level):
            realm.warn(
                "design-changed",
                f"The file of the level {level!r} has changed since it was saved. Differences "
                "follow their ids, and what no longer fits is reported as each copy loads.",
            )
        area_notes.read_scatter(map, patch)
        state = area_notes.state_of(map, patch)
        patch.restored = patch.has_rows or bool(state.keys() - {"spawned", *area_notes.SETTINGS})
        patch.elapsed = realm.time - area_notes.kept_since(map, patch) if patch.restored else 0.0
        patch.state = streamer.state_for(patch)
        streamer.land.lay(patch)
        streamer.land.repaint(patch)
        map._replicator.add_showing(id, blueprint.seen, patch.extent)
        streamer.keeper.open(id, blueprint.whole, patch.extent, patch.kept)
        streamer.apply_state(patch)
        streamer.loaded(patch)
        self.fill(id, rows, patch)
        for site, placing in (*blueprint.instances, *self.spawned_in(patch)):
            if site.id not in streamer.holdings:
                self.adopt(patch, site, placing)
        if patch.kept and map._design.keep_instances:
            self._report_lost_instances(patch)

    def fill(self, home: int, rows: Rows | None = None, patch: Holding | None = None) -> None:
        """Make whatever a loaded home should have and has not."""
        map, realm, streamer = self._map, self._realm, self._streamer
        rows = self._rows(home, patch) if rows is None else rows
        made, restored, damaged, misfits = streamer.keeper.load(home, rows)
        if patch is not None and not patch.kept:  # it has no rows to say what was destroyed
            streamer.keeper.discard([id for id in made if id in patch.made])
            made = [id for id in made if id not in patch.made]
            patch.made.update(made)
        where = self.label(patch) if patch else f"the map {map._label}"
        realm.vault.report_damage(damaged, f"an entity in {where}")
        if misfits:
            keys = ", ".join(repr(key.decode(errors="replace") or id) for id, key in misfits[:8])
            realm.warn(
                "misfit-entity",
                f"{len(misfits)} records in {where} are of entities, or in holders, that its "
                f"design no longer has: {keys}. They are kept.",
            )
        if restored:
            mended = realm.mender.mend(map, restored, variables_id(home))
            made = map._world.having([*dict.fromkeys(made + mended)], ())
        map._resume_timers(made)
        map._note_spawned(map._world.lacking(made, Inert))

    def _rows(self, home: int, patch: Holding | None) -> Rows:
        rows = self._realm.vault.rows(home)
        if patch is None or patch.kept or not rows:
            return rows
        # Its own are from when keeping was on. Those that are kept elsewhere must not double.
        elsewhere = Ledger(False)
        for row in rows.listed():
            if row[1] != home:
                elsewhere.put(*row)
        return elsewhere.read(home, ())

    def is_repeatable(self, patch: Patch) -> bool:
        """Found out once, so that clients cannot keep the server generating."""
        assert patch.blueprint is not None
        if patch.level not in self._repeatable:
            self._repeatable[patch.level] = False
            self._realm.guarded(self._try_again, patch, patch.blueprint.hashes)
        return self._repeatable[patch.level]

    def _try_again(self, patch: Patch, hashes: tuple[int, int]) -> None:
        self._repeatable[patch.level] = self.build(patch.site, patch.level).hashes == hashes

    def _drop_if_redesigned(self, patch: Holding, level: str) -> None:
        before = self._made_for(patch, level)
        if before == level:
            return
        count = erasing.erase_level(self._map, patch.site.id) if patch.kept else 0
        patch.note = {
            key: one for key, one in patch.note.items() if key in ("spawned", *area_notes.SETTINGS)
        }
        patch.has_note = False
        if count:
            self._realm.warn(
                "level-changed",
                f"{count} records of {self.label(patch)} were dropped: it was {before!r}, and "
                f"starts as {level!r} is designed.",
            )

    def _report_lost_instances(self, patch: Holding) -> None:
        lost = [
            note["site"]
            for note in self._realm.vault.notes(children_of(patch.site.id))
            if note["site"]["id"] not in patch.children and "spawned" not in note
        ]
        moved = self._streamer.levels.designed_ids if lost else ()  # perhaps to another cell
        if keys := [repr(site["key"]) for site in lost if site["id"] not in moved]:
            self._realm.warn(
                "misfit-entity",
                f"{len(keys)} records in {self.label(patch)} are of instances that its design no "
                f"longer has: {', '.join(keys[:8]):.400}. They are kept.",
            )

    def _fault(
        self, code: str, origin: str, why: str, outcome: str = "plays, but is not kept"
    ) -> None:
        self._realm.warn(
            code, f"The instance {origin!r:.200} {why}, so it {outcome}.", logging.ERROR
        )

    # ---- Unloading ----

    def unload(self, patch: Holding, *, keeping: bool = True) -> None:
        """It stays in the land. Unless `keeping`, the game's hooks do not hear of it."""
        streamer, map, realm, id = self._streamer, self._map, self._realm, patch.site.id
        for child in list(patch.children.values()):
            self.unload(child, keeping=keeping)
            if child.site.id in patch.children:
                streamer.remove(child)
        if patch.blueprint is not None and keeping and patch.kept:
            self.tell_of_keeping(patch)
        if streamer.holdings.get(id) is not patch:  # a hook has removed it
            return
        was, loaded = patch.state, patch.blueprint is not None
        patch.state, patch.ready = CellState.UNLOADED, False
        streamer.unloaded(patch)
        if not loaded:
            if was is CellState.LOADING and patch.is_cell:
                self.keep_strays(patch)
            return
        had_rows = patch.has_rows
        streamer.keeper.put_away(id)
        streamer.note_rows()
        if patch.has_rows and not had_rows:  # what changed may have changed back
            patch.has_rows = realm.vault.may_have_rows(id)
        area_notes.write(map, patch, realm.time)
        map._replicator.remove_showing(id)
        streamer.land.lift(patch)
        area_notes.put_by(map, patch)

    def keep_strays(self, patch: Holding) -> None:
        """What stands in a cell that is not loaded is kept there."""
        if self._streamer.keeper.residents(patch.site.id):
            self.tell_of_keeping(patch)
            patch = self.cell(patch.site.cell)  # a hook may have changed it through another holding
            self._streamer.keeper.put_away(patch.site.id)
            patch.has_rows = True
            area_notes.rewrite(self._map, patch)

    def tell_of_keeping(self, patch: Holding) -> None:
        realm, keeper = self._realm, self._streamer.keeper
        if hooks.Saving in realm.game._handlers:
            realm.announce(hooks.Saving(realm.server, None, area_of(self._map, patch)))
        if realm.game._before_save:
            keeper.settle()
            realm.call_for_each(self._map, realm.game._before_save, keeper.residents(patch.site.id))
