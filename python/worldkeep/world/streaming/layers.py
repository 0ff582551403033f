"""The states of a map's data layers."""

from typing import TYPE_CHECKING, Any

from worldkeep.game.builtins import Inert, InLayer, LayerStates, Steering
from worldkeep.game.game import Game
from worldkeep.game.ground import Layer, LayerState
from worldkeep.game.names import code_of
from worldkeep.limits import MOST_KEPT_LAYERS

if TYPE_CHECKING:
    from worldkeep.world.entity import Entity
    from worldkeep.world.streaming.streamer import Streamer


def code_of_layer(game: Game, layer: Layer) -> int:
    return code_of(game._renames.first("layer", layer.name))


def hold_back(entity: "Entity") -> None:
    """What is spawned where nothing plays begins play when the keeper wakes it."""
    map = entity.map
    map._world.add(entity.id, Inert(False))
    if map._unbegun and map._unbegun[-1] == entity.id:
        map._unbegun.pop()


class Layers:
    def __init__(self, streamer: "Streamer") -> None:
        self._streamer = streamer
        self._game = streamer.map._realm.game
        self._states: dict[Layer, LayerState] = {}  # those that are not as they start
        self._applied: dict[Layer, LayerState] = {}
        self._foreign: dict[str, Any] = {}  # what a save says and this game cannot take
        self._pending = bool(self._game._layers)

    def tag(self, layer: Layer) -> InLayer:
        return InLayer(code_of_layer(self._game, self._own(layer)))

    def welcome(self, entity: "Entity", layer: Layer) -> None:
        """One that was just spawned in it."""
        if self.state(layer) is not LayerState.ACTIVATED:
            hold_back(entity)

    def state(self, layer: Layer | str) -> LayerState:
        layer = self._own(layer)
        return self._states.get(layer, layer.start)

    def set(self, layer: Layer | str, state: LayerState) -> None:
        layer = self._own(layer)
        if not isinstance(state, LayerState):
            raise TypeError(f"A layer's state is one of wk.LayerState, not {state!r:.80}.")
        self._foreign.pop(layer.name, None)
        self._states[layer] = state
        if state is layer.start:
            del self._states[layer]
        self._pending = self._streamer.map_note_is_stale = True

    @property
    def is_about_to_load(self) -> bool:
        return self._pending and any(
            before is LayerState.UNLOADED and self._states.get(layer, layer.start) is not before
            for layer, before in self._applied.items()
        )

    def apply(self) -> bool:
        """Returns whether a layer has entities to load now."""
        if not self._pending:
            return False
        self._pending = loads = False
        for layer in self._game._layers.values():
            state, before = self._states.get(layer, layer.start), self._applied.get(layer)
            if state is not before and not layer.client_only:
                self._applied[layer] = state
                if state is LayerState.UNLOADED and before is not None:
                    self._before_unloading(layer)
                self._streamer.keeper.set_layer(code_of_layer(self._game, layer), state)
                loads |= before is LayerState.UNLOADED
        return loads

    def _before_unloading(self, layer: Layer) -> None:
        map, code = self._streamer.map, code_of_layer(self._game, layer)
        world = map._world
        tagged = map._handles(world.query([InLayer]) + world.query([Inert, InLayer]))
        tops = [one.id for one in tagged if one[InLayer].code == code and one.player is None]
        ids = {id: None for top in tops for id in world.train(top, [Steering])[0]}
        for patch in self._streamer.holdings.values():
            if patch.made:
                patch.made -= ids.keys()
        map._realm.call_for_each(map, self._game._before_save, list(ids))

    def publish(self) -> None:
        states = {layer.name: int(state) for layer, state in self._states.items()}
        state = self._streamer.map._state
        if states != (state[LayerStates].states if LayerStates in state else {}):
            state.map._world.add(state.id, LayerStates._of([states]))

    def record(self) -> dict[str, Any] | None:
        map = self._streamer.map
        if not map._design.keep_layers:
            return self._foreign or None
        kept = [(layer.name, state.name) for layer, state in self._states.items() if layer.saved]
        if len(kept) > MOST_KEPT_LAYERS:
            map._realm.warn(
                "too-many-layers",
                f"Over {MOST_KEPT_LAYERS:,} layers of {map._label} are not as they start. Those "
                f"from {kept[MOST_KEPT_LAYERS][0]!r} on are not kept.",
            )
        return self._foreign | dict(kept[:MOST_KEPT_LAYERS])

    def restore(self, record: dict[str, Any] | None) -> None:
        map = self._streamer.map
        if record is None or not map._design.keep_layers:
            self._foreign = record or {}
            return
        self._states = {layer: state for layer, state in self._states.items() if not layer.saved}
        self._foreign, self._pending = {}, True
        for saved_as, state in record.items():
            name = self._game._renames.latest("layer", saved_as)
            layer = self._game._layers.get(name)
            if layer is not None and not layer.saved:
                continue
            if (
                layer is not None
                and not layer.client_only
                and state in list(LayerState.__members__)
            ):
                self._states[layer] = LayerState[state]
                continue
            self._foreign[name] = state
            if layer is None:
                map._realm.warn("unknown-layer", f"The layer {name!r} is not declared; it is kept.")
            else:
                map._realm.warn(
                    "refused-layer-state", f"The layer {name!r} cannot be {state!r}; that is kept."
                )

    def _own(self, given: Layer | str) -> Layer:
        layer = self._game._own_layer(given)
        if layer.client_only:
            raise ValueError(f"The layer {layer.name!r} is client-only. Use it on client.map.")
        return layer
