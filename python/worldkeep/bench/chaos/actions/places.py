"""Cells, tiles, instances, layers, resets, features and whole maps."""

import worldkeep as wk
from worldkeep._core import placed_id
from worldkeep.bench.chaos.actions import action
from worldkeep.bench.chaos.game import CAVE, PLACES
from worldkeep.bench.chaos.model import Camp
from worldkeep.bench.chaos.stage import NothingFits, Stage, place_of


@action(1)
def pin(stage: Stage) -> None:
    map, point, activate = stage.map(), stage.point(), stage.chance(0.6)
    stage.say("pin", map, point, activate)
    stage.held.append(map.keep_loaded(point, activate=activate))


@action(1.5)
def release(stage: Stage) -> None:
    held = stage.pick(stage.held)
    stage.say("release a", type(held).__name__)
    stage.held.remove(held)
    held.release()


@action(1)
def dig(stage: Stage) -> None:
    map, (x, _), name = stage.map(), stage.point(), stage.pick(["grass", "wall"])
    point = (x // 1, 12.0)  # clear of the levels, whose tiles come and go
    stage.say("dig", map, point, name)
    map.set_tile(*point, stage.declared.game.tiles[name])
    stage.model.tiles[place_of(map), point] = name
    map.harvest("ore", point, 8.0)


@action(1)
def switch_layer(stage: Stage) -> None:
    map, state = stage.map(), stage.pick(wk.LayerState)
    stage.say("set the layer of", map, repr(state))
    map.set_layer("night", state)
    stage.model.layers[place_of(map)] = state


@action(1.5)
def switch_level(stage: Stage) -> None:
    level = stage.pick(stage.map().levels)
    change = stage.pick([level.hide, level.show, level.load, level.unload])
    stage.say(change.__name__, level)
    change()


@action(0.7)
def pitch_camp(stage: Stage) -> None:
    map, point, name = stage.map(), stage.point(), f"camp-{stage.number()}"
    hut, is_instance = stage.declared.hut, stage.chance(0.6)
    stage.say("pitch", name, map, point, "as an instance" if is_instance else "as a level")
    if is_instance:
        camp = map.spawn_instance(hut, point, id=name)
    else:
        camp = map.load_level(hut, point, name=name)
    stage.model.camps[name] = Camp(place_of(map), point, placed_id(camp._id, "box"), is_instance)


@action(0.4)
def strike_camp(stage: Stage) -> None:
    camp = stage.pick(level for level in stage.map().levels if level.name in stage.model.camps)
    stage.say("strike", camp.name)
    camp.remove()
    stage.model.remove_camp(camp.name)


@action(0.6)
def reset(stage: Stage) -> None:
    map, (x, _), width = stage.map(), stage.point(), stage.pick([3.0, 9.0, 40.0])
    box = (x - width, 0.0, x + width, 32.0)
    stage.say("reset", map, box)
    map.reset(box)
    stage.model.reset(place_of(map), box)


@action(1)
def switch_feature(stage: Stage) -> None:
    map = stage.pick(map for map in stage.server.maps if map.phase >= wk.Phase.WAITING)
    switch = stage.pick([map.enable, map.disable])
    feature = stage.pick(stage.declared.features.values())
    stage.say(switch.__name__, feature.name, map)
    stage.pending.append(switch(feature))


@action(0.5, in_game=False)
def wake(stage: Stage) -> None:
    name, copy = stage.pick(PLACES)
    stage.say("wake", name)
    stage.server.map(name, copy=copy)


@action(0.3)
def close(stage: Stage) -> None:
    map = stage.pick(map for map in stage.server.maps if place_of(map) == CAVE)
    if map._run._has_stopped:  # no hook would tell the model when it is discarded
        raise NothingFits
    stage.say("close", map)
    stage.pending.append(map.close(fallback="hall"))
