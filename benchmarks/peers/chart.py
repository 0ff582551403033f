"""Draws a comparison as SVG. The first series is worldkeep's.

It has a background of its own, as a page's theme need not be the one that the browser reports.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from html import escape

from peers.results import Series, rounded

_WIDTH, _TOP, _ROW, _HEADING, _MARGIN = 880, 74, 19, 32, 24
_TIMES = "\N{MULTIPLICATION SIGN}"
_STYLE = """
text { font: 12px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 15px } .title, .strong { font-weight: 600 }
.card { fill: #ffffff; stroke: #d1d9e0 } line { stroke: #e6eaef }
.faint { fill: #59636e } .ours { fill: #0969da } .peer { fill: #a5afba }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .card { fill: #0d1117; stroke: #3d444d } line { stroke: #21262d }
  .faint { fill: #9198a1 } .ours { fill: #4493f8 } .peer { fill: #57606a }
}
"""

# A row's baseline, workload and series.
_Row = tuple[float, str, Series]


def chart(everyone: Sequence[Series], hardware: str) -> str:
    ours = everyone[0]
    rows: list[_Row] = []
    names = []
    y = _TOP
    for workload in ours.runs:
        y += _HEADING
        names.append(_text(_MARGIN, y, workload, "title"))
        for series in everyone:
            rows.append((y, workload, series))
            names.append(_text(226, y, series.title, "ours strong" * (series is ours), "end"))
            y += _ROW
        y -= _ROW
    height = y + 48
    parts = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" role="img">',
        "<title>Replication by worldkeep and its peers</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{_WIDTH - 1}" height="{height - 1}" rx="8"/>',
        *names,
        _text(238, 32, "CPU a tick, in milliseconds", "title"),
        _text(238, 50, f"One thread, log scale. {_TIMES} is the ratio to worldkeep.", "faint"),
        *_panel(rows, ours, "replicate_ms", left=238, width=310),
        _text(650, 32, "Bytes a client a tick", "title"),
        _text(650, 50, "Log scale. Shorter is better.", "faint"),
        *_panel(rows, ours, "bytes_per_client", left=650, width=170),
        _text(_MARGIN, height - 16, hardware, "faint"),
        "</svg>\n",
    )
    return "\n".join(parts)


def _panel(rows: list[_Row], ours: Series, key: str, left: int, width: int) -> Iterator[str]:
    is_time = key == "replicate_ms"
    values = [series.median(workload, key) for _, workload, series in rows]
    powers = [math.log10(value) for value in values if value] or [0]
    low = math.ceil(min(powers)) - 1
    high = max(*powers, low + 1)

    def length(power: float) -> float:
        return (power - low) / (high - low) * width

    for power in range(low, math.floor(high) + 1):
        x = left + length(power)
        yield f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{_TOP + 12}" y2="{rows[-1][0] + 8}"/>'
        mark = f"{10**power:g}" if power < 3 else f"{10 ** (power - 3)}k"
        yield _text(x, _TOP + 6, mark, "faint", "middle")
    for (y, workload, series), value in zip(rows, values, strict=True):
        bar = length(math.log10(value)) if value else 0
        kind = "ours" if series is ours else "peer"
        yield f'<rect class="{kind}" x="{left}" y="{y - 11}" width="{bar:.1f}" height="13" rx="2"/>'
        ratio = statistics.median(series.ratios(ours, workload))
        note = rounded(ratio, 2) + _TIMES if is_time and series is not ours else ""
        label = rounded(value, 3 if is_time and value >= 1 else 2)
        yield _text(left + bar + 6, y, label, "ours strong" * (series is ours), note=note)


def _text(x: float, y: float, words: str, kind: str, anchor: str = "start", note: str = "") -> str:
    tail = f'<tspan class="faint" dx="7">{note}</tspan>' if note else ""
    place = f'x="{x:.1f}" y="{y}" text-anchor="{anchor}"'
    return f'<text class="{kind}" {place}>{escape(words)}{tail}</text>'
