import errno
import select
import socket
import sys
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from net.test_quic_rig import HANG, Rig, is_empty, loopback_socket, require_ipv6

from worldkeep import limits
from worldkeep.net.address import Address
from worldkeep.net.quic.udp import UdpSocket


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def refusing_port():
    with loopback_socket() as holder:
        holder.connect(holder.getsockname())  # Keeps the port ours, yet refuses everybody else.
        yield holder.getsockname()[1]


def test_a_given_fingerprint_is_not_stored(rig):
    address = rig.listen().address
    client, _ = rig.join(address)
    assert client.secret == rig.keyring.secret_for(address.fingerprint)
    assert rig.keyring.pinned(address) is None


def test_a_given_fingerprint_outranks_a_pin(rig):
    address = rig.listen().address
    rig.keyring.pin(address, "00" * 32)
    rig.join(address)
    assert rig.keyring.pinned(address) == "00" * 32


def test_a_wrong_certificate_is_refused_before_anything_is_sent(rig):
    listener = rig.listen()
    client = rig.dial(replace(listener.address, fingerprint="00" * 32))
    rig.until(lambda: client.lost and is_empty(listener))
    assert listener.address.fingerprint in client.lost
    assert client.calls == ["lost"]
    assert not rig.accepted
    assert not rig.keyring.home.exists()


def test_the_first_certificate_is_pinned_and_another_refused(rig):
    first = rig.listen()
    address = replace(first.address, fingerprint=None)
    assert rig.join(address)[0].secret == rig.join(address)[0].secret
    assert rig.keyring.pinned(address) == first.address.fingerprint

    first.close("Moving out.")
    second = rig.listen(port=address.port, home="another server")
    client = rig.dial(address)
    rig.until(lambda: client.lost and is_empty(second))
    assert f"delete {rig.keyring.pin_path(address)}" in client.lost
    assert client.calls == ["lost"]
    assert len(rig.accepted) == 2

    rig.keyring.pin_path(address).unlink()
    rig.join(address)


def test_a_pin_made_during_the_handshake_counts(rig):
    address = replace(rig.listen().address, fingerprint=None)
    client = rig.dial(address)
    rig.keyring.pin(address, "00" * 32)
    rig.until(lambda: client.calls)
    assert client.calls == ["lost"]
    assert "delete" in client.lost


def test_a_server_with_the_certificate_but_not_its_key_is_refused(rig):
    listener = rig.listen()
    listener._configuration.private_key = rig.listen(home="other")._configuration.private_key
    client = rig.dial(listener.address)
    rig.until(lambda: client.calls)
    assert client.calls == ["lost"]


@pytest.mark.parametrize("damaged", ["pins/*.json", "client.json"])
def test_a_damaged_keyring_is_a_reason(rig, damaged):
    address = replace(rig.listen().address, fingerprint=None)
    rig.join(address)
    (path,) = rig.keyring.home.glob(damaged)
    path.write_text("?")
    client = rig.dial(address)
    rig.until(lambda: client.calls)
    assert f"{path} is damaged" in client.lost


def test_nobody_listening(rig, refusing_port):
    client = rig.dial(Address("127.0.0.1", refusing_port))
    rig.until(lambda: client.lost)
    assert f"Nobody is listening at 127.0.0.1:{refusing_port}" in client.lost


def test_no_answer(rig):
    with loopback_socket() as silent:
        client = rig.dial(Address(*silent.getsockname()), timeout=0.05)
        rig.until(lambda: client.lost)
    assert "No answer" in client.lost


def test_a_hosts_next_address_is_tried(rig, refusing_port, monkeypatch):
    address = rig.listen().address
    found = [(0, 0, 0, "", ("127.0.0.1", port)) for port in (refusing_port, address.port)]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    rig.join(address)


