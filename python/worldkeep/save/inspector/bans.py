"""The bans in a save, for an operator who has only the file."""

from worldkeep._core import frame_row
from worldkeep.errors import SaveError
from worldkeep.lifecycle.bans import Ban, bans_in
from worldkeep.save.inspector.snapshot import Snapshot, reading, writing
from worldkeep.store import TIMELESS, Batch, Location, Store
from worldkeep.world.keeping.records import Note, Record
from worldkeep.world.keeping.vault import BANS, note_id, spare_id

_NOTE = note_id(BANS)
_SPARE = spare_id(_NOTE)


def listed(where: Location) -> list[Ban]:
    with reading(where) as store:
        return bans_in(_entries(store))


def lift(where: Location, name: str) -> None:
    with writing(where) as store:
        entries = _entries(store)
        if entries.pop(name, None) is None:
            raise SaveError(f"{name!r:.80} is not banned. `worldkeep saves bans` lists who is.")
        note = {"kind": "bans", "bans": entries}
        notes: dict[int, Note] = {_NOTE: note, _SPARE: {"kind": "spare", "of": _NOTE, "note": note}}
        store.commit(
            Batch.of(
                (id, TIMELESS, 0, frame_row(id, TIMELESS, 0, Record.of_note(one).encode()))
                for id, one in notes.items()
            )
        )


def _entries(store: Store) -> dict[str, Note]:
    rows = [(id, TIMELESS, 0, data) for id in (_NOTE, _SPARE) if (data := store.row(id))]
    notes = Snapshot(rows).notes("bans")
    if rows and not notes:
        raise SaveError(f"The bans in {store.name} are damaged. Restore a backup.")
    return dict(notes[0]["bans"]) if notes else {}
