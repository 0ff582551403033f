"""Keeps a client that draws faster than the game ticks from sending two packets in each tick."""

_WHOLE_TICK = 1 - 1e-7


class Cadence:
    """Follows the core's sampling of input, which begins anew with each visit."""

    def __init__(self) -> None:
        self._into_tick = 0.0

    def should_report(self, ticks: float, is_walking: bool) -> bool:
        """After so much more time. While walking, acknowledgements wait for the next input."""
        has_input = False
        while self._into_tick + ticks >= _WHOLE_TICK:
            ticks = max(0.0, ticks - (1 - self._into_tick))
            self._into_tick, has_input = 0.0, True
        self._into_tick += ticks
        return has_input or not is_walking
