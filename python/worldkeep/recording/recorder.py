"""A guest that writes down what it is told, and what it works out from the game's code."""

from typing import Any
from weakref import WeakKeyDictionary

from worldkeep.game.builtins import Attachment, Position
from worldkeep.game.ground import LayerState
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.net import messages
from worldkeep.net.link import Outage
from worldkeep.recording import checkpoints, steps
from worldkeep.recording.steps import Act
from worldkeep.recording.tape import Tape
from worldkeep.world.catalog import Catalog
from worldkeep.world.generation.blueprint import Blueprint
from worldkeep.world.streaming.land import Patch
from worldkeep.world.streaming.surveyor import Surveyor

# Nothing that the client sends is recorded, nor any message that is not named here.
RECORDED = (
    messages.Prepare,
    messages.Progress,
    messages.Cancel,
    messages.EnterMap,
    messages.Ground,
)


class Recorder(Guest):
    def __init__(self, tape: Tape, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._tape = tape
        self._acts = bytearray()  # of the step that is under way
        self._declared: Catalog | None = None
        self._declarations = 0  # their offset
        self._designs: WeakKeyDictionary[Patch, tuple[Blueprint, int]] = WeakKeyDictionary()
        self._layers: dict[str, LayerState] = {}
        self._has_joined = False
        self._write(Act.CONNECTED, self._hello.name)

    def datagram_received(self, data: bytes) -> None:
        super().datagram_received(data)
        if self.map is not None and self.error is None:
            self._write(Act.DATAGRAM, data)

    def advance(self, seconds: float) -> None:
        surveyors = [one for one in (self.surveyor, self.map and self.map._surveyor) if one]
        waiting = [(one, list(one._unbuilt)) for one in surveyors]
        super().advance(seconds)
        if self._tape.error is not None:
            return
        for surveyor, tickets in waiting:
            self._write_built(surveyor, tickets[: len(tickets) - len(surveyor._unbuilt)])
        if self.player is None:
            return  # joining takes no time in a recording, so that it starts with a world
        self._write_layers()
        length = min(seconds, 1.0) if self._has_joined else 0.0
        self._tape.add_step(length, self._own_place(), self._acts)
        self._has_joined = True
        self._acts.clear()
        if self._tape.wants_checkpoint and self.error is None and checkpoints.is_possible(self):
            self._tape.add_checkpoint(checkpoints.capture(self, self._declarations, self._share))

    def _take(self, message: messages.Message) -> None:
        super()._take(message)
        if self.catalog is not None and self.catalog is not self._declared:
            self._declared = self.catalog
            self._declarations = self._tape.share(self.catalog.description.encode())
            self._write(Act.DECLARED, self._declarations)
        if isinstance(message, messages.Frame):
            self._write(Act.FRAME, message.tick, message.operations)
        elif isinstance(message, RECORDED):
            self._write(Act.MESSAGE, message.encode())
        if isinstance(message, messages.EnterMap):
            self._layers = {}

    def _lose(self, outage: Outage) -> None:
        super()._lose(outage)
        if self.reconnecting and self.player is not None:
            self._write(Act.LOST, str(outage).encode(errors="replace").decode())

    def _write(self, act: Act, *values: Any) -> None:
        if self._tape.error is None:
            steps.write_act(self._acts, act, *values)

    def _write_built(self, surveyor: Surveyor, tickets: list[int]) -> None:
        for ticket in tickets:
            patch = surveyor._offers.get(ticket)
            if patch is not None and patch.blueprint is not None:
                self._write(Act.BUILT, surveyor.visit, ticket, self._share(patch))

    def _write_layers(self) -> None:
        if self.map is not None and self.map._surveyor._own_layers != self._layers:
            self._layers = dict(self.map._surveyor._own_layers)
            self._write(Act.LAYERS, self._layers)

    def _share(self, patch: Patch) -> int:
        """The offset of its design, or 0 while it has none."""
        if patch.blueprint is None:
            return 0
        if patch not in self._designs or self._designs[patch][0] is not patch.blueprint:
            offset = self._tape.share(checkpoints.pack_design(patch.blueprint))
            self._designs[patch] = patch.blueprint, offset
        return self._designs[patch][1]

    def _own_place(self) -> steps.Place | None:
        """It comes from inputs and prediction, which a replay does without."""
        avatar = self.player.avatar if self.player and self.map is self._shown else None
        if avatar is None or Position not in avatar or Attachment in avatar:
            return None
        place = avatar.display_position
        return place.x, place.y
