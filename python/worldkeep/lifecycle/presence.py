"""Puts a player on a map, moves them to another, and takes them off: each within one tick, and
always in one order."""

from collections.abc import Sequence

from worldkeep.game.builtins import AlwaysRelevant, Home, Opened, Owner, PlayerInfo, Position, Walk
from worldkeep.game.features import Role
from worldkeep.game.structures import Component
from worldkeep.lifecycle import attaching, luggage
from worldkeep.lifecycle.drafts import Draft
from worldkeep.lifecycle.profile import Place, Profile, belongings_of
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.server_state import Publisher
from worldkeep.lifecycle.shelf import home_of
from worldkeep.net.messages import EnterMap
from worldkeep.net.session import Session
from worldkeep.world import anchors, bodies, hooks, relations, traits, walking
from worldkeep.world.backstage import Archive
from worldkeep.world.entity import Entity
from worldkeep.world.inventory import Inventory
from worldkeep.world.map import Map
from worldkeep.world.notes import Note
from worldkeep.world.phases import Phase
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm


class Presence:
    def __init__(self, realm: Realm, profiles: Profiles) -> None:
        self.players: dict[int, Player] = {}  # by their session's key
        self.publisher = Publisher(realm)
        self._realm = realm
        self._profiles = profiles
        self._waiting: dict[Player, bool] = {}  # for their map's experience; whether they are new
        self._idle: list[Player] = []  # for their map's match
        self.returning: dict[int, Player] = {}  # by key: those whom a loaded save takes elsewhere

    def join(
        self, session: Session, map: Map, at: Position | None, profile: Profile | None
    ) -> None:
        """`at` is None for one who goes on where they were."""
        if profile is None:
            declared = self._realm.game._defaults
            controller = map._make(declared[Role.CONTROLLER])
            state = map._make(declared[Role.STATE])
            avatar: Entity | None = bodies.new_avatar(map, Position())
        else:
            pair = (self._realm.take_ids(1), self._realm.take_ids(1))
            controller, state, avatar = luggage.unpack(profile, map, session.name, pair)
        player = self.returning.pop(session.key, None) or Player(session.name, controller, state, 0)
        player.controller, player.state, player._key = controller, state, session.key
        self.players[session.key] = player
        player.options = session.options
        point = profile.place.point if profile and profile.place else None
        unsent, session.unsent = session.unsent, []
        new = profile is None or profile.new
        self._seat(session, player, avatar, at, point or (0.0, 0.0), new, unsent)
        session.wake()  # for calls that came while a loaded save had them between maps
        self._realm.announce(self._arrival_of(player, profile))
        self._waiting[player] = new
        self._let_in(player)

    def move(self, session: Session, player: Player, map: Map, at: Position, forced: bool) -> None:
        """Raises what a `PlayerLeaving` handler raises, and then nothing has changed. If `forced`,
        no handler can stop it."""
        realm, origin = self._realm, player.map
        old, new = (
            hooks.PlayerData(player.controller, player.state),
            self._waiting.get(player, False),
        )
        draft, unsent = self._take_leave(session, player, map, forced)
        previous, pair = None, (old.controller.id, old.state.id)
        if realm.is_handled(hooks.PlayerArriving, map):
            previous = self._copy_of(origin, *pair, origin._world.capture(pair, ()))
        avatar = self._carry(player, draft, map)
        map._world.add(player.controller.id, *luggage.inputs_of(old.controller))
        self._seat(session, player, avatar, at, (at.x, at.y), new, unsent)
        realm.announce(hooks.PlayerArriving(player, map, False, origin, previous))
        self._give_features(player)
        self._destroy_pair(old, origin)
        for anchor, id in anchors.pair_of(player):  # the old pair has taken their rows with it
            map._streamer.keeper.alias(id, anchor)
        realm.announce(hooks.PlayerLeft(player.name, origin))
        self._enter(player, new)

    def leave(
        self, session: Session, player: Player, elsewhere: Place | None, *, returning: bool = False
    ) -> None:
        """`elsewhere` is where they will come back, if not here."""
        realm, map = self._realm, player.map
        realm.announce(hooks.PlayerLeaving(player, map, None, None))
        attaching.detach_features(player)
        controller, state, keeper = player.controller, player.state, map._streamer.keeper
        if realm.game._before_save and not returning:
            ids = [controller.id, state.id, *belongings_of(controller, state, player.avatar)]
            realm.call_for_each(map, realm.game._before_save, ids)
        new = self._waiting.get(player, False)
        if not returning:
            realm.guarded(self._profiles.offer, player, session.identity, elsewhere, new)
        here = Place(map.name, map.copy, map._replicator.eye(session.key))
        unsent = self._unseat(session, player)

        ids = [controller.id, state.id, *belongings_of(controller, state, player.avatar)]
        records = b""
        if realm.vault.store is None:
            anchors.name_by_anchors(map, ids, (controller.id, state.id))
            records = map._world.capture(ids, realm.catalog.unsaved)
            keeper.discard(relations.vouch_for_placed(map, ids))
        else:
            # The row of what they have given away, on any map, still names them as its home.
            for other in (*realm.maps, realm.backstage):
                other._streamer.keeper.flush()
            keeper.put_away(home_of(player.name))
        profile = Profile(records, controller.id, state.id, elsewhere or here, bool(elsewhere), new)
        self._profiles.keep(player.name, profile)
        map._world.destroy(map._world.having(ids[2:], ()))
        luggage.leave_behind(map, player)
        for entity in (state, controller):
            map._world.destroy(relations.train_of(entity) if entity.id in map._world else ())
        realm.anchors.remove(player.name)
        player._key = None
        del self.players[session.key]
        if returning:
            self.returning[session.key], session.unsent = player, unsent
            player._dropped = False  # if they still are when they return, the game is told again
        realm.announce(hooks.PlayerLeft(player.name, map))

    def suspend(self, session: Session, player: Player) -> None:
        """Their link is lost: they stand still, and nothing is sent."""
        assert session.ground is not None
        session.is_seated = session.ground.is_heard = False
        session.answers.clear()
        player.map._replicator.suspend(session.key)
        player.map._world.add(player.controller.id, *self._realm.game._inputs.values())

    def reseat(self, session: Session, player: Player) -> None:
        """Where they are, for a client that holds nothing."""
        unheard, session.visit = session.ground, session.announced_visit
        assert unheard is not None
        player.map._replicator.reopen(session.key, session.visit)
        self._show_map(session, player)
        unheard.close()
        if player._entered and player not in self._idle:
            self._idle.append(player)

    def close_inventories(self, player: Player) -> None:
        for holder in player.opened:
            player.close(holder)

    def refit(
        self, player: Player, map: Map, profile: Profile, inputs: Sequence[Component]
    ) -> None:
        """For one who stays seated while a save replaces all of their map's entities."""
        assert player._key is not None and profile.place is not None
        self._profiles.claim(player.name)
        _, _, avatar = luggage.unpack(
            profile, map, player.name, (player.controller.id, player.state.id)
        )
        map._world.add(player.controller.id, *inputs)
        self._furnish(player, avatar, None, profile.place.point or (0.0, 0.0), profile.new)
        self._aim(player, avatar, profile.place.point or (0.0, 0.0))
        attaching.wake_data(player)
        for feature in player._features:
            for role, entity in attaching.entities_of(player):
                traits.add_missing(entity, feature._adds[role])
        attaching.put_idle_data_away(player)

    def tend(self) -> None:
        """For those who came before their map's experience had loaded."""
        for player in list(self._waiting):
            self._let_in(player)

    def begin_play(self) -> None:
        """Tell those who have entered that their match has begun, once it has."""
        waiting, self._idle = self._idle, []
        for player in waiting:
            map = player.map
            if map.phase is Phase.PLAYING and map._streamer.stands_on_ground(player._key_on(map)):
                map._replicator.tell_note([player._key_on(map)], Note.PLAY_BEGUN.pack(), True)
            else:
                self._idle.append(player)

    def _arrival_of(self, player: Player, profile: Profile | None) -> hooks.PlayerArriving:
        return hooks.PlayerArriving(player, player.map, profile is None, None, None)

    def _take_leave(
        self, session: Session, player: Player, map: Map, forced: bool
    ) -> tuple[Draft, list[bytes]]:
        """Returns their next controller and state, and the notes that the client is owed."""
        realm, origin, draft = self._realm, player.map, Draft(player)
        if realm.is_handled(hooks.PlayerLeaving, origin):
            draft.show()
        event = hooks.PlayerLeaving(player, origin, map, draft.pair)
        try:
            with realm.journal.atomic():
                (realm.announce if forced else realm.ask)(event)
        except Exception:
            draft.discard()
            raise
        unsent = self._unseat(session, player)
        draft.take_late_changes()
        draft.keep_room_for_items()
        return draft, unsent

    def _carry(self, player: Player, draft: Draft, map: Map) -> Entity | None:
        """Put the draft and all that they own on a map. Returns their avatar there."""
        origin, avatar, lost = player.map, player.avatar, self._realm.catalog.uncarried
        ids = belongings_of(player.controller, player.state, avatar)
        for walker in origin._handles(origin._world.having(ids, [Walk])):
            walking.stop(walker)
        anchors.name_by_anchors(origin, ids, (player.controller.id, player.state.id))
        records = origin._world.capture(ids, lost)
        origin._world.destroy(ids)
        luggage.leave_behind(origin, player)
        for entity in (player.state, player.controller):  # an item put there would go with them
            origin._world.remove(entity.id, Inventory)
        draft.deliver(map)
        ids = map._restore(records, draft.renamed)
        traits.refill(map, ids, lost)
        player.controller, player.state = draft.pair.controller, draft.pair.state
        anchors.name_by_ids(map, ids, (player.controller.id, player.state.id))
        return avatar

    @staticmethod
    def _copy_of(origin: Map, controller: int, state: int, records: bytes) -> hooks.PlayerData:
        return hooks.PlayerData(*Archive(origin, records)._handles((controller, state)))

    @staticmethod
    def _destroy_pair(old: hooks.PlayerData, origin: Map) -> None:
        for entity in (old.state, old.controller):
            origin._world.destroy(relations.train_of(entity))

    def _seat(
        self,
        session: Session,
        player: Player,
        avatar: Entity | None,
        at: Position | None,
        eye: tuple[float, float],
        new: bool,
        unsent: Sequence[bytes] = (),
    ) -> None:
        map, controller, key = player.map, player.controller, session.key
        replicator, eye = map._replicator, eye if at is None else (at.x, at.y)
        self._furnish(player, avatar, at, eye, new)
        session.visit = session.announced_visit
        replicator.open(key, controller.id, session.visit)
        self._aim(player, avatar, eye)
        self._show_map(session, player, unsent)
        if session.outage is not None:
            self.suspend(session, player)
        attaching.wake_data(player)

    def _show_map(self, session: Session, player: Player, unsent: Sequence[bytes] = ()) -> None:
        replicator, grace = player.map._replicator, self._realm.game.reconnect_grace
        for note in (self.publisher.whole, Note.ENTERED.pack(), *unsent):
            replicator.tell_note([session.key], note, True)
        entering = EnterMap(session.visit, replicator.tick(), player.controller.id, grace)
        session.link.send_stream(entering.encode())
        session.ground, session.next_ground = session.next_ground, None
        assert session.ground is not None
        player.map._streamer.seat(session.ground)
        session.is_seated, session.may_resume = True, grace > 0

    def _furnish(
        self,
        player: Player,
        avatar: Entity | None,
        at: Position | None,
        eye: tuple[float, float],
        new: bool,
    ) -> None:
        controller, state, map = player.controller, player.state, player.map
        world, home = map._world, Home._of([home_of(player.name), True])
        world.add(controller.id, Opened._of([()]), home)
        self._realm.trace(map, "controller", player.name)
        info = PlayerInfo._of([player.name, avatar.id if avatar else 0])
        world.add(state.id, info, Owner._of([controller.id]), home)
        if self._realm.game.roster:
            world.add(state.id, AlwaysRelevant._of([]))
        else:
            world.remove(state.id, AlwaysRelevant)  # which a save may have brought
        map._players[controller.id] = player
        self._realm.trace(map, "player state", player.name)
        if avatar is not None:
            bodies.take_over(controller, avatar)
            if at is not None:
                world.add(avatar.id, at)
            world.carry_attachments(avatar.id)
        self._realm.anchors.add(player)
        for anchor, owner in anchors.pair_of(player):
            map._streamer.keeper.alias(owner, anchor)
            for id in world.linked(anchor, Owner):
                world.add(id, Owner._of([owner]))
        if avatar is not None:
            relations.vouch_for_placed(map, world.train(avatar.id, ())[0])
        if self._realm.vault.store is not None:
            bodies.add_new_declarations(controller, state, avatar)
        self._profiles.shelf.note_online(player.name, Place(map.name, map.copy, eye), new)

    def _aim(self, player: Player, avatar: Entity | None, eye: tuple[float, float]) -> None:
        map = player.map
        replicator, key = map._replicator, player._key_on(map)
        replicator.set_eye(key, *eye)
        replicator.set_avatar(key, avatar.id if avatar else 0)
        replicator.set_watched(key, map.state.id, True)
        replicator.set_watched(key, player.state.id, True)
        player._portals = None

    def _let_in(self, player: Player) -> None:
        if player.map.phase >= Phase.WAITING:
            self._give_features(player)
            self._enter(player, self._waiting.pop(player))

    def _give_features(self, player: Player) -> None:
        attaching.attach_features(player)
        player._entered = True

    def _enter(self, player: Player, new: bool) -> None:
        map = player.map
        if new:
            place = Place(map.name, map.copy, map._replicator.eye(player._key_on(map)))
            self._profiles.shelf.note_online(player.name, place, False)
        self._realm.trace(map, "input enabled", player.name)
        self._realm.announce(hooks.PlayerEntered(player, player.map, new))
        self._idle.append(player)

    def _unseat(self, session: Session, player: Player) -> list[bytes]:
        """Returns the notes that the client is still owed."""
        map = player.map
        attaching.detach_features(player)
        self._waiting.pop(player, None)
        if player in self._idle:
            self._idle.remove(player)
        ground, session.ground = session.ground, None
        assert ground is not None
        ground.close()
        session.is_seated = False
        unsent = map._replicator.close(player._key_on(map))
        del map._players[player.controller.id]
        return [note for note in unsent if Note(note[0]).outlasts_map]
