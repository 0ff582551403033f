"""Who is let in, and what the others are told."""

import enum
from collections.abc import Mapping
from typing import Annotated

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support import wires
from support.events import game_events
from support.village import RIGHT, Hit, body, converge, kinds, start, village


def test_a_client_of_another_game_is_refused_with_both_names():
    sim, _ = start()

    with pytest.raises(wk.Rejected, match=r"'village'.*'city'"):
        sim.connect(wk.Client(village("city"), "ada"))
    assert sim.server.players == []


def test_a_client_of_other_declarations_is_refused_with_what_differs():
    def version(kind, **settings):
        game = village(**settings)

        @game.component
        class Mana(wk.Component):
            left: kind

        return game

    ours = version(wk.u8, tick_rate=20)
    ours.item("wand")
    sim, _ = start(version(wk.u16))

    with pytest.raises(wk.Rejected) as refusal:
        sim.connect(wk.Client(ours, "ada"))

    assert [line.strip() for line in str(refusal.value).splitlines()[1:]] == [
        "setting tick_rate is 30 on the server and 20 on the client",
        "component Mana: fields is (left: u16) on the server and (left: u8) on the client",
        "item wand is only on the client",
    ]


def test_the_order_of_declarations_does_not_matter():
    class Hunger(wk.Component):
        level: wk.u8

    class Title(wk.Component):
        text: str

    def declaring(*components):
        game = wk.Game("ordered")
        for component in components:
            game.component(component)
        game.avatar(Hunger(3), Title("sir"))
        game.map("hall")
        return game

    ada = Sim(declaring(Hunger, Title)).connect(wk.Client(declaring(Title, Hunger), "ada"))

    assert (ada.avatar[Hunger], ada.avatar[Title]) == (Hunger(3), Title("sir"))


def test_a_client_that_brings_no_game_is_sent_the_layouts():
    game = village()

    class Mood(enum.Enum):
        CALM = "calm"
        ANGRY = "angry"

    @game.component
    class Mind(wk.Component):
        mood: Mood
        fear: Annotated[float, wk.Quantized(0, 1, step=0.5)]
        grudges: Mapping[str, tuple[wk.u8, wk.Entity | None]]

    sim, _ = start(game)
    ada = sim.connect(wk.Client(None, "ada"))
    avatar = body(sim, ada)
    avatar.add(Mind(Mood.ANGRY, 0.6, {"self": (3, avatar)}))
    avatar.emit(Hit(4))
    shield = avatar.inventory.add(*kinds(sim, "sword"))
    sim.settle()
    reply = ada.call("earn", gold=5)
    ada.equip(shield)
    converge(sim, ada)

    mind = ada.avatar[ada.game.components["Mind"]]
    assert (mind.mood.name, mind.fear, mind.grudges) == ("ANGRY", 0.5, {"self": (3, avatar)})
    assert game_events(ada)[0] == ada.game.events["Hit"](4)
    assert reply.result() == 35
    assert ada.avatar.equipment[RIGHT].kind is ada.game.items["sword"]


def test_the_games_own_hook_can_refuse():
    game = village()

    @game.on(wk.PlayerJoining)
    def guard(joining):
        if joining.options.get("ticket") != 7:
            raise wk.Rejected("no ticket")

    sim, _ = start(game)
    ada = sim.join("ada", options={"ticket": 7})

    with pytest.raises(wk.Rejected, match="no ticket"):
        sim.join("ada")
    converge(sim, ada)


@pytest.mark.parametrize(
    ("hello", "reason"),
    [
        (wires.hello("ada"), "belongs to somebody else"),
        (wires.hello("eve", protocol=999), "protocol"),
        (wires.hello("eve", secret=b"short"), "secret"),
        (wires.hello("eve\x1b[2J"), "printable"),
        (wires.hello("eve", options="[]"), "JSON object"),
        (wires.hello("eve", options="[" * 50_000), "JSON object"),
    ],
    ids=range(6),
)
def test_a_bad_hello_is_refused_and_disturbs_nobody(hello, reason):
    sim, _ = start()
    ada = wires.join_as_real_player(sim, "ada")
    eve = sim.connect(wk.Client(None, "eve"), wait=False)
    wires.Tap(sim, eve).up.stream.rewrite = lambda _: hello
    converge(sim, ada)

    assert isinstance(eve.error, wk.Rejected) and reason in str(eve.error)
    assert [player.name for player in sim.server.players] == ["ada"]


@pytest.mark.parametrize("name", ["", " ada", "a\nb", "a" * 65, None])
def test_a_bad_name_is_refused_before_connecting(name):
    with pytest.raises(ValueError, match="cannot name a player"):
        wk.Client(None, name)
