"""The game that histories play, in several editions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import worldkeep as wk

TICK_RATE = 10
VIEW_RADIUS = 7.0
CELL_SIZE = 32
TIMEOUT, GRACE = 1.5, 3.0  # seconds
SLEEP_AFTER = 0.6

Place = tuple[str, str | None]  # a map's name and copy
WOOD: Place = ("wood", None)
CAVE: Place = ("cave", "a")  # the one that gets closed
HALL: Place = ("hall", None)  # it does not stream
ARENA: Place = ("arena", None)  # it is not remembered
PLACES = (WOOD, CAVE, HALL, ARENA)


class Tag(wk.Component):
    """Its number in the model, or 0 while no action has touched it."""

    number: wk.u32 = 0


class Wear(wk.Component):
    dents: wk.u16 = 0
    words: str = ""


class Scars(wk.Component):
    """What `Wear` is called in the later editions, which count in halves."""

    halves: wk.u32 = 0
    words: str = ""


class Luck(wk.Component):
    points: wk.u8 = 0


class Link(wk.Component):
    to: wk.Entity | None = None


class Stamina(wk.Component):
    points: wk.u8 = 0


class Diary(wk.Component):
    text: str = ""


class Code(wk.Component):
    text: str = ""


class Stamp(wk.Component):
    """Which version of the model this world is. It goes back with a crash or a load."""

    version: wk.u32 = 0


class Season(wk.Component):
    number: wk.u32 = 0


class Letter(wk.Event):
    number: wk.u32


@dataclass(frozen=True)
class Edition:
    later: bool = False  # it renames and migrates a component; there is no way back
    lean: bool = False  # it lacks a component and a kind of item

    @property
    def wear(self) -> type[Wear] | type[Scars]:
        return Scars if self.later else Wear

    def worn(self, dents: int, words: str) -> wk.Component:
        return Scars(2 * dents, words) if self.later else Wear(dents, words)

    def wear_of(self, entity: wk.Entity) -> tuple[float, str]:
        if self.later:
            return entity[Scars].halves / 2, entity[Scars].words
        return entity[Wear].dents, entity[Wear].words


@dataclass(frozen=True)
class Declared:
    game: wk.Game
    edition: Edition
    features: Mapping[str, wk.Feature]
    hut: wk.LevelDesign
    night: wk.Layer
    basics: tuple[wk.Component, ...]  # what everything that the model follows has


def declare(edition: Edition, bytes_per_second: int | None) -> Declared:
    game = wk.Game(
        "chaos",
        tick_rate=TICK_RATE,
        view_radius=VIEW_RADIUS,
        reach=VIEW_RADIUS,
        bytes_per_second=bytes_per_second,
        reconnect_grace=GRACE,
        load_timeout=5.0,
    )
    basics = _declare_components(game, edition)
    game.item("gem", *basics, slots=[wk.Slot.RIGHT_HAND, wk.Slot.HIP])
    game.item("bag", *basics, wk.Inventory(), slots=[wk.Slot.BACK])
    game.item("coin", stack=5)
    if not edition.lean:
        game.item("relic", *basics)
    for declare_role in (game.avatar, game.player_state, game.controller):
        declare_role(*basics, wk.Inventory())
    game.server_state(Stamp(), Season())

    footing = game.feature("footing")
    combat = game.feature("combat", requires=[footing])
    combat.adds_to_avatar(Stamina())
    fight = game.experience("fight", features=[combat])
    grass, night = game.tile("grass"), game.layer("night")
    game.tile("wall", solid=True)
    hut = game.level("hut", size=(4, 3))

    @hut.builder
    def build(level: wk.LevelDraft) -> None:
        level.tiles[:] = grass
        level.place("box", wk.Position(1, 1), wk.Inventory(), *basics)

    def grow(cell: wk.CellDraft) -> None:
        def near_the_paths() -> wk.Position:
            return wk.Position(cell.random_position().x, cell.origin[1] + 14)

        cell.tiles[:] = grass
        if cell.y == 0:
            cell.place("chest", near_the_paths(), wk.Inventory(), *basics)
            cell.place("owl", near_the_paths(), wk.Inventory(), *basics, layer=night)
            cell.place("gem", game.items["gem"], near_the_paths())
            cell.scatter("ore", 12)
        if (cell.x, cell.y) == (0, 0):
            cell.instance("hut", hut, (26.0, 17.0), turns=1)

    common: dict[str, Any] = {"start": (24.0, 16.0), "sleep_after": SLEEP_AFTER}
    for name, experience in (("wood", None), ("cave", fight)):
        design = game.map(
            name, experience=experience, cell_size=CELL_SIZE, unload_after=0.3, **common
        )
        design.generator()(grow)
    game.map("hall", **common).portal((20.0, 16.0), to="wood")
    game.map("arena", experience=fight, remember=False, **common)
    return Declared(game, edition, {"footing": footing, "combat": combat}, hut, night, basics)


def _declare_components(game: wk.Game, edition: Edition) -> tuple[wk.Component, ...]:
    for public in (Tag, Link, Stamina, Season):
        game.component(public)
    game.component(visible_to=wk.OWNER)(Diary)
    game.component(visible_to=wk.SERVER)(Code)
    game.component(visible_to=wk.SERVER)(Stamp)
    game.event(Letter)
    if edition.later:
        game.component(version=2)(Scars)
        game.rename("component", "Wear", "Scars")
        game.migration(Scars, to_version=2)(
            lambda old: {"halves": 2 * old["dents"], "words": old["words"]}
        )
    else:
        game.component(Wear)
    basics = (Tag(), edition.wear(), Link(), Diary(), Code())
    return basics if edition.lean else (*basics, game.component(Luck)())
