"""A small game that uses every kind of field, and every part of the protocol and of a save."""

import enum
from collections.abc import Mapping
from typing import Annotated

import worldkeep as wk

ADMIN_SECRET = "fuzzing-secret"


class Mood(enum.Enum):
    CALM = "calm"
    CROSS = "cross"


class Stats(wk.Component):
    awake: bool = False
    level: wk.u8 = 1
    debt: wk.i64 = 0
    weight: wk.f32 = 0.5
    shine: Annotated[float, wk.Quantized(0, 1, step=0.1)] = 0.5
    mood: Mood = Mood.CALM
    friend: wk.Entity | None = None


class Diary(wk.Component):
    title: str = ""
    seal: bytes = b""
    wish: wk.ItemKind | None = None
    visits: Mapping[str, tuple[wk.u8, wk.Entity | None]]


class Purse(wk.Component):
    gold: wk.u16 = 5


class Stamina(wk.Component):
    left: wk.u8 = 9


class Aim(wk.Component):
    angle: wk.f32 = 0.0
    power: Annotated[float, wk.Quantized(0, 1, step=0.01)] = 0.5
    firing: bool = False


class Said(wk.Event):
    text: str
    about: wk.Entity | None


def say(player: wk.Player, text: str, about: wk.Entity | None, tones: tuple[Mood, ...]) -> int:
    player.state.emit(Said(text, about))
    return len(tones)


def ring(entity: wk.Entity, times: wk.u8) -> None:
    entity.add(Purse(times))


def make_game():
    game = wk.Game("fuzz", tick_rate=10, view_radius=7.0, client_profiles=True)
    for component in (Stats, Diary, Stamina):
        game.component(component)
    game.component(visible_to=wk.OWNER)(Purse)
    game.input(Aim)
    game.event(Said)
    game.command(say)
    game.timer(ring)
    coin = game.item("coin", stack=10)
    game.item("hat", Stats(), slots=[wk.Slot.HEAD])
    game.item("bag", wk.Inventory())
    game.prefab("pet", wk.Position(), Stats())
    game.avatar(wk.Inventory(), Purse(), wk.Collider(0.3))
    game.server_state(Stats())
    grass, wall = game.tile("grass"), game.tile("wall", solid=True)
    night, hut = game.layer("night"), game.level("hut", size=(2, 2))
    sport = game.feature("sport")
    sport.adds_to_avatar(Stamina())
    field = game.map("field", start=(8.0, 8.0), cell_size=16, unload_after=0.2)
    game.map("inn", experience=game.experience("games", features=[sport]), sleep_after=0.2)

    @hut.builder
    def build(level):
        level.tiles[0, 0] = wall
        level.place("lamp", wk.Position(1.5, 1.5), Stats())

    @field.generator(version=1)
    def grow(cell):
        cell.tiles[:] = grass
        if (cell.x, cell.y) == (0, 0):
            cell.place("rock", wk.Position(11, 8), Stats(), wk.Collider(0.5))
            cell.place("vase", wk.Position(6, 6))
            cell.place("owl", wk.Position(7, 6), Stats(), layer=night)
            cell.place("chest", wk.Position(7, 9), wk.Inventory()).inventory.add(coin, count=3)
            cell.scatter("ore", [(1.5, 1.5), (2.5, 1.5)])
            cell.instance("hut", hut, (4, 10))

    return game
