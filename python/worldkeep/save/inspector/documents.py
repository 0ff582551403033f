"""One row of a save as JSON, and back to the same bytes."""

from typing import Any

from worldkeep._core import frame_row
from worldkeep.game import scalars
from worldkeep.save.inspector.legend import Legend, Part
from worldkeep.save.inspector.snapshot import Entry, Snapshot
from worldkeep.save.inspector.values import EXACT_IN_JSON, listed, whole_number
from worldkeep.store.base import Row
from worldkeep.world.keeping.note_shapes import checked_note
from worldkeep.world.keeping.records import Form, Note, Record

VERSION = 1
Document = dict[str, Any]
_ADDRESS = {"id": object, "home": object}
_FORMS = {form.name.lower(): form for form in Form if form is not Form.NOTE}
_JSON_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def describe(world: Snapshot, id: int) -> Document:
    """A row that would not come back the same, such as a damaged one, is given as its bytes."""
    entry, row = world.entry(id), world.rows[id]
    address = {"id": str(id), "home": str(entry.home)}
    address |= {"origin": str(entry.origin)} if entry.origin else {}
    if not entry.fault:
        readable = address | _contents(world, entry)
        try:
            is_exact = parse(readable, world.legend) == row
        except (TypeError, ValueError):
            is_exact = False
        if is_exact:
            return readable
    return address | {"bytes": row[3].hex()}


def parse(document: Any, legend: Legend) -> Row:
    """Raises TypeError or ValueError."""
    if isinstance(document, dict) and "bytes" in document:
        require(document, _ADDRESS | {"bytes": str}, {"origin": object})
        return (*_address(document), bytes.fromhex(document["bytes"]))
    if (note := note_in(document)) is not None:
        record = Record.of_note(note)
    else:
        optional = {"origin": object, "where": str, "key": str}
        require(document, _ADDRESS | {"form": str, "components": list}, optional)
        if document["form"] not in _FORMS:
            raise ValueError(f'"form" must be one of {listed(_FORMS)}.')
        body = legend.write([_part(one) for one in document["components"]])
        record = Record(_FORMS[document["form"]], document.get("key", ""), body)
    address = _address(document)
    return (*address, frame_row(*address, record.encode()))


def note_in(document: Any) -> Note | None:
    if not isinstance(document, dict) or "note" not in document:
        return None
    require(document, _ADDRESS | {"note": dict}, {"origin": object})
    return checked_note(_with_integers(document["note"]))


def require(document: Any, needed: dict[str, Any], optional: dict[str, Any]) -> None:
    """An unknown key is refused, since it may be a misspelt one."""
    if not isinstance(document, dict):
        raise TypeError(f"It must be an object, not {document!r:.80}.")
    kinds = needed | optional
    for key, value in document.items():
        if key not in kinds:
            raise ValueError(f"{key!r:.80} means nothing here. The keys are {listed(kinds)}.")
        if not isinstance(value, kinds[key]):
            wanted = _JSON_NAMES.get(kinds[key], "a number")
            raise TypeError(f"{key!r} must be {wanted}, not {value!r:.80}.")
    if missing := [key for key in needed if key not in document]:
        raise ValueError(f"It lacks {listed(missing)}.")


def id_in(data: Any, label: str) -> int:
    return scalars.U64.check(whole_number(data), label)


def _address(document: Document) -> tuple[int, int, int]:
    id, home, origin = (id_in(document.get(key, 0), key) for key in ("id", "home", "origin"))
    return id, home, origin


def _contents(world: Snapshot, entry: Entry) -> Document:
    if entry.note is not None:
        return {"note": _with_text(entry.note)}
    assert entry.form is not None
    components = [
        {"name": part.name, "layout": part.layout}
        | ({"removed": True} if part.removed else {"values": part.values})
        | ({"designed": part.designed} if part.designed else {})
        | ({"aside": True} if part.aside else {})
        for part in entry.parts
    ]
    about: Document = {"where": str(world.home(entry.home)), "form": entry.form.name.lower()}
    return about | ({"key": entry.key} if entry.key else {}) | {"components": components}


def _part(document: Any) -> Part:
    optional = {"values": dict, "designed": dict, "removed": bool, "aside": bool}
    require(document, {"name": str, "layout": object}, optional)
    return Part(**{**document, "layout": id_in(document["layout"], "layout")})


def _with_text(data: Any) -> Any:
    """Seeds and ids, made safe from tools that read every number as a double."""
    if isinstance(data, dict):
        return {key: _with_text(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_with_text(value) for value in data]
    return {"$int": str(data)} if type(data) is int and abs(data) > EXACT_IN_JSON else data


def _with_integers(data: Any) -> Any:
    if isinstance(data, dict) and data.keys() == {"$int"} and isinstance(data["$int"], str):
        return int(data["$int"])
    if isinstance(data, dict):
        return {key: _with_integers(value) for key, value in data.items()}
    return [_with_integers(value) for value in data] if isinstance(data, list) else data
