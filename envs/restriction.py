"""Restrictions, which change what an animal sees, and the projector, which plays a world through
its restrictions in blocks of frames.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import wraps
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self, SupportsFloat

import gymnasium as gym
import numpy as np
from pydantic import Field

from ..basics.frames import bounded_images, picture
from ..basics.frames.axes import observation_space_of, with_unknown_as_colour
from ..basics.validation.arguments import check_value
from .active import ActiveWorld
from .base import BaseWorld
from .display import Displayed, episode_samples, film_samples, wrapper_stack
from .passive import Clip, PassiveWorld
from .pixel_noise import add_background_events, add_grey_noise, add_noise
from .ramp import Ramp

Eye = Literal["left", "right", "both"]

EYES = "left", "right"


class Restriction(Displayed, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """A wrapper that changes every image of an observation, with no memory of earlier frames.

    A subclass writes `restrict`, and passes its settings to this constructor so that Gymnasium can
    rebuild it from a spec. A subclass's constructor that has no argument `eye` is given one.

    Parameters
    ----------
    env
        A world whose observations are images, or a `Dict` with images in it.
    eye
        The eye that wears the restriction. `restrict` is always given every eye, and whatever it
        does to an eye that does not wear the restriction is undone.
    **settings
        The subclass's own arguments.

    Attributes
    ----------
    on_events
        Within `restrict`, whether the channels count OFF and ON events, which may exceed 1.
    """

    on_events = False
    _times: np.ndarray | None = None  # Within `restrict`, the frames' numbers for any ramps.

    kind: ClassVar[str] = "restriction"
    needs_two_eyes: ClassVar[bool] = False
    needs_colour: ClassVar[bool] = False
    """Whether the restriction applies only to RGB images, whose channels come in threes."""

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        if "eye" not in inspect.signature(cls.__init__).parameters:
            cls.__init__ = _with_eye_argument(cls.__init__)

    def __init__(self, env: gym.Env, *, eye: Eye = "both", **settings: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, **settings)
        gym.Wrapper.__init__(self, env)
        space = observation_space_of(env)
        self.observation_space = space = (
            with_unknown_as_colour(space) if self.needs_colour else space
        )
        self._images = bounded_images(space)
        if not self._images:
            raise ValueError(f"{self.kind} needs a world of images, but this one shows {space}")
        if self.needs_colour:
            self._images = {key: image for key, image in self._images.items() if image.rgb}
            if not self._images:
                raise ValueError(
                    f"{self.kind} needs a world of RGB images, but this one shows {space}: "
                    "set colour = true in the world"
                )
        self._set_eye(eye)
        # Two noisy restrictions, worn together, must not draw the same noise.
        self.purpose = f"{self.kind} {len(wrapper_stack(env))}"
        self._clock: tuple[int, int] | None = None  # The seed and frame number last restricted.
        self._last_observation: Any = None
        self._ramps: dict[str, Ramp] = {}

    def gradual(
        self, name: str, value: float | Mapping, low: float | None = None, high: float | None = None
    ) -> float:
        """Register a setting that may change over time.

        Parameters
        ----------
        name
            The attribute in which the subclass keeps the result. Within `restrict`, that attribute
            holds the value for the frames at hand.
        value
            A number, or a table such as ``{"from": 4, "to": 0, "frames": 20_000}``.
        low, high
            The least and greatest value to accept.

        Returns
        -------
        float
            The value in the first frame.
        """
        return self._gradual(name, value, Annotated[float, Field(ge=low, le=high)])

    def _gradual(self, name: str, value: float | Mapping, number: Any) -> float:
        described = f"the {name} of {self.kind}"
        if not isinstance(value, Mapping):
            return float(check_value(described, number, value))
        if not isinstance(self.unwrapped, BaseWorld):
            raise ValueError(
                f"{described} can change only in a world that numbers its frames, as miln's own "
                "do. In this one, wear a fixed value in each of several phases"
            )
        self._ramps[name] = Ramp.from_table(described, value, number)
        return self._ramps[name].first

    def restrict(self, frames: np.ndarray, seed: int, start: int) -> np.ndarray:
        """Return what the animal sees of some frames. A subclass must write this.

        Parameters
        ----------
        frames
            Float32 in [0, 1], (n, eyes, channels, height, width). They may be overwritten.
        seed, start
            The film's seed, and the number of the first of these frames. Anything random must
            follow from those, so that a frame does not depend on the block that it comes in.

        Returns
        -------
        numpy.ndarray
            Frames of the same shape.
        """
        raise ValueError(f"{type(self).__name__} must define restrict(self, frames, seed, start)")

    def _add_spontaneous_activity(
        self, frames: np.ndarray, noise: float, seed: int, start: int
    ) -> np.ndarray:
        """Add the eyes' own activity to frames. In miln's worlds it has no colour."""
        if self.on_events:
            return add_background_events(frames, noise, seed, self.purpose, start)
        image = self._images.get(None)
        if isinstance(self.unwrapped, PassiveWorld) and image and image.rgb:
            return add_grey_noise(frames, -3, noise, seed, self.purpose, start)
        return add_noise(frames, noise, seed, self.purpose, start)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._observe(observation, seed), info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._observe(observation), reward, terminated, truncated, info

    def render(self) -> Any:
        """Return what the eyes see, unless the world draws something else, such as a map."""
        drawing: Any = self.env.render()
        if self.render_mode != "rgb_array" or self._last_observation is None:
            return drawing
        eyes = self._images[None].to_display(self._last_observation[None])[0]
        view = np.concatenate(list(eyes), axis=-1)  # (channels, height, eyes * width)
        ours = isinstance(self.unwrapped, BaseWorld)
        if not ours and np.shape(drawing)[:2] != view.shape[1:]:
            return drawing
        # Where the channels are stacked frames, show the latest.
        return picture(np.moveaxis(view[-3:], 0, -1) if self._images[None].rgb else view[-1])

    def _set_eye(self, eye: Eye) -> None:
        self.eye = check_value(f"the eye of {self.kind}", Eye, eye)
        has_two = all(image.eyes == 2 for image in self._images.values())
        if (self.needs_two_eyes or eye != "both") and not has_two:
            why = "" if self.needs_two_eyes else f" to act on the {eye} eye alone"
            raise ValueError(
                f"{self.kind} needs a world with two eyes{why}: set eyes = 2 in the world"
            )
        self._free_eye = None if eye == "both" else 1 - EYES.index(eye)
        self._saved_kwargs["eye"] = eye

    def _with_gaze_offset(self, right: float, down: float) -> Self:
        """Return this restriction as it is worn by an eye that looks aside."""
        return self

    def _samples(self) -> list[Any]:
        if play := projector(self):
            return film_samples(play, play.world)
        # A user's code may keep state that a shallow copy would share, so it is never sampled.
        *wrappers, world = wrapper_stack(self)
        only_restrictions = all(_steps_as(each, Restriction) for each in wrappers)
        return episode_samples(self) if isinstance(world, ActiveWorld) and only_restrictions else []

    def _observe(self, observation: Any, new_seed: int | None = None) -> Any:
        """Advance the clock, and restrict one observation. Only `reset` gives a `new_seed`."""
        world = self.unwrapped
        if isinstance(world, PassiveWorld) and world.film_seed is not None:
            self._clock = world.film_seed, world.frame
        elif new_seed is not None or self._clock is None:
            self._clock = int(np.random.default_rng(new_seed).integers(1 << 63)), 0
        else:
            self._clock = self._clock[0], self._clock[1] + 1
        seed, frame = self._clock
        times = np.array([world.frame if isinstance(world, ActiveWorld) else frame])
        restricted = {}
        for number, key in enumerate(self._images):
            block = np.array([observation if key is None else observation[key]])
            restricted[key] = self._restrict_block(key, block, seed + number, frame, times)[0]
        if None in restricted:
            self._last_observation = restricted[None]
            return restricted[None].copy()
        return observation | restricted

    def _restrict_block(
        self, key: str | None, block: np.ndarray, seed: int, start: int, times: np.ndarray
    ) -> np.ndarray:
        """Restrict a block of the image `key`, or None outside a Dict. Ramps follow `times`."""
        if not len(block):
            return block
        layout = self._images[key]
        self.on_events, self._times = layout.events, times
        frames = layout.to_levels(block)
        free = None if self._free_eye is None else frames[:, self._free_eye].copy()
        pieces = [
            stage._restrict_checked(frames[first:end], seed, start + first)
            for first, end, stage in self._stages(times)
        ]
        frames = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        if free is not None:
            # A subclass may have returned a view, in which the eyes share their memory.
            frames = np.require(frames, np.float32, ["C", "W"])
            frames[:, self._free_eye] = free
        return layout.from_levels(frames)

    def _stages(self, times: np.ndarray) -> Iterator[tuple[int, int, Self]]:
        """Yield each stretch of frames in which no ramp moves, and a copy of self set for it."""
        if not self._ramps:
            yield 0, len(times), self
            return
        values = np.array([ramp.at(times) for ramp in self._ramps.values()])
        changes = 1 + np.flatnonzero((values[:, 1:] != values[:, :-1]).any(axis=0))
        for first, end in pairwise([0, *changes.tolist(), len(times)]):
            stage = copy(self)
            vars(stage).update(zip(self._ramps, values[:, first].tolist(), strict=True))
            yield first, end, stage

    def _restrict_checked(self, frames: np.ndarray, seed: int, start: int) -> np.ndarray:
        result = self.restrict(frames, seed, start)
        if np.shape(result) != frames.shape:
            raise ValueError(
                f"{type(self).__name__}.restrict returned the shape {np.shape(result)} for frames "
                f"of {frames.shape}, which are (n, eyes, channels, height, width)"
            )
        return result


def _with_eye_argument(constructor: Callable[..., None]) -> Callable[..., None]:
    """Return a subclass's constructor with one more argument, `eye`, which its signature shows."""

    @wraps(constructor)
    def construct(self: Restriction, *leading: Any, eye: Eye | None = None, **others: Any) -> None:
        constructor(self, *leading, **others)
        if eye is not None:
            self._set_eye(eye)

    signature = inspect.signature(constructor)
    added = inspect.signature(Restriction.__init__).parameters["eye"]
    parameters = sorted([*signature.parameters.values(), added], key=lambda each: each.kind)
    construct.__signature__ = signature.replace(parameters=parameters)  # pyright: ignore[reportAttributeAccessIssue]
    construct.__annotations__ = constructor.__annotations__ | {"eye": Eye}
    return construct


