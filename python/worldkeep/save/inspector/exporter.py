"""A whole save as one JSON document. docs/inspector.md describes it."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from worldkeep.errors import SaveError
from worldkeep.save.inspector import documents
from worldkeep.save.inspector.reports import describe_slot
from worldkeep.save.inspector.snapshot import Snapshot
from worldkeep.store import Store


def export(
    store: Store, path: Path, progress: Callable[[float], None] = lambda fraction: None
) -> int:
    """To a new file. Returns how many rows it has."""
    try:
        with ExitStack() as on_failure:
            path.touch(0o600, exist_ok=False)  # it holds secret seeds
            on_failure.callback(path.unlink)
            with path.open("w", encoding="utf-8", newline="\n") as out:
                count = _write(store, out, progress)
            on_failure.pop_all()
    except FileExistsError:
        raise SaveError(f"{path} already exists. Choose another name, or move it.") from None
    except OSError as error:
        raise SaveError(f"Cannot write {path}: {error.strerror}. Check the path.") from error
    return count


def _write(store: Store, out: TextIO, progress: Callable[[float], None]) -> int:
    live = Snapshot(store.scan())
    out.write(f'{{\n"worldkeep_export": {documents.VERSION},\n"rows": ')
    count = _write_rows(live, live.rows, out)
    out.write(',\n"slots": [')
    slots = store.slots()
    for at, slot in enumerate(slots):
        progress((at + 1) / (len(slots) + 1))
        world = Snapshot(store.scan(slot.name))
        about = describe_slot(slot) | {
            "without": [str(id) for id in sorted(live.rows.keys() - world.rows)]
        }
        del about["size"]
        out.write(f'{"," if at else ""}\n{_line(about)[:-1]}, "rows": ')
        differing = [id for id, row in world.rows.items() if live.rows.get(id) != row]
        count += _write_rows(world, differing, out)
        out.write("}")
    out.write("\n]\n}\n")
    return count


def _write_rows(world: Snapshot, ids: Iterable[int], out: TextIO) -> int:
    """A row a line, so that grep and diff work on it."""
    ordered = sorted(ids, key=lambda id: (world.rows[id][1], id))
    out.write("[")
    for at, id in enumerate(ordered):
        out.write(f"{',' if at else ''}\n  {_line(documents.describe(world, id))}")
    out.write("\n]")
    return len(ordered)


def _line(data: Any) -> str:
    """Accents and emoji stay readable. What a terminal would obey is escaped."""
    text = json.dumps(data, ensure_ascii=False)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
