"""The part of `Game` that declares maps and what they are made of."""

import logging
import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from types import MappingProxyType

from worldkeep import levels as level_files
from worldkeep.errors import DeclarationError
from worldkeep.game.builtins import Position
from worldkeep.game.checks import add_unique, distinct, require, require_seconds
from worldkeep.game.features import Experience, Feature
from worldkeep.game.ground import (
    FileSource,
    Layer,
    LayerState,
    LevelDesign,
    Streaming,
    Tile,
)
from worldkeep.game.looks import Colour, checked_colour
from worldkeep.game.maps import Box, MapDesign, Point
from worldkeep.game.names import check_name
from worldkeep.game.renames import Renamed, Renames
from worldkeep.game.rules import Rules
from worldkeep.limits import LARGEST_CELL, LARGEST_LEVEL, MOST_TILE_KINDS

FilePath = str | os.PathLike[str]
log = logging.getLogger("worldkeep.levels")


class Places(Rules):
    def __init__(self) -> None:
        super().__init__()
        self._maps: dict[str, MapDesign] = {}
        self._tiles: dict[str, Tile] = {}
        self._levels: dict[str, LevelDesign] = {}
        self._layers: dict[str, Layer] = {}
        self._renames = Renames()

    @property
    def tiles(self) -> Mapping[str, Tile]:
        return MappingProxyType(self._tiles)

    @property
    def layers(self) -> Mapping[str, Layer]:
        return MappingProxyType(self._layers)

    def map(
        self,
        name: str,
        *,
        start: Point | None = None,
        starts: Mapping[str, Point] | None = None,
        experience: Experience | None = None,
        min_players: int = 0,
        manual_start: bool = False,
        start_timeout: float = 10.0,
        remember: bool = True,
        sleep_after: float | None = 10.0,
        file: FilePath | None = None,
        cell_size: float = 32.0,
        streaming: Streaming | None = None,
        unload_after: float = 10.0,
        bounds: Box | None = None,
        keep_instances: bool = True,
        keep_levels: bool = True,
        keep_layers: bool = True,
    ) -> MapDesign:
        """Declare a map. New players start on the first. `starts` names more places to arrive at.

        Its match starts by `map.start_match()`, or unless `manual_start`, once it has `min_players`
        and those on their way have arrived or have had `start_timeout` seconds.

        `sleep_after` seconds after its last player has left (None: never), it is put away as
        records. Unless `remember`, it is forgotten at once instead.

        With a Tiled or LDtk `file`, or a generator, it streams in cells of `cell_size` metres, each
        of which unloads `unload_after` seconds after it was last needed. Nothing is generated
        outside `bounds`: left, bottom, right and top.
        """
        require(type(min_players) is int and min_players >= 0, "min_players", "0 or more")
        require(
            cell_size in range(4, LARGEST_CELL + 1),
            "cell_size",
            f"4 to {LARGEST_CELL} whole metres",
        )
        require(isinstance(streaming, Streaming | None), "streaming", "one of wk.Streaming")
        source = None if file is None else self._read(file, None, from_corner=False)
        design = MapDesign(
            check_name("a map", name),
            _point(start if start is not None else _start_in(source)),
            {check_name("a start", key): _point(point) for key, point in (starts or {}).items()},
            self._own_experience(experience or Experience("default", (), {}, 30.0)),
            min_players,
            manual_start,
            require_seconds(start_timeout, "start_timeout"),
            remember,
            None if sleep_after is None else require_seconds(sleep_after, "sleep_after"),
            int(cell_size),
            require_seconds(unload_after, "unload_after"),
            None if bounds is None else check_box(bounds),
            keep_instances,
            keep_levels,
            keep_layers,
            streaming,
            source,
        )
        add_unique("map", self._maps, name, design)
        return design

    def tile(self, name: str, *, solid: bool = False, colour: str | Colour | None = None) -> Tile:
        """Declare a kind of ground. `colour` is for viewers, and is given as for `look`."""
        require(len(self._tiles) < MOST_TILE_KINDS, "The kinds of tile", "65,535 at most")
        shade = None if colour is None else checked_colour(colour)
        tile = Tile(len(self._tiles) + 1, check_name("a tile", name), bool(solid), shade)
        add_unique("tile", self._tiles, name, tile)
        return tile

    def level(
        self,
        name: str,
        *,
        size: tuple[int, int] | None = None,
        file: FilePath | None = None,
        level: str | None = None,
    ) -> LevelDesign:
        """Declare a level: with `size` tiles and a `@builder`, or from a Tiled or LDtk `file`, or
        from the one `level` of it that has this name."""
        require(level is None or file is not None, "level=", "given with file=")
        source = None if file is None else self._read(file, level, from_corner=True)
        if size is None:
            _, _, right, top = (0, 0, 0, 0) if source is None else _tiles_box(source)
            size = (int(right), int(top))
        is_size = isinstance(size, tuple | list) and len(size) == 2
        require(
            is_size and all(one in range(LARGEST_LEVEL + 1) for one in size),
            "A level's size",
            f"(width, height), each 0 to {LARGEST_LEVEL:,} whole metres",
        )
        design = LevelDesign(check_name("a level", name), (int(size[0]), int(size[1])), source)
        add_unique("level", self._levels, name, design)
        return design

    def layer(
        self,
        name: str,
        *,
        start: LayerState = LayerState.ACTIVATED,
        saved: bool = True,
        client_only: bool = False,
    ) -> Layer:
        """Declare a data layer. Unless `saved`, each map has it at `start` whenever it wakes.
        One that is `client_only` exists on clients alone, and each sets it for itself."""
        require(isinstance(start, LayerState), "start", "one of wk.LayerState")
        layer = Layer(distinct("layer", name, self._layers), start, saved, client_only)
        add_unique("layer", self._layers, name, layer)
        return layer

    def rename(self, what: Renamed, old: str, new: str, *, within: str = "") -> None:
        """Say that something had another name when saves were made. Keep the line for good.

        `within` is the component of a field, or the map or level of a key, by its present name.
        """
        require(all(isinstance(one, str) and one for one in (old, new)), "A name", "text")
        self._renames.add(what, old, new, within)

    def _read(self, path: FilePath, only: str | None, from_corner: bool) -> FileSource:
        file = level_files.read(path)
        for warning in file.warnings:
            log.warning("%s", warning)
        if not file.levels:
            raise DeclarationError(f"{file.path} has no level. Add one in the editor.")
        chosen = tuple(level for level in file.levels if only in (None, level.name))
        if not chosen:
            names = ", ".join(repr(level.name) for level in file.levels)
            raise DeclarationError(f"{file.path} has no level {only!r}. It has {names}.")
        tiles = [0]
        for kind in file.tile_types:
            # What the game has declared under that name wins, so it can make a tile solid.
            known = self._tiles.get(kind.name)
            tiles.append(known or self.tile(kind.name, solid=kind.solid, colour=kind.colour))
        x, y = min(level.x for level in chosen), min(level.y for level in chosen)
        return FileSource(file, chosen, *((-x, -y) if from_corner else (0, 0)), tuple(tiles))

    def _own_feature(self, feature: Feature) -> Feature:
        if not isinstance(feature, Feature) or feature._game is not self:
            raise DeclarationError(f"{feature!r:.80} is not from this game's game.feature().")
        return feature

    def _own_experience(self, experience: Experience) -> Experience:
        require(isinstance(experience, Experience), "An experience", "from game.experience()")
        for feature in experience.features:
            self._own_feature(feature)
        return experience

    def _own_level(self, level: LevelDesign | str) -> LevelDesign:
        found = self._levels.get(level if isinstance(level, str) else getattr(level, "name", ""))
        if found is None or not (found is level or isinstance(level, str)):
            raise TypeError(
                f"{level!r:.80} is no level of this game. Declare it with game.level()."
            )
        return found

    def _own_layer(self, layer: Layer | str) -> Layer:
        found = self._layers.get(layer if isinstance(layer, str) else getattr(layer, "name", ""))
        if found is None:
            raise TypeError(
                f"{layer!r:.80} is no layer of this game. Declare it with game.layer()."
            )
        return found


