"""Players: coming and going, walking, travel, what they are shown and told, and their networks."""

import worldkeep as wk
from worldkeep.bench.chaos.actions import action
from worldkeep.bench.chaos.checks.secrets import diary_of
from worldkeep.bench.chaos.game import GRACE, PLACES, TICK_RATE, TIMEOUT, Diary, Letter
from worldkeep.bench.chaos.model import Target
from worldkeep.bench.chaos.stage import NAMES, NothingFits, Stage, spot_of, tag

# Unnoticed; long enough to drop; too long to come back.
_OUTAGES = (0.3, 0.8, TIMEOUT + 0.3, TIMEOUT + 0.3, TIMEOUT + GRACE + 0.5)


def connect(stage: Stage, name: str) -> None:
    game = None if stage.chance(0.15) else stage.declared.game
    stage.say(name, "joins", "" if game else "without the game")
    stage.mail.excuse(name)
    stage.clients[name] = stage.sim.connect(wk.Client(game, name, timeout=TIMEOUT), wait=False)


def disconnect(stage: Stage, name: str) -> None:
    stage.say(name, "disconnects")
    stage.mail.excuse(name)
    stage.clients.pop(name).disconnect()


@action(3, in_game=False)
def join(stage: Stage) -> None:
    connect(stage, stage.pick(name for name in NAMES if name not in stage.clients))


@action(0.8, in_game=False)
def leave(stage: Stage) -> None:
    disconnect(stage, stage.pick(stage.clients))


@action(0.2)
def kick(stage: Stage) -> None:
    player = stage.player()
    stage.say("kick", player.name)
    stage.troubled.add(player.name)
    stage.server.kick(player.name, "Chaos.")


@action(2, in_game=False)
def walk(stage: Stage) -> None:
    stage.client().move(stage.pick([-1, 0, 1, 1]), stage.pick([-0.2, 0, 0, 0.2]))


@action(2)
def leap(stage: Stage) -> None:
    player, point = stage.player(), stage.point()
    stage.say(player.name, "leaps to", point)
    player.require_avatar().teleport(*point)


@action(2.5)
def travel(stage: Stage) -> None:
    (name, copy), player = stage.pick(PLACES), stage.player()
    traveller = stage.server if stage.chance(0.15) else player
    at = stage.point() if stage.chance(0.3) else None
    stage.say("send", player.name if traveller is player else "everybody", "to", name, at)
    stage.pending.append(traveller.travel(name, copy=copy, at=at))


@action(0.4)
def respawn(stage: Stage) -> None:
    player, model = stage.player(), stage.model
    old = stage.adopt(player.require_avatar())
    number, before = tag(old), stage.thing(old)
    stage.say(player.name, "respawns from", number)
    stage.mail.excuse_avatar(player.name)
    if not before.born_avatar:
        _let_go_of(stage, old)
        stage.adopt(player.respawn())
        return
    model.change(number, player="")
    new = tag(stage.adopt(player.respawn()))
    model.change(new, coins=before.coins)
    for item, thing in model.things.items():
        if thing.holder == number:
            model.change(item, holder=new)
    model.destroy(number)


@action(0.4)
def possess(stage: Stage) -> None:
    player = stage.player()
    old = stage.adopt(player.require_avatar())
    new = stage.entity(wk.Position, on=player.map, roles=False)
    if new.kind:
        raise NothingFits
    stage.say(player.name, "leaves", tag(old), "to possess", tag(new))
    _let_go_of(stage, old)
    stage.mail.excuse_avatar(player.name)
    player.possess(new)
    stage.model.change(tag(new), kind="avatar", player=player.name, parent=0, spot=None)


def _let_go_of(stage: Stage, avatar: wk.Entity) -> None:
    avatar.detach()
    avatar[Diary].text = ""  # or it would be its next owner's to read
    stage.model.change(tag(avatar), kind="prop", player="", spot=spot_of(avatar), owner=Target())


