"""Saves, as a disk or a person with an editor may leave them: inspected, and then played on."""

import json
import sqlite3
import struct
from contextlib import closing

import worldkeep as wk
from fuzz import inputs
from worldkeep._core import frame_row, unframe_row
from worldkeep.save.inspector import exporter, importer, reports, snapshot, verifier
from worldkeep.testing import Sim

_ROW, _BYTES, _EXPORTED = b"R", b"B", b"E"
_PLACE = struct.Struct("<cH")  # one of those, and which row or which 16 bytes of the file
_PAGE = 4096


class Saves:
    """A piece replaces a row's record and gives it the right checksum, or overwrites bytes of the
    file, or replaces a row of its export, which is then imported."""

    def __init__(self, traffic, folder):
        self._game, self._file, self._folder = traffic.game, traffic.save, folder / "saves"
        self._folder.mkdir()
        self._path, self._export = self._folder / "world.db", self._folder / "world.json"
        self._path.write_bytes(self._file)
        with snapshot.reading(self._path) as store:
            self._rows = sorted(store.scan(), key=lambda row: row[1::-1])
            exporter.export(store, self._export)
        self._document = json.loads(self._export.read_bytes()) | {"slots": []}
        self._notes = {int(row["id"]) for row in self._document["rows"] if "note" in row}
        self.seeds = [
            _PLACE.pack(_BYTES, at // 16) + self._file[at : at + 160]
            for end in range(_PAGE, len(self._file) + 1, _PAGE)
            for at in [end - 160]
        ]
        for at, (id, _, _, data) in enumerate(self._rows):
            if b'"layout"' in data and b"Diary" not in data and b"wk.Item" not in data:
                continue  # dozens of the same kind
            self.seeds.append(_PLACE.pack(_ROW, at) + unframe_row(id, data)[2])
            if "note" not in (row := self._document["rows"][at]):
                self.seeds.append(_PLACE.pack(_EXPORTED, at) + json.dumps(row).encode())

    def run(self, data):
        changes = {_ROW: {}, _BYTES: {}, _EXPORTED: {}}
        for piece in inputs.split(data, 4):
            if len(piece) >= _PLACE.size and piece[:1] in changes:
                changes[piece[:1]][_PLACE.unpack_from(piece)[1]] = piece[_PLACE.size :]
        for path in self._folder.iterdir():
            path.unlink()
        try:
            self._write(changes)
            faults = self._inspect()
        except wk.SaveError:
            return False
        try:
            self._play()
        except wk.SaveError:
            return False
        except Exception:
            # A server trusts the values in an entity's record once its checksum is right.
            forged = {self._row(at)[0] for at in changes[_ROW]} - self._notes
            if not any(fault.code == "damaged" and fault.id in forged for fault in faults):
                raise
        return not faults

    def _row(self, at):
        return self._rows[at % len(self._rows)]

    def _write(self, changes):
        if changes[_EXPORTED]:
            rows = [
                changes[_EXPORTED].get(at) or json.dumps(row).encode()
                for at, row in enumerate(self._document["rows"])
            ]
            around = json.dumps(self._document | {"rows": [None]}).encode()
            self._export.write_bytes(around.replace(b"null", b",".join(rows)))
            importer.import_save(self._export, self._path)
            self._export.unlink()
            return
        self._path.write_bytes(self._file)
        with closing(sqlite3.connect(self._path)) as file, file:
            for at, record in changes[_ROW].items():
                id, home, origin, _ = self._row(at)
                row = (frame_row(id, home, origin, record), id - (id >> 63 << 64))
                file.execute("UPDATE live SET data = ? WHERE id = ?", row)
        with self._path.open("r+b") as file:
            for at, content in changes[_BYTES].items():
                file.seek(16 * at % len(self._file))
                file.write(content)

    def _inspect(self):
        with snapshot.reading(self._path) as store:
            world = snapshot.Snapshot(store.scan())
            reports.summary(world)
            reports.entities(world)
            return [finding for finding in verifier.verify(store) if finding.is_fault]

    def _play(self):
        with Sim(self._game, save=self._path) as sim:
            ada = sim.join("ada", wait=False)
            sim.run_until(lambda: ada.playing or ada.error)
            sim.step(3)
            sim.server.inspect()
            if ada.ready:
                sim.server.player("ada").travel("inn")
                sim.step(4)
