"""Joining and travel on a cluster are as on one server."""

import json

import psycopg
import pytest
from cluster import archipelago
from cluster.archipelago import Bell, Haste, Rank, Score, Tide
from cluster.voyages import items_of, kinds_of

import worldkeep as wk
from worldkeep.net.messages import Redirect
from worldkeep.testing import Sim

PACK = """
player.avatar.equip(player.avatar.inventory.add(TORCH))
player.avatar.inventory.add(PEARL)
player.state[Score].points, player.avatar[Haste].factor = 400, 3
map.spawn(wk.Position(), Rank(7)).attach_to(player.avatar)
None
"""


def test_a_traveller_arrives_whole_in_another_process(cluster):
    ada = cluster.join("ada")
    cluster.run(ada, PACK)
    avatar, items, here = ada.avatar.id, items_of(ada), cluster.run(ada, "os.getpid()")
    ada.take_events()

    reply = ada.call("run", "player.travel('isle') and 7")
    cluster.until(lambda: not ada.ready or (ada.map.name == "isle" and ada.playing))

    assert reply.result() == "7"
    assert kinds_of(ada.take_events()) == ["TravelBegun", "TravelArrived", "PlayBegun"]
    assert cluster.run(ada, "os.getpid()") != here
    assert (ada.avatar.id, items_of(ada)) == (avatar, items)
    assert ada.avatar.equipment[wk.Slot.LEFT_HAND].id == items[0]
    assert [one[Rank].level for one in ada.avatar.attachments] == [7]
    assert (ada.avatar[wk.Position].x, ada.avatar[Haste].factor) == (5.0, 3)
    assert (ada.player.state[Rank].level, ada.player.state[Score].points) == (2, 0)
    assert any(entity.generated for entity in ada.map.query(Rank))


def test_each_map_runs_the_hooks_of_one_server_in_their_order(cluster):
    def play(name, join, run, arrive):
        client = join(name)
        for map in ("isle", "harbour"):
            run(client, f"player.state[Score].points = 5\nplayer.travel({map!r})")
            arrive(client, map)
        entries = cluster.hooks(name)
        return [[one for one in entries if one[0] == map] for map in ("harbour", "isle")]

    with Sim(archipelago.game) as sim:
        alone = play(
            "sim", sim.join, lambda who, code: who.call("run", code), lambda *_: sim.settle()
        )
    assert play("bob", cluster.join, cluster.run, cluster.until_on) == alone
    assert ["isle", "PlayerArriving", "harbour", 5, {"vetted": True}] in alone[1]


def test_a_refusing_hook_or_a_map_that_fails_leaves_the_player_where_they_are(cluster):
    cy = cluster.join("cy")
    cluster.run(cy, PACK)
    items = items_of(cy)
    with pytest.raises(wk.Rejected, match=r"LoadFailed.*'hull' failed"):
        cluster.finish(cy, "player.travel('wreck')")
    cluster.run(cy, "player.state[Score].points = 13\nNone")
    with pytest.raises(wk.Rejected, match="Unlucky"):
        cluster.finish(cy, "player.travel('isle')")
    assert kinds_of(cy.take_events()) == ["TravelBegun", "TravelFailed"] * 2
    assert (cy.map.name, items_of(cy)) == ("harbour", items)


def test_a_traveller_plays_on_until_their_client_has_loaded(cluster):
    di = cluster.join_loading_by_hand("di")
    cluster.run(di, "player.travel('isle', at=(2, 3))")
    cluster.pid("isle")
    cluster.wait(0.5)
    assert cluster.run(di, "map.name") == "harbour"
    di.finish_loading()
    cluster.until_on(di, "isle")
    assert (di.avatar[wk.Position].x, di.avatar[wk.Position].y) == (2, 3)


