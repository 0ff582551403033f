"""A slot as the columns that every kind of store has for it."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from worldkeep.store.base import SaveSlot
from worldkeep.store.faults import Refusal


def columns_of(slot: SaveSlot) -> tuple[str, float, int, str, bool]:
    """All but the name, and the version and size, which the store knows."""
    try:
        metadata = json.dumps(dict(slot.metadata))
    except (TypeError, ValueError) as error:
        raise Refusal(
            f"the metadata of slot {slot.name!r} is not JSON ({error}). "
            "Use only text, numbers, booleans, None, lists and dicts."
        ) from error
    saved_at = slot.saved_at.astimezone(UTC).isoformat()
    return saved_at, float(slot.play_time), int(slot.ticks), metadata, bool(slot.automatic)


def slot_of(name: str, *columns: Any) -> SaveSlot:
    saved_at, play_time, size, ticks, metadata, automatic = columns
    try:
        return SaveSlot(
            name=name,
            saved_at=datetime.fromisoformat(saved_at).astimezone(UTC),
            play_time=float(play_time),
            size=int(size),
            ticks=int(ticks),
            metadata=dict(json.loads(metadata)),
            automatic=bool(automatic),
        )
    except (TypeError, ValueError) as error:
        raise Refusal(
            f"the description of slot {name!r} is damaged ({error}). "
            "Delete that slot, or restore a backup."
        ) from error


def no_such_slot(name: str, others: Iterable[str]) -> Refusal:
    known = ", ".join(map(repr, others))
    fix = f"Choose one of {known}." if known else "It has none yet: save one first."
    return Refusal(f"it has no slot {name!r}. {fix}")
