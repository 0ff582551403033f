"""Drives a spectator from a file, to any time in it."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

from worldkeep._core import BadData, Excess
from worldkeep.errors import ReplayError
from worldkeep.limits import Limits
from worldkeep.net.text import printable
from worldkeep.recording import checkpoints, steps
from worldkeep.recording.blocks import HEADER, BlockFile, CutOff, Kind
from worldkeep.recording.spectator import Spectator
from worldkeep.recording.steps import MICROSECONDS, Act, Place, Step
from worldkeep.world.quota import Quota

log = logging.getLogger("worldkeep.client")

_RUN_UP = MICROSECONDS  # played after a checkpoint, since interpolation needs a past
_LONGEST_STRIDE = 8.0  # metres in one step; more is a jump, and is not glided
# What values that pass every checksum, and yet were never recorded, can raise.
_MALFORMED = (BadData, ValueError, TypeError, LookupError, OverflowError, RecursionError)


class Projector:
    def __init__(self, path: Path, limits: Limits) -> None:
        self._quota = Quota(limits)
        self._renewal = 0  # the time in the recording from which it may take as long again
        self._refusal: ReplayError | None = None
        self.spectator = Spectator("", None, self._quota)
        self.time = 0  # microseconds, like the duration
        self.warning: str | None = None
        self._path = path
        self._file = BlockFile(path)
        self.duration = self._file.duration
        self._steps: Iterator[Step] = iter(())
        self._last: Step | None = None  # that was played
        self._next: Step | None = None
        try:
            self._go(0, afresh=True)
        except BaseException:
            self.close()
            raise
        if self._file.fault is not None and self.warning is None:
            self._note_damage(self._file.fault)

    def play_to(self, time: int) -> None:
        self._go(time, afresh=False)

    def seek(self, time: int) -> None:
        """The events on the way are dropped."""
        checkpoint = self._file.checkpoint_before(min(time, self.duration) - _RUN_UP)
        self._go(time, afresh=time < self.time or bool(checkpoint and checkpoint[0] > self.time))
        self.spectator.events.take()

    def close(self) -> None:
        self._file.close()

    def _go(self, time: int, afresh: bool) -> None:
        if self._refusal is not None:
            raise self._refusal
        self._quota.begin()
        self._renewal = 0
        while True:
            time = min(time, self.duration)
            try:
                self._quota.check_time()
                if afresh:
                    self._start_before(time)
                self._play_to(time)
            except Excess as excess:
                self._refusal = ReplayError(f"{self._path} {self._quota.explain(excess)}")
                raise self._refusal from excess
            except _MALFORMED as fault:
                self._end_before_the_next_step(fault)
                afresh = True  # the world may hold half of that step
            else:
                break
        if self.spectator.player is None:
            late = BadData("its first step is late") if self._next else None
            raise self._nothing_to_play(late or self._file.fault)

    def _end_before_the_next_step(self, fault: Exception) -> None:
        sound = self._last.time if self._last else self.time
        if self._next is not None:
            sound = min(sound, self._next.time - 1)
        self.duration = min(sound, self.duration - 1)
        if self.duration < 0:
            raise self._nothing_to_play(fault) from fault
        self._note_damage(fault)

    def _start_before(self, time: int) -> None:
        self._last = self._next = None
        while checkpoint := self._file.checkpoint_before(time - _RUN_UP):
            self._quota.check_time()
            try:
                contents = self._file.read(checkpoint[1], Kind.CHECKPOINT)
                checkpoints.restore(contents, self._connect, self._shared)
                break
            except Excess:
                raise
            except _MALFORMED as fault:
                log.warning("Skipped a checkpoint of %s: %s.", self._path, printable(str(fault)))
                self._file.drop_checkpoint(checkpoint)
        else:
            self._connect("")
        self.time, offset = checkpoint or (0, len(HEADER))
        self._steps = self._steps_from(offset, self.time)
        self._next = self._read_step()

    def _steps_from(self, offset: int, start: int) -> Iterator[Step]:
        for block in self._file.blocks_from(offset):
            self._quota.check_time()
            if block.kind is Kind.STEPS:
                yield from steps.read_steps(block.contents(), start, block.time)
                start = block.time

    def _read_step(self) -> Step | None:
        """A step is read before its time, so one that is unreadable ends the recording here."""
        try:
            return next(self._steps, None)
        except Excess:
            raise
        except BadData as fault:
            if self.spectator.player is None:
                raise self._nothing_to_play(fault) from fault
            if self.time < self.duration:
                self.duration = self.time
                self._note_damage(fault)
            return None

    def _play_to(self, time: int) -> None:
        while (step := self._next) is not None and step.time <= time:
            self._quota.check_time()
            if step.time >= self._renewal:
                self._renewal = step.time + MICROSECONDS
                self._quota.begin()
            for act, values in steps.read_acts(step.acts):
                if act is Act.CONNECTED:
                    self._connect(values[0])
                else:
                    self.spectator.perform(act, values, self._shared)
            if self.spectator.player is None:
                raise BadData("a step leaves no world to show")
            self._pass_to(step.time)
            self._last = step
            self._next = self._read_step()
        if self.time < (time := min(time, self.duration)):
            self._pass_to(time)
        if (place := self._own_place()) is not None:
            self.spectator.show_avatar_at(place)

    def _pass_to(self, time: int) -> None:
        self.spectator.advance((time - self.time) / MICROSECONDS)
        self.time = time

    def _own_place(self) -> Place | None:
        last, next = self._last, self._next
        if last is None or last.place is None or next is None or next.place is None:
            return None if last is None else last.place
        if math.dist(last.place, next.place) > _LONGEST_STRIDE:
            return last.place
        part = (self.time - last.time) / (next.time - last.time)
        (x, y), (to_x, to_y) = last.place, next.place
        return x + (to_x - x) * part, y + (to_y - y) * part

    def _connect(self, name: str) -> Spectator:
        self._quota.check_time()
        self.spectator = Spectator(printable(name), self.spectator.catalog, self._quota)
        return self.spectator

    def _shared(self, offset: int) -> bytes:
        return self._file.read(offset, Kind.SHARED)

    def _note_damage(self, fault: Exception) -> None:
        seconds = self.duration / MICROSECONDS
        self.warning = (
            f"{self._path} is {_told(fault)} after {seconds:.1f} seconds. It plays so far."
        )
        log.warning("%s", self.warning)

    def _nothing_to_play(self, fault: Exception | None) -> ReplayError:
        return ReplayError(f"{self._path} is {_told(fault)} before its first moment.")


def _told(fault: Exception | None) -> str:
    if fault is None or isinstance(fault, CutOff):
        return "cut off"
    return f"damaged ({printable(str(fault))})"
