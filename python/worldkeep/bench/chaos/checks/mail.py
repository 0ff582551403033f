"""Numbered events and commands: each comes once and in order, unless a link breaks."""

from collections import defaultdict

import worldkeep as wk
from worldkeep.bench.chaos.invariants import Invariant, Violation


class Mail:
    def __init__(self) -> None:
        self._owed: defaultdict[str, set[int]] = defaultdict(set)  # by name
        self._addressed: dict[int, set[str]] = {}
        self._on_avatars: set[int] = set()
        self._last_heard: dict[wk.Client, int] = {}
        self._calls: list[tuple[int, wk.Reply[int]]] = []
        self._last_run: dict[int, int] = {}  # by caller
        self._run: set[int] = set()

    def post(self, number: int, allowed: set[str], owed: set[str], on_avatar: bool = False) -> None:
        self._addressed[number] = allowed
        if on_avatar:
            self._on_avatars.add(number)
        for name in owed:
            self._owed[name].add(number)

    def excuse(self, name: str) -> None:
        """Their connection has broken, and what was on its way need not arrive."""
        self._owed[name].clear()

    def excuse_avatar(self, name: str) -> None:
        """It leaves their view, and takes along what it has emitted in this tick."""
        self._owed[name] -= self._on_avatars

    def hear(self, client: wk.Client, number: int) -> None:
        if number <= (last := self._last_heard.get(client, 0)):
            raise Violation(Invariant.EVENTS, f"{client.name} got letter {number} after {last}")
        if client.name not in self._addressed[number]:
            raise Violation(Invariant.SIGHT, f"{client.name} got letter {number}, another's")
        self._last_heard[client] = number
        self._owed[client.name].discard(number)

    def call(self, number: int, reply: wk.Reply[int]) -> None:
        self._calls.append((number, reply))

    def run(self, caller: int, number: int) -> None:
        if number <= (last := self._last_run.get(caller, 0)):
            raise Violation(Invariant.EVENTS, f"call {number} ran after {last}")
        self._last_run[caller] = number
        self._run.add(number)

    def require_delivered(self) -> None:
        for name, owed in self._owed.items():
            if owed:
                raise Violation(Invariant.EVENTS, f"{name} never got the letters {sorted(owed)}")
        for number, reply in self._calls:
            if not reply.done():
                raise Violation(Invariant.EVENTS, f"call {number} has no reply")
            try:
                is_right = reply.result() == number and number in self._run
            except wk.Rejected:
                is_right = number not in self._run
            except wk.CommandFailed:
                is_right = number in self._run
            except wk.Disconnected:  # it has run once or not at all
                is_right = True
            if not is_right:
                raise Violation(Invariant.EVENTS, f"the reply to call {number} is untrue")
        self._calls.clear()
