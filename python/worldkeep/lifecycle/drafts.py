"""The controller and state that a traveller is about to have."""

from worldkeep.game.builtins import Item, Opened
from worldkeep.game.structures import Component
from worldkeep.world import relations, traits
from worldkeep.world.backstage import Archive
from worldkeep.world.entity import Entity
from worldkeep.world.hooks import PlayerData
from worldkeep.world.inventory import Inventory
from worldkeep.world.map import Map
from worldkeep.world.player import Player


class Draft:
    """It starts as a copy of the carried components, backstage, where nothing else can see it.

    Until something has to read or change it, it is only records.
    """

    def __init__(self, player: Player) -> None:
        self._origin = player.map
        self._old = [player.controller, player.state]
        realm = self._realm = self._origin._realm
        self.renamed = {old.id: realm.take_ids(1) for old in self._old}
        self._copied = self._capture_old()
        self._new = realm.backstage._handles(self.renamed.values())
        self._is_backstage = False
        self.pair = PlayerData(*self._new)

    def show(self) -> None:
        """Before `pair` is used."""
        if not self._is_backstage:
            self._is_backstage = True
            self._make_on(self._realm.backstage)

    def take_late_changes(self) -> None:
        """What leaving handlers wrote to the old pair travels too, unless the draft differs."""
        if self._capture_old() == self._copied:
            return
        self.show()
        before = Archive(self._origin, self._copied)
        for old, new in zip(self._old, self._new, strict=True):
            then = before._handle(old.id)
            classes = {*self._origin._world.components(old.id), *before._world.components(old.id)}
            for cls in classes - self._realm.catalog.uncarried:
                _merge(then.get(cls), old.get(cls), new, cls)
            self._realm.schedule.resume(new)

    def deliver(self, map: Map) -> None:
        if not self._is_backstage:
            self._make_on(map)
            return
        backstage = self._realm.backstage
        ids = self._with_belongings()
        records = backstage._world.capture(ids, ())
        backstage._world.destroy(ids)
        map._restore(records)

    def keep_room_for_items(self) -> None:
        for old, new in zip(self._old, self._new, strict=True) if self._is_backstage else ():
            if self._origin._world.linked(old.id, Item):
                traits.add_missing(new, [old[Inventory]])

    def discard(self) -> None:
        if self._is_backstage:
            self._realm.backstage._world.destroy(self._with_belongings())

    def _make_on(self, map: Map) -> None:
        lost, ids = self._realm.catalog.uncarried, map._restore(self._copied, self.renamed)
        controller, state = map._handles(ids)
        map._world.add(controller.id, Opened._of([()]))  # marks it as one
        traits.refill(map, ids, lost)
        traits.refill_pair(controller, state, lost)

    def _with_belongings(self) -> list[int]:
        return [id for entity in self._new for id in relations.train_of(entity)]

    def _capture_old(self) -> bytes:
        ids = [old.id for old in self._old]
        return self._origin._world.capture(ids, self._realm.catalog.uncarried)


def _merge(
    then: Component | None, now: Component | None, new: Entity, cls: type[Component]
) -> None:
    drafted, world = new.get(cls), new.map._world
    if then is not None and now is not None and drafted is not None:
        fields = zip(then._read(), now._read(), drafted._read(), strict=True)
        world.add(new.id, cls._of([late if own == was else own for was, late, own in fields]))
    elif then is None and now is not None and drafted is None:
        world.add(new.id, now)
    elif now is None and drafted == then and not cls._holds_items:
        world.remove(new.id, cls)
