"""`client.admin`: what the host, or whoever has the admin secret, may ask of a server."""

import operator
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar, overload

from worldkeep.errors import Disconnected
from worldkeep.game.maps import Box
from worldkeep.game.places import check_box
from worldkeep.hosting.survey import Survey
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.save.inspection import (
    EntityInspection,
    HeldPlayer,
    Inspection,
    StreamedArea,
    Waiting,
)
from worldkeep.save.requests import checked_name
from worldkeep.store import SaveSlot
from worldkeep.world.entity import Entity
from worldkeep.world.streaming.land import CellState
from worldkeep.world.task import Task

T = TypeVar("T")


class Admin:
    """Each call gives a task that ends in `client.update()`. It fails with `wk.Rejected` and the
    server's reason, or with `wk.Disconnected`. Long lists and values are cut short."""

    def __init__(self, guest: Callable[[], Guest], allowed: bool) -> None:
        self._guest = guest
        self._allowed = allowed

    @property
    def allowed(self) -> bool:
        """Whether the client has an admin secret. With a wrong one it cannot join."""
        return self._allowed

    def save(self, slot: str) -> Task[SaveSlot]:
        """As `server.save`. It is done once the slot is on the disk."""
        return self._ask("save", [checked_name(slot)], _slot)

    def load(self, slot: str) -> Task[SaveSlot]:
        """As `server.load`: everybody goes back to the slot."""
        return self._ask("load", [checked_name(slot)], _slot)

    def slots(self) -> Task[list[SaveSlot]]:
        """Newest first."""
        return self._ask("slots", [], lambda slots: [_slot(one) for one in slots])

    @overload
    def inspect(self) -> Task[Inspection]: ...

    @overload
    def inspect(self, entity: Entity | int) -> Task[EntityInspection]: ...

    def inspect(
        self, entity: Entity | int | None = None
    ) -> Task[Inspection] | Task[EntityInspection]:
        """As `server.inspect`, with an entity or its id. The server's own is reused for a while."""
        if entity is None:
            return self._ask("inspect", [], _inspection)
        return self._ask("entity", [_id_of(entity)], lambda told: EntityInspection(**told))

    def components(self, entity: Entity | int) -> Task[Mapping[str, Mapping[str, str]]]:
        """All that the server has on an entity, private too: each field as text, by component."""
        return self._ask("components", [_id_of(entity)], dict)

    def survey(self, area: Box) -> Task[Survey]:
        """The server's cells and layers in (left, bottom, right, top) of our map."""
        return self._ask("survey", [check_box(area)], Survey._from_json)

    def tick_times(self, after: int = 0) -> Task[Mapping[int, Mapping[str, float]]]:
        """CPU seconds by phase, for the latest ticks whose numbers are above `after`."""
        return self._ask("tick_times", [operator.index(after)], _tick_times)

    def _ask(self, what: str, arguments: list[object], convert: Callable[[Any], T]) -> Task[T]:
        guest = self._guest()
        if guest.error is not None:
            raise Disconnected(str(guest.error))
        if guest.player is None:
            raise RuntimeError("This client has not joined yet. Update it until it is ready.")
        task = guest.queries.add(what, arguments, convert)
        if guest.reconnecting:
            guest.queries.fail("The client is reconnecting, so the call was not sent.")
        return task


def _id_of(entity: Entity | int) -> int:
    if not (isinstance(entity, Entity) or hasattr(entity, "__index__")):
        raise TypeError(f"Give a wk.Entity or its id, not {entity!r:.80}.")
    id = entity.id if isinstance(entity, Entity) else operator.index(entity)
    if not 0 <= id < 2**64:
        raise ValueError("An entity's id is a 64-bit number without a sign.")
    return id


def _slot(told: dict[str, Any]) -> SaveSlot:
    return SaveSlot(saved_at=datetime.fromisoformat(told.pop("saved_at")), **told)


def _inspection(told: dict[str, Any]) -> Inspection:
    return Inspection(
        ready=told["ready"],
        awake=tuple(told["awake"]),
        remembered=tuple(told["remembered"]),
        areas=tuple(
            StreamedArea(**one | {"state": CellState(one["state"])}) for one in told["areas"]
        ),
        waiting=tuple(Waiting(**one) for one in told["waiting"]),
        held=tuple(HeldPlayer(**one) for one in told["held"]),
    )


def _tick_times(told: dict[str, Any]) -> dict[int, dict[str, float]]:
    phases = told["phases"]
    return {
        int(tick): {phase: micros / 1e6 for phase, micros in zip(phases, row, strict=True)}
        for tick, *row in told["ticks"]
    }
