"""The inspector on what a changed game or damage leaves in a save."""

import json
from functools import partial
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.testing import Sim
from worldkeep.world.anchors import anchor_of

from support.editions import codes, component, edition, enter, everywhere
from support.museum import alter, contents

Old = component(hp=(int, 10), luck=(int, 0))
New = component(hp=(wk.u8, 10))
Aura = component("Aura", glow=(int, 0))


def first():
    game = edition(Old, items=["sword"])
    game.component(Aura)
    return game


@pytest.fixture
def saves(command, ids):
    return partial(command, "saves")


@pytest.fixture
def ids(tmp_path, monkeypatch):
    """The slot `old` is of the first game. The live world has lost luck, swords and auras."""
    monkeypatch.chdir(tmp_path)
    with Sim(first(), save="world.db") as sim:
        places = everywhere(sim)
        places.put(Old(300, 7))
        ada = enter(sim)
        ada.avatar.add(Aura(2))
        sword = ada.avatar.inventory.add(sim.server.game.items["sword"])
        ids = {"avatar": ada.avatar.id, "controller": anchor_of("ada"), "sword": sword.id}
        sim.run_until(sim.server.save("old").done)
        sim.restart(edition(New))
        places.expect(New())
    return ids


def components(saves, *options):
    return [one["components"] for one in saves("show", "world.db", *options, "--json").json]


def test_show_tells_what_is_in_force_from_what_waits(saves, ids):
    (avatar,) = components(saves, "--component", "Aura")
    assert avatar["Stats"] == {"hp": 10}
    assert avatar["Stats (set aside)"] == {"hp": 300, "luck": 7}
    assert avatar["Aura (set aside)"] == {"glow": 2} and "Aura" not in avatar
    assert avatar[f"item {ids['sword']} (set aside)"]["wk.Item.kind"] == "sword"

    for slot, values in ([], {"hp": 10}), (["--slot", "old"], {"hp": 300, "luck": 7}):
        _, controller, _ = components(saves, "--player", "ada", "--component", "Stats", *slot)[1:]
        assert controller["Stats (dormant)"] == values


def test_diff_shows_what_was_set_aside_and_no_spares_or_secrets(saves, ids):
    lines = saves("diff", "world.db", "--from", "old", "--json").json
    avatar = {
        one["what"]: (one["old"], one["new"]) for one in lines if one["id"] == str(ids["avatar"])
    }
    assert (avatar["Stats.hp"], avatar["Stats (set aside).hp"]) == ((300, 10), (None, 300))
    assert "spare" not in str(lines) and "secret" not in str(lines)


def test_it_is_sound_and_its_export_is_readable_and_exact(saves):
    assert saves("verify", "world.db", "--json").json == {"sound": True, "findings": []}
    saves("export", "world.db", "world.json")
    assert saves("import", "world.json", "new.db").code == 0
    assert '"bytes":' not in Path("world.json").read_text()
    assert contents("new.db") == contents("world.db")


def test_a_value_that_is_set_aside_can_be_made_to_fit_in_an_export(saves):
    saves("export", "world.db", "world.json")
    Path("new.json").write_text(Path("world.json").read_text().replace('"hp": 300', '"hp": 255'))
    assert saves("import", "new.json", "new.db").code == 0
    with Sim(edition(New), save="new.db") as sim:
        assert enter(sim).avatar[New].hp == 255
        assert "misfit-value" not in codes(sim)


def test_an_edit_replaces_the_value_that_waited_and_no_other(saves, ids):
    assert saves("edit", "world.db", "--entity", ids["avatar"], "Stats.hp=40").code == 0
    with Sim(first(), save="world.db") as sim:
        assert enter(sim).avatar[Old] == Old(40, 7)


@pytest.mark.parametrize(
    ("entity", "assignment"),
    [("avatar", "Stats.luck=1"), ("avatar", "Aura.glow=1"), ("controller", "Stats.hp=1")],
)
def test_what_is_not_in_force_is_not_edited(saves, ids, entity, assignment):
    before = contents("world.db")
    assert "edit an export" in saves("edit", "world.db", "--entity", ids[entity], assignment).err
    assert contents("world.db") == before


@pytest.mark.parametrize("kind", ["layout", "items", "counters", "server", "map"])
def test_a_damaged_note_is_read_from_its_spare(saves, kind):
    saves("export", "world.db", "world.json")
    rows = json.loads(Path("world.json").read_text())["rows"]
    summary, records = saves("show", "world.db", "--json").json, components(saves, "--all")
    notes = [row["id"] for row in rows if row.get("note", {}).get("kind") == kind]
    for id in notes:
        alter("world.db", "UPDATE live SET data = zeroblob(40) WHERE id = ?", id)

    assert saves("show", "world.db", "--json").json == summary | {"damaged": len(notes)}
    assert [one for one in components(saves, "--all") if one] == [one for one in records if one]
    findings = saves("verify", "world.db", "--json").json["findings"]
    assert sorted(one["id"] for one in findings) == sorted(notes)
    assert all("uses its spare" in one["message"] for one in findings)
    saves("export", "world.db", "damaged.json")
    saves("import", "damaged.json", "new.db")
    assert contents("new.db")[1] == contents("world.db")[1]
