"""The levels that a game loads, spawns and removes while it runs."""

from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from worldkeep._core import cell_at, placed_id
from worldkeep.game.maps import Placing
from worldkeep.limits import MOST_KEPT_LEVELS
from worldkeep.world.generation.blueprint import Kind, Site, instance_site
from worldkeep.world.generation.rng import derive
from worldkeep.world.streaming import area_notes, erasing
from worldkeep.world.streaming.area_notes import Holding

if TYPE_CHECKING:
    from worldkeep.world.streaming.streamer import Streamer


def level_id(map: int, name: str) -> int:
    return placed_id(map, f"\0level/{name}")


class Levels:
    def __init__(self, streamer: "Streamer") -> None:
        self._streamer = streamer
        self._map = streamer.map
        self.named: dict[str, Holding] = {}  # the run-time ones
        self._ignored: list[dict[str, Any]] = []  # those that were kept before keeping was off

    @cached_property
    def designed_ids(self) -> set[int]:
        """Of the instances that the map itself places."""
        design, plan = self._map._design, self._streamer.land.plan
        first = self._map._realm.game._renames.first
        placings = [
            replace(one, id=first("key", one.id, design.name)) for one in design._instances.values()
        ]
        return {instance_site(one, plan.id, plan.seed, plan.site(0, 0)).id for one in placings}

    def load(self, placing: Placing, named: bool) -> Holding:
        map, name = self._map, placing.key
        if name in self.named:
            raise ValueError(
                f"A level named {name!r} is on {map._label} already; it may have come back "
                "with the map. Ask map.level(name) first, or remove() that one."
            )
        kept = named and map._design.keep_levels
        if not named and map._design.keep_levels:
            map._realm.warn(
                "unnamed-level",
                f"A {placing.level!r} on {map._label} has no name, so it plays but is not kept.",
            )
        if kept and sum(one.kept for one in self.named.values()) >= MOST_KEPT_LEVELS:
            kept = False
            map._realm.warn(
                "too-many-levels",
                f"{map._label} has {MOST_KEPT_LEVELS:,} run-time levels, so {name!r} plays but is "
                "not kept.",
            )
        self._streamer.map_note_is_stale = True
        return self._add(placing, kept)

    def spawn(self, placing: Placing) -> Holding:
        streamer, plan = self._streamer, self._streamer.land.plan
        cell = streamer.cell_to_change(cell_at(placing.x, placing.y, plan.cell_size))
        site = instance_site(placing, plan.id, plan.seed, cell.site)
        vault = self._map._realm.vault
        with vault.reads.ahead(partial(area_notes.fetch, self._map, [site.id])):
            return self._spawn(cell, site, placing)

    def _spawn(self, cell: Holding, site: Site, placing: Placing) -> Holding:
        streamer, design = self._streamer, self._map._design
        is_kept = design.keep_instances and self._map._realm.vault.note(site.id)
        if site.id in streamer.holdings or is_kept or site.id in self.designed_ids:
            raise ValueError(f"An instance is kept as {placing.id!r} already. Choose another id.")
        if design.keep_instances:
            cell.note.setdefault("instances", {})[placing.id] = asdict(placing)
            streamer.alter(cell)
        if cell.blueprint is not None:
            streamer.loader.adopt(cell, site, placing)
        patch = streamer.holdings.get(site.id) or streamer.loader.level(
            site, placing, f"{cell.origin}/{placing.id}", design.keep_instances
        )
        patch.note["spawned"] = True
        area_notes.rewrite(self._map, patch)
        return patch

    def place_designed(self) -> None:
        """On a map that is one piece, no player's coming loads the cells that instances are in."""
        plan = self._streamer.land.plan
        for placing in () if plan.streams else self._map._design._instances.values():
            self._streamer.cell_to_change(cell_at(placing.x, placing.y, plan.cell_size))

    def change(self, handle: Holding, **settings: Any) -> None:
        patch = self.current(handle)
        for name, value in settings.items():
            patch.note[name] = value
            if value == getattr(patch.designed, name):
                del patch.note[name]
        self._streamer.alter(patch)

    def remove(self, handle: Holding) -> None:
        realm, patch = self._map._realm, self.current(handle)
        if realm.journal.is_open:
            raise RuntimeError("Removing a level cannot be undone, so not in server.atomic().")
        with realm.vault.reads.ahead(partial(self.read_for_removal, handle.site)):
            self._remove(handle, patch)

    def read_for_removal(self, site: Site) -> None:
        self._streamer.loader.cell(cell_at(site.x, site.y, self._streamer.land.plan.cell_size))
        erasing.read_ahead(self._map, site.id)

    def _remove(self, handle: Holding, patch: Holding) -> None:
        streamer, site = self._streamer, handle.site
        if site.kind is Kind.LEVEL:
            del self.named[site.key]
            streamer.map_note_is_stale = True
        elif handle.is_spawned:
            cell = streamer.loader.cell(cell_at(site.x, site.y, streamer.land.plan.cell_size))
            for other, placing in streamer.loader.spawned_in(cell):
                if other.id == site.id:
                    del cell.note["instances"][placing.id]
            streamer.alter(cell)
        else:
            raise ValueError(f"{site.key!r} is part of the design. Use unload(), which is kept.")
        if site.id in streamer.holdings:
            streamer.loader.unload(patch, keeping=False)
            streamer.remove(patch)
        patch.failed = True  # or what was unloading it, if a hook asks this, may load it again
        if patch.kept:
            erasing.erase_level(self._map, site.id)

    def current(self, handle: Holding) -> Holding:
        """What stands for a level now, which a handle may have outlived."""
        streamer, site = self._streamer, handle.site
        if (patch := streamer.holdings.get(site.id)) is not None:
            return patch
        assert handle.designed is not None
        patch = streamer.loader.level(site, handle.designed, handle.origin, handle.kept)
        if site.kind is Kind.LEVEL or (handle.is_spawned and not patch.has_note):
            raise LookupError(f"The level {site.key!r} is no longer on {self._map._label}.")
        if handle.parent is not None and not handle.parent.is_cell:
            patch.parent = self.current(handle.parent)
        return patch

    def record(self) -> list[dict[str, Any]]:
        kept = [asdict(one.designed) for one in self.named.values() if one.kept and one.designed]
        return kept + self._ignored

    def restore(self, record: list[dict[str, Any]]) -> None:
        self.named.clear()
        self._ignored = [] if self._map._design.keep_levels else record
        latest = self._map._realm.game._renames.latest
        for one in record if self._map._design.keep_levels else ():
            self._add(Placing(**{**one, "level": latest("level", one["level"])}), kept=True)

    def _add(self, placing: Placing, kept: bool) -> Holding:
        plan, name = self._streamer.land.plan, placing.key
        id, seed = level_id(plan.id, name), derive(plan.seed, "level", name)
        site = Site(Kind.LEVEL, id, seed, name, placing.x, placing.y, placing.turns)
        patch = self._streamer.loader.level(site, placing, f"{self._map.name}/{name}", kept)
        self.named[name] = patch
        self._streamer.add(patch)
        return patch
