"""The motor layer: votes, and lessons."""

import numpy as np

from ..engine import PRACTICE_WEIGHT
from .compiler import kernel
from .inhibition import strength_of
from .vectors import positive_argmax
from .workspace import Cortex, Workspace


@kernel
def vote(work: Workspace, votes: np.ndarray) -> None:
    """Add a last layer's votes: a flat sheet's margins, or the firing of columns."""
    layer = work.settings
    for i in range(_count_voters(work)):
        j = i if layer.in_columns else work.firers[0, i]
        strength = float(work.firing[j])
        if strength > 0:
            if not layer.in_columns:
                # The second term lets a neuron be heard even if it only ties with a silenced one.
                strength = max(strength_of(work, j) - work.now.floor, 0.0) + 1e-6 * strength
            _cast_vote(work.sheet.motor[j], strength, work.groups, votes)


@kernel
def teach_motor(work: Workspace) -> None:
    """Associate each neuron that fires with the lesson, or faintly with the agent's own answer."""
    for i in range(_count_voters(work)):
        j = i if work.settings.in_columns else work.firers[0, i]
        firing = float(work.firing[j])
        if firing > 0:
            associate(work.sheet.motor[j], firing, work.lesson)
            if work.now.plastic:
                associate(work.sheet.motor[j], firing * PRACTICE_WEIGHT, work.practice)


@kernel
def _count_voters(work: Workspace) -> int:
    """Return how many neurons may have a vote: all those of columns, or a flat sheet's `firers`."""
    layer = work.settings
    return (len(work.firing) if layer.in_columns else work.fired[0]) if layer.votes else 0


@kernel
def feeds(work: Workspace, place: int, n: int) -> bool:
    """Return whether a feature's weights at a place feed the n-th of its neurons or pools."""
    layer, down, across = work.settings, work.columns.down, work.columns.across
    if layer.shared or not layer.pooled:
        return layer.shared or n == place
    row, column = divmod(place, across.shape[1])
    return down[n // len(across), row] > 0 and across[n % len(across), column] > 0


@kernel
def _cast_vote(motor: np.ndarray, strength: float, groups: np.ndarray, votes: np.ndarray) -> None:
    """Split a neuron's vote over each of the `groups`, in proportion to its `motor` weights."""
    for g in range(len(groups) - 1):
        weights = motor[groups[g] - groups[0] : groups[g + 1] - groups[0]]
        group_votes, total = votes[groups[g] :], 0.0
        for weight in weights:
            total += weight
        if total > 0:
            for m in range(len(weights)):
                group_votes[m] += strength * weights[m] / total


@kernel
def associate(weights: np.ndarray, firing: float, lesson: np.ndarray) -> None:
    """Grow a neuron's weight to each motor neuron by the product of their activities."""
    for m in range(len(weights)):
        weights[m] += firing * lesson[m]


@kernel
def impose(cortex: Cortex, teacher: np.ndarray, votes: np.ndarray, start: bool, hold: bool) -> None:
    """Set each motor group's activity to the teacher's signal or, with `hold`, to the held one.

    A group that is left silent gets the agent's own answer as its `practice`.
    """
    groups, held, imposed = cortex.groups, cortex.held, cortex.motor
    for g in range(len(groups) - 1):
        first, stop = groups[g], groups[g + 1]
        taught = positive_argmax(teacher[first:stop]) >= 0
        answer = first + positive_argmax(votes[first:stop])  # outside the group if it has no votes
        for m in range(first, stop):
            if start:
                held[m] = teacher[m] if taught else m == answer
            imposed[m] = teacher[m] if taught else held[m] * hold
        practising = positive_argmax(imposed[first:stop]) < 0
        for m in range(first, stop):
            cortex.practice[m] = practising and m == answer
