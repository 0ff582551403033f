"""Measures what it costs a server to take everybody to another map, and whether that leaks."""

import gc
import sys
from collections.abc import Callable
from time import thread_time

import worldkeep as wk
from worldkeep.bench.figures import CheckFailed, heap_in_use_mb, peak_memory_mb, percentile
from worldkeep.bench.loopback import LoopbackClient

PLAYERS, ITEMS = 100, 50
WARM_UP_ROUNDS = 40  # until the server's history of recent ticks is full


class Rank(wk.Component):
    level: wk.u8 = 1


class Health(wk.Component):
    current: wk.u16 = 100


class Stamina(wk.Component):
    current: wk.u16 = 50


class Wear(wk.Component):
    left: wk.u16 = 1000


def _game() -> wk.Game:
    game = wk.Game("bench")
    for component in (Rank, Health, Stamina, Wear):
        game.component(component)
    slots = list(game.slots.values())[:4]
    kinds = [game.item(f"kind {number}", Wear(), slots=slots) for number in range(ITEMS)]
    game.player_state(Rank())
    game.avatar(Health(), wk.Inventory())
    combat = game.feature("combat")
    combat.adds_to_avatar(Stamina())
    # Each map sleeps as soon as it is left, so every trip also puts one away and wakes the other.
    game.map("town", sleep_after=0)
    game.map("crypt", sleep_after=0, experience=game.experience("raid", features=[combat]))

    @game.on(wk.PlayerEntered)
    def outfit(event: wk.PlayerEntered) -> None:
        if event.new and (avatar := event.player.avatar):
            items = [avatar.inventory.add(kind) for kind in kinds]
            for item, slot in zip(items, slots, strict=False):
                avatar.equip(item, slot)

    return game


def measure(rounds: int, on_round: Callable[[], object] = lambda: None) -> dict[str, object]:
    server = wk.Server(_game(), seed=1)
    clients = [
        LoopbackClient(server, f"client {number}", decodes=False, lateness=1)
        for number in range(PLAYERS)
    ]
    _run_until(server, clients, lambda: len(server.players) == PLAYERS)
    items = _items_of(server)
    milliseconds = [0.0] * (2 * rounds)
    for round_ in range(-WARM_UP_ROUNDS, rounds):
        if round_ == 0:
            blocks, heap, peak = _python_blocks(), heap_in_use_mb(), peak_memory_mb()
        for leg, name in enumerate(("crypt", "town")):
            milliseconds[2 * max(round_, 0) + leg] = _trip(server, clients, name) * 1000
        on_round()
    growth = {
        # Each timing above is one block, and none of the server's.
        "python_blocks_growth": _python_blocks() - blocks - len(milliseconds),
        "heap_growth_mb": _difference(heap_in_use_mb(), heap),
        "peak_resident_growth_mb": _difference(peak_memory_mb(), peak),
    }
    if _items_of(server) != items or len(items) != PLAYERS * ITEMS:
        raise CheckFailed("the players do not have the items that they set out with")
    return {
        "players": PLAYERS,
        "items_each": ITEMS,
        "round_trips": rounds,
        "travel_ms": round(percentile(milliseconds, 50), 1),
        "travel_p99_ms": round(percentile(milliseconds, 99), 1),
        **growth,
    }


def _trip(server: wk.Server, clients: list[LoopbackClient], name: str) -> float:
    """The server's CPU seconds, from the request until every client holds its whole new view."""
    start = thread_time()
    task = server.travel(name)
    seconds = thread_time() - start + _run_until(server, clients, task.done)
    if [map.name for map in server.maps] != [name]:
        raise CheckFailed(f"after travel to {name}, other maps are awake")
    return seconds


def _run_until(
    server: wk.Server, clients: list[LoopbackClient], is_over: Callable[[], bool]
) -> float:
    seconds = 0.0
    while not (is_over() and all(client.has_been_sent_all() for client in clients)):
        start = thread_time()
        server.step()
        seconds += thread_time() - start
        for client in clients:
            client.update()
    return seconds


def _items_of(server: wk.Server) -> list[int]:
    avatars = [player.avatar for player in server.players]
    return [item.id for avatar in avatars if avatar for item in avatar.inventory]


def _difference(after: float | None, before: float | None) -> float | None:
    return None if after is None or before is None else round(after - before, 3)


def _python_blocks() -> int:
    gc.collect()
    return sys.getallocatedblocks()
