import random
import select

import pytest
from net.test_quic_rig import HANG, Relay, Rig, is_empty, require_ipv6

from worldkeep import limits


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


def test_both_channels_work_in_both_directions(rig):
    client, server = rig.join(rig.listen().address)
    for end, name in ((client, b"c"), (server, b"s")):
        end.link.send_stream(name + b"1")
        end.link.send_stream(name + b"2")
        end.link.send_datagram(name * limits.MAX_DATAGRAM_BYTES)
    rig.until(lambda: client.datagrams and server.datagrams and client.stream and server.stream)
    assert (client.stream, client.datagrams) == (b"s1s2", [b"s" * 1024])
    assert (server.stream, server.datagrams) == (b"c1c2", [b"c" * 1024])
    assert server.link.address.startswith("127.0.0.1:")


def test_an_oversized_datagram_is_the_callers_mistake(rig):
    client, _ = rig.join(rig.listen().address)
    with pytest.raises(ValueError, match="1024 bytes, not 1025"):
        client.link.send_datagram(bytes(1025))


def test_the_stream_is_handed_over_before_earlier_datagrams(rig):
    listener = rig.listen()
    client, server = rig.join(listener.address)
    client.link.send_datagram(b"first")
    client.transport.flush()
    client.link.send_stream(b"second")
    client.transport.flush()
    assert select.select([listener], [], [], HANG)[0]
    rig.until(lambda: server.stream and server.datagrams)
    assert server.calls == ["stream", "datagram"]


def test_what_the_server_says_early_waits_for_the_clients_first_word(rig):
    client = rig.dial(rig.listen().address)
    rig.until(lambda: rig.accepted)
    rig.accepted[0].link.send_stream(b"early")
    rig.step()
    client.link.send_stream(b"hello")
    rig.until(lambda: client.stream == b"early")


def test_a_stream_longer_than_its_window_arrives_when_polled_at_30_hz(rig):
    client, server = rig.join(rig.listen().address)
    data = random.Random(1).randbytes(limits.STREAM_WINDOW_BYTES + 500_000)
    client.link.send_stream(data)
    server.link.send_stream(data)
    rig.until(lambda: len(client.stream) == len(server.stream) == len(data), pause=1 / 30)
    assert client.stream == server.stream == data


def test_many_clients_get_their_own_bytes_and_leave_nothing_behind(rig):
    listener = rig.listen()
    clients = [rig.dial(listener.address) for _ in range(100)]
    rig.until(lambda: all(client.link for client in clients))
    for number, client in enumerate(clients):
        client.link.send_stream(bytes([number]))
    rig.until(lambda: sum(len(server.stream) for server in rig.accepted) == 100)
    for server in rig.accepted:
        server.link.send_stream(bytes(server.stream))
    rig.until(lambda: all(client.stream for client in clients))
    assert [client.stream[0] for client in clients] == list(range(100))
    for client in clients:
        client.transport.close("Bye.")
    rig.until(lambda: is_empty(listener))
    assert [server.lost for server in rig.accepted] == ["Bye."] * 100


def test_datagrams_do_not_starve_the_stream_on_a_lossy_path(rig):
    relay = rig.add(Relay(rig.listen().address, loss=0.1, delay=0.01))
    client, server = rig.join(relay.address)
    data = random.Random(1).randbytes(30_000)
    server.link.send_stream(data)
    client.link.send_stream(data)

    def chatter():
        server.link.send_datagram(bytes(1000))
        client.link.send_datagram(bytes(50))

    rig.until(lambda: client.stream == server.stream == data, chatter)
    assert client.datagrams and server.datagrams


def test_datagrams_do_not_pile_up_while_the_path_is_down(rig, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FULL_WINDOW", 0.0)
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)
    relay.loss = 1.0
    server.link.send_stream(bytes(100_000))
    for _ in range(200):
        server.link.send_datagram(b"stale" * 200)
        rig.step()
    relay.loss = 0.0
    rig.until(lambda: b"fresh" in client.datagrams, lambda: server.link.send_datagram(b"fresh"))
    rig.until(lambda: len(client.stream) == 100_000)
    assert len(client.datagrams) < 20


def test_only_the_newest_datagrams_wait_for_a_flush(rig):
    client, server = rig.join(rig.listen().address)
    sent = [b"%d" % number for number in range(2 * limits.MAX_QUEUED_DATAGRAMS)]
    for datagram in sent:
        client.link.send_datagram(datagram)
    rig.until(lambda: sent[-1] in server.datagrams)
    assert server.datagrams == sent[-limits.MAX_QUEUED_DATAGRAMS :]


def test_a_link_survives_a_change_of_the_clients_port(rig):
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)

    def chatter():
        assert client.lost is None and server.lost is None
        server.link.send_datagram(bytes(1000))
        client.link.send_datagram(b"input")

    for changes in range(1, 4):
        relay.change_port()
        server.link.send_stream(bytes(5000))
        rig.until(lambda changes=changes: len(client.stream) == 5000 * changes, chatter)


def test_a_lost_challenge_to_a_new_address_is_repeated_though_the_server_keeps_sending(rig):
    listener = rig.listen()
    relay = rig.add(Relay(listener.address))
    client, server = rig.join(relay.address)

    def chatter():
        server.link.send_datagram(b"update")
        server.link.send_stream(b"frame")
        client.link.send_datagram(b"input")

    rig.until(lambda: len(client.datagrams) > 50, chatter)
    relay.change_port()
    relay.answers_to_drop = 1
    rig.until(lambda: not relay.answers_to_drop, chatter)
    heard, streamed, sent = len(client.datagrams), len(client.stream), listener.traffic()

    rig.until(lambda: len(client.datagrams) > heard and len(client.stream) > streamed, chatter)

    # Had it gone on sending to the old address, it would have filled its congestion window.
    assert listener.traffic()["bytes_down"] - sent["bytes_down"] < 4000


def test_ipv6(rig):
    require_ipv6()
    _, server = rig.join(rig.listen("::1").address)
    assert server.link.address.startswith("[::1]:")
