"""The server's side of `client.admin`. Everybody else is refused before a query is even read."""

import json
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import asdict
from itertools import islice
from typing import Any

from worldkeep.errors import EntityGone, Rejected, SaveError
from worldkeep.game.maps import Box
from worldkeep.game.places import check_box
from worldkeep.hosting.survey import survey_as_json
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.limits import (
    LARGEST_ANSWER,
    LONGEST_ANSWER_VALUE,
    MOST_ANSWER_ROWS,
    MOST_QUERIES_PER_TICK,
)
from worldkeep.net.messages import Query
from worldkeep.net.session import Session
from worldkeep.save import inspection
from worldkeep.save.controls import ServerSaves
from worldkeep.save.tasks import SaveTask
from worldkeep.store import SaveSlot
from worldkeep.world.entity import Entity
from worldkeep.world.realm import Realm

_NOT_AN_ADMIN = "Only the host may do this, or a client that joins with the server's admin secret."
_TICKS_KEPT = 120
_REST_AFTER_INSPECTING = 50  # times as long as it took, and a second at least


class AdminDesk:
    def __init__(
        self, server: ServerSaves, realm: Realm, conductor: Conductor, simulated: bool
    ) -> None:
        self._rest = 0 if simulated else _REST_AFTER_INSPECTING  # a Sim goes by no real clock
        self._server = server
        self._realm = realm
        self._conductor = conductor
        self._promised: list[tuple[Session, int, SaveTask]] = []
        self._ticks: deque[tuple[int, dict[str, float]]] = deque(maxlen=_TICKS_KEPT)
        self._inspection: tuple[float, object] = (0.0, None)  # and until when it is reused
        self._handlers: dict[str, Callable[..., object]] = {
            "save": lambda session, slot: self._saving().save(slot),
            "load": lambda session, slot: self._saving().load(slot),
            "slots": lambda session: list(map(_slot, self._saving().slots[:MOST_ANSWER_ROWS])),
            "inspect": self._inspect_server,
            "entity": self._inspect_entity,
            "components": self._components,
            "survey": self._survey,
            "tick_times": self._tick_times,
        }

    def note_tick(self) -> None:
        self._ticks.append((self._realm.age, dict(self._realm.meter.seconds)))

    def under_way(self, session: Session) -> int:
        return sum(one is session and not task.done() for one, _, task in self._promised)

    def attend(self) -> None:
        asking = self._conductor.lobby.asking
        if not (asking or self._promised):
            return
        self._realm.meter.enter("admin")
        for session in list(asking):
            for _ in range(min(len(session.queries), MOST_QUERIES_PER_TICK)):
                self._take(session, session.queries.popleft())
            if not session.queries:
                del asking[session]
        promised, self._promised = self._promised, []
        for session, number, task in promised:
            if not task.done():
                self._promised.append((session, number, task))
            elif task._error is not None:
                _answer(session, number, {"refused": _reason(task._error)})
            else:
                slot = task.result()
                _answer(session, number, {"result": slot and _slot(slot)})
        self._realm.meter.enter("send")

    def _take(self, session: Session, query: Query) -> None:
        try:
            if not session.is_admin:
                raise Rejected(_NOT_AN_ADMIN)
            what, *arguments = json.loads(query.json)
            result = self._handlers[what](session, *arguments)
        except (Rejected, SaveError, EntityGone) as error:
            self._realm.vault.forgive(error)  # it only read
            _answer(session, query.number, {"refused": _reason(error)})
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            reason = f"The server cannot answer this query: {_reason(error)}"
            _answer(session, query.number, {"refused": reason})
        except Exception as error:  # it is raised once the tick is whole
            self._realm.errors.append(error)
            _answer(session, query.number, {"refused": "The server failed. Its log says why."})
        else:
            if isinstance(result, SaveTask):
                self._promised.append((session, query.number, result))
            else:
                _answer(session, query.number, {"result": result})

    def _saving(self) -> ServerSaves:
        if self._realm.vault.store is None:
            raise Rejected("This server has no save file. Start it with one, as by --save FILE.")
        return self._server

    def _inspect_server(self, session: Session) -> object:
        """It reads kept records, so however many ask, it gets a small share of the time."""
        realm = self._realm
        if self._inspection[1] is None or realm.uptime >= self._inspection[0]:
            started = time.perf_counter()
            found = asdict(inspection.of_server(realm, self._conductor, MOST_ANSWER_ROWS))
            rest = max(1.0, (time.perf_counter() - started) * self._rest)
            self._inspection = realm.uptime + rest, found
        return self._inspection[1]

    def _inspect_entity(self, session: Session, id: int) -> object:
        found = inspection.of_entity(self._realm, self._entity(id))
        values = {
            name: fields and {field: _short(value) for field, value in fields.items()}
            for name, fields in islice(found.values.items(), MOST_ANSWER_ROWS)
        }
        return vars(found) | {"values": values}

    def _components(self, session: Session, id: int) -> object:
        return {
            type(one).__name__: {
                field: _cut(repr(getattr(one, field))) for field in one._fields.places
            }
            for one in self._entity(id).components
        }

    def _survey(self, session: Session, area: Box) -> object:
        player = self._conductor.lobby.players.get(session.key)
        if player is None:
            raise Rejected("You are on no map just now.")
        return survey_as_json(player.map, check_box(area))

    def _tick_times(self, session: Session, after: int) -> object:
        ticks = [(tick, seconds) for tick, seconds in self._ticks if tick > after]
        phases = list({phase: None for _, seconds in ticks for phase in seconds})
        rows = [
            [tick, *(max(0, round(seconds.get(phase, 0) * 1e6)) for phase in phases)]
            for tick, seconds in ticks
        ]
        return {"phases": phases, "ticks": rows}

    def _entity(self, id: int) -> Entity:
        for map in (*self._realm.maps, self._realm.backstage):
            if (entity := map.get(id)) is not None:
                return entity
        raise Rejected(f"The server has no entity {id} loaded.")


def _answer(session: Session, number: int, answer: Mapping[str, object]) -> None:
    text = json.dumps(answer, separators=(",", ":"))
    if len(text) > LARGEST_ANSWER:
        text = json.dumps({"refused": f"The answer is over {LARGEST_ANSWER:,} bytes long."})
    session.unanswered -= 1
    session.send(Query(number, text))


def _slot(slot: SaveSlot) -> dict[str, Any]:
    metadata = dict(slot.metadata)
    if len(json.dumps(metadata)) > LONGEST_ANSWER_VALUE:
        metadata = {}
    return vars(slot) | {"saved_at": slot.saved_at.isoformat(), "metadata": metadata}


def _short(value: object) -> object:
    text = json.dumps(value)
    return value if len(text) <= LONGEST_ANSWER_VALUE else _cut(text)


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_ANSWER_VALUE else text[: LONGEST_ANSWER_VALUE - 1] + "…"


def _reason(error: Exception) -> str:
    return _cut(str(error.args[0] if isinstance(error, KeyError) and error.args else error))
