"""Lateral inhibition at one place: which neurons fire, and how strongly (III-C, IV-D)."""

import numpy as np

from ..engine import DRIVE_LEVELS
from .compiler import kernel
from .drive import is_driven, quantise, response
from .local_inhibition import excite, rank_locally
from .lookahead import drive_tolerance
from .places import at_place, cell_of, window_of
from .vectors import CHUNK, clear, count_bits, inverse, lowest_bit, mask_above
from .workspace import Workspace

_INDICES = 2**20
"""A power of two that is larger than any number of features."""

_SILENT = -(2**62)
"""The key of a neuron that cannot fire."""


@kernel
def inhibit(work: Workspace, place: int) -> None:
    """Let the strongest of the neurons with a positive drive fire. Ties go to the lower index."""
    layer, firers, ranks, floor_drive = work.settings, work.firers[place], work.ranks[place], 0.0
    if layer.has_reach:
        count = rank_locally(work, place)
    else:
        count = _rank_exact(work, place) if layer.exact else _rank_estimates(work)
        if count and rank_factor(layer.inhibition, count - 1, layer.top_k) <= 0:
            count -= 1
            work.now.floor = quantise(work.scores[place, firers[count]])
            if layer.graded:
                floor_drive = max(response(work, place, firers[count]), 0.0)
        for i in range(count):
            ranks[i] = i
    work.fired[place] = count
    for i in range(count):
        f, factor = firers[i], rank_factor(layer.inhibition, ranks[i], layer.top_k)
        z, window = max(response(work, place, f) - floor_drive, 0.0), window_of(work, place, f)
        if layer.graded:
            factor = inverse(work.scales[window])
        if layer.in_columns:  # which round sooner, as in every stored life of theirs
            z, factor = np.float64(np.float32(z)), np.float64(np.float32(factor))
        work.cell_firing[cell_of(work, place, f)] = z * factor


@kernel
def silence(work: Workspace) -> None:
    """End the firing of the last competition."""
    work.now.floor = 0
    for place in range(len(work.fired)):
        for f in work.firers[place, : work.fired[place]]:
            work.cell_firing[cell_of(work, place, f)] = 0
        work.fired[place] = 0


@kernel
def rank_factor(inhibition: float, rank: int, k: int) -> float:
    """Return the share of its activity that a neuron keeps against `rank` stronger rivals.

    Under full inhibition that is (k - i + 1)/k for the i-th strongest.
    """
    return (k - inhibition * rank) / k


@kernel
def strength_of(work: Workspace, j: int) -> np.float32:
    """Return what a flat sheet's neuron j, which fires, has competed with."""
    return work.cell_firing[j] if work.settings.settle else quantise(work.scores[0, j])


@kernel
def strongest(work: Workspace) -> int:
    """Return a flat sheet's firing neuron with the highest score, or -1 if none fires."""
    best, most = -1, -np.inf
    for j in work.firers[0, : work.fired[0]]:
        strength = strength_of(work, j)
        if best < 0 or strength > most or (strength == most and j < best):
            best, most = j, strength
    return best


@kernel
def _rank_exact(work: Workspace, place: int) -> int:
    """List in `firers` the strongest neurons that can fire, and return their number.

    A key holds a neuron's quantised score and then its index, backwards, so that one comparison
    settles ties too. The searches have no branches, and compile to vector instructions.
    """
    layer, drives, firers = work.settings, work.competing_drives[place], work.firers[place]
    keys, scores, lowest = work.keys, work.scores[place], np.float32(-np.inf)
    gains = at_place(work.gains, place, work.gathered[0])
    if layer.has_excitation:
        excite(work, place)
        scores, lowest = work.values, np.float32(-np.inf if layer.homeostasis else 0)
    for f in range(len(keys)):
        level = min(max(np.ceil(scores[f] * DRIVE_LEVELS), -(2.0**40)), 2.0**40)
        can_fire = (drives[f] > 0) & (gains[f] > 0) & (scores[f] > lowest)
        keys[f] = np.int64(level) * _INDICES + (_INDICES - 1 - f) if can_fire else _SILENT
    last = -_SILENT
    for rank in range(len(firers)):
        best = _SILENT
        for f in range(len(keys)):
            best = max(best, keys[f] if keys[f] < last else _SILENT)
        if best == _SILENT:
            return rank
        firers[rank], last = _INDICES - 1 - (best & (_INDICES - 1)), best
    return len(firers)


@kernel
def _rank_estimates(work: Workspace) -> int:
    """As `_rank_exact`: shortlist neurons by their estimated scores, then rank by exact ones."""
    layer, error = work.settings, drive_tolerance(work)
    lowest = np.float32(-np.inf) if layer.homeostasis else -error
    cutoff = max(_find_cutoff(work) - np.float32(2) * error, lowest)
    count = _rank_above(work, cutoff, error)
    # The cutoff was too high if the neurons that set it proved unable to fire.
    enough = count == layer.ranked and work.strengths[count - 1] > cutoff + error
    return _rank_above(work, lowest, error) if cutoff > lowest and not enough else count


@kernel
def _find_cutoff(work: Workspace) -> np.float32:
    """Return a score that at least `ranked` neurons reach, and few more, without sorting.

    Deal the neurons into groups. If the best of n groups reach a score, then so do n neurons.
    """
    scores, best, ranked = work.scores[0], work.group_bests, work.settings.ranked
    clear(best)
    for first in range(0, len(scores), len(best)):
        row = scores[first : first + len(best)]
        for i in range(len(row)):
            best[i] = np.fmax(best[i], row[i])
    cutoff = np.float32(np.inf)
    for score in best:
        better = 0
        for first in range(0, len(best), CHUNK):  # past the end it reads zeros, which beat nothing
            better += count_bits(mask_above(best, first, score))
        cutoff = min(cutoff, score if better < ranked else np.float32(np.inf))
    return cutoff


@kernel
def _rank_above(work: Workspace, cutoff: np.float32, error: np.float32) -> int:
    """List in `firers` the strongest neurons whose estimates pass the cutoff; return how many."""
    layer, scores = work.settings, work.scores[0]
    count = 0
    for first in range(0, len(scores), CHUNK):
        shortlist = mask_above(scores, first, cutoff)
        while shortlist:
            j = first + lowest_bit(shortlist)
            shortlist &= shortlist - 1
            if j >= len(scores) or scores[j] <= cutoff:
                continue
            if work.gains[j] > 0 and is_driven(work, 0, j):
                count = _insert(work, j, count)
                if work.now.integers and count == layer.ranked:  # their error makes shortlists long
                    cutoff = max(cutoff, work.strengths[count - 1] - error)
    return count


@kernel
def _insert(work: Workspace, j: int, count: int) -> int:
    """Put neuron j in its place among the `count` strongest so far, and return their new count."""
    most, strength, rank = work.settings.ranked, quantise(work.scores[0, j]), count
    while rank > 0 and work.strengths[rank - 1] < strength:
        if rank < most:
            work.strengths[rank] = work.strengths[rank - 1]
            work.firers[0, rank] = work.firers[0, rank - 1]
        rank -= 1
    if rank < most:
        work.strengths[rank], work.firers[0, rank] = strength, j
    return min(count + 1, most)
