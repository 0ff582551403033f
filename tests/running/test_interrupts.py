import sys
import weakref

import pytest

import worldkeep as wk

from support.interrupts import press_ctrl_c_in_a_finalizer


@pytest.fixture
def server():
    game = wk.Game("empty")
    game.map("field")
    with wk.Server(game) as server:
        server.listen(port=0)
        yield server


def test_ctrl_c_ends_run_even_in_a_finalizer(server):
    with pytest.raises(KeyboardInterrupt):
        server.run(5, after_tick=press_ctrl_c_in_a_finalizer)
    assert server.time == pytest.approx(1 / server.game.tick_rate)


def test_other_errors_in_finalizers_are_still_reported(server, monkeypatch):
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", hook := reports.append)
    server.run(0.01, after_tick=lambda: weakref.finalize(set(), int, "no number"))
    assert [report.exc_type for report in reports] == [ValueError]
    assert sys.unraisablehook is hook
