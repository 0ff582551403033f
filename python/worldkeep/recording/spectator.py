"""A guest that is told what another was, and has no link to answer on."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from worldkeep._core import BadData
from worldkeep.errors import Rejected
from worldkeep.game.packing import Reader
from worldkeep.lifecycle.client_end.calls import Calls
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.lifecycle.client_end.queries import Queries
from worldkeep.limits import LARGEST_SERVER_MESSAGE
from worldkeep.net import messages
from worldkeep.net.link import Restart
from worldkeep.recording import checkpoints
from worldkeep.recording.recorder import RECORDED
from worldkeep.recording.steps import Act, Place
from worldkeep.world.catalog import Catalog
from worldkeep.world.notes import Note
from worldkeep.world.quota import Quota
from worldkeep.world.task import Task

T = TypeVar("T")


class _NoCalls(Calls):
    def read_reply(self, note: Note, reader: Reader) -> None:
        """It answers a call of the recorded client."""


class _NoQueries(Queries):
    def add(self, what: str, arguments: list[object], convert: Callable[[Any], T]) -> Task[T]:
        task: Task[T] = Task(f"admin.{what}")
        task._finish(Rejected("This is a replay, so there is no server to ask."))
        return task


class Spectator(Guest):
    def __init__(self, name: str, catalog: Catalog | None, quota: Quota) -> None:
        """The catalog is kept if the declarations are the same, and with it the game's classes."""
        hello = messages.Hello(messages.PROTOCOL, "", "", name, bytes(32), "", "")
        super().__init__(catalog, hello, timeout=0.0, manual_loading=False, quota=quota)
        self.name = name
        self.calls = _NoCalls()
        self.queries = _NoQueries()

    def perform(self, act: Act, values: tuple[Any, ...], shared: Callable[[int], bytes]) -> None:
        """Raises BadData."""
        self.quota.check_time()
        match act, values:
            case Act.DATAGRAM, (bytes(data),) if self.map is not None:
                self.map._replica.apply_datagram(data)
            case Act.FRAME, (int(tick), bytes(operations)):
                self._take(messages.Frame(tick, operations))
            case Act.MESSAGE, (bytes(data),):
                for message in messages.MessageReader(LARGEST_SERVER_MESSAGE).read(data):
                    if not isinstance(message, RECORDED):
                        raise BadData("a step holds a message that is never recorded")
                    self._take(message)
            case Act.DECLARED, (int(offset),):
                self._take(messages.Declarations(shared(offset).decode()))
            case Act.BUILT, (int(visit), int(ticket), int(offset)) if self.catalog is not None:
                for surveyor in (self.surveyor, self.map and self.map._surveyor):
                    if surveyor and surveyor.visit == visit:
                        checkpoints.supply_design(self.catalog, surveyor, ticket, shared(offset))
            case Act.LAYERS, (Mapping() as states,) if self.map is not None:
                checkpoints.set_layers(self.map._catalog, self.map._surveyor, states)
            case Act.LOST, (str(reason),) if self.player is not None:
                self._lose(Restart(reason))
            case _:
                raise BadData("a step does not fit what came before it")

    def advance(self, seconds: float) -> None:
        for surveyor in (self.surveyor, self.map and self.map._surveyor):
            if surveyor:
                surveyor._unbuilt.clear()
        if self.map is not None:
            self.map._replica.advance(min(seconds, 1.0), 0.0, 0.0, 0, False)
            self.map._replica.take_reports()

    def show_avatar_at(self, place: Place) -> None:
        if self.map is not None and self.player and (avatar := self.player.avatar):
            self.map._replica.pin(avatar.id, *place)
