import json
from pathlib import Path

import pytest

from worldkeep import levels

from support import level_files

SAMPLES = Path(__file__).parents[3] / "shared" / "levels"


class Folder:
    """Writes small level files, and reads them."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name, content):
        return levels.read(self.write(name, content))

    def tmx(self, body, size='width="3" height="2"', name="map.tmx"):
        """The body starts on line 3. The tileset "t" has the ids from 1."""
        return self.read(
            name,
            f'<map orientation="orthogonal" {size} tilewidth="16" tileheight="16">\n'
            f'<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"/>\n{body}</map>',
        )

    tmj = staticmethod(level_files.tmj)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def ground():
    def names_by_place(file, index=0):
        return {
            (block.x + x, block.y + y): file.tile_types[number - 1].name
            for block in file.levels[index].blocks
            for y, row in enumerate(block.tiles.tolist())
            for x, number in enumerate(row)
            if number
        }

    return names_by_place


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("../shared/levels/, with the editors' own samples, is not there")
    return SAMPLES


@pytest.fixture
def project():
    return level_files.ldtk_project()
