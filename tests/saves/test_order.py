"""When commits happen, what one holds, and how blocks and the queue order them."""

import pytest

import worldkeep as wk

from support.keep import FAR, Mark


def slot_values(keep):
    found = {}
    for slot in keep.server.slots:
        keep.load(slot.name)
        found[slot.name] = keep.server.state[Mark].number
    return found


@pytest.mark.parametrize(("options", "gap"), [({}, 1.0), ({"commit_every": 2.5}, 2.5)])
def test_the_live_world_is_committed_every_second_by_default(keep, options, gap):
    times = []
    keep.game.on(wk.Saving)(lambda event: times.append(event.server.time))
    keep.start(seed=1, **options)
    keep.sim.run_until(lambda: len(times) == 3)
    assert times == pytest.approx([gap, 2 * gap, 3 * gap], abs=0.25)


@pytest.mark.parametrize("seed", range(8))
def test_a_commit_is_one_tick_of_the_whole_server(keep, seed):
    """Each tick stamps everything, and hands a gem to the next holder on two maps."""
    keep.start("ada", "bob", seed=seed, commit_every=0.2)

    def holders():
        return keep.avatar("ada"), keep.placed("chest"), keep.avatar("bob")

    def stamped():
        return *holders(), keep.server.state, keep.yard.state, keep.server.map("hall").state

    gem, task = keep.avatar().inventory.add(keep.gem).id, None
    for turn in range(12 + seed):
        for entity in stamped():
            entity.add(Mark(turn))
        keep.yard.get(gem).move_to(holders()[turn % 3].inventory)
        task = keep.server.save("a") if turn == 4 else task
        keep.sim.step()

    def check():
        (turn,) = {entity[Mark].number for entity in stamped()}
        assert keep.gems() == [gem]
        assert keep.yard.get(gem).holder == holders()[turn % 3]
        return turn

    keep.sim.run_until(task.done)
    keep.sim.crash()
    keep.join("ada", "bob")
    assert check() >= 4
    keep.load("a")
    assert check() == 4


@pytest.mark.parametrize("ticks", range(4))
@pytest.mark.parametrize("then", ["load", "travel", "unload", "leave", "stop"])
def test_nothing_spoils_a_save_in_progress(keep, then, ticks):
    (ada,) = keep.start("ada", seed=ticks)
    keep.save("old")
    gems = [holder.inventory.add(keep.gem).id for holder in (keep.avatar(), keep.placed("chest"))]
    keep.door().turns = 1
    task = keep.server.save("a")
    keep.sim.step(ticks)
    {
        "load": lambda: keep.load("old"),
        "travel": lambda: keep.travel("hall"),
        "unload": lambda: keep.go(FAR),
        "leave": lambda: keep.sim.leave(ada),
        "stop": keep.sim.restart,
    }[then]()
    assert keep.finish(task).name == "a"
    keep.load("a")
    keep.join("ada")
    assert (keep.gems(), keep.door().turns) == (gems, 1)


def test_a_block_holds_off_commits_saves_and_autosaves(keep):
    keep.start("ada", autosave_every=3)
    keep.save()
    with keep.server.block_saves("a fight") as fight:
        other = keep.server.block_saves()
        keep.door().turns = 1
        task = keep.server.save("a")
    assert fight.reason == "a fight"
    fight.release()  # again, which is not the other's release
    keep.sim.wait(5)
    assert not task.done()
    assert keep.server.slots == []
    keep.door().turns = 2
    other.release()
    assert keep.finish(task).ticks >= 50
    keep.sim.wait(1.5)
    assert {slot.name for slot in keep.server.slots} == {"a", "autosave-1"}
    keep.load("a")
    assert keep.door().turns == 2


@pytest.mark.parametrize(("end", "turns"), [("crash", 0), ("restart", 1)])
def test_under_a_block_a_crash_goes_back_and_a_clean_stop_saves(keep, end, turns):
    keep.start("ada")
    keep.save()
    keep.server.block_saves()
    keep.door().turns = 1
    keep.go(FAR)
    keep.sim.wait(3)
    getattr(keep.sim, end)()
    keep.join("ada")
    keep.go((8.0, 8.0))
    assert keep.door().turns == turns


def test_a_block_does_not_hold_off_a_load(keep):
    keep.start("ada")
    keep.save("a")
    with keep.server.block_saves():
        keep.door().turns = 1
        waiting = keep.server.save("b")
        keep.load("a")
        assert (keep.door().turns, waiting.done()) == (0, False)


@pytest.mark.parametrize("when", ["at once", "after a block", "at the stop"])
def test_requests_take_effect_in_the_order_asked(keep, when):
    keep.start()
    server = keep.server
    server.state[Mark].number = 1
    keep.save("a")
    server.state[Mark].number = 2
    block = server.block_saves()
    tasks = [server.copy_slot("a", "old"), server.delete_slot("a"), server.save("a")]
    tasks += [server.copy_slot("a", "new"), server.save("gone"), server.delete_slot("gone")]
    if when == "at the stop":
        keep.sim.restart()
    elif when == "after a block":
        keep.sim.wait(3)
    block.release()
    for task in tasks:
        keep.finish(task)
    assert slot_values(keep) == {"old": 1, "a": 2, "new": 2}


def test_a_load_that_waits_for_a_blocked_save_is_not_overtaken(keep):
    keep.start()
    keep.save("zero")
    keep.server.state[Mark].number = 1
    with keep.server.block_saves():
        tasks = [keep.server.save("one"), keep.server.load("one"), keep.server.load("zero")]
        keep.sim.wait(3)
    for task in tasks:
        keep.finish(task)
    assert keep.server.state[Mark].number == 0
    assert slot_values(keep) == {"zero": 0, "one": 1}


@pytest.mark.parametrize("ticks", range(8))
def test_stopping_during_a_load_leaves_one_world_or_the_other_and_says_which(keep, ticks):
    keep.start("ada", seed=ticks)
    gem = keep.placed("chest").inventory.add(keep.gem)
    keep.save("a")
    gem.move_to(keep.avatar().inventory)
    keep.door().turns = 1
    task = keep.server.load("a")
    keep.sim.step(ticks)
    keep.sim.restart()
    keep.join("ada")
    assert keep.gems() == [gem.id]
    assert keep.avatar().inventory.count(keep.gem) == keep.door().turns
    if keep.door().turns:
        with pytest.raises(wk.SaveError, match="closed before"):
            task.result()
    else:
        assert task.result().name == "a"


@pytest.mark.parametrize("to", ["hall", "yard"])
def test_a_traveller_is_saved_though_a_hook_wrote_their_rows_as_they_arrived(keep, to):
    keep.game.on(wk.PlayerArriving)(lambda event: event.map.reset((900, 900, 901, 901)))
    keep.start("ada")
    keep.server.player("ada").controller.add(Mark(7))
    keep.save()
    keep.travel(to)

    keep.come_back("crash", "ada")

    assert keep.server.player("ada").controller[Mark] == Mark(7)
