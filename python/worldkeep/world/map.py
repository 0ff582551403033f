"""One space and the entities in it."""

import math
import operator
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from worldkeep._core import Replicator, World, placed_id
from worldkeep.game.builtins import Position, Timers
from worldkeep.game.fields import REQUIRED
from worldkeep.game.ground import Layer, Streaming
from worldkeep.game.items import ItemKind, Slot
from worldkeep.game.maps import MapDesign
from worldkeep.game.prefab import Prefab, flatten
from worldkeep.game.rules import Rules
from worldkeep.game.scalars import is_anchor
from worldkeep.game.structures import Component, Event
from worldkeep.limits import MOST_QUEUED_BYTES
from worldkeep.world import items, notes, relations
from worldkeep.world.columns import Columns
from worldkeep.world.controls import MapControls
from worldkeep.world.entity import Entity
from worldkeep.world.map_ground import MapGround
from worldkeep.world.map_space import MapSpace
from worldkeep.world.phases import Phase, Unavailable, not_now
from worldkeep.world.player import Player
from worldkeep.world.streaming.streamer import Streamer

if TYPE_CHECKING:
    from worldkeep.game.features import Feature
    from worldkeep.lifecycle.map_run import MapRun
    from worldkeep.server import Server
    from worldkeep.world.catalog import Catalog
    from worldkeep.world.realm import Realm


