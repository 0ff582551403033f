"""How many packets and system calls things take."""

import errno
import random
import select
import socket
import sys
import time
from types import SimpleNamespace

import pytest
from net.test_quic_rig import HANG, Rig, loopback_socket

from worldkeep import _core, limits
from worldkeep.net.keyring import Keyring
from worldkeep.net.quic import connector, endpoint, udp, wait_until
from worldkeep.net.quic.connection import Connection, client_configuration, server_configuration
from worldkeep.net.quic.link import QuicLink, State
from worldkeep.net.quic.udp import UdpSocket

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux batches")


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture(params=[pytest.param(True, marks=linux_only), False], ids=["batched", "portable"])
def batches(request, monkeypatch):
    monkeypatch.setattr(udp, "BATCHES", request.param)


class Pair:
    """A quiet link, on a clock that only the test moves."""

    def __init__(self, rig, monkeypatch):
        self.listener = rig.listen()
        self.client, self.server = rig.join(self.listener.address)
        self.now = time.monotonic()
        for module in (connector, endpoint):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.now))
        for _ in range(10):
            self.now += 0.01
            self.down()
            self.up()

    def down(self):
        return self._move(self.listener, self.client.transport)

    def up(self):
        return self._move(self.client.transport, self.listener)

    def _move(self, sender, receiver):
        """Returns how many packets it took."""
        sent, received = sender._socket.sent, receiver._socket.received
        before, deadline = (sent.packets, received.packets), time.monotonic() + HANG
        self.now += 0.0001
        sender.flush()
        self.now += 0.002
        while received.packets - before[1] < sent.packets - before[0]:
            assert time.monotonic() < deadline
            receiver.receive()
        return sent.packets - before[0]


@pytest.fixture
def pair(rig, monkeypatch, batches):
    return Pair(rig, monkeypatch)


def test_a_ticks_frame_datagram_and_ack_share_one_packet_each_way(pair):
    for _ in range(20):
        pair.server.link.send_stream(b"frame" * 60)
        pair.server.link.send_datagram(b"update" * 100)
        assert pair.down() == 1
        assert pair.client.link.connection.core.bytes_in_flight == 0
        for _ in range(2):  # frames that the client draws before its next input
            pair.now += 0.005
            assert pair.up() == 0
        pair.client.link.send_stream(b"call")
        pair.client.link.send_datagram(b"report")
        assert pair.up() == 1
        assert pair.server.link.connection.core.bytes_in_flight == 0
    assert (pair.client.stream, pair.server.stream) == (b"frame" * 1200, b"call" * 20)
    assert len(pair.client.datagrams) == len(pair.server.datagrams) == 20


def test_an_ack_that_finds_no_report_goes_alone_and_then_nothing_is_sent(pair):
    pair.server.link.send_datagram(b"update")
    assert (pair.down(), pair.up()) == (1, 0)
    pair.now += limits.ACK_HOLD
    assert pair.up() == 1
    for _ in range(60):
        pair.now += 1 / 30
        assert (pair.down(), pair.up()) == (0, 0)


def test_a_second_packet_is_acknowledged_at_once(pair):
    for _ in range(2):
        pair.server.link.send_datagram(bytes(1000))
    assert (pair.down(), pair.up()) == (2, 1)


def test_a_lost_frame_is_sent_again_while_datagrams_flow(pair):
    pair.server.link.send_stream(b"frame")
    pair.listener.flush()
    assert select.select([pair.client.transport], [], [], HANG)[0]
    assert len(pair.client.transport._socket.read()) == 1  # and so it is lost
    for _ in range(3):
        pair.now += 1 / 30
        pair.client.link.send_datagram(b"report")
        pair.up()
        pair.server.link.send_datagram(b"update")
        pair.down()
    assert pair.client.stream == b"frame"


def bound(host):
    try:
        end = UdpSocket((host, 0))
        return end, end.bind((host, 0))
    except OSError as error:
        pytest.skip(f"this machine has no {host}: {error}")


