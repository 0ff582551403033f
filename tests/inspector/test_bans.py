import json

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support.village import village


def test_bans_are_listed_lifted_and_exported(worldkeep_saves):
    with Sim(village(), save="world.db") as sim:
        sim.server.ban("ada", "cheating\x1b[2J")
        sim.server.ban("bob")
    assert "cheating\\x1b[2J" in worldkeep_saves("bans", "world.db").out
    worldkeep_saves("unban", "world.db", "bob")
    refusal = worldkeep_saves("unban", "world.db", "bob")
    assert refusal.code == 1 and "not banned" in refusal.err
    worldkeep_saves("export", "world.db", "world.json")
    assert "is sound" in worldkeep_saves("import", "world.json", "new.db").out
    listed = json.loads(worldkeep_saves("bans", "new.db", "--json").out)
    assert [ban["name"] for ban in listed] == ["ada"]

    with Sim(village(), save="new.db") as sim:
        assert sim.join("bob").ready
        with pytest.raises(wk.Rejected, match="cheating"):
            sim.join("ada")


def test_a_name_is_banned_without_a_server(worldkeep_saves):
    Sim(village(), save="world.db").close()
    assert worldkeep_saves("ban", "world.db", "eve", "--reason", "cheating").code == 0
    assert "A player's name" in worldkeep_saves("ban", "world.db", "").err
    assert "--reason" in worldkeep_saves("ban", "world.db", "bob", "--reason", "x" * 501).err
    with Sim(village(), save="world.db") as sim, pytest.raises(wk.Rejected, match="cheating"):
        sim.join("eve")


def test_names_are_released_one_at_a_time_or_all(worldkeep_saves):
    with Sim(village(), save="world.db") as sim:
        avatars = {name: sim.join(name).avatar.id for name in ("ada", "bob", "cy")}

    def release(*arguments):
        return worldkeep_saves("release", "world.db", *arguments, "--json")

    assert release().code == release("ada", "--all").code == 2
    assert json.loads(release("ada").out) == {"released": 1}
    assert "Nobody holds" in release("ada").err
    assert json.loads(release("--all").out) == {"released": 2}
    assert "is sound" in worldkeep_saves("verify", "world.db").out
    with Sim(village(), save="world.db") as sim:
        assert {name: sim.join(name).avatar.id for name in avatars} == avatars


@pytest.fixture
def worldkeep_saves(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: command("saves", *arguments)
