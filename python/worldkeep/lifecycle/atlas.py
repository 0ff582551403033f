"""Every map of a server, awake or asleep, and when each starts, sleeps and goes."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial

from worldkeep.game.features import Experience
from worldkeep.game.maps import MapDesign
from worldkeep.game.names import NAME_RULE, is_name
from worldkeep.game.structures import Component
from worldkeep.lifecycle import contents, map_notes
from worldkeep.lifecycle.map_run import MapRun
from worldkeep.store import StoreAway
from worldkeep.world.keeping.records import Note
from worldkeep.world.keeping.vault import MAPS
from worldkeep.world.map import Map
from worldkeep.world.phases import Phase, not_now
from worldkeep.world.realm import Realm


@dataclass
class _Entry:
    experience: Experience
    identity: Note | None = None  # as it is kept
    is_kept: bool = False  # whether the vault has a note on it
    visited: bool = False  # until then it runs on, for a script that has no players
    wanted_at: float = 0.0
    startable_at: float | None = None


def exists_already(map: Map) -> ValueError:
    return ValueError(
        f"The map {map._label} exists already. Get it with server.map(), close() it first, "
        "or open another copy."
    )


class Atlas:
    def __init__(self, realm: Realm) -> None:
        self._realm = realm
        self._maps: dict[tuple[str, str | None], Map] = {}
        self._entries: dict[Map, _Entry] = {}
        self.start = self.first()
        self.on_forgotten: Callable[[Map], None] = lambda map: None
        self.read_for_forgetting: Callable[[Map], None] = lambda map: None

    def first(self) -> Map:
        return self.find(next(iter(self._realm.game._maps)), None)

    @property
    def entrance(self) -> Map:
        """For a joiner whose own map is not known."""
        return self.start

    def begin(self) -> None:
        """In the first tick."""
        if self.start.phase is Phase.ASLEEP:
            self.wake(self.start)

    def known(self, name: str, copy: str | None) -> Map | None:
        """A copy must have been opened, and not closed since."""
        if copy is None and name in self._realm.game._maps:
            return self.find(name, None)
        return self._maps.get((name, copy))

    def find(self, map: Map | MapDesign | str, copy: str | None) -> Map:
        """It may be asleep."""
        if isinstance(map, Map) and copy is None:
            if map.phase is Phase.CLOSED:
                raise not_now(map, Phase.OPENING, "That")
            if map not in self._entries:
                raise ValueError(f"{map!r} is not one of this server's maps. Give its name.")
            return map
        design = self._design_of(map, copy)
        if (design.name, copy) not in self._maps:
            found = self._maps[design.name, copy] = Map(self._realm, design, copy)
            self._entries[found] = _Entry(design.experience)
        return self._maps[design.name, copy]

    def _design_of(self, map: Map | MapDesign | str, copy: str | None) -> MapDesign:
        name, designs = getattr(map, "name", map), self._realm.game._maps
        if not isinstance(name, str) or name not in designs:
            declared = ", ".join(repr(one) for one in designs)
            raise KeyError(f"There is no map named {name!r:.80}. The game declares {declared}.")
        if copy is not None and not is_name(copy):
            raise ValueError(f"{copy!r:.80} cannot name a copy of a map. Use {NAME_RULE}.")
        return designs[name]

    def configure(
        self,
        map: Map,
        seed: int | None,
        context: Iterable[Component],
        experience: Experience | None,
    ) -> None:
        entry = self._entries[map]
        if map.phase is not Phase.ASLEEP or entry.is_kept:
            raise exists_already(map)
        entry.experience, entry.identity = self.customise(map, seed, context, experience), None

    def customise(
        self,
        map: Map,
        seed: int | None,
        context: Iterable[Component],
        experience: Experience | None,
    ) -> Experience:
        """Returns the experience that it is to run."""
        game = self._realm.game
        if seed is not None and not (type(seed) is int and 0 <= seed < 2**64):
            raise ValueError(f"A seed is a whole number from 0 to 2**64 - 1, not {seed!r:.80}.")
        if not isinstance(context, Iterable) or isinstance(context, Mapping):
            raise TypeError(f"context= takes a list of components, not {context!r:.80}.")
        parts = game._state_parts(context)
        chosen = game._own_experience(experience or map._design.experience)
        map._context = parts
        if seed is not None:
            map._reseed(seed)
        return chosen

    def wake(self, map: Map, *, for_player: bool = False) -> MapRun:
        """If it raises StoreAway, the map sleeps on."""
        realm, entry = self._realm, self._entries[map]
        entry.wanted_at = realm.uptime
        entry.visited |= for_player
        if map.phase is Phase.ASLEEP:
            with realm.vault.reads.ahead(partial(contents.read_ahead, map)):
                map._load()
                map._run = MapRun(map, entry.experience)
                realm.maps.append(map)
                entry.startable_at = None
                with realm.journal.suspended():
                    map._run.start(realm.vault.note(map._id) if entry.is_kept else None)
        return map._run

    def tend(self, awaited: set[Map]) -> None:
        """Start the matches and end the maps whose time has come. Players are on their way to
        the `awaited` ones."""
        now = self._realm.uptime
        for map in list(self._realm.maps):
            entry, design = self._entries[map], map._design
            is_wanted = bool(map._players) or map in awaited or map._closing
            if is_wanted:
                entry.wanted_at = now
            if map._run.failure is not None:
                if not map._players:
                    with suppress(StoreAway), self.ready_to_stop(map, design.remember):
                        self.stop(map, remembered=design.remember, keep_copy=True)
            elif entry.visited and not is_wanted and self._is_due(design, now - entry.wanted_at):
                with suppress(StoreAway), self.ready_to_stop(map, design.remember):
                    self.stop(map, remembered=design.remember)
            elif map.phase is Phase.WAITING and self._may_start(map, entry, map in awaited):
                map._run.start_match()

    def ready_to_stop(self, map: Map, remembered: bool) -> AbstractContextManager[None]:
        """Reads ahead what that needs, or raises StoreAway."""

        def read() -> None:
            if map.phase is not Phase.ASLEEP:
                map._streamer.read_for_strays()
                if not remembered:
                    map._streamer.write_everything()
            if not remembered:
                map_notes.read_for_erasing(map)
                self.read_for_forgetting(map)

        return self._realm.vault.reads.ahead(read)

    def stop(self, map: Map, *, remembered: bool, keep_copy: bool = False) -> None:
        entry = self._entries[map]
        if map.phase is not Phase.ASLEEP:
            map._run.stop(remembered)
            if remembered:
                contents.put_away(map)
                self.write_note(map)
            elif self._realm.vault.store or map._streamer.holdings:
                map._streamer.write_everything()  # so that every row is listed, and can be erased
            self._put_to_sleep(map)
            self._realm.trace(map, "asleep" if remembered else "forgotten")
        if not remembered:
            map_notes.erase(map)
            entry.is_kept = entry.visited = False
            if map.copy is not None and not keep_copy:
                self._drop(map)
            self.on_forgotten(map)

    def _put_to_sleep(self, map: Map) -> None:
        map._streamer.abandon()  # handles keep its world alive, and must find it empty
        self._realm.maps.remove(map)
        map._unload(Phase.ASLEEP)

    # ---- Saves ----

    @property
    def remembered(self) -> list[Map]:
        """Those that sleep, and have something kept."""
        return [map for map, one in self._entries.items() if one.is_kept and map.phase < 0]

    def write_note(self, map: Map) -> None:
        entry = self._entries[map]
        if map._streamer.map_note_is_stale or not entry.is_kept:
            entry.identity = entry.identity or map_notes.identity_of(map, entry.experience.name)
            map_notes.write(map, entry.identity)
            entry.is_kept = True

    def read(self, start: str, copy: str | None) -> None:
        """Take up the maps of a save. Those that are awake must be as it has them."""
        realm, forgotten = self._realm, []
        for map in self._entries:
            if map.phase is Phase.ASLEEP:
                self._entries[map] = _Entry(map._design.experience)
                map._context = ()
                map._seed_from_server()
        for note in realm.vault.notes(MAPS):
            name = realm.game._renames.latest("map", note["name"])
            if name not in realm.game._maps:
                realm.warn("unknown-map", f"The map {name!r} is not declared; it is kept.")
                continue
            map = self.find(name, note["copy"])
            if not map._design.remember:
                forgotten.append(map)
            elif map.phase is Phase.ASLEEP:
                self._take_up(map, note)
            else:  # it may have been forgotten and opened anew since it was saved
                self._entries[map].is_kept = True
        for map, entry in list(self._entries.items()):
            if map.copy is not None and not entry.is_kept and map not in forgotten:
                self._drop(map)
        self.start = self.known(start, copy) or self.first()
        for map in forgotten:
            self.stop(map, remembered=False)

    def is_as_saved(self, map: Map) -> bool:
        """Whether the vault has this very map, so that its run can go on with other contents."""
        note, entry = self._realm.vault.note(map._id), self._entries[map]
        identity = entry.identity or map_notes.identity_of(map, entry.experience.name)
        if note is None or not map._design.remember or map.phase < Phase.WAITING:
            return False
        is_same = all(note[key] == value for key, value in identity.items())
        return is_same and not map._run.is_busy and (note["on"], note["off"]) == map._run.switches

    def abandon(self, map: Map) -> None:
        """Stop a map whose state is about to be replaced."""
        map._run.stop(remembered=map._design.remember)
        self._put_to_sleep(map)

    def restore_in_place(self, map: Map) -> None:
        note = self._realm.vault.note(map._id)
        assert note is not None
        contents.restore(map, note)
        contents.place_portals(map)

    def _take_up(self, map: Map, note: Note) -> None:
        realm, name = self._realm, note["experience"]
        experience = map._design.experience
        if name != experience.name:
            experience = realm.game._experiences.get(name, experience)
        if name != experience.name:
            realm.warn("unknown-experience", f"{map._label} runs its default, as {name!r} is gone.")
        identity = {key: note[key] for key in ("copy", "seed", "secret", "context", "experience")}
        self._entries[map] = _Entry(experience, identity, is_kept=True)
        map._seed, map._secret = note["seed"], note["secret"]
        map._context = map_notes.context_in(map, note)

    def discard(self, map: Map) -> None:
        self.stop(map, remembered=False, keep_copy=True)
        self._drop(map)
        self.on_forgotten(map)

    def _drop(self, map: Map) -> None:
        map._unload(Phase.CLOSED)
        del self._maps[map.name, map.copy], self._entries[map]

    @staticmethod
    def _is_due(design: MapDesign, idle: float) -> bool:
        return not design.remember or (
            design.sleep_after is not None and idle >= design.sleep_after
        )

    def _may_start(self, map: Map, entry: _Entry, is_awaited: bool) -> bool:
        design, now = map._design, self._realm.uptime
        if map._run.start_wanted:
            return True
        if design.manual_start or len(map._players) < design.min_players:
            entry.startable_at = None
            return False
        if entry.startable_at is None:
            entry.startable_at = now
        return not is_awaited or now - entry.startable_at >= design.start_timeout
