"""Recording a layer's responses to sine gratings. `tuning` turns them into measures.

Any pattern evokes a large drive z, which is the neuron's spontaneous rate rather than a response.
Over the phases φ of a grating, the response is therefore taken from

- F1 = 2 · |mean of z(φ) · exp(iφ)|, the amplitude of the drive's modulation, and
- F0 = mean of z(φ), less the least such mean over orientations.

A first-layer neuron is a simple cell, and its response R is F1. Its F0 would reflect only the pixel
grid, since every pixel is lit equally over a cycle. An upper neuron, or one that pools, may be a
complex cell, so its R is F0 or F1, whichever has the higher peak.

For the firing, after lateral inhibition, R is the mean over the cycle.
"""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow subpackages only when they are used

from ..agents import Agent
from .arrangement import recorded_neurons
from .averages import ratio
from .drifts import between_drifts, drifts_for, frame_phases, strong_drifts
from .fields import pathway
from .reach import Coverage, passed_band, unreached
from .recording import batch_slices
from .screen import CONTRAST, Screen
from .tuning import WEAKEST_RESPONSE, Tuning

_FINEST = 1 / 3  # cycles per pixel
_SMOOTH_PHASES = 32

# Gratings that serve only to find a best frequency outside the usual band.
_COARSER = np.array([1 / 8, 1 / 4, 1 / 2, 3 / 4])  # as shares of the band's lowest frequency
_FINER = np.array([7 / 18, 8 / 18, 1 / 2])  # in cycles per pixel, up to the most that pixels hold


class _CycleResponse(NamedTuple):
    """The responses over one cycle of each grating, as arrays of one shape."""

    mean: np.ndarray
    modulation: np.ndarray
    phase: np.ndarray  # of the modulation, in radians
    f1_f0: np.ndarray
    firing: np.ndarray


def measure_tuning(
    agent: Agent, layer: str, contrast: float = CONTRAST, neurons: np.ndarray | None = None
) -> Tuning:
    """Show grey gratings to each eye in turn, and drifting ones too if the retina has history.

    Periods run from the width of a neuron's view down to three pixels. A wider view allows sharper
    tuning, so it gets more angles and frequencies. An upper layer gets the frequencies and speeds
    to which its first layer gives at least half its best response.

    A neuron that such gratings cannot test, such as one that sees only colour, is marked in
    `Tuning.unreached` and has no measures.

    Parameters
    ----------
    contrast
        The gratings' Michelson contrast, above 0 and at most 1.
    neurons
        The numbers of the neurons to record. By default, all.

    Returns
    -------
    Tuning
        The tuning of the drive. Its attribute `firing` is the tuning of the firing.
    """
    screen = Screen(agent, layer, contrast, neurons)
    angles = np.linspace(0, 180, 24 * min(math.ceil(screen.extent / 24), 3), endpoint=False)
    count = int(np.clip(round(2 * screen.extent * _FINEST) - 1, 3, 32))
    frequencies = np.linspace(1 / max(screen.extent, 4), _FINEST, count)
    visible, drifts = screen.visible(frequencies), drifts_for(agent.retina.history)
    band = passed_band(frequencies, visible, screen.extent)
    # Drop frequencies too faint to pass the retina: their zeros would look like a tuning trough.
    frequencies = frequencies[visible] if visible.any() else frequencies
    first, *upper = (each.layer.name for each in pathway(agent, layer))
    if upper:
        # Outside the first layer's band, the pixel grid would decide which of its neurons fire.
        below = Screen(agent, first, contrast, recorded_neurons(agent, first))
        cycle = _record_gratings(below, angles, frequencies, drifts)
        passed = _responses(below, cycle).max(axis=(0, 1, 3))
        strong = frequencies[passed.max(axis=0) >= passed.max() / 2]
        frequencies = np.linspace(strong[0], strong[-1], count)
        drifts = strong_drifts(drifts, passed.max(axis=1))

    cycle = _record_gratings(screen, angles, frequencies, drifts)
    responses = _responses(screen, cycle)
    outer = _outer_frequencies(responses, frequencies) if screen.is_simple else np.empty(0)
    beyond = np.empty((*responses.shape[:2], len(outer)), np.float32)
    for index, frequency in enumerate(outer[:, None]):
        other = _record_gratings(screen, angles, frequency, drifts)
        beyond[..., index] = other.modulation.max(axis=(2, 3, 4))
    seen = beyond.any(axis=(0, 1))  # the others were too faint

    answered = responses.max(axis=(1, 2, 3, 4)) >= WEAKEST_RESPONSE
    coverage = Coverage(grey=True, aperture=screen.aperture, band=band)
    missed = unreached(agent, layer, screen.neurons, coverage, answered)
    shown = angles, frequencies, np.array(drifts, float)
    best = responses.reshape(len(responses), -1).argmax(axis=1)
    speeds, speed_responses = _speed_tuning(screen, cycle, shown[2])
    return Tuning(
        *shown,
        responses,
        outer_frequencies=outer[seen],
        outer_responses=beyond[..., seen],
        modulation_ratio=cycle.f1_f0.reshape(len(best), -1)[np.arange(len(best)), best],
        firing=Tuning(*shown, cycle.firing, out_of_reach=missed),
        speeds=speeds,
        speed_responses=speed_responses,
        out_of_reach=missed,
    )


