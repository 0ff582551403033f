"""Makes a new save from an export."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from worldkeep.errors import SaveError
from worldkeep.game import scalars
from worldkeep.save.inspector import documents
from worldkeep.save.inspector.editor import check_slot_name, copy_world
from worldkeep.save.inspector.legend import Legend
from worldkeep.save.inspector.snapshot import legend_of
from worldkeep.save.inspector.values import whole_number
from worldkeep.save.inspector.verifier import Finding, verify
from worldkeep.store import Batch, Location, SaveSlot, Store, is_url, open_store, shown
from worldkeep.store.base import Row
from worldkeep.world.keeping.records import Note

Rows = dict[int, Row]
_ROWS_PER_COMMIT = 50_000
_SLOT_KEYS = {
    "name": str,
    "saved_at": str,
    "play_time": int | float,
    "ticks": object,
    "automatic": bool,
    "metadata": dict,
    "without": list,
    "rows": list,
}


def import_save(source: Path, to: Location) -> list[Finding]:
    """The save appears whole or not at all. Returns what `verify` finds in it."""
    path = None if is_url(to) else Path(to)
    if path is not None and path.exists():
        raise SaveError(f"{path} already exists. Choose another name, or move it.")
    try:
        live, slots = _read(source.read_bytes())
    except OSError as error:
        raise SaveError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise SaveError(f"Cannot import {source}: {error}") from error
    try:
        with (
            TemporaryDirectory(prefix=".importing-", dir=path.parent if path else None) as folder,
            closing(open_store(Path(folder, "draft.db"))) as store,
        ):
            held: Rows = {}
            for slot, without, own in reversed(slots):
                rows = {id: row for id, row in live.items() if id not in without} | own
                _commit(store, held, rows, [slot])
                held = rows
            _commit(store, held, live, [])
            copy_world(store, to)
            return verify(store)
    except OSError as error:
        raise SaveError(f"Cannot write {shown(to)}: {error.strerror}. Check the path.") from error


def _commit(store: Store, held: Rows, rows: Rows, slots: list[SaveSlot]) -> None:
    changes = [row for id, row in rows.items() if held.get(id) != row]
    changes += [(id, 0, 0, b"") for id in held.keys() - rows.keys()]
    for start in range(0, len(changes), _ROWS_PER_COMMIT):
        store.commit(Batch.of(changes[start : start + _ROWS_PER_COMMIT]))
    store.commit(Batch.of(()), slots)


def _read(data: bytes) -> tuple[Rows, list[tuple[SaveSlot, set[int], Rows]]]:
    if data.startswith(b"SQLite format"):
        raise ValueError("it is a save, not an export. To copy it, use `worldkeep saves backup`.")
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8. Save the export as UTF-8.") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error}). Correct that, or export again.") from error
    if not isinstance(document, dict) or "worldkeep_export" not in document:
        raise ValueError("it is not an export of a save. `worldkeep saves export` makes one.")
    if (version := whole_number(document["worldkeep_export"])) != documents.VERSION:
        raise ValueError(
            f"it has format {version!r:.20}, and this worldkeep reads {documents.VERSION}. "
            "Upgrade worldkeep."
        )
    with _at("its top"):
        documents.require(document, {"worldkeep_export": object, "rows": list, "slots": list}, {})
    notes: list[Note] = []
    for at, row in enumerate(document["rows"]):
        with _at(f"rows[{at}]"):
            notes += filter(None, [documents.note_in(row)])
    spares = [note["note"] for note in notes if note["kind"] == "spare"]
    legend = legend_of([*spares, *notes])  # a spare counts only where its note is damaged
    live = _rows(document["rows"], legend, "rows")
    slots: list[tuple[SaveSlot, set[int], Rows]] = []
    for at, one in enumerate(document["slots"]):
        with _at(f"slots[{at}]"):
            slot = _slot(one)
            without = {documents.id_in(id, "without") for id in one["without"]}
            if any(slot.name == other.name for other, _, _ in slots):
                raise ValueError(f"An earlier slot is named {slot.name!r} too.")
        slots.append((slot, without, _rows(one["rows"], legend, f"slots[{at}].rows")))
    return live, slots


def _rows(listed: list[Any], legend: Legend, label: str) -> Rows:
    rows: Rows = {}
    for at, document in enumerate(listed):
        with _at(f"{label}[{at}]"):
            row = documents.parse(document, legend)
            if row[0] in rows:
                raise ValueError(f"An earlier row has the id {row[0]} too.")
            rows[row[0]] = row
    return rows


def _slot(document: Any) -> SaveSlot:
    documents.require(document, _SLOT_KEYS, {})
    try:
        saved_at = datetime.fromisoformat(document["saved_at"])
    except ValueError:
        saved_at = None
    if saved_at is None or saved_at.tzinfo is None:
        raise ValueError(
            f"'saved_at' is {document['saved_at']!r:.80}. Write it with its time zone, as in "
            "2030-01-31T12:00:00+00:00."
        )
    return SaveSlot(
        check_slot_name(document["name"]),
        saved_at,
        scalars.F64.check(document["play_time"], "play_time"),
        0,
        scalars.U32.check(whole_number(document["ticks"]), "ticks"),
        document["metadata"],
        document["automatic"],
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        keys = [key for key, _ in pairs]
        repeated = next(key for key in keys if keys.count(key) > 1)
        raise ValueError(f"an object has the key {repeated!r:.80} twice. Remove one.")
    return merged


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, SaveError, RecursionError) as error:
        raise ValueError(f"at {place}: {error}") from error