@action(1)
def confide(stage: Stage) -> None:
    player = stage.player()
    entity = stage.pick([player.controller, player.state, player.require_avatar()])
    entity[Diary].text = f"{diary_of(player.name)} {stage.number()}"
    others = [one for one in player.map.players if one is not player]
    if others and stage.chance(0.5):
        other = stage.pick(others)
        stage.say(player.name, "shows their diary to", other.name)
        stage.secrets.shown.add((player.name, other.name))
        stage.secrets.granted.add((entity.id, other.name))
        entity.show(Diary, to=other)


@action(1.5)
def take_back(stage: Stage) -> None:
    """What was shown, watched or opened. Chance alone would rarely pick the same again."""
    shown = [(name, id, "show") for id, name in stage.secrets.granted]
    name, id, how = stage.pick(sorted(stage.pick([stage.in_view, shown])))
    player = stage.pick(one for one in stage.server.players if one.name == name)
    entity = stage.pick(filter(None, [player.map.get(id)]))
    stage.say(name, "loses the", how, "of", id)
    if how == "show":
        entity.hide(Diary, to=player)
        stage.secrets.granted.remove((id, name))
    else:
        (player.unwatch if how == "watch" else player.close)(entity)
        stage.in_view.remove((name, id, how))


@action(1.5)
def watch_or_open(stage: Stage) -> None:
    player = stage.player()
    entity = stage.entity(wk.Inventory, wk.Position, on=player.map)
    change = stage.pick([player.watch, player.open, player.open])
    stage.say(player.name, change.__name__, tag(entity))
    stage.in_view.add((player.name, entity.id, change.__name__))
    change(entity)


@action(3)
def post(stage: Stage) -> None:
    player, letter = stage.player(), Letter(stage.number())
    way = stage.pick(["player", "map", "entity"])
    readers = [player] if way == "player" else player.map.players
    sure = {one.name for one in readers if one.online and stage.is_connected(one)}
    stage.say("post", letter.number, "by", way, player.name, sorted(sure))
    allowed = {one.name for one in readers}
    if way == "entity":  # it reaches those who see the avatar when the tick ends
        stage.mail.post(letter.number, allowed, sure & {player.name}, on_avatar=True)
    else:
        stage.mail.post(letter.number, allowed, sure)
    ways = {"player": player.send, "map": player.map.emit, "entity": player.require_avatar().emit}
    ways[way](letter)


@action(2, in_game=False)
def call(stage: Stage) -> None:
    client, number = stage.client(), stage.number()
    stage.mail.call(number, client.call("count", id(client), number))


# ---- The network ----


@action(1.5, in_game=False)
def worsen_link(stage: Stage) -> None:
    client = stage.pick(stage.clients.values())
    link, weather = stage.sim.link(client), stage.sim.weather_of(client.name)
    link.loss = stage.pick([0, 0.1, 0.3])
    link.latency_ms, link.jitter_ms = stage.pick([0, 40, 150]), stage.pick([0, 100, 300])
    weather.duplication = stage.pick([0, 0.3])
    stage.troubled.add(client.name)
    stage.say(client.name, "has", link, weather.duplication)


@action(0.6, in_game=False)
def partition(stage: Stage) -> None:
    name, seconds = stage.pick(stage.clients), stage.pick(_OUTAGES)
    faults = stage.pick([["cut_up"], ["cut_down"], ["cut_up", "cut_down"], ["stalled"]])
    stage.say(name, "is", faults, "for", seconds)
    stage.troubled.add(name)
    for fault in faults:
        setattr(stage.sim.weather_of(name), fault, stage.sim.now + seconds)


@action(0.15, in_game=False)
def stall_server(stage: Stage) -> None:
    seconds = stage.pick(_OUTAGES[:3])
    stage.say("the server stalls for", seconds)
    stage.troubled.update(NAMES)
    stage.sim.stall_server(round(seconds * TICK_RATE))
