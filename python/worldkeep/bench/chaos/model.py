"""What the world must hold, as plain values. It knows nothing of cells, records or commits, and
uses no part of worldkeep: only the rules in the docs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

Place = tuple[str, str | None]
Point = tuple[float, float]
Box = tuple[float, float, float, float]

ITEMS = ("gem", "bag", "relic")
PAIR = ("controller", "state")
ROLES = (*PAIR, "avatar")
AS_DESIGNED, DESTROYED = 0, -1  # the fates of a placed entity, beside being a thing


class Target(NamedTuple):
    """What a reference names. A controller or a state has no lasting id, so it has a tag."""

    id: int = 0
    tag: int = 0


class Origin(NamedTuple):
    """Where the design puts a placed entity."""

    place: Place
    point: Point


class Camp(NamedTuple):
    """A spawned instance or a run-time level."""

    place: Place
    point: Point
    box: int  # the id of the one entity in it
    is_instance: bool


class Thing(NamedTuple):
    kind: str  # one of ITEMS or ROLES, or "prop"
    player: str = ""  # whose role it is
    holder: int = 0
    parent: int = 0
    spot: tuple[Place, Point] | None = None  # if it stands by itself, and is no avatar
    slot: str = ""
    placed: int = 0  # its id, as long as that is a placed one
    persistent: bool = False
    born_avatar: bool = False
    dents: int = 0
    words: str = ""
    luck: int = 0
    stamina: int = 0
    coins: int = 0
    alarms: int = 0
    link: Target | None = Target()  # None where the docs promise nothing
    owner: Target | None = Target()
    doubtful: bool = False  # the docs leave open whether it has gone, so once or not at all


@dataclass
class Model:
    things: dict[int, Thing] = field(default_factory=dict)  # by tag
    fates: dict[int, int] = field(default_factory=dict)  # by placed id; absent is unknown
    tiles: dict[tuple[Place, Point], str] = field(default_factory=dict)
    layers: dict[Place, int] = field(default_factory=dict)
    camps: dict[str, Camp] = field(default_factory=dict)
    origins: dict[int, Origin] = field(default_factory=dict)  # all versions share these

    def copy(self) -> "Model":
        parts = ("things", "fates", "tiles", "layers", "camps")
        return replace(self, **{part: getattr(self, part).copy() for part in parts})

    # ---- Reading ----

    def chain(self, tag: int) -> Iterator[int]:
        """It, and all that holds or carries it."""
        while tag:
            yield tag
            tag = self.things[tag].holder or self.things[tag].parent

    def root(self, tag: int) -> Thing:
        return self.things[[*self.chain(tag)][-1]]

    def train(self, tag: int) -> list[int]:
        """It, and all that it holds and carries."""
        return [one for one in self.things if tag in self.chain(one)]

    def role(self, player: str, kind: str) -> int:
        found = (
            tag for tag, one in self.things.items() if (one.player, one.kind) == (player, kind)
        )
        return next(found, 0)

    # ---- Changing ----

    def change(self, tag: int, **values: Any) -> None:
        self.things[tag] = self.things[tag]._replace(**values)

    def add(self, tag: int, thing: Thing) -> None:
        self.things[tag] = thing
        if thing.placed:
            self.fates[thing.placed] = tag

    def move(self, tag: int, holder: int, spot: tuple[Place, Point] | None) -> None:
        """An item. What is attached to it must have been let go if it goes into an inventory."""
        if self.things[tag].placed:
            for one in self.train(tag):
                self._unplace(one)
        self.change(tag, holder=holder, parent=0, spot=spot, slot="")

    def equip(self, tag: int, slot: str) -> None:
        self.unequip(self.things[tag].holder, slot)
        self.change(tag, slot=slot)

    def unequip(self, holder: int, slot: str) -> None:
        for tag, thing in self.things.items():
            if (thing.holder, thing.slot) == (holder, slot):
                self.change(tag, slot="")

    def destroy(self, tag: int) -> None:
        for one in self.train(tag):
            if (placed := self.things.pop(one).placed) in self.fates:
                self.fates[placed] = DESTROYED

    def reset(self, place: Place, box: Box) -> None:
        def is_inside(at: Place, point: Point) -> bool:
            left, bottom, right, top, x, y = (round(100 * metres) for metres in (*box, *point))
            return at == place and left <= x < right and bottom <= y < top

        for id, fate in self.fates.items():
            if fate == DESTROYED and is_inside(*self.origins[id]):
                self.fates[id] = AS_DESIGNED
        for tag, thing in list(self.things.items()):
            if not (thing.spot and is_inside(*thing.spot)) or thing.persistent:
                continue
            if thing.owner is None or (thing.owner.id and not thing.placed):
                self._doubt(tag)  # it may be put away with its owner
                continue
            is_designed = thing.placed in self.fates  # its level may have been removed
            self._vanish(tag)
            if is_designed and self.origins[thing.placed].place == place:
                self.fates[thing.placed] = AS_DESIGNED
        for name, camp in list(self.camps.items()):
            if camp.is_instance and is_inside(camp.place, camp.point):
                self.remove_camp(name)
        for at, (x, y) in list(self.tiles):
            if is_inside(at, (x // 1 + 0.5, y // 1 + 0.5)):
                del self.tiles[at, (x, y)]

    def remove_camp(self, name: str) -> None:
        place, _, box, _ = self.camps.pop(name)
        self.fates.pop(box, None)
        for tag in [tag for tag, thing in self.things.items() if thing.placed == box]:
            if (spot := self.things[tag].spot) and spot[0] == place:
                self._vanish(tag)
            elif self.root(tag).spot:
                self._doubt(tag)  # only what has left with a player is sure to stay
        for tag, thing in self.things.items():
            if thing.spot and (thing.owner is None or thing.owner.id):
                self._doubt(tag)  # it may have been kept with the box

    def forget(self, place: Place) -> None:
        for tag, thing in list(self.things.items()):
            if thing.spot and thing.spot[0] == place:
                self._vanish(tag)
        self.fates = {
            id: fate
            for id, fate in self.fates.items()
            if fate > 0 or self.origins[id].place != place
        }
        self.tiles = {key: tile for key, tile in self.tiles.items() if key[0] != place}
        self.camps = {name: camp for name, camp in self.camps.items() if camp.place != place}
        self.layers.pop(place, None)

    def _unplace(self, tag: int) -> None:
        """It counts as destroyed, and goes on under another id."""
        if not (id := self.things[tag].placed):
            return
        if id in self.fates:
            self.fates[id] = DESTROYED
        self.change(tag, placed=0)
        for other, thing in self.things.items():
            for name in ("link", "owner"):
                if getattr(thing, name) == Target(id):
                    self.change(other, **{name: None})

    def _vanish(self, tag: int) -> None:
        for one in self.train(tag):
            self.fates.pop(self.things.pop(one).placed, None)

    def _doubt(self, tag: int) -> None:
        self.change(tag, doubtful=True)
        for one in self.train(tag):
            self.fates.pop(self.things[one].placed, None)
