"""Where a server keeps the players who are away: in memory, or in its save."""

from collections.abc import Iterable
from dataclasses import replace

from worldkeep._core import Keeper, placed_id
from worldkeep.game.builtins import (
    Attachment,
    FromPrefab,
    Item,
    PlayerInfo,
    Position,
    Rotation,
    Steering,
    Velocity,
)
from worldkeep.game.features import Role
from worldkeep.game.prefab import flatten
from worldkeep.lifecycle.profile import Place, Profile
from worldkeep.world.anchors import anchor_of
from worldkeep.world.backstage import Archive
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import PLAYERS
from worldkeep.world.map import Map
from worldkeep.world.realm import Realm


def home_of(name: str) -> int:
    return placed_id(PLAYERS, name)


class Shelf:
    def __init__(self) -> None:
        self._profiles: dict[str, Profile] = {}

    def get(self, name: str) -> Profile | None:
        return self._profiles.get(name)

    def put(self, name: str, profile: Profile) -> None:
        self._profiles[name] = profile

    def take(self, name: str) -> None:
        self._profiles.pop(name, None)

    def listed(self, map: Map | None) -> list[tuple[str, Profile]]:
        """At least those who were on this map, or all. Their records may be left out."""
        return list(self._profiles.items())

    def read_ahead(self, name: str) -> None:
        """What `get` and `take` will read."""

    def note_online(self, name: str, place: Place, new: bool) -> None:
        """Where a player would come back if the server died now."""


class SavedShelf(Shelf):
    """A player's entities are rows like any other. This adds a note, and reads both."""

    def __init__(self, realm: Realm, online: Iterable[str] = ()) -> None:
        self._realm = realm
        self._online = set(online)

    def get(self, name: str) -> Profile | None:
        return None if name in self._online else self.read(name)

    def read_ahead(self, name: str) -> None:
        self._realm.vault.fetch([home_of(name)], [home_of(name)])

    def read(self, name: str) -> Profile | None:
        realm, home = self._realm, home_of(name)
        self.read_ahead(name)
        note, rows = realm.vault.note(home), realm.vault.rows(home)
        if note is None and not len(rows):
            return None
        profile = self._profile_in(note or {"name": name, "place": None, "moved": True})
        archive = Archive(realm.backstage, b"")
        world, declared = archive._world, realm.game._defaults
        world.refusal = ""
        keeper = Keeper(world, realm.vault.ledger, realm.vault.keeping, home, 32, False)
        realm.vault.report_damage(keeper.load(home, rows)[2], f"an entity of the player {name!r}")

        # A damaged record costs that entity's values, and not what it holds.
        holders = {archive._handle(id)[Item].container for id in world.query([Item])}
        lost = sorted(
            id for id in holders - {0, profile.controller, profile.state} if id not in world
        )
        bodies = (world.query([Steering]) or lost)[:1]
        info = PlayerInfo(name, *bodies)
        noted = Position(*(profile.place and profile.place.point) or ())
        body = (noted, Velocity(), Rotation(), *declared[Role.AVATAR], FromPrefab(0))
        if profile.controller not in world:
            world.spawn(profile.controller, 1, declared[Role.CONTROLLER], ())
        if profile.state not in world:
            world.spawn(profile.state, 1, (*declared[Role.STATE], info), ())
        if PlayerInfo not in archive._handle(profile.state):  # as after an edit by hand
            world.add(profile.state, info)
        avatar, place = archive._handle(profile.state)[PlayerInfo].avatar, profile.place
        if avatar and avatar not in world:
            world.spawn(avatar, 1, flatten(body).values(), ())
        if avatar:
            world.remove(avatar, Attachment)  # whatever they rode stays on the map
            if Position not in archive._handle(avatar):
                world.add(avatar, noted)
            at = archive._handle(avatar)[Position]
            if place is not None and not profile.moved:
                place = replace(place, point=(at.x, at.y))
        return replace(profile, records=world.capture(world.everything(), ()), place=place)

    def put(self, name: str, profile: Profile) -> None:
        self._online.discard(name)
        self._write(name, profile.place, profile.moved, profile.new)

    def take(self, name: str) -> None:
        self._realm.vault.erase_home(home_of(name))
        self._realm.vault.erase_note(home_of(name))

    def listed(self, map: Map | None) -> list[tuple[str, Profile]]:
        notes = self._realm.vault.notes(PLAYERS if map is None else self._roll(map.name, map.copy))
        return [
            (one["name"], self._profile_in(one)) for one in notes if one["name"] not in self._online
        ]

    def note_online(self, name: str, place: Place, new: bool) -> None:
        self._online.add(name)
        self._write(name, place, False, new)

    def _write(self, name: str, place: Place | None, moved: bool, new: bool) -> None:
        note = {"kind": "player", "name": name, "id": home_of(name), "moved": moved, "new": new}
        first = place and self._realm.game._renames.first("map", place.map)
        note["place"] = place and {"map": first, "copy": place.copy, "point": place.point}
        roll = self._roll(place.map, place.copy) if place else 0
        self._realm.vault.write_note(home_of(name), PLAYERS, note, roll)

    def _roll(self, map: str, copy: str | None) -> int:
        first = self._realm.game._renames.first("map", map)
        return placed_id(placed_id(PLAYERS, f"\0{first}"), copy or "")

    def _profile_in(self, note: Note) -> Profile:
        place, anchor = note["place"], anchor_of(note["name"])
        if place is not None:
            name = self._realm.game._renames.latest("map", place["map"])
            place = Place(name, place["copy"], place["point"] and tuple(place["point"]))
        return Profile(b"", anchor, anchor + 1, place, note["moved"], note.get("new", False))
