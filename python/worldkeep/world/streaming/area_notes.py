"""What is kept of a cell or a level beside its entities."""

import base64
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from worldkeep.game.maps import Box, Placing
from worldkeep.world.generation.blueprint import Kind, Site
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import areas_of, children_of
from worldkeep.world.streaming.land import CellState, Patch

if TYPE_CHECKING:
    from worldkeep.world.map import Map

SETTINGS = ("level", "loaded", "visible")  # of a level, where they are not as designed
# The keys of a note that are state. The others say what it is about.
STATE = ("tiles", "harvested", "instances", "spawned", *SETTINGS)


@dataclass(eq=False)
class Holding(Patch):
    """A patch on the server."""

    designed: Placing | None = None  # for a level
    parent: "Holding | None" = None
    children: "dict[int, Holding]" = field(default_factory=dict)  # by id
    kept: bool = True
    origin: str = ""  # the keys that lead to it
    note: Note = field(default_factory=dict)
    has_note: bool = False  # in the vault
    has_rows: bool = False
    activate: bool = True  # for a cell: whether a source wants more than having it loaded
    made: set[int] = field(default_factory=set)  # unless it is kept: what must not be made again
    failed: bool = False
    ready: bool = False
    restored: bool = False
    elapsed: float = 0.0

    @property
    def is_spawned(self) -> bool:
        return "spawned" in self.note

    def is_among(self, patches: "set[Holding]") -> bool:
        """Itself, or a cell or level that it is in."""
        return self in patches or (self.parent is not None and self.parent.is_among(patches))

    def setting(self, name: str) -> Any:
        """`level`, `loaded` or `visible`: as the game has set it, or else as designed."""
        return self.note.get(name, getattr(self.designed, name))


def site_of(note: Note) -> Site:
    return Site(**{**note["site"], "kind": Kind(note["kind"])})


def read(map: "Map", patch: Holding) -> None:
    vault = map._realm.vault
    with vault.reads.harmless():
        note = vault.note(patch.site.id, areas_of(map._id)) if patch.kept else None
    patch.note, patch.has_note = note or {}, note is not None
    patch.has_rows = bool(patch.note.get("rows"))
    patch.edits = {}
    game = map._realm.game
    for name, places in list(patch.note.get("tiles", {}).items()):
        tile = game._tiles.get(game._renames.latest("tile", name)) if name else 0
        if tile is None:
            map._realm.warn("unknown-tile", f"The tile {name!r} is not declared; it is kept.")
        else:
            patch.edits |= {(x, y): int(tile) for x, y in places}
            del patch.note["tiles"][name]


def fetch(map: "Map", areas: Iterable[int], homes: Iterable[int] = ()) -> None:
    """Read the notes on these cells and levels ahead, and the rows of some homes."""
    map._realm.vault.fetch(areas, homes, within=areas_of(map._id))


def read_scatter(map: "Map", patch: Holding) -> None:
    """Once it has its blueprint. What does not fit stays in the note."""
    assert patch.blueprint is not None
    for name, (count, bits) in list(patch.note.get("harvested", {}).items()):
        if len(patch.blueprint.scatter.get(name, ())) == count:
            packed = np.frombuffer(base64.b64decode(bits), np.uint8)
            patch.harvested[name] = np.unpackbits(packed, count=count).astype(bool)
            del patch.note["harvested"][name]
        else:
            map._realm.warn(
                "misfit-scatter", f"The scatter {name!r} on {map._label} has changed; it is kept."
            )


def state_of(map: "Map", patch: Holding) -> Note:
    state = {key: patch.note[key] for key in STATE if key in patch.note}
    tiles = {
        name: [one for one in places if tuple(one) not in patch.edits]
        for name, places in state.get("tiles", {}).items()
    }
    for place, number in patch.edits.items():
        tile = map._catalog.tiles[number]
        tiles.setdefault(tile.name if tile else "", []).append(place)
    harvested = {
        name: [len(taken), base64.b64encode(np.packbits(taken).tobytes()).decode()]
        for name, taken in patch.harvested.items()
        if taken.any()
    }
    state |= {
        "tiles": {name: places for name, places in tiles.items() if places},
        "harvested": state.get("harvested", {}) | harvested,
    }
    return {key: value for key, value in state.items() if value != {}}


def write(map: "Map", patch: Holding, since: float | None) -> None:
    """`since` is when it was put away, or None while it is loaded."""
    realm, site, state = map._realm, patch.site, state_of(map, patch)
    if not patch.kept or not (state or patch.has_rows or _leads_to_notes(map, patch)):
        if patch.has_note:
            realm.vault.erase_note(site.id)
        patch.has_note = False
        return
    own, earlier = patch.bounds(map._design.cell_size), patch.note.get("bounds")
    bounds: Box = own if patch.blueprint or not earlier else earlier
    about = {"kind": site.kind, "map": map._id, "site": asdict(site), "bounds": bounds}
    about |= {"origin": patch.origin, "rows": patch.has_rows, "since": since, "run": realm.run}
    if patch.designed is not None:
        first = realm.game._renames.first  # which a game from before a rename knows too
        made_for = patch.level or patch.note.get("made_for") or patch.setting("level")
        about["designed"] = first("level", patch.designed.level)
        about["made_for"] = first("level", made_for)
        about["file"] = digest_of(map, patch.level) if patch.level else patch.note.get("file")
    patch.note |= about
    realm.vault.write_note(
        site.id, areas_of(map._id), about | state, children_of(site.parent) if site.parent else 0
    )
    patch.has_note = True
    if (parent := patch.parent) is not None and not parent.is_cell and not parent.has_note:
        parent.has_note = True
        parent.note["since"] = since
        rewrite(map, parent)


def _leads_to_notes(map: "Map", patch: Holding) -> bool:
    """The instances in a level are found through its note, which says what they were made for."""
    vault = map._realm.vault
    return patch.has_note and not patch.is_cell and vault.may_have_rows(children_of(patch.site.id))


def digest_of(map: "Map", level: str) -> str | None:
    source = map._realm.game._levels[level]._source
    return source.file.digest if source else None


def rewrite(map: "Map", patch: Holding) -> None:
    """For a change to one that stays as loaded or unloaded as it is."""
    since = patch.note.get("since") if patch.has_note else map._realm.time
    if patch.has_note and since is None:
        since = kept_since(map, patch)
    write(map, patch, None if patch.state > CellState.LOADING else since)


def kept_since(map: "Map", patch: Holding) -> float:
    """One that was loaded when its server stopped has been kept since then."""
    realm, since = map._realm, patch.note.get("since")
    return realm.run_ends.get(patch.note.get("run", 0), realm.time) if since is None else since


def put_by(map: "Map", patch: Holding) -> None:
    """Drop its blueprint. Its note then says all that is left of it."""
    patch.note["harvested"] = state_of(map, patch).get("harvested", {})
    patch.blueprint, patch.level, patch.harvested = None, "", {}
