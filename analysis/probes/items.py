"""Getting stimuli for a probe from one of the scenario's worlds: stills, clips and labels."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from copy import deepcopy
from itertools import groupby, islice
from typing import Annotated, Any

import gymnasium as gym
import numpy as np
from pydantic import Field

from ...agents import Agent
from ...envs import (
    ActiveWorld,
    Events,
    Images,
    PassiveWorld,
    Projector,
    Routine,
    Video,
    episode_options,
    projector,
)
from ...envs.places import TYPE, of_part
from ..classes import class_space
from ..recording import context_length
from .probe import Bench
from .recordings import recording_edges
from .rollout import SAMPLE_STRIDE, check_fit, reset, rollout, with_past
from .video_items import video_batches

Scale = Annotated[float, Field(ge=0.05, le=20)]
Batch = tuple[np.ndarray, np.ndarray]
"""Clips of (items, time, *frame), each an episode of its own, and their labels."""

_EPISODES = 1000
_MOST_EVENT_FRAMES = 1000
_PIECES = 100

_PIXELS_AT_ONCE = 1 << 22


def checked_world(agent: Agent, bench: Bench, name: str, acts: bool = False) -> gym.Env:
    """Return the named world, closed again, once it has passed `check_fit`."""
    with closing(bench.world(name)) as world:
        check_fit(agent, world, name, acts)
    return world


def world_or_home(bench: Bench, name: str | None) -> gym.Env:
    """Open the named world or, with no name, the present phase's world with its restrictions."""
    return bench.world(name) if name else bench.home()


def open_images(agent: Agent, bench: Bench, name: str) -> Images:
    """Return the named world, or raise unless it is a labelled Images world with no wrapper."""
    world = checked_world(agent, bench, name)
    if not (isinstance(world, Images) and world.has_task):
        raise ValueError(
            f"world: {name!r} must be a miln/Images-v0 whose source has labels, "
            "seen through no wrapper"
        )
    if world.places or world.backgrounds:
        raise ValueError(
            f"world: this probe poses items itself on their plain background, so {name!r} "
            "must have no places and no background"
        )
    if class_space(agent) is not agent.action_space:
        raise ValueError("this probe is not for an animal that names places as well as classes")
    return world


def choose_items(world: Images, most: int, seed: int) -> np.ndarray:
    """Return the indices of at most `most` random items, without repeats."""
    return np.random.default_rng(seed).permutation(world.items)[:most]


