"""What `server.inspect` tells of a running game. Taking it loads nothing and runs no hook."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from worldkeep._core import cell_id
from worldkeep.game.builtins import Item, Timing
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.lifecycle.shelf import home_of
from worldkeep.lifecycle.travels import Journey
from worldkeep.save.inspector.legend import Legend, values_of
from worldkeep.save.inspector.snapshot import map_label
from worldkeep.world.entity import Entity
from worldkeep.world.keeping.records import Form, Record
from worldkeep.world.keeping.vault import MAPS, areas_of
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.realm import Realm
from worldkeep.world.streaming.land import CellState


@dataclass(frozen=True)
class StreamedArea:
    map: str
    kind: str  # cell, level or instance
    name: str  # the keys that lead to it
    state: CellState


@dataclass(frozen=True)
class Waiting:
    map: str | None
    waits_for: str  # cell, level, instance, map, owner, layer, design, begin play or apply_saved
    name: str
    records: int


@dataclass(frozen=True)
class HeldPlayer:
    name: str
    why: str


@dataclass(frozen=True)
class Inspection:
    """From `server.inspect()`."""

    ready: bool
    awake: tuple[str, ...]
    remembered: tuple[str, ...]
    areas: tuple[StreamedArea, ...]
    waiting: tuple[Waiting, ...]
    held: tuple[HeldPlayer, ...]


@dataclass(frozen=True)
class EntityInspection:
    """From `server.inspect(entity)`."""

    form: str  # whole, difference, as designed or not kept
    values: Mapping[str, Mapping[str, Any] | None]
    returns_with: str | None  # cell, level, instance, map, player or server
    name: str | None


def of_server(realm: Realm, conductor: Conductor, most: int | None = None) -> Inspection:
    """`most` bounds each list, and so the homes whose records are read."""
    awake = list(realm.maps)
    is_ready = bool(awake) and not realm.loading and all(map._streamer.is_ready for map in awake)
    areas = [
        StreamedArea(_label(map), patch.site.kind.value, patch.origin, patch.state)
        for map in awake
        for patch in sorted(map._streamer.holdings.values(), key=lambda one: one.origin)
    ]
    if most is not None and len(areas) > most:  # levels are few, and matter more
        areas.sort(key=lambda one: one.kind == "cell")
    with realm.vault.reads.harmless():
        waiting = tuple(
            islice((one for one in _waiting(realm, conductor, most) if one.records), most)
        )
    return Inspection(
        ready=is_ready,
        awake=tuple(map(_label, awake[:most])),
        remembered=tuple(map(_label, islice(conductor.atlas.remembered, most))),
        areas=tuple(areas[:most]),
        waiting=waiting,
        held=tuple(islice(_held(conductor), most)),
    )


def of_entity(realm: Realm, entity: Entity) -> EntityInspection:
    map = entity.map
    if getattr(map, "_realm", None) is not realm:
        raise ValueError(f"{entity!r} is not this server's. Use server.map(name).get(entity.id).")
    home, data = map._streamer.keeper.row_of(entity.id)
    kind, name, is_kept = _home(map, home)
    if not is_kept:
        return EntityInspection("not kept", {}, None, None)
    if not data:
        return EntityInspection("as designed", {}, kind, name)
    record, vault = Record.parse(data), realm.vault
    parts = Legend(vault.layouts.by_number, vault.item_names).read(record.body)
    return EntityInspection(record.form.name.lower(), values_of(parts), kind, name)


def _label(map: Map) -> str:
    return map_label(map.name, map.copy)


def _home(map: Map, home: int) -> tuple[str, str, bool]:
    """Its kind and name, and whether it is kept."""
    streamer, is_kept = map._streamer, map._design.remember
    if map is map._realm.backstage:
        return "server", "", True
    if home == map._id:
        return "map", _label(map), is_kept
    if (patch := streamer.holdings.get(home)) is not None:
        return patch.site.kind.value, patch.origin, is_kept and patch.kept
    for player in map._players.values():
        if home_of(player.name) == home:
            return "player", player.name, True
    for cell in streamer.keeper.strays():
        if cell_id(map._id, *cell) == home:
            return "cell", streamer.loader.cell(cell).origin, is_kept
    return "", "", False  # a portal of the map's declaration


def _waiting(realm: Realm, conductor: Conductor, most: int | None) -> Iterator[Waiting]:
    awake = {map._id: map for map in realm.maps}
    labels = {note["id"]: map_label(note["name"], note["copy"]) for note in realm.vault.notes(MAPS)}
    labels |= {id: _label(map) for id, map in awake.items()}
    for id, label in sorted(labels.items(), key=lambda pair: pair[1]):
        map = awake.get(id)
        patches = map._streamer.holdings if map else {}
        loaded = {home: one.origin for home, one in patches.items() if one.blueprint is not None}
        areas = (
            Waiting(label, note["kind"], note["origin"], count)
            for note in realm.vault.each_note(areas_of(id))
            if note["site"]["id"] not in loaded
            and (count := len(_absent(realm, map, note["site"]["id"])))
        )
        yield from sorted(islice(areas, most), key=lambda one: one.name)
        if map is None:
            yield Waiting(label, "map", label, len(_absent(realm, None, id)))
        else:
            yield from _waiting_on(map, {id: label} | loaded)
    for name, profile in sorted(conductor.profiles.shelf.listed(None), key=lambda pair: pair[0]):
        if realm.vault.store is None:
            count = len(realm.catalog.new_world().restore(profile.records, {}))
        else:
            count = len(realm.vault.rows(home_of(name)))
        yield Waiting(None, "owner", name, count)


def _absent(realm: Realm, map: Map | None, home: int) -> list[tuple[int, int, Form]]:
    """The id, origin and form of a home's records that are of nothing in the world."""
    return [
        (id, origin, Record.parse(record).form)
        for id, own, origin, record in realm.vault.rows(home).listed()
        if own == home and (map is None or id not in map._world)
    ]