def test_each_command_around_a_hand_over_runs_once_or_is_rejected(cluster):
    ed, replies = cluster.join("ed"), []
    cluster.run(ed, "player.travel('isle')")

    def add_a_pearl():
        replies.append(ed.call("run", "player.avatar.inventory.add(PEARL).id"))
        cluster.wait(0.01)
        return ed.map.name == "isle"

    cluster.until(add_a_pearl)
    cluster.until(lambda: all(reply.done() for reply in replies))
    made, refusals = [], set()
    for reply in replies:
        try:
            made.append(int(reply.result()))
        except wk.Rejected as rejection:
            refusals.add(str(rejection))
    assert items_of(ed) == made
    assert refusals == {"You had left that map by the time this arrived."}


def test_ids_stay_unique_and_inventories_in_order_across_processes(cluster):
    flo, made = cluster.join("flo"), []
    for map in ("isle", "harbour", "arena", "harbour", "arena"):
        made.append(cluster.run(flo, "player.avatar.inventory.add(PEARL).id"))
        cluster.travel(flo, map)
    assert items_of(flo) == made and len(set(made)) == 5


def test_portals_timers_and_bare_clients_work(cluster):
    gus = cluster.join("gus", game=None)
    cluster.run(gus, "player.avatar.after(4, promote)\nplayer.avatar.teleport(0, 30)")
    cluster.until_on(gus, "isle")
    cluster.until(lambda: cluster.run(gus, "player.state[Rank].level") == 11)


def test_a_recording_spans_a_hand_over(cluster, tmp_path):
    hal = cluster.join("hal", to="isle", record=tmp_path / "hal.replay")
    cluster.leave(hal)
    with wk.Replay(tmp_path / "hal.replay") as replay:
        events = []
        while not replay.finished:
            replay.update(0.1)
            events += replay.take_events()
        assert replay.map.name == "isle"
    assert [one.map for one in events if isinstance(one, wk.TravelBegun)].count("isle") == 1


def test_a_map_stops_when_empty_and_remembers(cluster):
    ivy = cluster.join("ivy")
    cluster.travel(ivy, "isle", "ivy's")
    statue = cluster.run(ivy, "map.spawn(wk.Position(5, 5), Rank(4)).id")
    pid = cluster.pid("ivy's")
    cluster.leave(ivy)
    cluster.until(lambda: "ivy's" not in cluster.maps())

    ivy = cluster.join("ivy")
    cluster.until(lambda: ivy.map.get(statue))
    assert (ivy.map.copy, ivy.map.get(statue)[Rank].level) == ("ivy's", 4)
    assert cluster.pid("ivy's") != pid


def test_a_map_that_does_not_remember_starts_afresh(cluster):
    jo = cluster.join("jo", to="arena")
    cluster.run(jo, "map.spawn(wk.Position(), Haste(9)).id")
    cluster.pid("arena")
    cluster.travel(jo, "harbour")
    cluster.until(lambda: "arena" not in cluster.maps())
    cluster.travel(jo, "arena")
    assert cluster.run(jo, "[one[Haste].factor for one in map.query(Haste)]") == [1]


def test_a_copy_is_opened_in_its_own_way_and_closed_from_afar(cluster):
    kim, lee, max = (cluster.join(name) for name in ("kim", "lee", "max"))
    cluster.run(kim, "server.open('isle', copy='lair', seed=7, context=[Rank(30)])")
    for client in (lee, max):
        cluster.travel(client, "isle", "lair")
    assert cluster.run(lee, "[map.seed, map.state[Rank].level]") == [7, 30]
    cluster.finish(lee, "server.save()")
    with pytest.raises(wk.Rejected, match="exists already"):
        cluster.run(kim, "server.open('isle', copy='lair')")
    cluster.leave(max)

    cluster.finish(kim, "server.map('isle', copy='lair').close(fallback='isle')")
    cluster.until_on(lee, "isle")
    max = cluster.join("max")
    assert (max.map.name, max.map.copy) == ("isle", None)
    cluster.travel(kim, "isle", "lair")
    assert cluster.run(kim, "[map.seed == 7, Rank in map.state]") == [False, False]


