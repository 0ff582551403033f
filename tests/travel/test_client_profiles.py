"""Profiles that players keep themselves, and bring in their join options."""

import copy
import enum
import json
import math
import random
from collections.abc import Mapping
from typing import Annotated

import pytest

import worldkeep as wk

from support.lands import Lands, Rank, Score, Secret, Warmth, belongings, held_by, ripen
from support.village import converge, stacks


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


class Ward(enum.IntFlag):
    FIRE = 1
    ICE = 2


class Everything(wk.Component):
    flag: bool = False
    large: wk.u64 = 0
    negative: wk.i64 = 0
    single: wk.f32 = 0.0
    double: wk.f64 = 0.0
    endless: float = 0.0
    fraction: Annotated[float, wk.Quantized(-1, 1, step=0.25)] = 0.0
    mood: Mood = Mood.CALM
    ward: Ward = Ward.FIRE
    text: str = ""
    data: bytes = b""
    maybe: wk.u8 | None = 1
    slot: wk.Slot | None = None
    kind: wk.ItemKind | None = None
    row: tuple[wk.i8, str] = (0, "")
    table: Mapping[tuple[wk.u8, Mood], tuple[bytes, ...]]
    favourite: wk.Entity | None = None
    stranger: wk.Entity | None = None
    nobody: wk.Entity | None = None
    hotbar: tuple[wk.Entity | None, ...] = ()


PLAIN = {
    "flag": True,
    "large": 2**64 - 1,
    "negative": -(2**63),
    "single": 1.5,
    "double": 5e-324,
    "endless": -math.inf,
    "fraction": 0.75,
    "mood": Mood.ANGRY,
    "ward": Ward.FIRE | Ward.ICE,
    "text": "inf \0 龍 🐉",
    "data": bytes(range(256)),
    "maybe": None,
    "slot": wk.Slot.HEAD,
    "row": (-1, "a"),
    "table": {(1, Mood.CALM): (b"a", b"")},
}


def trusting():
    lands = Lands(client_profiles=True)
    lands.game.component(Everything)
    return lands


def exported(sim, client, path=None):
    reply = client.export_profile(path)
    sim.settle()
    return reply.result()


@pytest.fixture
def profile():
    lands = trusting()
    sim, ada = lands.start("ada")
    player = lands.outfit("ada")
    torch, stranger = held_by(player.avatar)[0], player.map.spawn(wk.Position())
    references = {"favourite": torch, "stranger": stranger, "hotbar": (None, torch)}
    player.state.add(Everything(**PLAIN, **references, kind=lands.coin))
    player.avatar.add(Secret(31337), Score(5), Warmth(6), Rank())
    player.avatar.after(50, ripen)
    player.map.spawn(lands.pet).attach_to(player.avatar, (1, 0))
    return exported(sim, ada)


def bring(profile, name="ada", sim=None):
    sim = sim or trusting().start()[0]
    client = sim.join(name, options={"profile": profile})
    converge(sim, client)
    return sim, sim.server.player(name)


def test_every_type_of_field_comes_back(profile):
    sim, player = bring(json.loads(json.dumps(profile, allow_nan=False)))
    held, torch = player.state[Everything], player.avatar.equipment[wk.Slot.LEFT_HAND]

    assert {name: getattr(held, name) for name in PLAIN} == PLAIN
    assert held.kind is sim.server.game.items["coin"]
    assert (held.favourite, held.stranger, held.nobody) == (torch, None, None)
    assert held.hotbar == (None, torch)
    assert stacks(held_by(player.avatar)[1]) == [("coin", 4)]
    assert stacks(player.controller) == [("coin", 2)]
    (pet,) = player.avatar.attachments
    assert (pet[wk.Position].x, pet.get(Score), pet.get(Warmth)) == (1, Score(3), Warmth(30))


def test_whole_numbers_may_be_written_as_floats(profile):
    text = json.dumps(profile)
    floats = json.loads(text, parse_int=lambda one: float(one) if len(one) < 9 else int(one))
    player = bring(floats)[1]
    held = player.state[Everything]
    assert (held.ward, held.favourite) == (PLAIN["ward"], held_by(player.avatar)[0])


