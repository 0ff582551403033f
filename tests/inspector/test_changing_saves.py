from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.museum import (
    HAT,
    ODD_NAME,
    Door,
    Exhibit,
    Mood,
    Purse,
    contents,
    game,
    placed,
)


def test_an_edit_reaches_the_game_and_keeps_a_copy(saves, ids):
    before = contents("world.db")
    values = ["title=12 = x", "mood=CROSS", "guard=null", "kind=hat", 'visits={"x": [1, null]}']

    result = saves("edit", "world.db", "--player", "ada", "Purse.gold=900", "--json").json
    saves("edit", "world.db", "--entity", ids["exhibit"], *(f"Exhibit.{one}" for one in values))
    saves("edit", "world.db", "--entity", ids["door"], "Door.open=false", "Door.knocks=9")

    assert result["changes"] == [{"id": ids["avatar"], "what": "Purse.gold", "old": 5, "new": 900}]
    assert contents(result["copy"]) == before
    assert len(list(Path().glob("world.before-edit-*.db"))) == 3
    assert contents("world.db")[1][1:] == before[1][1:]
    with Sim(game, save="world.db") as sim:
        assert sim.join("ada").avatar[Purse].gold == 900
        assert placed(sim, "door")[Door] == Door(open=False, knocks=9)
        exhibit = sim.server.map("hall").get(int(ids["exhibit"]))[Exhibit]
        assert (exhibit.title, exhibit.mood, exhibit.guard) == ("12 = x", Mood.CROSS, None)
        assert (exhibit.kind, exhibit.visits) == (HAT, {"x": (1, None)})


def test_a_field_that_followed_the_design_can_be_set(saves, ids):
    with Sim(game, save="world.db") as sim:
        sim.join("ada")
        placed(sim, "door")[Door].open = False
    saves("edit", "world.db", "--entity", ids["door"], "Door.open=true")

    with Sim(game, save="world.db") as sim:
        sim.join("ada")
        assert placed(sim, "door")[Door].open


def test_a_player_can_be_moved(saves):
    assert saves("edit", "world.db", "--player", "ada", "Position.x=900").code == 0

    with Sim(game, save="world.db") as sim:
        assert sim.join("ada").avatar[wk.Position].x == 900


@pytest.mark.parametrize(
    ("entity", "assignment", "words"),
    [
        ("door", "Door.knocks=256", "0 to 255"),
        ("door", "Door.knocks=1.5", "whole number"),
        ("door", "Door.knocks=true", "whole number"),
        ("door", "Door.open=1", "true or false"),
        ("door", "Door.shut=1", "'open', 'knocks'"),
        ("door", "Purse.gold=1", "has no Purse"),
        ("door", "open", "Component.field=value"),
        ("vase", "Position.x=1", "has no wk.Position"),
        ("exhibit", "Exhibit.mood=GLAD", "'CALM', 'CROSS'"),
        ("exhibit", "Exhibit.shine=2", "0 to 1"),
        ("exhibit", "Exhibit.blob=xyz", "hexadecimal"),
        ("exhibit", "Exhibit.kind=sword", "'gem'"),
        ("exhibit", "Exhibit.visits=3", "JSON list"),
        ("exhibit", "Exhibit.guard=12", "does not have"),
        ("exhibit", "Position.x=nan", "cannot hold"),
        ("gem", "Item.count=0", "count is 0"),
        ("gem", "Item.container=null", "no place"),
        ("gem", "Item.container={exhibit}", "its holder"),
        ("bag", "Item.container={gem}", "inside itself"),
        ("spare", "Item.slot=head", "shares the slot"),
    ],
)
def test_a_bad_edit_changes_nothing(saves, ids, entity, assignment, words):
    before = contents("world.db")
    good = ["Door.knocks=3"] if entity == "door" else []

    result = saves("edit", "world.db", "--entity", ids[entity], *good, assignment.format(**ids))

    assert result.code == 1 and words in result.err
    assert contents("world.db") == before
    assert [path.name for path in Path().iterdir()] == ["world.db"]


def test_slots_are_copied_and_deleted(saves):
    first = contents("world.db")[1][2]

    assert "--replace" in saves("copy-slot", "world.db", "first", ODD_NAME).err
    assert "printable" in saves("copy-slot", "world.db", "first", "a\nb").err
    assert saves("copy-slot", "world.db", "first", ODD_NAME, "--replace").code == 0
    assert saves("delete-slot", "world.db", "first").code == 0

    slots, (_, copied) = contents("world.db")
    assert ([slot.name for slot in slots], copied) == ([ODD_NAME], first)
    assert "no slot 'first'" in saves("delete-slot", "world.db", "first").err
