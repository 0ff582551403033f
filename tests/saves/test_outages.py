"""The database goes away at each read in turn. A file stands in for it, to make that quick;
test_postgres.py stops a real one."""

import itertools
from contextlib import suppress

import pytest

import worldkeep as wk
from worldkeep.store import StoreAway
from worldkeep.store.sqlite import SqliteStore
from worldkeep.testing import Sim

from support.keep import FAR, HOME, Gem, Keep

STRIDE = 13  # 1 tries every read
TICKS_AWAY = 6
ELSEWHERE = (408.0, 8.0)


class Outage:
    """It begins with a read, and lasts some ticks, or for as long as the tick is held up."""

    def __init__(self, monkeypatch):
        self.begin(None, None)
        self._is_reading = False
        monkeypatch.setattr(SqliteStore, "is_remote", True)
        monkeypatch.setattr(SqliteStore, "away", property(lambda _: self._error()))
        monkeypatch.setattr("worldkeep.world.keeping.reads.time.sleep", self._sleep)
        for name in ("row", "rows", "read_many", "commit"):
            monkeypatch.setattr(SqliteStore, name, self._watched(getattr(SqliteStore, name), name))

    def begin(self, sim, at_read):
        self.sim, self.at_read, self.reads, self.ends, self.stalls = sim, at_read, 0, 0, 0

    def _error(self):
        is_away = self.sim is not None and self.sim.server.time < self.ends
        return StoreAway("The database cannot be reached.") if is_away else None

    def _sleep(self, seconds):
        self.stalls, self.ends = self.stalls + 1, 0

    def _watched(self, real, name):
        def call(store, *arguments):
            if self._is_reading:
                return real(store, *arguments)
            if name != "commit":
                self.reads += 1
                if self.reads == self.at_read:
                    self.ends = self.sim.server.time + TICKS_AWAY / 10
            if error := self._error():
                raise error
            self._is_reading = True
            try:
                return real(store, *arguments)
            finally:
                self._is_reading = False

        return call


@pytest.fixture
def outage(monkeypatch):
    return Outage(monkeypatch)


def make_keep(path):
    keep = Keep(path)
    keep.loot = keep.game.layer("loot")
    keep.game.map("arena", remember=False)
    return keep


def prepare(keep):
    """Returns the gems that outlast `play`."""
    _, bob = keep.start("ada", "bob", commit_every=0)
    keep.go(FAR)
    hut, hall = keep.game._levels["hut"], keep.server.map("hall")
    holders = keep.avatar(), keep.avatar("bob"), keep.placed("chest"), keep.placed("chest", FAR)
    gems = [holder.inventory.add(keep.gem).id for holder in holders]
    gems.append(hall.spawn(keep.gem, wk.Position()).id)
    gems.append(keep.yard.spawn(keep.gem, wk.Position(*HOME), layer=keep.loot).id)
    keep.yard.set_layer(keep.loot, wk.LayerState.UNLOADED)
    keep.yard.spawn(keep.gem, wk.Position(*ELSEWHERE))  # reset
    levels = [
        keep.yard.spawn_instance(hut, ELSEWHERE),
        keep.yard.load_level(hut, (1.0, 1.0), name="removed"),
        keep.yard.load_level(hut, (4.0, 1.0), name="changed"),
        hall.spawn_instance(hut, (40.0, 40.0)),
    ]
    keep.settle()
    for level in levels[1:3]:
        level.spawn(keep.gem, wk.Position(2.0, 2.0))
    gems.append(levels[3].spawn(keep.gem, wk.Position(41.0, 41.0)).id)
    keep.sim.leave(bob)
    keep.travel("hall")
    keep.sim.close()
    return sorted(gems)


def play(keep):
    sim, server = keep.sim, keep.server

    def insist(call):
        """A call that is refused has changed nothing, so it can be made again."""
        for _ in range(2 * TICKS_AWAY):
            with suppress(StoreAway):
                return call()
            sim.step()
        pytest.fail("It is still refused.")

    keep.join("ada", "bob")
    keep.travel("yard", at=FAR)
    yard, hut = keep.yard, keep.game._levels["hut"]
    next(iter(keep.avatar().inventory)).move_to(
        wk.Position(208.0, 8.0)
    )  # a cell that is not loaded
    yard.set_layer(keep.loot, wk.LayerState.ACTIVATED)
    keep.settle()
    insist(lambda: yard.set_tile(*ELSEWHERE, None))
    insist(lambda: yard.spawn_instance(hut, (608.0, 8.0), id="built"))
    insist(lambda: yard.load_level(hut, name="loaded"))
    insist(yard.level("removed").remove)
    yard.level("changed").change(keep.game._levels["shed"])
    keep.settle()
    insist(lambda: yard.reset((400, 0, 416, 16)))
    insist(server.inspect)
    for name, copy in (("arena", None), ("hall", "cellar")):
        keep.travel(name, "bob", copy=copy)
        server.player("bob").map.spawn(keep.gem, wk.Position())
        keep.settle()
    keep.finish(server.player("bob").map.close())
    keep.finish(server.travel("hall"))
    keep.rest()
    sim.wait(1)
    assert [map.name for map in server.maps] == ["hall"]


def test_whichever_read_meets_an_outage_the_game_goes_on_and_each_gem_exists_once(tmp_path, outage):
    def made(name):
        keep = make_keep(tmp_path / name)
        keep.game.level("shed", size=(2, 2)).builder(lambda level: None)
        return keep

    gems = prepare(first := made("first.db"))
    for at_read in itertools.count(1, STRIDE):
        keep = made(f"{at_read}.db")
        keep.path.write_bytes(first.path.read_bytes())
        with Sim(keep.game, save=keep.path, commit_every=0) as keep.sim:
            keep.sim.step()
            outage.begin(keep.sim, at_read)
            play(keep)
            reads = outage.reads
            assert (outage.stalls, keep.server.save_error) == (0, None), at_read
            outage.begin(None, None)
            keep.sim.crash()
            keep.join("ada", "bob")
            keep.server.map("hall")
            assert keep.gems(FAR, ELSEWHERE, (208.0, 8.0)) == gems, at_read
            assert not keep.server.map("arena").query(Gem)
            assert not keep.server.map("hall", copy="cellar").query(Gem)
        if reads < at_read:
            assert at_read > 50
            return


def test_a_read_that_cannot_be_put_off_holds_the_tick_and_loses_nothing(keep, outage, caplog):
    keep.start("ada")
    gem = keep.avatar().inventory.add(keep.gem).id
    keep.save("a")
    keep.avatar().inventory.add(keep.gem)
    outage.begin(keep.sim, 1)
    keep.load("a")
    assert (outage.stalls, keep.gems()) == (1, [gem])
    assert "The game stands still" in caplog.text


def test_if_the_database_then_stays_away_the_server_stops(keep, outage, monkeypatch):
    keep.start("ada")
    gem = keep.avatar().inventory.add(keep.gem).id
    keep.save("a")
    monkeypatch.setattr("worldkeep.limits.LONGEST_WAIT_FOR_DATABASE", -1)
    outage.begin(keep.sim, 1)
    with pytest.raises(wk.SaveError, match="has stopped, and its last commit stands"):
        keep.load("a")
    outage.begin(None, None)
    keep.sim.restart()
    keep.join("ada")
    assert keep.gems() == [gem]
