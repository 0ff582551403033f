"""What `worldkeep cluster` refuses before it starts Ray."""

import subprocess
import sys

import pytest

URL = "postgresql:///arena?host=/nowhere"
WITHOUT_THE_EXTRA = "import sys; sys.modules.update(ray=None, psycopg=None); "


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "--save"),
        ("--save world.db", "worldkeep saves copy FILE URL"),
        (f"--save {URL} --map-ports 9-1", "such as 7800-7899"),
        (f"--save {URL} --map-cpus nan", "--map-cpus"),
        (f"--save {URL} --timeout 1", "2 or more seconds"),
        (f"--save {URL} --ray-address ray://head", "HOST:PORT or auto"),
    ],
)
def test_a_bad_option_is_explained(worldkeep, options, words):
    worldkeep("cluster", "arena:game", *options.split()).assert_explains(2, words)


def test_status_says_that_a_database_is_empty(worldkeep, database):
    status = worldkeep("cluster", "status", WORLDKEEP_SAVE=database)
    status.assert_explains(1, "holds no worldkeep save")


def test_serve_takes_its_save_from_the_same_variable(serve, tmp_path):
    serve(WORLDKEEP_SAVE="world.db")
    assert (tmp_path / "world.db").exists()


@pytest.mark.parametrize(
    "command", ["cluster arena", "cluster status", "saves list", "serve arena"]
)
def test_a_missing_extra_is_named(worldkeep, tmp_path, command):
    code = WITHOUT_THE_EXTRA + "from worldkeep.cli import main; main()"
    arguments = [*command.split(), *([URL] if command == "saves list" else ["--save", URL])]
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode and 'pip install "worldkeep[cluster]"' in done.stderr
    assert "Traceback" not in done.stderr


def test_one_server_on_a_file_needs_no_extra(worldkeep, tmp_path):
    code = WITHOUT_THE_EXTRA + (
        "import arena, worldkeep.cli, worldkeep.testing\n"
        "with worldkeep.testing.Sim(arena.game, save='world.db') as sim: sim.join('ada')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
