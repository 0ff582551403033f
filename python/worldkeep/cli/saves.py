"""`worldkeep saves`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from worldkeep.cli.failures import Exit, Failure
from worldkeep.cli.logs import working
from worldkeep.cli.options import AsJson
from worldkeep.cli.tables import literal, print_table
from worldkeep.game.names import NAME_RULE, is_name
from worldkeep.limits import LONGEST_REASON
from worldkeep.save.inspector import editor, exporter, importer, names, reports, verifier
from worldkeep.save.inspector.snapshot import Snapshot, reading
from worldkeep.store import is_mistyped, is_url, shown

app = typer.Typer(no_args_is_help=True, help="Look into, check and change saves.")


def _check_file(name: str) -> str:
    if is_url(name) or is_mistyped(name):
        raise typer.BadParameter("it must be a file. `worldkeep saves copy` takes databases.")
    return name


Save = Annotated[str, typer.Argument(metavar="SAVE", help="A save, or a postgresql:// URL.")]
NewSave = Annotated[str, typer.Argument(metavar="TO", help="A new file, or an empty database.")]
NewFile = Annotated[str, typer.Argument(metavar="TO", callback=_check_file, help="A new file.")]
Name = Annotated[str, typer.Argument(metavar="NAME")]
Slot = Annotated[str, typer.Argument(metavar="SLOT")]
Entity = Annotated[int | None, typer.Option(metavar="ID", min=1, help="An entity's id.")]
Player = Annotated[str | None, typer.Option(metavar="NAME", help="A player's name.")]


@app.command("list")
def list_slots(save: Save, as_json: AsJson = False) -> None:
    """List the slots, newest first."""
    with reading(save) as store:
        slots = store.slots()
    if as_json:
        print(json.dumps([reports.describe_slot(slot) for slot in slots]))
        return
    rows = [
        (
            slot.name,
            f"{slot.saved_at:%Y-%m-%d %H:%M:%S}",
            _duration(slot.play_time),
            f"{slot.size:,}",
            slot.ticks,
            "auto" if slot.automatic else "named",
            literal(slot.metadata) if slot.metadata else "",
        )
        for slot in slots
    ]
    heading = ("slot", "saved (UTC)", "played", "bytes", "ticks", "kind", "metadata")
    print_table([heading, *rows] if rows else [["No slots. `show` gives the live world."]])


@app.command()
def show(
    save: Save,
    slot: Annotated[
        str | None, typer.Option(metavar="NAME", help="A slot instead of the live world.")
    ] = None,
    entity: Entity = None,
    player: Player = None,
    map: Annotated[str | None, typer.Option(metavar="NAME", help="A map's name.")] = None,
    component: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only records with this component.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every record.")] = False,
    as_json: AsJson = False,
) -> None:
    """Summarise a world, or list the records of its entities."""
    world = _world(save, slot)
    if not everything and (entity, player, map, component) == (None,) * 4:
        with working("Counting"):
            summary = reports.summary(world)
        _print_summary(summary, as_json)
        return
    with working("Searching"):
        found = reports.entities(world, id=entity, map=map, player=player, component=component)
    if as_json:
        print(json.dumps(found))
        return
    for one in found:
        print_table([[one["id"], one["where"], one["form"], one["key"]]])
        print_table(("", name, _pairs(values)) for name, values in one["components"].items())
    print(f"{len(found):,} found.")


@app.command()
def diff(
    save: Save,
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="The newer save, if it is another.")
    ] = None,
    old: Annotated[
        str | None, typer.Option("--from", metavar="SLOT", help="The older side's slot.")
    ] = None,
    new: Annotated[
        str | None, typer.Option("--to", metavar="SLOT", help="The newer side's slot.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two worlds. A side with no slot is the live world."""
    if (other, old, new) == (None,) * 3:
        raise Failure("Give a second save, or a slot with --from or --to.", Exit.USAGE)
    worlds = _world(save, old), _world(other or save, new)
    with working("Comparing"):
        lines = reports.differences(*worlds)
    if as_json:
        print(json.dumps(lines))
    elif lines:
        print_table([("change", "where", "entity", "what"), *map(_difference, lines)])
    else:
        print("No differences.")


@app.command()
def edit(
    save: Save,
    assignments: Annotated[list[str], typer.Argument(metavar="COMPONENT.FIELD=VALUE...")],
    entity: Entity = None,
    player: Player = None,
    as_json: AsJson = False,
) -> None:
    """Set values in the live world, after making a copy of the save."""
    target = player if entity is None else entity
    if target is None or (entity is not None and player is not None):
        raise Failure("Give either --entity ID or --player NAME.", Exit.USAGE)
    with working("Editing"):
        changes, copy = editor.edit(save, target, assignments)
    if not as_json:
        print_table((one.id, one.what, _arrow(one.old, one.new)) for one in changes)
    listed = [asdict(one) | {"id": str(one.id)} for one in changes]
    _conclude(f"The save as it was is in {copy}.", as_json, changes=listed, copy=str(copy))


@app.command()
def verify(save: Save, as_json: AsJson = False) -> None:
    """Check checksums, references and that each item has one place, in every slot too."""
    with working("Verifying") as progress, reading(save) as store:
        findings = verifier.verify(store, progress)
    _report_findings(save, findings, as_json)


@app.command()
def backup(save: Save, to: NewFile, as_json: AsJson = False) -> None:
    """Copy a save to a file as of one commit, also while a server runs on it."""
    with working("Copying"), reading(save) as store:
        store.backup(Path(to))
    _conclude(f"Copied {shown(save)} to {to}.", as_json, file=to)


