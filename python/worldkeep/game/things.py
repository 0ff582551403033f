"""The part of `Game` that declares what entities are made of, and how they look."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from types import MappingProxyType
from typing import TypeVar, overload

from worldkeep.errors import DeclarationError
from worldkeep.game.builtins import ApplySaved, FromPrefab, Position
from worldkeep.game.checks import add_unique, distinct, require, require_list, require_subclass
from worldkeep.game.ground import Tile
from worldkeep.game.items import OTHER_HAND, READY_SLOTS, ItemKind, Slot
from worldkeep.game.looks import Colour, Look, checked_look
from worldkeep.game.names import check_name, code_of
from worldkeep.game.places import FilePath, Places
from worldkeep.game.prefab import Prefab, flatten
from worldkeep.game.structures import Audience, Component, Options

ComponentT = TypeVar("ComponentT", bound=type[Component])


class Things(Places):
    def __init__(self) -> None:
        super().__init__()
        self._components: dict[str, type[Component]] = {}
        self._options: dict[type[Component], Options] = {}
        self._looks: dict[type[Component], Look] = {}
        self._slots = {slot.name: slot for slot in READY_SLOTS}
        self._items: dict[str, ItemKind] = {}
        self._prefabs: dict[str, Prefab] = {}

    @property
    def components(self) -> Mapping[str, type[Component]]:
        """The game's own components by name, for a client that was sent the declarations."""
        return MappingProxyType(self._components)

    @property
    def items(self) -> Mapping[str, ItemKind]:
        return MappingProxyType(self._items)

    @property
    def slots(self) -> Mapping[str, Slot]:
        return MappingProxyType(self._slots)

    @property
    def looks(self) -> Mapping[type[Component], Look]:
        """Those of components, in the order of declaration. Kinds and tiles have their `look`."""
        return MappingProxyType(self._looks)

    @overload
    def component(self, cls: ComponentT, /) -> ComponentT: ...
    @overload
    def component(
        self,
        /,
        *,
        visible_to: Audience = ...,
        saved: bool = ...,
        carried: bool = ...,
        version: int = ...,
    ) -> Callable[[ComponentT], ComponentT]: ...
    def component(
        self,
        cls: ComponentT | None = None,
        /,
        *,
        visible_to: Audience = Audience.EVERYONE,
        saved: bool = True,
        carried: bool = True,
        version: int = 1,
    ) -> ComponentT | Callable[[ComponentT], ComponentT]:
        """Declare a class that derives from `wk.Component`. `version` is for migrations."""
        require(type(version) is int and version >= 1, "version", "a whole number from 1 up")
        require(isinstance(visible_to, Audience), "visible_to", "wk.OWNER or wk.SERVER")

        def declare(cls: ComponentT) -> ComponentT:
            require_subclass(cls, Component)
            if cls._builtin is not None:
                raise DeclarationError(f"{cls.__name__} is built in, or derives from what is.")
            add_unique("component", self._components, check_name("a component", cls.__name__), cls)
            self._options[cls] = Options(visible_to, saved, carried, version)
            return cls

        return declare if cls is None else declare(cls)

    def slot(self, name: str) -> Slot:
        """Declare an equipment slot beside the 16 in `wk.Slot`."""
        slot = Slot(distinct("slot", name, self._slots))
        add_unique("slot", self._slots, name, slot)
        return slot

    def item(
        self,
        name: str,
        *components: Component | Prefab,
        slots: Iterable[Slot] = (),
        stack: int = 1,
        two_handed: bool = False,
        animation_set: str | None = None,
        sockets: Mapping[Slot, str] | None = None,
    ) -> ItemKind:
        """Declare a kind of item, the components that each starts with, and the slots it fits.

        Up to `stack` of them share one entity. A two-handed one empties the other hand.
        `sockets` names where it is drawn in a slot, if not at the slot itself.
        """
        slots, sockets = require_list(slots, "slots"), dict(sockets or {})
        if two_handed and not slots:
            slots = (Slot.RIGHT_HAND,)
        parts = self._frozen(components)
        for slot in slots:
            if slot not in self._slots.values():
                raise DeclarationError(f"{slot!r} is neither in wk.Slot nor from game.slot().")
        require(type(stack) is int and 1 <= stack < 2**32, "stack", "a whole number from 1 up")
        require(set(sockets) <= set(slots), "sockets", "for slots that the item fits")
        require(not two_handed or bool(OTHER_HAND.keys() & slots), "two_handed", "for a hand")
        for part in parts:
            if isinstance(part, Position):
                raise DeclarationError(f"{name} cannot declare a Position. Give one when spawning.")
            if stack > 1 and part._holds_items:
                raise DeclarationError(f"{name} has an {type(part).__name__}, so it cannot stack.")
        for word in (*sockets.values(), *([animation_set] if animation_set is not None else [])):
            check_name("a socket or an animation set", word)
        name = distinct("item", name, self._items)
        kind = ItemKind(
            name, slots, stack, bool(two_handed), animation_set, sockets, parts, self._renames
        )
        add_unique("kind of item", self._items, name, kind)
        return kind

    def prefab(self, name: str, *components: Component | Prefab) -> Prefab:
        """Name a set of components, for `map.spawn(prefab, ...)`."""
        parts = self._frozen(components)
        options = [self._options[type(part)] for part in parts if type(part) in self._options]
        name = distinct("prefab", name, self._prefabs)
        waits = any(isinstance(part, ApplySaved) for part in parts)
        if waits or not all(one.saved and one.carried for one in options):
            parts = self._frozen((*parts, FromPrefab(code_of(name))))
        prefab = Prefab(name, parts)
        add_unique("prefab", self._prefabs, name, prefab)
        return prefab

    def look(
        self,
        what: type[Component] | ItemKind | Tile,
        *,
        shape: str | None = None,
        colour: str | Colour | None = None,
        size: float = 1.0,
        image: FilePath | None = None,
    ) -> None:
        """Say how viewers draw entities with a component, a kind of item or a tile.

        `size` is metres across. A client that lacks the game's code is sent all but the `image`.
        """
        name = getattr(what, "name", None)
        if isinstance(what, ItemKind | Tile):
            declared = self._items if isinstance(what, ItemKind) else self._tiles
            is_ours, earlier = declared.get(str(name)) is what, what.look
        else:
            is_ours = isinstance(what, type) and what in self._options
            earlier = self._looks.get(what) if is_ours else None
        if not is_ours:
            raise DeclarationError(
                f"{what!r:.80} cannot have a look. Give a class from this game's @game.component, "
                "or what its game.item() or game.tile() returned."
            )
        if earlier is not None:
            raise DeclarationError(f"{what!r} has a look already. Give it all in one call.")
        look = checked_look(shape, colour, size, image)
        if isinstance(what, ItemKind | Tile):
            object.__setattr__(what, "look", look)
        elif self._options[what].visible_to is Audience.SERVER:
            raise DeclarationError(
                f"No client is sent {what.__name__}, so its look would never show. Give the look "
                "to a component that clients see."
            )
        else:
            self._looks[what] = look

    def _frozen(self, parts: Iterable[Component | Prefab]) -> tuple[Component, ...]:
        components = flatten(parts)
        for cls in components:
            if cls._builtin is None and cls not in self._options:
                raise DeclarationError(f"Declare {cls.__name__} with @game.component before use.")
        return tuple(copy(component) for component in components.values())
