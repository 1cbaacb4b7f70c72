"""Closed-loop behaviour: the agent acts in a world, with no teacher and no learning."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from ..agents import Agent
from .recording import context_length

BeginEpisode = Callable[[gym.Env, int, int], tuple[Any, dict]]
"""A function that resets a world, given the world, a seed and the episode's number."""

_PARALLEL_EPISODES = 50


class Episode:
    """One episode, played in its own copy of a world.

    Attributes
    ----------
    number
        The episode's index, from 0.
    world
        The world as the episode left it. It is reused once later episodes are requested.
    reward, length
        The total reward and the number of steps so far.
    over, info
        Whether the world has ended the episode, and the last `info` that it gave.
    recent
        The last `context` observations.
    """

    def __init__(
        self, world: gym.Env, seed: int, number: int, context: int, begin: BeginEpisode | None
    ) -> None:
        self.world, self.number = world, number
        self.reward, self.length, self.over = 0.0, 0, False
        seed = int(np.random.SeedSequence([seed, number]).generate_state(1)[0])
        observation, self.info = begin(world, seed, number) if begin else world.reset(seed=seed)
        # Copied, since a world may write each observation into the same array.
        self.recent = deque([copy.deepcopy(observation)], context)

    def step(self, action: Any) -> None:
        observation, reward, terminated, truncated, self.info = self.world.step(action)
        self.recent.append(copy.deepcopy(observation))
        self.reward += float(reward)
        self.length, self.over = self.length + 1, bool(terminated or truncated)


def behaviour(
    agent: Agent,
    make_world: Callable[[], gym.Env],
    episodes: int = 50,
    *,
    steps: int = 10_000,
    seed: int = 0,
    begin: BeginEpisode | None = None,
) -> pd.DataFrame:
    """Let the agent act in fresh copies of a world, and return a row for each episode.

    Parameters
    ----------
    make_world
        A function that returns a new copy of the world.
    episodes
        How many episodes to play.
    steps
        The length at which an unfinished episode is cut short.
    seed
        Seeds the worlds, and the agent's guesses when no neuron votes.
    begin
        A replacement for the world's `reset`, called as ``begin(world, seed, episode)``.

    Returns
    -------
    pd.DataFrame
        The columns are `return`, `length`, `cut_short` (0 or 1) and, if the world ever gives
        ``info["is_success"]``, `success`.
    """
    rows = [
        (each.reward, each.length, not each.over, each.info.get("is_success", np.nan))
        for each in play_episodes(agent, make_world, episodes, seed, steps, begin)
    ]
    table = pd.DataFrame(
        np.array(rows, float), columns=["return", "length", "cut_short", "success"]
    )
    # Some worlds give is_success only when it is true.
    return table.dropna(axis="columns", how="all").fillna({"success": 0})


def play_episodes(
    agent: Agent,
    make_world: Callable[[], gym.Env],
    count: int,
    seed: int,
    most_steps: int,
    begin: BeginEpisode | None = None,
) -> Iterator[Episode]:
    """Play `count` episodes, several in lockstep, and yield them in order once they have ended."""
    random = np.random.default_rng(seed)
    with ExitStack() as stack:
        worlds = [stack.enter_context(make_world()) for _ in range(min(count, _PARALLEL_EPISODES))]
        for first in range(0, count, _PARALLEL_EPISODES):
            episodes = [
                Episode(world, seed, number, context_length(agent), begin)
                for world, number in zip(worlds, range(first, count), strict=False)
            ]
            for _ in range(most_steps):
                running = [episode for episode in episodes if not episode.over]
                if not running:
                    break
                _step(agent, running, int(random.integers(1 << 63)))
            yield from episodes


def _step(agent: Agent, episodes: list[Episode], guess_seed: int) -> None:
    """Advance each episode by one action, chosen with its recent frames as context."""
    frames = [frame for episode in episodes for frame in episode.recent]
    length = len(episodes[0].recent)
    actions = agent.answer(frames, np.arange(len(frames)) % length == 0, guess_seed)
    for episode, action in zip(episodes, actions[length - 1 :: length], strict=True):
        episode.step(action)
