"""Wires the lifecycle's parts together, and gives each its turn in a tick."""

from dataclasses import dataclass

from worldkeep.lifecycle import contents
from worldkeep.lifecycle.absences import Absences
from worldkeep.lifecycle.admission import Admission
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.lobby import Lobby
from worldkeep.lifecycle.migrations import Migrations
from worldkeep.lifecycle.portals import use_portals
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.travels import Travels
from worldkeep.world import walking
from worldkeep.world.phases import Phase
from worldkeep.world.realm import Realm
from worldkeep.world.systems import run_system


@dataclass
class Conductor:
    _realm: Realm
    atlas: Atlas
    profiles: Profiles
    presence: Presence
    travels: Travels
    migrations: Migrations
    absences: Absences
    lobby: Lobby

    @classmethod
    def of(cls, realm: Realm, admission: Admission) -> "Conductor":
        atlas, profiles = Atlas(realm), Profiles(realm)
        presence = Presence(realm, profiles)
        travels = Travels(realm, atlas, presence, profiles)
        migrations = Migrations(atlas, presence, travels)
        absences = Absences(realm, presence, travels)
        lobby = Lobby(realm, admission, profiles, presence, travels, migrations, absences)
        return cls(realm, atlas, profiles, presence, travels, migrations, absences, lobby)

    @property
    def is_busy(self) -> bool:
        """Whether anything is still on its way, loading or being saved."""
        return (
            bool(self.travels.journeys)
            or self.migrations.is_busy
            or self.profiles.is_busy
            or any(map._run.is_busy or map._streamer.is_busy for map in self._realm.maps)
        )

    def advance(self) -> None:
        """Loading, arrivals, travel, match starts and sleep."""
        realm = self._realm
        if realm.age == 1:
            with realm.vault.reads.insisting():
                self.atlas.begin()
        for map in list(realm.maps):
            map._run.advance()
        self.presence.tend()
        self.migrations.tend()
        self.travels.tend()
        self.absences.tend()
        for map in realm.maps:
            for player in map.players if map._run.failure else ():  # they came early
                session = self.travels.sessions[player._key_on(map)]
                session.drop(map._run.public_failure, at_fault=False)
        # Where somebody will turn out to belong is not known until their profile has come.
        knocking = {self.atlas.entrance} if self.lobby.is_fetching else set()
        self.atlas.tend(self.migrations.awaited | knocking)
        self.presence.begin_play()
        self.profiles.tend()

    def play(self) -> None:
        """Timers and systems, on each map whose turn it is."""
        realm = self._realm
        for map in realm.maps:
            map._replicator.apply_controls()
        self._begin_play()
        realm.schedule.run_due()
        for map in list(realm.maps):
            for rules in map._all_rules() if map.phase >= Phase.WAITING else ():
                for system in rules._systems:
                    map._run.begin_play()
                    if map._obeys(rules) and (system.before_match or map.phase is Phase.PLAYING):
                        realm.guarded(run_system, system, rules, map)
        for system in realm.game._systems:
            if system.components and realm.backstage._world.query(system.components):
                realm.guarded(run_system, system, realm.game, realm.backstage)
        self._begin_play()

    def move(self) -> None:
        for map in self._realm.maps:
            map._replicator.move(map.phase is Phase.PLAYING, map._streamer.loading_for)
            if map.phase is Phase.PLAYING:
                walking.tell_outcomes(map)
                use_portals(map)

    def stream(self) -> None:
        self._realm.allowance.renew()
        self._begin_play()
        for map in list(self._realm.maps):
            map._streamer.tend()
        self._begin_play()
        for map in self._realm.maps:
            map._streamer.flush()
        self._realm.guarded(self.presence.publisher.publish)
        self._realm.backstage._replicator.replicate()  # to nobody; it lets go of what has left

    def close(self, reason: str) -> None:
        self.lobby.close(reason)
        self.migrations.abandon(reason)
        for map in list(self._realm.maps):
            is_kept = self._realm.vault.store is not None and map._design.remember
            map._run.stop(remembered=is_kept)
            if is_kept:
                with self._realm.vault.reads.insisting():
                    contents.put_away(map)
        self.profiles.finish()
        self._realm.game._realms.discard(self._realm)

    def _begin_play(self) -> None:
        for map in list(self._realm.maps):
            map._run.begin_play()
