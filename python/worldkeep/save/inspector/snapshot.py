"""The live world or one slot of a save, as entities and notes."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property

from worldkeep._core import unframe_row
from worldkeep.errors import SaveError
from worldkeep.save.inspector.legend import Legend, Part
from worldkeep.save.inspector.values import listed
from worldkeep.store import Location, Store, open_store
from worldkeep.store.base import Row
from worldkeep.world.anchors import anchor_of
from worldkeep.world.generation.blueprint import Kind
from worldkeep.world.keeping.note_shapes import MALFORMED
from worldkeep.world.keeping.records import Form, Layout, Note, Record
from worldkeep.world.keeping.vault import SERVER_HOME, note_in

AREA_KINDS = tuple(kind.value for kind in Kind)


@dataclass(frozen=True)
class Entry:
    """A row. It is a note, or an entity's record, or has a `fault`."""

    id: int
    home: int
    origin: int
    form: Form | None = None
    key: str = ""
    parts: tuple[Part, ...] = ()
    note: Note | None = None
    fault: str = ""

    def part(self, name: str) -> Part | None:
        """The one in force."""
        named = [one for one in self.parts if one.name == name and not one.aside]
        return named[-1] if named and not named[-1].removed else None

    def mentions(self, name: str) -> bool:
        """In force, set aside or dormant."""
        return any(
            (one.name == name and not one.removed) or f"{name} (dormant)" in one.contents
            for one in self.parts
        )


@dataclass(frozen=True)
class Home:
    kind: str  # a Kind, or map, player, server or unknown
    name: str
    map: int = 0

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".strip()


@contextmanager
def reading(where: Location) -> Iterator[Store]:
    """All reads see one commit, whatever a server writes meanwhile."""
    with closing(open_store(where, read_only=True)) as store:
        store.freeze()
        yield store


@contextmanager
def writing(where: Location) -> Iterator[Store]:
    open_store(where, read_only=True).close()  # a writer would create a missing file
    with closing(open_store(where)) as store:
        yield store


def is_placed(id: int) -> bool:
    return id >= 1 << 63


def map_label(name: str, copy: str | None) -> str:
    return name if copy is None else f"{name} (copy {copy})"


class Snapshot:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = {row[0]: row for row in rows}
        self._notes: dict[str, list[Note]] = {}
        for row in self.rows.values():
            record = _record_in(row)
            if isinstance(record, bytes) and record[0] == Form.NOTE:
                note = self.entry(row[0]).note
                if note is not None:
                    self._notes.setdefault(note["kind"], []).append(note)
        self.spared: set[int] = set()  # damaged notes, for which a server uses the spare too
        for spare in self.notes("spare"):
            if spare["of"] in self.rows and self.entry(spare["of"]).fault:
                self.spared.add(spare["of"])
                self._notes.setdefault(spare["note"]["kind"], []).append(spare["note"])
        self.legend = legend_of([*self.notes("layout"), *self.notes("items")])

    def notes(self, *kinds: str) -> list[Note]:
        return [note for kind in kinds for note in self._notes.get(kind, ())]

    def entries(self) -> Iterator[Entry]:
        """Home by home."""
        return (
            self.entry(row[0]) for row in sorted(self.rows.values(), key=lambda row: row[1::-1])
        )

    def entry(self, id: int) -> Entry:
        address, data = self.rows[id][:3], _record_in(self.rows[id])
        if isinstance(data, str):
            return Entry(*address, fault=data)
        try:
            record = Record.parse(data)
            if record.form is Form.NOTE:
                return Entry(*address, Form.NOTE, note=note_in(id, data))
            return Entry(*address, record.form, record.key, tuple(self.legend.read(record.body)))
        except MALFORMED as error:
            return Entry(*address, fault=f"it cannot be read: {error}")

    def record(self, id: int) -> Record:
        """Of an entry that has no fault."""
        data = _record_in(self.rows[id])
        assert isinstance(data, bytes)
        return Record.parse(data)

    def sound_record(self, id: int) -> Record | None:
        """None if its row is damaged. Raises BadData."""
        data = _record_in(self.rows[id])
        return Record.parse(data) if isinstance(data, bytes) else None

    def home(self, id: int) -> Home:
        return self._homes.get(id) or Home("unknown", str(id))

    def player(self, name: str) -> list[Entry]:
        """Their avatar, state and controller, as far as those are there."""
        names = [note["name"] for note in self.notes("player")]
        if name not in names:
            raise SaveError(
                f"The save has no player {name!r}. It has {listed(sorted(names)[:20])}."
            )
        anchor = anchor_of(name)
        pair = [self.entry(id) for id in (anchor + 1, anchor) if id in self.rows]
        info = pair[0].part("wk.PlayerInfo") if pair else None
        avatar = int(info.fields["avatar"] or 0) if info else 0
        return [self.entry(avatar), *pair] if avatar in self.rows else pair

    def entity(self, id: int) -> Entry:
        if id not in self.rows or self.entry(id).note is not None:
            raise SaveError(
                f"The save has no record of the entity {id}. A placed entity has none while it is "
                "as designed, and a player's controller and state are saved under other ids. "
                "`worldkeep saves show FILE --all` lists every record."
            )
        return self.entry(id)

    @cached_property
    def _homes(self) -> dict[int, Home]:
        homes = {SERVER_HOME: Home("server", "")}
        homes |= {note["id"]: Home("player", note["name"]) for note in self.notes("player")}
        for note in self.notes("map"):
            homes[note["id"]] = Home("map", map_label(note["name"], note["copy"]), note["id"])
        copies = {note["id"]: note["copy"] for note in self.notes("map")}
        for note in self.notes(*AREA_KINDS):
            name = map_label(note["origin"], copies.get(note["map"]))
            homes[note["site"]["id"]] = Home(note["kind"], name, note["map"])
        return homes


def legend_of(notes: Iterable[Note]) -> Legend:
    layouts, names = {}, {}
    for note in notes:
        if note["kind"] == "layout":
            layouts[note["number"]] = Layout.from_note(note)
        elif note["kind"] == "items":
            names = {int(code): name for code, name in note["names"].items()}
    return Legend(layouts, names)


def _record_in(row: Row) -> bytes | str:
    """Or what is wrong with it."""
    id, home, origin, data = row
    unframed = unframe_row(id, data)
    if unframed is None:
        return "its checksum is wrong"
    return unframed[2] if unframed[:2] == (home, origin) else "it is filed under the wrong home"
