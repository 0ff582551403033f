"""Drives the archipelago on a real cluster."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from cluster import archipelago

import worldkeep as wk
from worldkeep.bench.cluster_rig import Rig

_TIMEOUT = 60.0  # seconds, so that nobody takes a busy machine for an outage
_numbers = count()


class Voyage(Rig):
    def __init__(self, url, folder, *options):
        self.folder = folder
        self.password = "tern" if "--password" in options else None
        log = folder / f"log-{next(_numbers)}"
        options = ("--trace", "--timeout", str(_TIMEOUT), *options)
        super().__init__(archipelago.__file__, url, log, *options)

    def client(self, name, game=archipelago.game, **options):
        defaults = {"password": self.password, "timeout": _TIMEOUT}
        return wk.Client(game, name, **defaults | options)

    def expect_silence(self, *clients):
        """From now on these notice one soon, so a call of theirs may fail at any time."""
        for client in clients or self.clients:
            client._guest._timeout = 3.0

    def meanwhile(self, slow, *arguments, **options):
        """Calls it while the clients play, or they would fall silent and be dropped."""
        with ThreadPoolExecutor(1) as pool:
            call = pool.submit(slow, *arguments, **options)
            self.until(call.done)
        return call.result()

    def join(self, name, to=None, **options):
        client = self.connect(self.client(name, **options))
        if to is not None and to != client.map.name:
            self.travel(client, to)
        client.take_events()
        return client

    def join_loading_by_hand(self, name):
        client = self.client(name, manual_loading=True).connect(self.address)
        self.clients.append(client)
        self.until(lambda: "TravelBegun" in kinds_of(client.take_events()))
        client.finish_loading()
        self.until(lambda: client.playing)
        return client

    def run(self, client, code):
        """On the client's map. Calls fail during an outage, and none is expected here."""
        return json.loads(self.answer(client.call("run", code)))

    def travel(self, client, map, copy=None):
        self.run(client, f"player.travel({map!r}, copy={copy!r})")
        self.until_on(client, map, copy)

    def until_on(self, client, map, copy=None):
        self.until(lambda: client.playing and (client.map.name, client.map.copy) == (map, copy))

    def finish(self, client, code):
        """Waits for the task that the code gives, on a client that stays where it is."""
        self.run(client, f"TASKS.append({code})")
        self.until(lambda: self.run(client, "TASKS[-1].done()"))
        return self.run(client, "TASKS[-1].result()")

    def pid(self, map):
        return self.row_of(map)["pid"]

    def kill(self, pid):
        self.expect_silence()
        os.kill(pid, signal.SIGKILL)

    def pause(self, pid):
        self.expect_silence()
        os.kill(pid, signal.SIGSTOP)
        states_of_threads = ["ps", "-L", "-o", "state=", "-p", str(pid)]
        self.until(lambda: set(subprocess.check_output(states_of_threads).split()) == {b"T"})

    def until_logged(self, words):
        """Ray passes a map's log on with a delay."""
        self.until(lambda: words in self.log.read_text())

    def vanish(self, client):
        """As a killed process does: its socket closes, and it says no goodbye."""
        self.clients.remove(client)
        client._transport._connector._socket.close()

    def leave(self, client):
        left = self.hooks(client.name).count([client.map.name, "PlayerLeft"])
        map = client.map.name
        self.clients.remove(client)
        client.disconnect()
        self.until(lambda: self.hooks(client.name).count([map, "PlayerLeft"]) > left)

    def send_all_home(self):
        while self.clients:
            self.clients.pop().disconnect()

    def hooks(self, name):
        path = self.folder / "hooks"
        entries = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
        return [rest for who, *rest in entries if who == name]

    def story(self, start=0):
        """The end of the log, without its routine."""
        lines = self.log.read_text()[start:].splitlines()
        routine = ("Saving", "Saved", "CellReady", "CellUnloading", "CellUnloaded")
        return "\n".join([line for line in lines if not line.endswith(routine)][-100:])

    def set_trap(self, step):
        (self.folder / "draft").write_text(step)
        (self.folder / "draft").rename(self.folder / "trap")

    def until_sprung(self):
        self.until((self.folder / "sprung").exists)

    def release_trap(self):
        (self.folder / "sprung").unlink()


def worldkeep(*arguments):
    command = [sys.executable, "-m", "worldkeep", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def items_of(client):
    return [item.id for item in client.avatar.inventory]


def kinds_of(events):
    """Of those about travel and the connection."""
    others = (wk.TravelProgress, wk.Equipped, wk.Unequipped)
    return [type(one).__name__ for one in events if not isinstance(one, others)]
