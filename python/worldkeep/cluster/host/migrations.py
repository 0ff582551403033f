"""A map's share of `server.travel`."""

from dataclasses import dataclass, field

from worldkeep.cluster.host.custody import Custody
from worldkeep.cluster.migrations import ClusterMigrations
from worldkeep.lifecycle.migrations import who_stayed
from worldkeep.lifecycle.profile import Place
from worldkeep.lifecycle.travels import Replaced
from worldkeep.world.map import Map
from worldkeep.world.player import Player
from worldkeep.world.task import Task


@dataclass
class _Evacuation:
    to: Place
    task: Task[None]
    joiners: set[int]  # the keys of those who were on their way in
    sent: dict[Player, Task[None]] = field(default_factory=dict)


class HostMigrations(ClusterMigrations):
    held: frozenset[Map] = frozenset()  # our map, while players from elsewhere are expected
    custody: Custody
    _evacuation: _Evacuation | None = None

    @property
    def awaited(self) -> set[Map]:
        return super().awaited | self.held

    def evacuate(self, to: Place) -> Task[None]:
        if self._evacuation is not None:
            self._evacuation.task._finish(Replaced())
        self._evacuation = _Evacuation(to, Task("Everybody's travel"), set(self._travels.sessions))
        return self._evacuation.task

    def place_for(self, player: Player) -> Place | None:
        one = self._evacuation
        return one.to if one and player in one.sent and not one.sent[player].done() else None

    def tend(self) -> None:
        super().tend()
        if (evacuation := self._evacuation) is None:
            return
        to, players = evacuation.to, self._presence.players
        map = self._atlas.find(to.map, to.copy)
        for key, player in list(players.items()):
            # Whoever comes later to the very map that all are going to has been sent already.
            if player not in evacuation.sent and (
                key in evacuation.joiners or map is not player.map
            ):
                evacuation.sent[player] = self._travels.send(player, map, to.point)
        evacuation.joiners &= self._travels.sessions.keys() - players.keys()
        have_gone = not evacuation.joiners and all(task.done() for task in evacuation.sent.values())
        if have_gone and self.custody.has_let_go():  # or the gateway could not move the leavers
            self._evacuation = None
            evacuation.task._finish(who_stayed(evacuation.sent))
