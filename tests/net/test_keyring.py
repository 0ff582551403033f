import hmac
import json
import os
import subprocess
import sys

import pytest

from worldkeep.net.address import Address
from worldkeep.net.keyring import Keyring, KeyringError

ONE, OTHER = "11" * 32, "22" * 32
PLACE = Address("example.org", 7777)

USES = {
    "server": Keyring.server_identity,
    "client": lambda keyring: keyring.secret_for(ONE),
    "pin": lambda keyring: keyring.pin(PLACE, ONE),
}


def test_the_home_is_the_argument_or_the_variable_or_the_platforms(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name: str(tmp_path / name))
    monkeypatch.delenv("WORLDKEEP_HOME", raising=False)
    assert Keyring().home == tmp_path / "worldkeep"
    monkeypatch.setenv("WORLDKEEP_HOME", str(tmp_path / "variable"))
    assert Keyring().home == tmp_path / "variable"
    assert Keyring(str(tmp_path / "given")).home == tmp_path / "given"
    assert not list(tmp_path.iterdir())


def test_a_server_keeps_its_certificate(tmp_path):
    identity = Keyring(tmp_path / "a").server_identity()
    assert Keyring(tmp_path / "a").server_identity() == identity
    assert Keyring(tmp_path / "b").server_identity().fingerprint != identity.fingerprint
    assert "PRIVATE" not in repr(identity)


def test_each_server_gets_its_own_secret(tmp_path):
    secret = Keyring(tmp_path).secret_for(ONE)
    master = bytes.fromhex(json.loads((tmp_path / "client.json").read_text())["secret"])
    assert secret == hmac.digest(master, bytes.fromhex(ONE), "sha256")
    assert Keyring(tmp_path).secret_for(ONE) == secret
    assert Keyring(tmp_path).secret_for(OTHER) != secret


def test_the_first_pin_of_a_host_and_port_stays(tmp_path):
    keyring = Keyring(tmp_path)
    assert keyring.pinned(PLACE) is None
    assert keyring.pin(PLACE, ONE) == ONE
    assert keyring.pin(PLACE, OTHER) == ONE
    assert keyring.pinned(Address("EXAMPLE.org", 7777)) == ONE
    assert keyring.pinned(Address("example.org", 7778)) is None
    assert keyring.pinned(Address("example_org", 7777)) is None


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_only_the_owner_has_access(tmp_path):
    for use in reversed(USES.values()):
        use(Keyring(tmp_path / "home"))
    paths = list(tmp_path.rglob("*"))
    assert len(paths) == 5
    assert not [path for path in paths if path.stat().st_mode & 0o077]


@pytest.mark.parametrize("use", USES.values(), ids=USES)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"\xff{", "damaged"),
        (b"[]", "damaged"),
        (b'{"version": 1}', "damaged"),
        (b'{"version": 1, "secret": "00", "fingerprint": 3, "certificate": "", "key": ""}', "dam"),
        (b'{"version": 2}', "Upgrade worldkeep"),
    ],
)
def test_an_unreadable_file_is_named_and_left_alone(tmp_path, use, content, message):
    use(Keyring(tmp_path))
    (path,) = tmp_path.rglob("*.json")
    path.write_bytes(content)
    with pytest.raises(KeyringError, match=message) as caught:
        use(Keyring(tmp_path))
    assert str(path) in str(caught.value)
    assert path.read_bytes() == content


def test_a_home_that_is_a_file_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(KeyringError, match="WORLDKEEP_HOME"):
        Keyring(tmp_path / "file").server_identity()


RACER = """
import secrets, sys
from worldkeep.net.address import Address
from worldkeep.net.keyring import Keyring
keyring = Keyring(sys.argv[1])
print(flush=True)
sys.stdin.read()
print(keyring.server_identity().fingerprint, keyring.secret_for("11" * 32))
print(keyring.pin(Address("host", 1), secrets.token_hex(32)))
"""


def test_processes_that_start_at_once_agree(tmp_path):
    command = [sys.executable, "-c", RACER, str(tmp_path / "home")]
    pipe = subprocess.PIPE
    racers = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for _ in range(4)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    answers = set()
    for racer in racers:
        with racer:
            answers.add(racer.stdout.read())
        assert racer.returncode == 0
    assert len(answers) == 1
    assert not list(tmp_path.rglob("*.tmp"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_keys_that_went_through_a_windows_editor_are_the_same(tmp_path, encoding):
    keyring, address = Keyring(tmp_path), Address("example.test", 1)
    identity = keyring.server_identity()
    secret = keyring.secret_for(keyring.pin(address, identity.fingerprint))
    for path in tmp_path.rglob("*.json"):
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")

    assert keyring.server_identity() == identity
    assert keyring.secret_for(keyring.pinned(address)) == secret


def test_a_slip_in_an_edited_file_is_placed(tmp_path):
    (tmp_path / "server.json").write_text('{\n"version": 1,\n}')
    with pytest.raises(KeyringError, match=r"damaged at line [23]"):
        Keyring(tmp_path).server_identity()
