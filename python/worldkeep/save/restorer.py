"""Replaces the running world with what the store holds, within one tick."""

from worldkeep.lifecycle import luggage
from worldkeep.lifecycle.conductor import Conductor
from worldkeep.lifecycle.profile import Profile
from worldkeep.world.keeping import server_notes
from worldkeep.world.map import Map
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm
from worldkeep.world.streaming.area_notes import Holding


def resume(realm: Realm, conductor: Conductor) -> bool:
    """Take up the server's own state and the list of its maps. Returns whether there was any."""
    start = server_notes.read(realm)
    if start is not None:
        conductor.atlas.read(*start)
    return start is not None


def count_waiting(realm: Realm, awaited: set[Holding]) -> int:
    """Of these and their instances. Others do not count: a busy world always wants more cells."""
    unread = sum(len(map._streamer.unread) for map in realm.maps)
    return unread + sum(
        patch.is_among(awaited) for map in realm.maps for patch in map._streamer.backlog
    )


def swap(realm: Realm, conductor: Conductor) -> None:
    """Players whose map is the same stay on it. The others leave, and are brought as joiners."""
    atlas, presence, travels = conductor.atlas, conductor.presence, conductor.travels
    realm.vault.start_over()
    same = [map for map in realm.maps if atlas.is_as_saved(map)]
    staying: dict[Player, tuple[Map, Profile]] = {}
    for player in presence.players.values():
        map, profile = player.map, conductor.profiles.saved(player.name)
        place = profile.place if profile and not (profile.moved or profile.new) else None
        if profile and place and (place.map, place.copy) == (map.name, map.copy) and map in same:
            staying[player] = (map, profile)

    # What the hooks of this part do and keep is of the world that is being given up.
    for key, player in list(presence.players.items()):
        if player not in staying:
            presence.leave(travels.sessions[key], player, None, returning=True)
    while other := next((map for map in realm.maps if map not in same), None):
        atlas.abandon(other)
    inputs = {player: luggage.inputs_of(player.controller) for player in staying}
    for player in staying:
        presence.close_inventories(player)
    for map in (*same, realm.backstage):
        map._streamer.abandon()
    realm.vault.start_over()

    conductor.profiles.start_over(online=[player.name for player in staying])
    travels.forget_profiles()
    resume(realm, conductor)
    for map in same:
        atlas.restore_in_place(map)
    for player, (map, profile) in staying.items():
        presence.refit(player, map, profile, inputs[player])
    for map in same:
        map._streamer.want_again()
    travels.start_over()
    conductor.migrations.start_over()
