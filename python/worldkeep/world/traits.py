"""Components that come and go by declaration: features', and those not saved or not carried."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from worldkeep.game.builtins import Dormant, FromPrefab, Item
from worldkeep.game.features import Feature, Role
from worldkeep.game.names import code_of
from worldkeep.game.structures import Component, key_of
from worldkeep.world.keeping.values import refit, unpack, values_of

if TYPE_CHECKING:
    from worldkeep.game.game import Game
    from worldkeep.world.entity import Entity
    from worldkeep.world.map import Map
    from worldkeep.world.realm import Realm

log = logging.getLogger("worldkeep.server")
Classes = frozenset[type[Component]]


def add_missing(entity: "Entity", components: Iterable[Component]) -> None:
    """What lies dormant wakes; what is there stays as it is."""
    missing: dict[type[Component], Component] = {}
    for one in components:
        if type(one) not in entity:
            missing.setdefault(type(one), one)
    if not missing:
        return
    if Dormant in entity:
        wake(entity, missing.values())
    entity.map._world.add(entity.id, *(one for cls, one in missing.items() if cls not in entity))


def wake(entity: "Entity", components: Iterable[Component]) -> None:
    """Only those that lie dormant."""
    dormant, map = dormant_of(entity), entity.map
    for cls in {type(one): None for one in components}:
        packed = dormant.pop(key_of(cls), None)
        if packed is not None and cls not in entity:
            values = unpack(cls._fields.describe(), packed, map)
            fitted = [refit(field.codec, values[field.name]) for field in cls._fields]
            map._world.add(entity.id, cls._of(fitted))
    _set_dormant(entity, dormant)


def put_to_sleep(entity: "Entity", role: Role, active: Sequence[Feature]) -> None:
    """Put away the components of the features that are not active."""
    if idle := _idle_classes(entity.map._realm, role, tuple(active)):
        make_dormant(entity, idle)


def make_dormant(entity: "Entity", classes: Iterable[type[Component]]) -> None:
    map, idle = entity.map, [cls for cls in classes if cls in entity]
    if not idle:
        return
    dormant = dormant_of(entity)
    for cls in idle:
        # Items must stay somewhere, and an avatar needs what moves it.
        if not cls._builtin or (cls._holds_items and not map._world.linked(entity.id, Item)):
            try:
                more = {**dormant, key_of(cls): cls._fields.pack(values_of(entity, cls))}
                _set_dormant(entity, more)
            except ValueError as error:
                log.warning("%s is too large to put away, so it stays: %s", cls.__name__, error)
            else:
                dormant = more
                map._world.remove(entity.id, cls)


def _idle_classes(realm: "Realm", role: Role, active: tuple[Feature, ...]) -> list[type[Component]]:
    key = (role, active)
    if key not in realm.idle_classes:
        game = realm.game
        idle = {type(one) for feature in game._features.values() for one in feature._adds[role]}
        idle -= {type(one) for one in game._defaults[role]}
        idle -= {type(one) for feature in active for one in feature._adds[role]}
        realm.idle_classes[key] = sorted(idle, key=key_of)
    return realm.idle_classes[key]


def refill(map: "Map", ids: Sequence[int], lost: Classes) -> None:
    """Entities that were stored without these components get them again as they were declared."""
    realm, world = map._realm, map._world
    if lost not in realm.losses:
        realm.losses[lost] = Loss(realm, lost)
    keys, kinds = realm.losses[lost].keys, realm.losses[lost].kinds
    if not keys:
        return
    for entity in map._handles(world.having(ids, [Dormant])):
        if not keys.isdisjoint(dormant := dormant_of(entity)):
            _set_dormant(entity, {key: one for key, one in dormant.items() if key not in keys})
    for item in map._handles(world.having(ids, [Item])) if kinds else ():
        add_missing(item, kinds.get(item[Item].kind, ()))
    if born := map._handles(world.having(ids, [FromPrefab])):
        prefabs = prefabs_by_code(realm.game)
        for entity in born:
            add_missing(entity, _among(prefabs.get(entity[FromPrefab].code, ()), lost))


class Loss:
    """What `refill` needs to know of some classes, worked out once."""

    def __init__(self, realm: "Realm", lost: Classes) -> None:
        self.keys = {key_of(cls) for cls in lost if not cls._internal}
        kinds = {code: _among(kind._components, lost) for code, kind in realm.catalog.kinds.items()}
        self.kinds = {code: components for code, components in kinds.items() if components}


def _among(components: Iterable[Component], classes: Classes) -> list[Component]:
    return [one for one in components if type(one) in classes]


def prefabs_by_code(game: "Game") -> dict[int, tuple[Component, ...]]:
    """For `FromPrefab`, which may have been saved under an earlier name."""
    return {0: game._defaults[Role.AVATAR]} | {
        code_of(name): prefab._components
        for present, prefab in game._prefabs.items()
        for name in game._renames.names("prefab", present)
    }


def refill_pair(controller: "Entity", state: "Entity", lost: Classes) -> None:
    declared = controller.map._realm.game._defaults
    for entity, role in ((controller, Role.CONTROLLER), (state, Role.STATE)):
        if missing := _among(declared[role], lost):
            add_missing(entity, missing)


def dormant_of(entity: "Entity") -> dict[str, bytes]:
    return dict(entity[Dormant].components) if Dormant in entity else {}


def _set_dormant(entity: "Entity", dormant: dict[str, bytes]) -> None:
    if dormant:
        known = entity.map._realm.vault.layouts.numbers
        numbers = {key: known[key] for key in dormant}  # older ones were converted as they loaded
        entity.map._world.add(entity.id, Dormant._of([dormant, numbers]))
    elif Dormant in entity:
        entity.map._world.remove(entity.id, Dormant)
