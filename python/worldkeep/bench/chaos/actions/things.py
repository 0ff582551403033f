"""Making, changing, linking and destroying entities."""

import worldkeep as wk
from worldkeep.bench.chaos.actions import action
from worldkeep.bench.chaos.game import Link, Luck, Season, Stamina, Tag
from worldkeep.bench.chaos.model import Target, Thing
from worldkeep.bench.chaos.stage import NothingFits, Stage, place_of, spot_of, tag


@action(3)
def spawn(stage: Stage) -> None:
    map, point, declared = stage.map(), stage.point(), stage.declared
    kind = stage.pick(["prop", "prop", "bag", "gem"])
    parts: list[wk.Component | wk.ItemKind] = [wk.Position(*point)]
    parts += [*declared.basics, wk.Inventory()] if kind == "prop" else [declared.game.items[kind]]
    if persistent := stage.chance(0.1) and kind == "prop":
        parts.append(wk.Persistent())
    layer = declared.night if stage.chance(0.2) else None
    entity = map.spawn(*parts, layer=layer)
    stage.enrol(entity, Thing(kind, spot=(place_of(map), point), persistent=persistent))
    if layer or persistent:
        stage.say(" ", tag(entity), "is", "of the night" * bool(layer), "persistent" * persistent)


@action(1)
def destroy(stage: Stage) -> None:
    entity = stage.entity(roles=False)
    stage.say("destroy", tag(entity))
    stage.model.destroy(tag(entity))
    entity.destroy()


@action(3)
def write(stage: Stage) -> None:
    entity, edition = stage.entity(), stage.declared.edition
    dents, points = stage.rng.randrange(3), stage.rng.randrange(200)
    words = "w" * stage.pick([0, 0, 5, 1100])  # the last is too long for a datagram
    stage.say("write", tag(entity), dents, len(words), points)
    entity.add(edition.worn(dents, words))
    stage.model.change(tag(entity), dents=dents, words=words)
    if not edition.lean:
        entity.add(Luck(points))
        stage.model.change(tag(entity), luck=points)
    if Stamina in entity:
        entity[Stamina].points = points
        stage.model.change(tag(entity), stamina=points)
    stage.server.state[Season].number = points


@action(2)
def refer(stage: Stage) -> None:
    entity = stage.entity()
    named = stage.entity(on=entity.map)
    stage.say("refer from", tag(entity), "to", tag(named))
    entity[Link].to = named
    stage.model.change(tag(entity), link=stage.target(named))


@action(1.5)
def own(stage: Stage) -> None:
    entity = stage.entity(roles=False)
    owner = None if stage.chance(0.1) else stage.entity(on=entity.map)
    stage.say("give", tag(entity), "the owner", owner and tag(owner))
    try:
        entity.owner = owner
    except ValueError as error:
        _require_loop(error)
    stage.model.change(tag(entity), owner=stage.target(owner) if owner else Target())


@action(2)
def attach(stage: Stage) -> None:
    """An avatar that is attached rides, which the model need not know: it is never carried off."""
    child = stage.entity(wk.Position)
    parent = stage.entity(wk.Position, on=child.map)
    stage.say("attach", tag(child), "to", tag(parent))
    try:
        child.attach_to(parent, (1.0, 0.5))
    except ValueError as error:
        _require_loop(error)
    if not stage.role_of(child):
        stage.model.change(tag(child), parent=tag(parent), spot=None)


@action(3)
def teleport(stage: Stage) -> None:
    entity, point = stage.entity(wk.Position), stage.point()
    stage.say("teleport", tag(entity), point)
    entity.teleport(*point)
    if not stage.role_of(entity):
        stage.model.change(tag(entity), parent=0, spot=(place_of(entity.map), point))


@action(0.5)
def detach(stage: Stage) -> None:
    child = stage.adopt(stage.pick(one for one in stage.map().query(Tag) if one.parent))
    stage.say("detach", tag(child))
    child.detach()
    if not stage.role_of(child):
        stage.model.change(tag(child), parent=0, spot=spot_of(child))


@action(1)
def set_alarm(stage: Stage) -> None:
    entity, seconds = stage.entity(), stage.pick([0.0, 0.3, 0.9])
    stage.say("set an alarm on", tag(entity), seconds)
    entity.after(seconds, stage.ring)
    stage.model.change(tag(entity), alarms=stage.thing(entity).alarms + 1)


def _require_loop(error: ValueError) -> None:
    raise NothingFits if "itself" in str(error) else error
