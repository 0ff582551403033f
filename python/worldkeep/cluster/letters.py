"""What the gateway and the hosts tell each other.

A report and a bulletin each say all that matters now, so one that is lost in a restart costs
nothing. No letter changes who owns a map or a player: only a commit does.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from worldkeep.hosting.status import Status
from worldkeep.lifecycle.profile import Place
from worldkeep.net.address import Address
from worldkeep.world.keeping.records import Note

MapKey = tuple[str, str | None]  # a map's name, and its copy's


@dataclass(frozen=True)
class Whereabouts:
    """What a traveller needs to know of a map."""

    address: Address | None = None  # once it listens
    is_at_gateway: bool = False  # then clients use the host that they dialled first
    is_loaded: bool = False
    progress: tuple[float, str] = (0.0, "process")
    failure: str = ""  # fit for players to read


# ---- From a host ----


@dataclass(frozen=True)
class Starting:
    """Repeated until the licence comes."""

    life: str  # new each time that Ray starts the process
    node: str
    pid: int


@dataclass(frozen=True)
class Report:
    whereabouts: Whereabouts
    wants: frozenset[MapKey]  # where its players are going
    status: Status = field(compare=False)
    clock: int = field(compare=False)


@dataclass(frozen=True)
class Ended:
    """Its last commit has landed."""

    failure: str = ""
    is_forgotten: bool = False
    is_closed: bool = False
    fallback: Place | None = None  # for those who were away from a forgotten map


# ---- To a host ----


@dataclass(frozen=True)
class Bulletin:
    start: MapKey
    state: tuple[int, bytes]  # the id and the records of server.state
    is_awaited: bool
    maps: Mapping[MapKey, Whereabouts]  # those that it wants
    clock: int = field(compare=False)


@dataclass(frozen=True)
class Licence:
    """Lets one life of a host run its map."""

    life: str
    epoch: int
    ids: range
    declarations: tuple[str, Mapping[str, int]]  # the game's digest, and its layouts' numbers
    seed: int
    secret: int = field(repr=False)
    run: int
    run_ends: Mapping[int, float]
    identity: Note | None = field(repr=False)  # from server.open
    bulletin: Bulletin


@dataclass(frozen=True)
class Evacuate:
    """This map's share of `server.travel`."""

    to: Place


@dataclass(frozen=True)
class Closed:
    """Whoever is on their way to that map stays where they are."""

    map: MapKey


@dataclass(frozen=True)
class Dismiss:
    name: str
    identity: str | None  # and everybody who has this one
    goodbye: str


# ---- To the gateway, from any game code ----


@dataclass(frozen=True)
class Open:
    map: MapKey
    identity: Note = field(repr=False)


@dataclass(frozen=True)
class Exodus:
    to: Place


@dataclass(frozen=True)
class Ban:
    name: str
    reason: str
    identity: str | None
    goodbye: str


@dataclass(frozen=True)
class Unban:
    name: str


# ---- Both ways ----


@dataclass(frozen=True)
class Close:
    map: MapKey
    fallback: MapKey


@dataclass(frozen=True)
class Broadcast:
    note: bytes


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class Question:
    number: int
    request: Evacuate | Exodus | Close


@dataclass(frozen=True)
class Answer:
    number: int
    error: Exception | None


Notice = Open | Ban | Unban | Broadcast | Stop
FromHost = Starting | Report | Ended | Notice | Question | Answer
ToHost = Licence | Bulletin | Closed | Dismiss | Broadcast | Stop | Question | Answer
