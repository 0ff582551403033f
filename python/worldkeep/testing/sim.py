"""The real server and real clients in one process. One seed gives one history."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any, Self

from worldkeep.client import Client
from worldkeep.errors import Disconnected, Rejected, SaveError
from worldkeep.game.game import Game
from worldkeep.lifecycle.server_state import public_parts
from worldkeep.net.conditioner import LinkSettings
from worldkeep.net.link import Dialer
from worldkeep.net.session import Session
from worldkeep.server import Server
from worldkeep.testing.ground import ground_difference
from worldkeep.testing.network import Clock, DialledSocket, LinkStats, Socket, Wire
from worldkeep.world.mirror import Mirror
from worldkeep.world.streaming.land import CellState

_PATIENCE = 60.0  # seconds


@dataclass
class _Connection:
    settings: LinkSettings
    up: Wire
    down: Wire
    session: Session

    @property
    def key(self) -> int:
        return self.session.key


class _SimulatedServer(Server):
    _is_simulated = True

    def __init__(self, game: Game, *, first_tick: int, **options: Any) -> None:
        self._first_tick = first_tick
        super().__init__(game, **options)


class Sim:
    """`seed` seeds the world and the network. Latency is one way, and jitter adds up to so much.

    Loss and jitter drop and reorder datagrams, and delay the reliable stream. `first_tick` starts
    the server's counters, as if it had run for long. Other keywords go to `wk.Server`.
    """

    def __init__(
        self,
        game: Game,
        *,
        seed: int = 0,
        save: str | os.PathLike[str] | None = None,
        loss: float = 0.0,
        latency_ms: float = 0.0,
        jitter_ms: float = 0.0,
        first_tick: int = 0,
        **server_options: Any,
    ) -> None:
        self._options = {**server_options, "seed": seed, "save": save, "first_tick": first_tick}
        self._seed = seed
        self._settings = LinkSettings(loss, latency_ms, jitter_ms)
        self._clock = Clock()
        self._connections: dict[Client, _Connection] = {}
        self._clients: list[Client] = []  # those that are still connected
        self._dialled = 0
        self._start(game)

    # ---- Clients ----

    def join(
        self, name: str, *, options: Mapping[str, Any] | None = None, wait: bool = True
    ) -> Client:
        """A client, once it holds its avatar and the cell under it. One name is one person."""
        password = self._options.get("password")
        client = Client(self.server.game, name, password=password, options=options)
        return self.connect(client, wait=wait)

    def connect(self, client: Client, *, wait: bool = True) -> Client:
        """Like `join`, for a client that the test made: one with another game, or with none."""
        client._attach(lambda guest: self._dial(client, guest, replace(self._settings)))
        client._guest.simulated = True
        if client not in self._clients:
            self._clients.append(client)
        if wait:
            self._run(
                lambda: _has_landed(client) or client.error is not None, f"{client.name!r} to join"
            )
            if client.error is not None:
                raise client.error
        return client

    def leave(self, client: Client) -> None:
        """Disconnect a client, and step until the server has noticed."""
        sessions, session = self.server._lobby._sessions, self._connections[client].session
        known = [
            session,
            self.server._lobby._admitted.get(client.name) if client.reconnecting else None,
        ]
        client.disconnect()
        self._run(
            lambda: not any(one and sessions.get(one.key) is one for one in known),
            f"{client.name!r} to leave",
            self._clock.now + _PATIENCE + self.server.game.reconnect_grace,
        )

    def link(self, client: Client) -> LinkSettings:
        return self._connections[client].settings

    def stats(self, client: Client) -> LinkStats:
        up, down = self._connections[client].up, self._connections[client].down
        largest = max(up.largest_datagram, down.largest_datagram)
        return LinkStats(down.bytes_sent, up.bytes_sent, largest)

    # ---- Time ----

    def step(self, ticks: int = 1) -> None:
        """Exceptions from game code are raised here. A client's failure is its `client.error`."""
        dt = 1 / self.server.game.tick_rate
        for _ in range(ticks):
            self._clock.now += dt
            self._update_clients(dt)
            try:
                self.server.step()
            finally:
                self._update_clients(0.0)

    def frame(self, dt: float) -> None:
        """Let `dt` seconds pass as in a game's loop: clients update, and ticks run when due."""
        self._clock.now += dt
        self._update_clients(dt)
        self.server.update(dt)

    def wait(self, seconds: float) -> None:
        self.step(round(seconds * self.server.game.tick_rate))

    def run_until(self, condition: Callable[[], object], seconds: float = 10.0) -> None:
        """Raises TimeoutError."""
        self._run(condition, "the condition", self._clock.now + seconds)

    def settle(self) -> None:
        """Step until input and commands have arrived, travel, loading and saves are finished, and
        clients hold all that the server had by then. Raises TimeoutError after 60 seconds."""
        end = self._clock.now + _PATIENCE
        self.step()
        inputs = {
            client: (mirror, mirror._replica.last_input())
            for client in self._clients
            if (mirror := client._guest.map)
        }
        self._run(
            lambda: (
                not self.server._conductor.is_busy
                and not (self.server._saver and self.server._saver.is_busy)
                and all(
                    self._has_been_heard(client, inputs.get(client)) for client in self._clients
                )
            ),
            "input, commands and travel to finish",
            end,
        )
        for stage in ("has_sent", "has_confirmed"):
            ticks = {map: map._replicator.tick() for map in self.server.maps}
            self._run(
                lambda: all(
                    getattr(player.map._replicator, stage)(key, ticks.get(player.map, 0))  # noqa: B023
                    for key, player in self.server._lobby.players.items()
                    if player.online
                ),
                "clients to catch up",
                end,
            )

    # ---- Servers ----

    def restart(self, game: Game | None = None, *, reconnect: bool = False) -> None:
        """Stop cleanly, and start a new server on the same save.

        The clients are disconnected, or with `reconnect`, come back by themselves.
        """
        self._require_save()
        if reconnect:
            self.server.close(restarting=True)
        else:
            self.close()
        self._start(game or self.server.game)

    def crash(self, game: Game | None = None, *, reconnect: bool = False) -> None:
        """Like `restart`, but the old server writes and says nothing more."""
        self._require_save()
        if self.server._saver is not None and not self.server._closed:
            self.server._saver.give_up(SaveError("The server crashed before this was done."))
        self.server._closed = True
        self.server.game._realms.discard(self.server._realm)
        self.server._stop_metrics()
        if not reconnect:
            self.close()
        self._start(game or self.server.game)

    def _start(self, game: Game) -> None:
        self.server: Server = _SimulatedServer(game, **self._options)
        self._options["admin_secret"] = self.server.admin_secret  # for a host who reconnects
        self._socket = Socket()
        self.server._transports.append(self._socket)

    def _require_save(self) -> None:
        if self._options["save"] is None:
            raise RuntimeError(
                'Only a Sim with a save can start again: Sim(game, save="world.db").'
            )

    # ---- Checks ----

    def assert_converged(self) -> None:
        """Every client holds exactly what it should see. Reports the first difference."""
        for client in self._clients:
            key = self._connections[client].key
            player, mirror = self.server._lobby.players.get(key), client._guest.map
            if client.reconnecting or (player is not None and not player.online):
                raise AssertionError(f"{client.name!r} is offline. Heal its link, then settle.")
            if player is None or mirror is None:
                raise AssertionError(f"{client.name!r} is still joining or leaving. Settle first.")
            if difference := player.map._replicator.audit(key, mirror._replica):
                raise AssertionError(f"{client.name!r} has not converged: {difference}.")
            if difference := ground_difference(player.map, mirror):
                raise AssertionError(f"{client.name!r} has not converged: {difference}.")
            ours, theirs = public_parts(self.server.state), public_parts(client.server_state)
            if differing := {number for number, _ in ours.items() ^ theirs.items()}:
                name = mirror._catalog.components[min(differing)].__name__
                raise AssertionError(
                    f"{client.name!r} has not converged: its server_state differs in {name}."
                )

    def close(self) -> None:
        try:
            self.server.close()
        finally:
            for client in self._clients:
                client.disconnect()
            self._clients.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    def _dial(self, client: Client, guest: Dialer, settings: LinkSettings) -> DialledSocket:
        self._dialled += 1
        up, down = self._lay_wires(client, settings, f"{self._seed}/{self._dialled}")
        up.back, down.back = down, up
        session = self.server._lobby.accept(down)
        up.receiver, down.receiver = session, guest
        self._connections[client] = _Connection(settings, up, down, session)
        self._socket.wires.append(up)
        session.passkey = hashlib.sha256(client.name.encode()).digest()
        guest.link_opened(up, session.passkey)
        return DialledSocket(down, lambda: self._dial(client, guest, settings))

    def _lay_wires(self, client: Client, settings: LinkSettings, seed: str) -> tuple[Wire, Wire]:
        up = Wire("the simulated server", settings, self._clock, f"{seed}/up")
        return up, Wire(f"simulated client {self._dialled}", settings, self._clock, f"{seed}/down")

    def _update_clients(self, dt: float) -> None:
        for client in self._clients:
            with contextlib.suppress(Disconnected, Rejected):  # it stays in client.error
                client.update(dt)
        self._clients = [client for client in self._clients if client._transport is not None]

    def _has_been_heard(self, client: Client, sampled: tuple[Mirror, int] | None) -> bool:
        session = self._connections[client].session
        if client.reconnecting and self.link(client).loss == 1:
            return True  # there is nothing to wait for
        if not client.ready or self.server._lobby._sessions.get(session.key) is not session:
            return False  # it has yet to learn that it is in, or out
        if not session.is_seated:
            return False
        if len(client._guest.calls.replies) > len(session.held_calls) or client._guest.loading:
            return False
        if len(client._guest.queries.awaited) > self.server._desk.under_way(session):
            return False
        shown = client._guest.map
        if session.ground and shown and session.ground.messages != shown._surveyor.messages:
            return False
        mirror, last_input = sampled or (None, 0)
        if mirror is None or mirror is not client._guest.map:
            return True
        return mirror._replica.last_echoed_input() >= last_input

    def _run(self, condition: Callable[[], object], what: str, end: float | None = None) -> None:
        end = self._clock.now + _PATIENCE if end is None else end
        while not condition():
            if self._clock.now >= end - 1e-9:
                raise TimeoutError(f"The simulation waited in vain for {what}.")
            self.step()


def _has_landed(client: Client) -> bool:
    if not client.ready:
        return False
    return client.avatar is None or client.map.cell_at(client.avatar).state is CellState.ACTIVE
