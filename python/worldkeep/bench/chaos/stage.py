"""What the actions and the checks of one history share."""

import contextlib
import itertools
import math
import random
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

import worldkeep as wk
from worldkeep.bench.chaos.checks.mail import Mail
from worldkeep.bench.chaos.checks.order import Order
from worldkeep.bench.chaos.checks.secrets import SERVER_ONLY, Secrets
from worldkeep.bench.chaos.game import TIMEOUT, Code, Declared, Edition, Tag
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.model import PAIR, ROLES, Model, Origin, Place, Point, Target, Thing
from worldkeep.bench.chaos.network import RoughSim
from worldkeep.bench.chaos.timeline import Timeline

OneT = TypeVar("OneT")

NAMES = ("ada", "bob", "cy")
# Mostly within sight of each other, on both sides of a cell's edge; the last is out of reach.
_XS = (20.0, 24.0, 28.0, 31.9, 32.0, 36.0, 48.0, 176.0)
_YS = (14.0, 16.0, 18.0)


class NothingFits(Exception):
    """An action has found nothing to act on."""


class Planned(Exception):
    """What the game's code raises on purpose."""


class Stage:
    sim: RoughSim
    declared: Declared
    declare: Callable[[Edition], Declared]
    ring: Callable[[wk.Entity], None]  # the game's timer

    def __init__(self, seed: int, tell: Callable[[str], None] | None) -> None:
        self.rng = random.Random(f"chaos {seed}")
        self.timeline = Timeline()
        self.mail, self.order, self.secrets = Mail(), Order(), Secrets()
        self.clients: dict[str, wk.Client] = {}
        self.pending: list[wk.Task[Any] | wk.SaveTask] = []  # each must finish in the end
        self.held: list[wk.Pin | wk.SaveBlock] = []  # to be released
        self.futures: list[Future[None]] = []  # of the features' loaders
        self.in_view: set[tuple[str, int, str]] = set()  # a name, an id, and "watch" or "open"
        self.troubled: set[str] = set()  # whose connection may break, until the next healing
        self.healed_at = -math.inf
        self.is_disk_full = self.is_starting = False
        self.has_save = True
        self._numbers = itertools.count(1)
        self._tell = tell

    @property
    def server(self) -> wk.Server:
        return self.sim.server

    @property
    def model(self) -> Model:
        return self.timeline.model

    def number(self) -> int:
        """None is given out twice, whatever the world goes back to."""
        return next(self._numbers)

    def say(self, *words: object) -> None:
        if self._tell is not None:
            self._tell(f"{self.sim.now:5.1f}  {' '.join(map(str, words))}")

    def is_connected(self, player: wk.Player) -> bool:
        """Whether their connection is the one that our client of that name has."""
        client = self.clients.get(player.name)
        connection = client and self.sim._connections[client]
        return bool(connection and connection.key == player._key and not connection.up.closed)

    def require_cause(self, name: str, breakage: object) -> None:
        if name not in self.troubled and self.sim.now > self.healed_at + TIMEOUT:
            raise Violation(Invariant.ERRORS, f"{name} lost a sound connection: {breakage}")

    def close_server(self, restarting: bool) -> bool:
        """Returns whether its last commit landed."""
        try:
            with contextlib.suppress(Planned, wk.LoadFailed):
                self.server.close(restarting=restarting)
        except wk.SaveError:
            if not self.is_disk_full:
                raise
            return False
        self.order.require_stopped()
        return True

    # ---- Choosing ----

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, choices: Iterable[OneT]) -> OneT:
        listed = list(choices)
        if not listed:
            raise NothingFits
        return self.rng.choice(listed)

    def point(self) -> Point:
        return self.rng.choice(_XS), self.rng.choice(_YS)

    def map(self) -> wk.Map:
        """Those with players are likelier."""
        maps = [*self.server.maps, *(player.map for player in self.server.players)]
        return self.pick(map for map in maps if map.phase >= wk.Phase.ENTITIES)

    def player(self) -> wk.Player:
        return self.pick(self.server.players)

    def client(self) -> wk.Client:
        return self.pick(client for client in self.clients.values() if client.ready)

    def entity(
        self, *components: type[wk.Component], on: wk.Map | None = None, roles: bool = True
    ) -> wk.Entity:
        """One that the model follows from now on. `roles` lets it be one of a player's three."""
        map = on or self.map()
        # A traveller's old controller and state are still there in PlayerArriving.
        found = [
            one
            for one in map.query(Tag, *components)
            if one.kind or (wk.Position in one and not self.role_of(one))
        ]
        for player in map.players if roles else ():
            own = (getattr(player, role) for role in ROLES)
            found += [one for one in own if all(cls in one for cls in components)]
        return self.adopt(self.pick(found))

    def item(self, on: wk.Map | None = None) -> wk.Entity:
        return self.adopt(self.pick(one for one in (on or self.map()).query(Tag) if one.kind))

    # ---- Between the world and the model ----

    def role_of(self, entity: wk.Entity) -> str:
        player = entity.player
        return next((role for role in ROLES if player and getattr(player, role) == entity), "")

    def adopt(self, entity: wk.Entity) -> wk.Entity:
        """The model takes up a player's entity or a placed one when it is first touched."""
        if number := entity[Tag].number:
            if number not in self.model.things:
                raise Violation(Invariant.ITEMS, f"thing {number} should be gone")
            return entity
        if (role := self.role_of(entity)) and entity.player:
            if self.model.role(entity.player.name, role):
                raise Violation(Invariant.ITEMS, f"{entity.player.name} has lost their {role}")
            return self.enrol(entity, Thing(role, entity.player.name, born_avatar=role == "avatar"))
        if not entity.generated or self.model.fates.get(entity.id, 0):
            raise Violation(Invariant.ITEMS, f"{entity!r} should not be there")
        place, point = spot_of(entity)
        self.model.origins[entity.id] = Origin(place, point)
        kind = entity.kind.name if entity.kind else "prop"
        return self.enrol(entity, Thing(kind, spot=(place, point), placed=entity.id))

    def enrol(self, entity: wk.Entity, thing: Thing) -> wk.Entity:
        number = entity[Tag].number = self.number()
        entity[Code].text = SERVER_ONLY
        self.model.add(number, thing)
        self.say("  thing", number, "is", entity.id, thing.kind, thing.player or thing.spot or "")
        return entity

    def thing(self, entity: wk.Entity) -> Thing:
        return self.model.things[tag(entity)]

    def target(self, entity: wk.Entity) -> Target:
        return Target(tag=tag(entity)) if self.thing(entity).kind in PAIR else Target(entity.id)

    def let_go(self, carrier: wk.Entity) -> None:
        """In the model: what is attached to it stands where it is."""
        for child in carrier.attachments:
            if not self.role_of(child):
                self.model.change(tag(child), parent=0, spot=spot_of(child))


def tag(entity: wk.Entity) -> int:
    return entity[Tag].number


def place_of(map: wk.Map) -> Place:
    return map.name, map.copy


def spot_of(entity: wk.Entity) -> tuple[Place, Point]:
    position = entity[wk.Position]
    return place_of(entity.map), (position.x, position.y)
