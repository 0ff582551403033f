"""One server's life under `worldkeep serve`, with or without `--reload`, or `worldkeep cluster`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import worldkeep as wk
from worldkeep.cli.failures import Exit, Failure, network_errors
from worldkeep.cli.loading import describe, load_game
from worldkeep.cli.logs import LogLevel, start_logging, status_line, working
from worldkeep.game.checks import require_complete
from worldkeep.net.address import Address
from worldkeep.world.catalog import Catalog


@dataclass(frozen=True)
class Settings:
    target: str
    host: str
    port: int
    password: str | None = field(repr=False)
    admin_secret: str | None = field(repr=False)
    save: str | None
    seed: int | None
    threads: int
    timeout: float
    limits: wk.Limits
    log_level: LogLevel
    trace: bool
    status_every: float
    metrics_host: str
    metrics_port: int | None


@dataclass(frozen=True)
class Whereabouts:
    game: str
    address: str
    metrics: str | None

    def show(self) -> None:
        print(f"Serving {self.game} at {self.address}")
        if self.metrics is not None:
            print(f"Metrics at {self.metrics}")
        print(f"Join with: worldkeep view '{self.address}'", flush=True)

    def kept_in(self, settings: Settings) -> Settings:
        """So that the next server has the same ports, even those that were asked for as 0."""
        metrics = self.metrics and self.metrics.removesuffix("/metrics").rpartition(":")[2]
        port = Address.parse(self.address).port
        return replace(settings, port=port, metrics_port=int(metrics) if metrics else None)


def prepare(target: str, log_level: LogLevel, trace: bool) -> wk.Game:
    """Load the game, and find what is wrong with its declarations without opening anything."""
    game = load_game(target)
    start_logging(log_level, trace)
    with faults_of(target):
        require_complete(game)
        game._check_renames()
        Catalog(game)
    return game


@contextmanager
def listening(game: wk.Game, settings: Settings) -> Iterator[tuple[wk.Server, Whereabouts]]:
    with faults_of(settings.target), working("Opening the world"):
        server = wk.Server(
            game,
            seed=settings.seed,
            password=settings.password,
            admin_secret=settings.admin_secret,
            threads=settings.threads,
            timeout=settings.timeout,
            limits=settings.limits,
            save=settings.save,
        )
    try:
        with _binding():
            port = settings.metrics_port
            url = None if port is None else server.serve_metrics(settings.metrics_host, port)
        yield server, Whereabouts(game.name, listen(server, settings.host, settings.port), url)
    finally:
        close(server, settings.target)


def listen(server: wk.Server, host: str, port: int) -> str:
    with _binding():
        return server.listen(host, port)


@contextmanager
def _binding() -> Iterator[None]:
    try:
        with network_errors():
            yield
    except ValueError as error:
        raise Failure(str(error), Exit.USAGE) from error


def run(server: wk.Server, status_every: float, is_over: Callable[[], bool]) -> None:
    with status_line(server, status_every) as show_status:

        def after_tick() -> None:
            show_status()
            if is_over():
                server.stop()

        server.run(after_tick=after_tick)


def close(server: wk.Server, target: str, *, restarting: bool = False) -> None:
    try:
        with working("Closing the world"):
            server.close(restarting=restarting)
    except wk.SaveError:
        raise
    except Exception as error:  # from the game's hooks, which do not keep the world from its save
        if not server._closed:
            raise
        raise GameFailed(f"As {target} closed: {describe(error)}") from error


class GameFailed(Failure):
    """The server has closed and saved all the same."""


@contextmanager
def faults_of(target: str) -> Iterator[None]:
    try:
        yield
    except wk.DeclarationError as error:
        raise Failure(f"Cannot serve {target}: {describe(error)}", Exit.USAGE) from error
