"""The client: wires a transport to a mirrored map."""

import json
import math
import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast, overload

from worldkeep.errors import Disconnected, ReplayError
from worldkeep.game.game import Game
from worldkeep.game.maps import Box
from worldkeep.game.names import NAME_RULE, is_name
from worldkeep.game.structures import Component, Event
from worldkeep.hosting.admin import Admin
from worldkeep.lifecycle.client_end import profile_file
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.lifecycle.client_end.item_calls import ItemCalls
from worldkeep.lifecycle.client_end.redialler import Redialler
from worldkeep.lifecycle.client_end.reply import Reply
from worldkeep.limits import LARGEST_HELLO, Limits, checked_limits
from worldkeep.net.address import Address
from worldkeep.net.conditioner import Conditioner, LinkSettings
from worldkeep.net.gauge import ClientStats
from worldkeep.net.keyring import Keyring
from worldkeep.net.link import Connector, Dialer
from worldkeep.net.messages import PROTOCOL, Hello
from worldkeep.net.passwords import checked_admin_secret, checked_password
from worldkeep.net.quic import QuicConnector
from worldkeep.recording.recorder import Recorder
from worldkeep.recording.tape import Tape
from worldkeep.world.catalog import Catalog
from worldkeep.world.display import Display
from worldkeep.world.entity import Entity
from worldkeep.world.map import Map
from worldkeep.world.mirror import Mirror
from worldkeep.world.player import Player
from worldkeep.world.quota import Quota

Arguments = ParamSpec("Arguments")
ResultT = TypeVar("ResultT")