def test_server_state_and_events_reach_every_map(cluster):
    ned, oz = cluster.join("ned"), cluster.join("oz", to="isle")
    height = oz.server_state[Tide].height
    cluster.until(lambda: oz.server_state[Tide].height > height)
    cluster.run(ned, "server.emit(Bell('noon'))\nserver.emit(Bell('one'))")
    heard = {ned: [], oz: []}

    def listen():
        for client, texts in heard.items():
            texts += [event.text for event in client.take_events() if isinstance(event, Bell)]
        return all("one" in texts for texts in heard.values())

    cluster.until(listen)
    assert list(heard.values()) == [["noon", "one"]] * 2


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("server.state[Tide].height = 0\nNone", "can read server.state but not change it"),
        ("server.map('isle').spawn(wk.Position())", "runs in another process"),
        ("server.map('isle').query()", "runs in another process"),
        ("server.map('isle').state", "runs in another process"),
        ("server.map('isle').players", "runs in another process"),
        ("server.load('dawn')", "--load SLOT"),
    ],
)
def test_what_cannot_work_is_refused_clearly(cluster, code, reason):
    with pytest.raises(wk.Rejected, match=reason):
        cluster.run(cluster.join("pam"), code)


def test_the_gateway_makes_every_check_of_a_server(cluster, monkeypatch, tmp_path):
    with pytest.raises(wk.Rejected, match="password"):
        cluster.join("quin", password="gull")
    with pytest.raises(wk.Rejected, match="No pirates"):
        cluster.join("pirate")
    quin, admin = cluster.join("quin"), cluster.join("admin", to="isle", admin_secret="albatross")
    for client, is_admin in ((quin, False), (admin, True)):
        task = client.admin.slots()
        cluster.until(task.done)
        assert (task._error is None) == is_admin
    monkeypatch.setenv("WORLDKEEP_HOME", str(tmp_path))
    with pytest.raises(wk.Rejected, match="belongs to somebody else"):
        cluster.join("quin")


def test_a_second_login_takes_the_player_over(cluster):
    first = cluster.join("rae", to="isle")
    cluster.run(first, PACK)
    items, second = items_of(first), cluster.client("rae").connect(cluster.address)
    cluster.clients.append(second)
    with pytest.raises(wk.Disconnected, match="logged in again elsewhere"):
        cluster.wait(60)
    cluster.until_on(second, "isle")
    assert items_of(second) == items


def test_a_ban_reaches_other_maps_and_the_gateway(cluster):
    sam, _ = cluster.join("sam"), cluster.join("tam", to="isle")
    with pytest.raises(wk.Disconnected, match=r"banned \(rude\)"):
        cluster.run(sam, "server.ban('tam', 'rude')")
        cluster.wait(60)
    with pytest.raises(wk.Rejected, match="banned"):
        cluster.join("tam")
    cluster.run(sam, "server.unban('tam')")
    cluster.until(lambda: cluster.run(sam, "server.bans") == [])
    assert cluster.join("tam").map.name == "isle"


def test_a_client_that_drops_resumes_on_its_map(cluster):
    uma = cluster.join("uma", to="isle")
    cluster.run(uma, PACK)
    cluster.expect_silence()
    uma.link.loss = 1.0
    cluster.until(lambda: uma.reconnecting)
    uma.link.loss = 0.0
    cluster.until_on(uma, "isle")
    assert cluster.hooks("uma")[-2:] == [["isle", "PlayerDropped"], ["isle", "PlayerResumed"]]
    assert uma.avatar[Haste].factor == 3


def test_a_profile_that_a_client_brings_is_used(cluster):
    state = {"number": 2, "components": {"Rank": {"level": 3}}}
    profile = {"version": 1, "game": "archipelago", "state": state, "avatar": None}
    profile["controller"] = {"number": 1, "components": {}}
    val = cluster.join("val", to="isle", options={"profile": profile})
    assert (val.player.state[Rank].level, val.avatar) == (3, None)


def knock(cluster, name, redirect):
    """Dials a map with this ticket, as a client that was sent there would."""
    client = cluster.client(name)
    client.connect(f"127.0.0.1:{redirect.port}#{redirect.fingerprint}")
    client._guest._ticket = redirect.ticket
    cluster.clients.append(client)
    cluster.until(lambda: client.playing)


