"""What a client cannot do, whatever it sends."""

import copy
import math
import random
import struct
from itertools import pairwise

import pytest

import worldkeep as wk
from worldkeep.testing import Sim

from support import forgeries, wires, woods
from support.village import Health, Purse, Secret, body, converge, earn, place, start, village


def scene(game=None, **options):
    sim, green = start(game, **options)
    ada, eve = sim.join("ada"), sim.join("eve")
    return sim, green, ada, eve, wires.Tap(sim, eve)


def ids(*entities):
    return b"".join(struct.pack("<Q", entity.id) for entity in entities)


# ---- Move faster than its speed ----


@pytest.mark.parametrize("seed", range(3))
def test_no_inputs_outrun_the_speed_over_any_stretch_of_time(seed):
    sim, _, _, eve, tap = scene()
    rng, number, trail = random.Random(seed), 1, [place(body(sim, eve))]

    for _ in range(200):
        for _ in range(rng.choice([0, 0, 0, 1, 100])):
            number = (number + rng.choice([64, 64, 1, 2**31 - 65, -64])) % 2**32
            way = rng.choice([(32767, 32767), (32767, -32768), (32767, 0)])
            tap.up.datagrams.inject(wires.report(first_input=number, inputs=[way] * 64))
        sim.step()
        trail.append(place(body(sim, eve)))

    walked = [0.0]
    for here, there in pairwise(trail):
        walked.append(walked[-1] + math.dist(here, there))
    assert 10 < walked[-1] <= 5 * sim.server.time
    for ticks in (1, 30, 100):
        most = max(after - before for before, after in zip(walked, walked[ticks:], strict=False))
        assert most <= 5 * (ticks / 30 + 0.5) + 1e-6


@pytest.mark.parametrize("x", [math.nan, math.inf, -math.inf])
def test_a_direction_that_is_no_number_is_never_sent(x):
    sim, _, _, eve, _ = scene()

    with pytest.raises(ValueError, match="finite"):
        eve.move(x, 0)
    eve._guest.direction = (x, 1e308)
    sim.wait(0.5)

    assert place(body(sim, eve)) == (0, 0)


# ---- Act on what it cannot see, or does not own ----


def test_an_id_that_it_was_never_sent_reaches_no_command():
    sim, green, ada, eve, _ = scene()
    victims = [
        green.spawn(wk.Position(900, 0), Health()),
        sim.server.map("cellar").spawn(wk.Position(), Health()),
        body(sim, ada).inventory.add(sim.server.game.items["sword"]),
        sim.server.player("ada").controller,
    ]
    sim.settle()

    replies = [forgeries.call(eve, "slay", ids(victim)) for victim in victims]
    converge(sim, ada, eve)

    for reply, victim in zip(replies, victims, strict=True):
        with pytest.raises(wk.Rejected, match="not in your view"):
            reply.result()
        assert victim.exists


def test_an_item_that_it_sees_and_does_not_own_stays_where_it_is():
    sim, _, ada, eve, _ = scene()
    arrows = body(sim, ada).inventory.add(sim.server.game.items["arrow"], count=5)
    own = body(sim, eve).inventory.add(sim.server.game.items["arrow"], count=1)
    body(sim, ada).equip(arrows)
    sim.server.player("eve").watch(arrows)
    sim.settle()

    replies = [
        forgeries.call(eve, "wk.equip", ids(arrows) + b"\0"),
        forgeries.call(eve, "wk.pick_up", ids(arrows) + b"\0"),
        forgeries.call(eve, "wk.move_item", ids(arrows, body(sim, eve)) + b"\0"),
        forgeries.call(eve, "wk.split", ids(arrows) + struct.pack("<I", 1)),
        forgeries.call(eve, "wk.merge", ids(arrows, own)),
    ]
    converge(sim, ada, eve)

    for reply in replies:
        with pytest.raises(wk.Rejected):
            reply.result()
    assert (arrows.holder, arrows.count, own.count) == (body(sim, ada), 5, 1)


# ---- Take another's name ----