class Client(ItemCalls):
    """One player's connection. It does nothing between calls to `update`.

    With None for the game, the server sends its declarations and `client.game` is built from them.
    `options` is JSON for the server's `PlayerJoining` hook. As a context manager it disconnects.

    `profile` is a file that `export_profile` wrote, to bring to a game that allows it; until the
    file exists, the player is new. With `manual_loading`, the server waits for `finish_loading()`
    after each `TravelBegun`. With the server's `admin_secret`, `client.admin` is answered.
    `record` is a new file, to which all that it sees is written for `wk.Replay`.
    """

    def __init__(
        self,
        game: Game | None,
        name: str,
        *,
        password: str | None = None,
        admin_secret: str | None = None,
        options: Mapping[str, Any] | None = None,
        profile: str | os.PathLike[str] | None = None,
        manual_loading: bool = False,
        timeout: float = 10.0,
        limits: Limits | None = None,
        record: str | os.PathLike[str] | None = None,
    ) -> None:
        if game is not None and not isinstance(game, Game):
            raise TypeError(f"A client plays a wk.Game, or None for any, not {game!r:.80}.")
        if not is_name(name):
            raise ValueError(f"{name!r:.80} cannot name a player. Use {NAME_RULE}.")
        if not timeout > 0:
            raise ValueError("timeout must be a number of seconds above 0.")
        self.name = name
        self._catalog = None if game is None else Catalog(game)
        self._hello = Hello(
            PROTOCOL,
            game.name if game else "",
            self._catalog.digest if self._catalog else "",
            name,
            bytes(32),  # the transport supplies the secret
            checked_password(password),
            "",
            admin_secret="" if admin_secret is None else checked_admin_secret(admin_secret),
        )
        self._admin = Admin(lambda: self._guest, allowed=admin_secret is not None)
        self._link = LinkSettings()
        self._options = json.loads(json.dumps(dict(options or {})))
        self._profile = None if profile is None else Path(profile)
        self._manual_loading = manual_loading
        self._timeout = timeout
        self._limits = checked_limits(limits)
        self._tape = None if record is None else Tape(Path(record))
        self._guest = self._new_guest()
        self._transport: Redialler | None = None
        self._failure: Exception | None = None

    # ---- The connection ----

    def connect(self, address: str = "127.0.0.1") -> Self:
        """Start joining `host[:port][#fingerprint]`; `update` does the rest, until `ready`.

        Without a fingerprint, the server's certificate is trusted the first time and pinned.
        """
        if not isinstance(address, str):
            raise TypeError(f'An address is text, as in "127.0.0.1:7777", not {address!r:.80}.')
        place = Address.parse(address)
        self._attach(lambda dialer: QuicConnector(dialer, place, Keyring(), self._timeout))
        return self

    def update(self, dt: float) -> None:
        """Receive, then send. It never blocks. `dt` is the seconds since the last call.

        Raises `wk.Rejected` if the server refused us, and `wk.Disconnected` if it said goodbye, or
        if the link is lost and reconnecting has failed.
        """
        if not 0 <= dt < math.inf:
            raise ValueError(f"dt is the seconds since the last update, and cannot be {dt}.")
        if self._transport is not None:
            self._transport.update(dt)
            if self._guest.error is not None:
                self._failure = self._guest.error
                self.disconnect()
        if self._failure is not None:
            raise self._failure.with_traceback(None)

    def disconnect(self) -> None:
        """Leave the game. `connect` joins again."""
        transport, self._transport = self._transport, None
        if transport is not None:
            self._guest.send_remaining_calls()
            transport.close("the player left")
            self._guest.end(Disconnected("This client has disconnected."))
        if self._tape is not None:
            self._tape.close()

    @property
    def ready(self) -> bool:
        """Whether it is connected, and holds its map and its own entities."""
        return self._guest.player is not None and not (self._guest.error or self.reconnecting)

    @property
    def reconnecting(self) -> bool:
        """Whether the connection has dropped, and `update` is getting it back.

        Meanwhile it is not `ready`, `map` shows what was last seen, and calls fail.
        """
        return self._guest.reconnecting

    @property
    def playing(self) -> bool:
        """Whether `PlayBegun` has come for the map that it is on."""
        return self.ready and self._guest.playing

    def finish_loading(self) -> None:
        """With `manual_loading`: say that we are ready for the map of the last `TravelBegun`."""
        self._guest.finish_loading()

    @property
    def error(self) -> Exception | None:
        """Why the connection failed or was refused, if it was."""
        return self._failure

    @property
    def stats(self) -> ClientStats:
        """Bytes, round trip and loss. Reading it has the server pinged for the next seconds."""
        return self._guest.gauge.read()

    @property
    def link(self) -> LinkSettings:
        """Latency, jitter and loss to add to the real network's, each way."""
        return self._link

    @property
    def admin(self) -> Admin:
        """Inspects, saves and loads the server, which refuses all that without `admin_secret`."""
        return self._admin

    @property
    def recording_error(self) -> ReplayError | None:
        """Why recording has stopped early, as on a full disk. The game goes on regardless."""
        return None if self._tape is None else self._tape.error

    # ---- What it sees ----

    @property
    def game(self) -> Game:
        guest = self._guest
        return (guest.catalog if guest.catalog and not guest.player else self.map._catalog).game

    @property
    def player(self) -> Player:
        if self._guest.player is None:
            raise self._failure or RuntimeError(
                "This client has not joined yet. Call connect(), then update() until it is ready."
            )
        return self._guest.player

    @property
    def map(self) -> Map:
        return self.player.map

    @property
    def avatar(self) -> Entity | None:
        return None if self._guest.player is None else self._guest.player.avatar

    @property
    def server_state(self) -> Entity:
        """The public components of `server.state`."""
        return self._guest.server_state or self.map._handle(0)

    @property
    def interpolation_delay(self) -> float:
        """The seconds by which `display_position` of others is behind what is arriving."""
        return cast(Mirror, self.map)._replica.delay()

    def display(self, area: Box | None = None) -> Display:
        """Where to draw everything, or what is in (left, bottom, right, top), as arrays."""
        edges = (-math.inf, -math.inf, math.inf, math.inf) if area is None else tuple(area)
        if len(edges) != 4 or not (edges[0] <= edges[2] and edges[1] <= edges[3]):
            raise ValueError(f"An area is (left, bottom, right, top), not {area!r:.80}.")
        (id, revision, was_sent), (x, y, z, yaw) = cast(Mirror, self.map)._replica.display(edges)
        generated = id >= 1 << 63
        return Display(id, x, y, z, yaw, revision, generated, generated & (was_sent != 0))

    def take_events(self) -> list[Event]:
        """The events that have arrived since the last call, in the order in which they happened."""
        return self._guest.events.take()

    # ---- What it does ----

    def move(self, x: float, y: float) -> None:
        """Walk in a direction until the next call. A length of 1 or more is full speed."""
        if not math.isfinite(math.hypot(x, y)):
            raise ValueError(f"A direction is two finite numbers, not ({x}, {y}).")
        self._guest.direction = (float(x), float(y))

    def set_input(self, component: Component) -> None:
        """Send a `@game.input` with each tick's movement, until the next call with its type."""
        if type(component) not in self.game._inputs:
            raise TypeError(
                f"{component!r:.80} is not an input of this game. Declare its class with "
                "@game.input, and pass an instance."
            )
        self._guest.set_input(component)

    @overload
    def call(
        self,
        command: Callable[Concatenate[Player, Arguments], ResultT],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Reply[ResultT]: ...
    @overload
    def call(self, command: str, /, *args: Any, **kwargs: Any) -> Reply[Any]: ...
    def call(self, command: Callable[..., Any] | str, /, *args: Any, **kwargs: Any) -> Reply[Any]:
        """Run a `@game.command` on the server, given as the function or by its name."""
        catalog = self.map._catalog
        if self._guest.error is not None:
            raise Disconnected(str(self._guest.error))
        number = catalog.command_number(command)
        arguments = catalog.commands[number].arguments
        packed = arguments.pack(arguments.bind(args, kwargs))
        reply = self._guest.calls.add(cast(Mirror, self.map), number, packed)
        if self.reconnecting:
            self._guest.calls.fail("The client is reconnecting, so the call was not sent.")
        return reply

    def export_profile(self, path: str | os.PathLike[str] | None = None) -> Reply[dict[str, Any]]:
        """Ask for this player's profile, in a game with `client_profiles`. When it comes, it is
        also written to `path`, or else to the client's own profile file if it has one."""
        target = self._profile if path is None else Path(path)
        reply = self.call("wk.export_profile")
        guest = self._guest

        def keep(text: str) -> object:
            profile = profile_file.write(target, json.loads(text))
            if target is not None and target == self._profile:
                guest.set_options(json.dumps({**self._options, "profile": profile}))
            return profile

        reply._convert = keep
        return reply

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.disconnect()

    def _request(self, name: str, *args: object) -> Reply[Any]:
        return self.call(f"wk.{name}", *args)

    def _new_guest(self) -> Guest:
        options = dict(self._options)
        if self._profile is not None and (profile := profile_file.read(self._profile)) is not None:
            options["profile"] = profile
        hello = replace(self._hello, options=json.dumps(options), ticket=secrets.randbits(63) + 1)
        if len(hello.encode()) > LARGEST_HELLO:
            raise ValueError(f"The join options and profile must fit in {LARGEST_HELLO:,} bytes.")
        settings = (self._catalog, hello, self._timeout, self._manual_loading, Quota(self._limits))
        return Guest(*settings) if self._tape is None else Recorder(self._tape, *settings)

    def _attach(self, dial: Callable[[Dialer], Connector]) -> None:
        guest = self._new_guest()
        self.disconnect()
        if self._tape is not None:
            self._tape.open()
        self._failure, self._guest = None, guest
        conditioner = Conditioner(guest, self._link, guest.gauge, self.name)
        self._transport = Redialler(guest, conditioner, dial(conditioner), self.name)

    def __repr__(self) -> str:
        return f"<client {self.name!r}>"
