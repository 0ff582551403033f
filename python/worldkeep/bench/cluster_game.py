"""Two maps, each of which can be made busier than one core can bear."""

import math

import worldkeep as wk

SHEEP = 20_000
ITEMS = 50

game = wk.Game("bench-cluster")
MAPS = [game.map(name, sleep_after=None).name for name in ("east", "west")]
STONE = game.item("stone")
game.avatar(wk.Inventory(capacity=ITEMS))


@game.component(visible_to=wk.SERVER, saved=False)
class Flock(wk.Component):
    is_busy: bool = False
    ticks: wk.u32 = 0


game.map_state(Flock())


@game.system()
def think(tick: wk.Tick) -> None:
    """Plain Python, which threads could not share."""
    flock = tick.map.state[Flock]
    if flock.is_busy:
        flock.ticks += 1
        for sheep in range(SHEEP):
            min(math.hypot(math.sin(sheep + bush), math.cos(tick.time)) for bush in range(12))


@game.on(wk.PlayerEntered)
def pack(event: wk.PlayerEntered) -> None:
    for _ in range(ITEMS if event.new else 0):
        event.player.require_avatar().inventory.add(STONE)


@game.command
def work(player: wk.Player, is_busy: bool) -> int:
    """Returns the busy ticks so far."""
    flock = player.map.state[Flock]
    flock.is_busy = is_busy
    return flock.ticks


@game.command
def go(player: wk.Player, map: str) -> None:
    player.travel(map)
