"""A timetable that repeats, such as two hours a day in a drum and the rest in the dark."""

from collections.abc import Sequence
from typing import Annotated

import gymnasium as gym
import numpy as np
from pydantic import Field

from ..basics.validation.arguments import check_value
from .composite import Composite, as_member, check_alike

_PartLength = Annotated[int, Field(ge=0, le=10**12)]


class Routine(Composite):
    """Plays its parts in order, again and again. Each goes on from where it last stopped.

    An episode starts whenever a part begins, and wherever that part's own world starts one. A
    setting that changes over time, in a part's restrictions, follows the routine's frame numbers.
    There is a teacher if every part has one.

    Parameters
    ----------
    parts
        Pairs of a number of frames and a passive world, with or without restrictions.

    Attributes
    ----------
    episode_length
        The frames in one round of all the parts. No episode is longer.
    """

    _is_routine, _spare_seeds = True, 1

    def __init__(
        self, *, parts: Sequence[tuple[int, gym.Env]], render_mode: str | None = None
    ) -> None:
        lengths, members = [], {}
        for number, part in enumerate(parts, 1):
            name = f"part {number}"
            if not isinstance(part, tuple | list) or len(part) != 2:
                raise ValueError(f"{name} must be a pair of frames and a world, not {part!r}")
            lengths.append(check_value(f"the frames of {name}", _PartLength, part[0]))
            members[name] = as_member(part[1], name)
        if not sum(lengths):
            raise ValueError("a routine needs a part of at least one frame")
        worlds = {name: member.world for name, member in members.items()}
        check_alike(worlds, "colour", "frame shape")
        taught = all(world.has_task for world in worlds.values())
        if taught:
            check_alike(worlds, "classes")
        first = worlds["part 1"]
        self._set_members(list(members.values()), lengths, first.class_names if taught else ())
        self._lengths = np.array(lengths)
        self._beginnings = self._lengths.cumsum() - self._lengths
        super().__init__(
            first.shape,
            sum(lengths),
            actions=first.actions if taught else 0,
            terminates=all(world.terminates for world in worlds.values()),
            render_mode=render_mode,
        )

    def episode_marks(self, seed: int, start: int, count: int) -> np.ndarray:
        marks = np.isin(np.arange(start, start + count) % self.episode_length, self._beginnings)
        for member, own_seed, own_start, indices in self._divide_frames(seed, start, count):
            marks[indices] |= member.world.episode_marks(own_seed, own_start, len(indices))
        return marks

    def typical_frames(self, count: int) -> list[int]:
        """Return frames spread evenly over the timetable, each from a later round than the last."""
        length = self.episode_length
        return [n * length + (2 * n + 1) * length // (2 * count) for n in range(count)]

    def _locate(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rounds, place = np.divmod(frames, self.episode_length)
        part = self._beginnings.searchsorted(place, side="right") - 1
        return part, rounds * self._lengths[part] + place - self._beginnings[part]
