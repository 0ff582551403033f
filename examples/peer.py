"""Peer to peer: anybody can host, and each player carries their apples along in NAME.json.

python peer.py NAME            # hosts, picks an apple, and stays until Ctrl+C
python peer.py NAME ADDRESS    # joins, picks an apple, and leaves
"""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from bot import apples_of, pick_an_apple
from orchard import game

import worldkeep as wk


def visit(client: wk.Client) -> Iterator[None]:
    while not client.playing:
        yield
    print("Apples brought:", apples_of(client), flush=True)
    yield from pick_an_apple(client)
    export = client.export_profile()  # a real game does this often, since a host may vanish
    while not export.done():
        yield
    export.result()
    print("Apples kept:", apples_of(client), flush=True)


def play(name: str, address: str, *servers: wk.Server) -> None:
    with wk.Client(game, name, profile=f"{name}.json").connect(address) as client:
        for _ in visit(client):
            for server in servers:
                server.update(1 / 30)
            client.update(1 / 30)
            client.take_events()
            time.sleep(1 / 30)


if len(sys.argv) > 2:
    play(sys.argv[1], sys.argv[2])
else:
    with suppress(KeyboardInterrupt), wk.Server(game) as host:  # it has no save
        print("Listening at", host.listen(port=0), flush=True)
        play(sys.argv[1], host.address, host)  # the host joins as anybody else does
        host.run()
