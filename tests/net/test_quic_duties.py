"""What QUIC's RFCs ask for, and qh3 leaves to us."""

import random
import select

import pytest
from net.test_quic_rig import Relay, Rig, empty, loopback_socket
from qh3.quic.connection import QuicConnection

from worldkeep import limits


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


def exchange(rig, client, server):
    """Until both channels have carried something new each way."""
    word = random.randbytes(8)

    def chatter():
        for end in (client, server):
            assert end.lost is None
            end.link.send_datagram(word)

    for end in (client, server):
        end.link.send_stream(word)
    rig.until(
        lambda: all(word in end.stream and word in end.datagrams for end in (client, server)),
        chatter,
    )


def test_a_client_may_go_back_and_forth_between_its_addresses(rig):
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)
    spare = loopback_socket()

    for _ in range(6):
        exchange(rig, client, server)
        empty(spare)
        spare = relay.swap_port(spare)
    exchange(rig, client, server)
    spare.close()


def test_the_address_that_it_left_is_soon_sent_nothing(rig):
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)
    spare = loopback_socket()
    for _ in range(2):
        exchange(rig, client, server)
        spare = relay.swap_port(spare)

    def is_spared():
        empty(spare)
        exchange(rig, client, server)
        return not select.select([spare], [], [], 0)[0]

    rig.until(is_spared)
    spare.close()


def test_a_late_packet_from_an_old_address_does_not_cut_a_quiet_client_off(rig):
    listener = rig.listen()
    relay = rig.add(Relay(listener.address))
    client, server = rig.join(relay.address)
    exchange(rig, client, server)
    with relay.swap_port(loopback_socket()) as old:
        exchange(rig, client, server)
        new = relay.swap_port(old)
        client.link.send_datagram(b"late")
        client.transport.flush()
        relay.receive()
        relay.flush()
        relay.swap_port(new)
    rig.until(lambda: b"late" in server.datagrams)

    server.link.send_stream(b"news")
    rig.until(lambda: client.stream.endswith(b"news"))


@pytest.mark.parametrize("loss", [0, 0.2])
def test_keys_are_changed_long_before_they_wear_out(rig, monkeypatch, loss):
    assert limits.KEY_LIFETIME * 10_000 < 2**23  # packets a second
    relay = rig.add(Relay(rig.listen().address))
    client, server = rig.join(relay.address)
    changes, change = [], QuicConnection.request_key_update
    monkeypatch.setattr(
        QuicConnection, "request_key_update", lambda self: changes.append(change(self))
    )
    relay.loss = loss

    for count in range(1, 5):
        for _ in range(3):  # qh3 refuses a change until the last is acknowledged.
            exchange(rig, client, server)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "KEY_LIFETIME", 0)
            client.transport.receive()
        assert len(changes) == count
    exchange(rig, client, server)
