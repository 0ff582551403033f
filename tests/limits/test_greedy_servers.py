"""A server or a recording that asks for gigabytes or for minutes is refused, and says so."""

import gc
import json
import random
import struct

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support import forgeries, wires
from support.forgeries import enter, note, operation, sized, varints
from support.village import Label, village
from support.woods import woods

MEMORY = wk.Limits(client_megabytes=64)
TIME = wk.Limits(client_seconds=1)
TAGS = [type(f"Tag{number:02}", (wk.Component,), {}) for number in range(24)]
FREE_SLOT, FREE_ID = 100, 1 << 50


class Nest(wk.Event):
    twigs: tuple[tuple[tuple[tuple[tuple[wk.u8]]]], ...]


class Parcel(wk.Event):
    contents: bytes


def arena():
    game = wk.Game("arena", tick_rate=1000)
    game.event(Nest), game.event(Parcel)
    for cls in (Label, *TAGS):
        game.component(cls)
    game.map("arena", cell_size=4, streaming=wk.Streaming.OFF)
    return game


def join(game, limits, record=None):
    sim = Sim(game)
    ada = sim.connect(wk.Client(game, "ada", limits=limits, record=record))
    sim.settle()
    return sim, ada


def map_event(number, fields):
    return note(b"\2" + struct.pack("<I", number) + fields)


def crowd(count, first=0, components=(), values=b""):
    numbers = range(first, first + count)
    return b"".join(enter(FREE_SLOT + at, FREE_ID + at, components, values) for at in numbers)


def a_far_slot(forger):
    forger.frame(enter(4_000_000, FREE_ID))


def a_crowd_of_entities(forger):
    forger.frame(crowd(200_000))


def every_mix_of_components(forger):
    rng, tags = random.Random(0), [forgeries.number_of(forger.client, cls) for cls in TAGS]
    mixes = (sorted(rng.sample(tags, 12)) for _ in range(40_000))
    forger.frame(b"".join(enter(FREE_SLOT, FREE_ID, mix) for mix in mixes))


def long_texts(forger):
    label = [forgeries.number_of(forger.client, Label)]
    for first in range(0, 80, 8):
        forger.frame(crowd(8, first, label, varints(1_000_001) + bytes(1_000_000)))


def a_long_past_for_each_entity(forger):
    forger.frame(crowd(10_000, 0, [0], bytes(12) + b"\1" * 9))
    for _ in range(2000):
        forger.vouch()


def a_frame_of_empty_notes(forger):
    forger.frame(note(b"") * 10_000_000)


def a_nested_event(forger):
    forger.frame(map_event(0, sized(bytes(4_000_000))))


def offers_without_end(forger):
    forger.ground(b"".join(operation("CELL", x, 7) for x in range(40_000)))


def designs_that_inflate(forger):
    vast = forgeries.design(side=4096)
    for number in range(30):
        forger.ground(forgeries.level(number) + operation("DESIGN", forger.tickets + number, vast))


def a_level_of_a_million_cells(forger):
    forger.ground(forgeries.level(1) + operation("DESIGN", forger.tickets, forgeries.design(4096)))
    forger.frame(forgeries.show(forger.tickets, 0))


def one_level_shown_again_and_again(forger):
    batch = b"".join(struct.pack("<Q", (1 << 63) + id) + sized(EMPTY) for id in range(100_000))
    packed = forgeries.design(batch=batch)
    forger.ground(forgeries.level(1) + operation("DESIGN", forger.tickets, packed))
    forger.frame(forgeries.show(forger.tickets, 100_000) * 1_000_000)


def edits_without_end(forger):
    forger.ground(operation("CELL", 0, 0) + operation("TILES", forger.tickets, []) * 10_000_000)


EMPTY = b"\0\0"  # the record of an entity with no key and no component
DEMANDS = [
    (a_far_slot, MEMORY),
    (a_crowd_of_entities, MEMORY),
    (every_mix_of_components, MEMORY),
    (long_texts, MEMORY),
    (a_long_past_for_each_entity, MEMORY),
    (a_frame_of_empty_notes, MEMORY),
    (a_nested_event, MEMORY),
    (offers_without_end, MEMORY),
    (designs_that_inflate, MEMORY),
    (a_level_of_a_million_cells, MEMORY),
    (one_level_shown_again_and_again, TIME),
    (edits_without_end, TIME),
]


def advice(limits):
    return r"asks for over .* raise wk\.Limits\(client_" + ("seconds" if limits is TIME else "mega")


