"""Travel that concerns everybody: `server.travel`, and closing a map."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from worldkeep.errors import Disconnected, LoadFailed, Rejected
from worldkeep.game.builtins import Position
from worldkeep.game.maps import Arrival, MapDesign
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.map_run import MapRun
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profile import Place
from worldkeep.lifecycle.travels import Replaced, Travels
from worldkeep.store import StoreAway
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player
from worldkeep.world.task import Task


@dataclass
class _Migration:
    to: Map
    at: Position
    task: Task[None]
    run: MapRun | None = None
    decided: bool = False  # the map has loaded, and those who are away have been moved
    sent: dict[Player, Task[None]] = field(default_factory=dict)

    @property
    def place(self) -> Place:
        return Place(self.to.name, self.to.copy, (self.at.x, self.at.y))


class Migrations:
    def __init__(self, atlas: Atlas, presence: Presence, travels: Travels) -> None:
        self._atlas = atlas
        self._presence = presence
        self._travels = travels
        self._exodus: _Migration | None = None
        self._closing: dict[Map, _Migration] = {}
        atlas.on_forgotten = self._forgotten
        atlas.read_for_forgetting = travels.read_for_relocating

    @property
    def is_busy(self) -> bool:
        return self._exodus is not None or bool(self._closing)

    @property
    def awaited(self) -> set[Map]:
        """The maps that players are on their way to."""
        maps = {journey.map for journey in self._travels.journeys.values()}
        return maps if self._exodus is None else maps | {self._exodus.to}

    def take_everybody(self, to: Map, at: Arrival) -> Task[None]:
        exodus = _Migration(to, to._design._position(at), Task("Everybody's travel"))
        if self._exodus is not None:
            self._exodus.task._finish(Replaced())
        self._exodus = exodus
        self._send_the_rest(exodus)
        return exodus.task

    def close(self, map: Map, fallback: Map | MapDesign | str | None) -> Task[None]:
        map = self._atlas.find(map, None)
        if map in self._closing:
            return self._closing[map].task
        to = self.fallback_for(map, fallback)
        closing = _Migration(to, to._design._position(None), Task(f"Closing {map._label}"))
        self._closing[map] = closing
        map._closing = True
        for earlier in self._closing.values():
            if earlier.to is map:
                earlier.to, earlier.at = closing.to, closing.at
        return closing.task

    def fallback_for(self, map: Map, asked: Map | MapDesign | str | None) -> Map:
        atlas = self._atlas
        choices = [atlas.start, atlas.first()] if asked is None else [atlas.find(asked, None)]
        to = next((one for one in choices if one is not map and not one._closing), None)
        if to is None:
            raise ValueError(f"Closing {map._label} needs another open map: close(fallback=...).")
        return to

    def place_for(self, player: Player) -> Place | None:
        """Where one who disconnects now will come back, if everybody is being taken there."""
        exodus = self._exodus
        if exodus and exodus.decided and player in exodus.sent and not exodus.sent[player].done():
            return exodus.place
        return None

    @property
    def tasks(self) -> set[Task[None]]:
        """Of all travel that is not finished, single players' too."""
        ours = filter(None, [self._exodus, *self._closing.values()])
        return {migration.task for migration in ours} | self._travels.tasks

    def cancel(self, tasks: Collection[Task[None]], reason: str) -> None:
        error = Rejected(f"It was not finished: {reason}.")
        for map, migration in [(None, self._exodus), *self._closing.items()]:
            if migration is None or migration.task not in tasks:
                continue
            if map is None:
                self._exodus = None
            else:
                map._closing = False
                del self._closing[map]
            self._travels.cancel(set(migration.sent.values()), error)
            migration.task._finish(error)
        self._travels.cancel(tasks, error)

    def start_over(self) -> None:
        """A slot was loaded. Everybody's travel begins again, from what that has."""
        if (exodus := self._exodus) is not None:
            exodus.to = self._atlas.find(exodus.to.name, exodus.to.copy)
            exodus.run, exodus.decided = None, False
            exodus.sent = {one: task for one, task in exodus.sent.items() if not task.done()}

    def abandon(self, reason: str) -> None:
        self.cancel(self.tasks, reason)

    def tend(self) -> None:
        if self._travels.is_held or self._travels.paused:
            return
        if self._exodus is not None:
            with suppress(StoreAway):
                self._tend_exodus(self._exodus)
        for map, closing in list(self._closing.items()):
            with suppress(StoreAway):
                self._tend_closing(map, closing)

    def _tend_exodus(self, exodus: _Migration) -> None:
        if exodus.to.phase is Phase.CLOSED or exodus.to._closing:
            self._end(exodus, Rejected(f"The map {exodus.to._label} is closed."))
            return
        exodus.run = exodus.run or self._atlas.wake(exodus.to, for_player=True)
        if self._exodus is not exodus:
            return  # one of the map's hooks has asked for another
        if exodus.run.failure is not None:
            self._end(exodus, exodus.run.failure)
            return
        if not exodus.decided and exodus.to.phase >= Phase.WAITING:
            with self._travels.ready_to_relocate(None):
                exodus.decided = True
                self._atlas.start = exodus.to
                self._send_the_rest(exodus)
                self._travels.relocate(None, exodus.place)
        if exodus.decided and all(task.done() for task in exodus.sent.values()):
            self._end(exodus, who_stayed(exodus.sent))

    def _send_the_rest(self, exodus: _Migration) -> None:
        for player in list(self._presence.players.values()):
            if player not in exodus.sent:
                exodus.sent[player] = self._travels.send(player, exodus.to, exodus.at)

    def _end(self, exodus: _Migration, error: Exception | None) -> None:
        self._exodus = None
        exodus.task._finish(error)

    def _tend_closing(self, map: Map, closing: _Migration) -> None:
        errors = [task._error for task in closing.sent.values()]
        failure = next((error for error in errors if isinstance(error, LoadFailed)), None)
        if failure is None and map._players:
            to = self._fallback_of(closing)
            for player in map.players:
                if player._key not in self._travels.journeys:
                    closing.sent[player] = self._travels.send(player, to, None, forced=True)
            return
        if failure is None and map.phase is not Phase.CLOSED:  # it may have been forgotten
            with self._atlas.ready_to_stop(map, remembered=False):
                self._atlas.discard(map)
        del self._closing[map]
        map._closing = False
        closing.task._finish(failure)

    def _fallback_of(self, closing: _Migration) -> Map:
        """A copy that was forgotten meanwhile is opened afresh."""
        closing.to = self._atlas.find(closing.to.name, closing.to.copy)
        return closing.to

    def _forgotten(self, map: Map) -> None:
        """Those who were away from it start afresh: there, or if it is closed, elsewhere."""
        to: Map | None = map
        if map.phase is Phase.CLOSED:
            to = self._fallback_of(self._closing[map]) if map in self._closing else None
            if self._atlas.start is map:
                self._atlas.start = to or self._atlas.first()
        self._travels.relocate(map, Place(to.name, to.copy, None) if to else None)


def who_stayed(sent: Mapping[Player, Task[None]]) -> Rejected | None:
    reasons = [
        f"{player.name!r} stayed behind: {task._error}"
        for player, task in sent.items()
        if task._error and not isinstance(task._error, Replaced | Disconnected)
    ]
    return Rejected("; ".join(reasons)) if reasons else None