class Map(MapControls, MapGround, MapSpace):
    """From `server.map(name)`. `client.map` is the part that a client sees, to read only."""

    _catalog: "Catalog"
    _world: World
    _replicator: Replicator
    _run: "MapRun"
    _state: Entity

    def __init__(self, realm: "Realm", design: MapDesign, copy: str | None) -> None:
        """It starts out asleep."""
        self.name = design.name
        self.copy = copy
        self._design = design
        self._realm = realm
        self._catalog = realm.catalog
        self._players: dict[int, Player] = {}  # by their controller's id
        self._features: list[Feature] = []  # the active ones, in the order of activation
        self._closing = False
        self._context: tuple[Component, ...] = ()
        self._unbegun: list[int] = []  # entities that are yet to begin play
        first_name = realm.game._renames.first("map", self.name)
        self._id = placed_id(placed_id(0, first_name), copy or "")
        self._seed_from_server()
        self._unload(Phase.ASLEEP)

    @property
    def server(self) -> "Server":
        return self._realm.server

    @property
    def state(self) -> Entity:
        """An entity for what belongs to the whole map. Everybody on the map sees it."""
        self._require(Phase.STATE, "map.state")
        return self._state

    @property
    def seed(self) -> int:
        """As given to `server.open`, or else derived from the server's seed and the map's names."""
        return self._seed

    @property
    def rng(self) -> random.Random:
        """Seeded by the server's seed, or by one given to `server.open`."""
        return self._rng

    @property
    def players(self) -> list[Player]:
        return list(self._players.values())

    def get(self, id: SupportsIndex) -> Entity | None:
        id = operator.index(id)  # ids also come out of numpy arrays
        if is_anchor(id):
            id = self._anchored(id)
        return Entity(self, id) if 0 < id < 2**64 and id in self._world else None

    def query(
        self,
        *components: type[Component],
        near: Entity | Position | tuple[float, float] | None = None,
        radius: float | None = None,
    ) -> list[Entity]:
        """The entities with all these components; with `near`, those within `radius` metres."""
        if self._phase is Phase.OPENING:
            raise not_now(self, Phase.STATE, "map.query")
        if near is None and radius is None:
            return self._handles(self._world.query(components))
        if near is None or radius is None or not radius >= 0:
            raise ValueError("Give query() both near= and a radius= of 0 or more, or neither.")
        return self._handles(self._world.query_near(components, *relations.point_of(near), radius))

    def spawn(
        self, *parts: Component | Prefab | ItemKind, count: int = 1, layer: Layer | None = None
    ) -> Entity:
        """Make an entity. Of two components of one type, the later wins.

        With a kind of item first, it makes a stack of `count` on the ground.
        """
        self._require(Phase.ENTITIES, "Spawning")
        self._require_room(1)
        if layer is None:
            return self._spawn(parts, count)
        entity = self._spawn((*parts, self._streamer.layers.tag(layer)), count)
        self._streamer.layers.welcome(entity, layer)
        return entity

    def _spawn(self, parts: Sequence[Component | Prefab | ItemKind], count: int) -> Entity:
        kinds = [part for part in parts if isinstance(part, ItemKind)]
        rest = [part for part in parts if not isinstance(part, ItemKind)]
        if len(kinds) == 1:
            return items.spawn_on_ground(self, kinds[0], rest, count)
        if kinds or count != 1:
            raise TypeError("count= is for one kind of item. For many entities, use spawn_many().")
        return self._make(rest)

    def spawn_many(self, *parts: Columns | Component | Prefab) -> NDArray[np.uint64]:
        """Make an entity for each row of the columns, and return their ids.

        `map.spawn_many(wk.Columns(wk.Position, x=xs, y=ys), Health())`
        """
        self._require(Phase.ENTITIES, "Spawning")
        shared = flatten(part for part in parts if not isinstance(part, Columns))
        given = [(part._component, [*part._given()]) for part in parts if isinstance(part, Columns)]
        lengths = {len(array) for _, arrays in given for _, array in arrays}
        if len(lengths) != 1:
            raise ValueError(
                f"spawn_many() needs wk.Columns with arrays of one length, not {sorted(lengths)}."
            )
        count = lengths.pop()
        if count == 0:
            return np.empty(0, np.uint64)
        self._require_room(count)
        columns = []
        for cls, arrays in given:
            if cls not in shared:
                required = {
                    field.name: field.from_raw(array[0].item(), self)
                    for field, array in arrays
                    if field.default is REQUIRED
                }
                shared[cls] = cls(**required)
            for field, array in arrays:
                columns.append((cls, cls._fields.places[field.name], array.tobytes()))
        first = self._realm.take_ids(count)
        self._world.spawn(first, count, shared.values(), columns)
        self._note_spawned(range(first, first + count))
        return np.arange(first, first + count, dtype=np.uint64)

    def emit(self, event: Event) -> None:
        """Send an event to everybody on this map."""
        self._tell_all(notes.Note.MAP_EVENT.pack(notes.pack_event(self._catalog, event)))

    def _require_room(self, count: int) -> None:
        if count and self._world.count() + count > (most := self._realm.limits.entities):
            raise ValueError(
                f"The map {self._label} would hold more than {most:,} entities. Destroy some, or "
                "raise wk.Limits(entities=...)."
            )

    def _tell_all(self, note: bytes) -> None:
        self._replicator.tell_note([player._key_on(self) for player in self.players], note, False)

    def _load(self) -> None:
        """Give it an empty world."""
        realm, game = self._realm, self._realm.game
        self._phase = Phase.OPENING
        self._rules = Rules()
        self._world = self._catalog.new_world()
        self._replicator = Replicator(
            self._world,
            view_radius=game.view_radius,
            cell_size=self._design.cell_size,
            streams=self._design.streaming is not Streaming.OFF,
            tick_rate=game.tick_rate,
            bytes_per_tick=(game.bytes_per_second or math.inf) / game.tick_rate,
            timeout_ticks=realm.ticks_in(realm.timeout),
            most_queued_bytes=MOST_QUEUED_BYTES,
            tick=realm.tick,
            history_ticks=math.ceil(game.lag_compensation * game.tick_rate),
            controls=game._inputs,
            crew=realm.crew,
        )
        self._streamer = Streamer(self)
        self._land = self._streamer.land

    def _unload(self, phase: Phase) -> None:
        self._phase = phase
        self._rules = Rules()
        self._unbegun.clear()
        missing: Any = Unavailable(lambda: not_now(self, Phase.OPENING, "That"))
        self._world = self._replicator = self._run = self._state = missing
        self._streamer = self._land = missing

    def _reseed(self, seed: int) -> None:
        self._seed = seed
        self._rng = random.Random(seed)

    def _seed_from_server(self) -> None:
        realm, names = self._realm, (self._realm.game._renames.first("map", self.name), self.copy)
        self._seed = random.Random(repr((realm.seed, *names))).getrandbits(63)
        # Clients are sent the seed, and must not be able to work these out from it.
        self._rng = random.Random(repr((realm.seed, *names, "rng")))
        self._secret = random.Random(repr((realm.secret, *names))).getrandbits(64)

    def _new_item(self, container: int, kind: ItemKind) -> tuple[int, int]:
        """Its id, and its place in the order of an inventory."""
        id = self._realm.take_ids(1)
        return id, id

    def _make(self, parts: Iterable[Component | Prefab]) -> Entity:
        id = self._realm.take_ids(1)
        self._world.spawn(id, 1, flatten(parts).values(), ())
        self._note_spawned([id])
        return Entity(self, id)

    def _note_spawned(self, ids: Iterable[int]) -> None:
        if self._phase is Phase.PLAYING and any(rules._beginnings for rules in self._all_rules()):
            self._unbegun.extend(ids)

    def _all_rules(self) -> list[Rules]:
        return [self._realm.game, *self._features, self._rules]

    def _emit_from(self, entity: Entity, event: Event) -> None:
        self._replicator.tell_event(entity.id, notes.pack_event(self._catalog, event))

    def _handle(self, id: int) -> Entity:
        return Entity(self, id)

    def _handles(self, ids: Iterable[int]) -> list[Entity]:
        return Entity._many(self, ids)

    def _lasting(self, id: int) -> int:
        """What a reference field holds for this entity: its id, or else its anchor."""
        return self._realm.anchors.by_id.get(id, id)

    def _anchored(self, anchor: int) -> int:
        """The id that it stands for just now, if any."""
        return self._realm.anchors.ids.get(anchor, anchor)

    def _own(self, entity: Entity) -> Entity:
        """This side's handle, for one that a test may have taken from a client."""
        relations.require_entity(entity)
        return Entity(self, entity.id)

    def _map_holding(self, id: int) -> "Map | None":
        """Where a handle looks when its entity is no longer here."""
        return self._realm.map_holding(id)

    def _player_of(self, id: int) -> Player | None:
        return self._players.get(self._world.root(id))

    def _equipment_of(self, id: int) -> dict[Slot, Entity]:
        slots = self._catalog.slots
        return {slots[slot]: Entity(self, item) for slot, _, item in self._world.equipment(id)}

    def _is_structural(self, id: int) -> bool:
        entity = self.get(id)
        return entity is not None and any(cls in entity for cls in relations.STRUCTURAL)

    def _restore(
        self, records: bytes, renamed: Mapping[int, int] | None = None, *, begins: bool = True
    ) -> list[int]:
        ids = self._world.restore(records, dict(renamed or {}))
        self._resume_timers(ids)
        if begins:
            self._note_spawned(ids)
        return ids

    def _resume_timers(self, ids: Sequence[int]) -> None:
        for entity in self._handles(self._world.having(ids, [Timers])):
            self._realm.schedule.resume(entity)

    def __repr__(self) -> str:
        return f"<map {self._label}>"
