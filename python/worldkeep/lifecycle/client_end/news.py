"""What a client's `take_events` says of its own joining and travelling. The order is TravelBegun,
any TravelProgress, then TravelFailed, or TravelArrived and PlayBegun."""

from worldkeep.game.structures import Event


class TravelBegun(Event):
    """The server is taking us to a map. It replaces any travel under way."""

    map: str
    copy: str | None


class TravelProgress(Event):
    """How far the server is with loading that map, from 0 to 1, and what it is at."""

    fraction: float
    step: str


class TravelFailed(Event):
    """We stay where we are. If the map was closing already, no `TravelBegun` came for it."""

    reason: str


class TravelArrived(Event):
    """`client.map` is the new map."""

    map: str
    copy: str | None


class PlayBegun(Event):
    """We have every feature of the map, and its match has started."""


class Reconnecting(Event):
    """The connection is lost, and the client is dialling again. `client.map` stands still."""

    reason: str


class Reconnected(Event):
    """The client is `ready` again. This follows `TravelArrived`, as the map is sent afresh."""
