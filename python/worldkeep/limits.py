"""The bounds on what a game or a peer may ask for. docs/limits.md lists them."""

from dataclasses import dataclass, fields

# The core is compiled with these.
from worldkeep._core import LARGEST_CONTROLS as LARGEST_CONTROLS
from worldkeep._core import LONGEST_CHAIN as LONGEST_CHAIN
from worldkeep._core import MOST_SLOTS as MOST_SLOTS
from worldkeep._core import WIDEST_BODY as WIDEST_BODY
from worldkeep._core import WORLD_REACH as WORLD_REACH


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The bounds that can be set. A client heeds those named `client_`, and a server the rest."""

    connections_per_address: int = 256  # players, and as many again who are not yet admitted
    guesses_per_minute: int = 10  # from one address, at the password and at the admin secret
    joins_per_second: int = 240  # of the game's time, spread over its ticks; the rest wait
    commands_per_tick: int = 64  # of one client; the rest wait
    command_bytes_per_tick: int = 8192  # of one client, with results; more makes the next wait
    entities: int = 10_000_000  # loaded on one map, past which the game cannot spawn
    client_megabytes: int = 1024  # that a server may make a client hold, by an estimate
    client_seconds: int = 10  # of processor time that a server may cost one update

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not int or not 1 <= value <= 1_000_000_000:
                raise ValueError(
                    f"{field.name} must be a whole number from 1 to a billion, not {value!r:.80}."
                )


def checked_limits(limits: Limits | None) -> Limits:
    if not isinstance(limits, Limits | None):
        raise TypeError(f"limits is a wk.Limits, not {limits!r:.80}.")
    return limits or Limits()


# ---- Games, messages and queues ----

LONGEST_NAME = 64  # characters, of a player or of anything that a game declares
LONGEST_REASON = 500  # characters, of a kick or a ban
LONGEST_PEER_TEXT = 1000  # characters, of a refusal or a reason that crosses the wire
LARGEST_VALUE = 1 << 20  # bytes: one field, event or command result
DEEPEST_TYPE = 16  # tuples and mappings inside each other

LARGEST_CLIENT_MESSAGE = 1 << 16
LARGEST_HELLO = 1 << 19  # with its join options, which may hold a profile
DEEPEST_OPTIONS = 256  # lists and objects inside each other; a profile has two for each holder
LARGEST_PROFILE_FILE = 1 << 23  # indentation and UTF-16 take room that the wire does not
MOST_PROFILE_ENTITIES = 2000  # that a client brings
LARGEST_SERVER_MESSAGE = 1 << 26
MOST_LISTED = 1 << 20  # rows of one list in a message about the ground, or in a recording
MOST_QUEUED_BYTES = 1 << 24  # sent to one client and not yet confirmed
MOST_GUESSING_ADDRESSES = 1 << 16  # that are remembered; the oldest give way
MOST_WAITING_CALLS = 1024  # of one client
MOST_WAITING_CALL_BYTES = 1 << 18  # of their arguments
MOST_SMALL_TALK = 2048  # a client's other messages in a second: pings, and about loading
MOST_WAITING_QUERIES = 16  # of one admin; the rest wait in the client
LARGEST_ANSWER = 1 << 18  # bytes, to an admin's query
MOST_ANSWER_ROWS = 200  # of each list
LONGEST_ANSWER_VALUE = 400  # characters
MOST_SURVEYED_CELLS = 1024
MOST_SURVEYED_MEMBERS = 1000
MOST_QUERIES_PER_TICK = 4  # of one admin; the rest wait
MOST_REPORTS_PER_TICK = 64  # datagrams from one client; the rest are dropped
MOST_UNTAKEN_EVENTS = 100_000  # on a client
LARGEST_RECORDED_BLOCK = 1 << 27  # bytes, inflated

MOST_LOOK_PIXELS = 4096 * 4096
LARGEST_CELL = 256  # metres
WIDEST_VIEW = 32  # cells from a player or another source to the edge of what it loads
LARGEST_LEVEL = 4096  # metres
MOST_TILE_KINDS = 65_535
DEEPEST_KEPT_INSTANCE = 8  # instances inside each other
DEEPEST_INSTANCE = 32
LONGEST_KEPT_ORIGIN = 1024  # characters
MOST_KEPT_LEVELS = 1024  # run-time ones, of one map
MOST_KEPT_LAYERS = 1024  # of one map
LONGEST_SLOT_NAME = 256  # characters
LONGEST_WAIT_FOR_DATABASE = 30.0  # seconds, where a server cannot go on or close without it
TICKET_LIFE = 30  # seconds, in which a client must reach the map that a cluster sends it to

# ---- A level file, and all that it names ----

LARGEST_FILE = 1 << 28  # bytes
MOST_TILES = 1 << 24  # over all layers, empty ones included; and again in the flattened ground
MOST_TILESETS = 1 << 12  # of one map or project
MOST_OBJECTS = 1_000_000
MOST_LEVELS = 1 << 14
MOST_COPIED_BYTES = 1 << 27  # of objects that inherit, and of files that are read again
LONGEST_LABEL = 1024  # characters, of a name, a type or a path in it
DEEPEST_NESTING = 100  # of groups, properties or templates
FARTHEST = 1 << 24  # pixels or tiles, in any coordinate or size

# ---- The QUIC transport. Times are in seconds. ----

# Fits every path that QUIC may use, so the path is never probed.
PACKET_BYTES = 1200
MAX_DATAGRAM_BYTES = 1024
# A close reason must fit one packet.
MAX_REASON_BYTES = 900
SOCKET_BUFFER_BYTES = 8 << 20
# If the system grants less, `Server.run` empties the socket between ticks too, this often.
ROOMY_BUFFER_BYTES = 4 << 20
COLLECT_EVERY = 0.003
# How far a peer's stream may run ahead of what we have read.
STREAM_WINDOW_BYTES = 2 << 20
# A peer that falls further behind than this is dropped.
MAX_STREAM_BACKLOG_BYTES = 64 << 20
# For each link and direction, between two flushes or two receives. The oldest give way.
MAX_QUEUED_DATAGRAMS = 512

# The rest wait in the socket.
MAX_PACKETS_PER_RECEIVE = 8192
# The latest senders for which a server on every address remembers the one that they dialled.
MOST_RETURN_PATHS = 1 << 16
# Waiting or in progress. Further clients are ignored, and try again by themselves.
# The last in line must get its turn within REDIAL_TIMEOUT.
MAX_HANDSHAKES = 512
# With so many, a client on another machine must first prove its address, which then has a share.
HANDSHAKES_BEFORE_RETRY = 128
MAX_PROVEN_HANDSHAKES_PER_ADDRESS = 32
MAX_PACKETS_PER_WAITING_HANDSHAKE = 8

HANDSHAKE_TIMEOUT = 10.0
# After this, a client with nothing to repeat prods the server.
HANDSHAKE_SILENCE = 0.3
# QUIC repeats a handshake ever more slowly, so a client that redials starts a new one instead.
REDIAL_TIMEOUT = 3.0
# A last resort: the protocol above has a heartbeat and a shorter timeout.
IDLE_TIMEOUT = 60.0
LINGER = 1.0
# RFC 9001, 6.6 lets one key protect 2**23 packets. qh3 neither counts them nor changes it.
KEY_LIFETIME = 600.0
# How long a client's ACK waits for a report to share a packet with. qh3 promises peers 25 ms.
ACK_HOLD = 0.02
# How long datagrams may keep the congestion window full before they make way for the stream.
MAX_FULL_WINDOW = 0.1
