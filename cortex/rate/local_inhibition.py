"""Lateral excitation and local inhibition, which only an animal that has them ever compiles."""

import numpy as np

from .compiler import kernel
from .drive import quantise
from .extras import extra
from .lateral import Lateral
from .places import at_place
from .vectors import TILE, copy, weighted_sum_of
from .workspace import Workspace

_convolve = weighted_sum_of(TILE, stride=1, fused=False)


@kernel
def _excite(lateral: Lateral, scores: np.ndarray) -> None:
    """Set `totals` to the weighted sum of the (neurons,) scores around each neuron."""
    starts, columns = lateral.starts, lateral.weight_sums.shape[1]
    for row in range(len(starts)):
        copy(scores[row * columns : (row + 1) * columns], lateral.scores[starts[row] :])
    margin = starts[0]
    for first in range(margin, starts[-1] + columns, TILE):
        around = lateral.scores[first - margin :]
        _convolve(around, lateral.excitatory, lateral.weights, lateral.totals[first:])


@kernel
def _rank_within_reach(lateral: Lateral, firing: np.ndarray, ranks: np.ndarray) -> int:
    """List the neurons that fire, and how many stronger ones each has within reach.

    Reads `strengths`, which is -inf for a neuron that cannot fire. Returns the number listed.
    """
    starts, strengths, columns = lateral.starts, lateral.strengths, lateral.weight_sums.shape[1]
    silencing, count = lateral.silencing, 0
    # The nearest rivals silence most neurons, so count those for all, with vector instructions.
    near, far = lateral.inhibitory[: 12 * silencing], lateral.inhibitory[12 * silencing :]
    own, stronger = strengths[starts[0] : starts[-1] + columns], lateral.ranks[starts[0] :]
    for i in range(len(own)):
        stronger[i] = silencing if own[i] == -np.inf else 0
    for offset in near:
        rivals = strengths[starts[0] + offset :]
        for i in range(len(own)):
            stronger[i] += _beats(rivals[i], own[i], offset)
    for row in range(len(starts)):
        stronger = lateral.ranks[starts[row] :]
        for column in range(columns):
            rank, place = stronger[column], starts[row] + column
            if rank >= silencing:
                continue
            strength = strengths[place]
            for offset in far:
                rival = strengths[np.uint64(place + offset)]
                if rival >= strength and _beats(rival, strength, offset):
                    rank += 1
                    if rank == silencing:
                        break
            else:
                firing[count], ranks[count] = row * columns + column, rank
                count += 1
    return count


@kernel
def _beats(rival: np.float32, own: np.float32, offset: int) -> np.bool_:
    """Return whether a rival at that offset is stronger. The lower index wins a tie."""
    return rival >= own if offset < 0 else rival > own


@extra("has_excitation")
def excite(work: Workspace, place: int) -> None:
    """Set `values` to the weighted mean of the scores around each neuron."""
    layer, lateral = work.settings, work.lateral
    _excite(lateral, work.scores[place])
    for row in range(layer.rows):
        totals, means = lateral.totals[lateral.starts[row] :], work.values[row * layer.columns :]
        for i in range(layer.columns):
            means[i] = totals[i] / lateral.weight_sums[row, i]


@extra("has_reach")
def rank_locally(work: Workspace, place: int) -> int:
    """Rank each neuron among those within its reach, by the mean of the scores around it.

    Fills the place's `firers` and `ranks`, and returns how many neurons fire.
    """
    layer, lateral = work.settings, work.lateral
    _excite(lateral, work.scores[place])
    homeostasis, all_gains = layer.homeostasis > 0, at_place(work.gains, place, work.gathered[0])
    for row in range(layer.rows):
        first, start, weights = row * layer.columns, lateral.starts[row], lateral.weight_sums[row]
        drives, gains = work.competing_drives[place, first:], all_gains[first:]
        totals, strengths = lateral.totals[start:], lateral.strengths[start:]
        for i in range(len(weights)):
            strength = quantise(totals[i] / weights[i])
            can_fire = (drives[i] > 0) & (gains[i] > 0) & ((strength > 0) | homeostasis)
            strengths[i] = strength if can_fire else np.float32(-np.inf)
    return _rank_within_reach(lateral, work.firers[place], work.ranks[place])
