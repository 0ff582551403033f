"""One history: its seed decides the game's settings, what happens, and for how long."""

import contextlib
import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import worldkeep as wk
from worldkeep.bench.chaos.actions import ACTIONS, Action, items, people, places, saves, things
from worldkeep.bench.chaos.checks import ending
from worldkeep.bench.chaos.checks.audit import audit
from worldkeep.bench.chaos.checks.views import compare_views
from worldkeep.bench.chaos.game import GRACE, TIMEOUT, Declared, Edition, declare
from worldkeep.bench.chaos.invariants import Invariant, Violation
from worldkeep.bench.chaos.network import RoughSim
from worldkeep.bench.chaos.rules import Rules
from worldkeep.bench.chaos.stage import NAMES, NothingFits, Planned, Stage

_DECLARING_ACTIONS = (items, people, places, saves, things)
_FAILED_LOADER = "did not load: its feature 'combat' failed"
_LENGTHS = {25: 8, 60: 5, 150: 1.5, 600: 0.15}  # ticks of play, and their weights


class History:
    def __init__(self, seed: int, path: Path, tell: Callable[[str], None] | None = None) -> None:
        """`path` is for its save. `tell` is given each action, as a line of text."""
        self.ticks = 0
        self.counts: Counter[str] = Counter()  # of the actions that found something to do
        self.digest = hashlib.sha256()  # of all that the server has sent
        self._seed, self._path = seed, path
        self._stage = stage = Stage(seed, tell)
        self._rules = Rules(stage, lambda: self._act(self._in_game))
        self._logged: list[BaseException] = []
        self._is_acting = False

        rng = stage.rng
        stage.has_save = stage.chance(0.85)
        self._bytes_per_second = rng.choice([4000, 256_000, None])
        # Each history leaves some actions out and favours others, which gets further than a mix.
        usable = [one for one in ACTIONS if stage.has_save or not one.needs_save]
        self._all = {one: one.weight * rng.choice([0, 1, 1, 1, 4]) for one in _by_name(usable)}
        self._in_game = {one: weight for one, weight in self._all.items() if one.in_game}

    def run(self) -> None:
        """Raises Violation."""
        stage, rng = self._stage, self._stage.rng
        stage.declare = self._declare
        stage.declared = self._declare(Edition())
        with self._listening():
            stage.sim = RoughSim(
                stage.declared.game,
                self._overhear,
                self._step,
                seed=self._seed,
                save=self._path if stage.has_save else None,
                first_tick=rng.choice([0, 2**32 - 20]),
                timeout=TIMEOUT,
                commit_every=rng.choice([0.2, 1.0, 1.0, 30.0]),
                autosave_every=None,
            )
            try:
                self._live()
            except Violation:
                raise
            except Exception as error:
                raise Violation(Invariant.ERRORS, repr(error)) from error
            finally:
                stage.is_starting = True
                if (saver := stage.server._saver) and not stage.server._closed:
                    saver.give_up(wk.SaveError("The history has failed."))

    def _live(self) -> None:
        stage, rng = self._stage, self._stage.rng
        if stage.has_save:
            saves.watch_disk(stage)
        for name in NAMES[: rng.randint(1, 3)]:
            people.connect(stage, name)
        (left,) = rng.choices(list(_LENGTHS), list(_LENGTHS.values()))
        while left > 0:
            self._play(ticks := min(left, rng.randint(25, 100)))
            self._heal()
            left -= ticks
        if stage.has_save and (stage.declared.edition.lean or stage.chance(0.2)):
            saves.start_again(stage, Edition(stage.declared.edition.later), cleanly=True)
            self._heal()
        stage.say("count everything")
        ending.count_everything(stage)
        ending.check_for_leaks(stage)
        ending.check_warnings(stage.server)
        stage.close_server(restarting=False)
        self._raise_logged()
        if stage.has_save:
            ending.check_save(self._path)

    def _play(self, ticks: int) -> None:
        stage, rng = self._stage, self._stage.rng
        self._rules.meddling, self._rules.raising = rng.choice([0, 0.1, 0.3]), rng.choice([0, 0.1])
        pace = rng.choice([1, 3, 5])
        for _ in range(ticks):
            for _ in range(rng.randint(0, pace)):
                self._act(self._all)
            self._finish_futures(0.3, failing=self._rules.raising)
            stage.sim.step()
            if stage.chance(0.15):
                audit(stage)

    def _heal(self) -> None:
        stage = self._stage
        stage.say("heal")
        self._rules.meddling = self._rules.raising = 0.0
        stage.is_disk_full = False
        stage.sim.heal()
        self._finish_futures(1.0, failing=0.0)
        while stage.held:
            stage.held.pop().release()
        for client in stage.clients.values():
            client.move(0, 0)
        try:
            stage.sim.settle()
            stage.sim.run_until(self._is_calm, 2 * (TIMEOUT + GRACE))
            stage.sim.settle()
        except TimeoutError as error:
            stage.mail.require_delivered()  # the likelier cause
            raise Violation(Invariant.CONVERGENCE, str(error)) from None
        audit(stage)
        compare_views(stage)
        stage.mail.require_delivered()
        if stage.troubled:  # their silence may not have been noticed yet
            stage.healed_at = stage.sim.now
        stage.troubled.clear()

    def _is_calm(self) -> bool:
        stage = self._stage
        online = sorted(player.name for player in stage.server.players if player.online)
        is_playing = all(client.playing for client in stage.clients.values())
        are_gone = len(stage.server.players) == len(online)
        return is_playing and are_gone and online == sorted(stage.clients)

    def _act(self, weights: dict[Action, float]) -> None:
        stage = self._stage
        if self._is_acting:  # the model may be half way through a change
            return
        (action,) = stage.rng.choices(list(weights), list(weights.values()))
        stage.timeline.follow(stage.server)
        self._is_acting = True
        try:
            with contextlib.suppress(NothingFits, wk.Rejected):
                action.run(stage)
                self.counts[action.run.__name__] += 1
        finally:
            self._is_acting = False
        stage.timeline.stamp(stage.server)

    def _step(self, step: Callable[[], None]) -> None:
        stage = self._stage
        self.ticks += 1
        try:
            step()
        except (Planned, wk.LoadFailed) as error:
            self._logged.append(error)
        self._raise_logged()
        stage.timeline.follow(stage.server)
        stage.timeline.forget_finished_loads()
        for client in list(stage.clients.values()):
            self._read_events(client)

    def _read_events(self, client: wk.Client) -> None:
        stage = self._stage
        for event in client.take_events():
            name = type(event).__name__
            if name == "Letter":
                stage.mail.hear(client, getattr(event, "number"))  # noqa: B009
            stage.order.see_on_client(client, name)
        if client.error is not None:
            stage.say(client.name, "has ended:", client.error)
            if "bad data" in str(client.error):
                raise Violation(Invariant.ERRORS, f"{client.name} ended: {client.error}")
            if _FAILED_LOADER not in str(client.error):
                stage.require_cause(client.name, client.error)
            stage.mail.excuse(client.name)
            del stage.clients[client.name]

    def _finish_futures(self, share: float, failing: float) -> None:
        stage = self._stage
        for future in [one for one in stage.futures if stage.chance(share)]:
            stage.futures.remove(future)
            if stage.chance(failing):
                future.set_exception(Planned())
            else:
                future.set_result(None)

    def _declare(self, edition: Edition) -> Declared:
        declared = declare(edition, self._bytes_per_second)
        self._rules.add_to(declared)
        return declared

    def _overhear(self, name: str, data: bytes) -> None:
        self.digest.update(data)
        self._stage.secrets.overhear(name, data)

    # ---- Errors ----

    @contextlib.contextmanager
    def _listening(self) -> Iterator[None]:
        """A tick raises its first error and only logs the others."""
        logger, handler = logging.getLogger("worldkeep"), _Collector(self._logged)
        propagated, logger.propagate = logger.propagate, False
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
            logger.propagate = propagated

    def _raise_logged(self) -> None:
        while self._logged:
            error = self._logged.pop(0)
            if not isinstance(error.__cause__ if type(error) is wk.LoadFailed else error, Planned):
                raise error


class _Collector(logging.Handler):
    def __init__(self, errors: list[BaseException]) -> None:
        super().__init__(logging.WARNING)
        self._errors = errors

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        is_of_the_disk = saves.FULL_DISK in message or "failed just before this one" in message
        if record.exc_info and record.exc_info[1]:
            self._errors.append(record.exc_info[1])
        elif "bad data" in message or (record.levelno >= logging.ERROR and not is_of_the_disk):
            self._errors.append(Violation(Invariant.ERRORS, message))


def _by_name(actions: list[Action]) -> list[Action]:
    """Whatever the order of imports."""
    return sorted(actions, key=lambda action: action.run.__name__)
