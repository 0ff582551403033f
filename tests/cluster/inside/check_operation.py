"""Starting, watching and stopping a cluster."""

import json
import time
from pathlib import Path

import pytest
from cluster import archipelago
from cluster.archipelago import Bell, Rank
from cluster.voyages import items_of, worldkeep

import worldkeep as wk
from worldkeep.bench import cluster as bench
from worldkeep.bench.cluster_rig import Rig
from worldkeep.testing import Sim


def failed_connections():
    """Packets that this namespace has had no route for: all that were not for loopback."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(dict(zip(names, values, strict=True))["OutNoRoutes"])


def test_a_world_goes_from_a_cluster_to_one_server_and_back(launch, database):
    tries = failed_connections()
    cluster = launch("--map-ports", "7800-7801")
    ada, _ = cluster.join("ada", to="isle"), cluster.join("bob")
    cluster.run(ada, "player.avatar.inventory.add(PEARL)")
    items = items_of(ada)
    cluster.finish(ada, "server.save('dawn')")
    cluster.run(ada, "player.state[Rank].level = 5\nNone")

    cluster.until(lambda: [row["players"] for row in cluster.maps().values()] == [1, 1])
    status = ("cluster", "status", "--save", database)
    rows = json.loads(cluster.meanwhile(worldkeep, *status, "--json").stdout)["maps"]
    assert [(row["map"], row["node"]) for row in rows] == [
        ("harbour", "127.0.0.1"),
        ("isle", "127.0.0.1"),
    ]
    assert {row["port"] for row in rows} == {7800, 7801} and rows[0]["tick_ms"] > 0
    lines = cluster.meanwhile(worldkeep, *status).stdout.splitlines()
    assert lines[0] == "archipelago: maps 2, nodes 1, players 2" and "tick ms" in lines[1]
    with pytest.raises(wk.Rejected, match="cannot start"):
        cluster.finish(ada, "player.travel('arena')")
    cluster.until_logged("Widen --map-ports")
    second = cluster.meanwhile(worldkeep, "cluster", archipelago.__file__, "--save", database)
    assert "another server is writing" in second.stderr

    cluster.process.terminate()
    with pytest.raises(wk.Disconnected, match="shutting down"):
        for _ in range(6000):
            ada.update(0.0)
            time.sleep(0.01)
    assert cluster.process.wait(120) == 0
    assert "No cluster runs" in worldkeep(*status).stderr
    assert worldkeep("saves", "verify", database).returncode == 0
    assert failed_connections() == tries, "Ray tried to reach another host"

    with Sim(archipelago.game, save=database) as sim:
        alone = sim.join("ada")
        assert (alone.map.name, items_of(alone)) == ("isle", items)
        assert alone.player.state[Rank].level == 5
        assert sim.server.map("isle").spawn(wk.Position()).id > max(items)

    ada = launch("--load", "dawn").join("ada")
    assert (ada.map.name, items_of(ada), ada.player.state[Rank].level) == ("isle", items, 1)


def test_a_profile_that_is_saved_late_takes_nothing_from_a_player_who_has_moved_on(
    launch, tmp_path, monkeypatch
):
    monkeypatch.setenv("ARCHIPELAGO_SERVICE", "1")
    cluster = launch()
    stayer, ada = cluster.join("stayer"), cluster.join("ada")
    (tmp_path / "outage").touch()
    cluster.leave(ada)
    cluster.until_logged("could not be saved")
    ada = cluster.join("ada", to="isle")
    cluster.run(ada, "player.avatar.inventory.add(TORCH)")
    items = items_of(ada)
    cluster.finish(ada, "server.save()")
    (tmp_path / "outage").unlink()
    cluster.wait(6)  # the harbour would try again after 5 seconds
    cluster.finish(stayer, "server.save()")

    cluster.kill(cluster.pid("isle"))
    cluster.until(lambda: ada.reconnecting)
    cluster.until(lambda: ada.playing)

    assert (ada.map.name, items_of(ada)) == ("isle", items)


def test_letters_arrive_once_and_in_order_though_rays_calls_fail(launch, monkeypatch):
    percentages = {"req_failure_prob": 20, "resp_failure_prob": 15, "in_flight_failure_prob": 5}
    faults = {"CoreWorkerService.grpc_client.PushTask": {"num_failures": -1, **percentages}}
    monkeypatch.setenv("RAY_testing_rpc_failure", json.dumps(faults))
    cluster = launch("--log-level", "debug")
    ada, bob = cluster.join("ada"), cluster.join("bob", to="isle")
    rung = [str(number) for number in range(60)]
    for text in rung:
        cluster.run(ada, f"server.emit(Bell({text!r}))")
    cluster.finish(ada, "server.map('arena').close()")

    heard = []
    cluster.until(lambda: heard.extend(bob.take_events()) or Bell(rung[-1]) in heard)
    assert [event.text for event in heard if isinstance(event, Bell)] == rung
    assert "does not answer: " in cluster.log.read_text(), "no call failed"
    assert {row["restarts"] for row in cluster.maps().values()} == {0}


def test_the_world_outlives_its_gateway(launch):
    cluster = launch()
    ada = cluster.join("ada", to="isle")
    cluster.run(ada, "player.avatar.inventory.add(PEARL)")
    items = items_of(ada)
    cluster.finish(ada, "server.save()")

    cluster.process.kill()
    cluster.process.wait()
    ada = launch().join("ada")

    assert (ada.map.name, items_of(ada)) == ("isle", items)


def test_the_demo_runs_unchanged(database, tmp_path):
    from worldkeep.demo.game import game

    rig = Rig("worldkeep.demo.game", database, tmp_path / "log")
    try:
        bots = worldkeep("bots", rig.address, "--count", "4", "--seconds", "6")
        assert bots.returncode == 0, bots.stderr
        assert items_of(rig.connect(wk.Client(game, "ada")))
    finally:
        assert rig.close() == 0
    assert "Traceback" not in rig.log.read_text()


def test_the_benchmark_measures(database, tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "_BUSY_SECONDS", 1.0)
    monkeypatch.setattr(bench, "_JOINS", 5)
    rig = Rig("worldkeep.bench.cluster_game", database, tmp_path / "log")
    try:
        figures = bench.measure(rig, rounds=1, travels=3)
    finally:
        rig.close()
    assert figures["speedup"] > 0 and 0 < figures["handover_ms"] <= figures["handover_p99_ms"]
