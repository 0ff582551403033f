"""The `server` that a game's code sees in any process of a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from worldkeep.cluster import letters
from worldkeep.cluster.far_maps import key_of
from worldkeep.game.features import Experience
from worldkeep.game.maps import Arrival, MapDesign
from worldkeep.game.structures import Component, Event
from worldkeep.lifecycle import map_notes
from worldkeep.lifecycle.atlas import exists_already
from worldkeep.lifecycle.profile import Place
from worldkeep.server import Server
from worldkeep.world import notes
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.task import Task

_LONGEST_LAG = 0.25  # seconds by which one process's play time may be behind another's


class Member(Server, ABC):
    """What concerns other maps is passed to the gateway."""

    def open(
        self,
        name: MapDesign | str,
        *,
        copy: str | None = None,
        seed: int | None = None,
        context: Iterable[Component] = (),
        experience: Experience | None = None,
    ) -> Map:
        atlas = self._conductor.atlas
        map = atlas.find(name, copy)
        with self._realm.vault.reads.harmless():
            if map.phase is not Phase.ASLEEP or self._realm.vault.has_note(map._id):
                raise exists_already(map)
        chosen = atlas.customise(map, seed, context, experience)
        self._tell_gateway(letters.Open(key_of(map), map_notes.identity_of(map, chosen.name)))
        return map

    def travel(
        self, map: Map | MapDesign | str, *, at: Arrival = None, copy: str | None = None
    ) -> Task[None]:
        to = self._conductor.atlas.find(map, copy)
        point = to._design._position(at)
        place = Place(to.name, to.copy, (point.x, point.y))
        return self._ask_gateway("Everybody's travel", letters.Exodus(place))

    def emit(self, event: Event) -> None:
        note = notes.Note.MAP_EVENT.pack(notes.pack_event(self._realm.catalog, event))
        super().emit(event)
        self._tell_gateway(letters.Broadcast(note))

    def _record_ban(self, name: str, reason: str, identity: str | None, goodbye: str) -> None:
        self._tell_gateway(letters.Ban(name, reason, identity, goodbye))

    def _keep_up_with(self, clock: int) -> None:
        """Timers travel with players, so all processes keep one time: that of the fastest."""
        if clock - self._realm.clock > self._realm.ticks_in(_LONGEST_LAG):
            self._realm.clock = clock

    @abstractmethod
    def _tell_gateway(self, notice: letters.Notice) -> None: ...

    @abstractmethod
    def _ask_gateway(self, what: str, request: letters.Exodus | letters.Close) -> Task[None]: ...
