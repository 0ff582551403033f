"""The server's connections: who is knocking, and what each has sent."""

import logging
from collections import defaultdict

from worldkeep.errors import Rejected, SaveError
from worldkeep.lifecycle.absences import Absences
from worldkeep.lifecycle.admission import Admission
from worldkeep.lifecycle.commands import run_calls
from worldkeep.lifecycle.dismissals import Dismissals
from worldkeep.lifecycle.doorman import Headcount
from worldkeep.lifecycle.migrations import Migrations
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profile import Profile
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.travels import Travels
from worldkeep.lifecycle.turnstile import Turnstile
from worldkeep.lifecycle.waiting import Job
from worldkeep.net.link import Link
from worldkeep.net.messages import Hello
from worldkeep.net.session import Session
from worldkeep.store import StoreAway
from worldkeep.world.map import Map
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")
Packets = tuple[list[int], list[bytes]]  # session keys, and a payload for each
_SILENCES = ("it stopped answering", "it stopped reading")
_ELSEWHERE = "this name has logged in again elsewhere"


class Lobby:
    def __init__(
        self,
        realm: Realm,
        admission: Admission,
        profiles: Profiles,
        presence: Presence,
        travels: Travels,
        migrations: Migrations,
        absences: Absences,
    ) -> None:
        self.players = presence.players  # by key, as are the rest
        self._realm = realm
        self._admission = admission
        self.bans = self._admission.bans
        self.asking: dict[Session, None] = {}  # those that have queries for the admin desk
        self._profiles = profiles
        self._presence = presence
        self._travels = travels
        self._migrations = migrations
        self._absences = absences
        self._dismissals = Dismissals(realm)
        self._sessions = travels.sessions
        self._admitted: dict[str, Session] = {}  # by name
        self._fetching: dict[int, Job[Profile | None]] = {}
        self._awake: dict[Session, None] = {}
        self._reporting: list[Session] = []
        self._turnstile = Turnstile(realm)
        # Counted apart, so that those of a full address can still reconnect.
        self._knocking = Headcount(realm.limits.connections_per_address)
        self._inside = Headcount(realm.limits.connections_per_address)
        # Those that owe us the rest of a message: the tick by which, and which message it is.
        self._deadlines: dict[int, tuple[int, int]] = {}
        self._last_key = 0

    def accept(self, link: Link) -> Session:
        self._last_key += 1
        session = Session(self._last_key, link, self._wake, self._reporting)
        self._sessions[session.key] = session
        self._wake(session)
        try:
            self._knocking.require_room(session)
        except Rejected as rejection:
            session.lose(str(rejection).removesuffix("."), at_fault=False)
        else:
            self._knocking.add(session)
        return session

    @property
    def is_fetching(self) -> bool:
        return bool(self._fetching)

    def find(self, name: str) -> Player | None:
        session = self._admitted.get(name)
        return self.players.get(session.key) if session else None

    def attend(self) -> dict[Map, Packets]:
        """Act on what has arrived. Returns the datagrams for each map."""
        for key, (deadline, _) in list(self._deadlines.items()):
            if self._realm.age > deadline:
                self._sessions[key].lose("it did not finish a message in time")
        awake, self._awake = self._awake, {}
        for session in awake:
            if self._sessions.get(session.key) is not session:
                continue
            if not session.name and session.hello and session.ending is None:
                if self._turnstile.lets_through():
                    self._admit(session, session.hello)
                else:
                    session.report((0.0, "queue"), self._realm.uptime)
                    self._wake(session)
            key = session.key  # it may have taken an earlier one's
            if key in self._fetching:
                self._fetch(session)
            if session.ping and session.name:
                session.send(session.ping)
                session.ping = None
            if session.queries and session.name:
                self.asking[session] = None
            if session.answers:
                session.read_answers()
            if (session.calls or session.held_calls) and (player := self.players.get(key)):
                run_calls(session, player)
            if session.ending is not None:
                self._finish(session)
            elif session.outage is not None:
                self._deadlines.pop(key, None)
                self._absences.begin(session)
            else:
                self._watch_stream(session)
        return self._take_reports()

    def send(self, frames: Packets, datagrams: Packets) -> None:
        sessions = self._sessions
        for key, frame in zip(*frames, strict=True):
            sessions[key].link.send_stream(frame)
        for key, datagram in zip(*datagrams, strict=True):
            sessions[key].link.send_datagram(datagram)

    def drop(self, key: int, reason: str) -> None:
        """For a fault that the core has found."""
        if key in self._sessions and reason in _SILENCES:
            self._sessions[key].lose(reason)
        elif key in self._sessions:
            self._sessions[key].drop(reason)

    def dismiss(self, name: str, reason: str) -> bool:
        """Send somebody away for good. Returns whether they were here."""
        session = self._admitted.get(name)
        if session is not None:
            self._send_away(session, reason)
            session.forget_calls()
        return session is not None

    def dismiss_aliases(self, name: str, identity: str | None, reason: str) -> None:
        for other, session in self._admitted.items():
            if other == name or session.identity == identity:
                self.dismiss(other, reason)

    def drop_everybody(self, reason: str) -> None:
        """Without putting them away."""
        for session in list(self._sessions.values()):
            session.drop(reason, at_fault=False)

    def close(self, reason: str) -> None:
        for session in list(self._sessions.values()):
            session.drop(reason, at_fault=False)
            self._finish(session)

    def _take_reports(self) -> dict[Map, Packets]:
        reports: dict[Map, Packets] = defaultdict(lambda: ([], []))
        for session in self._reporting:
            key = session.key
            if self._sessions.get(key) is session and (player := self.players.get(key)):
                keys, payloads = reports[player.map]
                for payload in session.reports:
                    keys.append(key)
                    payloads.append(payload)
            session.reports.clear()
        self._reporting.clear()
        return reports

    def _send_away(self, session: Session, reason: str) -> None:
        assert session.hello is not None
        self._dismissals.add(session.hello, reason)
        session.drop(reason, at_fault=False)

    def identity_of(self, name: str) -> str:
        if name in self._admitted:
            return self._admitted[name].identity
        try:
            identity = self._admission.bound_to(name)
        except SaveError as error:
            self._realm.vault.forgive(error)
            raise
        if identity is None:
            raise KeyError(f"{name!r} has never joined, so has no aliases. Ban the name alone.")
        return identity

    def _wake(self, session: Session) -> None:
        self._awake[session] = None

    def _admit(self, session: Session, hello: Hello) -> None:
        self._knocking.discard(session)
        try:
            if not self._identify(session, hello):
                return
            if hello.attempt and self._settle_redial(session, hello):
                return
            self._inside.require_room(session, self._admitted.get(hello.name))
            self._ask_game(session, hello)
        except Rejected as rejection:
            session.refuse(str(rejection))
            return
        except StoreAway:
            self._knocking.add(session)
            self._keep_waiting(session)
            return
        except SaveError as error:
            self._refuse_unread(session, error)
            return
        if earlier := self._admitted.get(hello.name):
            self._send_away(earlier, _ELSEWHERE)
            self._finish(earlier)
        session.name = hello.name
        self._inside.add(session)
        self._admitted[hello.name] = session
        self._begin_fetching(session)

    def _begin_fetching(self, session: Session) -> None:
        self._fetching[session.key] = self._profiles.obtain(
            session.name, session.identity, session.options
        )

    def _keep_waiting(self, session: Session) -> None:
        session.report((0.0, "save"), self._realm.uptime)
        self._wake(session)

    def _identify(self, session: Session, hello: Hello) -> bool:
        """Whether to go on with them. Raises Rejected."""
        session.identity = self._admission.identify(hello, session.link, session.passkey)
        session.is_admin = self._admission.is_admin(hello)
        return True

    def _ask_game(self, session: Session, hello: Hello) -> None:
        session.options = self._admission.ask_game(hello)

    def _settle_redial(self, session: Session, hello: Hello) -> bool:
        """False if there is nobody to resume, as after a restart. They then join like anybody."""
        earlier = self._admitted.get(hello.name)
        if (reason := self._dismissals.reason_for(hello)) is not None:
            session.drop(reason, at_fault=False)
        elif earlier is None or earlier.hello is None:
            return False
        elif earlier.hello.ticket != hello.ticket:
            session.drop(_ELSEWHERE, at_fault=False)
        elif earlier.hello.attempt >= hello.attempt:
            session.lose("a later attempt has overtaken this one", at_fault=False)
        elif earlier.may_resume and earlier.ending is None:
            del self._sessions[session.key]
            for key in (session.key, earlier.key):
                self._deadlines.pop(key, None)
            self._absences.hand_over(earlier, session)
            self._inside.discard(earlier)
            self._inside.add(session)
            self._admitted[hello.name] = session
        else:
            earlier.lose("its client has dialled again", at_fault=False)
            self._finish(earlier)
            return False
        return True

    def _fetch(self, session: Session) -> None:
        job, reads = self._fetching[session.key], self._realm.vault.reads
        try:
            with reads.remembered(), reads.harmless():
                if not job.advance(self._realm.uptime):
                    session.report((0.0, "profile"), self._realm.uptime)
                    self._wake(session)
                    return
                del self._fetching[session.key]
                self._admission.bind(session.name, session.identity)
                self._travels.bring(session, job.result)
        except StoreAway:
            self._begin_fetching(session)
            self._keep_waiting(session)
        except Rejected as rejection:
            session.refuse(str(rejection))
        except SaveError as error:
            self._refuse_unread(session, error)
        else:
            self._realm.meter.counts["joins"] += 1
            log.info("%r joined from %s.", session.name, session.link.address)

    def _refuse_unread(self, session: Session, error: SaveError) -> None:
        """One who cannot be read must not start as new."""
        self._realm.vault.forgive(error)
        self._realm.errors.append(error)
        session.refuse(
            "The server cannot read its save just now. Nothing is lost; try again later."
        )

    def _watch_stream(self, session: Session) -> None:
        key = session.key
        if self._realm.age - session.talking_since >= self._realm.game.tick_rate:
            session.small_talk, session.talking_since = 0, self._realm.age
        if session.hello and not session.is_mid_message:
            self._deadlines.pop(key, None)
        elif key not in self._deadlines or self._deadlines[key][1] != session.messages_read:
            patience = self._realm.ticks_in(self._realm.timeout)
            self._deadlines[key] = (self._realm.age + patience, session.messages_read)

    def _finish(self, session: Session) -> None:
        who = f"{session.hello.name!r:.80} at " if session.hello else ""
        log.log(
            logging.WARNING if session.at_fault else logging.INFO,
            "Disconnected %s%s: %r",
            who,
            session.link.address,
            session.ending,
        )
        self._realm.meter.counts["refusals"] += session.was_refused
        if player := self.players.get(session.key):
            self._presence.leave(session, player, self._migrations.place_for(player))
        self._travels.abandon(session)
        self._absences.forget(session)
        self._knocking.discard(session)
        self._inside.discard(session)
        self._presence.returning.pop(session.key, None)
        del self._sessions[session.key]
        self._admitted.pop(session.name, None)
        self._admission.note_absence(session.name)
        self._fetching.pop(session.key, None)
        self._deadlines.pop(session.key, None)
