"""Which names are banned and whose each is, for an operator who has only the save."""

from collections.abc import Mapping

from worldkeep._core import frame_row, placed_id
from worldkeep.errors import SaveError
from worldkeep.lifecycle.bans import Ban, bans_in, new_entry
from worldkeep.save.inspector.snapshot import Snapshot, reading, writing
from worldkeep.store import TIMELESS, Batch, Location, Store
from worldkeep.world.keeping.records import Note, Record
from worldkeep.world.keeping.vault import BANS, IDENTITIES, note_id, spare_id

_NOTE = note_id(BANS)
_SPARE = spare_id(_NOTE)


def list_bans(where: Location) -> list[Ban]:
    with reading(where) as store:
        return bans_in(_bans(store))


def ban(where: Location, name: str, reason: str) -> None:
    with writing(where) as store:
        earlier = _bans(store)
        identity = earlier.get(name, {}).get("identity")
        _write_bans(store, earlier | {name: new_entry(reason, identity)})


def unban(where: Location, name: str) -> None:
    with writing(where) as store:
        entries = _bans(store)
        if entries.pop(name, None) is None:
            raise SaveError(f"{name!r:.80} is not banned. `worldkeep saves bans` lists who is.")
        _write_bans(store, entries)


def release(where: Location, name: str | None) -> int:
    """Whoever joins next under the name, or with None under any, keeps it. Returns how many."""
    with writing(where) as store:
        if name is None:
            notes = {id for id, _, origin, _ in store.scan(None) if origin == IDENTITIES}
        else:
            notes = {note := note_id(placed_id(IDENTITIES, name))}
            if not (store.row(note) or store.row(spare_id(note))):
                raise SaveError(f"Nobody holds the name {name!r:.80}. Check its spelling.")
        store.commit(Batch.of((id, TIMELESS, 0, b"") for id in (*notes, *map(spare_id, notes))))
        return len(notes)


def _bans(store: Store) -> dict[str, Note]:
    rows = [(id, TIMELESS, 0, data) for id in (_NOTE, _SPARE) if (data := store.row(id))]
    notes = Snapshot(rows).notes("bans")
    if rows and not notes:
        raise SaveError(f"The bans in {store.name} are damaged. Restore a backup.")
    return dict(notes[0]["bans"]) if notes else {}


def _write_bans(store: Store, entries: Mapping[str, Note]) -> None:
    note = {"kind": "bans", "bans": entries}
    notes: dict[int, Note] = {_NOTE: note, _SPARE: {"kind": "spare", "of": _NOTE, "note": note}}
    store.commit(
        Batch.of(
            (id, TIMELESS, 0, frame_row(id, TIMELESS, 0, Record.of_note(one).encode()))
            for id, one in notes.items()
        )
    )
