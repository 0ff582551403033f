"""The game of `bench soak`, and its bots. They roam two forests, pick apples and pass gems on."""

import math
import random
import signal
import time
from multiprocessing.synchronize import Event
from typing import Any

import worldkeep as wk

MAPS = ("east", "west")
GEMS_PER_BOT = 3
_RANGE = 300.0  # bots turn back beyond it, so that what they can change has an end
_TREES_PER_CELL = 12
_FRAMES_PER_SECOND = 15

game = wk.Game("soak", view_radius=32.0)


@game.component
class Tree(wk.Component):
    picked: wk.u32 = 0


@game.component
class Serial(wk.Component):
    name: str = ""


@game.component
class Tally(wk.Component):
    picks: int = 0
    trades: int = 0
    travels: int = 0
    joins: int = 0


GEM = game.item("gem")
game.avatar(wk.Inventory(), speed=8.0)
game.server_state(Tally())


def _grow(cell: wk.CellDraft) -> None:
    for number in range(_TREES_PER_CELL):
        cell.place(f"tree-{number}", cell.random_position(), Tree())


for _name in MAPS:
    game.map(_name, cell_size=32, unload_after=2.0).generator(version=1)(_grow)


def _tally(player: wk.Player) -> Tally:
    return player.map.server.state[Tally]


@game.command
def arrive(player: wk.Player, first: bool) -> None:
    assert player.avatar is not None
    _tally(player).joins += 1
    for number in range(GEMS_PER_BOT if first else 0):
        player.avatar.inventory.add(GEM, Serial(f"{player.name}/{number}"))


@game.command
def pick(player: wk.Player, tree: wk.Entity) -> None:
    tree[Tree].picked += 1
    _tally(player).picks += 1


@game.command
def pass_on(player: wk.Player) -> None:
    others = [one.avatar for one in player.map.players if one is not player and one.avatar]
    if player.avatar and others and (gems := list(player.avatar.inventory)):
        gems[0].move_to(player.map.rng.choice(others).inventory)
        _tally(player).trades += 1


@game.command
def cross(player: wk.Player, x: float, y: float) -> None:
    player.travel(MAPS[1 - MAPS.index(player.map.name)], at=(x, y))
    _tally(player).travels += 1


class _Bot:
    def __init__(self, name: str, address: str) -> None:
        self._address = address
        self._random = random.Random(name)
        self._client = wk.Client(game, name).connect(address)
        self._arrival: wk.Reply[Any] | None = None
        self._has_gems = False

    def update(self, dt: float) -> None:
        client = self._client
        client.update(dt)
        client.take_events()
        if not client.ready or client.avatar is None:
            return
        if self._arrival is None:
            self._arrival = client.call(arrive, not self._has_gems)
        elif self._arrival.done():
            self._arrival.result()
            self._has_gems = True
            if self._random.random() < dt:
                self._act(client.avatar[wk.Position])

    def leave(self) -> None:
        self._client.disconnect()

    def _act(self, at: wk.Position) -> None:
        """About once a second. A call may be rejected, as when a travel overtakes it."""
        client, rng = self._client, self._random
        luck = rng.random()
        if luck < 0.005:
            client.disconnect()
            client.connect(self._address)
            self._arrival = None
        elif luck < 0.03:
            client.call(cross, rng.uniform(-_RANGE, _RANGE), rng.uniform(-_RANGE, _RANGE))
        elif luck < 0.2:
            client.call(pass_on)
        elif luck < 0.7 and (trees := client.map.query(Tree)):
            client.call(pick, rng.choice(trees))
        elif math.hypot(at.x, at.y) > _RANGE:
            client.move(-at.x, -at.y)
        else:
            heading = rng.uniform(0, math.tau)
            client.move(math.cos(heading), math.sin(heading))


def run_bots(count: int, address: str, stop: Event) -> None:
    """What a client raises ends this process, which fails the run."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    bots: list[_Bot] = []
    last = time.monotonic()
    while not stop.wait(max(0.0, last + 1 / _FRAMES_PER_SECOND - time.monotonic())):
        now = time.monotonic()
        if len(bots) < count:
            bots.append(_Bot(f"bot {len(bots)}", address))
        for bot in bots:
            bot.update(now - last)
        last = now
    for bot in bots:
        bot.leave()
