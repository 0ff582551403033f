"""The part of a map that one client sees."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from worldkeep._core import BadData, Instance, Replica, World
from worldkeep.errors import Disconnected, EntityGone
from worldkeep.game.builtins import Item, MapInfo, Owner, PlayerInfo, Position
from worldkeep.game.codec import Codec
from worldkeep.game.ground import Layer, LayerState
from worldkeep.game.items import ItemKind, Slot
from worldkeep.game.packing import Reader, Undeclared
from worldkeep.game.scalars import is_anchor
from worldkeep.game.structures import Component, Event
from worldkeep.limits import LARGEST_VALUE, Limits
from worldkeep.world import notes
from worldkeep.world.anchors import anchor_of
from worldkeep.world.catalog import Catalog
from worldkeep.world.entity import Entity
from worldkeep.world.generation.blueprint import Coordinates, Plan
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase, Unavailable
from worldkeep.world.player import Player
from worldkeep.world.quota import Quota
from worldkeep.world.streaming.surveyor import Surveyor

log = logging.getLogger("worldkeep.client")
InstanceT = TypeVar("InstanceT", bound=Instance)

_SERVER_ONLY = (
    "A client cannot change the world. Only the server can do that: declare a @game.command that "
    "makes the change, and send it with client.call()."
)
# The core's News::Kind.
_EVENT, _NOTE, _EQUIPPED, _UNEQUIPPED, _BAD_SLOT, _UNKNOWN_KIND, _SHOWN = range(7)


class Equipped(Event):
    """An entity in view has an item in a slot: just now, or when it came into view."""

    slot: Slot
    kind: ItemKind
    item: Entity


class Unequipped(Event):
    """An entity in view has taken an item out of a slot. A swap is this, then `Equipped`."""

    slot: Slot
    kind: ItemKind
    item: Entity


class Mirror(Map):
    def __init__(
        self,
        catalog: Catalog,
        place: tuple[str, str | None],
        visit: int,
        tick: int,
        elsewhere: Callable[[int], Map | None] = lambda id: None,
        surveyor: Surveyor | None = None,
        quota: Quota | None = None,
        blame: Callable[[BadData], Exception] = lambda error: Disconnected(str(error)),
    ) -> None:
        """`elsewhere` finds an entity that the client holds outside this map. `blame` ends the
        connection, and returns what to raise."""
        self._quota = quota or Quota(Limits())
        self._blame = blame
        self.name, self.copy = place
        self._visit = visit
        self._catalog = catalog
        self._world = catalog.new_world()
        self._world.refusal = _SERVER_ONLY
        self._surveyor = surveyor or Surveyor(
            catalog, self.name, Plan(0, 0, 32, False), visit, self._quota
        )
        self._land = self._surveyor.land
        self._replica = Replica(
            self._world,
            visit,
            tick,
            slots=set(catalog.slots),
            kinds=set(catalog.kinds),
            tick_rate=catalog.game.tick_rate,
            cell_size=self._land.plan.cell_size,
            streams=self._land.plan.streams,
            controls=list(catalog.game._inputs.values()),
        )
        self._players = {}
        self._anchors: dict[int, int] = {}  # ids, as last looked up
        self._elsewhere = elsewhere
        missing: Any = Unavailable(lambda: RuntimeError(_SERVER_ONLY))
        self._realm = self._replicator = self._run = self._rng = self._features = missing
        self._streamer = missing
        self._surveyor.attach(self)

    @property
    def phase(self) -> Phase:
        playing = any(state[MapInfo].playing for state in self.query(MapInfo))
        return Phase.PLAYING if playing else Phase.WAITING

    @property
    def seed(self) -> int:
        return self._land.plan.seed

    def layer_state(self, layer: Layer | str) -> LayerState:
        return self._surveyor.layer_state(self._catalog.game._own_layer(layer))

    def set_layer(self, layer: Layer | str, state: LayerState) -> None:
        layer = self._catalog.game._own_layer(layer)
        if not layer.client_only:
            raise RuntimeError(_SERVER_ONLY)
        self._surveyor.set_layer(layer, LayerState(state))

    def _require(self, phase: Phase, what: str) -> None:
        raise RuntimeError(_SERVER_ONLY)

    @property
    def _space(self) -> Replica:
        return self._replica

    def _shown_position(self, entity: Entity) -> Position:
        entity[Position]  # raises if it has none
        return Position._of([*self._replica.place_shown(entity.id)])

    def _unpack_sent(self, codec: Codec, raw: bytes) -> Any:
        try:
            if len(raw) > LARGEST_VALUE:
                raise BadData(f"a value is over the limit of {LARGEST_VALUE:,} bytes")
            return codec.unpack(Reader(raw, self))
        except Undeclared:
            raise
        except BadData as error:
            raise self._blame(error) from error

    def _need_cell(self, cell: Coordinates) -> None:
        """The server decides which cells a client has."""

    @contextmanager
    def _writable(self) -> Iterator[World]:
        self._world.refusal = ""
        try:
            yield self._world
        finally:
            self._world.refusal = _SERVER_ONLY

    def _empty(self) -> None:
        """Its handles then look for their entities on the next map."""
        with self._writable() as world:
            world.destroy(world.everything())
        self._land.clear()

    @property
    def state(self) -> Entity:
        return next(iter(self.query(MapInfo)), self._handle(0))

    @property
    def players(self) -> list[Player]:
        states = sorted(self.query(PlayerInfo, Owner), key=lambda state: state.id)
        players = [self._player_with(state) for state in states]
        self._players = {player.controller.id: player for player in players}
        return players

    def _apply_frame(self, tick: int, operations: bytes) -> Iterator[Event | Reader]:
        """Yields what the frame tells, in order: events, and notes to read."""
        for what, id, payload, slot, kind, item in self._replica.apply_frame(tick, operations):
            self._quota.check_time()
            self._quota.unpacked = 0
            if what == _SHOWN:
                self._surveyor.show(id)
            elif what == _NOTE:
                yield Reader(payload, self)
            elif what == _EVENT:
                if (
                    told := notes.unpack_event(Reader(payload, self), Entity(self, id))
                ) is not None:
                    yield told
            elif what in (_EQUIPPED, _UNEQUIPPED):
                values = [self._catalog.slots[slot], self._catalog.kinds[kind]]
                event = (Equipped if what == _EQUIPPED else Unequipped)._of(
                    [*values, self._worn_item(id, slot, kind, item)]
                )
                yield event._concerning(Entity(self, id))
            else:
                unknown = f"slot {slot}" if what == _BAD_SLOT else f"kind of item {kind}"
                log.warning("Skipped a piece of entity %d's equipment: unknown %s.", id, unknown)
        self._replica.finish_frame()

    def _map_holding(self, id: int) -> Map | None:
        return self._elsewhere(id)

    def _lasting(self, id: int) -> int:
        return id  # the server checks that what a command names is in view

    def _anchored(self, anchor: int) -> int:
        holder = self if self._holds(anchor) else self._elsewhere(anchor) or self
        return cast(Mirror, holder)._anchored_here(anchor)

    def _anchored_here(self, anchor: int) -> int:
        if self._anchors.get(anchor | 1, 0) not in self._world:  # the state's
            self._anchors = {}
            for state in self.query(PlayerInfo, Owner):
                pair = (state[Owner].owner, state.id)
                self._anchors.update(enumerate(pair, anchor_of(state[PlayerInfo].name)))
        return self._anchors.get(anchor, anchor)

    def _holds(self, id: int) -> bool:
        return (self._anchored_here(id) if is_anchor(id) else id) in self._world

    def _player_of(self, id: int) -> Player | None:
        # Other players' controllers are never in view, but what they own still names them.
        top = Entity(self, self._world.root(id))
        for owned in self._handles(
            self._world.linked(top[Owner].owner if Owner in top else top.id, Owner)
        ):
            if PlayerInfo in owned:
                return self._player_with(owned)
        return None

    def _player_with(self, state: Entity) -> Player:
        controller = state[Owner].owner
        if controller not in self._players:
            name = state[PlayerInfo].name
            self._players = {id: one for id, one in self._players.items() if one.present}
            self._players[controller] = Player(name, Entity(self, controller), state, None)
        return self._players[controller]

    def _equipment_of(self, id: int) -> dict[Slot, Entity]:
        return {
            self._catalog.slots[slot]: self._worn_item(id, slot, kind, item)
            for slot, kind, item in self._replica.equipment(id)
        }

    def _worn_item(self, holder: int, slot: int, kind: int, id: int) -> Entity:
        if id in self._world:
            return Entity(self, id)
        item = BuiltItem(self, id)
        item._item = Item._of([holder, kind, 1, slot, 0])
        return item


class BuiltItem(Entity):
    """Somebody else's equipped item. Only its id and kind are sent; the rest is as declared."""

    __slots__ = ("_item",)
    _item: Item

    @property
    def map(self) -> Map:
        if not self._exists():
            raise self._gone()
        return cast(Map, self._map)

    @property
    def components(self) -> list[Component]:
        return [self[cls] for cls in self._declared()]

    def __contains__(self, component: type[Instance], /) -> bool:
        return component is Item or component in self._declared()

    def __getitem__(self, component: type[InstanceT], /) -> InstanceT:
        cls: Any = component
        if cls not in self:
            raise self._lacks(cls)
        value: Any = (
            cls._of(self._item._read())
            if cls is Item
            else cls._of(cls._fields.unpack(Reader(self._declared()[cls], self._map)))
        )
        return cast(InstanceT, value)

    @property
    def player(self) -> Player | None:
        holder = self.holder
        return holder.player if holder else None

    def _exists(self) -> bool:
        worn = self._map._replica.equipment(self._item.container)
        return any(item == self.id for _, _, item in worn)

    def _gone(self) -> EntityGone:
        return EntityGone(f"Item {self.id} is no longer equipped, and so is out of view.")

    def _declared(self) -> dict[type[Component], bytes]:
        catalog: Catalog = self._map._catalog
        return catalog.item_components[catalog.kinds[self._item.kind]]
