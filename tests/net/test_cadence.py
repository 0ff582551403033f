"""A client that draws many frames in a tick."""

import pytest

import worldkeep as wk
from worldkeep.net.cadence import Cadence
from worldkeep.net.session import Session
from worldkeep.testing import Sim


def walk(frame_rate, monkeypatch):
    """For two seconds. Returns how many reports it took, and the server's view after each frame."""
    game, reports, trail = wk.Game("plain"), [], []
    game.map("plain")
    with Sim(game) as sim, monkeypatch.context() as patch:
        ada = sim.join("ada")
        sim.settle()
        sim.frame(0.013)
        receive = Session.datagram_received
        patch.setattr(
            Session, "datagram_received", lambda *given: (reports.append(1), receive(*given))
        )
        ada.move(1, 0)
        for _ in range(2 * frame_rate):
            sim.frame(1 / frame_rate)
            trail.append(sim.server.player("ada").avatar[wk.Position].x)
        ada.move(0, 0)
        count = len(reports)
        sim.settle()
    return count, trail


@pytest.mark.parametrize("frame_rate", [30, 60, 75, 144])
def test_a_walking_client_reports_once_a_tick_and_no_input_is_later_for_it(frame_rate, monkeypatch):
    count, trail = walk(frame_rate, monkeypatch)
    monkeypatch.setattr(Cadence, "should_report", lambda *_: True)
    assert 59 <= count <= 61
    assert trail == walk(frame_rate, monkeypatch)[1]
    assert trail[-1] > 9
