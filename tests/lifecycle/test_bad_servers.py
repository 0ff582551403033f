"""Whatever a server sends, a client plays on or ends with wk.Disconnected."""

import json
import random

import pytest

import worldkeep as wk

from support import wires
from support.village import Health, Hit, Label, Struck, body, earn, kinds, start, village


@pytest.mark.parametrize(
    ("channel", "data"),
    [
        ("stream", b"\xfe\xff\xff\xff"),
        ("stream", b"\x08\0\0\0nonsense"),
        ("stream", wires.hello("ada")),
        ("stream", wires.declarations("{}")),
        ("datagrams", b""),
        ("datagrams", b"nonsense\1\0" * 20),
        ("datagrams", bytes(2000)),
    ],
    ids=range(7),
)
def test_garbage_disconnects_the_client_and_fails_its_calls(channel, data):
    sim, _ = start()
    ada = sim.join("ada")
    reply = ada.call(earn, 1)

    getattr(wires.Tap(sim, ada).down, channel).inject(data)

    with pytest.raises(wk.Disconnected, match="bad data"):
        ada.update(0)
    with pytest.raises(wk.Disconnected):
        reply.result()


def test_a_servers_words_cannot_steer_the_terminal():
    sim, _ = start()
    ada = sim.join("ada")

    wires.Tap(sim, ada).down.stream.inject(wires.goodbye("so\x1b[2J long\r\n"))

    with pytest.raises(wk.Disconnected, match="long") as ending:
        ada.update(0)
    assert str(ending.value).isprintable()


def test_mangled_traffic_raises_nothing_but_disconnected():
    sim, green = start()
    rng, dropped = random.Random(2), 0
    wolf = green.spawn(wk.Position(), wk.Velocity(0.1, 0), Health(), Label("wolf"), wk.Inventory())
    wolf.equip(wolf.inventory.add(*kinds(sim, "sword")))

    for number in range(400):
        ada = sim.join("ada", wait=False)
        tap = wires.Tap(sim, ada)
        sim.step(number % 2)
        channel = tap.down.datagrams if number % 4 == 1 else tap.down.stream
        channel.rewrite = lambda data: wires.mangle(data, rng) if rng.random() < 0.5 else data
        for _ in range(4):
            sim.step()
            wolf.emit(Struck(wolf))
            green.emit(Hit(1))
            if ada.ready:
                ada.call(earn, 1)
                sim.server.player("ada").send(Hit(2))
                body(sim, ada).add(Label(str(number)))
        dropped += isinstance(ada.error, wk.Disconnected)
        sim.leave(ada)

    assert dropped > 100


def corruptions(value):
    """Copies of some JSON, each with one part replaced by something of another type."""
    yield from (None, -1, "", [], {"a": 1}, 1e999, ["series"])
    if isinstance(value, dict):
        for key, part in value.items():
            yield from ({**value, key: other} for other in corruptions(part))
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in corruptions(part))


@pytest.mark.parametrize("game", [None, village(tick_rate=20)], ids=["bare", "other version"])
def test_corrupt_declarations_raise_nothing_but_a_refusal_or_disconnected(game):
    sim, _ = start()

    def knock(rewrite):
        ada = sim.connect(wk.Client(game, "ada"), wait=False)
        tap = wires.Tap(sim, ada)
        tap.down.stream.rewrite = lambda data: (
            rewrite(data) if data is tap.down.stream.seen[0] else data
        )
        sim.step()
        sim.leave(ada)
        return ada.error, tap.down.stream.seen[0]

    honest = json.loads(wires.declared_text(knock(lambda data: data)[1]))
    texts = [json.dumps(corrupt) for corrupt in corruptions(honest)]

    for text in ["", "[" * 100_000, *random.Random(0).sample(texts, 150)]:
        error, _ = knock(lambda _, text=text: wires.declarations(text))
        assert error is None or isinstance(error, wk.Disconnected | wk.Rejected)
    assert "cannot be read" in str(knock(lambda _: wires.declarations("{}"))[0])
    next(iter(honest["item"].values()))["first_name"] = "\ud800"
    error, _ = knock(lambda _: wires.declarations(json.dumps(honest)))
    assert isinstance(error, wk.Disconnected | wk.Rejected)
