"""benchmarks/compare.py, with the peers that need no download."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from peers import plain
from peers.chart import chart
from peers.results import Series
from peers.simulation import write_script
from peers.table import BEGIN, END, split_page, tables
from worldkeep.bench.workloads import WORKLOADS, Workload

ROOT = Path(__file__).parents[2]


def series(title, times, size):
    common = {"bytes_per_client": size, "peak_memory_mb": 250}
    runs = [{"replicate_ms": ms, "replicate_p99_ms": 2 * ms, **common} for ms in times]
    return Series(title, "1.0", 300, {"field": runs})


EVERYONE = [
    series("worldkeep", [1, 2, 4], 200),
    series("slow <C++>", [30, 20, 48], 1218.4),
    series("floor", [0.003, 0.003, 0.003], 0),
]


def test_ratios_are_taken_within_rounds():
    lines = tables(EVERYONE, "an abacus").splitlines()
    assert "| slow <C++> | 30.0 (60.0) |" in lines
    assert "| slow <C++> | **12** (10 to 30) |" in lines  # the medians' ratio is 15
    assert "| slow <C++> | 1,218 |" in lines
    assert "Hardware: an abacus." in lines


def test_only_the_text_between_the_markers_is_replaced():
    before, after = split_page(f"above\n{BEGIN}\nold\n{END}\nbelow\n")
    assert before + "new" + after == f"above\n{BEGIN}\n\nnew\n\n{END}\nbelow\n"
    with pytest.raises(ValueError, match="no place for figures"):
        split_page(f"{END}\n{BEGIN}")


def test_the_charts_bars_are_on_a_log_scale():
    everyone = [series(f"<{ms}>", [ms], size) for ms, size in ((2, 0), (20, 5), (0.2, 50))]
    svg = ElementTree.fromstring(chart(everyone, "an abacus"))
    bars = [float(bar.get("width")) for bar in svg.findall("{*}rect")[1:]]
    middle, longest, shortest, no_bytes, *_ = bars
    assert longest - middle == pytest.approx(middle - shortest, abs=0.2)
    assert longest > middle > shortest > no_bytes == 0
    assert {"<20>", "10\N{MULTIPLICATION SIGN}", "an abacus"} <= set(svg.itertext())


@pytest.fixture
def field(tmp_path, monkeypatch):
    """A sixteenth of field, for long enough that entities enter views and leave them."""
    monkeypatch.setitem(WORKLOADS, "field", Workload("", side=512, clients=60, others=565))
    return write_script(tmp_path, "field", warm_up_ticks=5, ticks=25)


def test_the_python_peer_passes_its_check(field, capsys):
    figures = plain.measure(field, check=True)
    assert "check passed: 60 clients, 30 ticks" in capsys.readouterr().err
    assert 90 < figures["entities_in_view"] < 125  # field's 122, less for the nearer edges
    assert 300 < figures["bytes_per_client"] < 500


@pytest.mark.parametrize(("lost", "fault"), [(0, "lacks an entity"), (1, "differs")])
def test_its_check_notices_a_lost_message(field, monkeypatch, lost, fault):
    replicate = plain.Server.replicate

    def lossy(server, tick):
        first, *others = replicate(server, tick)
        return [b"" if tick == lost else first, *others]

    monkeypatch.setattr(plain.Server, "replicate", lossy)
    with pytest.raises(SystemExit, match=f"tick {lost + 1}: client 0 {fault}"):
        plain.measure(field, check=True)


def test_the_command_writes_the_page_and_the_chart(tmp_path):
    options = "--workloads crowd --peers floor --rounds 1 --ticks 2 --output out --builds builds"
    command = [sys.executable, ROOT / "benchmarks/compare.py", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    ours, floor = map(json.loads, done.stdout.splitlines())
    assert floor["bytes_per_client"] == pytest.approx(ours["bytes_per_client"], abs=0.1)
    page = (tmp_path / "out/benchmarks.md").read_text("utf-8")
    assert split_page(page) == split_page((ROOT / "docs/benchmarks.md").read_text("utf-8"))
    assert f"| copying the bytes | {floor['bytes_per_client']:,.0f} |" in page
    assert (
        "copying the bytes"
        in ElementTree.parse(tmp_path / "out/replication.svg").getroot().itertext()
    )
