"""Everything that a game declares, in one object that server and client share."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from worldkeep._core import WORLD_REACH
from worldkeep.errors import DeclarationError
from worldkeep.game.builtins import Position
from worldkeep.game.checks import (
    add_unique,
    require,
    require_list,
    require_seconds,
    require_subclass,
)
from worldkeep.game.features import Experience, Feature, Role, in_dependency_order
from worldkeep.game.functions import Signature, require_synchronous
from worldkeep.game.ground import require_only
from worldkeep.game.inputs import check_input
from worldkeep.game.names import check_name
from worldkeep.game.prefab import Prefab
from worldkeep.game.renames import Renamed
from worldkeep.game.rules import FunctionT, Hook, System
from worldkeep.game.structures import Audience, Component, Event
from worldkeep.game.things import ComponentT, Things

if TYPE_CHECKING:
    from worldkeep.world.realm import Realm

Migration = Callable[[dict[str, Any]], Mapping[str, Any]]
ServiceT = TypeVar("ServiceT")
EventT = TypeVar("EventT", bound=type[Event])


class Game(Things):
    """A game's declarations. Make them all before a server or a client starts.

    A player sees what is within `view_radius` metres, can pick up or hand over items within
    `reach` metres, and is sent at most `bytes_per_second`, or without limit if that is None.
    A client that takes over `load_timeout` seconds to load a map is dropped. `client_profiles` lets
    players bring their own profile and take it away, and so trusts them with it. A tick stops
    loading and unloading cells once that has taken `streaming_budget` seconds, generators aside.
    The server remembers `lag_compensation` seconds of positions, to tell what a player saw.
    A player whose connection drops stays for `reconnect_grace` seconds, while their client redials.
    With a `roster`, everybody on a map is sent every player's state; without, only their own.
    """

    def __init__(
        self,
        name: str,
        *,
        tick_rate: int = 30,
        view_radius: float = 64.0,
        reach: float = 3.0,
        bytes_per_second: int | None = 256_000,
        load_timeout: float = 30.0,
        client_profiles: bool = False,
        streaming_budget: float = 0.0025,
        lag_compensation: float = 0.5,
        reconnect_grace: float = 30.0,
        roster: bool = True,
    ) -> None:
        super().__init__()
        self.name = check_name("a game", name)
        require(type(tick_rate) is int and 1 <= tick_rate <= 1000, "tick_rate", "1 to 1000")
        require(0 < view_radius <= WORLD_REACH, "view_radius", "above 0, and 1,000 km at most")
        require(0 <= reach < math.inf, "reach", "0 or more metres")
        require(
            bytes_per_second is None or bytes_per_second >= 1000,
            "bytes_per_second",
            "1000 or more, or None for no limit",
        )
        require(0 <= lag_compensation <= 10, "lag_compensation", "0 to 10 seconds")
        require(type(roster) is bool, "roster", "True or False")
        require(type(client_profiles) is bool, "client_profiles", "True or False")
        self.lag_compensation = float(lag_compensation)
        self.tick_rate = tick_rate
        self.view_radius = float(view_radius)
        self.reach = float(reach)
        self.bytes_per_second = bytes_per_second
        self.load_timeout = require_seconds(load_timeout, "load_timeout")
        self.reconnect_grace = require_seconds(reconnect_grace, "reconnect_grace")
        self.client_profiles = client_profiles
        self.roster = roster
        self.streaming_budget = require_seconds(streaming_budget, "streaming_budget")

        self._inputs: dict[type[Component], Component] = {}  # each as it starts
        self._events: dict[str, type[Event]] = {}
        self._experiences: dict[str, Experience] = {}
        self._migrations: dict[tuple[type[Component], int], Migration] = {}
        self._before_save: list[System] = []
        self._after_load: list[System] = []
        self._timers: dict[str, Signature] = {}
        self._commands: dict[str, Signature] = {}
        self._features: dict[str, Feature] = {}
        self._services: dict[str, type[Any]] = {}
        self._profile_loader: Callable[..., object] | None = None
        self._profile_saver: Callable[..., object] | None = None
        self._realms: WeakSet[Realm] = WeakSet()  # of the servers that run it
        self._defaults: dict[Role, tuple[Component, ...]] = dict.fromkeys(Role, ())
        self._avatar_speed = 5.0

    @property
    def events(self) -> Mapping[str, type[Event]]:
        return MappingProxyType(self._events)

    @property
    def commands(self) -> Mapping[str, tuple[str, ...]]:
        """The names of each command's arguments."""
        return {name: tuple(command.arguments.places) for name, command in self._commands.items()}

    def input(self, cls: ComponentT) -> ComponentT:
        """Declare a component of bools and numbers that clients send with each tick's movement.

        A client sets it with `set_input`, and the server reads it on `player.controller`.
        """
        require_subclass(cls, Component)
        check_input(cls, self._inputs.keys() - {cls})
        if cls not in self._options:
            self.component(visible_to=Audience.SERVER)(cls)
        self._options[cls] = replace(self._options[cls], saved=False, carried=False)
        self._inputs[cls] = cls()
        self.controller(*self._defaults[Role.CONTROLLER])
        return cls

    def event(self, cls: EventT) -> EventT:
        """Declare a class that derives from `wk.Event`."""
        require_subclass(cls, Event)
        add_unique("event", self._events, check_name("an event", cls.__name__), cls)
        return cls

    def timer(self, function: FunctionT) -> FunctionT:
        """Let `entity.after(seconds, function, ...)` call `function(entity, ...)` later."""
        signature = Signature.of(function, first="the timer's entity")
        add_unique("timer", self._timers, signature.name, signature)
        return function

    # ---- What players, maps and the server are made of ----

    def avatar(self, *components: Component | Prefab, speed: float = 5.0) -> None:
        """Say what a player's body has beside Position, Velocity and Rotation, and its speed."""
        require(0 <= speed <= WORLD_REACH, "speed", "0 or more metres per second")
        self._defaults[Role.AVATAR] = self._frozen(components)
        self._avatar_speed = float(speed)

    def controller(self, *components: Component | Prefab) -> None:
        """Say what `player.controller` has. Only that player sees it."""
        self._defaults[Role.CONTROLLER] = self._state_parts((*components, *self._inputs.values()))

    def player_state(self, *components: Component | Prefab) -> None:
        """Say what `player.state` has. Everybody on the player's map sees it."""
        self._defaults[Role.STATE] = self._state_parts(components)

    def map_state(self, *components: Component | Prefab) -> None:
        """Say what `map.state` has. Everybody on the map sees it."""
        self._defaults[Role.MAP_STATE] = self._state_parts(components)

    def server_state(self, *components: Component | Prefab) -> None:
        """Say what `server.state` has. Everybody sees it, as `client.server_state`."""
        self._defaults[Role.SERVER_STATE] = self._state_parts(components)

    # ---- What runs on maps ----

    def feature(self, name: str, *, requires: Iterable[Feature | str] = ()) -> Feature:
        """Declare a switchable bundle of components, systems, commands and hooks.

        It activates after what it `requires`; give a name for one that is declared later.
        """
        requires = require_list(requires, "requires")
        names = [one if isinstance(one, str) else self._own_feature(one).name for one in requires]
        feature = Feature(self, check_name("a feature", name), tuple(names))
        in_dependency_order([feature], {**self._features, name: feature})
        add_unique("feature", self._features, name, feature)
        return feature

    def experience(
        self,
        name: str,
        *,
        features: Iterable[Feature] = (),
        assets: Mapping[str, Callable[[], object]] | None = None,
        timeout: float = 30.0,
    ) -> Experience:
        """Declare what a map runs. Each asset's function is called first, and may return a future;
        the results are `map.assets`. All of it must load within `timeout` seconds."""
        seconds = require_seconds(timeout, "timeout")
        name = check_name("an experience", name)
        assets = dict(assets or {})
        for key, load in assets.items():
            require(callable(load), f"The asset {key!r}", "a function that loads it")
            require_synchronous(load)
        experience = Experience(name, require_list(features, "features"), assets, seconds)
        self._experiences[name] = self._own_experience(experience)
        return experience

    def service(self, cls: type[ServiceT]) -> type[ServiceT]:
        """Make `cls(map)` for each map before its experience loads: `map.service(cls)`.

        If it has a `stop()`, that is called when the map sleeps or closes.
        """
        require(isinstance(cls, type), "A service", "a class")
        add_unique("service", self._services, cls.__name__, cls)
        return cls

    # ---- Keeping and saving ----

    def before_save(self, *components: type[Component]) -> Callable[[FunctionT], FunctionT]:
        """Run `function(entity)` on each entity with the components, just before it is committed
        or is put away with its cell, level, map or player."""
        return self._adding("before_save", self._before_save, components, None)

    def after_load(self, *components: type[Component]) -> Callable[[FunctionT], FunctionT]:
        """Run `function(entity)` once on each entity with the components that has kept values,
        when those are in."""
        return self._adding("after_load", self._after_load, components, None)

    def migration(
        self, component: type[Component], *, to_version: int
    ) -> Callable[[Migration], Migration]:
        """Convert what was saved under the version before: `function(fields)` takes a dict by the
        names of that version, and returns one for this. Fields that it leaves out take defaults."""
        version = self._options[component].version if component in self._options else 0
        require(version > 0, "A migration's component", "declared with @game.component first")
        require(
            to_version in range(2, version + 1), "to_version", "2 up to its component's version"
        )

        def add(function: Migration) -> Migration:
            earlier = self._migrations.get((component, to_version))
            require_only(earlier, function, f"migration to version {to_version}", "fields")
            self._migrations[component, to_version] = function
            return function

        return add

    def _check_renames(self) -> None:
        """Saves know a thing by the names that it gave up, so nothing else may have them."""
        declared: list[tuple[Renamed, str, Iterable[str]]] = [
            ("component", "", self._components),
            ("item", "", self._items),
            ("map", "", self._maps),
            ("level", "", self._levels),
            ("layer", "", self._layers),
            ("timer", "", self._timers),
            ("prefab", "", self._prefabs),
        ]
        declared += [("field", name, cls._fields.places) for name, cls in self._components.items()]
        for what, within, names in declared:
            for name in sorted(self._renames.given_up(what, within).intersection(names)):
                raise DeclarationError(
                    f"The {what} {name!r} was renamed to "
                    f"{self._renames.latest(what, name, within)!r}, and saves still know that one "
                    f"by it. Give the present {name!r} another name."
                )

    # ---- Where profiles come from ----

    def profile_loader(self, function: FunctionT) -> FunctionT:
        """Get joining players from a service: `function(name)` gives the profile, None for a new
        player, or a future of either. If it raises or times out, the join is refused."""
        require_synchronous(function)
        self._profile_loader = function
        return function

    def profile_saver(self, function: FunctionT) -> FunctionT:
        """Hand those who leave to a service: `function(name, profile)` may return a future. Until
        it succeeds, the server keeps the profile and tries again."""
        require_synchronous(function)
        self._profile_saver = function
        return function

    def _state_parts(self, parts: Iterable[Component | Prefab]) -> tuple[Component, ...]:
        components = tuple(one for one in self._frozen(parts) if not one._internal)
        if any(isinstance(one, Position) for one in components):
            raise DeclarationError(
                "A Position cannot be declared here. Players get theirs on arrival."
            )
        return components

    def _add_command(self, command: Signature) -> None:
        add_unique("command", self._commands, command.name, command)

    def _add_handler(self, hook: type[Hook], handler: Callable[[Any], object]) -> None:
        super()._add_handler(hook, handler)
        self._catch_up(hook, handler, None)

    def _catch_up(
        self, hook: type[Hook], handler: Callable[[Any], object], feature: Feature | None
    ) -> None:
        for realm in list(self._realms) if hook._catches_up else ():
            realm.catch_up(handler, feature)

    def __repr__(self) -> str:
        return f"<game {self.name!r}>"