@pytest.mark.parametrize("state", ["online", "dropped", "gone", "restarted"])
def test_a_name_stays_its_owners_even_against_their_own_ticket(state, tmp_path):
    sim, _ = start(save=tmp_path / "world.db")
    ada = wires.join_as_real_player(sim, "ada")
    stolen = forgeries.redial_of(ada, secret=bytes(32))
    if state == "dropped":
        sim.link(ada).loss = 1
        sim.wait(11.0)
    elif state == "gone":
        sim.leave(ada)
    elif state == "restarted":
        sim.restart()

    eve = sim.connect(wk.Client(None, "eve"), wait=False)
    wires.Tap(sim, eve).up.stream.rewrite = lambda _: stolen
    sim.run_until(lambda: eve.error)

    assert "belongs to somebody else" in str(eve.error)
    assert ada.error is None and sim.join("ada").ready


# ---- Be sent private data ----


def test_private_values_cross_its_wire_in_no_situation():
    game, design = woods.woods()
    game.component(visible_to=wk.OWNER)(Purse)
    owned, hidden = 0xA1B2C3D4, 0xE5F6A7B8

    @design.populate
    def bury(cell):
        cell.place("chest", wk.Position(*cell.origin), woods.Secret(hidden), Purse(owned))

    sim = Sim(game)
    eve = wk.Client(None, "eve")  # bare, so that it is sent designs
    links = forgeries.overhear(sim, eve)
    sim.connect(eve)
    ada = sim.join("ada")
    adas_tap = wires.Tap(sim, ada)
    player = sim.server.player("ada")
    sword = player.avatar.inventory.add(game.items["sword"])
    player.avatar.equip(sword)
    for entity in (player.avatar, player.state, sword, player.map.state, sim.server.state):
        entity.add(Purse(owned), woods.Secret(hidden))
    sim.settle()
    sim.server.player("eve").watch(player.avatar)
    eve.admin.components(eve.map.get(player.avatar.id))
    sim.link(eve).loss = 1
    sim.wait(11.0)
    sim.link(eve).loss = 0
    woods.go(sim, *woods.FAR, name="eve")
    woods.go(sim, 8, 8, name="eve")

    heard = forgeries.all_in_the_clear(links)
    assert struct.pack("<d", 8.0) in heard  # where a tree stands
    assert len(links) > 1 and eve.map.get(player.avatar.id) is not None
    assert struct.pack("<I", owned) in adas_tap.received()
    for number in (owned, hidden):
        assert struct.pack("<I", number) not in heard and str(number).encode() not in heard
    assert struct.pack("<I", hidden) not in adas_tap.received()


# ---- Make the server generate far cells ----


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        (forgeries.operation("CELL", 500, 500), "not offered"),
        (forgeries.level(7), "bad data"),
        (forgeries.operation("WANT", 5000), "not offered"),
        (forgeries.operation("WANT", 0) * 30_000, "more cells than it was offered"),
    ],
    ids=["a cell", "a level", "a ticket", "one cell again and again"],
)
def test_asking_for_ground_generates_nothing(said, reason):
    generated = []
    sim, eve, _ = woods.enter(woods.woods(lambda cell: generated.append(cell.origin))[0])
    generated.clear()

    wires.Tap(sim, eve).up.stream.inject(forgeries.answer(eve, said))
    sim.run_until(lambda: eve.error)

    assert reason in str(eve.error) and generated == []


def test_a_client_that_runs_with_all_its_might_loads_only_cells_near_its_avatar():
    generated = []
    sim, eve, _ = woods.enter(woods.woods(lambda cell: generated.append(cell.origin[0]))[0])
    tap = wires.Tap(sim, eve)

    for tick in range(150):
        tap.up.datagrams.inject(wires.report(first_input=1 + 64 * tick, inputs=[(32767, 0)] * 64))
        sim.step()

    assert 32 <= max(generated) <= 8 + 5 * sim.server.time + 12 + 2 * 5  # view, and looking ahead


# ---- Bring join options that trip the game's code ----


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 1


def test_join_options_are_shallow_enough_to_be_copied():
    game, seen = village(), []
    game.on(wk.PlayerJoining)(lambda event: seen.append(copy.deepcopy(event.options)))
    sim, _ = start(game)

    assert sim.join("ada", options=nested(256)).ready
    for depth in (257, 700):
        with pytest.raises(wk.Rejected, match="nested more than 256 deep"):
            sim.join("eve", options=nested(depth))
    assert seen == [nested(256)]


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999"])
def test_join_options_hold_only_finite_numbers(number):
    sim, _ = start()
    eve = sim.connect(wk.Client(None, "eve"), wait=False)
    hello = wires.hello("eve", options=f'{{"at": [0, {number}]}}')
    wires.Tap(sim, eve).up.stream.rewrite = lambda _: hello

    sim.run_until(lambda: eve.error)

    assert "must be finite" in str(eve.error) and sim.server.players == []


