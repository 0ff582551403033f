import logging
import random
from unittest.mock import Mock

import pytest
from net.test_quic_rig import Relay, Rig, is_empty, loopback_socket

from worldkeep import limits


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.mark.parametrize("closer", ["client", "server"])
def test_a_close_delivers_the_stream_and_then_the_reason(rig, closer, caplog, monkeypatch):
    monkeypatch.setattr(limits, "LINGER", 1000.0)
    listener = rig.listen()
    client, server = rig.join(listener.address)
    near, far = (client, server) if closer == "client" else (server, client)
    near.calls.clear()
    near.link.send_stream(bytes(100_000))
    near.link.close("Adiós.")
    near.link.send_stream(b"ignored")
    near.link.close("Also ignored.")
    far.link.send_stream(b"unheard")
    rig.until(lambda: far.lost and is_empty(listener))
    assert (far.stream, far.lost) == (bytes(100_000), "Adiós.")
    assert not near.calls
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_lost_last_bytes_are_sent_again(rig, monkeypatch):
    monkeypatch.setattr(limits, "LINGER", 1000.0)
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)
    relay.loss = 1.0
    server.link.send_stream(b"last words")
    server.link.close("Kicked.")
    rig.step()
    relay.loss = 0.0
    rig.until(lambda: client.lost)
    assert (client.stream, client.lost) == (b"last words", "Kicked.")


def test_a_close_does_not_wait_for_ever(rig):
    listener = rig.listen()
    relay = rig.add(Relay(listener.address))
    _, server = rig.join(relay.address)
    relay.loss = 1.0
    server.link.send_stream(b"never acknowledged")
    server.link.close("Kicked.")
    rig.until(lambda: is_empty(listener))


def test_closing_the_transport_tells_every_peer(rig):
    listener = rig.listen()
    (stayer, server), (kicked, kicker) = rig.join(listener.address), rig.join(listener.address)
    server.link.send_stream(b"last words")
    kicker.link.close("Kicked.")
    listener.close("Shutting down.")
    assert is_empty(listener)
    assert listener.fileno() == -1
    rig.until(lambda: stayer.lost and kicked.lost)
    assert (stayer.stream, stayer.lost) == (b"last words", "Shutting down.")
    assert kicked.lost == "Kicked."
    assert not server.calls


@pytest.mark.parametrize(
    ("sent", "heard"),
    [
        ("a\x1b[2J\x00\x9b\u202eb\nc", "a[2Jb c"),
        ("€" * 5000, "€" * (limits.MAX_REASON_BYTES // 3)),
        ("", "The other end closed the connection."),
    ],
    ids=["control characters", "long", "empty"],
)
def test_a_reason_is_made_fit_to_show(rig, sent, heard):
    client, server = rig.join(rig.listen().address)
    client.transport.close(sent)
    rig.until(lambda: server.lost)
    assert server.lost == heard


def test_an_acceptor_may_turn_a_client_away(rig):
    def accept(link):
        link.close("Full.")
        return rig.accept(link)

    client = rig.dial(rig.listen(accept=accept).address)
    rig.until(lambda: client.lost)
    assert client.lost == "Full."
    assert not rig.accepted[0].calls


def test_a_receiver_may_close_the_transport(rig):
    listener = rig.listen()
    client, server = rig.join(listener.address)
    server.stream_received = lambda data: listener.close("Asked to.")
    client.link.send_stream(b"stop")
    client.link.send_datagram(b"unheard")
    rig.until(lambda: client.lost)
    assert not server.calls


def test_a_silent_peer_times_out(rig, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_TIMEOUT", 1.0)
    listener = rig.listen()
    _, server = rig.join(listener.address)
    rig.until(lambda: is_empty(listener))
    assert "silent" in server.lost


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        (lambda quic: quic.send_stream_data(4, b"x"), "stream 4"),
        (lambda quic: quic.send_stream_data(2, b"x"), "stream 2"),
        (lambda quic: quic.send_stream_data(0, b"", end_stream=True), "finished"),
        (lambda quic: quic.reset_stream(0, 1), "reset"),
        (lambda quic: quic.stop_stream(0, 1), "reset"),
    ],
)
def test_misusing_streams_ends_that_link(rig, misdeed, reason):
    client, server = rig.join(rig.listen().address)
    misdeed(client.link.connection)
    client.link.send_datagram(b"causes a flush")
    rig.until(lambda: client.lost and server.lost)
    assert reason in server.lost


def test_the_streams_backlog_is_bounded(rig, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STREAM_BACKLOG_BYTES", 1000)
    client, server = rig.join(rig.listen().address)
    server.link.send_stream(bytes(1001))
    rig.until(lambda: client.lost and server.lost)
    assert "faster than" in server.lost


def test_garbage_harms_nobody(rig):
    listener = rig.listen()
    client, server = rig.join(listener.address)
    rng = random.Random(1)
    known_id = server.link.connection.host_cid
    initial = b"\xc0\0\0\0\1\x08"
    starts = [b"", b"\x40" + known_id, initial, initial + known_id, b"\x80\0\0\0\0\xff"]
    with loopback_socket() as stranger:
        for size in [0, 1, 5, 9, 30, 1200, 1400, 9000] * 10:
            for start in starts:
                stranger.sendto(start + rng.randbytes(size), ("127.0.0.1", listener.address.port))
            rig.step()
    client.link.send_stream(b"still here")
    rig.until(lambda: server.stream == b"still here" and not listener._waiting)
    assert len(listener._links) == 1


class PanicException(BaseException):
    """As raised by qh3's Rust core."""


WINDOW = {"congestion_window": 12_000, "bytes_in_flight": 0}


@pytest.mark.parametrize("error", [RuntimeError, PanicException])
@pytest.mark.parametrize("method", ["receive_datagram", "next_event", "poll_transmit"])
def test_an_exception_in_qh3_ends_only_that_link(rig, method, error, caplog):
    def fail(*_):
        raise error("broken")

    listener = rig.listen()
    unlucky, broken = rig.join(listener.address)
    client, server = rig.join(listener.address)
    broken.link._open_core = Mock(wraps=broken.link._open_core, **{method: fail}, **WINDOW)
    unlucky.link.send_stream(b"x")
    rig.until(lambda: broken.lost and len(listener._links) == 1)
    assert "broken" in broken.lost
    assert "broken" in caplog.text
    client.link.send_stream(b"fine")
    rig.until(lambda: server.stream == b"fine")


def test_a_receivers_exception_propagates_and_loses_nothing_else(rig):
    listener = rig.listen()
    (first, faulty), (second, other) = rig.join(listener.address), rig.join(listener.address)
    faulty.stream_received = lambda data: 1 / 0
    first.link.send_stream(b"boom")
    first.link.send_datagram(b"after")
    second.link.send_stream(b"other")
    with pytest.raises(ZeroDivisionError):
        rig.until(lambda: False)
    rig.until(lambda: faulty.datagrams == [b"after"] and other.stream == b"other")


def test_an_acceptors_exception_propagates_and_closes_the_link(rig):
    listener = rig.listen(accept=lambda link: 1 / 0)
    client = rig.dial(listener.address)
    with pytest.raises(ZeroDivisionError):
        rig.until(lambda: False)
    rig.until(lambda: client.lost and is_empty(listener))
    assert "failed to accept" in client.lost
