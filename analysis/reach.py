"""Which neurons a set of stimuli cannot reach.

Grey gratings say nothing of a neuron that sees only colour, nor a round patch of one that sees only
the frame's corners. Such a neuron is *unreached*: it was not tested, which is not to say that it is
unresponsive. The test is how much of its receptive field lies where the stimuli vary.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # which loads its slow subpackages only when they are used

from ..agents import Agent
from .arrangement import is_born
from .fields import cropped_fields, image_sense, pathway
from .tuning import WEAKEST_RESPONSE

LEAST_REACH = 0.1
"""A neuron is unreached if the stimuli cover less than this share of its field's energy."""


@dataclass(frozen=True)
class Coverage:
    """What a set of stimuli varies.

    Attributes
    ----------
    grey
        Whether they are alike in all channels, such as colours or stacked frames.
    still
        Whether they are alike in all frames of the retina's history.
    aperture
        A (height, width) mask of the pixels that they cover, or None if they cover all.
    band
        The lowest and highest spatial frequency that they test, in cycles per pixel, or None if
        the retina passes none of them.
    """

    grey: bool = False
    still: bool = False
    aperture: np.ndarray | None = None
    band: tuple[float, float] | None = (0, np.inf)


def passed_band(
    frequencies: np.ndarray, visible: np.ndarray, extent: int
) -> tuple[float, float] | None:
    """Return the `Coverage.band` of gratings, of which the `visible` ones pass the retina.

    A grating also tests the frequencies that a view of `extent` pixels cannot tell from its own.
    """
    if not visible.any():
        return None
    return frequencies[visible].min() - 1 / extent, frequencies[visible].max() + 1 / extent


def unreached(
    agent: Agent, layer: str, neurons: np.ndarray, coverage: Coverage, answered: np.ndarray
) -> np.ndarray:
    """Return whether each of the numbered `neurons` is born, and beyond the stimuli's reach.

    `answered` is true for those that did respond. They can be unreached too, if that response comes
    from a small part of their field. But an even tint or a fine grain does not count against them.
    """
    born, sense = is_born(agent, layer)[neurons], image_sense(agent, layer)
    if coverage.band is None:
        return born
    partial = (
        (coverage.grey and sense.channels > 1)
        or (coverage.still and agent.retina.history > 1)
        or coverage.aperture is not None
        or coverage.band[0] > 0
    )
    suspects = np.flatnonzero(born & (partial | ~answered))
    found = np.zeros(len(neurons), bool)
    windowed = pathway(agent, layer)[0].layer.windowed
    box = np.ix_(sense.field.any(axis=1), sense.field.any(axis=0))
    if coverage.aperture is not None:
        coverage = replace(coverage, aperture=coverage.aperture[box])
    for fields in cropped_fields(agent, layer, neurons[suspects]) if len(suspects) else ():
        some, suspects = np.split(suspects, [len(fields)])
        seen = (fields != 0).max(axis=(1, 2, 3), keepdims=True) if windowed else sense.field[box]
        covered, whole = _energies(fields, seen, coverage, answered[some])
        found[some] = (covered < LEAST_REACH * whole) & (whole > WEAKEST_RESPONSE**2)
    return found


def _energies(
    fields: np.ndarray, seen: np.ndarray, coverage: Coverage, answered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the energy of each field's pattern that the stimuli cover, and that of all of it.

    The fields are (n, lags, eyes, channels, height, width), and `seen` masks their pixels.
    """
    pattern = _less_mean(fields, seen)
    tint = fields - pattern
    tint = (tint - tint.mean(axis=3, keepdims=True)) * ~answered.reshape(-1, 1, 1, 1, 1, 1)
    whole = np.square(pattern + tint).reshape(len(fields), -1).sum(axis=1)

    if coverage.aperture is not None:
        pattern = _less_mean(pattern, coverage.aperture)
    pattern = pattern + tint
    for axis, alike in (1, coverage.still), (3, coverage.grey):
        if alike:
            pattern = pattern.sum(axis=axis, keepdims=True) / np.sqrt(pattern.shape[axis])
    assert coverage.band is not None
    (lowest, highest), (height, width) = coverage.band, pattern.shape[-2:]
    frequency = np.hypot(scipy.fft.fftfreq(height)[:, None], scipy.fft.fftfreq(width))
    power = (np.abs(np.asarray(scipy.fft.fft2(pattern, norm="ortho"))) ** 2).sum(axis=(1, 2, 3))
    tested = (frequency >= lowest) & ((frequency <= highest) | answered[:, None, None])
    return (power * tested).sum(axis=(1, 2)), whole


def _less_mean(fields: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the fields within a mask, each picture less its mean there."""
    pixels = np.maximum(mask.sum(axis=(-2, -1), keepdims=True, dtype=np.float32), 1)
    return (fields - (fields * mask).sum(axis=(-2, -1), keepdims=True) / pixels) * mask
