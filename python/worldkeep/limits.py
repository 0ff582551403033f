"""The bounds on what a game or a peer may ask for. docs/protocol.md lists them."""

LONGEST_NAME = 64  # characters, of a player or of anything that a game declares
LONGEST_REASON = 500  # characters, of a kick or a ban
LARGEST_VALUE = 1 << 20  # bytes: one field, event or command result
DEEPEST_TYPE = 16  # tuples and mappings inside each other

LARGEST_CLIENT_MESSAGE = 1 << 16
LARGEST_HELLO = 1 << 19  # with its join options, which may hold a profile
MOST_PROFILE_ENTITIES = 2000  # that a client brings
LARGEST_SERVER_MESSAGE = 1 << 26
MOST_QUEUED_BYTES = 1 << 24  # sent to one client and not yet confirmed
MOST_JOINS_PER_SECOND = 240  # of the game's time, spread over its ticks; the rest wait
MOST_WAITING_CALLS = 1024  # of one client
MOST_WAITING_QUERIES = 16  # of one admin; the rest wait in the client
LARGEST_ANSWER = 1 << 18  # bytes, to an admin's query
MOST_CALLS_PER_TICK = 64  # of one client; the rest wait
MOST_REPORTS_PER_TICK = 64  # datagrams from one client; the rest are dropped
MOST_UNTAKEN_EVENTS = 100_000  # on a client
LARGEST_RECORDED_BLOCK = 1 << 27  # bytes, inflated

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
MOST_WAITING_ANSWERS = 1024  # messages about the ground from one client

# ---- A level file, and all that it names ----

LARGEST_FILE = 1 << 28  # bytes
MOST_TILES = 1 << 24  # over all layers, empty ones included; and again in the flattened ground
MOST_TILESETS = 1 << 12  # of one map or project
MOST_OBJECTS = 1_000_000
MOST_LEVELS = 1 << 14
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
# Waiting or in progress. Further clients are ignored, and try again by themselves.
# The last in line must get its turn within REDIAL_TIMEOUT.
MAX_HANDSHAKES = 512
# Each costs about half a millisecond of a tick. The rest wait.
HANDSHAKE_STARTS_PER_SECOND = 240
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
