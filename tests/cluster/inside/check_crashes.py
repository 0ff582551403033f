"""Whatever dies at whichever step of a hand-over, each item exists once and each player is on one
map. The steps are those of `--trace`, where the game holds the process until the test has acted."""

import os
import signal
from contextlib import suppress

import psycopg
import pytest
from cluster.voyages import items_of

import worldkeep as wk
from worldkeep.cluster.directory import owner_name
from worldkeep.store.postgres import grant

STEPS = [
    "hand-over asked",
    "PlayerLeaving",
    "packed up",
    "handing over",  # inside the transaction
    "handed over",
    "ticket redeemed",
    "PlayerEntered",
]
CENSUS = "[[one.name for one in server.players], [one.id for one in map.query() if one.kind]]"
# In the tick before they go, so that the map's rows and the player's must land together.
SWAP_AND_GO = """
found = [one for one in map.query(wk.Position) if one.kind]
next(iter(player.avatar.inventory)).move_to(wk.Position(1, 1))
found[0].move_to(player.avatar.inventory)
player.travel('isle' if map.name == 'harbour' else 'harbour')
"""
STOCK = "[map.spawn(PEARL, wk.Position(1, 1)) for _ in range(3)]"
_OUTAGES = (wk.Disconnected, wk.Rejected)


def insist(cluster, client, code):
    """A call fails while its client is reconnecting or changing maps."""
    while True:
        cluster.until(lambda: client.playing)
        try:
            return cluster.run(client, code)
        except _OUTAGES as error:
            if client.error is not None or "Error" in str(error):
                raise


class Party:
    """A traveller, and on each of two maps a witness."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.witnesses = {map: cluster.join(f"on {map}", to=map) for map in ("harbour", "isle")}
        self.ada = cluster.join("ada")
        if not items_of(self.ada):
            cluster.run(self.ada, "[player.avatar.inventory.add(PEARL) for _ in range(3)]")
            for witness in self.witnesses.values():
                cluster.run(witness, STOCK)
        self.items = self.census()
        for witness in self.witnesses.values():
            cluster.finish(witness, "server.save()")
        self.source = self.ada.map.name
        self.target = next(map for map in self.witnesses if map != self.source)
        self.pids = {map: cluster.run(one, "os.getpid()") for map, one in self.witnesses.items()}

    def go_until(self, step):
        self.cluster.set_trap(f"{step} 'ada'")
        self.ada.call("run", SWAP_AND_GO)
        self.cluster.until_sprung()

    def census(self):
        """Once ada has come to rest. She must be on exactly one map."""
        while True:
            here = insist(self.cluster, self.ada, "[map.name, player.controller.id]")
            found = {map: insist(self.cluster, one, CENSUS) for map, one in self.witnesses.items()}
            is_resting = "player.controller.id * (not server._conductor.travels.journeys)"
            if insist(self.cluster, self.ada, is_resting) == here[1]:
                break
        assert [map for map, (names, _) in found.items() if "ada" in names] == [here[0]]
        return sorted(id for _, items in found.values() for id in items)

    def check(self):
        assert self.census() == self.items and len(set(self.items)) == 9
        assert len(items_of(self.ada)) == 3


@pytest.mark.parametrize("victim", ["source", "target", "client", "database"])
@pytest.mark.parametrize("step", STEPS)
def test_a_death_in_a_hand_over_loses_and_doubles_nothing(cluster, postgres, step, victim):
    party = Party(cluster)
    party.go_until(step)
    if victim == "client":
        cluster.vanish(party.ada)
    elif victim == "database":
        cluster.meanwhile(postgres.stop, immediate=True)
    else:
        cluster.kill(party.pids[getattr(party, victim)])
    cluster.release_trap()
    if victim == "database":
        cluster.wait(0.5)
        cluster.meanwhile(postgres.start)
    elif victim == "client":
        party.ada = cluster.join("ada")
    party.check()
    if STEPS.index(step) >= STEPS.index("handed over") or victim == "database":
        assert party.ada.map.name == party.target
    elif victim == "source":
        assert party.ada.map.name == party.source


def test_a_client_that_replaces_a_traveller_is_not_sent_their_last_reply(cluster):
    cluster.join("on isle", to="isle")
    di = cluster.join_loading_by_hand("di")
    cluster.run(di, "player.travel('isle')")
    is_loaded = "any(one.is_loaded for one in server._conductor.travels.maps.values())"
    cluster.until(lambda: cluster.run(di, is_loaded))
    cluster.set_trap("handed over 'di'")
    di.finish_loading()
    reply = di.call("run", "1")  # it is answered in the tick in which they are packed up
    cluster.until_sprung()
    cluster.vanish(di)
    cluster.release_trap()

    assert not reply.done()
    assert cluster.run(cluster.join("di"), "map.name") == "isle"


def test_a_map_that_is_paused_in_its_transaction_is_replaced_and_gives_nobody_away(launch):
    cluster = launch("--timeout", "8")
    party = Party(cluster)
    party.go_until("handing over")
    paused = party.pids[party.source]
    cluster.pause(paused)
    cluster.release_trap()
    party.check()
    where = insist(cluster, party.ada, f"[map.name, os.getpid() != {paused}]")
    assert where == [party.source, True]
    with suppress(ProcessLookupError):  # Ray may have ended it by now
        os.kill(paused, signal.SIGCONT)
    cluster.wait(2)
    party.check()
    assert party.ada.map.name == party.source


@pytest.mark.parametrize("taken", ["map", "player"])
def test_a_map_that_wakes_to_find_another_owner_writes_nothing(cluster, taken):
    """Ray ends a replaced process where it can, so here the owner is changed behind its back."""
    party = Party(cluster)
    party.go_until("packed up")
    with psycopg.connect(cluster.url) as db:
        if taken == "map":
            grant(db, owner_name((party.source, None)))
        else:
            db.execute("UPDATE worldkeep.players SET epoch = epoch + 1 WHERE name = 'ada'")
    cluster.expect_silence()
    cluster.release_trap()
    party.check()
    assert party.ada.map.name == party.source
    assert insist(cluster, party.ada, "os.getpid()") != party.pids[party.source]


def test_a_repeated_hand_over_does_not_undo_the_closing_of_its_target(launch, tmp_path):
    cluster = launch()
    ada, keeper = cluster.join("ada"), cluster.join("keeper", to="arena")
    cluster.run(ada, "player.avatar.inventory.add(PEARL)")
    items = items_of(ada)
    cluster.run(ada, "lose_hand_overs_answer(server)\nplayer.travel('isle')")
    cluster.until((tmp_path / "cut off").exists)
    cluster.finish(keeper, "server.map('isle').close(fallback='arena')")
    cluster.wait(2)  # for the gateway's commit
    cluster.expect_silence(ada)
    (tmp_path / "cut off").unlink()

    cluster.until(lambda: ada.playing and ada.map.name != "harbour")
    assert (ada.map.name, items_of(ada)) == ("arena", items)


def test_the_game_goes_on_without_its_database_and_travel_waits(cluster, postgres):
    party = Party(cluster)
    cluster.meanwhile(postgres.stop)
    try:
        cluster.until(lambda: cluster.run(party.ada, "server.save_error is not None"))
        cluster.run(party.ada, SWAP_AND_GO)
        cluster.wait(1)
        assert cluster.run(party.ada, "map.name") == party.source
        cluster.until_logged("NOT BEING SAVED")
    finally:
        cluster.meanwhile(postgres.start)
    cluster.until_on(party.ada, party.target)
    party.check()
    pids = {map: cluster.run(one, "os.getpid()") for map, one in party.witnesses.items()}
    assert pids == party.pids
