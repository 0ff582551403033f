"""Handshakes from several addresses, all of them on the loopback of a private namespace."""

import fcntl
import os
import socket
import struct
import time
from dataclasses import replace
from pathlib import Path

from net.test_quic_rig import HANG, Rig

import worldkeep as wk
from worldkeep import limits
from worldkeep.bench import namespace

from support import caps
from support.village import village

SET_ADDRESS, SET_MASK = 0x8916, 0x891C
ADA, EVE = "192.0.2.1", "192.0.2.2"  # whoever dials one of them also sends from it
HOME = Path(os.environ["WORLDKEEP_HOME"])


def add_addresses():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as any_socket:
        for number, host in enumerate((ADA, EVE)):
            for request, value in ((SET_ADDRESS, host), (SET_MASK, "255.255.255.255")):
                fields = (b"lo:%d" % number, socket.AF_INET, socket.inet_aton(value))
                fcntl.ioctl(any_socket, request, struct.pack("16sH2x4s16x", *fields))


def in_progress(listener):
    return len(listener._waiting) + len(listener._handshake_deadlines)


def knock(crowd, listener, host, count):
    """They send their first packets, and read nothing: so far they might be forged."""
    clients = []
    for _ in range(count):
        clients.append(crowd.dial(replace(listener.address, host=host)))
        clients[-1].transport.flush()
        listener.receive()
        listener.flush()
    return clients


def first_packets_that_are_never_followed_up_keep_nobody_out():
    with Rig(HOME) as rig, Rig(HOME) as crowd:
        listener = rig.listen("0.0.0.0")
        knock(crowd, listener, EVE, limits.MAX_HANDSHAKES + 20)
        assert in_progress(listener) == limits.HANDSHAKES_BEFORE_RETRY

        client, server = rig.join(replace(listener.address, host=ADA))
        assert server.link.address.startswith(ADA) and client.link.connection._retry_count == 1
        assert in_progress(listener) == limits.HANDSHAKES_BEFORE_RETRY

        knock(crowd, listener, "127.0.0.1", 5)
        assert in_progress(listener) == limits.HANDSHAKES_BEFORE_RETRY + 5


def an_address_that_proves_itself_gets_its_share():
    with Rig(HOME) as rig, Rig(HOME) as crowd:
        listener = rig.listen("0.0.0.0")
        knock(crowd, listener, EVE, limits.HANDSHAKES_BEFORE_RETRY)
        for client in knock(crowd, listener, EVE, 50):
            for side in (client.transport, listener):
                side.receive()
                side.flush()
        most = limits.HANDSHAKES_BEFORE_RETRY + limits.MAX_PROVEN_HANDSHAKES_PER_ADDRESS
        assert in_progress(listener) == most
        rig.join(replace(listener.address, host=ADA))


def a_token_is_good_for_one_address_and_a_short_time():
    with Rig(HOME) as rig, Rig(HOME) as crowd:
        listener = rig.listen("0.0.0.0")
        knock(crowd, listener, EVE, limits.HANDSHAKES_BEFORE_RETRY)
        (client,) = knock(crowd, listener, EVE, 1)
        client.transport.receive()
        client.transport.flush()
        ((origin, (packet, *_)),) = listener._route_packets().items()
        check, now = listener._retries.first_id, time.monotonic()

        assert check(origin, packet, now) is not None
        assert check((origin[0], (ADA, origin[1][1])), packet, now) is None
        assert check(origin, packet, now + limits.HANDSHAKE_TIMEOUT + 1) is None


def a_server_counts_the_connections_of_real_addresses():
    game = village()
    with wk.Server(game, limits=wk.Limits(connections_per_address=2)) as server:
        address, outcomes, clients = server.listen("0.0.0.0", 0), [], []
        for number, host in enumerate([EVE, EVE, EVE, ADA]):
            client = wk.Client(game, f"guest {number}", timeout=HANG)
            clients.append(client.connect(address.replace("127.0.0.1", host)))
            try:
                while not client.ready:
                    server.step()
                    for one in clients:
                        one.update(0.001)
            except wk.Rejected as error:
                clients.pop()
                assert "allows 2 connections" in str(error)
            outcomes.append(client.ready)
        assert outcomes == [True, True, False, True]


if __name__ == "__main__":
    namespace.enter()
    caps.impose()
    add_addresses()
    limits.HANDSHAKE_TIMEOUT = HANG  # or on a slow machine the first would expire meanwhile
    first_packets_that_are_never_followed_up_keep_nobody_out()
    an_address_that_proves_itself_gets_its_share()
    a_token_is_good_for_one_address_and_a_short_time()
    a_server_counts_the_connections_of_real_addresses()