def _responses(screen: Screen, cycle: _CycleResponse) -> np.ndarray:
    """Return R: F1 for a simple cell, and otherwise F0 or F1, whichever has the higher peak."""
    if screen.is_simple:
        return cycle.modulation
    mean = cycle.mean - cycle.mean.min(axis=3, keepdims=True)
    is_complex = mean.max(axis=(1, 2, 3, 4)) > cycle.modulation.max(axis=(1, 2, 3, 4))
    return np.where(is_complex.reshape(-1, 1, 1, 1, 1), mean, cycle.modulation)


def _outer_frequencies(responses: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Return the frequencies past each end of the band at which some neuron responds best."""
    curves = responses.max(axis=(2, 3)).astype(float)  # (neurons, eyes, frequencies)
    best = curves.argmax(axis=2)[curves.max(axis=2) >= WEAKEST_RESPONSE]
    coarser = frequencies[0] * _COARSER if 0 in best else []
    finer = _FINER if len(frequencies) - 1 in best else []
    return np.concatenate([coarser, finer])


def _speed_tuning(
    screen: Screen, cycle: _CycleResponse, drifts: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Return `Tuning.speeds` and `Tuning.speed_responses`, for simple cells that see motion."""
    if len(drifts) == 1 or not screen.is_simple:
        return None, None
    neurons, eyes = cycle.modulation.shape[:2]
    size, phase = (
        each.reshape(neurons * eyes, len(drifts), -1) for each in (cycle.modulation, cycle.phase)
    )
    best = np.arange(len(size)), slice(None), size[:, drifts != 0].max(axis=1).argmax(axis=1)
    modulation = size[best] * np.exp(1j * phase[best])
    speeds, responses = between_drifts(drifts, modulation, screen.agent.retina.history)
    return speeds, responses.reshape(neurons, eyes, -1)


def _record_gratings(
    screen: Screen, angles: np.ndarray, frequencies: np.ndarray, drifts: list[Fraction]
) -> _CycleResponse:
    """Show every grating. The arrays are (neurons, eyes, drifts, angles, frequencies)."""
    shape = len(screen.neurons), screen.eyes, len(drifts), len(angles), len(frequencies)
    responses = np.empty((len(_CycleResponse._fields), *shape), np.float32)
    for eye, drift, step in product(*map(range, (screen.eyes, len(drifts), len(frequencies)))):
        waves = screen.quadrature(angles, np.full(len(angles), frequencies[step]))
        cycle = _record_one_frequency(screen, waves, eye, drifts[drift])
        responses[:, :, eye, drift, :, step] = np.swapaxes(cycle, 1, 2)
    return _CycleResponse(*responses)


def _record_one_frequency(
    screen: Screen, waves: np.ndarray, eye: int, drift: Fraction
) -> _CycleResponse:
    """Show one frequency at every angle. The arrays are (angles, neurons)."""
    agent, layer, neurons = screen.agent, screen.layer, screen.neurons
    phases, counted = frame_phases(drift, agent.retina.history)
    cos_sin = np.stack([np.cos(phases), np.sin(phases)], axis=1).astype(np.float32)
    drives, firings = [], []
    for batch in batch_slices(agent, len(waves), len(phases)):
        some = waves[batch]
        patterns = (cos_sin @ some.reshape(len(some), 2, -1)).reshape(-1, *some.shape[2:])
        response, shape = screen.show(patterns, eye, len(phases)), (len(some), len(phases), -1)
        drives.append(response.drive[layer].take(neurons, 1).reshape(shape)[:, counted])
        firing = response.firing[layer].take(neurons, 1)
        firings.append(firing.reshape(shape)[:, counted].mean(axis=1))

    drive = np.concatenate(drives)
    mean, modulation = drive.mean(axis=1), _f1(drive)
    # F1/F0 counts only the drive above its spontaneous level, as a spike rate would. Above the
    # first layer that level is the drive by a grey screen: subtracting the least mean would leave
    # only a ripple in a complex cell that answers every orientation, and make it seem simple.
    if screen.is_simple:
        # A few samples of a rectified wave have a mean that depends on where they fall. This drive
        # is smooth, so it is filled in between them: at the best angle, which alone is reported.
        best = np.take_along_axis(drive, np.abs(modulation).argmax(axis=0)[None, None], axis=0)
        above = _fill_in(best - mean.min(axis=0))
    else:
        above = drive - screen.hold(np.zeros((1, *waves.shape[2:]), np.float32), "drive")
    rate = np.maximum(above, 0)
    f1_f0 = np.broadcast_to(ratio(np.abs(_f1(rate)), rate.mean(axis=1)), mean.shape)
    firing = np.concatenate(firings)
    return _CycleResponse(mean, np.abs(modulation), np.angle(modulation), f1_f0, firing)


def _f1(cycles: np.ndarray) -> np.ndarray:
    """Return the complex F1 of (angles, evenly spaced phases, neurons), as (angles, neurons)."""
    phases = np.linspace(0, 2 * np.pi, cycles.shape[1], endpoint=False)
    waves = np.array([np.cos(phases), np.sin(phases)], np.float32)
    cosine, sine = (waves @ cycles).swapaxes(0, 1) * (2 / len(phases))
    return cosine + 1j * sine


def _fill_in(cycles: np.ndarray) -> np.ndarray:
    """Resample (angles, phases, neurons) at many more phases, through its Fourier series."""
    count = cycles.shape[1]
    series = np.asarray(scipy.fft.rfft(np.eye(count, dtype=np.float32), axis=0, norm="forward"))
    series[-1] /= 1 if count % 2 else 2  # the finest term stands for two
    phases = max(_SMOOTH_PHASES, 2 * count)
    return np.asarray(scipy.fft.irfft(series, phases, axis=0, norm="forward")) @ cycles
