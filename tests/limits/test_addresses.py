"""One address gets a share of the connections, of the handshakes and of the guesses."""

import os
import subprocess
from pathlib import Path

import pytest

import worldkeep as wk
from worldkeep.bench import namespace

from support.forgeries import come_from
from support.village import converge, start
from support.wires import Tap

HERE = Path(__file__).parent
HOME, ELSEWHERE = "192.0.2.1:4000", "192.0.2.2:4000"  # only names, on simulated links
TWO = wk.Limits(connections_per_address=2)


def knock(sim, address, name, **options):
    """The refusal, or else the client."""
    come_from(sim, address)
    try:
        return sim.connect(wk.Client(sim.server.game, name, **options))
    except (wk.Rejected, wk.Disconnected) as error:
        return str(error)


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        (HOME, "192.0.2.1:5000", True),
        (HOME, "[::ffff:192.0.2.1]:5000", True),
        ("[2001:db8::1]:1", "[2001:db8::ffff:2]:1", True),
        (HOME, ELSEWHERE, False),
        ("[2001:db8::1]:1", "[2001:db8:0:1::1]:1", False),
        ("127.0.0.1:1", "127.0.0.1:1", False),
        ("[::1]:1", "[::1]:1", False),
        ("in memory", "in memory", False),
    ],
)
def test_an_address_is_a_host_or_an_ipv6_network_and_loopback_is_free(first, second, is_one):
    sim, _ = start(limits=TWO)
    knock(sim, first, "ada"), knock(sim, first, "bob")

    assert ("allows 2 connections from one address" in str(knock(sim, second, "cat"))) == is_one
    assert len(sim.server.players) == 3 - is_one


def test_those_of_a_full_address_reconnect_log_in_again_and_make_room():
    sim, _ = start(limits=TWO)
    ada, _ = knock(sim, HOME, "ada"), knock(sim, HOME, "bob")

    sim.link(ada).loss = 1
    sim.wait(11.0)
    sim.link(ada).loss = 0
    bob = knock(sim, HOME, "bob")
    converge(sim, ada, bob)
    assert "connections_per_address" in knock(sim, HOME, "cat")

    sim.leave(bob)
    assert knock(sim, HOME, "cat").ready


def test_connections_that_say_nothing_count_until_they_are_dropped():
    sim, _ = start(limits=TWO)
    come_from(sim, HOME)
    for name in ("eve", "ivy"):
        Tap(sim, sim.connect(wk.Client(None, name, timeout=60), wait=False)).up.stream.hold()

    assert "allows 2 connections" in knock(sim, HOME, "ada")
    assert knock(sim, ELSEWHERE, "bob").ready
    sim.wait(11.0)
    assert knock(sim, HOME, "ada").ready


@pytest.mark.parametrize("secret", ["password", "admin_secret"])
def test_after_ten_wrong_guesses_an_address_learns_nothing_for_a_minute(secret):
    right = {secret: "open sesame"}
    sim, _ = start(**right)

    told = [knock(sim, HOME, "eve", **{secret: f"guess number {n}"}) for n in range(11)]

    assert ["too often" in refusal for refusal in told] == [False] * 10 + [True]
    assert knock(sim, HOME, "eve", **right) == told[-1]
    assert knock(sim, ELSEWHERE, "ada", **right).ready
    sim.wait(55.0)
    assert knock(sim, HOME, "eve", **right) == told[-1]
    sim.wait(5.0)
    assert knock(sim, HOME, "eve", **right).ready


def test_neither_a_right_password_nor_a_missing_one_is_a_guess_or_earns_one():
    sim, _ = start(password="open sesame", limits=wk.Limits(guesses_per_minute=2))

    for name in ("ada", "bob"):
        assert "missing" in knock(sim, HOME, name)
        assert knock(sim, HOME, name, password="open sesame").ready
        assert "missing or wrong" in knock(sim, HOME, name, password="barley")

    assert "too often" in knock(sim, HOME, "eve", password="barley")


def test_the_oldest_guesser_is_forgotten_when_there_are_too_many(monkeypatch):
    monkeypatch.setattr("worldkeep.lifecycle.doorman.MOST_GUESSING_ADDRESSES", 3)
    sim, _ = start(password="open sesame", limits=wk.Limits(guesses_per_minute=1))
    for host in range(4):
        knock(sim, f"192.0.2.{host}:1", "eve", password="barley")

    assert "too often" in knock(sim, "192.0.2.1:1", "eve", password="open sesame")
    assert knock(sim, "192.0.2.0:1", "eve", password="open sesame").ready


def test_on_real_sockets(private_network):
    paths = os.pathsep.join(filter(None, [str(HERE.parent), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": paths}
    options = {"env": environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(namespace.python(str(HERE / "crowding.py")), **options) as process:
        _, errors = process.communicate()

    assert process.returncode == 0, errors