def _waiting_on(map: Map, loaded: Mapping[int, str]) -> Iterator[Waiting]:
    """What waits although its cell or level is there."""
    world, streamer = map._world, map._streamer
    counts: Counter[tuple[str, str]] = Counter()
    for home, name in loaded.items():
        for id, origin, form in _absent(map._realm, map, home):
            placer = streamer.holdings.get(origin)
            is_designed = placer and placer.blueprint and id in placer.blueprint.whole
            if form is Form.WHOLE or (form is Form.DIFFERENCE and is_designed):
                counts["layer", name] += 1
            elif form is Form.DIFFERENCE:
                counts["design", name] += 1
    for item in map._handles(world.query([Item])):
        if (holder := item[Item].container) and holder not in world:
            counts["owner", str(holder)] += 1
    for entity in map._handles(world.having(list(streamer.late), ())):
        is_manual = map._realm.mender.timing_of(entity) is Timing.MANUAL
        counts["apply_saved" if is_manual else "begin play", str(entity.id)] += 1
    for (what, name), count in sorted(counts.items()):
        yield Waiting(_label(map), what, name, count)


def _held(conductor: Conductor) -> Iterator[HeldPlayer]:
    players, travels = conductor.presence.players, conductor.travels
    for key, journey in travels.journeys.items():
        why = "a save is being loaded" if travels.paused else _delay_of(journey)
        doing = "travelling to" if key in players else "joining"
        yield HeldPlayer(journey.session.name, f"{doing} {journey.map._label}: {why}")
    for key, player in players.items():
        map = player.map
        if player.held:
            cell = map._streamer.visitors._cell_under(key)
            yield HeldPlayer(player.name, f"the cell {cell} of {map._label} is not there yet")
        elif map.phase < Phase.WAITING:
            yield HeldPlayer(player.name, f"the map {map._label} is loading")
        elif map.phase is Phase.WAITING:
            yield HeldPlayer(player.name, f"the match on {map._label} has not started")


def _delay_of(journey: Journey) -> str:
    ground = journey.session.next_ground
    if journey.run is None or ground is None or journey.map.phase < Phase.WAITING:
        return "the map is loading"
    if journey.map._land.plan.streams and ground.ground is None:
        return f"the cell {ground.cell} is not there yet"
    return "their client is loading"
