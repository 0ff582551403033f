"""Every bound of the QUIC transport. Times are in seconds."""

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
# QUIC repeats a handshake ever more slowly, so a client that redials starts a new one instead.
REDIAL_TIMEOUT = 3.0
# A last resort: the protocol above has a heartbeat and a shorter timeout.
IDLE_TIMEOUT = 60.0
LINGER = 1.0
# How long a client's ACK waits for a report to share a packet with. qh3 promises peers 25 ms.
ACK_HOLD = 0.02
# How long datagrams may keep the congestion window full before they make way for the stream.
MAX_FULL_WINDOW = 0.1
