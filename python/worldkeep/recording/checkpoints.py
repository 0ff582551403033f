"""All that a client holds at one moment, so that playing can start there."""

from collections.abc import Callable, Mapping

import numpy as np

from worldkeep._core import BadData
from worldkeep.game import compounds, scalars
from worldkeep.game.ground import LayerState
from worldkeep.lifecycle import server_state
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.limits import MOST_LISTED
from worldkeep.net import messages
from worldkeep.recording.steps import DATA, LAYERS, NUMBER, TEXT, reader_of
from worldkeep.world.catalog import Catalog
from worldkeep.world.generation.blueprint import Blueprint
from worldkeep.world.streaming import operations
from worldkeep.world.streaming.land import CellState, Patch
from worldkeep.world.streaming.operations import Op
from worldkeep.world.streaming.surveyor import Surveyor

_Row = compounds.Row
# As on the wire, and batches by client-only layer.
_DESIGN = _Row(DATA, compounds.Table(TEXT, DATA, most=MOST_LISTED))
# Its ticket, its offer, the offset of its design or 0, its differences, and whether it is shown.
_PATCH = _Row(scalars.U32, DATA, NUMBER, DATA, scalars.BOOL)
_PATCHES = compounds.Series(_PATCH, most=MOST_LISTED)
_CHECKPOINT = _Row(
    _Row(TEXT, NUMBER),  # the player's name, and the offset of the declarations
    _Row(scalars.U16, TEXT, TEXT, DATA),  # as in Prepare
    _Row(scalars.U32, _PATCHES, LAYERS),  # the next ticket, and the ground
    _Row(NUMBER, NUMBER, DATA),  # the last frame's tick, the controller, and the replica
    _Row(DATA, scalars.BOOL),  # the server's state as a note, and whether play has begun
)


def pack_design(blueprint: Blueprint) -> bytes:
    out = bytearray()
    _DESIGN.pack((operations.pack_design(blueprint), blueprint.local), out)
    return bytes(out)


def supply_design(catalog: Catalog, surveyor: Surveyor, ticket: int, packed: bytes) -> None:
    """In place of building it."""
    patch = surveyor._offers.get(ticket)
    if patch is None or patch.state is not CellState.LOADING:
        raise BadData("a design is for no cell that waits")
    design, local = _DESIGN.unpack(reader_of(packed))
    if not local.keys() <= catalog.game._layers.keys():
        raise BadData("a design names an unknown layer")
    blueprint = operations.unpack_design(catalog, design)
    blueprint.local = local
    surveyor.adopt(ticket, blueprint)


def set_layers(catalog: Catalog, surveyor: Surveyor, states: Mapping[str, int]) -> None:
    for name, state in states.items():
        surveyor.set_layer(catalog.game._layers[name], LayerState(state))
        surveyor.quota.check()


def is_possible(guest: Guest) -> bool:
    """Not between maps or connections, where it holds parts of two."""
    return guest.map is not None and guest.map is guest._shown and guest.loading is None


def capture(guest: Guest, declarations: int, design_of: Callable[[Patch], int]) -> bytes:
    map = guest.map
    assert map is not None
    surveyor, plan = map._surveyor, operations.pack_plan(map._catalog, map._land.plan)
    patches = [
        (ticket, _offer(one), design_of(one), _changes(ticket, one), one.state is CellState.ACTIVE)
        for ticket, one in surveyor._offers.items()
    ]
    frame, replica = map._replica.checkpoint()
    state = b"" if guest.server_state is None else server_state.whole_note(guest.server_state)
    out = bytearray()
    _CHECKPOINT.pack(
        (
            (guest._hello.name, declarations),
            (map._visit, map.name, map.copy or "", plan),
            (surveyor._tickets, patches, surveyor._own_layers),
            (frame, guest._controller, replica),
            (state, guest.playing),
        ),
        out,
    )
    return bytes(out)


def restore(data: bytes, start: Callable[[str], Guest], shared: Callable[[int], bytes]) -> None:
    """Takes the new guest that `start(name)` gives through a join. Raises BadData."""
    (name, declarations), place, ground, entities, (state, playing) = _CHECKPOINT.unpack(
        reader_of(data)
    )
    guest = start(name)
    guest._take(messages.Declarations(shared(declarations).decode()))
    guest._take(messages.Prepare(*place))
    catalog, surveyor = guest.catalog, guest.surveyor
    if catalog is None or surveyor is None:
        raise BadData("a checkpoint has no plan of its map")
    tickets, patches, layers = ground
    for ticket, offer, design, changes, _ in patches:
        surveyor._tickets = ticket
        surveyor.read(offer)
        if design:
            supply_design(catalog, surveyor, ticket, shared(design))
        surveyor.read(changes)
    surveyor._tickets = tickets
    set_layers(catalog, surveyor, layers)

    frame, controller, replica = entities
    guest._take(messages.EnterMap(surveyor.visit, frame, controller, 0.0))
    map = guest.map
    assert map is not None
    map._replica.resume(replica)
    for ticket, _, design, _, is_shown in patches:
        if is_shown and design:
            surveyor.show(ticket)
    guest._arrive(map)
    if state:
        reader = reader_of(state)
        reader.map = map
        guest._read_note(reader)
    guest.playing = playing


def _offer(patch: Patch) -> bytes:
    out, site = bytearray(), patch.site
    if patch.is_cell:
        operations.write(out, Op.CELL, *site.cell)
    else:
        place = (site.x, site.y, site.turns, site.parent, site.depth)
        operations.write(
            out, Op.LEVEL, site.kind, site.id, site.seed, site.key, *place, patch.level
        )
    return bytes(out)


def _changes(ticket: int, patch: Patch) -> bytes:
    out = bytearray()
    if patch.edits:
        operations.write(out, Op.TILES, ticket, [(*at, tile) for at, tile in patch.edits.items()])
    for name, harvested in patch.harvested.items():
        if harvested.any():
            operations.write(out, Op.HARVESTED, ticket, name, np.packbits(harvested).tobytes())
    return bytes(out)
