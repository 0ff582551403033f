"""One server's life under `worldkeep serve`, with or without `--reload`."""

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


def prepare(settings: Settings) -> wk.Game:
    """Load the game, and find what is wrong with its declarations without opening anything."""
    game = load_game(settings.target)
    start_logging(settings.log_level, settings.trace)
    with _faults_of(settings.target):
        require_complete(game)
        game._check_renames()
        Catalog(game)
    return game


@contextmanager
def listening(game: wk.Game, settings: Settings) -> Iterator[tuple[wk.Server, Whereabouts]]:
    with _faults_of(settings.target), working("Opening the world"):
        server = wk.Server(
            game,
            seed=settings.seed,
            password=settings.password,
            admin_secret=settings.admin_secret,
            threads=settings.threads,
            save=settings.save,
        )
    try:
        try:
            with network_errors():
                port = settings.metrics_port
                url = None if port is None else server.serve_metrics(settings.metrics_host, port)
                address = server.listen(settings.host, settings.port)
        except ValueError as error:
            raise Failure(str(error), Exit.USAGE) from error
        yield server, Whereabouts(game.name, address, url)
    finally:
        close(server, settings)


def run(server: wk.Server, settings: Settings, is_over: Callable[[], bool]) -> None:
    with status_line(server, settings.status_every) as show_status:

        def after_tick() -> None:
            show_status()
            if is_over():
                server.stop()

        server.run(after_tick=after_tick)


def close(server: wk.Server, settings: Settings, *, restarting: bool = False) -> None:
    try:
        with working("Closing the world"):
            server.close(restarting=restarting)
    except wk.SaveError:
        raise
    except Exception as error:  # from the game's hooks, which do not keep the world from its save
        if not server._closed:
            raise
        raise GameFailed(f"As {settings.target} closed: {describe(error)}") from error


class GameFailed(Failure):
    """The server has closed and saved all the same."""


@contextmanager
def _faults_of(target: str) -> Iterator[None]:
    try:
        yield
    except wk.DeclarationError as error:
        raise Failure(f"Cannot serve {target}: {describe(error)}", Exit.USAGE) from error
