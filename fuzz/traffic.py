"""Plays the game once, and keeps all that crossed the wire or reached the disk, as seeds."""

from dataclasses import dataclass, field

import worldkeep as wk
from fuzz.game import ADMIN_SECRET, Aim, Diary, Mood, Purse, Said, Stats, make_game, ring, say
from worldkeep.testing import Sim

from support.wires import Tap

STREAM, DATAGRAM = b"S", b"D"


@dataclass
class Traffic:
    """What ada sent and was sent. A piece is STREAM or DATAGRAM, and then its bytes."""

    game: wk.Game
    up: list = field(default_factory=list)
    down: list = field(default_factory=list)
    down_to_bob: list = field(default_factory=list)  # who lacks the game's code
    designs: dict = field(default_factory=dict)  # of the first map, by ticket
    avatar: int = 0
    controller: int = 0
    entities: bytes = b""  # the first map's, as records
    profile: dict = field(default_factory=dict)
    save: bytes = b""
    recording: bytes = b""


def play(folder):
    traffic, save, recording = Traffic(make_game()), folder / "played.db", folder / "played.replay"
    with Sim(traffic.game, seed=1, save=save, admin_secret=ADMIN_SECRET) as sim:
        ada = wk.Client(traffic.game, "ada", admin_secret=ADMIN_SECRET, record=recording)
        bob = wk.Client(None, "bob")
        hers, his = (Tap(sim, sim.connect(client, wait=False)) for client in (ada, bob))
        _listen(hers.up, traffic.up)
        _listen(hers.down, traffic.down)
        _listen(his.down, traffic.down_to_bob)
        sim.settle()
        player = sim.server.player("ada")
        for scene in (_furnish, _change_the_ground, _act):
            scene(sim, ada, player)
            bob.move(-0.1, 0.1)
            sim.step(3)
        export = ada.export_profile()
        sim.server.save("slot", metadata={"chapter": 1})
        sim.server.ban("eve", "spam")
        sim.settle()
        world, offers = player.map._world, ada.map._surveyor._offers
        traffic.profile, traffic.entities = export.result(), world.capture(world.everything(), ())
        traffic.avatar, traffic.controller = player.avatar.id, player.controller.id
        traffic.designs = {ticket: one.blueprint.seen.batch() for ticket, one in offers.items()}
        sim.server.open("inn", context=[Stats(level=2)])
        for place in ("inn", "field"):
            player.travel(place)
            sim.settle()
        for name in ("up", "down", "down_to_bob"):
            setattr(traffic, name, getattr(traffic, name).copy())  # which the taps leave alone
        sim.wait(4)  # for a checkpoint in the recording, and something to play after it
    traffic.save, traffic.recording = save.read_bytes(), recording.read_bytes()
    return traffic


def _listen(direction, pieces):
    for kind, channel in ((STREAM, direction.stream), (DATAGRAM, direction.datagrams)):
        channel.rewrite = lambda data, kind=kind: pieces.append(kind + data) or data


def _furnish(sim, client, player):
    items, avatar, map = sim.server.game.items, player.avatar, player.map
    avatar.equip(avatar.inventory.add(items["hat"]))
    avatar.inventory.add(items["bag"]).inventory.add(items["coin"], count=4)
    avatar.add(Diary("é", b"\0", items["hat"], {"me": (1, avatar)}), Stats(friend=avatar))
    avatar.after(0.2, ring, 1)
    avatar.after(9, ring, 2)
    map.spawn(sim.server.game._prefabs["pet"]).attach_to(avatar, (1, 0))
    map.spawn(wk.Position(5, 8), wk.Velocity(0, 0.3), wk.Rotation(), Stats(), wk.Collider(0.2))
    map.spawn(wk.Position(9, 5), Diary(visits={})).walk_to((9, 3), speed=0.2)


def _change_the_ground(sim, client, player):
    game, map, cell = sim.server.game, player.map, player.map.cell(0, 0)
    cell.placed("rock")[Stats].mood = Mood.CROSS
    cell.placed("vase").destroy()
    cell.instance("hut").placed("lamp").teleport(9, 9)
    cell.scatter("ore").harvest([1])
    map.set_tile(3, 4, game.tiles["wall"])
    map.set_layer("night", wk.LayerState.LOADED)
    map.load_level(game._levels["hut"], (12, 12), name="camp").hide()
    map.spawn_instance(game._levels["hut"], (12, 2), id="shed")
    sim.server.state[Stats].level = 3
    player.avatar[Purse].gold = 7
    player.avatar.emit(Said("hello", None))


def _act(sim, client, player):
    hat, bag = client.avatar.inventory
    client.move(0.2, 0.1)
    client.set_input(Aim(1.0, 0.2, True))
    client.call(say, "hi", hat, (Mood.CALM,))
    client.unequip(wk.Slot.HEAD)
    client.equip(hat)
    client.split(next(iter(bag.inventory)), 1)
    client.drop(next(iter(bag.inventory)), 1)
    ask(client.admin, hat.id)
    assert client.stats.bytes_down  # reading it starts the pings


def ask(admin, id):
    admin.inspect()
    admin.inspect(id)
    admin.components(id)
    admin.survey((0, 0, 16, 16))
    admin.slots()
