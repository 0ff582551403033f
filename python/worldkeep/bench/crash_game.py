"""The game that `bench crash` kills: numbered gems and coins that never stop changing hands."""

import random
import signal
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import worldkeep as wk
from worldkeep.testing import Sim
from worldkeep.testing.network import Socket

PLAYERS = ("ada", "bob", "cyd")
MAPS = ("east", "west")
SITES = (0, 10, 20)  # the x of each cell with a chest, too far apart to be loaded together
COINS_PER_CHEST = 40
_CELL = 32.0
_GEMS_PER_SITE = 3  # the first lies on the ground
_MOST_MINTED = 40

# Where each gem is, by "gem N", and how many coins each holder has, by "coins of HOLDER".
Holdings = dict[str, str | int]

game = wk.Game("crash", view_radius=8.0)


@game.component
class Serial(wk.Component):
    number: int = 0


@game.component
class Progress(wk.Component):
    step: int = 0
    minted: int = 0


GEM = game.item("gem")
COIN = game.item("coin", stack=50)
game.avatar(wk.Inventory())
game.server_state(Progress())


def centre(site: int) -> tuple[float, float]:
    return (site + 0.5) * _CELL, _CELL / 2


def _placed_gems(map: str, site: int) -> list[int]:
    """Minted ones count up from 0, and these down from -1."""
    first = (MAPS.index(map) * len(SITES) + SITES.index(site)) * _GEMS_PER_SITE
    return [-1 - first - at for at in range(_GEMS_PER_SITE)]


def _declare(name: str) -> None:
    design = game.map(name, start=centre(0), cell_size=_CELL, unload_after=0.05, sleep_after=0.1)

    @design.generator(version=1)
    def build(cell: wk.CellDraft) -> None:
        if cell.y == 0 and cell.x in SITES:
            lying, *inside = _placed_gems(name, cell.x)
            cell.place("gem", GEM, Serial(lying), wk.Position(*centre(cell.x)))
            chest = cell.place("chest", wk.Position(*centre(cell.x)), wk.Inventory())
            chest.inventory.add(COIN, count=COINS_PER_CHEST)
            for number in inside:
                chest.inventory.add(GEM, Serial(number))


for _name in MAPS:
    _declare(_name)


def as_designed() -> Holdings:
    holdings: Holdings = {}
    for map in MAPS:
        for site in SITES:
            lying, *inside = _placed_gems(map, site)
            holdings[f"gem {lying}"] = f"the ground of {map}/{site}"
            holdings[f"coins of the chest of {map}/{site}"] = COINS_PER_CHEST
            holdings |= {f"gem {number}": f"the chest of {map}/{site}" for number in inside}
    return holdings


def name_of(holder: wk.Entity) -> str:
    """An avatar, a chest, or an item on the ground."""
    if holder.player is not None:
        return holder.player.name
    what = "chest" if wk.Inventory in holder else "ground"
    return f"the {what} of {holder.map.name}/{int(holder[wk.Position].x // _CELL)}"


class _RealSaves(Sim):
    """Only the network is simulated."""

    def _start(self, game: wk.Game) -> None:
        options = {key: one for key, one in self._options.items() if key != "first_tick"}
        self.server = wk.Server(game, **options)
        self._socket = Socket()
        self.server._transports.append(self._socket)


class _Play:
    def __init__(self, sim: Sim, rng: random.Random) -> None:
        self._sim = sim
        self._rng = rng
        self._clients = {name: sim.join(name, wait=False) for name in PLAYERS}

    def act(self) -> Iterator[tuple[str, Holdings]]:
        """What each player did, and what that changed."""
        for player in self._sim.server.players:
            avatar = player.avatar
            if avatar is None or player.held or player.map.phase is not wk.Phase.PLAYING:
                continue
            luck = self._rng.random()
            if luck < 0.06:
                avatar.teleport(*centre(self._rng.choice(SITES)))
                yield "teleports", {}
            elif luck < 0.1:
                other = MAPS[1 - MAPS.index(player.map.name)]
                player.travel(other, at=centre(self._rng.choice(SITES)))
                yield "travels", {}
            elif luck < 0.11:
                self._clients[player.name].disconnect()
                self._clients[player.name] = self._sim.join(player.name, wait=False)
                yield "reconnections", {}
            elif luck < 0.15:
                yield from self._mint(avatar)
            else:
                yield from self._move_something(avatar)

    def _mint(self, avatar: wk.Entity) -> Iterator[tuple[str, Holdings]]:
        progress = self._sim.server.state[Progress]
        if progress.minted < _MOST_MINTED:
            gem = avatar.map.spawn(GEM, Serial(progress.minted), avatar[wk.Position])
            progress.minted += 1
            yield "spawns", {f"gem {gem[Serial].number}": name_of(gem)}

    def _move_something(self, avatar: wk.Entity) -> Iterator[tuple[str, Holdings]]:
        rng, cell = self._rng, avatar.map.cell_at(avatar)
        others = [one.avatar for one in self._sim.server.players if one.avatar != avatar]
        other = rng.choice([cell.placed("chest"), None, *others[:1]])
        if other is None:
            lying = [one for one in avatar.map.query(Serial, wk.Position) if _is_in(one, cell)]
            carried = [one for one in avatar.inventory if Serial in one]
            if lying or carried:
                gem = rng.choice(lying + carried)
                gem = gem.move_to(avatar.inventory if gem in lying else avatar[wk.Position])
                yield "loots", {f"gem {gem[Serial].number}": name_of(gem.holder or gem)}
            return
        giver, taker = rng.sample([avatar, other], 2)
        if not (items := list(giver.inventory)):
            return
        item, what = rng.choice(items), "trades" if other.player else "loots"
        if Serial in item:
            key = f"gem {item[Serial].number}"
            item.move_to(taker.inventory)
            yield what, {key: name_of(taker)}
        else:
            item.move_to(taker.inventory, count=rng.randint(1, item.count))
            yield what, {f"coins of {name_of(e)}": e.inventory.count(COIN) for e in (giver, taker)}


def _is_in(entity: wk.Entity, cell: wk.Cell) -> bool:
    return entity.map.cell_at(entity) == cell


def play(path: Path, seed: int, tell: Callable[[tuple[Any, ...]], None]) -> None:
    """Never returns. It tells of each step before that can be saved, and of each save after."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    rng = random.Random(seed)
    sim = _RealSaves(game, seed=1, save=path, commit_every=0.05)
    playing = _Play(sim, rng)
    saving: wk.SaveTask | None = None
    for step in count(sim.server.state[Progress].step + 1):
        deeds = list(playing.act())
        sim.server.state[Progress].step = step
        tell(("step", step, deeds))
        if saving is None:
            asked, named = step, rng.random() < 0.2
            saving = (
                sim.server.save("slot", metadata={"step": step}) if named else sim.server.save()
            )
        sim.step()
        if saving.done():
            tell(("saved", asked, saving.result() is not None))
            saving = None
        time.sleep(0.0005)  # as a real server's ticks do, leave the writer some time
