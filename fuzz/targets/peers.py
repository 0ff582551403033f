"""What a server and a client say to each other, up to the Python that acts on it."""

import json
from contextlib import suppress
from dataclasses import replace

import worldkeep as wk
from fuzz import inputs
from fuzz.game import ADMIN_SECRET, make_game
from fuzz.traffic import DATAGRAM, STREAM, ask
from worldkeep._core import BadData, decode_message, encode_declarations, encode_query, feed_links
from worldkeep.net import messages
from worldkeep.testing import Sim

from support.wires import Tap

_LARGEST = 1 << 20


class Messages:
    """The stream's FlatBuffers, in both directions, and the header of a QUIC packet."""

    def __init__(self, traffic, folder):
        self.seeds = [
            message.encode()
            for message in (
                *_messages_in(traffic.up),
                *_messages_in(traffic.down),
                messages.Cancel("why"),
                messages.Declarations("{}"),
                messages.Goodbye("why", refused=True),
                messages.Progress(0.5, "step"),
            )
            if not isinstance(message, messages.Frame)
        ]

    def run(self, data):
        feed_links([(data, ())], {}, 8, {}, 0.0)
        try:
            read = list(messages.MessageReader(_LARGEST).read(data))
        except BadData:
            return False
        for message in read:
            if not isinstance(message, messages.Frame):
                (again,) = messages.MessageReader(_LARGEST).read(message.encode())
                assert again.encode() == message.encode()
        return bool(read)


class ToClient:
    """All that a server sends. The first piece says whether the client has the game's code."""

    def __init__(self, traffic, folder):
        self._game = traffic.game
        self._calls = [one for one in _messages_in(traffic.up) if isinstance(one, messages.Call)]
        self.seeds = [
            inputs.join([start, *map(_unwrapped, down[:count])])
            for start, down in ((b"code", traffic.down), (b"", traffic.down_to_bob))
            for count in (12, 20, 32, len(down))
        ]

    def run(self, data):
        has_code, *pieces = inputs.split(data)
        client = wk.Client(self._game if has_code else None, "ada", admin_secret=ADMIN_SECRET)
        client._attach(_Nowhere)
        guest = client._guest
        guest.simulated, is_waiting = True, not has_code
        try:
            for piece in pieces:
                _deliver(_wrapped(piece), guest.stream_received, guest.datagram_received)
                client.update(0.05)
                if client.ready and not is_waiting:  # for the answers that ada was sent
                    is_waiting = True
                    ask(client.admin, 1)
                    for call in self._calls:
                        guest.calls.add(client.map, call.command, call.arguments)
        except (wk.Disconnected, wk.Rejected):
            return False
        if client.ready:
            client.display()
        return client.ready


class _Nowhere:
    """A connector and its link, which drop what they are given."""

    address = "nowhere"

    def __init__(self, dialer):
        dialer.link_opened(self, bytes(32))

    def drop(self, *_):
        pass

    send_stream = send_datagram = receive = flush = close = drop


class Joins:
    """The join options, and then all that the client sends. The server has to go on."""

    def __init__(self, traffic, folder):
        self._game = make_game()
        self._game.on(wk.PlayerJoining)(lambda event: json.dumps(event.options))
        self._hello = next(_messages_in(traffic.up))
        options = b'{"team": "red", "look": {"hat": [1, 2.5, null, true]}}'
        asked = [piece for piece in map(_unwrapped, traffic.up) if piece[:1] in b"CQ"]
        self.seeds = [options, inputs.join([options, *traffic.up[1:]])]
        self.seeds += [inputs.join([b"{}", one]) for one in asked]

    def run(self, data):
        options, *pieces = inputs.split(data, 80)
        with Sim(self._game, seed=1, admin_secret=ADMIN_SECRET) as sim:
            hello = replace(self._hello, options=options.decode(errors="replace"))
            client, tap = _join(sim, hello)
            if not client.ready:
                return False
            avatar = sim.server.player("ada").avatar
            avatar.equip(avatar.inventory.add(self._game.items["hat"]))
            avatar.inventory.add(self._game.items["bag"]).inventory.add(
                self._game.items["coin"], count=4
            )
            # The real client made none of these calls, and would hang up at the first answer.
            tap.down.stream.hold()
            for piece in pieces:
                _deliver(_wrapped(piece), tap.up.stream.inject, tap.up.datagrams.inject)
            sim.step(3)
            return sim._connections[client].session.ending is None


class Profiles:
    """A profile, which its first byte has come from the client or from the game's own service."""

    def __init__(self, traffic, folder):
        self._game, self._hello = make_game(), next(_messages_in(traffic.up))
        self._stored = None
        self._game.profile_loader(lambda name: self._stored)
        self._game.profile_saver(self._store)
        brought = b"\0" + json.dumps(traffic.profile).encode()
        self.run(brought)
        self.seeds = [brought, b"\1" + json.dumps(self._saved).encode()]

    def run(self, data):
        is_trusted = sum(data[:1]) % 2
        try:
            profile = json.loads(data[1:])
        except (ValueError, RecursionError):
            return False
        self._stored = profile if is_trusted else None
        options = json.dumps({} if is_trusted else {"profile": profile})
        with Sim(self._game, seed=1, admin_secret=ADMIN_SECRET) as sim:
            client = _join(sim, replace(self._hello, options=options))[0]
            if isinstance(client.error, wk.Rejected):
                return False
            export = client.export_profile()
            sim.settle()
            sim.assert_converged()
            with suppress(wk.Rejected):  # a service may give more than a client could bring back
                json.dumps(export.result(), allow_nan=False)
            return True

    def _store(self, name, profile):
        self._saved = json.loads(json.dumps(profile, allow_nan=False))


def _join(sim, hello):
    """A real client, whose first message is replaced."""
    client = sim.connect(wk.Client(sim.server.game, "ada"), wait=False)
    tap, secret = Tap(sim, client), sim._connections[client].session.passkey
    first = [replace(hello, secret=secret).encode()]
    tap.up.stream.rewrite = lambda data: first.pop() if first else data
    sim.run_until(lambda: client.playing or client.error)
    return client, tap


def _deliver(piece, to_stream, to_datagrams):
    (to_datagrams if piece.startswith(DATAGRAM) else to_stream)(piece[1:])


def _messages_in(pieces):
    stream = b"".join(piece[1:] for piece in pieces if piece.startswith(STREAM))
    return messages.MessageReader(_LARGEST).read(stream)


def _unwrapped(piece):
    """JSON and arguments without their FlatBuffer, so that a mutation may change their length."""
    try:
        kind, *values = decode_message(piece[1:])
    except BadData:  # a frame or a datagram
        return piece
    if kind == "Declarations":
        return b"J" + values[0].encode()
    if kind == "Query":
        return b"Q" + bytes([values[0]]) + values[1].encode()
    return b"C" + bytes([values[2]]) + values[3] if kind == "Call" else piece


def _wrapped(piece):
    number, rest = sum(piece[1:2]), piece[2:]
    match piece[:1]:
        case b"J":
            return STREAM + encode_declarations(piece[1:])
        case b"Q":
            return STREAM + encode_query(number, rest)
        case b"C":
            return STREAM + messages.Call(1, 1, number, rest).encode()
    return piece
