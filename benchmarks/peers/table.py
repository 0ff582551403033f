"""Writes a comparison into a page. The first series is worldkeep's."""

import statistics
from collections.abc import Callable, Sequence

from peers.results import Series, rounded

BEGIN = "<!-- benchmarks/compare.py writes from here -->"
END = "<!-- benchmarks/compare.py writes up to here -->"
CHART = "replication.svg"


def split_page(page: str) -> tuple[str, str]:
    """The text before the figures and the text after them, with the markers."""
    before, _, rest = page.partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise ValueError(f"The page has no place for figures. Add the lines {BEGIN} and {END}.")
    return f"{before}{BEGIN}\n\n", f"\n\n{END}{after}"


def tables(everyone: Sequence[Series], hardware: str) -> str:
    ours, *peers = everyone
    workloads = list(ours.runs)
    rounds = len(ours.runs[workloads[0]])

    def by_workload(title: str, rows: Sequence[Series], cell: Callable[[Series, str], str]) -> str:
        cells = [[row.title, *(cell(row, workload) for workload in workloads)] for row in rows]
        return _table([title, *workloads], cells, "---:")

    def time(row: Series, workload: str) -> str:
        slow = row.median(workload, "replicate_p99_ms")
        return f"{rounded(row.median(workload))} ({rounded(slow)})"

    def ratio(row: Series, workload: str) -> str:
        ratios = row.ratios(ours, workload)
        spread = f"{rounded(min(ratios), 2)} to {rounded(max(ratios), 2)}"
        return f"**{rounded(statistics.median(ratios), 2)}** ({spread})"

    def size(row: Series, workload: str) -> str:
        return rounded(row.median(workload, "bytes_per_client"), 2)

    def memory(row: Series, workload: str) -> str:
        return rounded(row.median(workload, "peak_memory_mb"), 2)

    versions = [[row.title, row.version, str(row.ticks)] for row in everyone]
    parts = (
        f"![CPU and bytes for each tick, as in the tables below]({CHART})",
        by_workload("CPU ms a tick (99th percentile)", everyone, time),
        by_workload("times worldkeep's CPU (range)", peers, ratio),
        by_workload("bytes a client a tick", everyone, size),
        by_workload("peak resident MB", [ours], memory),
        _table(["program", "version", "ticks measured in a round"], versions, "---"),
        f"Each figure is the median of {rounds} round{'s' * (rounds > 1)}, in which the programs "
        "run in turn. Ratios are taken within a\nround. With fewer than 100 ticks, the 99th "
        f"percentile is the longest tick.\nHardware: {hardware}.",
    )
    return "\n\n".join(parts)


def _table(heads: list[str], rows: list[list[str]], alignment: str) -> str:
    lines = [heads, ["---", *[alignment] * (len(heads) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