def test_a_ticket_works_once_for_its_player_and_not_late(cluster, monkeypatch):
    keeper, seen, made = cluster.join("keeper"), [], Redirect.__init__
    monkeypatch.setattr(Redirect, "__init__", lambda *args: made(*args) or seen.append(args[0]))
    cluster.join("wyn")
    with pytest.raises(wk.Disconnected, match="ticket for it is wrong, used or too old"):
        knock(cluster, "wyn", seen[-1])

    def intercept():
        client, count = cluster.client("xia").connect(cluster.address), len(seen)
        cluster.until(lambda: client.update(0.004) or len(seen) > count)
        client.disconnect()
        return seen[-1]

    unused = intercept()
    with pytest.raises(wk.Disconnected, match="ticket"):
        knock(cluster, "wyn", unused)
    with psycopg.connect(cluster.url) as db:
        rows = db.execute("SELECT players::text FROM worldkeep.players").fetchall()
        assert unused.ticket.hex() not in json.dumps(rows)
        db.execute("UPDATE worldkeep.players SET expires = now() WHERE name = 'xia'")
    with pytest.raises(wk.Disconnected, match="ticket"):
        knock(cluster, "xia", unused)
    knock(cluster, "xia", intercept())
    assert cluster.run(keeper, "server.player('xia').name") == "xia"


def test_options_that_are_not_json_fail_one_join_or_one_travel(cluster):
    with pytest.raises(wk.Rejected, match="Its log says why"):
        cluster.join("oddity")
    cluster.until_logged("only JSON values")
    una = cluster.join("una")
    cluster.run(una, "player.options['roles'] = {'x'}\nplayer.travel('isle')")
    cluster.until(lambda: "TravelFailed" in kinds_of(una.take_events()))
    assert cluster.run(una, "map.name") == "harbour"


def test_a_traveller_does_not_reopen_a_copy_that_closes_before_they_arrive(cluster):
    keeper, vi = cluster.join("keeper"), cluster.join_loading_by_hand("vi")
    cluster.run(keeper, "server.open('isle', copy='den', seed=7)")
    cluster.run(vi, "player.travel('isle', copy='den')")
    cluster.pid("den")
    cluster.finish(keeper, "server.map('isle', copy='den').close(fallback='harbour')")
    vi.finish_loading()
    cluster.until(lambda: "TravelFailed" in kinds_of(vi.take_events()))
    assert cluster.run(vi, "map.name") == "harbour"


def test_each_visit_to_a_map_that_does_not_remember_has_other_luck(cluster):
    wes, draws = cluster.join("wes"), set()
    for _ in range(2):
        cluster.until(lambda: "arena" not in cluster.maps())
        cluster.travel(wes, "arena")
        draws.add(cluster.run(wes, "map.rng.random()"))
        cluster.pid("arena")
        cluster.travel(wes, "harbour")
    assert len(draws) == 2


def test_a_ban_can_be_lifted_at_once(cluster):
    cluster.run(cluster.join("warden"), "server.ban('zed')\nserver.unban('zed')")
    cluster.wait(0.5)
    assert cluster.join("zed").playing


def test_everybodys_travel_takes_one_who_has_only_just_left(cluster):
    keeper, yan = cluster.join("keeper"), cluster.join("yan", to="isle")
    cluster.finish(yan, "server.save()")
    cluster.leave(yan)
    cluster.finish(keeper, "server.travel('harbour', at=(1, 2))")
    cluster.wait(1.5)
    assert cluster.join("yan").map.name == "harbour"


def test_everybody_travels_also_those_who_are_away(cluster):
    """Last, as it moves the start."""
    yan, zed, away = cluster.join("yan"), cluster.join("zed", to="arena"), cluster.join("away")
    there = cluster.join("there", to="isle")
    cluster.leave(away)
    cluster.finish(there, "server.travel('isle', at=(1, 2))")
    for client in (yan, zed, there, cluster.join("away")):
        cluster.until_on(client, "isle")
        cluster.until(lambda: client.avatar[wk.Position].y == 2)  # noqa: B023
    assert cluster.join("newcomer").map.name == "isle"
