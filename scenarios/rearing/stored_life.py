"""One animal's part of the store: what it lacks, from where to live to that, and what to keep.

A life is deterministic, so an age that was not measured can be replayed from the checkpoint before
it. What a replay measures is kept only once the animal has matched the next stored moment.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...agents import Agent
from ...agents.checkpoint import read_header
from ...analysis.probes.readings import Moment, Reading
from ...basics.atomic import link
from ..records.folder import Folder
from ..records.moment import save_moment
from ..records.progress import Progress
from ..records.saved_life import Point, SavedLife
from ..records.store import MOMENT, Store, Stretch
from .built_condition import BuiltCondition
from .runners import runs_in_blocks
from .task import Order, Outcome


class StoredLife(SavedLife):
    """An animal whose life is to be completed, under a condition that has been `built`."""

    def __init__(
        self,
        folder: Folder,
        store: Store,
        condition: str,
        seed: int,
        stretches: list[Stretch],
        built: BuiltCondition,
    ) -> None:
        super().__init__(folder, store, condition, seed, stretches)
        self.built, self._probes = built, {probe.name: probe for probe in built.probes}
        for entries in self.entries.values():  # Ask nothing of a probe that can no longer run.
            entries[:] = [e for e in entries if e.probe == MOMENT or e.probe in self._probes]
        self._lacking = [point for point in sorted(self.entries) if self._lacks(point)]
        self._unnamed = list(range(len(stretches)))
        self._unverified: dict[Point, Moment] = {}
        self._latest = folder.checkpoint(condition, seed)
        self._latest_point, self._can_resume = Point(-1, 0), False

    def read_latest(self) -> None:
        """Find where the animal's own checkpoint stands, and raise if that file is damaged."""
        if saved := self.folder.checkpoint_header(self.condition, self.seed):
            phase, frames, _ = Progress.of(saved)
            point = Point(phase - (not frames), saved.frames)
            # One that ended a phase is resumed within it only if the phase has been lengthened.
            is_within = point.age < self.stretches[point.phase].end
            self._can_resume = is_within and (bool(frames) or self._survives_reset(point))
            self._latest_point = point._replace(end=not is_within)

    def next_start(self, present: Point | None = None) -> Point | None:
        """Return the latest point from which to reach what is lacking, or None if nothing is.

        `present` is where an agent in memory is, if there is one.
        """
        if self._unverified:
            return present
        self._name_checkpoints()
        self._lacking = [point for point in self._lacking if self._lacks(point)]
        last = len(self.stretches) - 1
        goals = self._lacking or ([] if self.end_file(last) else [self.end(last)])
        return self.start_for(goals[0], present) if goals else None

    def start_for(self, goal: Point, present: Point | None = None) -> Point:
        """Return the latest point up to `goal` at which an agent is to be had."""
        points = [Point(0, self.stretches[0].start), present]
        points += [self._latest_point] if self._can_resume else []
        for index in reversed(range(goal.phase + 1)):
            if self.end(index) <= goal and self.end_file(index):
                points += [self.end(index), Point(index + 1, self.stretches[index].end)]
                break
        return max(point for point in points if point and point <= goal)

    def load(self, point: Point) -> Agent:
        """Return the agent at a point that `next_start` or `start_for` has given."""
        lived, episodes = point.age - self.stretches[point.phase].start, 0
        ended = point.phase - (not point.end)
        if point == self._latest_point and self._can_resume:
            agent = self.folder.load_checkpoint(self._latest)
            episodes = Progress.of(agent).episodes
        else:
            agent = (ended >= 0 and self.at_end(ended)) or self.built.newborn(self.seed)
        agent = self.built.with_task(agent)
        Progress(point.phase, lived, episodes).mark(agent)
        return agent

    def stops(self, start: Point) -> dict[Point, dict[str, Order]]:
        """Return where a task from `start` must stop within its phase, and what to measure."""
        end = self.end(start.phase)
        lacking = [point for point in self._lacking if start <= point <= end]
        last = max(lacking, default=start) if self.end_file(start.phase) else end
        if self._unverified or last.age > start.age:
            last = self.next_verifiable(last) or last
        earlier, stops = self._earlier_readings(start.phase), {last: {}}
        for point in (point for point in self.entries if start <= point <= last):
            stops[point] = {
                entry.file: Order(self.built, self._probes[entry.probe], earlier.get(entry.probe))
                for entry in self.entries[point]
                if entry.probe != MOMENT and not self.store.has(entry.file)
            }
        return stops

    def save(self, start: Point, outcome: Outcome, paused_file: Path | None) -> Path | None:
        """Keep what a task gave, as far as it is verified. Return the paused agent's file, if any.

        `paused_file` is where a littermate has saved that agent already.
        """
        for point, moment in outcome.moments.items():
            if point in self.entries:
                self.verify(point, moment)
                self._unverified[point] = moment
                has_not_lived = point.age == self.stretches[point.phase].start
                if has_not_lived or self.next_verifiable(point) in (point, None):
                    self._keep_unverified()
        end = self.end(start.phase)
        if end in outcome.ended and not self.end_file(end.phase):
            self.store.put(self.stretches[end.phase].checkpoint, outcome.ended[end].save)
        if outcome.paused and outcome.paused.frames < end.age:
            point = Point(start.phase, outcome.paused.frames)
            if point > self._latest_point and not self.next_verifiable(point._replace(end=True)):
                self._latest.parent.mkdir(parents=True, exist_ok=True)
                (partial(link, paused_file) if paused_file else outcome.paused.save)(self._latest)
                self._latest_point, self._can_resume = point, True
                return self._latest
        return paused_file

    def forget_unverified(self) -> None:
        """Drop what a replay has measured, since its agent is lost."""
        self._unverified = {}

    def _lacks(self, point: Point) -> bool:
        return False in [self.store.has(entry.file) for entry in self.entries[point]]

    def _name_checkpoints(self) -> None:
        """Link the end of each stretch into the store, and into the animal's own folder."""
        for index, file in [(i, file) for i in self._unnamed if (file := self.end_file(i))]:
            self._unnamed.remove(index)
            stretch = self.stretches[index]
            if not self.store.has(stretch.checkpoint, read_header):
                self.store.put(stretch.checkpoint, partial(link, file))
            file = self.folder.path / stretch.checkpoint
            self._latest.parent.mkdir(parents=True, exist_ok=True)
            named = self.folder.phase_end(self.condition, self.seed, index)
            is_kept = self.folder.keeps_phase_ends and index + 1 < len(self.stretches)
            if is_kept and self.named_ends.get(index) != named:
                link(file, named)
            if self.end(index) > self._latest_point:
                link(file, self._latest)
                self._latest_point, self._can_resume = self.end(index), False

    def _earlier_readings(self, index: int) -> dict[str, Reading]:
        """Return each probe's latest reading at the end of a phase before that one."""
        entries = (entry for each in range(index) for entry in self.entries[self.end(each)])
        files = {e.probe: e.file for e in entries if e.probe != MOMENT and self.store.has(e.file)}
        readings = {probe: self.store.moment(f).readings[probe] for probe, f in files.items()}
        # The arrays are read now, since a worker may not share this disk.
        return {probe: replace(each, arrays=dict(each.arrays)) for probe, each in readings.items()}

    def _keep_unverified(self) -> None:
        for point, moment in self._unverified.items():
            for file, part in self._parts(point, moment):
                self.store.put(file, partial(save_moment, part))
        self.forget_unverified()

    def _parts(self, point: Point, moment: Moment) -> Iterator[tuple[str, Moment]]:
        """Yield each file that a point lacks, with its contents. The moment itself comes last."""
        for entry in sorted(self.entries[point], key=lambda entry: entry.probe == MOMENT):
            if self.store.has(entry.file):
                continue
            if entry.probe == MOMENT:
                yield entry.file, replace(moment, readings={})
            else:
                readings = {entry.probe: moment.readings[entry.file]}
                yield entry.file, Moment(moment.phase, moment.frame, moment.end, {}, readings)

    def _survives_reset(self, point: Point) -> bool:
        """Whether an agent that was reset there, as its phase ended, can go on regardless."""
        phase = self.built.plan.phases[point.phase]
        frames = point.age - self.stretches[point.phase].start
        with closing(self.built.worlds.open_phase(phase)) as env:
            world: Any = env.unwrapped
            has_no_memory = self.built.memory == 1 and phase.practice != "hold"
            return not frames or (
                runs_in_blocks(phase, env) and (has_no_memory or world.starts_episode(frames))
            )
