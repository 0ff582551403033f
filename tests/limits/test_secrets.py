"""Secrets are stored hashed or for their owner alone, and are never logged."""

import base64
import contextlib
import hashlib
import json
import logging
import os
import traceback
from pathlib import Path

import pytest
from typer.testing import CliRunner

import worldkeep as wk
from worldkeep.cli import app
from worldkeep.net.keyring import Keyring
from worldkeep.recording import blocks
from worldkeep.store import shown

from support.village import village

PASSWORD, ADMIN_SECRET, WRONG = "open sesame", "speak, friend", "open barley"


def spellings(secret):
    raw = secret.encode() if isinstance(secret, str) else secret
    return [raw, raw.hex().encode(), base64.b64encode(raw)[:-4], repr(raw)[2:-1].encode()]


def play(folder):
    """Joins and refusals over QUIC. Returns the errors and reprs, and the player's secret."""
    game, told = village(), []
    settings = {"password": PASSWORD, "admin_secret": ADMIN_SECRET}
    with wk.Server(game, save=folder / "world.db", **settings) as server:
        address = server.listen(port=0)
        for options in (
            {"password": WRONG},
            {"password": PASSWORD, "admin_secret": WRONG},
            {**settings, "record": folder / "run.replay"},
        ):
            with wk.Client(game, "ada", timeout=60, **options).connect(address) as client:
                with contextlib.suppress(wk.Rejected):
                    while not client.ready:
                        server.step()
                        client.update(0.001)
                told += [client, client.error, client._guest._hello]
        told += [server, server.status, server.inspect(), Keyring().server_identity()]
        modes = {path.name: path.stat().st_mode & 0o777 for path in folder.glob("world.db*")}
    assert [type(error) for error in told[1:9:3]] == [wk.Rejected, wk.Rejected, type(None)]
    return repr(told), Keyring().secret_for(address.partition("#")[2]), modes


def test_no_secret_is_in_a_log_an_error_a_save_or_a_recording(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    told, secret, _ = play(tmp_path)
    home = Path(os.environ["WORLDKEEP_HOME"])
    master = bytes.fromhex(json.loads((home / "client.json").read_text())["secret"])
    key = json.loads((home / "server.json").read_text())["key"].splitlines()[2]
    CliRunner().invoke(app, ["saves", "export", f"{tmp_path}/world.db", f"{tmp_path}/all.json"])

    places = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    places["run.replay"] = b"".join(inflated(tmp_path / "run.replay"))
    places |= {"log": caplog.text.encode(), "told": told.encode()}

    assert b"joined" in places["log"] and b"ada" in places["run.replay"]
    assert hashlib.sha256(secret).hexdigest().encode() in places["all.json"]
    assert [
        (name, spelling)
        for name, contents in places.items()
        for one in (PASSWORD, ADMIN_SECRET, WRONG, secret, master, key)
        for spelling in spellings(one)
        if spelling in contents
    ] == []


def inflated(path):
    with contextlib.closing(blocks.BlockFile(path)) as file:
        return [block.contents() for block in file.blocks_from(len(blocks.HEADER))]


def test_keys_saves_and_their_copies_are_for_their_owner_alone(tmp_path):
    os.umask(0)
    *_, modes = play(tmp_path)
    for command, source, copy in [
        ("backup", "world.db", "backup.db"),
        ("export", "world.db", "all.json"),
        ("import", "all.json", "imported.db"),
    ]:
        paths = [str(tmp_path / name) for name in (source, copy)]
        assert CliRunner().invoke(app, ["saves", command, *paths]).exit_code == 0
        modes[copy] = (tmp_path / copy).stat().st_mode & 0o777
    for name in ("server.json", "client.json"):
        modes[name] = Path(os.environ["WORLDKEEP_HOME"], name).stat().st_mode & 0o777
    modes.pop("world.db-lock", None)  # it is empty

    assert "world.db-wal" in modes and modes == dict.fromkeys(modes, 0o600)


@pytest.mark.parametrize(
    "where",
    [
        '"postgresql://ada:hunter2@/world"',
        " postgresql://ada:hunter2@/world",
        "jdbc:postgresql:///world?password=hunter2",
        "psql://ada:hunter2@/world",
        "postgresql//ada:hunter2@/world",
        "ada:hunter2@db/world",
        "dbname=world user=ada password=hunter2",
        "postgresql:///world&password=hunter2",
        "postgresql:///world?user=ada;password=hunter2",
        "postgresql:///world?user=ada?password=hunter2",
        "postgresql://ada:hunter2/world",
    ],
)
def test_a_mistyped_url_gives_its_password_to_no_error_and_no_file(where, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(
        wk.SaveError, match=r"URL (starts with|is malformed)|needs psycopg"
    ) as raised:
        wk.Server(village(), save=where)

    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "where",
    [
        "postgresql://ada@[2001:db8::1]:5433,db.invalid/world?port=1",
        "postgresql://%2Frun%2Fpostgresql/world",
        "./a:b@c/password=1.db",
        "C:/Users/ada@home/world.db",
    ],
)
def test_what_holds_no_password_is_shown_whole(where):
    assert shown(where) == where
