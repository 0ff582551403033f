"""The part of `Server` that concerns its operator."""

from typing import TYPE_CHECKING

from worldkeep.game.names import NAME_RULE, is_name
from worldkeep.hosting.status import Status, TickTimes
from worldkeep.lifecycle.bans import Ban
from worldkeep.lifecycle.lobby import Lobby
from worldkeep.limits import LONGEST_REASON
from worldkeep.save.controls import ServerSaves
from worldkeep.world.player import Player

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

    from worldkeep.hosting.metrics import Metrics

DEFAULT_METRICS_PORT = 9777


class ServerControls(ServerSaves):
    _lobby: Lobby
    _tick_times: TickTimes
    _metrics: "Metrics | None" = None

    def kick(self, player: Player | str, reason: str = "") -> None:
        """Disconnect a player, given as such or by name, who is told `reason`.

        They leave in the next tick, and their client does not reconnect by itself. Raises KeyError
        if nobody of that name is playing or joining.
        """
        self._require_open()
        name = _name_of(player)
        if not self._lobby.dismiss(name, _with_reason("you were kicked", reason)):
            raise KeyError(f"Nobody named {name!r} is playing. See server.players.")

    def ban(self, player: Player | str, reason: str = "", *, aliases: bool = False) -> None:
        """Kick a name if it is here, and refuse it until `unban`. It need never have joined.

        `aliases` also bans every other name that joins with the same secret, which all clients of
        one user on one machine share. A save keeps bans, and loading a slot leaves them alone.
        """
        self._require_open()
        goodbye, name = _with_reason("you were banned", reason), _name_of(player)
        identity = self._lobby.identity_of(name) if aliases else None
        self._record_ban(name, reason, identity, goodbye)
        self._lobby.dismiss_aliases(name, identity, goodbye)

    def unban(self, name: str) -> None:
        """Lift a ban. Raises KeyError if there is none on this name."""
        self._require_open()
        self._lobby.bans.lift(_name_of(name))

    @property
    def bans(self) -> list[Ban]:
        """The bans in force, oldest first."""
        return self._lobby.bans.listed()

    @property
    def status(self) -> Status:
        """Players, entities and tick times, as of now. `print(server.status)` gives one line."""
        players, maps = self._lobby.players.values(), self._realm.maps
        return Status(
            players=len(players),
            offline=sum(not player.online for player in players),
            maps=len(maps),
            entities=sum(map._world.count() for map in maps),
            tick_seconds=self._tick_times.median,
            longest_tick_seconds=self._tick_times.longest,
            save_is_failing=self.save_error is not None,
        )

    def serve_metrics(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_METRICS_PORT,
        *,
        registry: "CollectorRegistry | None" = None,
    ) -> str:
        """Serve Prometheus metrics over HTTP until the server closes, and return their URL.

        Port 0 takes any free port. With a `registry` of prometheus-client, the game's own metrics
        in it are served too. Raises OSError if it cannot listen.
        """
        from worldkeep.hosting.metrics import Metrics  # most servers never need the library

        self._require_open()
        if self._metrics is not None:
            raise RuntimeError(f"This server's metrics are at {self._metrics.url} already.")
        if not isinstance(host, str) or not host.strip():
            raise ValueError(f'{host!r:.80} is no host. Use "127.0.0.1", or "0.0.0.0" for all.')
        if type(port) is not int or not 0 <= port <= 65535:
            raise ValueError(f"Port {port!r:.80} is out of range. Use 1 to 65535, or 0 for any.")
        self._metrics = Metrics(host, port, registry)
        self._metrics.show(self.status, self._realm.meter.counts)
        return self._metrics.url

    def _record_ban(self, name: str, reason: str, identity: str | None, goodbye: str) -> None:
        self._lobby.bans.add(name, reason, identity)

    def _count_tick(self, seconds: float) -> None:
        meter = self._realm.meter
        meter.counts["game_errors"] += len(self._realm.errors)
        self._tick_times.add(seconds)
        if self._metrics is not None:
            self._metrics.count_tick(seconds, meter.seconds)
            if self._realm.age % self._realm.game.tick_rate == 0:
                self._metrics.show(self.status, meter.counts)

    def _stop_metrics(self) -> None:
        metrics, self._metrics = self._metrics, None
        if metrics is not None:
            metrics.close()

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError("This server is closed. Make a new one.")


def _name_of(player: Player | str) -> str:
    name = player.name if isinstance(player, Player) else player
    if not isinstance(name, str):
        raise TypeError(f"Give a wk.Player or a name, not {player!r:.80}.")
    if not is_name(name):
        raise ValueError(f"{name!r:.80} cannot name a player. Use {NAME_RULE}.")
    return name


def _with_reason(what: str, reason: str) -> str:
    if not isinstance(reason, str):
        raise TypeError(f"A reason is text, not {reason!r:.80}.")
    if len(reason) > LONGEST_REASON:
        raise ValueError(f"A reason has at most {LONGEST_REASON:,} characters. Shorten it.")
    return f"{what} ({reason})" if reason else what
