"""The server: wires maps, connections and transports into a tick."""

import logging
import math
import os
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from types import TracebackType
from typing import Self

from worldkeep._core import Crew
from worldkeep.errors import SaveError
from worldkeep.game.checks import require_complete
from worldkeep.game.game import Game
from worldkeep.hosting.admin_desk import AdminDesk
from worldkeep.hosting.collector import sparing_old_objects
from worldkeep.hosting.interrupts import keeping_interrupts
from worldkeep.hosting.phases import run_phases
from worldkeep.hosting.status import TickTimes
from worldkeep.hosting.world import ServerWorld
from worldkeep.lifecycle.admission import Admission
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.limits import Limits, checked_limits
from worldkeep.net.address import DEFAULT_PORT
from worldkeep.net.keyring import Keyring
from worldkeep.net.link import Restart, Transport
from worldkeep.net.passwords import checked_admin_secret, checked_password
from worldkeep.net.quic import QuicListener, wait_until
from worldkeep.save import restorer
from worldkeep.save.committer import Committer
from worldkeep.save.saver import Saver, Schedule
from worldkeep.save.writers import SimulatedWriter, ThreadWriter, Writer
from worldkeep.store import Fenced, Location, Store, open_store
from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")
_MOST_THREADS = 64
_LONGEST_CATCH_UP = 0.25  # seconds; further behind than this, the game slows down instead


