"""Checks a save's checksums and references, and that each item has one place."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from worldkeep.errors import SaveError
from worldkeep.lifecycle.shelf import home_of
from worldkeep.save.inspector.legend import ITEM
from worldkeep.save.inspector.snapshot import AREA_KINDS, Entry, Snapshot, is_placed
from worldkeep.store import Store
from worldkeep.world.anchors import anchor_of
from worldkeep.world.keeping.records import Form
from worldkeep.world.keeping.server_notes import LEASE_BITS

_FIRST_ANCHOR = 1 << 62


@dataclass(frozen=True)
class Finding:
    """Unless it `is_fault`, a game can bring it about in ordinary play."""

    code: str
    id: int | None
    message: str
    is_fault: bool = True
    slot: str | None = None


def verify(
    store: Store, progress: Callable[[float], None] = lambda fraction: None
) -> list[Finding]:
    """The file, the live world and every slot. What they share is reported once."""
    findings = {one: one for one in (Finding("file", None, line) for line in store.check())}
    slots: list[str | None] = [None]
    try:
        slots += [slot.name for slot in store.slots()]
    except SaveError as error:
        findings[Finding("file", None, str(error))] = Finding("file", None, str(error))
    for done, slot in enumerate(slots):
        if done:
            progress(done / len(slots))
        try:
            world = Snapshot(store.scan(slot))
            found = [*_check_notes(world), *check_entries(world, world.entries())]
        except SaveError as error:
            found = [Finding("file", None, str(error))]
        for finding in found:
            findings.setdefault(finding, replace(finding, slot=slot))
    return list(findings.values())


def check_entries(world: Snapshot, entries: Iterable[Entry]) -> Iterator[Finding]:
    """They must be whole homes."""
    leases = [note["lease"] << LEASE_BITS for note in world.notes("counters")]
    worn: set[tuple[str, object]] = set()
    stowed: set[int] = set()
    for entry in entries:
        if entry.fault:
            comfort = " A server uses its spare." if entry.id in world.spared else ""
            yield Finding("damaged", entry.id, f"The record is damaged: {entry.fault}.{comfort}")
        if entry.form not in (Form.WHOLE, Form.DIFFERENCE):
            continue
        if leases and leases[0] <= entry.id < _FIRST_ANCHOR:
            yield Finding("id", entry.id, "A server would give this id to another entity too.")
        if world.home(entry.home).kind == "unknown":
            message = f"No note describes its home, {entry.home}."
            yield Finding("home", entry.id, message, is_fault=False)
        yield from _check_references(world, entry)
        yield from _check_item(world, entry, worn)
        yield from _check_stowed(world, entry, stowed)


def _check_notes(world: Snapshot) -> Iterator[Finding]:
    for kind in ("counters", "server") if world.rows else ():
        if not world.notes(kind):
            yield Finding("note", None, f"The note of kind {kind!r} is missing.")
    maps = {note["id"] for note in world.notes("map")}
    for note in world.notes(*AREA_KINDS):
        if note["map"] not in maps:
            message = f"The map of the {world.home(note['site']['id'])} is not kept."
            yield Finding("home", None, message, is_fault=False)
    for note in world.notes("player"):
        if note["id"] != home_of(note["name"]):
            message = f"The player {note['name']!a} was saved under another name or spelling."
            yield Finding("note", None, message)
            continue
        for id, role in enumerate(("controller", "state"), anchor_of(note["name"])):
            if id not in world.rows:
                yield Finding("reference", id, f"The {role} of {note['name']!r} is missing.")


def _is_missing(world: Snapshot, id: int) -> bool:
    """A placed entity that is as designed has no row."""
    if id not in world.rows:
        return not is_placed(id)
    return is_placed(id) and world.entry(id).form is Form.GONE


def _check_references(world: Snapshot, entry: Entry) -> Iterator[Finding]:
    for part in entry.parts:
        for id in part.references:
            if _is_missing(world, id):
                message = f"Its {part.name} refers to {id}, which the save does not have."
                yield Finding("reference", entry.id, message, part.name in (ITEM, "wk.PlayerInfo"))


def _check_item(world: Snapshot, entry: Entry, worn: set[tuple[str, object]]) -> Iterator[Finding]:
    def fault(message: str) -> Finding:
        return Finding("item", entry.id, message)

    item = entry.part(ITEM)
    if item is None:
        return
    holder, slot = item.fields["container"], item.fields["slot"]
    if item.fields["count"] == 0:
        yield fault("The item's count is 0.")
    if holder is None:
        if entry.form is Form.WHOLE and not entry.part("wk.Position"):
            yield fault("The item has no place: it is neither held nor on the ground.")
        return
    if entry.part("wk.Position"):
        yield fault(f"The item has two places: it is on the ground, and held by {holder}.")
    if int(holder) in world.rows and (home := world.rows[int(holder)][1]) != entry.home:
        yield fault(
            f"The item is kept in the {world.home(entry.home)}, and its holder {holder} in the "
            f"{world.home(home)}."
        )
    if slot and (holder, slot) in worn:
        yield fault(f"The item shares the slot {slot!r} of {holder} with another.")
    worn.add((holder, slot))
    if _is_inside_itself(world, entry):
        yield fault("The item is inside itself.")


def _is_inside_itself(world: Snapshot, entry: Entry) -> bool:
    seen, inner = set(), entry
    while (item := inner.part(ITEM)) and inner.id not in seen:
        seen.add(inner.id)
        holder = int(item.fields["container"] or 0)
        if holder == entry.id or holder not in world.rows:
            return holder == entry.id
        inner = world.entry(holder)
    return False


def _check_stowed(world: Snapshot, entry: Entry, stowed: set[int]) -> Iterator[Finding]:
    part = entry.part("wk.Stowed")
    for _, records in part.fields["items"] if part else ():
        for id in (int(id) for id, _ in records):
            if id in stowed or (id in world.rows and not _is_missing(world, id)):
                yield Finding("item", id, f"The item has two places: it also waits in {entry.id}.")
            stowed.add(id)
