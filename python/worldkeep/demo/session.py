"""Which world the demo plays, and how its server opens it."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import platformdirs

import worldkeep as wk
from worldkeep.demo.game import game as town
from worldkeep.demo.level import game_in

_TIMEOUT = 60.0  # seconds; a screenshot can stall its client


def usual_save() -> Path:
    """Beside the keys by which the save knows its players."""
    home = os.environ.get("WORLDKEEP_HOME") or platformdirs.user_data_dir("worldkeep")
    return Path(home).expanduser() / "demo.save"


@dataclass(frozen=True)
class Session:
    level: str | None = None
    save: str | None = None  # by default the town has the usual one, and a level has none
    fresh: bool = False
    seed: int | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))

    def game(self) -> wk.Game:
        return town if self.level is None else game_in(Path(self.level))

    def open(self) -> tuple[wk.Server, Path | str | None, str]:
        """The server, where it saves, and what to tell the user about that."""
        game, notice = self.game(), ""
        if self.save is not None and self.save.startswith("postgres") and ":/" in self.save:
            where = "its database"  # the URL may hold a password
            server = self._start(game, self.save, "The database")
            return server, where, f"Resuming from {where}." if server.time else "A new world."
        if self.save is not None:
            return self._resume(game, Path(self.save))
        if self.level is None:
            usual_save().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                return self._resume(game, usual_save())
            except wk.SaveError as error:  # most often, another demo has it
                notice = f"{error}\nSo this demo has a new world, which will not be saved."
        return wk.Server(game, seed=self.seed, timeout=_TIMEOUT), None, notice

    def _resume(self, game: wk.Game, path: Path) -> tuple[wk.Server, Path, str]:
        notice = f"Resuming {path}. --fresh starts again." if path.exists() else "A new world."
        if self.fresh and path.exists():
            wk.Server(game, save=path).close()  # proves that it is a save, and that nobody has it
            old = path.replace(path.with_name(f"{path.name}.old"))
            notice = f"A new world. The last one is now {old}."
        return self._start(game, str(path), str(path)), path, notice

    def _start(self, game: wk.Game, save: str, name: str) -> wk.Server:
        server = wk.Server(game, seed=self.seed, save=save, timeout=_TIMEOUT)
        if any(warning.code == "seed-ignored" for warning in server.warnings):
            server.close()
            raise SeedTaken(
                f"{name} holds a world of another seed. Add --fresh, or give another --save."
            )
        return server


class SeedTaken(Exception):
    """The save has a seed already, and it is not the one that was asked for."""
