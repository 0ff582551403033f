"""Changes a save that no server has open."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from worldkeep._core import frame_row
from worldkeep.errors import SaveError
from worldkeep.game import compounds
from worldkeep.game.codec import Codec
from worldkeep.game.names import is_slot_name
from worldkeep.limits import LONGEST_SLOT_NAME
from worldkeep.save.inspector.reports import component_named
from worldkeep.save.inspector.snapshot import Entry, Snapshot, writing
from worldkeep.save.inspector.values import listed
from worldkeep.save.inspector.verifier import Finding, check_entries
from worldkeep.store import Batch, Location, Store, is_mistyped, is_url, open_store
from worldkeep.world.keeping.records import Record, join_parts, split_parts

_USE_AN_EXPORT = "Only values in force can be set here; edit an export instead."


@dataclass(frozen=True)
class Change:
    id: int
    what: str
    old: Any
    new: Any


def edit(
    where: Location, target: int | str, assignments: Sequence[str]
) -> tuple[list[Change], Path]:
    """Set `Component.field=value` on an entity, or on a player: all, or none.

    Also returns where the save as it was has been copied to.
    """
    with writing(where) as store:
        world = Snapshot(store.scan())
        ids = [entry.id for entry in _entries_of(world, target)]
        before = _findings(world, ids)
        try:
            changes = [_assign(world, target, assignment) for assignment in assignments]
            if fresh := [one for one in _findings(world, ids) if one not in before]:
                raise ValueError(f"That would leave {fresh[0].id} unsound. {fresh[0].message}")
        except (TypeError, ValueError) as error:
            raise SaveError(f"{error} Nothing was changed.") from error
        path = Path("world.db" if is_url(where) else where)
        names = (path.with_name(f"{path.stem}.before-edit-{n}{path.suffix}") for n in count(1))
        copy = next(name for name in names if not name.exists())
        store.backup(copy)
        store.commit(Batch.of(world.rows[id] for id in {change.id for change in changes}))
    return changes, copy


def copy_world(source: Store, to: Location) -> None:
    """With its slots, to a new file or an empty database. It arrives whole or not at all."""
    if not is_url(to) and not is_mistyped(to):
        source.backup(Path(to))
        return
    with closing(open_store(to)) as target, source.history() as history:
        target.adopt(history)


def copy_slot(where: Location, slot: str, to: str, *, replacing: bool) -> None:
    check_slot_name(to)
    with writing(where) as store:
        if not replacing and any(one.name == to for one in store.slots()):
            raise SaveError(
                f"{store.name} has a slot {to!r} already. Choose another name, or --replace."
            )
        store.copy_slot(slot, to)
        _collect(store)


def delete_slot(where: Location, slot: str) -> None:
    with writing(where) as store:
        store.delete_slot(slot)
        _collect(store)


def check_slot_name(name: object) -> str:
    if not (isinstance(name, str) and is_slot_name(name)):
        raise SaveError(
            f"{name!r:.80} cannot name a slot. Use 1 to {LONGEST_SLOT_NAME} printable characters."
        )
    return name


def _collect(store: Store) -> None:
    while store.collect():
        pass


def _entries_of(world: Snapshot, target: int | str) -> list[Entry]:
    return world.player(target) if isinstance(target, str) else [world.entity(target)]


def _findings(world: Snapshot, ids: list[int]) -> list[Finding]:
    homes = {world.rows[id][1] for id in ids}
    neighbours = [world.entry(id) for id, home, _, _ in world.rows.values() if home in homes]
    return list(check_entries(world, neighbours))


def _assign(world: Snapshot, target: int | str, assignment: str) -> Change:
    path, equals, text = assignment.partition("=")
    component, _, field = path.strip().rpartition(".")
    if not (equals and component):
        raise ValueError(f"{assignment!r} is not Component.field=value, as in Door.open=true.")
    name = component_named(world, component)
    entry = _entry_with(world, target, name)
    part = entry.part(name)
    assert entry.form is not None and part is not None
    if field not in part.fields:
        if any(one.name == name and field in one.values for one in entry.parts):
            raise ValueError(f"{name}.{field} is set aside. {_USE_AN_EXPORT}")
        raise ValueError(f"{name} has no field {field!r}. It has {listed(part.fields)}.")
    at = next(at for at, one in enumerate(entry.parts) if one is part)
    value = _parse(world.legend.codecs(part.layout)[field], text)
    payload = world.legend.payload_of(replace(part, values=part.values | {field: value}))

    # The other parts keep their very bytes.
    parts = split_parts(world.record(entry.id).body)
    parts[at] = (part.layout, payload)
    record = Record(entry.form, entry.key, join_parts(parts)).encode()
    address = (entry.id, entry.home, entry.origin)
    world.rows[entry.id] = (*address, frame_row(*address, record))
    new = world.entry(entry.id).parts[at].values[field]
    return Change(entry.id, f"{name}.{field}", part.fields[field], new)


def _entry_with(world: Snapshot, target: int | str, name: str) -> Entry:
    entries = _entries_of(world, target)
    having = [entry for entry in entries if entry.part(name)]
    if len(having) > 1:
        ids = listed(entry.id for entry in having)
        raise ValueError(f"{target!r} has a {name} on each of {ids}. Choose one with --entity.")
    if damaged := next((entry for entry in entries if entry.fault and not having), None):
        raise ValueError(f"The record of {damaged.id} is damaged: {damaged.fault}.")
    if not having and any(entry.mentions(name) for entry in entries):
        raise ValueError(f"The {name} of {target!r} is dormant or set aside. {_USE_AN_EXPORT}")
    if not having:
        names = dict.fromkeys(one.name for e in entries for one in e.parts if e.part(one.name))
        raise ValueError(
            f"What is saved of {target!r} has no {name}. It has {listed(names)}; components that "
            "are as designed are not saved."
        )
    return having[0]


def _parse(codec: Codec, text: str) -> Any:
    """Text and bytes are taken as typed. The rest is JSON, where a bare word is a name."""
    if isinstance(codec, compounds.Maybe) and text != "null":
        return _parse(codec._inner, text)
    if isinstance(codec, compounds.Binary):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return {"True": True, "False": False, "None": None}.get(text, text)
