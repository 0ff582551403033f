"""The game of `bench net`: field at any size, with avatars that their clients steer."""

import math
import random
import time
from dataclasses import replace

import worldkeep as wk
from worldkeep.bench.workloads import TICK_RATE, WORKLOADS, Attributes, Mover, Scenario

WATCHER = "watcher"  # begins the name of each full client


class Stamp(wk.Component):
    """When the server computed this tick, by the clock that all processes of a machine share."""

    at: wk.f64 = 0.0


class Field:
    def __init__(self, clients: int) -> None:
        field = WORKLOADS["field"]
        scale = clients / field.clients
        self.workload = replace(
            field,
            side=field.side * math.sqrt(scale),
            clients=clients,
            others=round(field.others * scale),
        )
        self.commands_run = 0
        self._scenario = Scenario(self.workload)
        self._entered = 0
        self._random = random.Random(1)
        game = self.game = self._scenario.game
        game.component(visible_to=wk.OWNER)(Stamp)
        game.on(wk.PlayerEntered)(self._place)
        game.system(Stamp)(self._stamp)

        @game.command
        def cast(player: wk.Player, cost: wk.u8) -> None:
            assert player.avatar is not None
            attributes = player.avatar[Attributes]
            attributes.mana = (attributes.mana - cost) % 500
            self.commands_run += 1

    def populate(self, plane: wk.Map) -> None:
        """Once the first clients are all there."""
        for _ in range(self.workload.others):
            self._scenario.add_entity(plane.spawn())

    def _place(self, event: wk.PlayerEntered) -> None:
        avatar, side = event.player.avatar, self.workload.side
        assert avatar is not None
        self._entered += 1
        if self._entered <= self.workload.clients:
            self._scenario.add_entity(avatar)
            avatar.remove(Mover)
        else:
            place = wk.Position(self._random.uniform(0, side), self._random.uniform(0, side))
            avatar.add(place, Attributes())
        if event.player.name.startswith(WATCHER):
            avatar.add(Stamp())

    def _stamp(self, tick: wk.Tick, stamp: wk.Columns) -> None:
        stamp.at[:] = time.monotonic()


class Habits:
    """A player walks, takes a new heading about every two seconds, and casts once a second."""

    def __init__(self, name: str) -> None:
        self._random = random.Random(name)
        self._ticks = self._random.randrange(TICK_RATE)
        self._turn()

    def advance(self) -> bool:
        """By one tick. Returns whether to cast."""
        self._ticks += 1
        if self._ticks >= self._turn_at:
            self._turn()
        return self._ticks % TICK_RATE == 0

    def _turn(self) -> None:
        heading = self._random.uniform(0, math.tau)
        self.direction = math.cos(heading), math.sin(heading)
        self._turn_at = self._ticks + self._random.expovariate(0.5) * TICK_RATE
