"""How a cluster is set up. Every host gets a copy."""

from collections.abc import Callable
from dataclasses import dataclass, field

from worldkeep.game.game import Game
from worldkeep.limits import Limits


@dataclass(frozen=True)
class Settings:
    load_game: Callable[[], Game]  # called in each process, so it must survive pickling
    save: str = field(repr=False)
    host: str = "127.0.0.1"
    map_ports: range = range(1)  # port 0 is any free one
    map_cpus: float = 0.0
    threads: int = 1
    timeout: float = 10.0
    limits: Limits | None = None
