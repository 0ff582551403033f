"""The world in which a generator's entities stand while it runs."""

from collections.abc import Iterable, Sequence
from typing import Any

from worldkeep._core import placed_id
from worldkeep.game.items import ItemKind
from worldkeep.game.prefab import Prefab, flatten
from worldkeep.game.structures import Component
from worldkeep.world.catalog import Catalog
from worldkeep.world.entity import Entity
from worldkeep.world.generation.blueprint import ITEM_MARK
from worldkeep.world.journal import Journal
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase, Unavailable

_DESIGN_ONLY = (
    "A generator can place entities and set them up, but nothing plays in it. Do this in a "
    "@game.begin_play function, or in a handler of wk.CellReady."
)
OVER = "This entity is from a generator that has finished. Get the live one with cell.placed(key)."


class _Studio(Unavailable):
    """Stands in for the realm and the replicator, as far as items and equipment need them."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(lambda: RuntimeError(_DESIGN_ONLY))
        self.catalog, self.game, self.journal = catalog, catalog.game, Journal()

    def tell_equipment(self, *slot: int) -> int:
        return 0


class Scratch(Map):
    def __init__(self, catalog: Catalog, name: str) -> None:
        studio: Any = _Studio(catalog)
        self.name, self.copy = name, None
        self.keys: dict[int, str] = {}  # by id
        self._catalog = catalog
        self._world = catalog.new_world()
        self._realm = self._replicator = self._streamer = self._land = self._run = studio
        self._players = {}
        self._phase = Phase.ENTITIES
        self._next = 0

    def place(self, id: int, parts: Sequence[Component | Prefab | ItemKind], count: int) -> Entity:
        self._next = id
        try:
            if count == 1 and all([isinstance(part, Component) for part in parts]):  # noqa: C419
                self._world.spawn(id, 1, parts, ())  # type: ignore[arg-type]
                return Entity(self, id)
            return self._spawn(parts, count)
        finally:
            self._next = 0

    def _lasting(self, id: int) -> int:
        return id

    def _anchored(self, anchor: int) -> int:
        return anchor

    def _make(self, parts: Iterable[Component | Prefab]) -> Entity:
        if not self._next:
            raise RuntimeError("In a generator, make entities with cell.place(key, ...).")
        self._world.spawn(self._next, 1, flatten(parts).values(), ())
        return Entity(self, self._next)

    def _new_item(self, container: int, kind: ItemKind) -> tuple[int, int]:
        if not container:
            if not self._next:
                raise RuntimeError(
                    "In a generator, put items down with cell.place(key, kind, ...)."
                )
            return self._next, 0
        number = 0
        while (id := placed_id(container, f"{kind._code}/{number}")) in self._world:
            number += 1
        self.keys[id] = f"{self.keys.get(container, '')}{ITEM_MARK}{kind.name}"
        return id, len(self.keys)

    def _require_room(self, count: int) -> None:
        """A design is the same on every side, so no side's setting may bound it."""

    def _map_holding(self, id: int) -> None:
        return None
