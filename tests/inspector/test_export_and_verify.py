import json
import unicodedata
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.museum import Door, Exhibit, alter, contents, game, placed


@pytest.fixture
def text(saves):
    assert saves("export", "world.db", "world.json").code == 0
    return Path("world.json").read_text("utf-8")


def row(document, id):
    return next(one for one in document["rows"] if one["id"] == id)


def part(document, id, name):
    return next(one for one in row(document, id)["components"] if one["name"] == name)


def imported(saves, document):
    Path("new.json").write_text(json.dumps(document))
    return saves("import", "new.json", "new.db", "--json")


def test_an_export_is_readable_and_comes_back_byte_for_byte(saves, ids, text):
    assert saves("import", "world.json", "new.db").code == 0

    assert contents("new.db") == contents("world.db")
    assert '"bytes":' not in text
    assert part(json.loads(text), ids["door"], "Door")["values"] == {"open": True, "knocks": 1}
    with Sim(game, save="new.db") as sim:
        sim.join("ada")
        assert placed(sim, "vase") is None
        sim.server.load("first")
        sim.settle()
        assert placed(sim, "vase") is not None and not placed(sim, "door")[Door].open


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_survives_tools_that_sort_keys_and_know_only_doubles(saves, text, encoding):
    document = json.loads(text, parse_int=lambda digits: int(float(digits)))
    for one in (one for one in document["rows"] if "components" in one):
        one.update(json.loads(json.dumps(one, sort_keys=True), parse_int=float))
    Path("new.json").write_text(json.dumps(document, indent=2), encoding, newline="\r\n")

    assert saves("import", "new.json", "new.db").code == 0
    assert contents("new.db") == contents("world.db")


def test_the_order_of_keys_changes_nothing_in_the_world(saves, ids, text, caplog):
    document = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    assert imported(saves, document).code == 0
    saves("export", "new.db", "again.json")
    assert json.loads(Path("again.json").read_text("utf-8")) == document

    seen = []
    for save in ("world.db", "new.db"):
        with Sim(game, save=save) as sim:
            sim.join("ada")
            exhibit = sim.server.player("ada").map.get(int(ids["exhibit"]))[Exhibit]
            seen.append((exhibit.mood, exhibit.marks, exhibit.worth, placed(sim, "vase")))
    assert seen[0] == seen[1]
    assert all("[seed-ignored]" in record.getMessage() for record in caplog.records)


@pytest.mark.parametrize("spelling", [23.0, "23"])
def test_a_notes_number_in_another_spelling_is_explained(saves, text, spelling):
    document = json.loads(text)
    notes = [one["note"] for one in document["rows"] if "note" in one]
    next(note for note in notes if note["kind"] == "layout")["number"] = spelling

    result = imported(saves, document)

    assert result.code != 0 and not Path("new.db").exists()
    assert f"cannot be {spelling!r}. Write a whole number" in " ".join(result.err.split())


def test_a_damaged_row_is_carried_over_as_it_is(saves, ids):
    alter("world.db", "UPDATE live SET data = zeroblob(40) WHERE id = ?", ids["door"])
    saves("export", "world.db", "world.json")

    assert "checksum is wrong" in saves("import", "world.json", "new.db").out
    assert contents("new.db")[1] == contents("world.db")[1]


def test_a_name_whose_accents_a_tool_has_decomposed_is_a_fault(saves, text):
    Path("new.json").write_text(unicodedata.normalize("NFD", text), "utf-8")
    result = saves("import", "new.json", "new.db")
    assert (
        result.code == 1 and "Zoe\\u0308" in result.out and "another name or spelling" in result.out
    )


