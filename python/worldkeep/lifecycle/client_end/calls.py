"""A client's commands, from the call to its reply."""

from collections import deque
from typing import Any, cast

from worldkeep._core import BadData
from worldkeep.errors import CommandFailed, Disconnected, Rejected
from worldkeep.game.packing import Reader, Undeclared
from worldkeep.lifecycle.client_end.reply import Reply
from worldkeep.limits import LARGEST_CLIENT_MESSAGE, MOST_WAITING_CALL_BYTES, MOST_WAITING_CALLS
from worldkeep.net import messages
from worldkeep.net.link import Link
from worldkeep.net.text import printable
from worldkeep.world import notes
from worldkeep.world.mirror import Mirror
from worldkeep.world.notes import Note

ON_ANOTHER_MAP = "You had left that map by the time this arrived."


class Calls:
    def __init__(self) -> None:
        self.replies: dict[int, Reply[Any]] = {}  # those that are awaited
        self._last = 0
        self._unsent: deque[tuple[int, bytes]] = deque()
        self._sizes: dict[int, int] = {}  # of those that are sent and awaited
        self._sent_bytes = 0

    def add(self, map: Mirror, command: int, arguments: bytes) -> Reply[Any]:
        reply: Reply[Any] = Reply(map._catalog.commands[command])
        number = (self._last + 1) % 2**32
        call = messages.Call(number, map._visit, command, arguments, map._replica.seen())
        message = call.encode()
        if len(message) > LARGEST_CLIENT_MESSAGE:
            raise ValueError(
                f"This call to {reply._command.name} takes {len(message):,} bytes, and the limit "
                f"is {LARGEST_CLIENT_MESSAGE:,}. Send the data in several calls."
            )
        self._last = number
        self.replies[number] = reply
        self._unsent.append((number, message))
        return reply

    def send(self, link: Link) -> None:
        # The rest wait here, so that an eager script never overflows the server's queue.
        while self._unsent and len(self._sizes) < MOST_WAITING_CALLS:
            number, message = self._unsent[0]
            if self._sent_bytes + len(message) > MOST_WAITING_CALL_BYTES:
                break
            self._unsent.popleft()
            self._sizes[number] = len(message)
            self._sent_bytes += len(message)
            link.send_stream(message)

    def fail(self, reason: str) -> None:
        """None is sent again, since the server may have run it."""
        self._end_all(Disconnected, reason)

    def reject_all(self) -> None:
        """They were for a map that the player has left, and it has run none of them."""
        self._end_all(Rejected, ON_ANOTHER_MAP)

    def _end_all(self, kind: type[Exception], reason: str) -> None:
        for reply in self.replies.values():
            reply._finish(kind(reason))
        self.replies.clear()
        self._unsent.clear()
        self._sizes.clear()
        self._sent_bytes = 0

    def read_reply(self, note: Note, reader: Reader) -> None:
        number = reader.number(notes.NUMBER)
        if number not in self._sizes:
            raise BadData("a reply answers no call")
        reply = self.replies[number]
        if note is Note.RESULT:
            try:
                quota = cast(Mirror, reader.map)._quota
                reply._succeed(quota.unpack(reply._command.result, reader)[0])
            except Undeclared as error:
                failure = f"In the result of {reply._command.name}, {error}."
                reply._finish(CommandFailed(failure))
        elif note is Note.REJECTED:
            reply._finish(Rejected(printable(reader.rest().decode(errors="replace"))))
        else:
            failure = f"{reply._command.name} failed on the server, whose log says why."
            reply._finish(CommandFailed(failure))
        del self.replies[number]
        self._sent_bytes -= self._sizes.pop(number)
