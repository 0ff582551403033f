"""The two halves of a travel, which on a cluster happen in different processes."""

from dataclasses import replace

from worldkeep.cluster.far_maps import key_of
from worldkeep.cluster.host.custody import Custody
from worldkeep.cluster.host.parcel import Parcel
from worldkeep.game.builtins import Home, Item, Owner, PlayerInfo, Position
from worldkeep.lifecycle.atlas import Atlas
from worldkeep.lifecycle.presence import Presence
from worldkeep.lifecycle.profile import Place, Profile, belongings_of
from worldkeep.lifecycle.profiles import Profiles
from worldkeep.lifecycle.shelf import home_of
from worldkeep.net.session import Session
from worldkeep.world import anchors, bodies, hooks
from worldkeep.world.entity import Entity
from worldkeep.world.map import Map
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm


class HostProfiles(Profiles):
    def __init__(self, realm: Realm, custody: Custody) -> None:
        super().__init__(realm)
        self._custody = custody

    def peek(self, name: str, obtained: Profile | None) -> Profile | None:
        parcel = self._custody.parcels.get(name)
        return parcel.profile if parcel else super().peek(name, obtained)

    def is_unsaved(self, name: str) -> bool:
        """Whether the game's profile service has yet to take them."""
        return name in self._unsaved

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def is_saving(self, name: str) -> bool:
        return name in self._saving

    def withdraw(self, name: str) -> None:
        """They go to another map. What the service is owed is older than what that will send."""
        self._unsaved.pop(name, None)


class HostPresence(Presence):
    def __init__(self, realm: Realm, profiles: Profiles, atlas: Atlas, custody: Custody) -> None:
        super().__init__(realm, profiles)
        self._atlas = atlas
        self._custody = custody

    def pack_up(
        self, session: Session, player: Player, map: Map, at: Position, forced: bool
    ) -> Parcel:
        """As `move`, but they end up as rows. Raises what a `PlayerLeaving` handler raises."""
        realm, origin, dock = self._realm, player.map, self._realm.backstage
        old, new = (
            hooks.PlayerData(player.controller, player.state),
            self._waiting.get(player, False),
        )
        draft, unsent = self._take_leave(session, player, map, forced)
        previous = origin._world.capture([old.controller.id, old.state.id], ())
        avatar = self._carry(player, draft, dock)
        self._destroy_pair(old, origin)
        origin._streamer.keeper.flush()

        pair = player.controller.id, player.state.id
        ids = self._moor(player, avatar, at)
        place = Place(map.name, map.copy, (at.x, at.y))
        profile = Profile(dock._world.capture(ids, ()), *pair, place, new=new)
        dock._streamer.keeper.put_away(home_of(player.name))
        dock._world.destroy(dock._world.having(ids, ()))
        # If the parcel is lost, they come as one who was moved while away.
        self._profiles.keep(player.name, replace(profile, moved=True))
        realm.anchors.remove(player.name)
        player._key = None
        del self.players[session.key]
        realm.announce(hooks.PlayerLeft(player.name, origin))
        return Parcel(profile, key_of(origin), (old.controller.id, old.state.id, previous), unsent)

    def _moor(self, player: Player, avatar: Entity | None, at: Position) -> list[int]:
        """Make them what is saved of a player. Returns all of their entities."""
        controller, state, dock = player.controller, player.state, player.map
        world, home = dock._world, Home._of([home_of(player.name), True])
        info = PlayerInfo._of([player.name, avatar.id if avatar else 0])
        world.add(controller.id, home)
        world.add(state.id, info, Owner._of([controller.id]), home)
        if avatar is not None:
            bodies.take_over(controller, avatar)
            world.add(avatar.id, at)
            world.carry_attachments(avatar.id)
        for anchor, id in anchors.pair_of(player):
            dock._streamer.keeper.alias(id, anchor)
        return [controller.id, state.id, *belongings_of(controller, state, avatar)]

    def _arrival_of(self, player: Player, profile: Profile | None) -> hooks.PlayerArriving:
        self._renumber_items(player)
        parcel, map = self._custody.parcels.pop(player.name, None), player.map
        if parcel is None:
            return super()._arrival_of(player, profile)
        for note in parcel.unsent:
            map._replicator.tell_note([player._key_on(map)], note, True)
        origin = self._atlas.find(*parcel.origin)
        return hooks.PlayerArriving(
            player, map, False, origin, self._copy_of(origin, *parcel.previous)
        )

    def _renumber_items(self, player: Player) -> None:
        """An inventory is ordered by ids, and another process's may be higher than any of ours."""
        map = player.map
        ids = belongings_of(player.controller, player.state, player.avatar)
        items = [entity[Item] for entity in map._handles(map._world.having(ids, [Item]))]
        for item in sorted(items, key=lambda item: item.order):
            item.order = self._realm.take_ids(1)
