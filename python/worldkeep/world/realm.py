"""What all the maps of one server share: ids, the clock, timers, hooks and caught errors."""

import logging
import math
import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from worldkeep._core import Crew
from worldkeep.game.builtins import Inert
from worldkeep.game.features import Feature
from worldkeep.game.game import Game
from worldkeep.game.rules import Hook, Rules, System
from worldkeep.game.structures import Component
from worldkeep.limits import Limits
from worldkeep.store import Store
from worldkeep.world.anchors import Anchors
from worldkeep.world.backstage import Backstage
from worldkeep.world.catalog import Catalog
from worldkeep.world.entity import Entity
from worldkeep.world.hooks import ExperienceLoaded, FeatureDetached, ItemMoving
from worldkeep.world.journal import Journal
from worldkeep.world.keeping import server_notes
from worldkeep.world.keeping.mender import Mender
from worldkeep.world.keeping.vault import Vault
from worldkeep.world.keeping.warnings import Warnings
from worldkeep.world.map import Map
from worldkeep.world.meter import Meter
from worldkeep.world.phases import Phase
from worldkeep.world.streaming.allowance import Allowance
from worldkeep.world.timers import Schedule
from worldkeep.world.traits import Classes, Loss

if TYPE_CHECKING:
    from worldkeep.server import Server

trace_log = logging.getLogger("worldkeep.trace")


class Realm:
    def __init__(
        self,
        server: "Server",
        game: Game,
        seed: int,
        first_tick: int,
        timeout: float,
        store: Store | None,
        simulated: bool,
        limits: Limits,
    ) -> None:
        self.server = server
        self.game = game
        self.catalog = Catalog(game)
        self.seed = seed
        self.secret = seed if simulated else secrets.randbits(63)  # seeds what is never sent
        self.timeout = timeout
        self.limits = limits
        self.tick = first_tick  # the last one that was sent; never rewinds
        self.age = 0  # ticks since the server started, the running one included
        self.clock = 0  # ticks that the world has been played; saved, so it can rewind
        self.run = 1  # numbers the starts of servers on this save, and the loads of its slots
        self.run_ends: dict[int, float] = {}  # the time at which each earlier one was last saved
        self.loading = False  # whether a save is on its way in
        self.warnings = Warnings()
        self.warn = self.warnings.warn
        self.vault = Vault(self.catalog, store, self.warn)
        self.mender = Mender(self)
        self.allowance = Allowance(game, simulated)
        self.maps: list[Map] = []  # those that are awake
        self.anchors = Anchors()
        self.journal = Journal()
        self.schedule = Schedule(self)
        self.meter = Meter()
        self.crew = Crew(1)  # the threads that encode
        self.errors: list[Exception] = []
        self.next_id = 1 << server_notes.LEASE_BITS
        server_notes.read_counters(self)
        # By role and active features: the components that only the other features have.
        self.idle_classes: dict[object, list[type[Component]]] = {}
        self.losses: dict[Classes, Loss] = {}
        self.offstage: list[Map] = []  # where entities can be that are on no map
        self.backstage = Backstage(self)
        self.offstage.append(self.backstage)
        game._realms.add(self)

    @property
    def time(self) -> float:
        return self.clock / self.game.tick_rate

    @property
    def uptime(self) -> float:
        """For deadlines, which a loaded save must not move."""
        return self.age / self.game.tick_rate

    def ticks_in(self, seconds: float) -> int:
        return math.ceil(seconds * self.game.tick_rate - 1e-9)

    def take_ids(self, count: int) -> int:
        """The first of `count` consecutive ids that were never used."""
        self.next_id += count
        return self.next_id - count

    def map_holding(self, id: int) -> Map | None:
        for map in self.maps:
            if id in map._world:
                return map
        return next((map for map in self.offstage if id in map._world), None)

    def entity(self, id: int) -> Entity | None:
        map = self.map_holding(id)
        return map._handle(id) if map else None

    # ---- The game's code ----

    def guarded(self, function: Callable[..., object], *arguments: Any) -> None:
        """Run the game's code. What it raises waits for the end of the tick."""
        try:
            function(*arguments)
        except Exception as error:
            self.errors.append(error)

    def ask(self, event: Hook) -> None:
        """Run a hook that may refuse: the first exception ends it."""
        for handler in self._handlers_of(event):
            handler(event)

    def announce(self, event: Hook) -> None:
        """Run a hook about something that goes ahead whatever its handlers do."""
        for handler in self._handlers_of(event):
            self.guarded(handler, event)

    def call_for_each(self, map: Map, hooks: Sequence[System], ids: Sequence[int] | None) -> None:
        """Run hooks that take an entity, on these entities or on all."""
        for hook in hooks:
            world = map._world
            among = world.everything() if ids is None and not hook.components else ids
            if among is None:
                among = world.query(hook.components) + world.query((Inert, *hook.components))
            for id in world.having(among, hook.components):
                if world.having([id], hook.components):  # an earlier call may have changed it
                    self.guarded(hook.function, map._handle(id))

    def is_handled(self, hook: type[Hook], map: Map) -> bool:
        return any(hook in rules._handlers for rules in map._all_rules())

    def catch_up(self, handler: Callable[[Any], object], feature: Feature | None) -> None:
        for map in list(self.maps):
            if map.phase >= Phase.WAITING and (feature is None or feature in map._features):
                handler(ExperienceLoaded(map, map.experience))

    def trace(self, map: Map | None, step: str, *about: str) -> None:
        if trace_log.isEnabledFor(logging.DEBUG):
            words = " ".join((step, *(repr(name) for name in about)))
            trace_log.debug("tick %d, %s: %s", self.age, map._label if map else "server", words)

    def _handlers_of(self, event: Hook) -> Iterable[Callable[[Any], object]]:
        hook, map = type(event), getattr(event, "map", None)
        if hook is not ItemMoving and trace_log.isEnabledFor(logging.DEBUG):
            self.trace(map, hook.__name__, *_subjects_of(event))
        every: list[Rules] = map._all_rules() if map else [self.game]
        for rules in every:
            if hook in rules._handlers:
                return _handlers_among(every, event)
        return ()


def _handlers_among(every: list[Rules], event: Hook) -> Iterable[Callable[[Any], object]]:
    hook, feature = type(event), getattr(event, "feature", None)
    listed = [
        (rules, handler)
        for rules in every
        if feature is None or rules is feature or not isinstance(rules, Feature)
        for handler in rules._handlers.get(hook, ())
    ]
    return (handler for rules, handler in listed if _concerns(event, rules))


def _concerns(event: Any, rules: Rules) -> bool:
    """A feature hears of a map or a player only while its components are there."""
    if not isinstance(rules, Feature) or isinstance(event, FeatureDetached):
        return True
    return rules in (event.player if hasattr(event, "player") else event.map)._features


def _subjects_of(event: Any) -> list[str]:
    names = [event.name] if hasattr(event, "name") else []
    names += [
        getattr(event, key).name
        for key in ("player", "feature", "experience")
        if hasattr(event, key)
    ]
    return [*names, type(event.service).__name__] if hasattr(event, "service") else names
