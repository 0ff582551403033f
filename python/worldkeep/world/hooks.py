"""What `@game.on` can handle, in the order in which it happens. Hooks run on the server only."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from worldkeep.game.features import Experience, Feature
from worldkeep.game.items import Slot
from worldkeep.game.rules import Hook

if TYPE_CHECKING:
    from worldkeep.server import Server
    from worldkeep.world.entity import Entity
    from worldkeep.world.map import Map
    from worldkeep.world.player import Player
    from worldkeep.world.streaming.areas import Cell, Level


class BeforeFeatures(Hook):
    _for_features = False


# ---- A map, each time that it opens or wakes ----


@dataclass(slots=True)
class GameInitialised(BeforeFeatures):
    """A map is about to open. Set `experience` to have it run another."""

    map: "Map"
    experience: Experience


@dataclass(frozen=True)
class MapStateCreated(BeforeFeatures):
    """`map.state` is there, with its context and whatever was remembered of it."""

    map: "Map"


@dataclass(frozen=True)
class EntitiesInitialised(BeforeFeatures):
    """The map's entities are there. Unless they were `restored`, this is the time to make them."""

    map: "Map"
    restored: bool


@dataclass(frozen=True)
class ServiceStarted(BeforeFeatures):
    map: "Map"
    service: Any


@dataclass(frozen=True)
class AssetsLoaded(BeforeFeatures):
    """`map.assets` is there."""

    map: "Map"


@dataclass(frozen=True)
class FeatureLoaded(BeforeFeatures):
    """A feature's loaders are done."""

    map: "Map"
    feature: Feature


@dataclass(frozen=True)
class FeatureActivated(Hook):
    """A feature's actions are done. A feature's own handler hears only of that feature."""

    map: "Map"
    feature: Feature


@dataclass(frozen=True)
class ExperienceLoaded(Hook):
    """Every feature is active. A handler that is added after this is called at once."""

    _catches_up = True
    map: "Map"
    experience: Experience


@dataclass(frozen=True)
class MatchStarted(Hook):
    """Entities begin play next, and then systems, timers, movement and commands run."""

    map: "Map"


@dataclass(frozen=True)
class MapStopping(Hook):
    """The map is about to sleep if `remembered`, and otherwise to be discarded."""

    map: "Map"
    remembered: bool


@dataclass(frozen=True)
class FeatureDeactivated(Hook):
    """The time to undo a feature's actions. Its components go after this."""

    map: "Map"
    feature: Feature


# ---- Cells and levels, each time that they load ----


@dataclass(frozen=True)
class CellReady(Hook):
    """A cell has all its entities, values and instances. It is `restored` if anything was kept of
    it, and that for `elapsed` seconds of play."""

    map: "Map"
    cell: "Cell"
    restored: bool
    elapsed: float


@dataclass(frozen=True)
class LevelReady(Hook):
    """Like `CellReady`, for an instance or a run-time level."""

    map: "Map"
    level: "Level"
    restored: bool
    elapsed: float


@dataclass(frozen=True)
class WorldReady(Hook):
    """All that a map was asked for since it woke, or since a save was loaded, is ready."""

    map: "Map"


# ---- Saves ----


@dataclass(frozen=True)
class Saving(BeforeFeatures):
    """The last chance to write what is about to be kept: in a commit, which may be for a `slot`, or
    else because a cell, a level or a map is `unloading`."""

    server: "Server"
    slot: str | None
    unloading: "Cell | Level | Map | None"


@dataclass(frozen=True)
class Saved(BeforeFeatures):
    """A commit is on the disk."""

    server: "Server"
    slot: str | None


@dataclass(frozen=True)
class LoadFinished(BeforeFeatures):
    """A slot, or with None the save that the server started on, is in. Late values may follow."""

    server: "Server"
    slot: str | None


# ---- A player ----


@dataclass(frozen=True)
class PlayerData:
    """A controller and a state that are not the player's own just now."""

    controller: "Entity"
    state: "Entity"


@dataclass(frozen=True)
class PlayerJoining(BeforeFeatures):
    """Somebody who has proved their name asks to join. Raise `wk.Rejected` to refuse."""

    server: "Server"
    name: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class PlayerArriving(BeforeFeatures):
    """A player is on a map with all their data, and no feature has seen them yet.

    After travel, `previous` is a read-only copy of the controller and state that they had on
    `origin`. `new` is true if they have no past at all.
    """

    player: "Player"
    map: "Map"
    new: bool
    origin: "Map | None"
    previous: PlayerData | None


@dataclass(frozen=True)
class FeatureAttached(Hook):
    """A player has a feature's components."""

    player: "Player"
    map: "Map"
    feature: Feature


@dataclass(frozen=True)
class PlayerEntered(Hook):
    """A player has every feature, and their input counts. `new` is true the first time ever."""

    player: "Player"
    map: "Map"
    new: bool


@dataclass(frozen=True)
class PlayerDropped(Hook):
    """A player's connection is lost. They stay in the world, with `online` false, until
    `PlayerResumed` or until they leave at the end of the game's `reconnect_grace`."""

    player: "Player"
    map: "Map"


@dataclass(frozen=True)
class PlayerResumed(Hook):
    """A player who had dropped is online again. The events of the meantime never reach them."""

    player: "Player"
    map: "Map"


@dataclass(frozen=True)
class PlayerLeaving(Hook):
    """A player is about to go, and their entities are still there.

    For travel, `draft` is the controller and state that they will have on `destination`, and
    raising `wk.Rejected` keeps them here. Both are None if they are disconnecting.
    """

    player: "Player"
    map: "Map"
    destination: "Map | None"
    draft: PlayerData | None


@dataclass(frozen=True)
class FeatureDetached(Hook):
    """A player is leaving, or the feature is being switched off. Its components are still there."""

    player: "Player"
    map: "Map"
    feature: Feature


@dataclass(frozen=True)
class PlayerLeft(Hook):
    """The controller and state that a player had on this map are gone."""

    name: str
    map: "Map"


# ---- Play ----


@dataclass(frozen=True)
class Touched(Hook):
    """An avatar or a collider has met `entity`, whose collider is not solid."""

    map: "Map"
    entity: "Entity"
    other: "Entity"


@dataclass(frozen=True)
class TouchEnded(Hook):
    """They have parted. `other` may be gone."""

    map: "Map"
    entity: "Entity"
    other: "Entity"


@dataclass(frozen=True)
class Arrived(Hook):
    """A `walk_to` has reached its target."""

    map: "Map"
    entity: "Entity"
    target: "Entity | tuple[float, float]"


@dataclass(frozen=True)
class NoPath(Hook):
    """A `walk_to` has given up: no way was found, or the target is gone."""

    map: "Map"
    entity: "Entity"
    target: "Entity | tuple[float, float]"


@dataclass(frozen=True)
class ItemMoving(Hook):
    """A client asks to move an item, and the rules allow it. Raise `wk.Rejected` to refuse.

    `source` and `target` hold the inventories; None is the ground. When equipping or unequipping
    both are the avatar, and `slot` is where the item goes, if anywhere.
    """

    player: "Player"
    item: "Entity"
    count: int
    source: "Entity | None"
    target: "Entity | None"
    slot: Slot | None = None

    @property
    def map(self) -> "Map":
        return self.player.map
