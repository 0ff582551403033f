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
MOST_WAITING_ANSWERS = 1024  # messages about the ground from one client
