"""The motor code, which translates between Gymnasium's actions and motor neurons.

Each choice or number in an action has a *group* of neurons. A choice has a neuron for each option.
A number has neurons that tile its range: a lesson excites the two nearest, and the answer is the
mean of their values, weighted by the votes.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces

from ..basics.validation.spelling import check_known

LEVELS = 13
"""How many motor neurons code one continuous number."""

ACTION = "action"
"""The name of the only part of an action that is not a Dict."""

UNTAUGHT = -1.0
"""The position that means no lesson: a step before a group's first neuron, so it excites none."""

_INTEGER = int, np.integer
_GUESSES = 64


def batch_size(motor_neurons: int) -> int:
    """Return how many frames to run at once. It bounds memory, and the wait after a Ctrl-C."""
    most_frames, most_votes = 1536, 1 << 21
    return min(most_frames, most_votes // motor_neurons + 1)


class Group(NamedTuple):
    """The motor neurons that code one choice or one number."""

    size: int
    levels: np.ndarray | None = None
    """(size,): the number that each neuron stands for, or `None` for the options of a choice."""
    integer: bool = False
    """Whether the answer is rounded to a whole number."""

    def position(self, number: float) -> float:
        """Return where an option's index, or a number, falls among the neurons."""
        if self.levels is None:
            return number
        return np.interp(number, self.levels, np.arange(self.size))


class MotorCode:
    """The motor neurons of an action space.

    Attributes
    ----------
    sizes
        The sizes of the groups in each part of the action. A Dict has a part for each key.
    size
        How many motor neurons there are in all.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self._parts = dict(space.spaces) if isinstance(space, spaces.Dict) else {ACTION: space}
        self._groups_of = {name: list(_groups(part)) for name, part in self._parts.items()}
        self._groups = [*chain.from_iterable(self._groups_of.values())]
        sizes = [group.size for group in self._groups]
        self.sizes = {name: [g.size for g in groups] for name, groups in self._groups_of.items()}
        self.size = sum(sizes)
        self.batch_size = batch_size(self.size)
        self._slices = [slice(*bounds) for bounds in pairwise(np.cumsum([0, *sizes]))]
        self._position_in_group = np.concatenate([np.arange(n, dtype=float) for n in sizes])
        self._group_of_neuron = np.arange(len(sizes)).repeat(sizes)
        # A Discrete space is the usual case, and has quicker paths. Any other has no options.
        self._options = range(0)
        if isinstance(space, spaces.Discrete):
            self._options = range(int(space.start), int(space.start) + self.size)
            self._actions = np.array(self._options, space.dtype)

    def lessons(self, actions: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Return (frames, groups): the position of each of a teacher's actions in each group.

        A number may fall between two neurons. `None`, or a key left out of a Dict, gives
        `UNTAUGHT`. An action outside the space is refused.
        """
        is_integer_array = isinstance(actions, np.ndarray) and actions.dtype.kind in "iu"
        if self._options and is_integer_array and np.ndim(actions) == 1:
            positions = np.asarray(actions, float)[:, None] - self._options.start
            if ((positions >= 0) & (positions < self.size)).all():
                return positions
        return np.array([self._positions(action) for action in actions], float)

    def encode(self, lessons: np.ndarray) -> np.ndarray:
        """Return the signal that `lessons` impose, as (frames, motor neurons) float32."""
        if self._options:
            return (lessons == self._position_in_group).astype(np.float32)
        distances = np.abs(self._position_in_group - lessons.take(self._group_of_neuron, axis=1))
        return np.maximum(1 - distances, 0).astype(np.float32)

    def encode_one(self, action: Any) -> np.ndarray:
        """Return the (1, motor neurons) signal of one action, or of `None`, at little cost."""
        signal = np.zeros((1, self.size), np.float32)
        if isinstance(action, _INTEGER) and int(action) in self._options:
            signal[0, int(action) - self._options.start] = 1
        elif action is not None:
            signal = self.encode(self.lessons([action]))
        return signal

    def given(self, actions: Sequence[Any] | None, frames: int) -> np.ndarray | None:
        """Return the signal of the parts of an action that are given in each frame, if any are."""
        if actions is None:
            return None
        if isinstance(actions, Mapping) or len(actions) != frames:
            raise ValueError(f"given must list an action, or None, for each of the {frames} frames")
        return self.encode(self.lessons(actions))

    def overrule(self, votes: np.ndarray, signal: np.ndarray | None) -> np.ndarray:
        """Return the votes, with those of each group that has a signal replaced by that signal."""
        if signal is None:
            return votes
        for neurons in self._slices:
            imposed = signal[:, neurons].any(axis=1)
            votes[imposed, neurons] = signal[imposed, neurons]
        return votes

    def decode(self, votes: np.ndarray) -> Any:
        """Return the actions for (frames, motor neurons) votes: an array if Discrete, or a list.

        A group with no votes gives its first option, or the middle of its range.
        """
        if self._options:
            return self._actions[votes.argmax(axis=1)]
        groups = zip(self._groups, self._slices, strict=True)
        flat = np.hstack([_decode_group(group, votes[:, neurons]) for group, neurons in groups])
        return [spaces.unflatten(self._space, row) for row in flat]

    def choose(self, votes: np.ndarray, seed: int, age: int) -> Any:
        """`decode` consecutive frames from `age` on, and guess where a group has no votes.

        A guess depends only on the seed and the frame's age. It is written into `votes`.
        """
        draws = None
        for neurons in self._slices:
            silent = ~votes[:, neurons].any(axis=1)
            if neurons.stop - neurons.start > 1 and silent.any():
                draws = _draws(seed, age, *votes.shape) if draws is None else draws
                votes[silent, neurons.start + draws[silent, neurons].argmax(axis=1)] = 1
        return self.decode(votes)

    def choose_one(self, votes: np.ndarray, seed: int, age: int) -> Any:
        """`choose` the action of one frame, from (1, motor neurons) votes, at little cost."""
        if self._options:
            best = votes.argmax()
            if votes[0, best] or self.size == 1:
                return self._actions[best]
            return self._actions[_guesses(seed, age // _GUESSES, self.size)[age % _GUESSES]]
        return self.choose(votes, seed, age)[0]

    def join(self, batches: list[Any]) -> Any:
        """Join the actions from consecutive calls to `choose`, as one call would give them."""
        return np.concatenate(batches) if self._options else [*chain.from_iterable(batches)]

    def _positions(self, action: Any) -> list[float]:
        """Return one row of `lessons`."""
        if action is None:
            return [UNTAUGHT] * len(self._groups)
        if isinstance(action, _INTEGER) and int(action) in self._options:
            return [int(action) - self._options.start]
        given = action if isinstance(self._space, spaces.Dict) else {ACTION: action}
        if not isinstance(given, Mapping):
            raise ValueError(f"the imposed action {action!r} is not in {self._space}")
        for name in given:
            check_known("part", name, self._parts, "the imposed action")
        positions = []
        for name, groups in self._groups_of.items():
            if name in given:
                positions += map(Group.position, groups, _numbers(self._parts[name], given[name]))
            else:
                positions += [UNTAUGHT] * len(groups)
        return positions


def _draws(seed: int, age: int, frames: int, neurons: int) -> np.ndarray:
    """Return a random number for each motor neuron in each frame from that age on."""
    stream = np.random.PCG64([seed, 1]).advance(age * neurons)
    return np.random.Generator(stream).random((frames, neurons))


@lru_cache(maxsize=64)
def _guesses(seed: int, batch: int, options: int) -> list[int]:
    """Return the option to guess at each age of a batch. One draw costs as much as the batch."""
    return _draws(seed, batch * _GUESSES, _GUESSES, options).argmax(axis=1).tolist()


def _groups(space: Space) -> Iterator[Group]:
    """Yield the groups of a space, in the order of `gymnasium.spaces.flatten`."""
    if isinstance(space, spaces.Discrete):
        yield Group(int(space.n))
    elif isinstance(space, spaces.MultiDiscrete):
        yield from (Group(int(n)) for n in space.nvec.flat)
    elif isinstance(space, spaces.MultiBinary):
        yield from [Group(2, np.array([0.0, 1.0]), integer=True)] * spaces.flatdim(space)
    elif isinstance(space, spaces.Box) and space.is_bounded():
        integer = not np.issubdtype(space.dtype, np.floating)
        for low, high in zip(space.low.flat, space.high.flat, strict=True):
            yield Group(LEVELS, np.linspace(float(low), float(high), LEVELS), integer)
    elif isinstance(space, spaces.Dict | spaces.Tuple):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _groups(part)
    else:
        raise ValueError(f"actions of {space} cannot be coded: they must be discrete or bounded")


def _numbers(space: Space, action: Any) -> list[float]:
    """Return an action's option or number for each group, or raise. A Box's bounds clip it."""
    if isinstance(space, spaces.Dict):
        if isinstance(action, Mapping) and action.keys() == space.keys():
            return [n for name, part in space.items() for n in _numbers(part, action[name])]
    elif isinstance(space, spaces.Tuple):
        if isinstance(action, Sequence) and len(action) == len(space):
            return [*chain.from_iterable(map(_numbers, space, action))]
    elif isinstance(space, spaces.Box):
        if np.size(action) == space.low.size and np.isfinite(action).all():
            clipped = np.clip(np.reshape(action, space.shape), space.low, space.high)
            return clipped.astype(space.dtype).ravel().tolist()
    else:
        given = np.asarray(action)
        if given.dtype.kind in ("biuf" if isinstance(space, spaces.MultiBinary) else "biu"):
            # Gymnasium would refuse an int64 for a space of int32, whatever its value.
            cast = given.astype(space.dtype)
            if (given == cast).all() and cast in space:
                return np.ravel(cast.astype(int) - getattr(space, "start", 0)).tolist()
    raise ValueError(f"the imposed action {action!r} is not in {space}")


def _decode_group(group: Group, votes: np.ndarray) -> np.ndarray:
    """Return a group's columns of the flattened actions, from its (frames, size) votes."""
    if group.levels is None:
        return votes.argmax(axis=1)[:, None] == np.arange(group.size)
    votes = votes + ~votes.any(axis=1, keepdims=True)  # With no votes, all levels count alike.
    mean = (votes * group.levels).sum(axis=1, keepdims=True) / votes.sum(axis=1, keepdims=True)
    return np.clip(mean.round() if group.integer else mean, group.levels[0], group.levels[-1])