class Server(ServerWorld):
    """Runs a game. It does nothing between calls: drive it with `step`, `update` or `run`.

    `seed` decides the world and `map.rng`; given none, one is drawn. A client that does not answer
    for `timeout` seconds has dropped. As a context manager it closes itself. So many `threads`
    share the encoding for clients; the game's code always runs on the caller's.

    With a `save`, a path or a postgresql:// URL, it goes on from that, and commits to it every
    `commit_every` seconds. Every `autosave_every` seconds it also replaces the oldest of
    `autosaves` slots.
    """

    _first_tick = 0
    _is_simulated = False

    def __init__(
        self,
        game: Game,
        *,
        seed: int | None = None,
        password: str | None = None,
        admin_secret: str | None = None,
        timeout: float = 10.0,
        limits: Limits | None = None,
        threads: int = 1,
        save: str | os.PathLike[str] | None = None,
        commit_every: float = 1.0,
        autosave_every: float | None = 300.0,
        autosaves: int = 3,
    ) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"A server runs a wk.Game, not {game!r:.80}.")
        require_complete(game)
        if not 0 < timeout < 1e9:
            raise ValueError("timeout must be a number of seconds above 0.")
        if type(threads) is not int or not 1 <= threads <= _MOST_THREADS:
            raise ValueError(f"threads must be 1 to {_MOST_THREADS}, not {threads!r:.80}.")
        if not isinstance(seed, int | None):
            raise TypeError(f"A seed is a whole number, not {seed!r:.80}.")
        if admin_secret is None:
            admin_secret = secrets.token_hex(24)
        self._admin_secret = admin_secret = checked_admin_secret(admin_secret)
        password = checked_password(password)
        limits = checked_limits(limits)
        schedule = Schedule(commit_every, autosave_every, autosaves)
        self.game = game
        self._saver, simulated = None, self._is_simulated
        with ExitStack() as undo:
            store = None if save is None else undo.enter_context(closing(self._open(save)))
            drawn = secrets.randbits(63) if seed is None else seed
            self._realm = realm = Realm(
                self, game, drawn, self._first_tick, timeout, store, simulated, limits
            )
            realm.crew = Crew(threads)
            self._conductor = self._conduct(password, admin_secret)
            if store is not None:
                writer = SimulatedWriter((seed, realm.run)) if simulated else ThreadWriter()
                undo.callback(writer.close)
                self._saver = self._keep(store, writer, schedule)
            undo.pop_all()
        if seed not in (None, realm.seed):
            realm.warn("seed-ignored", f"{realm.vault.name} has a seed already, which is used.")
        self._lobby = self._conductor.lobby
        self._desk = AdminDesk(self, realm, self._conductor, simulated)
        self._tick_times = TickTimes(game.tick_rate)
        self._transports: list[Transport] = []
        self._listeners: list[QuicListener] = []  # those of them that have a socket
        self._address: str | None = None
        self._owed = 0.0  # seconds that update() has not yet turned into ticks
        self._stepping = self._stopping = self._closed = False

    def listen(self, host: str = "127.0.0.1", port: int = DEFAULT_PORT) -> str:
        """Accept QUIC connections, and return `address`. Port 0 takes any free port."""
        self._require_open()
        listener = QuicListener(
            self._lobby.accept,
            host,
            port,
            self._keyring(),
            self.game.tick_rate,
            self._realm.limits.joins_per_second,
        )
        self._transports.append(listener)
        self._listeners.append(listener)
        self._address = str(listener.address)
        return self._address

    @property
    def address(self) -> str:
        """`host:port#fingerprint`, which lets a client check that it reached this very server."""
        if self._address is None:
            raise RuntimeError("This server has no address until server.listen() is called.")
        return self._address

    @property
    def admin_secret(self) -> str:
        """A client that joins with it may inspect, save and load. Given none, one is drawn."""
        return self._admin_secret

    def step(self) -> None:
        """Run one tick, without blocking. If game code raised, so does this, once it is whole."""
        self._tick()
        self._raise_errors()

    def update(self, dt: float) -> None:
        """Run as many ticks as `dt` more seconds call for: for a loop that has its own pace.

        After a stall it makes up a quarter of a second at most, and the game slows instead.
        """
        if not 0 <= dt < math.inf:
            raise ValueError(f"dt is the seconds since the last update, and cannot be {dt}.")
        tick = 1 / self.game.tick_rate
        self._owed = min(self._owed + dt, tick + _LONGEST_CATCH_UP)
        while self._owed >= tick - 1e-9:
            self._owed -= tick
            self.step()

    @sparing_old_objects()
    def run(
        self, seconds: float | None = None, *, after_tick: Callable[[], object] | None = None
    ) -> None:
        """Tick in real time until `stop()`, or for so long. Errors in game code are logged.

        `after_tick` is called between ticks, as for showing `status`.
        """
        self._require_open()
        if not self._transports:
            self.listen()
        due = time.monotonic()
        end = math.inf if seconds is None else due + seconds
        try:
            with keeping_interrupts() as raise_lost_interrupt:
                while not self._stopping and not self._closed and due < end:
                    self._tick()
                    self._log_errors()
                    if after_tick is not None:
                        after_tick()
                    due += 1 / self.game.tick_rate
                    now = time.monotonic()
                    self._realm.meter.counts["late_ticks"] += now > due
                    if now > due + _LONGEST_CATCH_UP:
                        due = now - _LONGEST_CATCH_UP
                        self._tick_times.warn_if_too_slow(now)
                    wait_until(due, self._listeners)
                    raise_lost_interrupt()
        finally:
            self._stopping = False

    def stop(self) -> None:
        """Make `run` return after this tick. Safe in game code, a signal handler or any thread."""
        self._stopping = True

    def close(self, *, restarting: bool = False) -> None:
        """Disconnect everybody, release the port, and save. Raises `wk.SaveError` if that fails.

        With `restarting`, clients keep dialling this address for a server that takes over.
        """
        if self._closed:
            return
        if self._stepping:
            raise RuntimeError("A server cannot close in the middle of a tick. Use server.stop().")
        self._halt_if_unreadable()
        reason = (
            Restart("The server is restarting.") if restarting else "the server is shutting down"
        )
        with ExitStack() as afterwards:
            afterwards.callback(self._stop_metrics)
            if self._saver is not None:
                afterwards.callback(self._saver.close)
            for transport in self._transports:
                afterwards.callback(transport.close, reason)
            try:
                if self._saver is not None:
                    self._saver.finish_loading()
            finally:
                self._closed = True
            self._conductor.close(reason)
        self._raise_errors()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    # ---- The parts that a cluster's processes have others of ----

    def _open(self, save: Location) -> Store:
        return open_store(save)

    def _keyring(self) -> Keyring:
        return Keyring()

    def _conduct(self, password: str | None, admin_secret: str) -> Conductor:
        return Conductor.of(self._realm, Admission(self._realm, password, admin_secret))

    def _keep(self, store: Store, writer: Writer, schedule: Schedule) -> Saver:
        is_resuming = restorer.resume(self._realm, self._conductor)
        return Saver(Committer(self._realm, self._conductor, store, writer), schedule, is_resuming)

    # ---- A tick ----

    def _tick(self) -> None:
        self._require_open()
        if self._stepping or self._realm.journal.is_open:
            raise RuntimeError("A tick cannot start inside another, or inside server.atomic().")
        self._halt_if_unreadable()
        self._stepping, started = True, time.perf_counter()
        try:
            run_phases(self._realm, self._conductor, self._transports, self._saver, self._desk)
            self._count_tick(time.perf_counter() - started)
        finally:
            self._stepping = False
            self._halt_if_unreadable()

    def _halt_if_unreadable(self) -> None:
        """A change that a failed read cut short must never be committed, or played on from."""
        failure, reason = self._realm.vault.failure, "the server cannot read its save"
        if failure is None or self._saver is None:
            return
        if isinstance(failure, Fenced):
            reason = "another server has taken over the save"
        error = SaveError(f"The server has stopped, and its last commit stands. {failure}")
        log.critical("%s", error)
        self._closed = True
        self.game._realms.discard(self._realm)
        with ExitStack() as afterwards:
            afterwards.callback(self._log_errors)
            afterwards.callback(self._stop_metrics)
            afterwards.callback(self._saver.give_up, error)
            for transport in self._transports:
                afterwards.callback(transport.close, reason)
            self._lobby.drop_everybody(reason)
        raise error from failure

    def _raise_errors(self) -> None:
        if self._realm.errors:
            first = self._realm.errors.pop(0)
            self._log_errors()
            raise first

    def _log_errors(self) -> None:
        errors, self._realm.errors = self._realm.errors, []
        for error in errors:
            log.error("The game's code raised an exception.", exc_info=error)
