"""`worldkeep saves` on PostgreSQL."""

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.museum import contents, game


@pytest.fixture
def saves(saves, postgres):
    def run(*arguments):
        result = saves(*arguments)
        assert postgres.password not in result.out + result.err
        return result

    return run


def test_a_world_goes_to_a_database_to_another_and_back_with_its_slots(saves, database, postgres):
    other = postgres.url()
    for source, to in (("world.db", database), (database, other), (other, "back.db")):
        assert saves("copy", source, to).code == 0
        assert contents(to) == contents("world.db")
    with Sim(game, save=database) as sim:
        assert len(sim.join("ada").avatar.inventory) == 3
        assert saves("copy", database, "beside.db").code == 0


def test_a_target_that_holds_a_world_is_left_as_it_is(saves, database):
    assert (
        saves("copy", "world.db", database).code
        == saves("delete-slot", database, "first").code
        == 0
    )
    assert saves("export", "world.db", "world.json").code == 0
    before = contents(database), contents("world.db")
    assert "holds a world" in saves("copy", "world.db", database).err
    assert "holds a world" in saves("copy", database, database).err
    assert "holds a world" in saves("import", "world.json", database).err
    assert "already exists" in saves("copy", database, "world.db").err
    assert saves("backup", "world.db", database).code == 2
    assert (contents(database), contents("world.db")) == before


def test_every_verb_does_to_a_database_what_it_does_to_a_file(saves, database):
    with Sim(game, save="world.db") as sim:
        sim.server.ban("mallory")
    assert saves("export", "world.db", "world.json").code == 0
    assert saves("import", "world.json", database).code == 0
    for verb, *arguments in (
        ("list",),
        ("show",),
        ("show", "--all", "--slot", "first"),
        ("diff", "--from", "first"),
        ("verify",),
        ("bans",),
        ("unban", "mallory"),
        ("copy-slot", "first", "second"),
        ("delete-slot", "first"),
    ):
        results = [saves(verb, save, *arguments, "--json") for save in (database, "world.db")]
        assert results[0] == results[1] and results[0].code == 0
    assert saves("diff", database, "world.db").out == "No differences.\n"
    assert "is sound" in saves("verify", database).out
    assert saves("backup", database, "backup.db").code == 0
    assert saves("export", database, "again.json").code == 0
    edited = saves("edit", database, "--player", "ada", "Purse.gold=1", "--json").json
    assert contents(edited["copy"]) == contents("backup.db") != contents(database)
    charts = wk.SaveCharts(database)
    assert charts.maps() == ["hall"] and f"/{charts.name}?" in database