@app.command()
def export(save: Save, to: NewFile, as_json: AsJson = False) -> None:
    """Write a whole save, with its slots, as JSON."""
    with working("Exporting") as progress, reading(save) as store:
        rows = exporter.export(store, Path(to), progress)
    _conclude(f"Exported {rows:,} rows to {to}.", as_json, file=to, rows=rows)


@app.command("import")
def import_save(
    source: Annotated[
        str, typer.Argument(metavar="EXPORT", callback=_check_file, help="What `export` wrote.")
    ],
    to: NewSave,
    as_json: AsJson = False,
) -> None:
    """Make a new save from an export, and verify it."""
    with working("Importing"):
        findings = importer.import_save(Path(source), to)
    _report_findings(to, findings, as_json)


@app.command()
def copy(save: Save, to: NewSave, as_json: AsJson = False) -> None:
    """Copy a world with its slots, between files and databases."""
    with working("Copying"), reading(save) as store:
        editor.copy_world(store, to)
    _conclude(f"Copied {shown(save)} to {shown(to)}.", as_json, save=shown(to))


@app.command()
def copy_slot(
    save: Save,
    slot: Slot,
    to: Annotated[str, typer.Argument(help="The copy's name.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace a slot so named.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy a slot under another name."""
    editor.copy_slot(save, slot, to, replacing=replace)
    _conclude(f"Copied {slot!r} to {to!r}.", as_json, slot=to)


@app.command()
def delete_slot(save: Save, slot: Slot, as_json: AsJson = False) -> None:
    """Delete a slot."""
    editor.delete_slot(save, slot)
    _conclude(f"Deleted {slot!r}.", as_json, slot=slot)


@app.command("bans")
def list_bans(save: Save, as_json: AsJson = False) -> None:
    """List who is banned, oldest first."""
    found = names.list_bans(save)
    if as_json:
        print(json.dumps([asdict(ban) | {"since": ban.since.isoformat()} for ban in found]))
        return
    rows = [
        (ban.name, f"{ban.since:%Y-%m-%d %H:%M:%S}", "yes" if ban.aliases else "no", ban.reason)
        for ban in found
    ]
    print_table([("name", "since (UTC)", "aliases", "reason"), *rows] if rows else [["No bans."]])


@app.command()
def ban(
    save: Save,
    name: Name,
    reason: Annotated[str, typer.Option(help="What they are told.")] = "",
    as_json: AsJson = False,
) -> None:
    """Refuse a name from now on."""
    if not reason.isprintable() or len(reason) > LONGEST_REASON:
        raise Failure(f"--reason is one line, of {LONGEST_REASON} characters at most.", Exit.USAGE)
    names.ban(save, _checked_name(name), reason)
    _conclude(f"{name!r} is banned.", as_json, name=name)


@app.command()
def unban(save: Save, name: Name, as_json: AsJson = False) -> None:
    """Lift a ban."""
    names.unban(save, name)
    _conclude(f"{name!r} may join again.", as_json, name=name)


@app.command()
def release(
    save: Save,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every name, after a lost key.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let whoever joins next under a name have it, and its player."""
    if every == (name is not None):
        raise Failure("Give either a NAME or --all.", Exit.USAGE)
    count = names.release(save, None if name is None else _checked_name(name))
    _conclude(f"Names released: {count:,}.", as_json, released=count)


def _checked_name(name: str) -> str:
    if not is_name(name):
        raise Failure(f"A player's name is {NAME_RULE}.", Exit.USAGE)
    return name


def _world(save: str, slot: str | None) -> Snapshot:
    with working("Reading"), reading(save) as store:
        return Snapshot(store.scan(slot))


def _conclude(message: str, as_json: bool, **facts: object) -> None:
    if as_json:
        print(json.dumps(facts))
    else:
        print_table([[message]])


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    tables = {"map": summary.pop("maps"), "player": summary.pop("players")}
    print_table((summary | {"play_time": _duration(summary["play_time"] or 0)}).items())
    for title, rows in tables.items():
        if rows:
            print()
            print_table([[title, *list(rows[0])[1:]], *(list(row.values()) for row in rows)])


def _report_findings(save: str, findings: list[verifier.Finding], as_json: bool) -> None:
    faults = sum(one.is_fault for one in findings)
    if findings and not as_json:
        print_table(_finding_rows(findings))
    listed = [asdict(one) | {"id": one.id and str(one.id)} for one in findings]
    if as_json or not faults:
        _conclude(f"{shown(save)} is sound.", as_json, sound=not faults, findings=listed)
    if faults:
        raise Failure(f"{shown(save)} has faults: {faults:,}. Mend them, or restore a backup.")


def _finding_rows(findings: list[verifier.Finding]) -> Iterator[tuple[object, ...]]:
    yield "", "slot", "entity", "finding"
    for one in findings:
        yield "fault" if one.is_fault else "notice", one.slot, one.id, one.message


def _difference(line: dict[str, Any]) -> tuple[str, ...]:
    if line["change"] == "changed":
        what = f"{line['what']}: {_arrow(line['old'], line['new'])}"
    else:
        flat = line["old"] or line["new"]
        what = _pairs({key: value for key, value in flat.items() if key != "home"})
    return line["change"], line["where"], f"{line['id']} {line['key']}", what


def _pairs(values: Mapping[str, Any] | None) -> str:
    if values is None:
        return "(removed)"
    return " ".join(f"{name}={literal(value)}" for name, value in values.items())


def _arrow(old: object, new: object) -> str:
    return f"{literal(old)} -> {literal(new)}"


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))) if abs(seconds) < 1e12 else f"{seconds:g} s"
