"""A client's transport, which it replaces after an outage until its patience ends."""

import logging
import random
from collections.abc import Callable

from worldkeep.errors import Disconnected
from worldkeep.lifecycle.client_end.guest import Guest
from worldkeep.net.conditioner import Conditioner
from worldkeep.net.link import Connector, Outage, Restart

log = logging.getLogger("worldkeep.client")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2.0  # seconds between attempts
_PATIENCE_FOR_A_RESTART = 60.0  # seconds at least, whatever the grace period


class Redialler:
    def __init__(
        self, guest: Guest, conditioner: Conditioner, connector: Connector, name: str
    ) -> None:
        self._guest = guest
        self._conditioner = conditioner
        self._connector = self._first = connector  # on a cluster, the first is to the gateway
        self._random = random.Random(name)  # so that a crowd does not knock all at once
        self._is_open = True
        self._cause: Outage | None = None
        self._waited = self._due = self._pause = 0.0

    def update(self, seconds: float) -> None:
        guest = self._guest
        guest.quota.begin()
        guest.gauge.advance(seconds)
        if self._is_open:
            self._connector.receive()
        self._conditioner.deliver()
        if guest.redirect is not None and guest.error is None:
            self.close("the player is going on to their map")
            to = guest.follow()
            self._dial(lambda: self._first.onward(to.host, to.port, to.fingerprint))
        guest.advance(seconds)
        if self._is_open:
            self._connector.flush()
        if not guest.reconnecting:
            self._cause = None
            return
        if self._cause is not None:
            self._waited += min(seconds, 1.0)  # our own stall was no chance to try
        if guest.outage is not None:
            self._recover(guest.outage)

    def close(self, reason: str) -> None:
        if self._is_open:
            self._is_open = False
            self._conditioner.let_go()
            self._connector.close(reason)

    def _recover(self, outage: Outage) -> None:
        if self._cause is None:
            self._cause, self._waited, self._due, self._pause = outage, 0.0, 0.0, 0.0
            log.info("Reconnecting. %s", outage)
        elif self._is_open:
            log.debug("An attempt to reconnect failed. %s", outage)
            self._pause = min(_LONGEST_PAUSE, max(_FIRST_PAUSE, 2 * self._pause))
            self._due = self._waited + self._pause * self._random.uniform(0.5, 1.0)
        self.close(outage)
        patience = self._guest.grace
        if isinstance(self._cause, Restart) or self._guest.is_on_cluster:
            patience = max(patience, _PATIENCE_FOR_A_RESTART)
        if self._waited >= patience:
            last = "" if outage == self._cause else f" {outage}"
            self._guest.end(
                Disconnected(f"{self._cause} Reconnecting failed for {patience:g} seconds.{last}")
            )
        elif self._waited >= self._due:
            self._guest.start_attempt()
            if self._dial(self._first.again):
                self._first = self._connector

    def _dial(self, connect: Callable[[], Connector]) -> bool:
        self._is_open = True
        try:
            self._connector = connect()
        except OSError as error:
            self._guest.link_lost(Outage(f"No socket can be opened: {error}."))
            return False
        return True
