"""wk.Server and wk.Client over real QUIC on loopback, driven as a plain script would."""

import gc
import subprocess
import sys
import time
import unicodedata
from functools import partial

import pytest

import worldkeep as wk

from support.events import game_events
from support.village import RIGHT, Health, Hit, Label, Purse, earn, place, village

PATIENCE = 30  # seconds, against hangs


class Host:
    def __init__(self, **settings):
        self.server = wk.Server(village(), **settings)
        self.address = self.server.listen(port=0)
        self.clients = []

    def join(self, client, address=None):
        self.clients.append(client.connect(address or self.address))
        self.play_until(lambda: client.ready)
        return client

    def play_until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < end
            self.server.step()
            for client in self.clients:
                if client.error is None:
                    client.update(1 / 30)
            time.sleep(0.004)


@pytest.fixture
def hosting():
    hosts = []
    yield lambda **settings: hosts.append(Host(**settings)) or hosts[-1]
    for host in hosts:
        for client in host.clients:
            client.disconnect()
        host.server.close()


def test_players_walk_equip_and_hear_events(hosting):
    host = hosting()
    ada, bob = host.join(wk.Client(village(), "ada")), host.join(wk.Client(None, "bob"))
    avatar = host.server.player("ada").avatar
    sword = avatar.inventory.add(host.server.game.items["sword"])
    host.play_until(lambda: len(ada.avatar.inventory))

    ada.move(1, 0)
    ada.equip(sword)
    avatar.emit(Hit(3))
    seen = bob.map.get(avatar.id)
    host.play_until(lambda: seen.equipment and place(seen)[0] > 1)

    assert seen.equipment[RIGHT].kind.name == "sword"
    assert [type(event).__name__ for event in game_events(bob)] == ["Hit", "Equipped"]
    ada.disconnect()
    host.play_until(lambda: not seen.exists)


def test_a_crowd_and_a_large_value_arrive(hosting):
    host = hosting()
    ada = host.join(wk.Client(village(), "ada"))
    green = host.server.map("green")
    green.spawn_many(wk.Columns(wk.Position, x=[0.02 * n for n in range(1000)]), Health())
    book = green.spawn(wk.Position(), Label("saga" * 50_000))
    host.play_until(lambda: len(ada.map.query(Health)) == 1001 and ada.map.get(book.id))

    for entity in green.query(Health):
        entity[Health].current = 1
    host.play_until(lambda: all(one[Health].current == 1 for one in ada.map.query(Health)))

    assert ada.map.get(book.id)[Label] == book[Label]


def test_a_name_belongs_to_whoever_first_joined_under_it(hosting, monkeypatch, tmp_path):
    host = hosting()
    first = host.join(wk.Client(village(), "ada"))
    host.play_until(first.call(earn, 5).done)

    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("WORLDKEEP_HOME", str(tmp_path))
        with pytest.raises(wk.Rejected, match="belongs to somebody else"):
            host.join(wk.Client(village(), "ada"))
    assert first.ready

    second = wk.Client(village(), "ada")
    with pytest.raises(wk.Disconnected, match="logged in again"):
        host.join(second)
        host.play_until(lambda: first.error)
    host.play_until(lambda: second.ready)
    assert second.avatar[Purse].gold == 35


def test_a_password_keeps_others_out(hosting):
    host = hosting(password="sesame")

    for password in (None, "barley"):
        with pytest.raises(wk.Rejected, match="password"):
            host.join(wk.Client(None, "eve", password=password))
    assert host.join(wk.Client(None, "ada", password="sesame")).avatar


@pytest.mark.parametrize(("set_as", "typed_as"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_in_a_password_count_however_they_are_stored(hosting, set_as, typed_as):
    secret, typed = (unicodedata.normalize(form, "sésame, ouvre") for form in (set_as, typed_as))
    host = hosting(password=secret, admin_secret=secret)

    assert host.join(wk.Client(None, "ada", password=typed, admin_secret=typed)).avatar


@pytest.mark.parametrize("key", ["password", "admin_secret"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("open sesame\n", "line end"),
        ("open sesame\r", "line end"),
        ("\ufeffopen sesame", "byte order mark"),
        ("open sesame\udce9", "encoding"),
    ],
    ids=["lf", "crlf", "bom", "cp1252"],
)
def test_what_a_file_adds_to_a_password_is_named_and_the_password_is_not(key, text, cause):
    for make in (partial(wk.Server, village()), partial(wk.Client, None, "ada")):
        with pytest.raises(ValueError, match=cause) as error:
            make(**{key: text})
        assert "sesame" not in str(error.value)


def test_a_client_of_other_declarations_is_told_what_differs(hosting):
    host = hosting()

    with pytest.raises(wk.Rejected, match="'city'"):
        host.join(wk.Client(village("city"), "ada"))
    with pytest.raises(wk.Rejected, match="tick_rate is 30 on the server and 20 on the client"):
        host.join(wk.Client(village(tick_rate=20), "ada"))


def test_a_server_with_another_certificate_is_not_trusted(hosting):
    host = hosting()
    where, _ = host.address.split("#")

    with pytest.raises(wk.Disconnected, match="certificate"):
        host.join(wk.Client(None, "ada"), f"{where}#{'0' * 64}")
    assert where.startswith("127.0.0.1:") and host.server.players == []


def test_a_closing_server_says_goodbye(hosting):
    host = hosting()
    ada = host.join(wk.Client(None, "ada"))

    host.server.close()

    with pytest.raises(wk.Disconnected, match="shutting down"):
        for _ in range(PATIENCE * 100):
            ada.update(0.01)
            time.sleep(0.01)


SCRIPT = """
import sys, time
import worldkeep as wk

game = wk.Game("solo")
game.map("room")

with wk.Server(game) as server, wk.Client(game, "host") as me:
    me.connect(server.listen(port=0))
    me.move(0, 1)
    while not (me.ready and me.avatar[wk.Position].y > 1):
        server.update(1 / 60)
        me.update(1 / 60)
        time.sleep(0.004)
    print([player.name for player in me.map.players], "pyglet" in sys.modules)
"""


def test_a_host_plays_on_their_own_server_from_a_plain_script():
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=2 * PATIENCE
    )

    assert (run.stdout, run.stderr) == ("['host'] False\n", "")


def test_run_hides_old_objects_from_the_collector_only_while_it_runs(hosting):
    server, frozen = hosting().server, []
    server.run(0.01, after_tick=lambda: frozen.append(gc.get_freeze_count()))
    assert frozen[0] > 0 == gc.get_freeze_count()
    gc.freeze()
    try:
        server.run(0.01)
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()


def test_a_tick_that_overruns_is_counted_as_late(hosting):
    server = hosting().server
    server.run(0.01, after_tick=lambda: time.sleep(1.5 / server.game.tick_rate))
    assert server._realm.meter.counts["late_ticks"] == 1
