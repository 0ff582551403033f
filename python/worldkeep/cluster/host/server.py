"""A server for one map, which answers to the gateway."""

import errno
from dataclasses import dataclass, replace
from typing import Protocol

from worldkeep.cluster import directory, letters
from worldkeep.cluster.commits import ClusterCommitter, ClusterSaver
from worldkeep.cluster.host.atlas import HostAtlas
from worldkeep.cluster.host.custody import Custody
from worldkeep.cluster.host.lobby import HostAdmission, HostLobby, fresh_bans
from worldkeep.cluster.host.migrations import HostMigrations
from worldkeep.cluster.host.presence import HostPresence, HostProfiles
from worldkeep.cluster.host.state_copy import StateCopy
from worldkeep.cluster.host.travels import HostTravels
from worldkeep.cluster.letters import Ended, Licence, MapKey, Report, Whereabouts
from worldkeep.cluster.member import Member
from worldkeep.cluster.questions import Questions
from worldkeep.cluster.settings import Settings
from worldkeep.errors import DeclarationError, SaveError
from worldkeep.game.game import Game
from worldkeep.lifecycle.absences import Absences
from worldkeep.lifecycle.bans import Ban
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.net.address import Address
from worldkeep.net.keyring import Keyring, PassingKeyring
from worldkeep.save.saver import Saver, Schedule
from worldkeep.save.writers import Writer
from worldkeep.store import Location, Store
from worldkeep.store.postgres import PostgresStore
from worldkeep.world.phases import Phase
from worldkeep.world.task import Task

_TICKS_BETWEEN_LOOKS = 8  # for players who have a ticket to this map
_SPARE_IDS = 1 << 27  # with fewer left, the process ends, and the next gets new ones


class Post(Protocol):
    def send(self, letter: letters.FromHost) -> None: ...

    def take(self) -> list[letters.ToHost]: ...


@dataclass(frozen=True)
class Berth:
    """Where a host listens."""

    host: str
    public_host: str | None  # None if clients reach it where they reach the gateway


class HostCommitter(ClusterCommitter):
    def _write_server_notes(self) -> None:
        """They are the gateway's."""


