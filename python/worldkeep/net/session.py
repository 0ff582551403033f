"""The server's end of one connection. It checks and queues what arrives, for the tick to act on."""

from collections import deque
from collections.abc import Callable
from typing import Any

from worldkeep._core import BadData
from worldkeep.limits import (
    LARGEST_CLIENT_MESSAGE,
    LARGEST_HELLO,
    MOST_REPORTS_PER_TICK,
    MOST_SMALL_TALK,
    MOST_WAITING_CALL_BYTES,
    MOST_WAITING_CALLS,
    MOST_WAITING_QUERIES,
)
from worldkeep.net.link import Link, Outage
from worldkeep.net.messages import (
    Call,
    Cancel,
    Goodbye,
    Ground,
    Hello,
    Message,
    MessageReader,
    Ping,
    Prepare,
    Progress,
    Query,
    Ready,
    Redirect,
)
from worldkeep.world.streaming.subscription import Subscription


class Session:
    # A tick touches every one of them, and a dictionary each would cost trips to memory.
    __slots__ = (
        "_reader",
        "_ready_visit",
        "_reported",
        "_reporting",
        "_wake",
        "announced_visit",
        "answers",
        "at_fault",
        "call_bytes",
        "calls",
        "calls_due",
        "ending",
        "ground",
        "held_calls",
        "held_since",
        "hello",
        "identity",
        "is_admin",
        "is_seated",
        "key",
        "link",
        "may_resume",
        "messages_read",
        "name",
        "next_ground",
        "options",
        "outage",
        "passkey",
        "ping",
        "queries",
        "reports",
        "small_talk",
        "talking_since",
        "unanswered",
        "unsent",
        "visit",
        "was_refused",
    )

    def __init__(
        self, key: int, link: Link, wake: "Callable[[Session], None]", reporting: "list[Session]"
    ) -> None:
        """`wake` is called whenever there is something for the tick to do, except for `reports`.
        Those come from everybody in every tick, so with its first it only joins `reporting`."""
        self.key = key
        self.link = link
        self.hello: Hello | None = None
        self.calls: deque[Call] = deque()
        self.held_calls: list[Call] = []  # until the match starts
        self.call_bytes = 0  # of the arguments of both
        self.calls_due = 0.0  # the tick until which the bytes of those that ran take up its share
        self.held_since: object = None  # they are looked at again when this changes
        self.name = self.identity = ""  # set on admission
        self.is_admin = False  # set on admission too
        self.queries: deque[Query] = deque()  # those that are not begun
        self.unanswered = 0  # those, and the saves and loads that are under way
        self.ping: Ping | None = None  # only the latest is returned
        self.passkey: bytes | None = None  # a secret that opens any name; only a Sim sets one
        self.options: dict[str, Any] = {}
        self.visit = 0  # numbers the player's stays on maps
        self.announced_visit = 0
        self._ready_visit: int | None = None
        self._reported: tuple[object, float] = (None, 0.0)
        self.ground: Subscription | None = None  # of the map that they are on
        self.next_ground: Subscription | None = None
        self.answers: list[Ground] = []
        self.unsent: list[bytes] = []  # replies and events, while its player is between maps
        self.reports: list[bytes] = []
        self.ending: str | None = None  # why it is over
        self.outage: str | None = None  # why its link is gone, while its player waits for another
        self.may_resume = False
        self.is_seated = False  # whether the client is being sent the player's map
        self.at_fault = self.was_refused = False
        self.messages_read = 0
        self.small_talk = self.talking_since = 0  # messages that no queue bounds, and since when
        self._wake = wake
        self._reporting = reporting
        self._reader = MessageReader(LARGEST_HELLO)

    @property
    def is_mid_message(self) -> bool:
        return self._reader.is_mid_message

    @property
    def is_ready(self) -> bool:
        """Whether the client has loaded the map that was announced last."""
        return self._ready_visit == self.announced_visit

    def announce_visit(self) -> int:
        self.announced_visit = self.announced_visit % 0xFFFF + 1
        return self.announced_visit

    def expect(self, ground: Subscription | None) -> None:
        earlier, self.next_ground = self.next_ground, ground
        if earlier is not None:
            earlier.close()

    def read_answers(self) -> None:
        answers, self.answers = self.answers, []
        try:
            for answer in answers:
                for ground in (self.ground, self.next_ground):
                    if ground is not None and ground.visit == answer.visit:
                        ground.read(answer.operations)
        except BadData as error:
            self.drop(f"it sent bad data: {error}")

    def send(self, message: Prepare | Cancel | Ground | Ping | Query | Redirect) -> None:
        self.link.send_stream(message.encode())

    def report(self, progress: tuple[float, str], now: float) -> None:
        """It is repeated each second: a joiner has no map to get a heartbeat from yet."""
        last, at = self._reported
        if (self.announced_visit, progress) != last or now - at >= 1:
            self._reported = (self.announced_visit, progress), now
            self.link.send_stream(Progress(*progress).encode())

    def wake(self) -> None:
        self._wake(self)

    def stream_received(self, data: bytes) -> None:
        if self.ending is not None:
            return
        try:
            for message in self._reader.read(data):
                self._take(message)
        except BadData as error:
            self.drop(f"it sent bad data: {error}")
        self._wake(self)

    def datagram_received(self, data: bytes) -> None:
        if not self.reports:
            self._reporting.append(self)
        if len(self.reports) < MOST_REPORTS_PER_TICK:
            self.reports.append(data)

    def link_lost(self, reason: str) -> None:
        if isinstance(reason, Outage) and self.may_resume:
            self.lose(reason, at_fault=False)
        else:
            self._end(reason)

    def lose(self, reason: str, *, at_fault: bool = True) -> None:
        """Give the link up without a goodbye, so that the client may dial again."""
        if self.ending is not None or self.outage is not None:
            return
        self.link.close(Outage(f"The server ended the connection: {reason}."))
        if self.may_resume:
            self.outage = reason
            self._wake(self)
        else:
            self.at_fault = at_fault
            self._end(reason)

    def succeed(self, earlier: "Session") -> None:
        """Take over the player of a session whose link is lost."""
        earlier.expect(None)
        self.key, self.name, self.options = earlier.key, earlier.name, earlier.options
        self.visit, self.announced_visit = earlier.visit, earlier.announced_visit
        self.ground, self.may_resume = earlier.ground, True

    def drop(self, reason: str, *, at_fault: bool = True) -> None:
        if isinstance(reason, Outage):
            self.link.close(reason)
            self._end(reason)
        elif self.ending is None:
            self.at_fault = at_fault
            self._hang_up(Goodbye(reason, refused=False))

    def forget_calls(self) -> None:
        self.calls.clear()
        self.held_calls.clear()
        self.call_bytes = 0
        self.queries.clear()

    def refuse(self, reason: str) -> None:
        self.was_refused = True
        self._hang_up(Goodbye(reason, refused=True))

    def _take(self, message: Message) -> None:
        self.messages_read += 1
        if isinstance(message, Ready | Ground | Ping):
            self.small_talk += 1
            if self.small_talk > MOST_SMALL_TALK:
                raise BadData(f"more than {MOST_SMALL_TALK} small messages came in a second")
        if isinstance(message, Hello) and self.hello is None:
            self.hello = message
            self._reader.largest = LARGEST_CLIENT_MESSAGE
        elif isinstance(message, Ready) and self.hello is not None:
            self._ready_visit = message.visit
        elif isinstance(message, Ground) and self.hello is not None:
            self.answers.append(message)
        elif isinstance(message, Ping) and self.hello is not None:
            self.ping = message
        elif isinstance(message, Query) and self.hello is not None:
            if self.unanswered >= MOST_WAITING_QUERIES:
                raise BadData(f"more than {MOST_WAITING_QUERIES} queries are waiting")
            self.unanswered += 1
            self.queries.append(message)
        elif not isinstance(message, Call) or self.hello is None:
            raise BadData(f"a {type(message).__name__} message has no place here")
        elif len(self.calls) + len(self.held_calls) >= MOST_WAITING_CALLS:
            raise BadData(f"more than {MOST_WAITING_CALLS} commands are waiting")
        elif self.call_bytes + len(message.arguments) > MOST_WAITING_CALL_BYTES:
            raise BadData(f"more than {MOST_WAITING_CALL_BYTES:,} bytes of commands are waiting")
        else:
            self.call_bytes += len(message.arguments)
            self.calls.append(message)

    def _hang_up(self, goodbye: Goodbye) -> None:
        self.link.send_stream(goodbye.encode())
        self.link.close(goodbye.reason)
        self._end(goodbye.reason)

    def _end(self, reason: str) -> None:
        if self.ending is None:
            self.ending = reason
            self._wake(self)
