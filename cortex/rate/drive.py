"""The drives and the scores of the neurons at one place, from their products v·y."""

import math

import numpy as np

from ..engine import DRIVE_LEVELS, LEAST_TRACE_WEIGHT
from .compiler import kernel
from .places import at_place, cell_of, has_input, row_of, term_of, window_of
from .vectors import dot
from .workspace import Workspace


@kernel
def compute_drives(work: Workspace, place: int) -> None:
    """Find every neuron's drive and score from the products, which may be estimates."""
    layer, drives, products = work.settings, work.drives[place], work.products[work.now.row]
    gains, scale = at_place(work.gains, place, work.gathered[0]), work.drive_scales[place]
    if layer.windowed:
        for f in range(len(drives)):
            drives[f] = products[f] * gains[f] * work.drive_scales[work.window_of[f]]
    else:
        for f in range(len(drives)):
            drives[f] = products[f] * gains[f] * scale if scale > 0 else np.float32(0)
    if layer.trace and not work.now.imposed:
        _update_trace(work, place)
    if work.now.has_terms:
        weights = at_place(work.bottom_up_weights, place, work.gathered[1])
        terms = at_place(work.terms, place, work.gathered[2])
        if layer.windowed or not scale > 0:
            for f in range(len(drives)):
                drives[f] = weights[f] * drives[f] + terms[f] if has_input(work, place, f) else 0
        else:  # the same, but compiled to vector instructions
            for f in range(len(drives)):
                drives[f] = weights[f] * drives[f] + terms[f]
    if layer.scored:
        _compute_scores(work, place, 0, len(drives))


@kernel
def _update_trace(work: Workspace, place: int) -> None:
    """Set `trace_means` from the episode's earlier frames, then add the bottom-up terms."""
    decay, total, weight = work.settings.trace, work.sheet.trace[0], work.sheet.trace[1]
    means, bottom_up = work.trace_means[place], work.drives[place]
    for f in range(len(means)):
        cell, present = cell_of(work, place, f), work.window_lengths[window_of(work, place, f)] > 0
        means[f] = total[cell] / weight[cell] if weight[cell] > LEAST_TRACE_WEIGHT else np.nan
        total[cell] = decay * (total[cell] + bottom_up[f])
        weight[cell] = decay * (weight[cell] + present)


@kernel
def _compute_scores(work: Workspace, place: int, first: int, stop: int) -> None:
    """Find the drives with which those neurons compete, and from them their scores.

    A trace's mean stands in for the bottom-up term, and any bias is added. A score is that drive,
    squashed if it is a product, less any threshold of homeostasis.
    """
    layer, drives, competing = work.settings, work.drives[place], work.competing_drives[place]
    if layer.trace or layer.bias >= 0:
        for f in range(first, stop):
            competing[f] = drives[f]
    for f in range(first, stop if layer.trace else 0):
        mean, term = work.trace_means[place, f], term_of(work, place, f)
        if not np.isnan(mean) and work.window_lengths[window_of(work, place, f)] > 0:
            with_terms = work.bottom_up_weights[term] * mean + work.terms[term]
            competing[f] = with_terms if work.now.has_terms else mean
    for f in range(first, stop if layer.bias >= 0 else 0):
        if layer.settle or has_input(work, place, f):
            competing[f] += work.sheet.variables[layer.bias, row_of(work, place, f)]

    scores, competing = work.scores[place, first:stop], competing[first:stop]
    squashed = layer.product and not layer.settle
    for f in range(len(scores)):
        scores[f] = competing[f] / (np.float32(1) + abs(competing[f])) if squashed else competing[f]
    thresholds = work.sheet.thresholds[np.int64(row_of(work, place, first)) :]
    for f in range(len(scores) if layer.homeostasis else 0):
        scores[f] -= thresholds[np.uint64(f * layer.sets)]


@kernel
def quantise(score: float) -> np.float32:
    """Round a score up to the level at which it competes, which is called its strength."""
    return np.float32(np.ceil(score * DRIVE_LEVELS) / DRIVE_LEVELS)


@kernel
def _make_exact(work: Workspace, j: int) -> None:
    """Replace the estimates of a flat sheet's drive and score for neuron j by exact values."""
    layer, scale = work.settings, work.drive_scales[0]
    if not scale > 0:
        return
    if work.exact_for[j] != work.now.inputs_read:  # a teacher's sweep asks for the same ones again
        work.exact_products[j] = dot(work.sheet.weights[j], work.windows[0])
        work.exact_for[j] = work.now.inputs_read
    drive = work.exact_products[j] * work.gains[j] * scale
    work.drives[0, j] = (
        work.bottom_up_weights[j] * drive + work.terms[j] if work.now.has_terms else drive
    )
    if layer.scored:
        _compute_scores(work, 0, j, j + 1)


@kernel
def is_driven(work: Workspace, place: int, f: int) -> bool:
    """Return whether a neuron's exact competing drive is positive, so that it can fire or learn."""
    if not work.settings.exact:
        _make_exact(work, f)
    return work.competing_drives[place, f] > 0


@kernel
def response(work: Workspace, place: int, f: int) -> float:
    """Return a neuron's z: its drive, or the paper's sigmoid of the drive (Eq. 10)."""
    drive = work.drives[place, f]
    return 1 / (1 + math.exp(-4 * (drive - 1))) if work.settings.paper else float(drive)


@kernel
def find_responses(work: Workspace, place: int, responses: np.ndarray) -> None:
    """Set the (features,) responses to each neuron's z, or to 0 if it is not yet born."""
    drives, gains = work.drives[place], at_place(work.gains, place, work.gathered[0])
    for f in range(len(drives)):
        responses[f] = drives[f] if gains[f] > 0 else np.float32(0)
    for f in range(len(drives) if work.settings.paper else 0):
        responses[f] = response(work, place, f) if gains[f] > 0 else 0.0
