import pytest

from worldkeep.bench import soak, soak_game
from worldkeep.bench.figures import CheckFailed


def test_a_short_soak_plays_and_its_check_notices_what_the_save_lacks(tmp_path, monkeypatch):
    figures = soak.measure(seconds=8, bots=4, folder=tmp_path)

    assert figures["joins"] >= 4
    assert len(figures["python_blocks"]) == soak.SAMPLES
    with pytest.raises(CheckFailed, match="apples were picked"):
        soak._check_save(tmp_path / "world.db", 4, figures["picks"] + 1)
    monkeypatch.setattr(soak_game, "GEMS_PER_BOT", 4)
    with pytest.raises(CheckFailed, match="'bot 0/3' 0 times"):
        soak._check_save(tmp_path / "world.db", 4, figures["picks"])


def test_memory_may_grow_only_while_it_warms_up():
    soak.require_flat("the heap", [10, 50, 90, 100, 101, 99, 103, 98, 102, 101])
    with pytest.raises(CheckFailed, match="keeps growing"):
        soak.require_flat("the heap", range(100, 140, 4))
