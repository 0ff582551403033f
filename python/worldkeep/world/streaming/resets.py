"""Puts what stands in a region back to its design, loaded or not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from worldkeep.game.builtins import Inert, Owner
from worldkeep.game.maps import Box, Placing
from worldkeep.world.generation.blueprint import Blueprint, Kind, variables_id
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import areas_of
from worldkeep.world.streaming import area_notes, erasing
from worldkeep.world.streaming.area_notes import Holding
from worldkeep.world.streaming.operations import Op

if TYPE_CHECKING:
    from worldkeep.world.streaming.streamer import Streamer


class Reset:
    def __init__(self, streamer: "Streamer", box: Box) -> None:
        self._streamer = streamer
        self._map = streamer.map
        self._vault = streamer.map._realm.vault
        self._box = box
        self._cell_size = streamer.land.plan.cell_size
        self._notes: dict[int, Note] = {}
        self._patches: dict[int, Holding] = {}  # those that it touches
        self._built: dict[int, Blueprint] = {}  # for those of them that are not loaded
        self._found: dict[int, int] = {}  # what goes, and its origin

    def run(self) -> None:
        reads = self._vault.reads
        with reads.remembered():
            with reads.harmless():
                self._survey()  # runs every generator, so that if one raises, nothing has changed
            with reads.ahead(self._read_for_instances):
                self._undo()

    def _undo(self) -> None:
        streamer, found = self._streamer, self._found
        erasing.discard(self._map, found)
        for home in (self._map._id, *self._patches):
            for id, *_ in self._vault.rows(home).listed():
                if id in found:
                    self._vault.ledger.erase(id)
        for id, patch in self._patches.items():
            if id in self._built:
                patch.blueprint = self._built[id]
                area_notes.read_scatter(self._map, patch)
            self._reset_ground(patch)
            if id in self._built:
                area_notes.put_by(self._map, patch)
            patch.has_rows = patch.kept and len(self._vault.rows(id)) > 0
            patch.made.difference_update(found)
            streamer.alter(patch)
        for id in sorted(set(found.values())):
            if (origin := streamer.holdings.get(id)) and origin.blueprint is not None:
                streamer.loader.fill(id, None, origin)
        for patch in self._patches.values():
            self._reset_instance(patch)

    # ---- Finding ----

    def _survey(self) -> None:
        streamer, world = self._streamer, self._map._world
        streamer.write_everything()
        notes = self._vault.notes(areas_of(self._map._id))
        self._notes = {note["site"]["id"]: note for note in notes}
        bounds = {id: one.bounds(self._cell_size) for id, one in streamer.holdings.items()}
        near = [id for id, box in bounds.items() if self._shares_a_cell(box)]
        near += [id for id, note in self._notes.items() if self._shares_a_cell(note["bounds"])]
        # What is kept with a level or with an owner may stand anywhere.
        owned = world.query([Owner]) + world.query([Inert, Owner])
        keepers = {streamer.keeper.row_of(id)[0] for id in owned}
        near += [
            id
            for id, note in self._notes.items()
            if (id in keepers or (note["kind"] != Kind.CELL and note["rows"]))
            and self._standing(id)
        ]
        for id in near:
            self._visit(id)
        self._found |= self._standing(self._map._id)
        going = defaultdict(list)
        for id, origin in self._found.items():
            going[origin].append(id)
        for origin, ids in going.items():  # it knows what they have lost on their way
            self._visit(origin)
            if origin in self._patches:
                self._found |= self._standing(origin, ids)

    def _read_for_instances(self) -> None:
        for patch in self._patches.values():
            if patch.is_spawned and self._contains(patch.site.x, patch.site.y):
                self._streamer.levels.read_for_removal(patch.site)

    def _visit(self, id: int) -> None:
        if id in self._patches or not (id in self._streamer.holdings or id in self._notes):
            return
        patch = self._streamer.holdings.get(id) or self._kept_patch(self._notes[id])
        self._patches[id], game = patch, self._map._realm.game
        level = game._renames.latest("level", patch.note.get("made_for", ""))
        if patch.blueprint is None and patch.has_note and (patch.is_cell or level in game._levels):
            self._built[id] = self._streamer.loader.build(patch.site, level)
        self._found |= self._standing(id)
        if self._covers(patch, self._blueprint(id)):
            self._found[variables_id(id)] = id

    def _blueprint(self, id: int) -> Blueprint | None:
        patch = self._patches.get(id)
        return (patch.blueprint if patch else None) or self._built.get(id)

    def _standing(self, home: int, going: Sequence[int] = ()) -> dict[int, int]:
        blueprint, rows = self._blueprint(home), self._vault.rows(home)
        design = blueprint.whole if blueprint else None
        return dict(self._vault.keeping.standing_in(self._box, home, design, rows, going))

    def _kept_patch(self, note: Note) -> Holding:
        site, loader = area_notes.site_of(note), self._streamer.loader
        if site.kind is Kind.CELL:
            return loader.cell(site.cell)
        level = self._map._realm.game._renames.latest("level", note["designed"])
        placing = Placing(site.key, level, site.x, site.y, site.turns, site.key, True, True)
        return loader.level(site, placing, note["origin"], kept=True)

    def _shares_a_cell(self, other: Box) -> bool:
        """An entity stays with the area that placed it anywhere in that area's cells."""
        box, size = self._box, self._cell_size
        left, bottom, right, top = (one // size * size for one in other)
        return left < box[2] and box[0] < right + size and bottom < box[3] and box[1] < top + size

    def _contains(self, x: float, y: float) -> bool:
        return self._box[0] <= x < self._box[2] and self._box[1] <= y < self._box[3]

    def _covers(self, patch: Holding, blueprint: Blueprint | None) -> bool:
        """Whether all of its tiles lie in the region."""
        if blueprint is None:
            return False
        sheet, (height, width) = blueprint.sheet, blueprint.sheet.tiles.shape
        if not sheet.tiles.size:
            return self._contains(patch.site.x, patch.site.y)
        far = sheet.x + width - 0.5, sheet.y + height - 0.5
        return self._contains(sheet.x + 0.5, sheet.y + 0.5) and self._contains(*far)

    # ---- Undoing ----

    def _reset_ground(self, patch: Holding) -> None:
        streamer, box = self._streamer, self._box
        undone = [(x, y) for x, y in patch.edits if self._contains(x + 0.5, y + 0.5)]
        if undone:
            streamer.land.edit(patch, dict.fromkeys(undone))
            streamer.tell(patch, Op.TILES, [(x, y, -1) for x, y in undone])
        for places in patch.note.get("tiles", {}).values():  # of kinds that this game lacks
            places[:] = [(x, y) for x, y in places if not self._contains(x + 0.5, y + 0.5)]
        if self._covers(patch, patch.blueprint):
            patch.note.pop("harvested", None)  # what no longer fits
        for name, harvested in patch.harvested.items():
            assert patch.blueprint is not None
            points = patch.blueprint.scatter[name]
            regrown = np.flatnonzero(harvested & ((points >= box[:2]) & (points < box[2:])).all(1))
            if len(regrown):
                harvested[regrown] = False
                streamer.tell(patch, Op.REGROW, name, regrown.tolist())

    def _reset_instance(self, patch: Holding) -> None:
        streamer, site = self._streamer, patch.site
        if site.kind is not Kind.INSTANCE or not self._contains(site.x, site.y):
            return
        if patch.is_spawned:
            streamer.levels.remove(patch)
        # Or it went with another.
        elif site.id in streamer.holdings or self._vault.note(site.id, areas_of(self._map._id)):
            for name in area_notes.SETTINGS:
                patch.note.pop(name, None)
            streamer.alter(patch)
