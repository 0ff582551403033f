"""Takes players to maps. A joiner and a traveller go the same way: the map wakes, the client is
told to get ready, and when both are, the player arrives within one tick."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

from worldkeep.errors import Disconnected, LoadFailed, Rejected
from worldkeep.game.builtins import Position
from worldkeep.game.maps import Arrival
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.map_run import MapRun
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profile import Place, Profile
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.turnstile import Turnstile
from worldkeep.net.messages import Cancel, Ground, Prepare
from worldkeep.net.session import Session
from worldkeep.store import StoreAway
from worldkeep.world.generation.blueprint import Plan
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm
from worldkeep.world.streaming import operations
from worldkeep.world.task import Task


class Replaced(Rejected):
    def __init__(self) -> None:
        super().__init__("A later travel took its place.")


@dataclass
class Journey:
    session: Session
    map: Map
    at: Position | None  # None for a joiner who goes on where they were
    profile: Profile | None = None  # of a joiner
    is_imported: bool = False  # whether that came from a service or the client, not from the shelf
    forced: bool = False  # no hook can refuse it
    is_joining: bool = False
    task: Task[None] = field(default_factory=lambda: Task("Travel"))
    run: MapRun | None = None  # set once the client has been told
    deadline: float = 0.0
    then: "Journey | None" = None  # asked for before a loaded save sent them elsewhere first


class Travels:
    def __init__(self, realm: Realm, atlas: Atlas, presence: Presence, profiles: Profiles) -> None:
        self.sessions: dict[int, Session] = {}  # by key
        self.journeys: dict[int, Journey] = {}  # by session key
        self.paused = False  # while the store goes back to a slot
        self.is_held = False  # while a load waits for its turn: only joiners go on
        self._realm = realm
        self._atlas = atlas
        self._presence = presence
        self._profiles = profiles
        self._turnstile = Turnstile(realm)
        self._last_plan: tuple[Plan, bytes] | None = None  # packed; players mostly go together

    def send(self, player: Player, map: Map, at: Arrival, *, forced: bool = False) -> Task[None]:
        session = self.sessions[player._key_on(player.map)]
        return self._begin(Journey(session, map, map._design._position(at), forced=forced))

    def bring(self, session: Session, obtained: Profile | None) -> None:
        """Start a joiner on their way, or start them again if their place has changed."""
        profile = self._profiles.peek(session.name, obtained)
        is_imported, place = profile is obtained, profile.place if profile else None
        map = self._atlas.known(place.map, place.copy) if place else None
        if profile and place and map and place.point is not None:
            at = Position(*place.point) if profile.moved else None
        else:
            map = map or self._atlas.entrance
            at = map._design._position(None)
        if profile and place and (map.name, map.copy) != (place.map, place.copy):
            profile = profile.moved_to(None)  # their map is no more
        self._begin(Journey(session, map, at, profile, is_imported, is_joining=True))

    def relocate(self, origin: Map | None, to: Place | None) -> None:
        """Those who are away from this map (None: any), or are joining it, will come elsewhere."""

        def is_moved(place: Place | None) -> bool:
            return origin is None or (
                place is not None and (place.map, place.copy) == (origin.name, origin.copy)
            )

        self._profiles.move(origin, is_moved, to)
        for key, journey in list(self.journeys.items()):
            if key not in self._presence.players and origin in (None, journey.map):
                self.bring(journey.session, journey.profile and journey.profile.moved_to(to))

    def read_for_relocating(self, origin: Map | None) -> None:
        self._profiles.shelf.listed(origin)
        for key, journey in self.journeys.items():
            if key not in self._presence.players and origin in (None, journey.map):
                self._profiles.shelf.read_ahead(journey.session.name)

    def ready_to_relocate(self, origin: Map | None) -> AbstractContextManager[None]:
        """Reads ahead what that needs, or raises StoreAway."""
        return self._realm.vault.reads.ahead(partial(self.read_for_relocating, origin))

    def forget_profiles(self) -> None:
        """A slot is being loaded, and what joiners had from the shelf is of the old world."""
        for journey in self.journeys.values():
            if not journey.is_imported:
                journey.profile = None

    def start_over(self) -> None:
        """A slot was loaded. Whoever is on no map comes as that has them."""
        for session in self.sessions.values():
            session.expect(None)
        for journey in self.journeys.values():
            journey.run = None
            if (asked := journey.then if journey.is_joining else journey) is not None:
                asked.map = self._atlas.find(asked.map.name, asked.map.copy)  # it may lack the copy
        for key in dict.fromkeys([*self._presence.returning, *self.journeys]):
            if key not in self._presence.players:
                earlier = self.journeys.pop(key, None)
                imported = earlier.profile if earlier and earlier.is_imported else None
                self.bring(self.sessions[key], imported)
                if earlier is not None and key in self._presence.returning:
                    self.journeys[key].then = earlier.then if earlier.is_joining else earlier

    @property
    def tasks(self) -> set[Task[None]]:
        """Of the travel that the game has asked for, and that is not finished."""
        asked = (one.then if one.is_joining else one for one in self.journeys.values())
        return {journey.task for journey in asked if journey is not None}

    def cancel(self, tasks: Collection[Task[None]], error: Rejected) -> None:
        for journey in list(self.journeys.values()):
            if journey.then is not None and journey.then.task in tasks:
                journey.then.task._finish(error)
                journey.then = None
            if journey.task in tasks:
                self._fail(journey, error)

    def abandon(self, session: Session) -> None:
        session.expect(None)
        journey = self.journeys.pop(session.key, None)
        while journey is not None:
            journey.task._finish(Disconnected("The player disconnected on the way."))
            journey = journey.then

    def hand_over(self, session: Session) -> None:
        """To the session that has taken this key over. Its client has been told nothing yet."""
        self.sessions[session.key] = session
        journey = self.journeys.get(session.key)
        while journey is not None:
            journey.session, journey.run = session, None
            journey = journey.then

    def announce(self, session: Session, map: Map, point: tuple[float, float]) -> None:
        """Have a client get ready for a map."""
        visit = session.announce_visit()
        plan = map._land.plan
        if self._last_plan is None or self._last_plan[0] is not plan:
            self._last_plan = plan, operations.pack_plan(map._catalog, plan)
        session.send(Prepare(visit, map.name, map.copy or "", self._last_plan[1]))
        session.expect(
            map._streamer.subscribe(
                session.key,
                session.name,
                visit,
                point,
                lambda said: session.send(Ground(visit, said)),
            )
        )

    def tend(self) -> None:
        for key, journey in [] if self.paused else list(self.journeys.items()):
            may_go = journey.is_joining or not self.is_held
            if may_go and self.journeys.get(key) is journey and journey.session.ending is None:
                try:
                    self._advance(journey)
                except StoreAway:  # nothing has changed
                    journey.session.report((0.0, "save"), self._realm.uptime)

    def _begin(self, journey: Journey) -> Task[None]:
        earlier = self.journeys.pop(journey.session.key, None)
        if earlier is not None:
            earlier.task._finish(Replaced())
            journey.then = earlier.then
        self.journeys[journey.session.key] = journey
        return journey.task

    def _advance(self, journey: Journey) -> None:
        session, map, game = journey.session, journey.map, self._realm.game
        player = self._presence.players.get(session.key)
        # While travel is held no map finishes closing, and the load before may wait for a joiner.
        if map.phase is Phase.CLOSED or (map._closing and not self.is_held):
            if player is not None:
                self._fail(journey, Rejected(f"The map {map._label} is closed."))
            else:  # they are relocated when it has closed
                session.report((0.0, "fallback"), self._realm.uptime)
            return
        if journey.run is None:
            journey.run = self._atlas.wake(map, for_player=True)
            journey.deadline = self._realm.uptime + game.load_timeout
            self._announce(journey)
            if self.journeys.get(session.key) is not journey:
                return  # one of the map's hooks has sent them elsewhere
        run = journey.run
        if run.failure is not None:
            self._fail(journey, run.failure, run.public_failure)
            return
        session.report(run.progress, self._realm.uptime)
        ground = session.next_ground
        assert ground is not None
        under = ground.ground if map._land.plan.streams else []
        if under is None:
            journey.deadline = self._realm.uptime + game.load_timeout
            if map._streamer.has_failed_at(ground.cell):
                failure = f"the ground of the map {map._label} could not be generated"
                self._fail(journey, LoadFailed(f"Travel failed: {failure}."), failure)
        elif session.outage is None and not (  # one who is offline goes without their client
            session.is_ready and all(ground.has_confirmed(one) for one in under)
        ):
            if ground.is_held_back:
                journey.deadline = self._realm.uptime + game.load_timeout
            self._require_in_time(journey)
        elif player is None:
            # Many can become ready together, as when their map has loaded.
            if session.key not in self._presence.returning and not self._turnstile.lets_through():
                return
            read = partial(self._profiles.shelf.read_ahead, session.name)
            with self._realm.vault.reads.ahead(read):
                del self.journeys[session.key]
                self._profiles.claim(session.name)
                self._presence.join(session, map, journey.at, journey.profile)
            if journey.then is not None and session.key not in self.journeys:
                self._begin(journey.then)
            elif journey.then is not None:
                journey.then.task._finish(Replaced())
        elif map.phase >= Phase.WAITING:
            self._move(journey, player)

    def _require_in_time(self, journey: Journey) -> None:
        if self._realm.uptime >= journey.deadline:
            label, seconds = journey.map._label, self._realm.game.load_timeout
            journey.session.drop(f"it did not load {label} within {seconds:g} seconds")

    def _announce(self, journey: Journey) -> None:
        at, place = journey.at, journey.profile and journey.profile.place
        point = (at.x, at.y) if at else place and place.point
        self.announce(journey.session, journey.map, point or journey.map._design.start)

    def _move(self, journey: Journey, player: Player) -> None:
        # Hooks may ask for the next journey while this one is carried out.
        del self.journeys[journey.session.key]
        try:
            self._carry_out(journey, player)
        except Rejected as rejection:
            self._fail(journey, rejection)
        except Exception as error:
            self._realm.errors.append(error)
            self._fail(journey, error, "the server failed; its log says why")

    def _carry_out(self, journey: Journey, player: Player) -> None:
        assert journey.at is not None
        self._presence.move(journey.session, player, journey.map, journey.at, journey.forced)
        journey.task._finish()

    def _fail(self, journey: Journey, error: Exception, public: str | None = None) -> None:
        session, reason = journey.session, public or str(error)
        if self.journeys.get(session.key) is journey:
            del self.journeys[session.key]
        journey.task._finish(error)
        session.expect(None)
        if session.key in self._presence.players:
            session.send(Cancel(reason))
        else:
            session.refuse(f"You cannot join now: {reason}.")