def test_neither_replaces_a_file(saves, text):
    before = contents("world.db")
    assert "already exists" in saves("export", "world.db", "world.db").err
    assert "already exists" in saves("import", "world.json", "world.db").err
    assert "a save, not an export" in saves("import", "world.db", "new.db").err
    assert "Cannot write" in saves("import", "world.json", "nowhere/new.db").err
    assert contents("world.db") == before


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"knocks": 1', '"knocks": 300', "0 to 255"),
        ('"kind": "player"', '"kind": "Player"', "'Player' is no kind of note"),
        ('"knocks": 1', '"knock": 1', "has no 'knock'"),
        ('"knocks": 1', '"knocks": 1, "knocks": 2', "twice"),
        ('"knocks": 1', '"knocks": 1,', "line"),
        ('"form": "gone"', '"form": "lost"', "'whole'"),
        ('"key": "door"', '"keys": "door"', "means nothing"),
        ('"worldkeep_export": 1', '"worldkeep_export": 2', "Upgrade"),
        ('"worldkeep_export": 1', '"other": 1', "not an export"),
        ('+00:00"', '"', "time zone"),
        ('"fields": [["open"', '"fields": [[0, "open"', "malformed"),
    ],
)
def test_a_bad_export_is_explained_and_makes_no_file(saves, text, old, new, words):
    assert old in text
    Path("world.json").write_text(text.replace(old, new), "utf-8")

    result = saves("import", "world.json", "new.db")

    assert result.code == 1 and words in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["world.db", "world.json"]


def test_a_played_save_is_sound(saves):
    assert saves("verify", "world.db", "--json").json == {"sound": True, "findings": []}


@pytest.mark.parametrize(
    ("statement", "victim", "blamed", "words"),
    [
        ("UPDATE live SET data = data || 'x' WHERE id = ?", "gem", "gem", "checksum"),
        ("UPDATE live SET home = 5 WHERE id = ?", "gem", "gem", "wrong home"),
        ("DELETE FROM live WHERE id = ?", "bag", "gem", "does not have"),
        ("UPDATE past SET data = 'x' WHERE id = ?", "gem", "gem", "checksum"),
    ],
)
def test_verify_finds_damage(saves, ids, statement, victim, blamed, words):
    alter("world.db", statement, ids[victim])

    result = saves("verify", "world.db", "--json")

    [finding] = result.json["findings"]
    assert (result.code, result.json["sound"], finding["id"]) == (1, False, ids[blamed])
    assert words in finding["message"]
    assert (finding["slot"] is not None) == ("past" in statement)


def test_verify_finds_an_item_in_two_places(saves, ids, text):
    document = json.loads(text)
    row(document, ids["gem"])["components"].append(part(document, ids["exhibit"], "wk.Position"))

    [finding] = imported(saves, document).json["findings"]
    assert finding["id"] == ids["gem"] and "two places" in finding["message"]


def test_verify_finds_an_item_in_a_destroyed_holder_and_an_id_not_yet_given(saves, ids, text):
    document = json.loads(text)
    part(document, ids["gem"], "wk.Item")["values"]["container"] = ids["vase"]
    row(document, ids["spare"])["id"] = str(2**50)

    found = {(one["id"], one["code"]) for one in imported(saves, document).json["findings"]}
    assert found >= {(ids["gem"], "reference"), (str(2**50), "id")}


def test_a_reference_to_what_the_game_destroyed_is_only_a_notice(saves, ids):
    with Sim(game, save="world.db") as sim:
        sim.join("ada")
        placed(sim, "door").destroy()

    result = saves("verify", "world.db", "--json")
    assert result.code == 0
    assert [one["id"] for one in result.json["findings"]] == [ids["exhibit"]]


def test_items_of_a_kind_that_the_game_dropped_have_one_place(saves, ids):
    bare = wk.Game("museum")
    bare.avatar(wk.Inventory())
    bare.map("hall")
    with Sim(bare, save="world.db") as sim:
        sim.join("ada")

    assert f"item {ids['bag']} (set aside)" in saves("show", "world.db", "--player", "ada").out
    assert saves("verify", "world.db").code == 0
    saves("export", "world.db", "world.json")
    document = json.loads(Path("world.json").read_text("utf-8"))
    document["rows"] += [one for one in document["slots"][0]["rows"] if one["id"] == ids["gem"]]
    assert "also waits" in imported(saves, document).out
