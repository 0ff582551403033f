"""What is at a limit works, and one more is refused with the reason."""

from functools import reduce

import pytest

import worldkeep as wk
from worldkeep import limits
from worldkeep.testing import Sim

from support import wires
from support.village import Label, converge, start, village
from support.woods import woods


def a_players_name(length, _):
    assert Sim(village()).join("a" * length).ready


def a_declared_name(length, _):
    wk.Game("hall").map("a" * length)


def a_text_field(size, _):
    sim, green = start()
    ada, text = sim.join("ada"), "x" * (size - 3)  # after its length
    sign = green.spawn(wk.Position(), Label(text))
    converge(sim, ada)
    assert ada.map.get(sign.id)[Label].text == text


def nested_types(depth, _):
    annotation = reduce(lambda inner, _: tuple[inner, ...], range(depth - 1), wk.u8)
    game = village()
    game.component(type("Nest", (wk.Component,), {"__annotations__": {"twigs": annotation}}))
    assert Sim(game).connect(wk.Client(None, "ada")).ready


def inputs(size, _):
    fields = {f"key{at}": wk.u8 for at in range(size)}
    cls = type("Keys", (wk.Component,), {"__annotations__": fields, **dict.fromkeys(fields, 0)})
    village().input(cls)


def a_reason(length, _):
    sim, _ = start()
    ada = sim.join("ada")
    sim.server.kick("ada", "x" * length)
    sim.run_until(lambda: ada.error)
    assert "x" * length in str(ada.error)


def a_slots_name(length, folder):
    with Sim(village(), save=folder / "world.db") as sim:
        sim.run_until(sim.server.save("s" * length).done)
        assert "s" * length in [slot.name for slot in sim.server.slots]


def a_distance(metres, _):
    start()[1].spawn(wk.Position(metres, 0))


def a_cell(side, _):
    wk.Game("hall").map("hall", cell_size=side)


def a_view(cells, _):
    game = wk.Game("hall", view_radius=4 * cells)
    game.map("hall", cell_size=4).populate(lambda cell: None)
    Sim(game)


def a_level(side, _):
    wk.Game("hall").level("hut", size=(side, 1))


def a_profiles_file(size, folder):
    (folder / "ada.json").write_text("{}".ljust(size))
    wk.Client(None, "ada", profile=folder / "ada.json")


EDGES = [
    (a_players_name, limits.LONGEST_NAME, "1 to 64 printable"),
    (a_declared_name, limits.LONGEST_NAME, "1 to 64 printable"),
    (a_text_field, limits.LARGEST_VALUE, "the limit is 1,048,576"),
    (nested_types, limits.DEEPEST_TYPE, "nested"),
    (inputs, limits.LARGEST_CONTROLS, "65 bytes, and 64 fit"),
    (a_reason, limits.LONGEST_REASON, "at most 500 characters"),
    (a_slots_name, limits.LONGEST_SLOT_NAME, "1 to 256 printable"),
    (a_distance, int(limits.WORLD_REACH), r"Position\.x"),
    (a_cell, limits.LARGEST_CELL, "4 to 256 whole metres"),
    (a_view, limits.WIDEST_VIEW, "over 32 cells"),
    (a_level, limits.LARGEST_LEVEL, "0 to 4,096 whole metres"),
    (a_profiles_file, limits.LARGEST_PROFILE_FILE, "over 8,388,608 bytes"),
]


@pytest.mark.parametrize(("use", "most", "words"), EDGES, ids=[one.__name__ for one, *_ in EDGES])
def test_the_edge_of(use, most, words, tmp_path):
    use(most, tmp_path)

    with pytest.raises((ValueError, wk.DeclarationError), match=words):
        use(most + 1, tmp_path)


@pytest.mark.parametrize(
    ("has_joined", "most"), [(False, limits.LARGEST_HELLO), (True, limits.LARGEST_CLIENT_MESSAGE)]
)
def test_a_clients_message_is_refused_by_its_length_before_it_comes(has_joined, most):
    sim, _ = start()
    eve = sim.connect(wk.Client(None, "eve"), wait=has_joined)
    stream = wires.Tap(sim, eve).up.stream
    stream.hold()

    stream.inject((2 * (most + 1)).to_bytes(4, "little"))
    sim.step(3)

    assert f"over the limit of {most:,}" in str(eve.error)


def test_a_servers_reason_is_cut_short_and_steers_no_terminal():
    sim, _ = start()
    ada = sim.join("ada")

    wires.Tap(sim, ada).down.stream.inject(wires.goodbye("\x1b" + "x" * 1_000_000))
    sim.step()

    assert str(ada.error) == f"The server ended the connection: {'x' * limits.LONGEST_PEER_TEXT}."


@pytest.mark.parametrize(("earlier", "is_read"), [(63, True), (64, False)])
def test_datagrams_past_a_ticks_share_are_dropped_unread(earlier, is_read):
    sim, _ = start()
    eve = sim.join("eve")
    datagrams = wires.Tap(sim, eve).up.datagrams
    datagrams.hold()

    for data in [wires.report()] * earlier + [b"garbage"] * 100_000:
        datagrams.inject(data)
    sim.step(3)

    assert ("malformed" in str(eve.error)) == is_read


def test_an_admins_queries_get_a_share_of_each_tick():
    sim, _ = start()
    ada = sim.connect(wk.Client(None, "ada", admin_secret=sim.server.admin_secret))
    tasks, answered = [ada.admin.tick_times() for _ in range(12)], set()

    for _ in range(8):
        sim.step()
        answered.add(sum(task.done() for task in tasks))

    assert answered - {0} == {4, 8, 12}


def test_a_survey_has_at_most_1024_cells_and_1000_entities():
    game, _ = woods()
    night = game.layer("night")
    sim = Sim(game)
    ada = sim.connect(wk.Client(None, "ada", admin_secret=sim.server.admin_secret))
    for _ in range(1001):
        sim.server.map("woods").spawn(wk.Position(8, 8), layer=night)

    fits, too_wide = (ada.admin.survey((0, 0, 16 * wide - 1, 511)) for wide in (32, 33))
    sim.settle()

    assert len(fits.result().layers["night"]) == 1000
    with pytest.raises(wk.Rejected, match="at most 1,024 cells"):
        too_wide.result()
