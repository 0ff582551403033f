import json
import signal
import time

import pytest
import typer

import worldkeep as wk
from worldkeep.cli import app


def swords_of_ada(server):
    """The arena gives one at each visit."""
    with wk.Client(None, "ada").connect(server.address) as client:
        deadline = time.monotonic() + 60
        while not client.ready:
            assert time.monotonic() < deadline
            time.sleep(0.01)
            client.update(0.01)
        return {item.id for item in client.avatar.inventory}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_next_server_resumes(serve, worldkeep, number):
    server = serve("--save", "world.db", "--seed", 7)
    first = swords_of_ada(server)
    server.process.send_signal(number)
    assert server.finish().code == 0 and "saved to world.db" in server.out

    second = swords_of_ada(serve("--save", "world.db"))

    assert first < second and (len(first), len(second)) == (1, 2)
    assert json.loads(worldkeep("saves", "show", "world.db", "--json").finish().out)["seed"] == "7"


def test_a_server_outlasts_a_restart_of_its_database(
    serve, worldkeep, postgres, database, tmp_path
):
    server = serve("--save", database, "--reload")
    first = swords_of_ada(server)
    postgres.stop(immediate=True)
    postgres.start()
    assert first < swords_of_ada(server)
    server.process.terminate()
    assert server.finish().code == 0 and "saved to postgresql://keeper@/" in server.out
    assert postgres.password not in server.out + server.err

    assert len(swords_of_ada(serve("--save", database))) == 3
    assert worldkeep("view", "--save", database, "--screenshot", "a.png").finish().code == 0
    assert (tmp_path / "a.png").exists()


def test_the_demo_saves_to_a_database(worldkeep, postgres, database):
    demo = ("demo", "--headless", "--bots", 0, "--seconds", 0.5, "--save", database)
    done = worldkeep(*demo).finish()
    assert done.code == 0 and "saved in its database" in done.out
    assert postgres.password not in done.out + done.err
    summary = json.loads(worldkeep("saves", "show", database, "--json").finish().out)
    assert [one["name"] for one in summary["players"]] == ["you"]
    worldkeep(*demo, "--fresh").assert_explains(2, "empty database")


def test_a_save_that_cannot_be_used_is_explained(serve, worldkeep, tmp_path):
    def serving(save):
        return worldkeep("serve", "arena", "--port", 0, "--save", save)

    serve("--save", "world.db")
    (tmp_path / "notes.txt").write_text("hello " * 200)

    serving("world.db").assert_explains(1, "world.db", "another server")
    serving("notes.txt").assert_explains(1, "notes.txt", "not a worldkeep save")
    serving("nowhere/world.db").assert_explains(1, "does not exist")
    serving("").assert_explains(2, "empty")


def test_a_last_save_that_fails_is_an_error(serve, tmp_path):
    server = serve("--save", "world.db")
    (tmp_path / "world.db").rename(tmp_path / "moved.db")
    server.process.terminate()

    server.assert_explains(1, "worldkeep: Cannot write to the save world.db")
    assert "saved to" not in server.out


def test_a_few_kills_lose_nothing(worldkeep, tmp_path):
    (tmp_path / "tmp").mkdir()
    arguments = ["bench", "crash", "--rounds", 8, "--seed", 1, "--json"]

    bench = worldkeep(*arguments, TMPDIR=str(tmp_path / "tmp")).finish()

    assert (bench.code, bench.err) == (0, "")
    figures = json.loads(bench.out)
    assert figures["rounds"] == 8 and figures["saves_reported"] > 0 and figures["loots"] > 0
    assert list((tmp_path / "tmp").iterdir()) == []


def test_the_docs_have_every_option_of_saves(request):
    docs = (request.config.rootpath / "docs/inspector.md").read_text("utf-8")

    for name, command in typer.main.get_command(app).commands["saves"].commands.items():
        assert f"worldkeep saves {name} " in docs
        for option in command.params:
            assert option.param_type_name == "argument" or f"`{option.opts[0]}" in docs