class Host(Member):
    def __init__(
        self, game: Game, settings: Settings, map: MapKey, licence: Licence, post: Post
    ) -> None:
        self._key, self._licence, self._post = map, licence, post
        self._questions = Questions(post.send)
        self._reported: tuple[Report | None, int] = (None, 0)
        self._whereabouts = Whereabouts()
        self._is_awaited = self._is_expecting = True
        self._was_told_to_stop = False
        self._just_banned: set[str] = set()  # the gateway may not have committed that yet
        super().__init__(
            game,
            timeout=settings.timeout,
            threads=settings.threads,
            limits=settings.limits,
            save=settings.save,
            autosave_every=None,
        )

    def moor(self, berth: Berth, ports: range) -> None:
        """Listen on the first of these ports that is free. Raises OSError."""
        for port in ports:
            try:
                address = Address.parse(self.listen(berth.host, port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                address = replace(address, host=berth.public_host or address.host)
                self._whereabouts = Whereabouts(address, berth.public_host is None)
                return
        raise OSError(f"Ports {ports[0]} to {ports[-1]} are all taken. Widen --map-ports.")

    def serve(self) -> Ended:
        """Until the map sleeps or closes, or the cluster stops."""
        self.run()
        run = self._atlas.run
        try:
            self.close(restarting=not self._was_told_to_stop)
        except Exception as error:
            if isinstance(error, SaveError) or not self._closed:
                raise
            self._realm.errors.append(error)  # the game's, and all is saved
        finally:
            self._log_errors()
        ended = self._travels.forgetting or Ended()
        return replace(ended, failure=run.public_failure) if run and run.failure else ended

    # ---- What differs for the game ----

    def stop(self) -> None:
        self._post.send(letters.Stop())

    def unban(self, name: str) -> None:
        if name not in self._just_banned and all(ban.name != name for ban in self.bans):
            raise KeyError(f"{name!r} is not banned. See server.bans.")
        self._just_banned.discard(name)
        self._post.send(letters.Unban(name))

    def _record_ban(self, name: str, reason: str, identity: str | None, goodbye: str) -> None:
        self._just_banned.add(name)
        super()._record_ban(name, reason, identity, goodbye)

    @property
    def bans(self) -> list[Ban]:
        return fresh_bans(self._realm.vault).listed()

    # ---- Wiring ----

    def _open(self, save: Location) -> Store:
        part = directory.owner_name(self._key), self._licence.epoch
        self._store = PostgresStore(str(save), part=part)
        return self._store

    def _keyring(self) -> Keyring:
        return PassingKeyring()

    def _conduct(self, password: str | None, admin_secret: str) -> Conductor:
        realm, licence = self._realm, self._licence
        if licence.declarations != (realm.catalog.digest, realm.vault.layouts.numbers):
            raise DeclarationError(
                "This node has another version of the game than the gateway. Install the same "
                "code on every node, and restart the cluster after changing it."
            )
        realm.vault.ledger.clear()  # what opening a save writes, the gateway has written
        realm.seed, realm.secret, realm.clock = licence.seed, licence.secret, licence.bulletin.clock
        realm.run, realm.run_ends = licence.run, dict(licence.run_ends)
        realm.next_id = licence.ids.start
        self._state_copy = StateCopy(realm)
        self._state_copy.show(licence.bulletin.state)

        self._custody = custody = Custody(realm, self._store, self._key, licence.epoch)
        self._atlas = atlas = HostAtlas(realm, self._key, licence)
        self._profiles = profiles = HostProfiles(realm, custody)
        presence = HostPresence(realm, profiles, atlas, custody)
        self._travels = travels = HostTravels(realm, atlas, presence, profiles, custody)
        self._migrations = migrations = HostMigrations(atlas, presence, travels, self._ask_gateway)
        absences, admission = Absences(realm, presence, travels), HostAdmission(realm, None, "")
        lobby = HostLobby(realm, admission, profiles, presence, travels, migrations, absences)
        self._door, lobby.custody, migrations.custody = lobby, custody, custody
        custody.is_needed = lambda name: lobby.holds(name) or profiles.is_unsaved(name)
        return Conductor(realm, atlas, profiles, presence, travels, migrations, absences, lobby)

    def _keep(self, store: Store, writer: Writer, schedule: Schedule) -> Saver:
        committer = HostCommitter(self._realm, self._conductor, self._store, writer, self._custody)
        saver = ClusterSaver(committer, schedule, self._atlas.is_saved)
        self._travels.can_commit = lambda: saver.is_working
        return saver

    def _tell_gateway(self, notice: letters.Notice) -> None:
        self._post.send(notice)

    def _ask_gateway(self, what: str, request: letters.Exodus | letters.Close) -> Task[None]:
        return self._questions.ask(what, request)

    # ---- A tick ----

    def _tick(self) -> None:
        for letter in self._post.take():
            self._read(letter)
        self._hold_for_travellers()
        super()._tick()
        run = self._atlas.run
        self._door.is_open = self._travels.forgetting is None and not (run and run.failure)
        self._questions.answer_what_is_done()
        self._report()
        self._stopping |= self._is_finished()

    def _read(self, letter: letters.ToHost) -> None:
        match letter:
            case letters.Bulletin():
                self._atlas.start = self._atlas.find(*letter.start)
                self._state_copy.show(letter.state)
                self._is_awaited, self._travels.maps = letter.is_awaited, letter.maps
                self._keep_up_with(letter.clock)
            case letters.Question(request=letters.Evacuate(to)):
                self._questions.owe(letter, self._migrations.evacuate(to))
            case letters.Question(request=letters.Close(_, fallback)) if self._door.is_open:
                closing = self._migrations.close(self._atlas.own, self._atlas.find(*fallback))
                self._questions.owe(letter, closing)
            case letters.Closed(closed):
                self._travels.turn_back_from(closed)
            case letters.Answer():
                self._questions.hear(letter)
            case letters.Dismiss(name, identity, goodbye):
                self._door.dismiss_aliases(name, identity, goodbye)
            case letters.Broadcast(note):
                for map in self._realm.maps:
                    map._tell_all(note)
            case letters.Stop():
                self._was_told_to_stop = self._stopping = True

    def _hold_for_travellers(self) -> None:
        """The gateway knows who is about to be handed over, and the directory who has been."""
        own = self._atlas.own
        if self._is_awaited:
            self._is_expecting = True
        elif self._is_expecting and self._realm.age % _TICKS_BETWEEN_LOOKS == 0:
            self._is_expecting = self._custody.is_awaited()
        is_held = self._is_expecting or self._profiles.has_unsaved  # only this process can retry
        self._migrations.held = frozenset([own] if is_held else [])

    def _report(self) -> None:
        realm, run, whereabouts = self._realm, self._atlas.run, Whereabouts()
        if run is not None and self._door.is_open and realm.maps:
            is_loaded = self._atlas.own.phase >= Phase.WAITING and not self._atlas.own._closing
            whereabouts = replace(self._whereabouts, is_loaded=is_loaded, progress=run.progress)
        last, sent_at = self._reported
        wants = self._travels.wants
        is_news = last is None or (last.whereabouts, last.wants) != (whereabouts, wants)
        if is_news or realm.age - sent_at >= realm.game.tick_rate:
            report = Report(whereabouts, wants, self.status, realm.clock)
            self._reported = report, realm.age
            self._post.send(report)

    def _is_finished(self) -> bool:
        realm = self._realm
        if self._licence.ids.stop - realm.next_id < _SPARE_IDS:
            return True
        is_saved = self._custody.is_settled and not len(realm.vault.ledger)
        return not realm.maps and is_saved and not self._conductor.profiles.is_busy