# ---- Slow the other players ----


def busy_village(ran, **options):
    game = village()

    @game.command
    def chant(player: wk.Player, notes: tuple[wk.u8, ...]) -> None:
        ran.append((sim.server._realm.age, len(notes)))

    sim, *rest = scene(game, **options)
    return sim, *rest


@pytest.mark.parametrize(("limits", "most"), [(None, 64), (wk.Limits(commands_per_tick=5), 5)])
def test_its_commands_get_a_share_of_each_tick_and_anothers_runs_at_once(limits, most):
    ran = []
    sim, _, ada, eve, _ = busy_village(ran, limits=limits)

    for _ in range(2000):
        eve.call("chant", ())
    sim.step(3)
    reply = ada.call(earn, 1)
    sim.step()

    assert reply.done() and len(ran) == 4 * most


@pytest.mark.parametrize("leaves", [False, True])
def test_large_results_are_spread_over_ticks_too(leaves):
    game, ticks = village(), []

    @game.command
    def fetch(player: wk.Player) -> bytes:
        ticks.append(player.server.time)
        return bytes(40_000)

    sim, _ = start(game)
    ada = sim.join("ada")
    replies = [ada.call(fetch) for _ in range(30)]
    if leaves:
        sim.leave(ada)
        assert 0 < len(ticks) < 16
    else:
        sim.run_until(replies[-1].done, 30)
        assert len(set(ticks)) == 30


def test_large_commands_are_spread_over_ticks_and_none_is_lost():
    ran = []
    sim, _, ada, eve, _ = busy_village(ran)

    replies = [eve.call("chant", [0] * 40_960) for _ in range(12)]
    converge(sim, ada, eve)

    assert [reply.result() for reply in replies] == [None] * 12
    assert [tick - ran[0][0] for tick, _ in ran] == list(range(0, 60, 5))


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (wires.call(0, bytes(60_000)), "262,144 bytes of commands are waiting"),
        (forgeries.ping(), "2048 small messages"),
        (wires.ready(1), "2048 small messages"),
    ],
    ids=["commands", "pings", "ready"],
)
def test_a_flood_ends_only_its_own_connection(message, reason):
    sim, _, ada, eve, tap = scene()

    tap.up.stream.inject(message * (20_000_000 // len(message)))
    converge(sim, ada)

    assert reason in str(eve.error)


@pytest.mark.parametrize(("each_tick", "stays"), [(50, True), (100, False)])
def test_small_messages_are_counted_by_the_second(each_tick, stays):
    sim, _, _, eve, tap = scene()

    for _ in range(90):
        tap.up.stream.inject(wires.ready(1) * each_tick)
        sim.step()

    assert (eve.error is None) == stays


def test_a_loop_that_keeps_saying_that_it_has_loaded_is_no_flood():
    sim, _ = start()
    ada = sim.connect(wk.Client(None, "ada", manual_loading=True), wait=False)
    sim.step(3)

    for _ in range(5000):
        ada.finish_loading()

    converge(sim, ada)


def test_a_count_from_a_client_cannot_fill_the_server_with_entities():
    game = village()

    @game.command
    def forge(player: wk.Player, count: wk.u32) -> None:
        player.avatar.inventory.add(game.items["sword"], count=count)

    sim, _, ada, eve, _ = scene(game)

    eve.call(forge, 4_000_000_000)
    with pytest.raises(ValueError, match="more than 10,000,000 entities"):
        sim.step()

    converge(sim, ada, eve)
    assert list(eve.avatar.inventory) == []


def test_a_full_map_refuses_to_spawn_until_there_is_room():
    _, green = start(limits=wk.Limits(entities=11))
    green.spawn_many(wk.Columns(wk.Position, x=range(9)))
    last = green.spawn(Secret())

    for spawn in (green.spawn, lambda: green.spawn_many(wk.Columns(wk.Position, x=[0]))):
        with pytest.raises(ValueError, match=r"more than 11 entities.*wk\.Limits\(entities="):
            spawn()
    last.destroy()
    assert green.spawn().exists