def box_of(source: FileSource) -> Box:
    """Around its tiles, and its objects, which may lie outside them."""
    left, bottom, right, top = _tiles_box(source)
    for level in source.levels:
        for one in level.objects:
            x, y = math.floor(source.x + level.x + one.x), math.floor(source.y + level.y + one.y)
            left, bottom, right, top = (
                min(left, x),
                min(bottom, y),
                max(right, x + 1),
                max(top, y + 1),
            )
    return left, bottom, right, top


def _tiles_box(source: FileSource) -> Box:
    levels = source.levels
    return (
        source.x + min(level.x for level in levels),
        source.y + min(level.y for level in levels),
        source.x + max(level.x + level.width for level in levels),
        source.y + max(level.y + level.height for level in levels),
    )


def check_box(box: Box) -> Box:
    given = list(box) if isinstance(box, Iterable) else []
    numbers = [float(one) if isinstance(one, Real) else math.nan for one in given]
    if len(numbers) != 4 or not (numbers[0] < numbers[2] and numbers[1] < numbers[3]):
        raise ValueError(f"An area is (left, bottom, right, top) in metres, not {box!r:.80}.")
    return numbers[0], numbers[1], numbers[2], numbers[3]


def _start_in(source: FileSource | None) -> Point:
    """An object that is called so, or else the open tile nearest to the first level's middle."""
    if source is None:
        return 0.0, 0.0
    for level in source.levels:
        for one in level.objects:
            words = {
                word.lower().replace("_", "").replace("-", "") for word in (one.kind, one.name)
            }
            if words & {"start", "player", "playerstart", "spawn"}:
                return level.x + one.x, level.y + one.y
    level = source.levels[0]
    middle = (level.width / 2, level.height / 2)
    is_open = [False, *(not kind.solid for kind in source.file.tile_types)]
    blocks = sorted(level.blocks, key=lambda block: math.dist((block.x, block.y), middle))[:4]
    spots = [
        (block.x + x + 0.5, block.y + y + 0.5)
        for block in blocks
        for y, row in enumerate(block.tiles.tolist())
        for x, number in enumerate(row)
        if is_open[number]
    ]
    if not spots:  # it has only walls, so the open ground is where it has no tile
        walls = {
            (block.x + x + 0.5, block.y + y + 0.5)
            for block in blocks
            for y, x in zip(*(axis.tolist() for axis in block.tiles.nonzero()), strict=True)
        }
        centre = (level.width // 2 + 0.5, level.height // 2 + 0.5)
        around = {(x + dx, y + dy) for x, y in walls for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        spots = sorted((around | {centre}) - walls) if walls else []
    x, y = min(spots, key=lambda spot: math.dist(spot, middle), default=middle)
    return level.x + x, level.y + y


def _point(point: Point) -> Point:
    require(isinstance(point, Iterable), "A start", "a point, as in (x, y)")
    position = Position(*point)
    return position.x, position.y
