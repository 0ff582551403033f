"""All that is kept: the rows that wait for a commit, over those of the store if there is one."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from worldkeep._core import Keeping, Ledger, Rows, placed_id, unframe_row
from worldkeep.errors import SaveError
from worldkeep.game.builtins import BUILTINS, Timers
from worldkeep.game.structures import Component
from worldkeep.store import TIMELESS, Store, StoreAway
from worldkeep.world.keeping.note_shapes import MALFORMED, checked_note
from worldkeep.world.keeping.reads import Reads
from worldkeep.world.keeping.records import Form, Layout, Note, Record

if TYPE_CHECKING:
    from worldkeep.world.catalog import Catalog

# Notes are rows of JSON about something. These ids are what they are about, or list them.
SERVER, MAPS, PLAYERS, LAYOUTS, ITEMS = (
    placed_id(0, f"\0{name}") for name in ("server", "maps", "players", "layouts", "items")
)
BANS, IDENTITIES = placed_id(0, "\0bans"), placed_id(0, "\0identities")
COUNTERS = placed_id(SERVER, "\0counters")
_ONLY_ONE = {"server": SERVER, "counters": COUNTERS, "items": ITEMS, "bans": BANS}
SERVER_HOME = placed_id(SERVER, "\0home")  # of server.state
SPARES = placed_id(0, "\0spares")  # of second copies of the notes that other records depend on


def note_id(about: int) -> int:
    return placed_id(about, "\0note")


def spare_id(note: int) -> int:
    return placed_id(note, "\0spare")


def note_in(id: int, record: bytes) -> Note:
    """Raises one of MALFORMED, unless it is a whole note that belongs under this id."""
    parsed = Record.parse(record)
    note = checked_note(parsed.note() if parsed.form is Form.NOTE else None)
    if id != _id_of(note):
        raise ValueError(f"a note of kind {note['kind']!r} is about another thing than its id")
    return note


def _id_of(note: Note) -> int:
    match note["kind"]:
        case "spare":
            return spare_id(note["of"]) if note["of"] == _id_of(note["note"]) else 0
        case "layout":
            return note_id(placed_id(LAYOUTS, str(note["number"])))
        case "identity":
            return note_id(placed_id(IDENTITIES, note["name"]))
        case "map" | "player":
            return note_id(note["id"])
        case kind:
            return note_id(_ONLY_ONE.get(kind) or note["site"]["id"])


def _sound_note(id: int, record: bytes) -> Note | None:
    try:
        return note_in(id, record)
    except MALFORMED:
        return None  # which is reported as damage


def _framed_note(id: int, framed: bytes) -> Note | None:
    row = unframe_row(id, framed)
    return None if row is None else _sound_note(id, row[2])


def areas_of(map: int) -> int:
    """The home of the notes on a map's cells and levels."""
    return placed_id(map, "\0areas")


def children_of(area: int) -> int:
    """The origin of the notes on the instances in a cell or level."""
    return placed_id(area, "\0children")


class Layouts:
    """Numbers every layout that the save has ever held."""

    def __init__(self, catalog: "Catalog", vault: "Vault") -> None:
        damaged = len(vault.damaged)
        self.by_number = {note["number"]: Layout.from_note(note) for note in vault.notes(LAYOUTS)}
        if len(vault.damaged) > damaged:
            raise SaveError(
                f"{vault.name} is damaged where it says how its records are laid out. It was left "
                "as it is; restore a backup."
            )
        known = {layout: number for number, layout in self.by_number.items()}
        self.numbers: dict[str, int] = {}  # of this game's components, by their keys
        for cls in catalog.components:
            layout = Layout.of(cls, catalog.options[cls].version, _setting_of(cls, catalog, vault))
            if layout not in known:
                number = known[layout] = max(self.by_number, default=-1) + 1
                self.by_number[number] = layout
                about = placed_id(LAYOUTS, str(number))
                vault.write_timeless(about, layout.note(number), LAYOUTS)
            self.numbers[layout.name] = known[layout]


def _setting_of(cls: type[Component], catalog: "Catalog", vault: "Vault") -> Note:
    """A change in this makes a new layout, so that older records are looked at as they load."""
    renames, name = catalog.game._renames, cls.__name__
    setting: Note = {}
    if cls is Timers:
        setting["timers"] = {
            timer: {"was": renames.names("timer", timer)[1:], "arguments": one.arguments.describe()}
            for timer, one in catalog.game._timers.items()
        }
    elif not cls._builtin:
        setting["was"] = renames.names("component", name)[1:]
        fields = {one: renames.names("field", one, name)[1:] for one in cls._fields.places}
        setting["fields_were"] = {one: names for one, names in fields.items() if names}
    types = json.dumps([cls._fields.describe(), setting.get("timers")])
    if '"ItemKind"' in types:
        setting["lacks_kinds"] = sorted(vault.item_names.keys() - catalog.kinds.keys())
    if '"Slot"' in types:
        setting["lacks_slots"] = sorted(vault.slot_names.keys() - catalog.slots.keys())
    return {key: value for key, value in setting.items() if value}


