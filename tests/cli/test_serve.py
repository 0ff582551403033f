import os
import re
import signal
import time
from pathlib import Path

import pytest

import worldkeep as wk


def update_until(client, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        client.update(0.01)


def joined(address, **settings):
    client = wk.Client(None, "ada", **settings).connect(address)
    update_until(client, lambda: client.ready)
    return client


@pytest.mark.parametrize("target", ["arena:game", "arena", "arena.py:game", "./arena.py"])
def test_it_serves_a_module_or_a_file_on_loopback(serve, target):
    server = serve(target=target)

    assert re.fullmatch(r"127\.0\.0\.1:\d+#[0-9a-f]{64}", server.address)
    with joined(server.address) as client:
        assert client.game.name == "arena"


def test_a_file_imports_its_neighbours_whatever_it_is_called(serve, tmp_path):
    folder = tmp_path / "my games"
    folder.mkdir()
    (tmp_path / "arena.py").rename(folder / "rules.py")
    (folder / "json.py").write_text("from rules import game")

    with joined(serve(target="my games/json.py").address) as client:
        assert client.game.name == "arena"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_says_goodbye_to_players(serve, number):
    server = serve()
    with joined(server.address) as client:
        server.process.send_signal(number)
        with pytest.raises(wk.Disconnected, match="shutting down"):
            update_until(client, lambda: False)

    assert server.finish().code == 0
    assert "'ada' joined" in server.err
    assert "Traceback" not in server.err


def test_a_password_comes_from_the_option_or_the_environment(serve):
    for server in serve("--password", "moss"), serve(WORLDKEEP_PASSWORD="moss"):
        with pytest.raises(wk.Rejected, match="password"):
            joined(server.address)
        joined(server.address, password="moss").disconnect()


@pytest.mark.parametrize("options", [["--trace"], []])
def test_the_demo_is_served_and_traced_as_the_docs_show(serve, options):
    server = serve(*options, target="worldkeep.demo.game")
    with joined(server.address) as client:
        assert client.map.name == "town"
    server.process.terminate()

    docs = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    shown, traced = (re.findall(r"tick \d+, (.*)", text) for text in (docs, server.finish().err))
    assert shown
    assert [step for step in traced if step in shown] == (shown if options else [])


def test_a_seed_repeats_a_world(serve):
    def roll(seed):
        with joined(serve("--seed", seed).address) as client:
            reply = client.call("roll")
            update_until(client, reply.done)
            return reply.result()

    assert roll(7) == roll(7) != roll(8)


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("nowhere:game", "no module 'nowhere'"),
        ("nowhere.deep:game", "no module 'nowhere.deep'"),
        ("nowhere.py:game", "no file 'nowhere.py'"),
        ("arena:gmae", "no wk.Game named 'gmae'. Use arena:game."),
        ("arena:SWORD", "no wk.Game named 'SWORD'"),
        ("json", "json has no wk.Game"),
        (":game", "neither a module nor a .py file"),
    ],
)
def test_a_wrong_target_is_explained(worldkeep, target, words):
    worldkeep("serve", target).assert_explains(2, words)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\nimport not_installed", "broken.py:2: ModuleNotFoundError"),
        ("\ndef (", "broken.py:2: SyntaxError"),
        ("\nwk.Game('a', tick_rate=0)", "broken.py:2: DeclarationError: tick_rate must be"),
        ("game = wk.Game('a')", "has no map"),
        ("raise SystemExit", "exits when it is imported"),
        ("a, b = wk.Game('a'), wk.Game('b')", "Use broken:a or broken:b."),
        (r"raise ValueError('[/bold] \x1b[2J')", r"[/bold] \x1b[2J"),
    ],
)
def test_a_broken_game_is_explained(worldkeep, tmp_path, source, words):
    (tmp_path / "broken.py").write_text(f"import worldkeep as wk; {source}")
    worldkeep("serve", "broken").assert_explains(2, words)


def test_a_port_in_use_is_explained(worldkeep, serve):
    port = re.search(r":(\d+)#", serve().address)[1]
    worldkeep("serve", "arena", "--port", port).assert_explains(3, port, "in use")


def test_an_empty_host_is_refused(worldkeep):
    # The missing module keeps it from listening, should the check ever be lost.
    worldkeep("serve", "nowhere", "--host", "").assert_explains(2, "--host is empty")


@pytest.mark.parametrize("command", [("serve", "arena", "--port", 0), ("demo", "--headless")])
def test_a_damaged_keyring_is_explained(worldkeep, command):
    Path(os.environ["WORLDKEEP_HOME"], "server.json").write_text("{")
    worldkeep(*command).assert_explains(1, "server.json is damaged")


def test_a_limit_reaches_the_server(serve):
    server = serve("--limit", "guesses_per_minute=1", "--limit", "entities=500", "--password", "a")

    for refusal in ("missing or wrong", "wrong too often"):
        with pytest.raises(wk.Rejected, match=refusal):
            joined(server.address, password="b")
