"""A component's fields as numpy arrays, one row per entity."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldkeep._core import Loan
from worldkeep.game.fields import Field
from worldkeep.game.scalars import Enumeration, Float
from worldkeep.game.structures import Component


class Columns:
    """What a system is given, and what `map.spawn_many` takes: `wk.Columns(wk.Position, x=xs)`.

    Array arithmetic wraps and rounds as numpy's does. Enums are integers here, and references ids.
    """

    _component: type[Component]

    def __init__(self, component: type[Component], /, **arrays: ArrayLike) -> None:
        self.__dict__["_component"] = component
        for name, values in arrays.items():
            self.__dict__[name] = _converted(self._field(name), values)

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        raise AttributeError(f"No array was given for {self._field(name).label}.")

    def __setattr__(self, name: str, values: ArrayLike) -> None:
        column = getattr(self, name)
        if values is not column:  # `columns.x += 1` has done its work already
            column[:] = values

    def _field(self, name: str) -> Field:
        fields = self._component._fields
        if name not in fields.places:
            raise AttributeError(
                f"{fields.owner} has no {name!r}, only {', '.join(fields.places)}."
            )
        field = fields[fields.places[name]]
        if field.codec.dtype is None:
            raise AttributeError(
                f"{field.label} is a {field.codec.name}, and only numbers come as arrays. Reach it "
                "through entities, as with @game.each."
            )
        return field

    def _given(self) -> Iterator[tuple[Field, NDArray[Any]]]:
        held = vars(self).items()
        return ((self._field(name), array) for name, array in held if not name.startswith("_"))


class LentColumns(Columns):
    """Borrows each column when it is first asked for, so that only those are compared after.

    A system gets new ones for every batch, so this is a hot path.
    """

    def __init__(self, component: type[Component], loan: Loan) -> None:
        own = self.__dict__
        own["_component"], own["_loan"] = component, loan

    def _give_back(self) -> None:
        own = self.__dict__
        component = own["_component"]
        own.clear()
        own["_component"] = component


class _Borrower:
    """Unlike `__getattr__`, it is reached without a failed look-up."""

    def __init__(self, field: Field, place: int) -> None:
        self._field, self._place, self._dtype = field, place, np.dtype(field.codec.dtype)

    def __get__(self, columns: LentColumns | None, _: object) -> Any:
        if columns is None:
            return self
        own = columns.__dict__
        if "_loan" not in own:
            raise RuntimeError("These columns were only good while their system ran.")
        array = own["_loan"].column(own["_component"], self._place, self._dtype)
        own[self._field.name] = array
        return array


def lent_class(component: type[Component]) -> type[LentColumns]:
    if component not in _lent_classes:
        borrowers = {
            field.name: _Borrower(field, place)
            for place, field in enumerate(component._fields)
            if field.codec.dtype is not None
        }
        _lent_classes[component] = type("LentColumns", (LentColumns,), borrowers)
    return _lent_classes[component]


_lent_classes: WeakKeyDictionary[type[Component], type[LentColumns]] = WeakKeyDictionary()


def _converted(field: Field, values: ArrayLike) -> NDArray[Any]:
    array, codec = np.asarray(values), field.codec
    dtype = np.dtype(codec.dtype)
    if array.ndim != 1:
        raise ValueError(f"{field.label} takes one value per entity, not shape {array.shape}.")
    if array.size and array.dtype.kind not in {"f": "biuf", "b": "b"}.get(dtype.kind, "biu"):
        raise TypeError(
            f"{field.label} is declared as {codec.name}, and the array is {array.dtype}."
        )
    checked = array[np.isfinite(array)] if isinstance(codec, Float) and not codec.strict else array
    for extreme in (checked.min().item(), checked.max().item()) if checked.size else ():
        if not codec.low <= extreme <= codec.high:
            raise ValueError(
                f"{field.label} holds {codec.low} to {codec.high}, and the array has {extreme}."
            )
    if isinstance(codec, Enumeration):
        try:
            for raw in np.unique(array).tolist():
                codec.from_raw(raw, None)
        except ValueError as error:
            raise ValueError(f"{field.label} cannot hold this array: {error}.") from None
    return array.astype(dtype)
