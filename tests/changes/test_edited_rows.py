"""Rows that have the right checksum, and yet were never written by a server."""

import json
import sqlite3
from contextlib import closing

import pytest

import worldkeep as wk
from worldkeep._core import frame_row, unframe_row
from worldkeep.testing import Sim

from support import museum
from support.editions import codes


@pytest.fixture
def save(tmp_path):
    museum.furnish(tmp_path / "world.db")
    return tmp_path / "world.db"


@pytest.fixture
def edited_copy(monkeypatch, capsys):
    """Exports a save, lets `change` edit its rows, and imports them as another."""

    def copy(save, change):
        export, edited = save.with_suffix(".json"), save.with_name("edited.db")
        museum.run(monkeypatch, capsys, "saves", "export", save, export)
        document = json.loads(export.read_bytes())
        change(document["rows"])
        export.write_text(json.dumps(document))
        museum.run(monkeypatch, capsys, "saves", "import", export, edited)
        return edited

    return copy


def rewrite(path, wanted, change):
    """Changes each record that `wanted(id, record)` picks."""
    count = 0
    with closing(sqlite3.connect(path)) as file, file:
        for signed, data in file.execute("SELECT id, data FROM live").fetchall():
            home, origin, record = unframe_row(id := signed % 2**64, data)
            if wanted(id, record):
                row = frame_row(id, home, origin, change(record))
                count += file.execute(
                    "UPDATE live SET data = ? WHERE id = ?", (row, signed)
                ).rowcount
    assert count


def edit_notes(path, kind, changes):
    rewrite(
        path,
        lambda id, record: record.startswith(b'\3\0{"kind":"%s"' % kind.encode()),
        lambda record: b"\3\0" + json.dumps(json.loads(record[2:]) | changes).encode(),
    )


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("counters", {"tick": "soon"}),
        ("server", {"start": []}),
        ("server", {"time": float("nan")}),
        ("map", {"seed": -1}),
        ("map", {"levels": [{}]}),
        ("map", {"kind": "bans", "bans": {}}),
        ("layout", {"fields": [["x", 99, "f64"]]}),
        ("items", {"names": {"one": "gem"}}),
        ("cell", {"tiles": {"": [[0.5, 1]]}}),
        ("cell", {"harvested": {"ore": [9, "!"]}}),
        ("player", {"place": {"map": "hall"}}),
    ],
)
def test_a_note_that_makes_no_sense_counts_as_damaged(save, kind, changes, monkeypatch, capsys):
    edit_notes(save, kind, changes)

    assert museum.run(monkeypatch, capsys, "saves", "verify", save).code == 1
    with Sim(museum.game, save=save) as sim:
        sim.join("ada")
        assert len(sim.server.player("ada").avatar.inventory) == 3
        assert museum.placed(sim, "door")[museum.Door].open
        assert "damaged-record" in codes(sim)


def test_a_record_that_falls_apart_is_skipped_by_a_reset_and_an_inspection(tmp_path):
    ids = museum.furnish(path := tmp_path / "world.db")
    rewrite(path, lambda id, record: id == int(ids["exhibit"]), lambda record: b"\7" + record[1:])

    with Sim(museum.game, save=path) as sim:
        sim.server.inspect()
        sim.join("ada")
        sim.server.map("hall").reset((0, 0, 10, 10))
        sim.settle()
        assert not museum.placed(sim, "door")[museum.Door].open
        assert "damaged-record" in codes(sim)


@pytest.mark.parametrize("component", ["wk.PlayerInfo", "wk.Position"])
def test_a_player_joins_whose_own_component_was_deleted(save, component, edited_copy):
    def delete(rows):
        for row in rows:
            if row.get("where") == "player ada":
                row["components"] = [one for one in row["components"] if one["name"] != component]

    with Sim(museum.game, save=edited_copy(save, delete)) as sim:
        ada = sim.join("ada")
        assert (ada.player.name, len(ada.avatar.inventory)) == ("ada", 3)
        assert ada.avatar[wk.Position] == wk.Position(16.0, 16.0)


def test_an_entity_whose_home_is_no_player_is_kept_where_it_stands(tmp_path, edited_copy):
    exhibit = museum.furnish(save := tmp_path / "world.db")["exhibit"]

    def give_to_nobody(rows):
        home = next(
            one for row in rows for one in row.get("components", ()) if one["name"] == "wk.Home"
        )
        [row] = [row for row in rows if row["id"] == str(exhibit)]
        row["components"].insert(1, home | {"values": {"id": "0", "is_player": True}})

    edited = edited_copy(save, give_to_nobody)
    for _ in range(2):
        with Sim(museum.game, save=edited) as sim:
            sim.join("ada")
            assert sim.server.map("hall").get(int(exhibit))[wk.Position] == wk.Position(3.0, 3.0)