@dataclass(frozen=True)
class Projector:
    """A function that gives a passive world's film as it is seen through restrictions.

    Attributes
    ----------
    world
        The bare world.
    restrictions
        Those that are worn in it, the innermost first.
    """

    world: PassiveWorld
    restrictions: list[Restriction]

    def __call__(self, seed: int, start: int, count: int, times: np.ndarray | None = None) -> Clip:
        """Return a stretch of the film, as `PassiveWorld.film` does.

        Parameters
        ----------
        seed, start, count
            The film, the number of the first frame, and how many frames to return.
        times
            If this film is a part of a longer one, the number that each frame has there. Settings
            that change follow those numbers, and by default the frames' own.

        Returns
        -------
        Clip
            The restricted frames.
        """
        world = self.world if times is None else self.world.with_times(times)
        times = np.arange(start, start + count) if times is None else times
        clip = world.film(seed, start, count)
        frames = clip.frames
        for restriction in self.restrictions:
            frames = restriction._restrict_block(None, frames, seed, start, times)
        return replace(clip, frames=frames)

    def with_gaze_offset(self, right: float, down: float) -> "Projector | None":
        """Return a copy with the gaze moved; see `PassiveWorld.with_gaze_offset`."""
        world = self.world.with_gaze_offset(right, down)
        worn = [each._with_gaze_offset(right, down) for each in self.restrictions]
        return world and Projector(world, worn)


def projector(env: gym.Env) -> Projector | None:
    """Return a function that gives, in blocks, the frames that stepping `env` would show.

    Parameters
    ----------
    env
        Any environment, under any wrappers.

    Returns
    -------
    Projector or None
        None unless `env` is a passive world under restrictions, none of which has its own `step`
        or `reset`.
    """
    *wrappers, world = wrapper_stack(env)
    if _steps_as(world, PassiveWorld) and all(_steps_as(each, Restriction) for each in wrappers):
        return Projector(world, wrappers[::-1])
    return None


def _steps_as(env: gym.Env, base: type[gym.Env]) -> bool:
    """Return whether `env` has the `step` and `reset` of `base`, and none of its own."""
    return all(
        getattr(getattr(env, name, None), "__func__", None) is getattr(base, name)
        for name in ("step", "reset")
    )