def test_large_integers_survive_tools_that_know_only_doubles(profile):
    profile["state"]["components"]["Everything"]["large"] = 2**53 + 1
    sim = trusting().start()[0]
    given = exported(sim, sim.join("ada", options={"profile": profile}))

    rounded = json.loads(json.dumps(given), parse_int=lambda one: int(float(one)))

    held = bring(rounded)[1].state[Everything]
    assert (held.large, held.negative) == (2**53 + 1, PLAIN["negative"])


def test_a_profile_holds_nothing_secret_unsaved_or_uncarried(profile):
    for word in ("Secret", "31337", "Score", "Warmth", "ripen", "identity"):
        assert word not in json.dumps(profile)
    avatar = bring(profile)[1].avatar
    assert (avatar[Score], avatar[Warmth]) == (Score(), Warmth())


def test_items_get_fresh_ids(profile):
    sim, ada = bring(profile)
    _, bob = bring(profile, "bob", sim)
    assert len({id for one in (ada, bob) for id, _, _ in belongings(one)}) == 12


def test_an_inventory_that_grew_in_play_comes_back():
    lands = trusting()
    lands.game.avatar(wk.Inventory(capacity=1))
    sim, ada = lands.start("ada")
    sim.server.player("ada").avatar.inventory.capacity = 2
    lands.outfit("ada")
    profile = exported(sim, ada)
    assert bring(profile, sim=lands.start()[0])[1].avatar.inventory.capacity == 2


def test_a_game_that_has_not_opted_in_neither_takes_nor_gives(lands, profile):
    (sim,) = lands.start()
    ada = sim.join("ada", options={"profile": profile})
    assert (ada.player.state[Rank].level, belongings(ada.player)) == (1, [])
    with pytest.raises(wk.Rejected, match="client_profiles=True"):
        exported(sim, ada)


def test_what_the_server_holds_wins_over_the_copy_from_joining(profile):
    sim, player = bring(profile)
    player.state[Rank].level = 10
    player.travel("crypt")
    sim.settle()
    assert bring(profile, sim=sim)[1].state[Rank].level == 10


def bags(depth):
    return {"kind": "bag", "items": [bags(depth - 1)] if depth else []}


@pytest.mark.parametrize(
    ("avatar", "complaint"),
    [
        ({"components": {"Secret": {"code": 1}}}, "'Secret' is not a component"),
        ({"components": {"wk.Steering": {"speed": 99}}}, "is not a component"),
        ({"components": {"Rank": {"level": 256}}}, "Rank.level"),
        ({"components": {"Rank": {"level": True}}}, "Rank.level"),
        ({"components": {"Rank": {"title": "\ud800"}}}, "Rank.title"),
        ({"components": {"Rank": {"wings": 2}}}, "wings"),
        ({"items": [{"kind": "crown"}]}, r"avatar.items\[0\].*crown"),
        ({"items": [{"kind": "coin", "count": 11}]}, "1 to 10"),
        ({"items": [{"kind": "coin", "slot": "head"}]}, "does not fit"),
        ({"items": [{"kind": "torch", "slot": "left_hand"}] * 2}, "is taken"),
        ({"items": [{"kind": "torch", "number": 900}] * 2}, "used twice"),
        ({"items": [{"kind": "torch"}] * 2000}, "2,000 entities at most"),
        ({"items": [bags(100)]}, "nested more than"),
        ({"attachments": [{"offset": [1e300]}]}, r"attachments\[0\]"),
    ],
)
def test_a_profile_that_breaks_the_declarations_is_refused_with_the_place(
    profile, avatar, complaint
):
    (sim,) = trusting().start()
    with pytest.raises(wk.Rejected, match=complaint):
        sim.join("ada", options={"profile": {**profile, "avatar": avatar}})
    assert sim.server.map("town").query(wk.Inventory) == []


