"""The figures of a comparison."""

import math
import statistics
from dataclasses import dataclass, field

Figures = dict[str, float]


@dataclass
class Series:
    """One program's runs: for each workload, the line that it printed in each round."""

    title: str
    version: str
    ticks: int
    runs: dict[str, list[Figures]] = field(default_factory=dict)

    def median(self, workload: str, key: str = "replicate_ms") -> float:
        return statistics.median(run[key] for run in self.runs[workload])

    def ratios(self, ours: "Series", workload: str) -> list[float]:
        """Its time over ours in each round, since a machine's speed drifts between rounds."""
        pairs = zip(self.runs[workload], ours.runs[workload], strict=True)
        return [theirs["replicate_ms"] / own["replicate_ms"] for theirs, own in pairs]


def rounded(value: float, digits: int = 3) -> str:
    """To so many significant digits, but with every digit before the point."""
    decimals = digits - 1 - math.floor(math.log10(value)) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"
