"""Field values as JSON, for profiles."""

import enum
import math
import re
from collections.abc import Callable
from typing import Any

from worldkeep.game import compounds, scalars
from worldkeep.game.codec import Codec
from worldkeep.game.game import Game
from worldkeep.game.items import Slot

_NOT_FINITE = ("inf", "-inf", "nan")
_EXACT = 2**53  # many JSON tools read every number as a double
_WHOLE = re.compile(r"-?[0-9]{1,20}")


def to_json(codec: Codec, value: Any, number_of: Callable[[int], int | None]) -> Any:
    """`number_of` turns an entity's id into its number in the document, if it is in it."""
    if value is None:
        return None
    match codec:
        case scalars.Reference():
            return number_of(value.id)
        case scalars.Enumeration():
            return _exactly(value.value) if isinstance(value, enum.Flag) else value.name
        case scalars.Integer():
            return _exactly(value)
        case scalars.Float() if not math.isfinite(value):
            return str(value)
        case compounds.Declared():
            return value.name
        case compounds.Maybe():
            return to_json(codec._inner, value, number_of)
        case compounds.Row():
            pairs = zip(codec._members, value, strict=True)
            return [to_json(member, one, number_of) for member, one in pairs]
        case compounds.Series():
            return [to_json(codec._member, one, number_of) for one in value]
        case compounds.Table():
            return to_json(codec._pairs, value.items(), number_of)
    return value.hex() if isinstance(value, bytes) else value


def _exactly(number: int) -> int | str:
    return number if abs(number) <= _EXACT else str(number)


def from_json(codec: Codec, data: Any, game: Game, entity_of: Callable[[Any], Any]) -> Any:
    """A value for the field to check. What cannot be converted is left for that check to refuse."""

    def inner(member: Codec, one: Any) -> Any:
        return from_json(member, one, game, entity_of)

    match codec, data:
        case scalars.Reference() | scalars.Enumeration(), float() if data.is_integer():
            return inner(codec, int(data))
        case scalars.Integer() | scalars.Enumeration(), str() if _WHOLE.fullmatch(data):
            return inner(codec, int(data))
        case scalars.Reference(), None | int():
            return entity_of(data)
        case scalars.Enumeration(), str():
            return codec._members.__members__.get(data, data)
        case scalars.Enumeration(), int() if issubclass(codec._members, enum.Flag):
            return codec._members(data)
        case scalars.Float(), str() if data in _NOT_FINITE:
            return float(data)
        case scalars.Integer(), float() if data.is_integer() and abs(data) <= _EXACT:
            return int(data)  # some JSON writers know only floats
        case scalars.Integer() | scalars.Float(), bool():
            return str(data).lower()
        case compounds.Declared(), str():
            if codec._kind is Slot:
                return game.slots.get(data, data)
            return game.items.get(game._renames.latest("item", data), data)
        case compounds.Text(), _:
            return data
        case compounds.Binary(), str():
            return bytes.fromhex(data)
        case compounds.Maybe(), _ if data is not None:
            return inner(codec._inner, data)
        case compounds.Row(), list() if len(data) == len(codec._members):
            return tuple(map(inner, codec._members, data))
        case compounds.Series(), list():
            return tuple(inner(codec._member, one) for one in data)
        case compounds.Table(), list():
            return dict(inner(codec._pairs, data))
    return data