JUNK = [None, True, -1, 0, 1, 2, 2**64, 10**400, 0.5, math.nan, math.inf, "", "\ud800", "coin"]
JUNK += [[], [[]], [[1, 2]], [None] * 9, {}, {"a": {}}, [{}], {"kind": "bag"}, "ff" * 40_000]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("seed", range(3))
def test_a_mangled_profile_is_refused_or_gives_a_sound_player(profile, seed):
    (sim,), rng, refused = trusting().start(), random.Random(seed), 0
    for number in range(100):
        mangled = copy.deepcopy(profile)
        node, key = rng.choice(list(places(mangled)))
        node[key] = rng.choice(JUNK)
        try:
            client = sim.join(f"p{number}", options={"profile": mangled})
        except wk.Rejected as refusal:
            assert "Your profile cannot be used" in str(refusal) and len(str(refusal)) < 600
            refused += 1
        else:
            exported(sim, client)
            converge(sim, client)
            sim.leave(client)
    assert 50 < refused < 100


def test_a_profile_that_is_too_large_is_neither_brought_nor_given(profile):
    lands = trusting()
    with pytest.raises(ValueError, match="must fit in"):
        wk.Client(lands.game, "ada", options={"profile": {**profile, "pad": "x" * 2**19}})
    sim, ada = lands.start("ada")
    sim.server.player("ada").avatar.inventory.add(lands.bag, count=2000)
    with pytest.raises(wk.Rejected, match="too large"):
        exported(sim, ada)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_hosts_profile_comes_from_a_local_file(tmp_path, encoding):
    lands, path = trusting(), tmp_path / "ada.json"
    (sim,) = lands.start()
    ada = sim.connect(wk.Client(lands.game, "ada", profile=path))
    lands.outfit("ada").state[Rank].title = "Bärin"
    exported(sim, ada)
    assert list(tmp_path.iterdir()) == [path]
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")

    lands.start()[0].connect(ada)
    assert ada.player.state[Rank] == Rank(9, "Bärin")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "cannot be read"),
        (b"null", "not a JSON object"),
        (b'{"a": 1, "a": 2}', "given twice"),
        (b'{"a": "\xe4"}', "UTF-8"),
        (b"[" * 100_000, "cannot be read"),
        (b"{}" + b" " * 2**23 + b"x", "too large"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_never_taken_for_a_new_player(tmp_path, lands, data, complaint):
    path = tmp_path / "ada.json"
    path.write_bytes(data)
    with pytest.raises(ValueError, match=complaint):
        wk.Client(lands.game, "ada", profile=path)


class Diary(wk.Component):
    days: tuple[int, ...] = ()


class Ledger(wk.Component):
    days: tuple[int, ...] = ()


def bring_writings(profile, days):
    lands = trusting()
    lands.combat.adds_to_avatar(*(lands.game.component(cls)() for cls in (Diary, Ledger)))
    (sim,) = lands.start()
    avatar = {"components": {name: {"days": [0] * count} for name, count in days.items()}}
    return sim, sim.join("ada", options={"profile": {**profile, "avatar": avatar}})


def test_a_value_that_is_too_large_only_once_packed_is_refused(profile):
    with pytest.raises(wk.Rejected, match=r"Diary\.days would take"):
        bring_writings(profile, {"Diary": 140_000})


def test_feature_data_that_is_too_large_to_put_away_is_kept(profile, caplog):
    sim, ada = bring_writings(profile, {"Diary": 70_000, "Ledger": 70_000})
    assert "Ledger is too large to put away" in caplog.text
    player = sim.server.player("ada")
    player.travel("crypt")
    converge(sim, ada)
    assert [len(player.avatar[cls].days) for cls in (Diary, Ledger)] == [70_000] * 2


def test_an_overfull_inventory_is_not_given_as_it_could_not_be_brought():
    lands = trusting()
    lands.game.avatar(wk.Inventory(capacity=1))
    sim, ada = lands.start("ada")
    player = sim.server.player("ada")
    player.avatar.inventory.capacity = 2
    player.avatar.inventory.add(lands.bag, count=2)
    player.avatar.inventory.capacity = 1
    with pytest.raises(wk.Rejected, match="2 stacks, and room for 1"):
        exported(sim, ada)
