"""What Mixture and Routine share: a film that is cut together from the films of other worlds."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from hashlib import sha256
from math import lcm
from typing import ClassVar, Self

import gymnasium as gym
import numpy as np

from ..basics.frames import bounded_images
from .passive import Clip, PassiveWorld
from .restriction import Projector, projector


class Composite(PassiveWorld):
    """A world that shows the frames of other worlds, its members, in turn.

    A subclass calls `_set_members` in its constructor, and writes `_locate` and `episode_marks`.
    """

    _spare_seeds: ClassVar[int] = 0  # How many of each film's seeds go to no member.
    _times: np.ndarray | None = None

    def film(self, seed: int, start: int, count: int) -> Clip:
        frames = np.empty((count, *self.shape), np.float32)
        teacher = np.empty(count, object if self.places else np.int64) if self.has_task else None
        times = np.arange(start, start + count) if self._times is None else self._times
        for member, own_seed, own_start, indices in self._divide_frames(seed, start, count):
            clip = member(own_seed, own_start, len(indices), times[indices])
            frames[indices] = clip.frames
            if teacher is not None and clip.teacher is not None:
                teacher[indices] = clip.teacher
        return Clip(frames, teacher, self.episode_marks(seed, start, count))

    def with_gaze_offset(self, right: float, down: float) -> Self | None:
        moved = [member.with_gaze_offset(right, down) for member in self._members]
        other = copy(self)
        other._members = [member for member in moved if member]
        return other if all(moved) else None

    def with_times(self, times: np.ndarray) -> Self:
        other = copy(self)
        other._times = times
        return other

    def _locate(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the member that plays each frame, and the frame's number in that member's film."""
        raise NotImplementedError

    def _divide_frames(
        self, seed: int, start: int, count: int
    ) -> Iterator[tuple[Projector, int, int, np.ndarray]]:
        """Yield each member in a clip, its own seed and first frame, and where its frames go."""
        playing, own = self._locate(np.arange(start, start + count))
        # Each member has a film of its own, so that two in one world do not show the same.
        first_seed = seed * (len(self._members) + self._spare_seeds) + self._spare_seeds
        for index in np.flatnonzero(np.bincount(playing)).tolist():
            indices = np.flatnonzero(playing == index)
            yield self._members[index], first_seed + index, int(own[indices[0]]), indices

    def _set_members(
        self, members: list[Projector], shares: list[int], class_names: Sequence[str]
    ) -> None:
        """Keep the members, and join their contents. One with a share of 0 shows no pictures."""
        self._members, self.class_names = members, class_names
        worlds = [member.world for member in members]
        self.places = worlds[0].places if class_names else None
        self.axes = worlds[0].axes
        self.dwell = lcm(*(world.dwell for world in worlds))
        shown = [world for world, share in zip(worlds, shares, strict=True) if share]
        self.has_cuts = any(world.has_cuts for world in shown)
        self.hides_jumps = any(world.hides_jumps for world in shown)
        self.picture_ids = np.concatenate([world.picture_ids for world in shown])
        classes = dict.fromkeys(name for world in shown for name in world.shown_classes)
        self.shown_classes = [name for name in class_names or classes if name in classes]
        read = [source for world in worlds for source in world.sources]
        self.sources = [source for place, source in enumerate(read) if source not in read[:place]]
        fingerprints = [world.fingerprint for world in worlds]
        if any(fingerprints):
            self.fingerprint = sha256(repr(fingerprints).encode()).hexdigest()


def as_member(env: gym.Env, name: str) -> Projector:
    """Return the projector of a world. Raise, with its `name`, if it cannot be a member."""
    member = projector(env) if isinstance(env, gym.Env) else None
    if member is None:
        raise ValueError(
            f"{name} cannot be mixed with others: a mixture or routine takes only miln's passive "
            "worlds, under no wrappers but its restrictions"
        )
    if member.world._is_routine:
        raise ValueError(f"{name} is itself a routine: list all the parts in one routine")
    return member


def check_alike(members: Mapping[str, PassiveWorld], *traits: str) -> None:
    """Raise if the members differ in any of `traits`, which are keys of `describe` below."""

    def describe(world: PassiveWorld) -> dict[str, object]:
        image = bounded_images(world.observation_space)[None]
        shows_items = world.terminates and world.has_task and not world.has_cuts
        return {
            "colour": image.rgb,
            "frame shape": f"{world.shape} events" if image.events else world.shape,
            "classes": (world.actions, list(world.class_names), *filter(None, [world.places])),
            "frames per item": world.episode_length if shows_items else "no items",
        }

    (first_name, first), *others = ((name, describe(world)) for name, world in members.items())
    for name, other in others:
        for trait in traits:
            if other[trait] != first[trait]:
                raise ValueError(
                    f"{first_name} and {name} cannot be mixed, as they differ in {trait}: "
                    f"{first[trait]} and {other[trait]}"
                )
