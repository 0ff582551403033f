import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from worldkeep.testing import Sim

from support.museum import ODD_NAME, ODD_TEXT, Door, alter, contents, game, placed

READERS = [
    ("list",),
    ("show",),
    ("show", "--all"),
    ("diff", "--from", "first"),
    ("verify",),
    ("backup", "copy.db"),
    ("export", "copy.json"),
]
WRITERS = [
    ("edit", "--player", "ada", "Purse.gold=1"),
    ("copy-slot", "first", "second"),
    ("delete-slot", "first"),
]


def test_list_gives_the_slots_newest_first(saves):
    slots = saves("list", "world.db", "--json").json

    assert [slot["name"] for slot in slots] == [ODD_NAME, "first"]
    assert slots[1]["metadata"] == {"chapter": ODD_TEXT}
    assert saves("list", "world.db").out.splitlines()[1].startswith(ODD_NAME)


def test_show_summarises_a_world(saves):
    summary = saves("show", "world.db", "--json").json

    assert (summary["game"], summary["seed"]) == ("museum", str(2**62 + 1))
    assert [(map["name"], map["cells"]) for map in summary["maps"]] == [("hall", 1)]
    assert summary["players"] == [
        {"name": ODD_NAME, "map": "hall", "records": 3},
        {"name": "ada", "map": "hall", "records": 7},
    ]


def test_show_reads_every_kind_of_field(saves, ids):
    [exhibit] = saves("show", "world.db", "--component", "Exhibit", "--json").json

    assert (exhibit["id"], exhibit["where"]) == (ids["exhibit"], "cell hall/0,0")
    assert exhibit["components"]["Exhibit"] == {
        "title": ODD_TEXT,
        "mood": "CALM",
        "marks": 3,
        "worth": str(2**64 - 1),
        "weight": 0.1,
        "age": "inf",
        "shine": 0.5,
        "blob": "00ff",
        "guard": ids["door"],
        "visits": [["é", [str(-(2**60)), ids["avatar"]]]],
        "kind": "gem",
    }


def test_show_picks_by_slot_entity_player_and_map(saves, ids):
    def shown(*options):
        return {one["id"]: one for one in saves("show", "world.db", "--json", *options).json}

    door = shown("--slot", "first", "--entity", ids["door"])[ids["door"]]
    assert (door["key"], door["components"]) == ("door", {"Door": {"knocks": 1}})
    items = shown("--player", "ada", "--component", "Item")
    assert set(items) == {ids[name] for name in ("gem", "bag", "hat", "spare")}
    assert items[ids["hat"]]["components"]["wk.Item"]["slot"] == "head"
    assert shown("--map", "hall")[ids["vase"]]["form"] == "gone"
    assert ids["hat"] not in shown("--map", "hall")


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--slot", "x", "'first'"),
        ("--map", "x", "'hall'"),
        ("--player", "x", "'ada'"),
        ("--component", "x", "'Door'"),
        ("--entity", "7", "as designed"),
    ],
)
def test_an_unknown_name_is_answered_with_the_known_ones(saves, option, value, words):
    result = saves("show", "world.db", option, value)
    assert result.code == 1 and words in result.err


def test_diff_names_each_changed_value(saves, ids):
    lines = saves("diff", "world.db", "--from", "first", "--to", ODD_NAME, "--json").json
    changes = {(one["id"], one["change"], one["what"]): one["new"] for one in lines if one["id"]}

    assert changes == {
        (ids["door"], "changed", "Door.open"): True,
        (ids["vase"], "added", ""): {"home": "cell hall/0,0", "form": "gone"},
    }
    assert (
        'home: "cell hall/0,0" -> "player ada"' in saves("diff", "world.db", "--from", "first").out
    )
    assert saves("diff", "world.db").code == 2


def test_a_backup_is_the_same_save_and_replaces_nothing(saves):
    assert saves("backup", "world.db", "copy.db").code == 0

    assert contents("copy.db") == contents("world.db")
    assert saves("diff", "world.db", "copy.db").out == "No differences.\n"
    assert "already exists" in saves("backup", "world.db", "copy.db").err


def test_text_stays_text(saves, ids):
    printed = [saves(command, "world.db", *rest).out for command, *rest in READERS]
    printed.append(saves("edit", "world.db", "--entity", ids["exhibit"], "Exhibit.title=\x9b").out)
    printed.append(saves("show", "world.db", "--player", ODD_TEXT).err)
    printed.append(Path("copy.json").read_text("utf-8"))

    assert "".join(printed).replace("\n", "").isprintable()
    assert "[bold]é" in printed[2] and ODD_NAME in printed[1]


def test_beside_a_server_reading_works_and_writing_is_refused(saves):
    with Sim(game, save="world.db") as sim:
        sim.join("ada")
        placed(sim, "door")[Door].knocks = 77
        sim.run_until(sim.server.save().done)
        before = contents("world.db")

        for command, *rest in READERS:
            assert saves(command, "world.db", *rest).code == 0
        assert "knocks=77" in saves("show", "copy.db", "--all").out
        for command, *rest in WRITERS:
            result = saves(command, "world.db", *rest)
            assert result.code == 1 and "another server is writing" in result.err
        assert contents("world.db") == before


@pytest.mark.parametrize("arguments", READERS + WRITERS, ids=" ".join)
def test_a_foreign_or_missing_file_is_refused_and_left(saves, arguments):
    command, *rest = arguments
    Path("notes.txt").write_text("hello " * 200)

    for name in ("notes.txt", "missing.db"):
        result = saves(command, name, *rest)
        assert result.code == 1 and name in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["notes.txt", "world.db"]
    assert Path("notes.txt").read_text() == "hello " * 200


def test_a_damaged_record_costs_only_itself(saves, ids):
    alter("world.db", "UPDATE live SET data = zeroblob(40) WHERE id = ?", ids["door"])

    forms = {one["id"]: one["form"] for one in saves("show", "world.db", "--all", "--json").json}
    assert (forms[ids["door"]], forms[ids["gem"]]) == ("damaged", "whole")
    assert saves("show", "world.db", "--json").json["damaged"] == 1


@pytest.mark.parametrize("column", ["id", "home", "origin", "data"])
@pytest.mark.parametrize("value", ["'text'", "1.5"])
def test_a_column_of_the_wrong_type_is_called_damage(saves, column, value):
    with closing(sqlite3.connect("world.db")) as db, db:
        db.execute(
            f"UPDATE live SET {column} = {value} WHERE rowid = (SELECT max(rowid) FROM live)"
        )

    verified = saves("verify", "world.db")

    assert verified.code == 1 and "damaged" in verified.out + verified.err
    for verb, *arguments in (["show"], ["export", "out.json"], ["copy", "out.db"]):
        done = saves(verb, "world.db", *arguments)
        assert done.code == 0 or "damaged" in done.err
