"""The files of Tiled and LDtk."""

import json

from worldkeep import levels
from worldkeep.errors import LevelFileError

from support import level_files


class Levels:
    """The first byte picks one of a folder's files, and the rest replaces it."""

    def __init__(self, traffic, folder):
        self._files = [
            (folder / name, (one if isinstance(one, str) else json.dumps(one)).encode())
            for name, one in level_files.documents().items()
        ]
        for path, content in self._files:
            path.write_bytes(content)
        self.seeds = [bytes([at]) + content for at, (_, content) in enumerate(self._files)]

    def run(self, data):
        path, content = self._files[sum(data[:1]) % len(self._files)]
        path.write_bytes(data[1:])
        try:
            levels.read(path.with_name("m.tmx") if path.suffix in (".tsj", ".tj") else path)
        except LevelFileError:
            return False
        finally:
            path.write_bytes(content)
        return True
