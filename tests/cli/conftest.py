import os
import re
import subprocess
import sys
import threading

import pytest

PATIENCE = 120  # seconds; only against hangs

ARENA = """
import worldkeep as wk

game = wk.Game("arena")
SWORD = game.item("sword", slots=[wk.Slot.RIGHT_HAND, wk.Slot.BACK], animation_set="blade")
game.avatar(wk.Inventory())
game.map("arena")

@game.on(wk.PlayerEntered)
def arm(event):
    event.player.avatar.inventory.add(SWORD)

@game.command
def roll(player: wk.Player) -> int:
    return player.map.rng.getrandbits(60)
"""


class Running:
    """A `worldkeep` process."""

    def __init__(self, process):
        self.process = process
        self.out = self.err = ""

    def wait_for(self, pattern):
        for line in self.process.stdout:
            self.out += line
            if found := re.search(pattern, line):
                return found
        raise AssertionError(f"It ended without {pattern!r}:\n{self.finish().out}{self.err}")

    def finish(self):
        self.code = self.process.wait(PATIENCE)
        self.out += self.process.stdout.read()
        self.err += self.process.stderr.read()
        return self

    def assert_explains(self, code, *words):
        self.finish()
        message = " ".join(self.err.replace("│", " ").split())  # usage errors come in a box
        assert "Traceback" not in message
        assert self.code == code, message
        for word in words:
            assert word in message


@pytest.fixture
def worldkeep(tmp_path):
    """Starts the command in a folder that holds arena.py."""
    (tmp_path / "arena.py").write_text(ARENA)
    started = []

    def start(*arguments, folder=tmp_path, entry=("-m", "worldkeep"), **variables):
        environment = {**os.environ, "TERM": "dumb", "WORLDKEEP_PASSWORD": None, **variables}
        process = subprocess.Popen(
            [sys.executable, "-P", *entry, *map(str, arguments)],
            cwd=folder,
            env={name: value for name, value in environment.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        started.append((process, watchdog))
        return Running(process)

    yield start
    for process, watchdog in started:
        watchdog.cancel()
        with process:
            process.kill()


@pytest.fixture
def serve(worldkeep):
    def start(*arguments, target="arena:game", **variables):
        server = worldkeep("serve", target, "--port", 0, *arguments, **variables)
        server.address = server.wait_for(r"Serving .* at (\S+)")[1]
        return server

    return start
