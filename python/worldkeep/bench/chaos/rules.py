"""The game's own code. It reports to the checks, acts at awkward moments, and raises."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import worldkeep as wk
from worldkeep.bench.chaos.actions import items
from worldkeep.bench.chaos.checks import order
from worldkeep.bench.chaos.game import Declared, Tag
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.stage import Planned, Stage, place_of, tag

_MAY_ACT = (
    *("MatchStarted", "FeatureAttached", "CellReady", "LevelReady", "WorldReady"),
    *("PlayerArriving", "PlayerEntered", "PlayerDropped", "PlayerResumed", "PlayerLeft"),
    *("Saving", "Saved", "LoadFinished"),
)


class Rules:
    def __init__(self, stage: Stage, act: Callable[[], None]) -> None:
        self.meddling = self.raising = 0.0  # the chance of each, in any one call
        self._stage = stage
        self._act = act

    def add_to(self, declared: Declared) -> None:
        game, stage = declared.game, self._stage

        def count(player: wk.Player, caller: wk.u64, number: wk.u32) -> wk.u32:
            stage.mail.run(caller, number)
            self._meddle("a command")
            return number

        def ring(entity: wk.Entity) -> None:
            self._ring(entity)

        game.command(count)
        stage.ring = game.timer(ring)
        game.system()(lambda tick: self._meddle("a system", 0.3))
        game.begin_play(Tag)(self._begin_play)
        game.before_save(Tag)(lambda entity: self._perhaps_raise(0.05))
        game.after_load(Tag)(lambda entity: self._perhaps_raise(0.2))
        game.on(wk.ItemMoving)(self._allow)
        for name in dict.fromkeys((*order.HOOKS, *_MAY_ACT)):
            game.on(getattr(wk, name))(self._hear)
        declared.features["combat"].loader(self._load)

    def _hear(self, event: Any) -> None:
        stage, name = self._stage, type(event).__name__
        if stage.is_starting:
            return
        stage.timeline.follow(stage.server)
        if name in order.HOOKS:
            stage.say(" ", name, getattr(event, "player", getattr(event, "name", "")), event.map)
            stage.order.see(event)
        if isinstance(event, wk.MapStopping) and not event.remembered:
            stage.model.forget(place_of(event.map))
            stage.timeline.stamp(stage.server)
        elif isinstance(event, wk.PlayerLeaving):
            stage.mail.excuse_avatar(event.player.name)
        elif isinstance(event, wk.PlayerDropped):
            stage.require_cause(event.player.name, name)
            stage.mail.excuse(event.player.name)
        if name in _MAY_ACT:
            self._meddle(name)
        else:
            self._perhaps_raise()

    def _allow(self, event: wk.ItemMoving) -> None:
        stage = self._stage
        self._perhaps_raise()
        stage.timeline.follow(stage.server)
        try:
            items.allow(stage, event)
        finally:
            stage.timeline.stamp(stage.server)

    def _ring(self, entity: wk.Entity) -> None:
        stage = self._stage
        stage.timeline.follow(stage.server)
        stage.say("  the alarm of", tag(entity), "rings")
        if not (alarms := stage.thing(stage.adopt(entity)).alarms):
            raise Violation(Invariant.EVENTS, f"a timer of thing {tag(entity)} fired too often")
        stage.model.change(tag(entity), alarms=alarms - 1)
        stage.timeline.stamp(stage.server)
        self._meddle("a timer")

    def _begin_play(self, entity: wk.Entity) -> None:
        if entity.map.phase is not wk.Phase.PLAYING:
            raise Violation(Invariant.ORDER, f"thing {tag(entity)} began play before its match")
        self._perhaps_raise(0.2)

    def _load(self, map: wk.Map) -> Future[None] | None:
        if not self.meddling or self._stage.chance(0.5):
            return None
        self._stage.futures.append(Future())
        return self._stage.futures[-1]

    def _meddle(self, where: str, share: float = 1.0) -> None:
        if self._stage.chance(share * self.meddling):
            self._stage.say(f"in {where}:")
            self._act()
        self._perhaps_raise(share)

    def _perhaps_raise(self, share: float = 1.0) -> None:
        if self.raising and self._stage.chance(share * self.raising):
            raise Planned
