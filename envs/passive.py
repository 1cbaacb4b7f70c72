"""Worlds whose frames do not depend on actions. Each defines a film, and `step` reads from it."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from math import prod
from typing import Any

import gymnasium as gym
import numpy as np

from ..basics.frames import ImageSpace, picture
from ..basics.frames.axes import MOST_EVENTS, POLARITY, usual_axes
from .base import BaseWorld
from .display import film_samples
from .places import Places

EPISODE_FRAMES = 1000
"""About how many frames an episode lasts, in a world that would go on for ever."""

_BUFFER_PIXELS = 1 << 18
_FIRST_SCAN, _LONGEST_SCAN = 1 << 10, 1 << 18
_SAMPLE_STEP = 13  # A prime, so that samples do not keep step with a strobe or a mixture.


@dataclass(frozen=True)
class Clip:
    """Consecutive frames of a film.

    Attributes
    ----------
    frames
        Float32, (n, *observation shape): light from 0 to 1, or counts of events.
    teacher
        The right action for each frame, int64, (n,). None in a world without a task. In a world
        with `places` it holds objects, each a dict of the action's parts.
    starts
        Bool, (n,): true on an episode's first frame.
    """

    frames: np.ndarray
    teacher: np.ndarray | None
    starts: np.ndarray

    def __repr__(self) -> str:
        count, *shape = self.frames.shape
        taught = "" if self.teacher is None else ", with a teacher"
        return f"<Clip: {count:,} frames of {'×'.join(map(str, shape))}{taught}>"


class PassiveWorld(BaseWorld):
    """A Gymnasium world that plays an endless film, one for each seed. A subclass writes `film`.

    Parameters
    ----------
    shape
        (height, width) or (eyes, height, width), with a last axis of 3 if in colour.
    episode_length
        Frames in an episode.
    actions
        The number of classes that the teacher names; 0 in a world without a task.
    terminates
        Whether an episode ends for good, or is only truncated and can be carried on.

    Attributes
    ----------
    class_names
        The name of each action, if actions have names.
    places
        The grid on which the teacher names an item's place beside its class, or None.
    dwell
        Frames that belong together: a fixation, or one showing of an item.
    axes
        The name of each axis of a frame, if they are not the usual ones for its shape.
    has_cuts
        Whether only `episode_marks` tells where episodes start, as where one video cuts to
        another. Episodes may then differ in length, and from seed to seed.
    hides_jumps
        Whether the gaze jumps within an episode, so that a trace would link unrelated views.
    frame
        The number of the frame last shown.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    class_names: Sequence[str] = ()
    places: Places | None = None
    dwell: int = 1
    axes: tuple[str, ...] | None = None
    has_cuts: bool = False
    hides_jumps: bool = False
    _is_routine = False  # A routine's episodes differ in length, even without cuts.
    _scan: tuple[int, int, array] | None = None  # A seed, frames scanned, and the starts found.

    def __init__(
        self,
        shape: tuple[int, ...],
        episode_length: int,
        *,
        actions: int = 0,
        terminates: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        most = MOST_EVENTS if POLARITY in (self.axes or ()) else 1
        self.shape, box = shape, gym.spaces.Box(0, most, shape, np.float32)
        is_image = len(shape) > 1
        self.observation_space = (
            ImageSpace(box, self.axes or usual_axes(shape), self.hides_jumps) if is_image else box
        )
        names = gym.spaces.Discrete(max(actions, 1))
        self.action_space = self.places.action_space(actions) if self.places else names
        self.actions = actions
        self.has_task = actions > 0
        self.episode_length = episode_length
        self.terminates = terminates
        self.frame = 0
        self._buffered_clip: tuple[int, int, Clip] | None = None  # With its seed and first frame.

    def film(self, seed: int, start: int, count: int) -> Clip:
        """Return a stretch of a film. A frame must not depend on which stretch it is asked in.

        Parameters
        ----------
        seed
            Chooses the film.
        start, count
            The number of the first frame, and how many frames to return.

        Returns
        -------
        Clip
            As `clip` makes one from the frames.
        """
        raise NotImplementedError

    def clip(self, start: int, frames: np.ndarray, teacher: np.ndarray | None = None) -> Clip:
        """Return a `Clip` of `frames` from number `start` on, with the episodes' starts marked."""
        return Clip(frames, teacher, self.episode_marks(self.film_seed or 0, start, len(frames)))

    def with_gaze_offset(self, right: float, down: float) -> "PassiveWorld | None":
        """Return a copy that looks so many pixels aside, or None if nothing lies past the frame."""
        return None

    def with_times(self, times: np.ndarray) -> "PassiveWorld":
        """Return this world, set to play one clip whose frames are at `times` in a longer film.

        This matters only to a world that holds restrictions, whose ramps follow `times`.
        """
        return self

    def episode_marks(self, seed: int, start: int, count: int) -> np.ndarray:
        """Return whether each of `count` frames, from number `start` on, starts an episode."""
        return np.arange(start, start + count) % self.episode_length == 0

    def episodes_before(self, frame: int) -> int:
        """Return how many episodes start before that frame."""
        if self.has_cuts or self._is_routine:
            return bisect_left(self._starts(frames=frame), frame)
        return -(-frame // self.episode_length)

    def episode_start(self, episode: int) -> int:
        """Return the number of that episode's first frame."""
        if self.has_cuts or self._is_routine:
            return self._starts(episodes=episode + 1)[episode]
        return episode * self.episode_length

    def starts_episode(self, frame: int) -> bool:
        """Return whether that frame is the first of an episode."""
        return self.episodes_before(frame + 1) > self.episodes_before(frame)

    def typical_frames(self, count: int) -> list[int]:
        """Return the numbers of `count` frames to show a reader, each from another episode."""
        length = self.episode_length
        return [episode * length + episode * _SAMPLE_STEP % length for episode in range(count)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._choose_episode(seed, options)
        self.frame = self.episode_start(self._episode)
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        clip, index = self._current_clip()
        reward = float(clip.teacher is not None and action == clip.teacher[index])
        last = self.starts_episode(self.frame + 1)
        terminated = last and self.terminates
        if not terminated:
            self.frame += 1
        observation, info = self._observe()
        return observation, reward, terminated, last and not terminated, info

    def render(self) -> Any:
        return picture(self._observe()[0], self.observation_space) if self.render_mode else None

    def _samples(self) -> list[np.ndarray]:
        return film_samples(self.film, self)

    def _next_episode(self) -> int:
        # A caller may have stepped on past the ends of truncated episodes.
        return max(self._episode + 1, self.episodes_before(self.frame))

    def _starts(self, frames: int = 0, episodes: int = 0) -> array:
        """Return where this film's episodes start, for at least so many frames and episodes."""
        seed = self.film_seed or 0
        if not self._scan or self._scan[0] != seed:
            self._scan = seed, 0, array("q")
        _, scanned, starts = self._scan
        while scanned < frames or len(starts) < episodes:
            count = min(max(scanned, _FIRST_SCAN), _LONGEST_SCAN)
            found = scanned + np.flatnonzero(self.episode_marks(seed, scanned, count))
            # The sum is a new array, since a copy of this world may share the old one.
            scanned, starts = scanned + count, starts + array("q", found.tobytes())
        self._scan = seed, scanned, starts
        return starts

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        clip, index = self._current_clip()
        info = {} if clip.teacher is None else {"teacher": copy(clip.teacher.item(index))}
        return clip.frames[index].copy(), info

    def _current_clip(self) -> tuple[Clip, int]:
        """Return a buffered clip that holds the present frame, and the frame's index in it."""
        if self.film_seed is None:
            raise gym.error.ResetNeeded("call reset before step or render")
        # A new film gets one frame, in case the caller changes film at every episode.
        count = 1
        if self._buffered_clip is not None and self._buffered_clip[0] == self.film_seed:
            _, start, clip = self._buffered_clip
            if 0 <= self.frame - start < len(clip.frames):
                return clip, self.frame - start
            count = max(1, _BUFFER_PIXELS // prod(self.shape))
        clip = self.film(self.film_seed, self.frame, count)
        self._buffered_clip = self.film_seed, self.frame, clip
        return clip, 0


def frame_shape(height: int, width: int, eyes: int = 1, colour: bool = False) -> tuple[int, ...]:
    """Return the shape of an observation, which has no axis for a single eye or for grey."""
    if colour and width == 3:
        raise ValueError("colour frames 3 pixels wide could be read two ways: choose another size")
    shape = (height, width, 3) if colour else (height, width)
    return (eyes, *shape) if eyes > 1 else shape


def repeat_for_eyes(frames: np.ndarray, eyes: int) -> np.ndarray:
    """Give each eye its copy of frames (n, height, width), or (n, height, width, 3)."""
    return frames if eyes == 1 else np.repeat(frames[:, None], eyes, axis=1)
