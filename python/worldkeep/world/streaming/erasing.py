"""Drops all that is kept of a level, and takes entities away without a trace."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from worldkeep.game.builtins import Attachment, Item, Steering
from worldkeep.game.structures import key_of
from worldkeep.world.keeping.records import Form, Record, split_parts
from worldkeep.world.keeping.vault import Vault, children_of

if TYPE_CHECKING:
    from worldkeep.world.map import Map


def erase_level(map: "Map", id: int) -> int:
    """Once it is unloaded. The instances in it go too. Returns how many records went."""
    map._streamer.write_everything()
    return _erase(map, id)


def read_ahead(map: "Map", id: int) -> None:
    """What `erase_level` will read. The level may still be loaded."""
    map._streamer.write_everything()
    vault, waiting = map._realm.vault, [id]
    for id in waiting:
        vault.fetch([id], (id, children_of(id)))
        elsewhere = {home for _, home, *_ in vault.rows(id).listed()}
        vault.fetch(elsewhere, elsewhere)
        held = map._streamer.holdings.get(id)
        kept = {note["site"]["id"] for note in vault.notes(children_of(id))}
        waiting += kept.union(held.children if held else ())


def discard(map: "Map", ids: Collection[int]) -> None:
    """Out of the world, if they are in it. Players who ride on them get off."""
    world = map._world
    for id in world.having(list(ids), ()):
        for rider in world.having(world.linked(id, Attachment), [Steering]):
            world.remove(rider, Attachment)
    map._streamer.keeper.discard(list(ids))


def _erase(map: "Map", id: int) -> int:
    vault = map._realm.vault
    count = sum(_erase(map, note["site"]["id"]) for note in vault.notes(children_of(id)))
    count += len((vault.note(id) or {}).get("harvested", ()))
    strayed = defaultdict(list)
    for entity, home, *_ in vault.rows(id).listed():
        if home != id:
            strayed[home].append(entity)
    for home, entities in strayed.items():
        # What has left with a player is theirs.
        if home == map._id or (vault.note(home) or {}).get("map") == map._id:
            train = _with_loads(vault, home, entities)
            discard(map, train)
            for entity, origin in train.items():
                if origin in (0, id):
                    vault.ledger.erase(entity)
                else:
                    vault.ledger.bury(entity, origin)
            count += len(train)
    vault.erase_note(id)
    return count + vault.erase_home(id)


def _with_loads(vault: Vault, home: int, tops: list[int]) -> dict[int, int]:
    """The origins, by id, of these and of all that they hold and carry."""
    links = {
        number
        for number, layout in vault.layouts.by_number.items()
        if layout.name in (key_of(Item), key_of(Attachment))
    }
    origins, loads = {}, defaultdict(list)
    for id, _, origin, encoded in vault.rows(home).listed():
        origins[id], record = origin, Record.parse(encoded)
        for layout, payload in split_parts(record.body) if record.form < Form.GONE else ():
            if layout in links:
                loads[int.from_bytes(payload[1:9], "little")].append(id)
    train = list(tops)
    for id in train:
        train += loads.pop(id, ())
    return {id: origins[id] for id in train}
