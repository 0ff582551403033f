"""`server.state` as a map sees it: the gateway's, to read."""

from worldkeep.game.structures import Event
from worldkeep.world.backstage import Archive
from worldkeep.world.entity import Entity
from worldkeep.world.phases import Phase
from worldkeep.world.realm import Realm

_READ_ONLY = (
    "On a cluster, a map's code can read server.state but not change it. Change it in a system or "
    "a timer of server.state, or keep the data on map.state or with a player."
)


class StateCopy(Archive):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm.backstage, b"")
        self._shown: tuple[int, bytes] | None = None
        realm.backstage._streamer.keeper.discard_all()  # its own would be saved, and run systems
        realm.offstage.append(self)

    def show(self, state: tuple[int, bytes]) -> None:
        if state == self._shown:
            return
        self._shown, world = state, self._world
        world.refusal = ""
        world.destroy(world.everything())
        world.restore(state[1], {})
        world.refusal = _READ_ONLY
        self._realm.backstage._state = self._handle(state[0])

    def _require(self, phase: Phase, what: str) -> None:
        raise RuntimeError(_READ_ONLY)

    def _emit_from(self, entity: Entity, event: Event) -> None:
        self.server.emit(event)
