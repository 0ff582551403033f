"""Games on a real PostgreSQL: a cross-section of the other tests of saving, and outages."""

import random
import time

import pytest
from saves import test_contents, test_loading, test_order, test_slots
from tour import test_saves as tour

import worldkeep as wk
from worldkeep.store import open_store
from worldkeep.store.postgres import Connection

from support.keep import FAR, HOME, Door, Gem, Keep
from support.postgres import lose_next_answer


@pytest.fixture
def keep(database):
    keep = Keep(database)
    yield keep
    if keep.sim is not None:
        keep.sim.close()


test_players = test_contents.test_players_with_all_that_they_have
test_ids = test_contents.test_no_id_is_given_out_twice
test_loading_into_cells = (
    test_loading.test_cells_that_are_kept_hidden_or_asleep_take_the_slots_values
)
test_order_of_requests = test_order.test_requests_take_effect_in_the_order_asked
test_managing_slots = test_slots.test_slots_are_listed_newest_first_replaced_copied_and_deleted


@pytest.mark.parametrize("test", [one for name, one in vars(tour).items() if name[:5] == "test_"])
def test_the_tour(test, postgres):
    class Folder(list):
        def __truediv__(self, name):
            self.append(postgres.url())
            return self[-1]

    test(folder := Folder())
    for url in folder:
        postgres.drop(url)