def read_all(end, count):
    packets = []
    while len(packets) < count:
        assert select.select([end], [], [], HANG)[0]
        packets += end.read()
    return packets


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_packets_keep_their_order_and_sender_and_one_failure_loses_no_other(batches, host):
    (one, first), (other, second) = bound(host), bound(host)
    packets = [bytes([size]) * size for size in range(150)]
    one.queue += [(packet, second) for packet in packets]
    one.queue.insert(70, (bytes(70_000), second))
    one.send_queue()
    assert read_all(other, 150) == [(packet, first) for packet in packets]
    assert (other.received.packets, other.received.size) == (150, sum(range(150)))
    one.close()
    other.close()


def test_a_read_is_bounded_and_the_rest_waits(batches, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PACKETS_PER_RECEIVE", 70)
    end, address = bound("127.0.0.1")
    end.queue += [(b"%d" % number, address) for number in range(100)]
    end.send_queue()
    end.collect()
    first = end.read()
    assert len(first) <= 70
    packets = first + read_all(end, 100 - len(first))
    assert [int(packet) for packet, _ in packets] == list(range(100))
    end.close()


def test_a_small_socket_buffer_is_emptied_between_ticks(rig, monkeypatch):
    monkeypatch.setattr(limits, "SOCKET_BUFFER_BYTES", 256 << 10)
    listener, sent = rig.listen(), 0
    assert listener.is_cramped
    with loopback_socket() as sender:
        while sent < 2000:  # several times what it holds
            for _ in range(50):
                sender.sendto(bytes(1000), ("127.0.0.1", listener.address.port))
            sent += 50
            while select.select([listener], [], [], 0)[0]:
                wait_until(time.monotonic() + 2 * limits.COLLECT_EVERY, [listener])
    rig.until(lambda: listener.traffic()["packets_up"] == sent)


@linux_only
@pytest.mark.parametrize(
    "entry",
    [
        None,
        (b"x",),
        ("text", ("127.0.0.1", 9)),
        (b"x", "127.0.0.1"),
        (b"x", (None, 9)),
        (b"x", ("localhost", 9)),
        (b"x", ("127.0.0.1", -1)),
        (b"x", ("127.0.0.1", 65536)),
        (b"x", ("127.0.0.1", 9, 0, 0)),
    ],
)
def test_the_core_refuses_what_is_no_packet(entry):
    with pytest.raises((TypeError, ValueError, OverflowError)):
        _core.send_packets(-1, [entry], False, None)


@linux_only
def test_a_closed_socket_gives_errors_and_no_endless_loop():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as closed:
        pass
    assert _core.receive_packets(closed.fileno(), 3, [], None) == [errno.EBADF] * 3
    assert _core.send_packets(closed.fileno(), [(b"x", None)] * 2, True, None) == [errno.EBADF] * 2


def test_no_pattern_of_loss_in_the_first_second_ends_or_stalls_a_handshake(tmp_path):
    settings, place = server_configuration(Keyring(tmp_path).server_identity()), ("127.0.0.1", 9)
    for seed in range(200):
        rng, up, down = random.Random(seed), SimpleNamespace(queue=[]), SimpleNamespace(queue=[])
        dialling = Connection(configuration=client_configuration(None))
        dialling.connect(place, 0.0)
        first_id = dialling.original_destination_connection_id
        answering = Connection(configuration=settings, original_destination_connection_id=first_id)
        client, server = QuicLink(dialling, up, place, {}), QuicLink(answering, down, place, {})
        turn = rng.randrange(25)  # until which it waits behind other handshakes
        has_spoken = False
        for tick in range(300):
            for sender, wire, receiver in ((client, up, server), (server, down, client)):
                if sender is client or (answering.authenticated and tick >= turn):
                    sender.flush(tick / 30)
                for packet, *_ in wire.queue:
                    if tick > 30 or rng.random() > 0.5:
                        receiver.feed(packet, place, tick / 30)
                wire.queue.clear()
            if client.state is State.OPEN and not has_spoken:
                client.send_stream(b"hello")
                has_spoken = True
            if server.inbox.stream:
                break
        assert (seed, client.inbox.lost, server.inbox.lost) == (seed, None, None)
        assert (seed, server.inbox.stream) == (seed, [b"hello"])