class Vault:
    def __init__(
        self, catalog: "Catalog", store: Store | None, warn: Callable[[str, str], None]
    ) -> None:
        self.store = store
        self.name = store.name if store else "memory"
        self.ledger = Ledger(store is not None)
        self.reads = Reads(store)
        self._warn = warn
        self._timeless: dict[int, tuple[Note, int]] = {}
        self.damaged: set[int] = set()  # the ids of the bad rows that have been met
        catalog.game._check_renames()
        # Records name kinds of item and slots by codes. These are all that were ever declared.
        known = self.note(ITEMS) or {}
        self.item_names = {int(code): str(name) for code, name in known.get("names", {}).items()}
        self.item_names |= {code: kind.name for code, kind in catalog.kinds.items()}
        self.slot_names = {int(code): str(name) for code, name in known.get("slots", {}).items()}
        self.slot_names |= {code: slot.name for code, slot in catalog.slots.items()}
        self.write_timeless(
            ITEMS, {"kind": "items", "names": self.item_names, "slots": self.slot_names}
        )
        self.layouts = Layouts(catalog, self)
        unsaved = [at for at, cls in enumerate(catalog.components) if cls in catalog.unsaved]
        numbers = list(self.layouts.numbers.values())
        self.keeping = Keeping(catalog._schema, numbers, unsaved, len(BUILTINS) + 1)

    @property
    def failure(self) -> SaveError | None:
        """Why the server must stop without another commit."""
        return self.reads.failure

    @failure.setter
    def failure(self, error: SaveError | None) -> None:
        self.reads.failure = error

    def fetch(
        self, notes: Iterable[int] = (), homes: Iterable[int] = (), within: int | None = None
    ) -> None:
        """Read these together, if reads are being remembered. `within` is the notes' home."""
        self.reads.fetch(map(note_id, notes), homes, within)

    def rows(self, home: int) -> Rows:
        return self.ledger.read(home, self.reads.rows(home))

    def may_have_rows(self, home: int) -> bool:
        """While the store is away, it may."""
        try:
            with self.reads.optional():
                return len(self.rows(home)) > 0
        except StoreAway:
            return True

    def forgive(self, error: Exception) -> None:
        """For a caller that had changed nothing when this read failed."""
        if self.failure is error:
            self.failure = None

    def has_note(self, about: int) -> bool:
        return self._framed(note_id(about)) is not None

    def is_damaged(self, about: int) -> bool:
        framed = self._framed(note_id(about))
        return framed is not None and _framed_note(note_id(about), framed) is None

    def note(self, about: int, within: int | None = None) -> Note | None:
        id = note_id(about)
        framed = self._framed(id, within)
        return None if framed is None else _framed_note(id, framed) or self._spare_for(id)

    def notes(self, home: int) -> list[Note]:
        return list(self.each_note(home))

    def each_note(self, home: int) -> Iterator[Note]:
        rows = self.rows(home)
        for id, _, _, record in rows.listed():
            if note := _sound_note(id, record) or self._spare_for(id):
                yield note
        yield from (note for id in rows.damaged if (note := self._spare_for(id)))

    def write_note(self, about: int, home: int, note: Note, origin: int = 0) -> None:
        id = note_id(about)
        self.ledger.put(id, home, origin, Record.of_note(note).encode())
        if self.store and home in (TIMELESS, SERVER, MAPS):
            spare = Record.of_note({"kind": "spare", "of": id, "note": note}).encode()
            self.ledger.put(spare_id(id), TIMELESS if home == TIMELESS else SPARES, 0, spare)

    def write_timeless(self, about: int, note: Note, origin: int = 0) -> None:
        """For what stays as it is when a slot is loaded."""
        self._timeless[about] = (note, origin)
        self.write_note(about, TIMELESS, note, origin)

    def erase_note(self, about: int) -> None:
        self.ledger.erase(note_id(about))

    def erase_spare(self, about: int) -> None:
        self.ledger.erase(spare_id(note_id(about)))

    def erase_home(self, home: int, spared: Callable[[int], bool] = lambda origin: True) -> int:
        """Returns how many rows went. A placed entity from elsewhere counts as destroyed, if its
        origin is `spared`; one that has left is left alone."""
        rows = [row for row in self.rows(home).listed() if row[1] == home]
        for id, _, origin, _ in rows:
            if origin not in (0, home) and spared(origin):
                self.ledger.bury(id, origin)
            else:
                self.ledger.erase(id)
        return len(rows)

    def start_over(self) -> None:
        """Drop what is not committed, because the store has gone back to a slot."""
        self.ledger.clear()
        for about, (note, origin) in self._timeless.items():
            self.write_note(about, TIMELESS, note, origin)

    def _framed(self, id: int, home: int | None = None) -> bytes | None:
        framed = self.ledger.find(id)
        if framed is None:
            return self.reads.row(id, home)
        return framed or None

    def _spare_for(self, id: int) -> Note | None:
        """Reports that a note is damaged, and returns its second copy if it has one."""
        framed = self._framed(spare_id(id))
        spare = _framed_note(spare_id(id), framed) if framed else None
        if spare is None:
            self.report_damage([id], "a note")
            return None
        self._warn(
            "damaged-record", f"The record {id} in {self.name} is damaged, so its spare is used."
        )
        note: Note = spare["note"]
        return note

    def report_damage(self, ids: list[int], what: str) -> None:
        self.damaged.update(ids)
        for id in ids:
            self._warn(
                "damaged-record", f"The record {id} in {self.name}, {what}, is damaged and skipped."
            )
