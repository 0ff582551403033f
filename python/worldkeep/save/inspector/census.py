"""Where each record of a world lies. It reads only the parts that say so, to be quick."""

import math
from dataclasses import dataclass
from typing import Any

from worldkeep.save.inspector.snapshot import AREA_KINDS, Snapshot, is_placed, map_label
from worldkeep.world.anchors import anchor_of
from worldkeep.world.keeping.note_shapes import MALFORMED
from worldkeep.world.keeping.records import Form, Note, split_parts

Point = tuple[float, float]
_LONGEST_CHAIN = 64


@dataclass(slots=True)
class Resident:
    """An entity that nothing holds, or a player, with all that it holds."""

    home: int
    form: Form | None  # None if it is damaged
    point: Point | None = None
    has_moved: bool = False  # from where the design puts it
    held: tuple[int, ...] = ()
    player: str = ""


class Census:
    def __init__(self, world: Snapshot) -> None:
        self.world = world
        self.maps = {map_label(one["name"], one["copy"]): one for one in world.notes("map")}
        self.areas: dict[int, Note] = {one["site"]["id"]: one for one in world.notes(*AREA_KINDS)}
        self._residents: dict[str, dict[int, Resident]] = {label: {} for label in self.maps}
        self._labels = {note["id"]: label for label, note in self.maps.items()}
        everyone, containers = self._read_rows()
        self._gather_items(everyone, containers)
        self._add_players(everyone)
        for id, resident in everyone.items():
            if label := self._labels.get(world.home(resident.home).map):
                self._residents[label][id] = resident

    @property
    def labels(self) -> list[str]:
        """Also of the maps that are not remembered, but have players."""
        return sorted(self._residents)

    def residents(self, label: str) -> dict[int, Resident]:
        return self._residents.get(label, {})

    def areas_of(self, label: str) -> dict[int, Note]:
        return {id: one for id, one in self.areas.items() if self._labels.get(one["map"]) == label}

    def _read_rows(self) -> tuple[dict[int, Resident], dict[int, int]]:
        everyone, containers = {}, {}
        for id, home, _, _ in self.world.rows.values():
            try:
                resident, container = self._read_row(id, home)
            except MALFORMED:
                resident, container = Resident(home, None), 0
            if resident.form is not Form.NOTE:
                everyone[id] = resident
            if container:
                containers[id] = container
        return everyone, containers

    def _read_row(self, id: int, home: int) -> tuple[Resident, int]:
        record = self.world.sound_record(id)
        resident, container = Resident(home, record.form if record else None), 0
        if record is None or record.form is Form.NOTE:
            return resident, 0
        for number, payload in split_parts(record.body):
            layout = self.world.legend.layouts[number]
            if (
                layout.name in ("wk.Position", "wk.Item")
                and payload
                and not layout.is_aside(payload)
            ):
                values, counting = layout.read(payload)
                if layout.name == "wk.Item":
                    container = values["container"]
                else:
                    resident.point = _point((values["x"], values["y"]))
                    resident.has_moved = is_placed(id) and not counting.isdisjoint("xy")
        return resident, container

    def _gather_items(self, everyone: dict[int, Resident], containers: dict[int, int]) -> None:
        held: dict[int, list[int]] = {}
        for id, top in containers.items():
            for _ in range(_LONGEST_CHAIN):
                if top not in containers:
                    held.setdefault(top, []).append(id)
                    break
                top = containers[top]
        for top, ids in held.items():
            home = everyone[ids[0]].home
            # A chest that is as designed has no record, though what was put in it has.
            everyone.setdefault(top, Resident(home, Form.DIFFERENCE)).held = tuple(sorted(ids))
            for id in ids:
                del everyone[id]

    def _add_players(self, everyone: dict[int, Resident]) -> None:
        """One stands for their controller, state and avatar. What they own is shown apart."""
        players = {note["id"]: note for note in self.world.notes("player") if note["place"]}
        labels = {
            id: map_label(one["place"]["map"], one["place"]["copy"]) for id, one in players.items()
        }
        for home, note in players.items():
            anchor = anchor_of(note["name"])
            own = [anchor + 1, anchor]
            state = (
                self.world.entry(own[0]).part("wk.PlayerInfo")
                if own[0] in self.world.rows
                else None
            )
            avatar = int(state.fields["avatar"] or 0) if state else 0
            parts = {id: everyone.pop(id) for id in (avatar, *own) if id in everyone}
            point = _point(note["place"].get("point"))
            if avatar in parts and not note.get("moved"):
                point = parts[avatar].point or point
            held = (*parts, *(id for one in parts.values() for id in one.held))
            player = Resident(home, Form.WHOLE, point, held=held, player=note["name"])
            self._residents.setdefault(labels[home], {})[home] = player
        for id, resident in everyone.items():
            if resident.home in labels:
                self._residents[labels[resident.home]][id] = resident


def _point(values: Any) -> Point | None:
    return (values[0], values[1]) if values and math.isfinite(values[0] + values[1]) else None
