import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from worldkeep.bench import net
from worldkeep.bench.figures import CheckFailed
from worldkeep.bench.net_flock import Flock
from worldkeep.bench.net_game import Field
from worldkeep.cli.bench import app
from worldkeep.net.address import Address
from worldkeep.server import Server


def test_clients_in_other_processes_play_and_more_join(monkeypatch):
    monkeypatch.setattr(net, "WARM_UP_SECONDS", 0.2)
    options = ["--clients", "20", "--seconds", "2", "--joiners", "10", "--json"]

    result = CliRunner().invoke(app, ["net", *options])

    assert result.exit_code == 0, result.exception
    figures = json.loads(result.stdout)
    assert (figures["full_clients"], figures["clients_that_only_acknowledge"]) == (4, 16)
    assert figures["tick_ms"] >= 0.9 * sum(figures["phases_ms"].values()) > 0
    assert {"receive", "commands", "replicate", "send", "save"} <= set(figures["phases_ms"])
    assert 0 < figures["stale_ms"] <= figures["stale_p99_ms"]
    assert figures["bytes_down_per_client"] > figures["packets_down_per_client"] > 0
    assert figures["join_stall_ticks"] >= 0
    assert len(figures["join_client_processes_load"]) == 3


def test_the_world_keeps_fields_density():
    workload = Field(250).workload
    assert (workload.side, workload.others) == (1024, 2250)


def test_a_dropped_client_fails_the_run():
    with Server(Field(5).game) as server:
        address = Address.parse(server.listen("127.0.0.1", 0))
        flock = Flock(["ada"], server._realm.catalog, address)
        with pytest.raises(CheckFailed, match=r"ada .*enough"):
            for _ in range(100_000):
                flock.play()
                server.step()
                for player in server.players:
                    server.kick(player, "enough")
        flock.close("")


@pytest.mark.parametrize(
    ("updates", "unmoved", "commands", "complaint"),
    [(0, [], 1, "ada got no updates"), (1, ["ada"], 1, "did not move"), (1, [], 0, "no command")],
)
def test_a_run_in_which_nobody_really_played_fails(updates, unmoved, commands, complaint):
    host = {"ticks": [0.01], "counts": Counter(commands=commands), "unmoved": unmoved}
    with pytest.raises(CheckFailed, match=complaint):
        net._steady_figures(5, host, {"updates": {"ada": updates}, "replies": [0.1]})
