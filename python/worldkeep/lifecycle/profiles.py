"""Where profiles come from and go to: this server's memory, the game's service, or the client."""

import json
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from worldkeep.errors import Rejected
from worldkeep.lifecycle import profile_export, profile_import
from worldkeep.lifecycle.profile import SIMULATED, Place, Profile
from worldkeep.lifecycle.profile_import import BadProfile
from worldkeep.lifecycle.shelf import SavedShelf, Shelf
from worldkeep.lifecycle.waiting import Job, Steps, awaited
from worldkeep.limits import LARGEST_HELLO, MOST_PROFILE_ENTITIES
from worldkeep.store import StoreAway
from worldkeep.world.map import Map
from worldkeep.world.player import Player
from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")
_RETRY_AFTER = 5.0  # seconds
_Move = tuple[Callable[[Place | None], bool], Place | None]  # from which places, and where to


@dataclass
class _Unsaved:
    document: dict[str, Any]
    not_before: float = 0.0


class Profiles:
    def __init__(self, realm: Realm) -> None:
        self._realm = realm
        self.shelf = Shelf() if realm.vault.store is None else SavedShelf(realm)
        # Of those whom the service has: the place as it was saved, and a profile without records
        # that goes on being moved as if it were kept.
        self._handed: dict[str, tuple[object, Profile]] = {}
        self._missed: dict[str, list[_Move]] = {}  # by those who are being loaded
        self._unsaved: dict[str, _Unsaved] = {}
        # One save at a time for each name, so that an older one never lands after a newer.
        self._saving: dict[str, Steps[None]] = {}

    # ---- Joining ----

    def obtain(self, name: str, identity: str, options: Mapping[str, Any]) -> Job[Profile | None]:
        """None is a new player. The job raises Rejected if it cannot tell."""
        return Job(self._obtain(name, identity, options), self._realm.game.load_timeout)

    def _obtain(
        self, name: str, identity: str, options: Mapping[str, Any]
    ) -> Steps[Profile | None]:
        game = self._realm.game
        if (kept := self.shelf.get(name)) is not None:
            return kept
        if game._profile_loader is not None:
            profile = yield from self._load(game._profile_loader, name, identity)
            if profile is not None:
                return profile
        if not game.client_profiles or options.get("profile") is None:
            return None
        try:
            return profile_import.read(self._realm, options["profile"], trusted=False)
        except BadProfile as error:
            raise Rejected(f"Your profile cannot be used. In {error}.") from None

    def _load(
        self, loader: Callable[..., object], name: str, identity: str
    ) -> Steps[Profile | None]:
        missed = self._missed[name] = []
        try:
            document = yield from awaited(loader(name))
            if document is None:
                return None
            profile = profile_import.read(self._realm, document, trusted=True)
        except Rejected:
            raise
        except Exception as error:
            # An outage is no fault in the game's code, so it is logged and not raised.
            log.error("The profile of %r could not be loaded.", name, exc_info=error)
            raise Rejected(
                "Your profile cannot be loaded just now. Nothing is lost; try again later."
            ) from error
        finally:
            if self._missed.get(name) is missed:
                del self._missed[name]
        owner = document.get("identity")
        is_free = str(owner).startswith(SIMULATED) and not identity.startswith(SIMULATED)
        if owner not in (None, identity) and not is_free:
            raise Rejected(f"The name {name!r} belongs to somebody else here. Choose another.")
        saved, shadow = self._handed.get(name, (None, None))
        if shadow is not None and saved == document.get("place"):  # they played nowhere else
            return profile.moved_to(shadow.place) if shadow.moved else profile
        for move in missed:
            profile = _after(move, profile)
        return profile

    def claim(self, name: str) -> None:
        """They are arriving now."""
        self.shelf.take(name)
        self._handed.pop(name, None)

    def peek(self, name: str, obtained: Profile | None) -> Profile | None:
        """What is kept may have been moved since they obtained it."""
        return self.shelf.get(name) or obtained

    def saved(self, name: str) -> Profile | None:
        """As the save has them, even if they are playing."""
        return self.shelf.read(name) if isinstance(self.shelf, SavedShelf) else None

    def start_over(self, online: list[str]) -> None:
        """A slot was loaded."""
        self.shelf = SavedShelf(self._realm, online)
        self._handed.clear()

    # ---- Leaving ----

    def export_for(self, player: Player) -> str:
        if not self._realm.game.client_profiles:
            raise Rejected("This game keeps its profiles. See wk.Game(client_profiles=True).")
        text = json.dumps(profile_export.export(player, trusted=False))
        if len(text) > LARGEST_HELLO - 1024 or text.count('"number": ') > MOST_PROFILE_ENTITIES:
            raise Rejected("This profile is too large to be brought back. Carry less.")
        return text

    def offer(self, player: Player, identity: str, elsewhere: Place | None, new: bool) -> None:
        """While their entities are still there."""
        if self._realm.game._profile_saver is not None:
            document = {**profile_export.export(player, trusted=True), "identity": identity}
            if elsewhere is not None:
                document |= {"place": _described(elsewhere), "moved": True}
            if new:
                document["new"] = True
            self._unsaved[player.name] = _Unsaved(document)

    def keep(self, name: str, profile: Profile) -> None:
        self.shelf.put(name, profile)

    def move(
        self, origin: Map | None, is_moved: Callable[[Place | None], bool], to: Place | None
    ) -> None:
        """Those who are away will come back elsewhere."""
        move = (is_moved, to)
        for name, profile in self.shelf.listed(origin):
            if is_moved(profile.place):
                self.shelf.put(name, profile.moved_to(to))
        for name, (saved, shadow) in self._handed.items():
            self._handed[name] = (saved, _after(move, shadow))
        for missed in self._missed.values():
            missed.append(move)

    # ---- Saving ----

    @property
    def is_busy(self) -> bool:
        now = self._realm.uptime
        return bool(self._saving) or any(one.not_before <= now for one in self._unsaved.values())

    def tend(self) -> None:
        now = self._realm.uptime
        for name, unsaved in self._unsaved.items():
            if name not in self._saving and unsaved.not_before <= now:
                self._saving[name] = self._save(name, unsaved)
        # A save has no timeout: one that was given up on could still land, and after the next.
        for name, steps in list(self._saving.items()):
            if next(steps, "done") == "done":
                del self._saving[name]

    def _save(self, name: str, unsaved: _Unsaved) -> Steps[None]:
        game = self._realm.game
        assert game._profile_saver is not None
        place = deepcopy(unsaved.document.get("place"))
        try:
            yield from awaited(game._profile_saver(name, unsaved.document))
        except Exception as error:
            log.error("The profile of %r could not be saved; it is kept.", name, exc_info=error)
            unsaved.not_before = self._realm.uptime + _RETRY_AFTER
            return
        while self._unsaved[name] is unsaved:
            reads = self._realm.vault.reads
            with suppress(StoreAway), reads.ahead(partial(self.shelf.read_ahead, name)):
                del self._unsaved[name]
                if game._profile_loader is not None and (kept := self.shelf.get(name)):
                    # They may play elsewhere before they come back.
                    self.shelf.take(name)
                    self._handed[name] = (place, replace(kept, records=b""))
                return
            yield

    def finish(self) -> None:
        """The server is closing: one more try for each, and a wait for those under way."""
        for unsaved in self._unsaved.values():
            unsaved.not_before = 0.0
        deadline = time.monotonic() + self._realm.timeout
        self.tend()
        while self.is_busy and time.monotonic() < deadline:
            time.sleep(0.01)
            self.tend()
        if self._unsaved:
            names = ", ".join(repr(name) for name in self._unsaved)
            self._realm.errors.append(
                RuntimeError(f"The server closed before the service took the profiles of {names}.")
            )


def _after(move: _Move, profile: Profile) -> Profile:
    is_moved, to = move
    return profile.moved_to(to) if is_moved(profile.place) else profile


def _described(place: Place) -> dict[str, Any]:
    return {"map": place.map, "copy": place.copy, "position": place.point and list(place.point)}
