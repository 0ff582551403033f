"""Finds the codec for a type: from a Python annotation, or from a server's description."""

import enum
import inspect
import types
import typing
from collections.abc import Mapping
from typing import Any

from worldkeep._core import Handle
from worldkeep.errors import DeclarationError
from worldkeep.game import compounds, scalars
from worldkeep.game.codec import Codec
from worldkeep.game.items import ItemKind, Slot
from worldkeep.limits import DEEPEST_TYPE

NOTHING = compounds.Nothing()
_BY_TYPE: dict[object, Codec] = {
    bool: scalars.BOOL,
    int: scalars.I64,
    float: scalars.F64,
    str: compounds.Text(),
    bytes: compounds.Binary(),
    Slot: compounds.Declared(Slot),
    ItemKind: compounds.Declared(ItemKind),
}
_ENTITY, _OPTIONAL_ENTITY = scalars.Reference(optional=False), scalars.Reference(optional=True)
_BY_NAME = {
    codec.name: codec
    for codec in [
        *_BY_TYPE.values(),
        *scalars.INTEGERS,
        scalars.F32,
        NOTHING,
        _ENTITY,
        _OPTIONAL_ENTITY,
    ]
}


def resolve(annotation: Any, label: str, scope: Mapping[str, Any]) -> Any:
    """Evaluate an annotation that is, or holds, a string."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, dict(scope), include_extras=True)["it"]
    except (NameError, AttributeError, SyntaxError, TypeError) as error:
        raise DeclarationError(
            f"The type of {label} cannot be worked out: {error}. Define or import it first."
        ) from error


def callers_scope() -> dict[str, Any]:
    """The names that the game's code can see at the declaration which is being made."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("worldkeep.game."):
        frame = frame.f_back
    return {**frame.f_globals, **frame.f_locals} if frame else {}


def codec_for(annotation: Any, label: str) -> Codec:
    try:
        return _from_annotation(annotation, DEEPEST_TYPE)
    except TypeError as error:
        raise DeclarationError(
            f"{label} cannot be stored or sent: {error}. Use bool, int, float, wk.u8 to wk.f64, an "
            "enum, str, bytes, wk.Entity | None, or a tuple[...] or Mapping[...] of those."
        ) from None


def _from_annotation(annotation: Any, depth: int) -> Codec:
    if depth == 0:
        raise TypeError("its type is nested too deeply")
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        for mark in reversed(arguments[1:]):
            if isinstance(mark, Codec | scalars.Quantized):
                return mark if isinstance(mark, Codec) else scalars.Stepped(mark)
        return _from_annotation(arguments[0], depth)
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2:
        others = [argument for argument in arguments if argument is not types.NoneType]
        if len(others) == 1:
            inner = _from_annotation(others[0], depth - 1)
            return _OPTIONAL_ENTITY if inner is _ENTITY else compounds.Maybe(inner)
    if origin is tuple and arguments[1:] == (...,):
        return compounds.Series(_from_annotation(arguments[0], depth - 1))
    if origin is tuple:
        return compounds.Row(*(_from_annotation(member, depth - 1) for member in arguments))
    if origin in (Mapping, dict) and len(arguments) == 2:
        return compounds.Table(*(_from_annotation(member, depth - 1) for member in arguments))
    if origin is None and isinstance(annotation, type):
        if issubclass(annotation, enum.Enum):
            return scalars.Enumeration(annotation)
        if issubclass(annotation, Handle):
            return _ENTITY
        if annotation in _BY_TYPE:
            return _BY_TYPE[annotation]
    raise TypeError(f"{inspect.formatannotation(annotation)} is not a field type")


def codec_from_description(described: Any, depth: int = DEEPEST_TYPE) -> Codec:
    if isinstance(described, str):
        return _BY_NAME[described]
    if depth == 0:
        raise TypeError("a type is nested too deeply")
    form, *parts = described
    if form == "quantized":
        return scalars.Stepped(scalars.Quantized(*parts))
    if form in ("enum", "flag"):
        base: Any = enum.IntFlag if form == "flag" else enum.IntEnum
        return scalars.Enumeration(base(parts[0], dict(parts[1])))
    build: Any = {
        "maybe": compounds.Maybe,
        "row": compounds.Row,
        "series": compounds.Series,
        "table": compounds.Table,
    }[form]
    codec: Codec = build(*(codec_from_description(part, depth - 1) for part in parts))
    return codec
