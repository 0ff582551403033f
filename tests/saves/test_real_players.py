"""A saved server with real clients, over QUIC on loopback."""

import time
from contextlib import contextmanager

import pytest

import worldkeep as wk
from worldkeep.store.sqlite import SqliteStore
from worldkeep.testing import Sim

from support.keep import FAR, Door


def play(server, client, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        server.step()
        client.update(0.1)
        time.sleep(0.004)


@contextmanager
def joined(server, name="ada"):
    client = wk.Client(server.game, name).connect(server.address)
    try:
        play(server, client, lambda: client.playing)
        yield client
    finally:
        client.disconnect()


@contextmanager
def serving(keep):
    with wk.Server(keep.game, save=keep.path) as server:
        server.listen(port=0)
        yield server


def test_a_name_stays_its_owners_through_a_restart_and_an_older_slot(keep, monkeypatch, tmp_path):
    with serving(keep) as server:
        server.save("before anybody")
        server.step()
        with joined(server):
            pass
    for slot in (None, "before anybody", None):
        with serving(keep) as server:
            with monkeypatch.context() as elsewhere:
                elsewhere.setenv("WORLDKEEP_HOME", str(tmp_path / "another machine"))
                with pytest.raises(wk.Rejected, match="somebody else"), joined(server):
                    pass
            with joined(server) as ada:
                task = server.load(slot) if slot else server.save()
                play(server, ada, task.done)
                task.result()


def test_a_sim_plays_as_a_real_player_and_the_name_stays_theirs(keep):
    with serving(keep) as server, joined(server):
        gem = server.player("ada").avatar.inventory.add(keep.gem).id
    with Sim(keep.game, save=keep.path) as sim:
        assert [item.id for item in sim.join("ada").avatar.inventory] == [gem]
    with serving(keep) as server, joined(server):
        assert [item.id for item in server.player("ada").avatar.inventory] == [gem]


@pytest.mark.parametrize("service", [False, True])
def test_a_name_that_a_sim_used_first_goes_to_the_first_real_player(
    keep, service, monkeypatch, tmp_path
):
    if service:
        profiles = {}
        keep.game.profile_loader(profiles.get)
        keep.game.profile_saver(profiles.__setitem__)
    with Sim(keep.game, save=keep.path) as sim:
        sim.join("ada")
    with serving(keep) as server:
        with joined(server):
            pass
        monkeypatch.setenv("WORLDKEEP_HOME", str(tmp_path / "another machine"))
        with pytest.raises(wk.Rejected, match="somebody else"), joined(server):
            pass


def test_a_client_follows_a_load(keep):
    def turns():
        door = ada.map.cell(0, 0).placed("door")
        return door and door[Door].turns

    with serving(keep) as server, joined(server) as ada:
        door = server.map("yard").cell(0, 0).placed("door")
        door[Door].turns = 1
        play(server, ada, server.save("a").done)
        door[Door].turns = 2
        play(server, ada, lambda: turns() == 2)
        server.load("a")
        play(server, ada, lambda: turns() == 1)


def test_run_raises_when_the_save_cannot_be_read_and_clients_are_told(keep, monkeypatch):
    def fail(store, id):
        raise wk.SaveError("disk I/O error")

    with serving(keep) as server, joined(server) as ada:
        gem = server.player("ada").avatar.inventory.add(keep.gem).id
        play(server, ada, server.save().done)
        with monkeypatch.context() as broken:
            broken.setattr(SqliteStore, "row", fail)
            server.player("ada").avatar.teleport(*FAR)
            with pytest.raises(wk.SaveError, match=r"has stopped.*disk I/O error"):
                server.run(30)
        with pytest.raises(wk.Disconnected, match="cannot read its save"):
            for _ in range(3000):
                ada.update(0.01)
                time.sleep(0.01)
    with serving(keep) as server, joined(server) as ada:
        assert [item.id for item in server.player("ada").avatar.inventory] == [gem]