def test_an_unknown_host_raises(rig, monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(OSError, match="Cannot find the host 'nowhere'"):
        rig.dial(Address("nowhere", 1))


def test_a_port_in_use_raises(rig):
    with pytest.raises(OSError, match="the port is in use") as caught:
        rig.listen(port=rig.listen().address.port)
    assert caught.value.errno == errno.EADDRINUSE


def test_a_wildcard_listener_gives_a_loopback_address(rig):
    address = rig.listen("0.0.0.0").address
    assert address.host == "127.0.0.1"
    rig.join(address)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system chooses the address")
@pytest.mark.parametrize("wildcard", ["0.0.0.0", "::"])
def test_a_wildcard_listener_answers_each_client_from_the_address_that_it_dialled(rig, wildcard):
    if wildcard == "::":
        require_ipv6()
    address = rig.listen(wildcard).address
    pairs = [rig.join(replace(address, host=f"127.0.0.{last}")) for last in (2, 1, 3)]
    for _, server in pairs:
        server.link.send_stream(b"welcome")
    rig.until(lambda: all(client.stream == b"welcome" for client, _ in pairs))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system chooses the address")
def test_only_the_latest_senders_are_remembered_for_that(monkeypatch):
    monkeypatch.setattr(limits, "MOST_RETURN_PATHS", 2)
    with ExitStack() as stack:
        server = stack.enter_context(closing(UdpSocket(("0.0.0.0", 0))))
        port, heard = server.bind(("0.0.0.0", 0))[1], []
        senders = [stack.enter_context(loopback_socket()) for _ in range(5)]
        for count, sender in enumerate(senders):
            sender.settimeout(HANG)
            sender.sendto(b"?", ("127.0.0.2", port))
            select.select([server], [], [], HANG)
            heard += server.read()
            assert len(heard) == count + 1
        server.queue += heard
        server.send_queue()
        sources = [sender.recvfrom(1)[1][0] for sender in senders]
    assert sources == ["127.0.0.1"] * 2 + ["127.0.0.2"] * 3


def test_handshakes_are_bounded_and_abandoned_ones_expire(rig, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HANDSHAKES", 3)
    monkeypatch.setattr(limits, "HANDSHAKE_TIMEOUT", 0.5)
    listener = rig.listen(starts_per_second=60)
    with Rig(rig.folder) as stalled:
        for _ in range(6):
            stalled.dial(listener.address).transport.flush()
        rig.until(lambda: listener._links)
        assert (len(listener._links), len(listener._waiting)) == (2, 1)
        rig.until(lambda: is_empty(listener))
    assert not rig.accepted
    monkeypatch.undo()
    rig.join(listener.address)


def test_a_handshake_that_waits_its_turn_keeps_only_a_few_packets(rig):
    listener = rig.listen(starts_per_second=1)
    opening = b"\xc0\0\0\0\1\x08"  # of an Initial packet, whose connection id comes next
    with loopback_socket() as sender:
        for connection_id in (b"a" * 8, *[b"b" * 8] * 3 * limits.MAX_PACKETS_PER_WAITING_HANDSHAKE):
            packet = (opening + connection_id).ljust(limits.PACKET_BYTES, b"\0")
            sender.sendto(packet, (listener.address.host, listener.address.port))
        rig.until(lambda: listener._waiting)
    [packets] = listener._waiting.values()
    assert len(packets) == limits.MAX_PACKETS_PER_WAITING_HANDSHAKE
    rig.join(listener.address)


@pytest.mark.parametrize("is_sent_on", [False, True])
def test_a_redial_gives_up_sooner_than_a_first_dial(rig, monkeypatch, is_sent_on):
    monkeypatch.setattr(limits, "REDIAL_TIMEOUT", 0.2)
    with loopback_socket() as silent:
        port, fingerprint = silent.getsockname()[1], "0" * 64
        client = rig.dial(Address("127.0.0.1", port, fingerprint))
        first = client.transport
        rig.add(first.onward("", port, fingerprint) if is_sent_on else first.again())
        rig.until(lambda: client.lost)
    assert "within 0.2 seconds" in client.lost
