"""What is kept of a map beside its entities and its cells."""

from worldkeep.game.json_values import from_json, to_json
from worldkeep.game.structures import Component, key_of
from worldkeep.world.keeping.conversion import Unreadable, build
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import MAPS, areas_of
from worldkeep.world.map import Map
from worldkeep.world.streaming import redesign


def identity_of(map: Map, experience: str) -> Note:
    """What was decided when it opened."""
    context = {
        key_of(type(part)): {
            field.name: to_json(field.codec, value, int)
            for field, value in zip(part._fields, part._read(), strict=True)
        }
        | {"_layout": map._realm.vault.layouts.numbers[key_of(type(part))]}
        for part in map._context
    }
    seeds = {"seed": map._seed, "secret": map._secret}
    return {"copy": map.copy, **seeds, "context": context, "experience": experience}


def write(map: Map, identity: Note) -> None:
    streamer, (on, off) = map._streamer, map._run.switches
    name = map._realm.game._renames.first("map", map.name)
    note = {"kind": "map", "id": map._id, "name": name, **identity, "run": map._realm.run}
    note |= {"state": map._state.id, "on": on, "off": off}
    note |= {"layers": streamer.layers.record(), "levels": streamer.levels.record()}
    map._realm.vault.write_note(map._id, MAPS, note | {"design": redesign.fingerprint(map._design)})
    streamer.map_note_is_stale = False


def context_in(map: Map, note: Note) -> tuple[Component, ...]:
    """What this game cannot read is left out. The note goes on holding it."""
    realm, parts = map._realm, []
    converter = realm.mender.converter
    for saved in note["context"].values():
        layout = realm.vault.layouts.by_number[saved["_layout"]]
        old = {
            name: from_json(codec, saved[name], realm.game, lambda id: None)
            for name, codec in layout.codecs().items()
        }
        try:
            cls = converter.require_class(layout)
            parts.append(build(cls, converter.convert(cls, layout, old, set(old))[0]))
        except Unreadable as error:
            realm.warn(error.code, f"{error} The context of {map._label} keeps it.")
    return tuple(parts)


def read_for_erasing(map: Map) -> None:
    vault = map._realm.vault
    areas = [note["site"]["id"] for note in vault.notes(areas_of(map._id))]
    vault.fetch(homes=(map._id, *areas))


def erase(map: Map) -> None:
    """All that is kept of it."""
    vault = map._realm.vault
    areas = [note["site"]["id"] for note in vault.notes(areas_of(map._id))]
    own = {map._id, *areas}
    for id in own:
        vault.erase_home(id, spared=lambda origin: origin not in own)
        vault.erase_note(id)
    vault.erase_spare(map._id)
