"""Shows `server.state` to the players of every map. It is small, so it goes on the stream."""

from collections.abc import Mapping
from typing import Any

from worldkeep._core import BadData
from worldkeep.game import compounds, scalars
from worldkeep.game.absence import references_kept
from worldkeep.game.fields import Field, Fields
from worldkeep.game.packing import Reader
from worldkeep.game.structures import Audience
from worldkeep.world.entity import Entity
from worldkeep.world.mirror import Mirror
from worldkeep.world.notes import Note
from worldkeep.world.realm import Realm

# Every public component that it has, by number, with its values if they are news.
_NOTE = Fields(
    "server.state",
    [
        Field("id", "id", scalars.U64),
        Field(
            "parts",
            "parts",
            compounds.Table(scalars.U16, compounds.Maybe(compounds.Binary()), most=1 << 16),
        ),
    ],
)


class Publisher:
    def __init__(self, realm: Realm) -> None:
        self._realm = realm
        self._records = b""
        self._id = 0
        self._parts: dict[int, bytes] = {}
        self.whole = self._note(self._parts)  # as last published, for a player who has just come
        self.publish()

    @property
    def _state(self) -> Entity:
        return self._realm.backstage.state

    def publish(self) -> None:
        realm = self._realm
        records = self._state.map._world.capture([self._state.id], ())
        if records == self._records:
            return
        self._records = records
        before, self._parts = self._parts, public_parts(self._state)
        if self._id != self._state.id:  # a save has brought its own
            self._id, before = self._state.id, {}
        elif self._parts == before:
            return
        news = {key: None if before.get(key) == one else one for key, one in self._parts.items()}
        self.whole, note = self._note(self._parts), self._note(news)
        for map in realm.maps:
            map._tell_all(note)

    def _note(self, parts: Mapping[int, bytes | None]) -> bytes:
        return Note.SERVER_STATE.pack(_NOTE.pack([self._state.id, parts]))


@references_kept()
def public_parts(state: Entity) -> dict[int, bytes]:
    """Packed, by the component's number."""
    catalog = state.map._catalog
    return {
        catalog.components.index(type(part)): part._fields.pack(part._read())
        for part in state.components
        if catalog.options[type(part)].visible_to is Audience.EVERYONE
    }


def whole_note(state: Entity) -> bytes:
    return Note.SERVER_STATE.pack(_NOTE.pack([state.id, public_parts(state)]))


@references_kept()
def apply_note(reader: Reader, home: Mirror) -> Entity:
    id, parts = _NOTE.unpack(reader)
    classes = home._catalog.components
    if id == 0 or any(key >= len(classes) or classes[key]._internal for key in parts):
        raise BadData("the server's state names an unknown component")
    with home._writable() as world:
        if id not in world:
            world.destroy(world.query(()))
            world.spawn(id, 1, (), ())
        for cls in world.components(id):
            if classes.index(cls) not in parts:
                world.remove(id, cls)
        for key, packed in parts.items():
            if packed is not None:
                values: Any = home._quota.unpack(classes[key]._fields, Reader(packed, reader.map))
                world.add(id, classes[key]._of(values))
    home._quota.check()
    return home._handle(id)
