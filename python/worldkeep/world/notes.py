"""The payloads that frames carry for Python: events, replies and other word to one client."""

import enum
import logging
import struct
from typing import TYPE_CHECKING, cast

from worldkeep._core import BadData
from worldkeep.game.packing import Reader, Undeclared
from worldkeep.game.structures import Event

if TYPE_CHECKING:
    from worldkeep.world.catalog import Catalog
    from worldkeep.world.entity import Entity
    from worldkeep.world.mirror import Mirror

log = logging.getLogger("worldkeep.client")
NUMBER = struct.Struct("<I")


class Note(enum.IntEnum):
    """A note's first byte."""

    ENTERED = 0  # the player's own entities have all arrived
    PLAYER_EVENT = 1
    MAP_EVENT = 2
    RESULT = 3  # these three go on with the call's number
    REJECTED = 4
    FAILED = 5
    PLAY_BEGUN = 6
    SERVER_STATE = 7

    @property
    def outlasts_map(self) -> bool:
        """Whether it is still owed to a client that has travelled since."""
        return self not in (Note.ENTERED, Note.PLAY_BEGUN, Note.SERVER_STATE)

    def pack(self, body: bytes = b"") -> bytes:
        return bytes([self]) + body


def read_kind(reader: Reader) -> Note:
    try:
        return Note(reader.take(1)[0])
    except ValueError as error:
        raise BadData("a note is of an unknown kind") from error


def pack_event(catalog: "Catalog", event: Event) -> bytes:
    return NUMBER.pack(catalog.event_number(event)) + event._fields.pack(event._read())


def unpack_event(reader: Reader, about: "Entity") -> Event | None:
    """None, with a warning, if it names something that the game does not declare."""
    events, number = reader.map._catalog.events, reader.number(NUMBER)
    if number >= len(events):
        raise BadData("an event is of an unknown kind")
    cls: type[Event] = events[number]
    try:
        values = cast("Mirror", reader.map)._quota.unpack(cls._fields, reader)
        return cls._of(values)._concerning(about)
    except Undeclared as error:
        log.warning("Skipped a %s event: %s.", cls.__name__, error)
        return None