def in_batches(world: gym.Env, items: np.ndarray) -> list[np.ndarray]:
    """Split an array of items into batches whose frames take a few megabytes."""
    step = max(1, _PIXELS_AT_ONCE // gym.spaces.flatdim(world.observation_space))
    return np.array_split(items, range(step, len(items), step))


def posed_stills(
    world: Images, items: np.ndarray, right: float = 0, down: float = 0, scale: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Return the frames and labels of some items, all at one shift in pixels and one scale."""
    frames, labels = world.still(items, (right, down), scale)
    return frames, np.asarray(labels)


def hold_stills(agent: Agent, bench: Bench, stills: np.ndarray) -> np.ndarray:
    """Return stills as clips, each held for as long as the animal usually sees an item."""
    if agent.senses.events:
        raise ValueError(
            "this probe shows stills, of which an animal that sees events sees nothing"
        )
    return _pad_clips(stills[:, None], _viewing_frames(agent, bench))


def labelled_batches(agent: Agent, bench: Bench, name: str, most: int | None) -> Iterator[Batch]:
    """Yield at most `most` items of a world, each once, as clips with their labels.

    An Images world gives each item in a pose from its own range, for as many episodes as
    `Images.trials` says. If the item moves, the clip holds its last frames, as many as affect the
    animal's response. A Video's items are its frames. Any other world gives the beginnings of
    `most` episodes. An animal that sees events gets each episode whole. Where the teacher also
    names a place, the label is only the class.
    """
    with closing(bench.world(name)) as env:
        yield from Items(agent, bench, name, env).labelled(most)


class Items:
    """The items of the open world `env`, as clips for one animal. It must pass `check_fit`."""

    def __init__(
        self, agent: Agent, bench: Bench, name: str, env: gym.Env, acts: bool = False
    ) -> None:
        check_fit(agent, env, name, acts)
        self.agent, self.name, self.env, self.world = agent, name, env, env.unwrapped
        self.seed, self._least = bench.seed, _viewing_frames(agent, bench)

    def usual_count(self, otherwise: int) -> int:
        """Return how many items a probe takes by default, if the world counts them."""
        world = self.world
        return world.trials() if isinstance(world, Images) else getattr(world, "items", otherwise)

    def labelled(self, most: int | None) -> Iterator[Batch]:
        """Yield the batches that `labelled_batches` describes."""
        if isinstance(self.world, Images) and self.world.distractor:
            raise ValueError(
                f"world: {self.name!r} shows two objects at once, so a frame has no one class"
            )
        for clips, actions in self.taught(most):
            yield clips, of_part(actions, TYPE) if has_places(self.env) else actions

    def taught(self, most: int | None) -> Iterator[Batch]:
        """Yield the same clips, each with the teacher's whole action."""
        senses, context = self.agent.senses, context_length(self.agent)
        if isinstance(self.world, Video) and self.world.has_task:
            yield from video_batches(self.env, most, context, self.seed)
            return
        for clips, actions in self._episodes(most or self.usual_count(_EPISODES)):
            if senses.has_camera and clips.shape[1] == 1:
                raise ValueError(
                    f"world: {self.name!r} shows stills, which an event retina cannot see"
                )
            yield clips if senses.events else _pad_clips(clips[:, -context:], self._least), actions

    def _episodes(self, count: int) -> Iterator[Batch]:
        """Take at most `count` episodes from the world's film if it can be, or else by steps."""
        world, project = self.world, projector(self.env)
        if isinstance(world, Events):
            if project and world.has_task:
                return self._projected(project, np.diff(recording_edges(project, count, self.seed)))
            return self._stepped(min(count, world.items), world.episode_length)
        if isinstance(world, Images) and world.has_task:
            if project:
                return self._projected(project, np.full(world.trials(count), world.dwell))
            return self._stepped(world.trials(count), world.dwell)
        return self._stepped(count, _MOST_EVENT_FRAMES if self.agent.senses.events else self._least)

    def _projected(self, project: Projector, lengths: np.ndarray) -> Iterator[Batch]:
        """Yield the first episodes of a film, given their `lengths`. A batch's are all as long."""
        shape, start = project.world.shape, 0
        for length, alike in groupby(lengths.tolist()):
            step = length * max(1, _PIXELS_AT_ONCE // (length * math.prod(shape)))
            end = start + sum(alike)
            for first in range(start, end, step):
                clip = project(self.seed, first, min(step, end - first))
                labels = np.asarray(clip.teacher)[length - 1 :: length]
                yield clip.frames.reshape(-1, length, *shape), labels
            start = end

    def _stepped(self, count: int, length: int) -> Iterator[Batch]:
        """Yield up to `length` frames of each episode, for as long as its label stays the same."""
        for episode in range(count):
            options = episode_options(self.env, self.seed, episode)
            observation, info = reset(self.env, None if episode else self.seed, options)
            if "teacher" not in info:
                raise ValueError(f"world: {self.name!r} has no labels: it gives no info['teacher']")
            frames, label = [deepcopy(observation)], info["teacher"]
            while len(frames) < length:
                observation, _, terminated, truncated, info = self.env.step(label)
                if terminated or truncated or not np.array_equal(info.get("teacher", ()), label):
                    break
                frames.append(deepcopy(observation))
            yield _clip(self.env, frames), np.array([label])


def has_places(env: gym.Env) -> bool:
    """Return whether a world's teacher names an item's place, beside its class."""
    return isinstance(env.unwrapped, PassiveWorld) and bool(env.unwrapped.places)


def class_names(agent: Agent, env: gym.Env) -> np.ndarray:
    """Return the name of each of the animal's answers, or its number if the world has no name."""
    names = list(getattr(env.unwrapped, "class_names", []))
    return np.array(names + list(range(len(names), gym.spaces.flatdim(class_space(agent)))), str)


def rollout_frames(world: gym.Env, count: int, seed: int) -> tuple[Any, np.ndarray]:
    """Return `count` frames of a `rollout`, and a mask of the episodes' starts.

    A Routine or a Video may be far longer than `count`, so it is sampled in pieces from all over.
    """
    inner, project = world.unwrapped, projector(world)
    if project and isinstance(inner, Routine | Video):
        length = math.ceil(count / _PIECES)
        firsts = inner.typical_frames(math.ceil(count / length))
        clips = [project(seed, first, length) for first in firsts]
        starts = np.concatenate([clip.starts | (np.arange(length) == 0) for clip in clips])
        return np.concatenate([clip.frames for clip in clips])[:count], starts[:count]
    frames, _, starts = zip(*islice(rollout(world, seed), count), strict=True)
    return list(frames), np.array(starts)


def independent_clips(agent: Agent, bench: Bench, world: gym.Env, count: int) -> np.ndarray:
    """Return `count` clips of a `rollout`: one per episode or item, or else well spaced in time.

    Consecutive frames are nearly alike, and would count one stimulus many times. Each clip is as
    long as the animal's `context_length`.
    """
    inner, steps = world.unwrapped, with_past(rollout(world, bench.seed), context_length(agent))
    stride = max(getattr(inner, "dwell", 1), SAMPLE_STRIDE)
    if isinstance(inner, PassiveWorld | ActiveWorld) and getattr(inner, "terminates", True):
        stride = stride if getattr(inner, "has_cuts", False) else inner.episode_length
    clips = [_clip(world, clip) for _, clip in islice(steps, stride - 1, count * stride, stride)]
    length = max(_viewing_frames(agent, bench), *(clip.shape[1] for clip in clips))
    return np.concatenate([_pad_clips(clip, length) for clip in clips])


def _clip(world: gym.Env, observations: Iterable[Any]) -> np.ndarray:
    """Return (1, time, *frame). Observations that are not arrays, as from a Dict, stay objects."""
    if world.observation_space.shape is None:
        return np.fromiter(observations, object)[None]
    return np.array([list(observations)])


def _viewing_frames(agent: Agent, bench: Bench) -> int:
    """Return for how many frames to show a still: as in life, but no longer than has any effect."""
    return min(context_length(agent), bench.dwell or context_length(agent))


def _pad_clips(clips: np.ndarray, length: int) -> np.ndarray:
    """Extend clips to at least `length` frames, by repeating their first frame."""
    if clips.shape[1] >= length:
        return clips
    return clips[:, np.arange(clips.shape[1] - length, clips.shape[1]).clip(0)]
