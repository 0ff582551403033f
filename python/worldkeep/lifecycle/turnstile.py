"""Spreads a crowd of joiners over ticks, so that it does not stall those who are playing."""

import math

from worldkeep.world.realm import Realm


class Turnstile:
    """It counts rather than times, so that a simulation repeats."""

    def __init__(self, realm: Realm) -> None:
        self._realm = realm
        self._age = self._passed = 0

    def lets_through(self) -> bool:
        """Whether this tick has room for one more, who is then counted."""
        if self._age != self._realm.age:
            self._age, self._passed = self._realm.age, 0
        self._passed += 1
        rate = self._realm.limits.joins_per_second
        return self._passed <= math.ceil(rate / self._realm.game.tick_rate)
