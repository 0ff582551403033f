"""The part of `Client` that asks the server to move items. `world/requests.py` answers."""

from abc import ABC, abstractmethod
from typing import Any

from worldkeep.game.items import Slot
from worldkeep.lifecycle.client_end.reply import Reply
from worldkeep.world.entity import Entity


class ItemCalls(ABC):
    def equip(self, item: Entity, slot: Slot | None = None) -> Reply[None]:
        return self._request("equip", item, slot)

    def unequip(self, slot: Slot) -> Reply[None]:
        return self._request("unequip", slot)

    def pick_up(self, item: Entity, count: int | None = None) -> Reply[Entity]:
        """Take an item from the ground within reach, or from an open inventory."""
        return self._request("pick_up", item, count)

    def drop(self, item: Entity, count: int | None = None) -> Reply[Entity]:
        """Put an item on the ground at the avatar's feet."""
        return self._request("move_item", item, None, count)

    def give(self, item: Entity, to: Entity, count: int | None = None) -> Reply[Entity]:
        """Hand an item to an avatar within reach, or put it in an open or own inventory."""
        if to is None:
            raise TypeError("give() needs an entity to give to. To put an item down, use drop().")
        return self._request("move_item", item, to, count)

    def split(self, item: Entity, count: int) -> Reply[Entity]:
        """Make a new stack of `count` beside one in an own or open inventory."""
        return self._request("split", item, count)

    def merge(self, item: Entity, stack: Entity) -> Reply[None]:
        """Add as many as fit to another stack. Both are in own or open inventories."""
        return self._request("merge", item, stack)

    def close_inventory(self, holder: Entity) -> Reply[None]:
        """Undo the server's `player.open`."""
        return self._request("close_inventory", holder)

    @abstractmethod
    def _request(self, name: str, *args: object) -> Reply[Any]: ...