@pytest.mark.parametrize(("demand", "limits"), DEMANDS, ids=[one.__name__ for one, _ in DEMANDS])
def test_a_server(demand, limits):
    sim, ada = join(arena(), limits)

    with pytest.raises(wk.Disconnected, match=advice(limits)):
        demand(forgeries.FalseServer(ada, wires.Tap(sim, ada)))

    assert ada.avatar in ada.map.query(wk.Position) and ada.avatar.id in ada.display().id


@pytest.mark.parametrize(
    ("demand", "limits"),
    [(a_far_slot, MEMORY), (designs_that_inflate, MEMORY), (edits_without_end, TIME)],
    ids=["slot", "designs", "edits"],
)
def test_a_recording(demand, limits, tmp_path):
    path = tmp_path / "forged.replay"
    _, ada = join(arena(), None, record=path)
    ada.disconnect()
    demand(forgeries.FalseRecording(ada, path))

    with wk.Replay(path, limits=limits) as replay:
        for go in (replay.update, replay.seek):
            with pytest.raises(wk.ReplayError, match=rf"forged\.replay {advice(limits)}"):
                go(99)


def test_cells_that_the_client_would_generate_itself():
    sim, ada = join(woods(cell_size=256)[0], MEMORY)
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))

    with pytest.raises(wk.Disconnected, match=advice(MEMORY)):
        server.ground(b"".join(operation("CELL", x, 7) for x in range(3000)))
        for _ in range(20):
            ada.update(0)


def test_maps_that_are_left_behind_are_freed():
    gc.freeze()  # pytest's own objects would only make it slow
    sim, ada = join(arena(), MEMORY)
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))

    for _ in range(100):
        server.enter_another_map()
        server.frame(enter(150_000, FREE_ID))

    assert ada.error is None


def test_events_that_are_never_taken_give_way_by_their_size(caplog):
    sim, ada = join(arena(), MEMORY)
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))

    for number in range(1000):
        server.frame(map_event(1, sized(struct.pack("<I", number) * 250_000)))

    assert ada.take_events()[-1].contents[:4] == struct.pack("<I", 999)
    assert caplog.text.count("oldest events are being dropped") == 1


def test_events_that_are_never_taken_give_way_by_their_number():
    sim, ada = join(arena(), None)
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))

    server.frame(map_event(1, sized(b"")) * 100_000 + map_event(1, sized(b"last")))

    events = ada.take_events()
    assert (len(events), events[-1].contents) == (100_000, b"last")


def test_declarations_of_any_size():
    sim = Sim(village())
    ada = sim.connect(wk.Client(None, "ada", limits=MEMORY), wait=False)
    slots = {f"slot {number}": {} for number in range(100_000)}

    wires.Tap(sim, ada).down.stream.inject(wires.declarations(json.dumps({"slot": slots})))

    with pytest.raises(wk.Disconnected, match=advice(MEMORY)):
        ada.update(0)


@pytest.mark.parametrize(
    "text", [sized(b"\xff"), sized(bytes(2_000_000))], ids=["not UTF-8", "too long"]
)
def test_a_field_that_cannot_be_read_ends_the_connection_when_it_is(text):
    sim, ada = join(arena(), None)
    label = [forgeries.number_of(ada, Label)]
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))
    server.frame(crowd(1, 0, label, varints(len(text) + 1) + text))

    for use in (lambda: ada.map.get(FREE_ID)[Label].text, lambda: ada.update(0)):
        with pytest.raises(wk.Disconnected, match="bad data"):
            use()


def test_a_list_about_the_ground_is_counted_before_it_is_read():
    sim, ada = join(arena(), None)
    server = forgeries.FalseServer(ada, wires.Tap(sim, ada))

    with pytest.raises(wk.Disconnected, match="more than 1,048,576 rows"):
        server.ground(operation("HARVEST", 0, "grass", [])[:-1] + sized(bytes(30_000_000)))


@pytest.mark.parametrize(("speed", "is_predicted"), [(1000, True), (900_000, False)])
def test_an_avatar_too_fast_to_sweep_for_is_not_predicted(speed, is_predicted):
    game = wk.Game("race")
    game.avatar(speed=speed), game.map("track")
    _, ada = join(game, None)

    ada.move(1, 0)
    ada.update(0.1)

    assert (ada.avatar.display_position.x > 1) == is_predicted


def test_an_honest_world_fits_however_long_the_client_roams():
    game, _ = woods()
    sim, ada = join(game, wk.Limits(client_megabytes=2))

    for step in range(40):
        sim.server.player("ada").avatar.teleport(100 * step, 8)
        sim.settle()

    assert ada.error is None
    sim.assert_converged()