def play_until(keep, condition):
    """The database keeps real time."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        keep.sim.step()
        time.sleep(0.01)


def recover(keep):
    play_until(keep, lambda: not keep.server._realm.vault.reads.is_away)
    keep.settle()
    keep.save()


@pytest.mark.parametrize("immediate", [False, True])
def test_the_game_goes_on_says_so_and_commits_everything_afterwards(
    keep, postgres, caplog, immediate
):
    ada, bob, cy = keep.start("ada", "bob", "cy")
    keep.go(FAR)
    gems = [holder.inventory.add(keep.gem) for holder in (keep.placed("chest", FAR), keep.avatar())]
    keep.go(HOME)
    keep.sim.leave(cy)
    keep.save("a")

    postgres.stop(immediate)
    gems[1].move_to(keep.avatar("bob").inventory)
    gems.append(keep.placed("chest").inventory.add(keep.gem))
    keep.door().turns = 7
    keep.sim.leave(bob)
    keep.sim.connect(cy, wait=False)
    keep.sim.wait(1)
    assert ada.map.cell(0, 0).placed("door")[Door].turns == 7
    keep.avatar().teleport(*FAR)
    saving, loading = keep.server.save("b"), keep.server.load("a")
    with pytest.raises(wk.SaveError, match="cannot be reached"):
        keep.server.map("hall")
    keep.sim.wait(40)  # longer than any timeout
    assert [player.name for player in keep.server.players] == ["ada"]
    assert keep.yard.cell_at(HOME).state is keep.yard.cell_at(FAR).state is wk.CellState.UNLOADED
    for task in (saving, loading):
        with pytest.raises(wk.SaveError, match="cannot be reached"):
            task.result()
    assert keep.server.status.save_is_failing and (ada.error, cy.error) == (None, None)

    postgres.start()
    recover(keep)
    assert cy.playing and keep.placed("chest", FAR).inventory.count(keep.gem) == 1
    for said in ("waits for it", "NOT BEING SAVED", "can be read again", "Saving works again"):
        assert said in caplog.text
    assert postgres.password not in caplog.text and "stands still" not in caplog.text
    keep.sim.crash()
    keep.join("ada", "bob")
    assert keep.gems(FAR) == sorted(gem.id for gem in gems)
    assert (keep.door().turns, keep.avatar("bob").inventory.count(keep.gem)) == (7, 1)


def test_one_who_drops_during_an_outage_resumes_during_it(keep, postgres):
    (ada,) = keep.start("ada")
    postgres.stop()
    keep.sim.link(ada).loss = 1
    keep.sim.run_until(lambda: ada.reconnecting, 30)
    keep.sim.link(ada).loss = 0
    keep.sim.run_until(lambda: not ada.reconnecting and keep.server.player("ada").online, 20)
    assert ada.error is None
    postgres.start()


@pytest.mark.parametrize("seed", range(2))
def test_each_gem_exists_once_after_restarts_under_random_play(keep, postgres, seed):
    rng, places = random.Random(seed), [HOME, FAR, (408.0, 8.0)]
    clients = keep.start("ada", "bob", "cy", commit_every=0.2)
    gems = [one.avatar.inventory.add(keep.gem).id for one in keep.server.players for _ in range(4)]
    keep.save()

    def play(turns):
        for _ in range(turns):
            client = rng.choice(clients)
            player = next((one for one in keep.server.players if one.name == client.name), None)
            deed = rng.choice(["travel", "drop", "take", "take", "leave"])
            if player is None:
                if client.error is not None:
                    keep.sim.connect(client, wait=False)
            elif deed == "travel":
                player.travel(rng.choice(["yard", "hall"]), at=rng.choice(places))
            elif deed == "drop" and (items := list(player.avatar.inventory)):
                items[0].move_to(wk.Position(*rng.choice(places)))
            elif deed == "take" and (items := player.map.query(Gem, wk.Position)):
                items[0].move_to(player.avatar.inventory)
            elif deed == "leave":
                keep.server.kick(player.name)
            keep.sim.step(rng.randrange(1, 5))

    for _ in range(2):
        play(15)
        postgres.stop(immediate=rng.random() < 0.5)
        play(15)
        postgres.start()
        play_until(keep, lambda: not keep.server._realm.vault.reads.is_away)
    play(15)
    if seed:
        recover(keep)
    keep.sim.crash()
    keep.join("ada", "bob", "cy")
    assert keep.gems(*places) == sorted(gems)


def test_a_commit_and_a_load_whose_answers_are_lost_double_nothing(keep, monkeypatch):
    keep.start("ada", commit_every=60)
    gem = keep.placed("chest").inventory.add(keep.gem)
    keep.save("in the chest")
    gem.move_to(keep.avatar().inventory)
    extra = keep.avatar().inventory.add(keep.gem)
    lose_next_answer(monkeypatch)
    with pytest.raises(wk.SaveError, match="may have landed"):
        keep.save()
    extra.destroy()
    keep.come_back("crash", "ada")
    assert keep.gems() == [item.id for item in keep.avatar().inventory] == [gem.id]
    lose_next_answer(monkeypatch)
    keep.load("in the chest")
    assert keep.gems() == [item.id for item in keep.placed("chest").inventory] == [gem.id]


def test_a_load_that_stays_in_doubt_stops_the_server(keep, monkeypatch, postgres):
    keep.start("ada", commit_every=60)
    keep.save("a")
    keep.avatar().inventory.add(keep.gem)
    keep.save()
    keep.settle()
    monkeypatch.setattr("worldkeep.limits.LONGEST_WAIT_FOR_DATABASE", -1)
    lose_next_answer(monkeypatch, then=postgres.stop)
    with pytest.raises(wk.SaveError, match=r"has stopped.*may have landed"):
        keep.load("a")
    postgres.start()
    keep.sim.restart()
    keep.join("ada")
    assert keep.gems() == []


def test_closing_waits_for_the_database(keep, postgres, monkeypatch):
    keep.start("ada")
    postgres.stop()
    gem = keep.avatar().inventory.add(keep.gem).id
    monkeypatch.setattr("worldkeep.save.saver.time", Waiting(postgres.start))
    keep.sim.restart()
    keep.join("ada")
    assert keep.gems() == [gem]


class Waiting:
    monotonic = time.monotonic

    def __init__(self, meanwhile):
        self.sleep = lambda seconds: meanwhile()


def test_a_server_whose_save_was_taken_over_stops_and_writes_nothing(keep, postgres, database):
    (ada,) = keep.start("ada")
    keep.save()
    postgres.stop()
    postgres.start()
    open_store(database).close()
    keep.avatar().inventory.add(keep.gem)
    with pytest.raises(wk.SaveError, match=r"has stopped.*another writer has taken it over"):
        keep.sim.wait(5)
    keep.sim.restart()
    assert "taken over the save" in str(ada.error)
    keep.join("ada")
    assert keep.gems() == []


def test_a_cell_and_a_joiner_cost_few_round_trips(keep, monkeypatch):
    _, bob = keep.start("ada", "bob", commit_every=600, autosave_every=None)
    keep.sim.leave(bob)
    keep.save()
    keep.settle()
    real, trips = Connection.execute, []
    monkeypatch.setattr(Connection, "execute", lambda *a, **k: trips.append(1) or real(*a, **k))
    before = len(keep.server.inspect().areas)
    trips.clear()
    keep.yard.keep_loaded(FAR, 30)
    keep.settle()
    count = len(trips)
    assert count == 1 + len(keep.server.inspect().areas) - before > 10
    trips.clear()
    keep.sim.connect(bob)
    assert len(trips) == 4
