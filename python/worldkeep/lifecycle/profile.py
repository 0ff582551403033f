"""A player who is not on any map."""

from dataclasses import dataclass, replace

from worldkeep.game.builtins import Attachment, Item
from worldkeep.game.maps import Point
from worldkeep.world import relations
from worldkeep.world.entity import Entity

# Begins the identity of a Sim's player. Anybody can work out their secret, so it keeps no name.
SIMULATED = "simulated "


@dataclass(frozen=True)
class Place:
    map: str
    copy: str | None
    point: Point | None  # None is the map's start


@dataclass(frozen=True)
class Profile:
    records: bytes  # the controller, the state, the avatar, and all that they hold and carry
    controller: int
    state: int
    place: Place | None  # None is the server's start map
    moved: bool = False  # to another map while away, which counts as travel
    new: bool = False  # they left before they had entered a map for the first time

    def moved_to(self, place: Place | None) -> "Profile":
        return replace(self, place=place, moved=True)


def belongings_of(controller: Entity, state: Entity, avatar: Entity | None) -> list[int]:
    """The avatar, and all that goes where the three go."""
    map = controller.map
    tops = [] if avatar is None else [avatar]
    for holder in (controller, state):
        tops += map._handles(map._world.linked(holder.id, Item))
    if avatar is not None and Attachment in avatar:
        relations.detach(avatar)
    return [id for top in tops for id in relations.train_of(top)]
