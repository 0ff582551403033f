import os
import re
import signal
import time
from urllib.parse import urlsplit

import pytest

import worldkeep as wk

from support.metrics import scrape

MANA = """
@game.component
class Mana(wk.Component):
    left: wk.u8 = 4

game.player_state(Mana())
"""


def update_until(condition, *clients):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        for client in clients:
            client.update(0.01)


def joined(server, game=None, name="ada"):
    client = wk.Client(game, name, timeout=60).connect(server.address)
    update_until(lambda: client.playing, client)
    return client


def come_back(client):
    update_until(
        lambda: any(isinstance(one, wk.Reconnected) for one in client.take_events()), client
    )


def answer(client, command):
    reply = client.call(command)
    update_until(reply.done, client)
    return reply.result()


def logged(server, words):
    for line in server.process.stderr:
        server.err += line
        if words in line:
            return line
    raise AssertionError(f"It ended without {words!r}:\n{server.err}")


def append(path, text):
    path.write_text(path.read_text() + text)


def test_a_change_keeps_the_world_the_addresses_and_the_clients_that_can_follow(serve, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    server = serve("--reload", "--metrics-port", 0, TMPDIR=str(scratch))
    metrics = server.wait_for(r"Metrics at (\S+)")[1]
    exec((tmp_path / "arena.py").read_text(), old := {})
    with joined(server) as ada, joined(server, old["game"], "bob") as bob:
        avatar, (sword,) = ada.avatar.id, [item.id for item in ada.avatar.inventory]
        append(tmp_path / "arena.py", MANA)
        come_back(ada)

        assert ada.avatar.id == avatar and sword in [item.id for item in ada.avatar.inventory]
        assert ada.player.state[ada.game.components["Mana"]].left == 4
        with pytest.raises(wk.Rejected, match=r"another version of this game.\n.*Mana"):
            update_until(lambda: False, bob)
        assert urlsplit(metrics).hostname == "127.0.0.1" and "worldkeep_players" in scrape(metrics)
        assert list(scratch.glob("*/world.db"))

        server.process.send_signal(signal.SIGINT)
        with pytest.raises(wk.Disconnected, match="shutting down"):
            update_until(lambda: False, ada)
    server.assert_explains(0, "Reloading, for a change in arena.py")
    assert server.out.endswith("Reloaded arena.\nStopped.\n") and not list(scratch.iterdir())


def test_the_old_code_plays_on_until_the_new_works(serve, tmp_path):
    server = serve("--reload", "--save", "world.db", "--timeout", 60)  # `logged` updates no client
    source = tmp_path / "arena.py"
    working = source.read_text()
    line = working.count("\n") + 1
    with joined(server) as ada:
        for mistake, words in {
            "def (": f"arena.py:{line}: SyntaxError",
            "game.item('sword')": f"arena.py:{line}: DeclarationError",
            "game.feature('a', requires=['b'])": "requires 'b', which is not declared",
            "import os; os._exit(9)": "ended with code 9",
            "import extra": "No module named 'extra'",
        }.items():
            source.write_text(working + mistake)
            assert words in logged(server, "The old code plays on")
            assert answer(ada, "roll") >= 0
        assert not any(isinstance(event, wk.Reconnecting) for event in ada.take_events())

        (tmp_path / "extra.py").write_text("VALUE = 1")
        come_back(ada)
        append(source, "\n@game.command\ndef peek(player: wk.Player) -> int: return extra.VALUE")
        come_back(ada)
        (tmp_path / "extra.py").write_text("VALUE = 2")
        come_back(ada)
        assert answer(ada, "peek") == 2


def test_code_that_cannot_open_the_save_hands_it_back(serve, tmp_path):
    source, server = tmp_path / "arena.py", serve("--reload")
    with joined(server) as ada:
        avatar = ada.avatar.id
        source.write_text(source.read_text().replace('Game("arena")', 'Game("other")'))
        come_back(ada)
        assert "is a save of the game 'arena'" in logged(server, "The old code plays on")
        assert (ada.game.name, ada.avatar.id) == ("arena", avatar)


def test_code_that_hangs_as_it_loads_gives_way_to_the_next_change(serve, tmp_path):
    source, server = tmp_path / "arena.py", serve("--reload")
    working = source.read_text()
    source.write_text(working + "import time; print('hanging', flush=True); time.sleep(100)")
    server.wait_for("hanging")
    source.write_text(working + MANA)
    server.wait_for("Reloaded")
    with joined(server) as ada:
        assert "Mana" in ada.game.components


def test_bots_and_the_viewer_follow_a_change(serve, worldkeep, tmp_path):
    server = serve("--reload")
    bots = worldkeep("bots", server.address, "--count", 2)
    view = worldkeep("view", server.address, "--seconds", "inf", "--screenshot", "shot.png")
    for _ in range(3):
        logged(server, "joined from")
    bots.wait_for("bots connected: 2")
    append(tmp_path / "arena.py", MANA)
    bots.wait_for("bots connected: 2.*reconnects: 2")
    for _ in range(3):
        logged(server, "joined from")

    for client in bots, view:
        client.process.terminate()
        client.assert_explains(0)


def test_a_level_file_counts_as_code(serve, tmp_path):
    level = tmp_path / "yard.tmx"
    level.write_text(
        '<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16"/>'
    )
    append(tmp_path / "arena.py", "game.map('yard', file='yard.tmx')")
    server = serve("--reload")
    level.write_text("<map")
    assert "yard.tmx" in logged(server, "The old code plays on")


def test_the_server_saves_and_ends_if_its_supervisor_is_killed(serve, worldkeep):
    server = serve("--reload", "--save", "world.db")
    with joined(server) as ada:
        os.kill(server.process.pid, signal.SIGKILL)
        with pytest.raises(wk.Disconnected, match="shutting down"):
            update_until(lambda: False, ada)
    assert "Traceback" not in server.finish().err  # which waits for all who hold the pipe
    assert "ada" in worldkeep("saves", "show", "world.db").finish().out


def test_a_first_version_that_cannot_serve_is_explained_as_without_it(serve, worldkeep):
    worldkeep("serve", "nowhere", "--reload").assert_explains(2, "no module 'nowhere'")
    port = re.search(r":(\d+)#", serve().address)[1]
    worldkeep("serve", "arena", "--reload", "--port", port).assert_explains(3, "in use")
