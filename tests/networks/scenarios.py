"""Each plays over a bad path, in a namespace of its own: python scenarios.py NAME"""

import sys

import numpy as np

import worldkeep as wk
from worldkeep.bench import namespace

from support.bad_path import Path
from support.village import Health, Hit, Purse, earn, place, village


class Story(Path):
    """In each tick wolves stir, one is hit, and the player's sword changes hands with a chest."""

    def __init__(self, wolves=30, **path):
        game, rng = village(), np.random.default_rng(1)
        self.is_running = False

        @game.system(Health, wk.Position)
        def stir(tick, health, position):
            if self.is_running:
                position.x += rng.uniform(-0.1, 0.1, len(position.x))
                health.current += 1

        super().__init__(game, **path)
        self.player, green = self.server.player("ada"), self.server.map("green")
        self.wolves = [
            green.spawn(wk.Position(*rng.uniform(-9, 9, 2)), Health()) for _ in range(wolves)
        ]
        self.chest = green.spawn(wk.Position(), wk.Inventory())
        self.sword = self.chest.inventory.add(game.items["sword"])
        self.told, self.is_running = 0, True
        self.after_tick = self._act

    def _act(self):
        if self.is_running:
            self.told += 1
            self.player.avatar.emit(Hit(self.told))
            other = self.chest if self.sword.holder != self.chest else self.player.avatar
            self.sword.move_to(other.inventory)

    def call(self):
        reply = self.client.call(earn, 1)
        self.play_until(reply.done)
        assert reply.result() == self.player.avatar[Purse].gold

    def finish(self, *, heard_all=True):
        self.call()
        self.is_running = False
        self.sword.move_to(self.player.avatar.inventory)
        self.play_until(self._has_converged)
        self.call()
        assert self.server.players == [self.player]
        assert [item.id for item in self.client.avatar.inventory] == [self.sword.id]
        hits = [event.amount for event in self.events if isinstance(event, Hit)]
        assert hits == (list(range(1, self.told + 1)) if heard_all else sorted(set(hits)))
        assert hits[-1] == self.told

    def _has_converged(self):
        def is_same(wolf, seen):
            return seen and seen[Health].current == wolf[Health].current and is_at(wolf, seen)

        def is_at(wolf, seen):
            return np.allclose(place(seen), place(wolf), rtol=0, atol=0.0051)

        return all(is_same(wolf, self.client.map.get(wolf.id)) for wolf in self.wolves)

    def bytes_down_per_tick(self, seconds):
        """Offered to the bottleneck, and carried by it."""
        lane = self.router.down
        offered, carried, told = lane.offered, lane.carried, self.told
        self.play_for(seconds)
        return np.array([lane.offered - offered, lane.carried - carried]) / (self.told - told)


def a_fifth_is_lost():
    story = Story(loss=0.2)
    for _ in range(10):
        story.call()
        story.play_for(0.3)
    story.finish()


def an_outage_of_ten_seconds():
    story = Story()
    story.play_for(1)
    story.router.loss = 1.0
    story.play_for(10.5)
    assert story.client.reconnecting
    story.router.loss = 0.0
    story.play_until(lambda: story.client.ready and not story.client.reconnecting)
    story.play_for(1)
    story.finish(heard_all=False)


def the_clients_port_changes():
    """More often than QUIC's library follows, so that in the end the client must dial again."""
    story = Story()
    for _ in range(5):
        story.play_for(0.5)
        story.router.change_port()
        heard = len(story.events)
        story.play_until(lambda heard=heard: len(story.events) > heard + 10)
    story.finish(heard_all=False)


def a_slow_link():
    story = Story(wolves=500)
    story.play_for(1)
    wanted, _ = story.bytes_down_per_tick(1)
    story.router.down.bytes_per_second = wanted * 30 / 6
    story.play_for(2)
    offered, carried = story.bytes_down_per_tick(4)
    assert offered < wanted / 2
    assert carried > offered / 2
    story.call()

    story.router.down.bytes_per_second = float("inf")
    assert any(story.bytes_down_per_tick(0.5)[1] > 0.9 * wanted for _ in range(100))
    story.finish()


def ipv6():
    story = Story(host="::1")
    assert story.server.address.startswith("[::1]:")
    story.play_for(1)
    story.finish()


if __name__ == "__main__":
    namespace.enter()
    globals()[sys.argv[1]]()
