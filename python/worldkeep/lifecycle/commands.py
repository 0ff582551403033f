"""Runs the commands that clients call, and answers them."""

from typing import Any

from worldkeep._core import BadData
from worldkeep.errors import Rejected
from worldkeep.game.functions import Signature
from worldkeep.game.packing import Reader, Undeclared
from worldkeep.lifecycle.client_end.calls import ON_ANOTHER_MAP
from worldkeep.limits import LONGEST_PEER_TEXT, MOST_WAITING_CALL_BYTES
from worldkeep.net.messages import Call
from worldkeep.net.session import Session
from worldkeep.world.notes import NUMBER, Note
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player


def run_calls(session: Session, player: Player) -> None:
    """A tick's share of them, in order. Those that must wait for the match are held back."""
    map = player.map
    stage = (session.visit, map.phase, player._entered)
    if session.held_since != stage:
        session.held_since = stage
        session.calls.extendleft(reversed(session.held_calls))
        session.held_calls.clear()
    limits, now = map._realm.limits, map._realm.age
    if session.ending is not None:  # they get no further tick, so all runs now, within reason
        session.calls_due, most = now, len(session.calls)
        until = now + 2 * MOST_WAITING_CALL_BYTES / limits.command_bytes_per_tick
    else:
        session.calls_due, most = max(session.calls_due, now), limits.commands_per_tick
        until = now + 1
    for _ in range(most):
        if not session.calls or session.at_fault or session.calls_due >= until:
            break
        try:
            _run_call(session, player, session.calls.popleft())
        except BadData as error:
            session.drop(f"it sent bad data: {error}")
    if session.calls or session.held_calls:
        session.wake()


def _run_call(session: Session, player: Player, call: Call) -> None:
    """Raises BadData for a call that no honest client makes."""
    map = player.map
    if call.command >= len(map._catalog.commands):
        raise BadData("it called a command that does not exist")
    command = map._catalog.commands[call.command]
    is_open = map.phase is Phase.PLAYING or (command.before_match and player._entered)
    if call.visit == session.visit and not is_open:
        session.held_calls.append(call)
        return
    session.call_bytes -= len(call.arguments)
    session.calls_due += len(call.arguments) / map._realm.limits.command_bytes_per_tick
    map._run.begin_play()
    try:
        if call.visit != session.visit:
            raise Rejected(ON_ANOTHER_MAP)
        if command.feature is not None and command.feature not in map._features:
            raise Rejected(f"{command.name} is not available on this map now.")
        arguments = _read_arguments(player, command, call.arguments)
    except Rejected as rejection:
        note, body = _refusal(rejection)
    else:
        map._replicator.set_seen(session.key, call.seen)
        note, body = _invoke(player, command, arguments)
        if note is Note.RESULT:
            session.calls_due += len(body) / map._realm.limits.command_bytes_per_tick
    map._replicator.tell_note([session.key], note.pack(NUMBER.pack(call.number) + body), True)


def _read_arguments(player: Player, command: Signature, packed: bytes) -> list[Any]:
    map = player.map
    reader = Reader(packed, map)
    try:
        arguments = command.arguments.unpack(reader)
    except Undeclared as error:
        raise Rejected(f"In this call, {error}.") from None
    if not reader.all_finite:
        raise Rejected("A command's numbers must be finite.")
    if not all(map._replicator.holds(player._key_on(map), id) for id in reader.references):
        raise Rejected("That is gone, or not in your view.")
    return arguments


def _invoke(player: Player, command: Signature, arguments: list[Any]) -> tuple[Note, bytes]:
    realm = player.map._realm
    try:
        result = command.invoke(player, arguments)
        return Note.RESULT, command.result.pack(command.result.bind([result], {}))
    except Rejected as rejection:
        return _refusal(rejection)
    except Exception as error:
        error.add_note(f"In the command {command.name}, called by {player.name!r}.")
        realm.errors.append(error)
        return Note.FAILED, b""


def _refusal(rejection: Rejected) -> tuple[Note, bytes]:
    return Note.REJECTED, str(rejection)[:LONGEST_PEER_TEXT].encode(errors="replace")
