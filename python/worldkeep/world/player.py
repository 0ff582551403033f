"""Somebody who is playing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from worldkeep.errors import Rejected
from worldkeep.game.builtins import Opened, PlayerInfo
from worldkeep.game.maps import Arrival, MapDesign
from worldkeep.game.structures import Event
from worldkeep.world import bodies, notes, relations
from worldkeep.world.entity import Entity
from worldkeep.world.inventory import Inventory

if TYPE_CHECKING:
    from worldkeep.game.features import Feature
    from worldkeep.server import Server
    from worldkeep.world.map import Map
    from worldkeep.world.task import Task


class Player:
    """A player has three entities: a `controller` that only they see, a `state` that all on the
    map see, and an `avatar`. A client has a Player for everybody on its map, to read.

    Travel keeps the Player and the avatar, and replaces the controller and the state.
    """

    def __init__(self, name: str, controller: Entity, state: Entity, key: int | None) -> None:
        self.name = name
        self.controller = controller
        self.state = state
        self.options: Mapping[str, Any] = {}  # as they joined with; empty on a client
        self._key = key  # names the connection; None on a client, and once they have left
        self._features: list[Feature] = []  # those that are attached
        self._entered = False
        self._dropped = False
        self._portals: list[int] | None = None  # that they stood in last tick; None on arrival

    @property
    def map(self) -> "Map":
        return self.state.map

    @property
    def server(self) -> "Server":
        return self.map.server

    @property
    def avatar(self) -> Entity | None:
        return self.map.get(self.state[PlayerInfo].avatar)

    def require_avatar(self) -> Entity:
        """Their avatar. If they spectate, it raises `wk.Rejected`, which refuses a command."""
        avatar = self.avatar
        if avatar is None:
            raise Rejected(f"{self.name} has no avatar, and a spectator cannot do that.")
        return avatar

    @property
    def present(self) -> bool:
        """False once they have left; their entities are then gone."""
        return self.state.exists

    @property
    def online(self) -> bool:
        """False from `wk.PlayerDropped` to `wk.PlayerResumed`, and once they have left.

        Only the server knows of a drop: on a client this is the same as `present`.
        """
        return not self._dropped and self.present

    @property
    def held(self) -> bool:
        """Whether they wait, unmoving and hidden from systems, for the ground under them."""
        return self._key in self.map._streamer.held

    @property
    def opened(self) -> list[Entity]:
        """The holders of the inventories that they have open."""
        found = (self.map.get(id) for id in self.controller[Opened].containers)
        return [holder for holder in found if holder is not None]

    def travel(
        self, map: "Map | MapDesign | str", *, at: Arrival = None, copy: str | None = None
    ) -> "Task[None]":
        """Go to a map, or to a named copy of it: to its start, a start's name, or a point.

        They play on where they are until the map and their client are ready, then change maps in
        one tick. A later call replaces this one.
        """
        conductor = self.server._conductor
        return conductor.travels.send(self, conductor.atlas.find(map, copy), at)

    def respawn(self, at: Arrival = None) -> Entity:
        """Give them a new avatar: at the map's start, a start's name, or a point.

        The old one, if there is one, is destroyed and its items go to the new. An entity that they
        had only possessed is let go instead.
        """
        return bodies.respawn(self, at)

    def possess(self, entity: Entity | None) -> None:
        """Make an entity their avatar, or with None, let them spectate from where they are.

        The old avatar stays in the world, with no owner. A possessed entity gets the features'
        avatar components that it lacks, and keeps them.
        """
        bodies.possess(self, entity)

    def send(self, event: Event) -> None:
        """Send an event to this player alone."""
        map = self.map
        note = notes.Note.PLAYER_EVENT.pack(notes.pack_event(map._catalog, event))
        map._replicator.tell_note([self._key_on(map)], note, False)

    def watch(self, entity: Entity) -> None:
        """Keep an entity in their view at any distance, for as long as they are on its map."""
        relations.require_entity(entity)
        entity.map._replicator.set_watched(self._key_on(entity.map), entity.id, True)

    def unwatch(self, entity: Entity) -> None:
        map = self.map
        if not map._is_structural(entity.id):
            map._replicator.set_watched(self._key_on(map), entity.id, False)

    def open(self, holder: Entity) -> None:
        """Let them see an inventory, and move items in and out of it, until `close`."""
        relations.require_entity(holder)
        self._key_on(holder.map)
        if Inventory not in holder:
            raise ValueError("Only an entity with a wk.Inventory() can be opened.")
        self._set_opened(holder, True)

    def close(self, holder: Entity) -> None:
        self._set_opened(holder, False)

    def _set_opened(self, holder: Entity, opened: bool) -> None:
        map = self.map
        map._replicator.set_opened(self._key_on(map), holder.id, opened)
        others = [one.id for one in self.opened if one != holder]
        self.controller[Opened].containers = (*others, holder.id) if opened else tuple(others)

    def _key_on(self, map: "Map") -> int:
        if self.map is not map or self._key is None:
            raise ValueError(f"{self.name!r} is not on the server's map {map.name!r}.")
        return self._key

    def __repr__(self) -> str:
        return f"<player {self.name!r}>"
