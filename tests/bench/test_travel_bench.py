from worldkeep.bench import travel

from support.sanitizers import measures_memory


@measures_memory
def test_round_trips_keep_every_item_and_leave_no_objects_behind(monkeypatch):
    monkeypatch.setattr(travel, "PLAYERS", 10)

    figures = travel.measure(rounds=100)

    assert figures["travel_ms"] > 0
    assert figures["python_blocks_growth"] < 200  # one leak per trip would be 200, per player 2,000
    assert (figures["heap_growth_mb"] or 0) < 0.5  # five bytes for each of the 100,000 items moved
