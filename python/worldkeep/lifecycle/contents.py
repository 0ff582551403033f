"""A map's entities, cells, levels and layers: brought back from the vault, and put away in it."""

import random

from worldkeep._core import cell_at, cell_id, placed_id
from worldkeep.game.builtins import AlwaysRelevant, Home, MapInfo
from worldkeep.game.features import Role
from worldkeep.game.ground import Streaming
from worldkeep.world import hooks, traits
from worldkeep.world.generation.blueprint import Kind
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import areas_of, children_of
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.streaming import area_notes, redesign
from worldkeep.world.streaming.levels import level_id


def read_ahead(map: Map) -> None:
    """What `restore` and `place_portals` will read."""
    vault, design = map._realm.vault, map._design
    vault.fetch([map._id], [map._id])
    if design.streaming is Streaming.OFF:
        notes = vault.notes(areas_of(map._id))
        cells = {note["site"]["id"] for note in notes if note["kind"] == Kind.CELL}
        for placing in design._instances.values():
            cells.add(cell_id(map._id, *cell_at(placing.x, placing.y, design.cell_size)))
        vault.fetch(homes=(*cells, *(children_of(id) for id in cells)))
    elif note := vault.note(map._id):
        area_notes.fetch(map, (level_id(map._id, one["key"]) for one in note["levels"]))


def restore(map: Map, note: Note) -> None:
    """Into an empty world. Cells stay where they are until they are wanted."""
    realm, streamer = map._realm, map._streamer
    if note["run"] != realm.run:  # or every restart would bring the same luck
        map._rng = random.Random(repr((map._secret, realm.run)))
    map._state = map._handle(note["state"])
    redesign.adapt(streamer, note["design"])
    streamer.layers.restore(note["layers"])
    streamer.layers.apply()
    streamer.levels.restore(note["levels"])
    streamer.loader.fill(map._id)
    streamer.map_note_is_stale = True

    is_lost = note["state"] not in map._world
    if is_lost:
        map._world.spawn(note["state"], 1, (MapInfo(), AlwaysRelevant()), ())
    map._state[MapInfo].playing = map.phase is Phase.PLAYING
    declared = (*map._context, *realm.game._defaults[Role.MAP_STATE])
    if not is_lost and note["run"] == realm.run:  # the game cannot have changed
        declared = tuple(one for one in declared if type(one) in realm.catalog.unsaved)
    traits.add_missing(map._state, declared)
    for feature in map._features:
        traits.add_missing(map._state, feature._adds[Role.MAP_STATE])
    if not streamer.land.plan.streams:
        for area in realm.vault.notes(areas_of(map._id)):
            if area["kind"] == Kind.CELL:
                streamer.cell_to_change(area_notes.site_of(area).cell)


def place_portals(map: Map) -> None:
    """They are design, so nothing is kept of them. A bare map's instances come with them."""
    map._streamer.levels.place_designed()
    unkept = placed_id(map._id, "\0portals")
    map._streamer.keeper.open(unkept, None, (0, 0, -1, -1), False)
    for parts in map._design._portals:
        map._make((*parts, Home(unkept)))


def put_away(map: Map) -> None:
    realm, streamer = map._realm, map._streamer
    realm.announce(hooks.Saving(realm.server, None, map))
    streamer.unload_everything()
    realm.call_for_each(map, realm.game._before_save, None)
    streamer.keeper.settle()
    streamer.keep_strays(everywhere=True)
    streamer.keep_what_hooks_made()
    streamer.keeper.put_away(map._id)
