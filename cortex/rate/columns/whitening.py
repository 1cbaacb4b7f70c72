"""Whitening what a layer's pools pass on, by components that are learned a frame at a time."""

import math

import numpy as np

from ...engine import LEAST_GAIN, SLOWEST_WHITENING
from ..compiler import kernel
from ..extras import extra
from ..vectors import dot, length
from ..workspace import Workspace


@kernel
def _add(target: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for i in range(len(vector)):
        target[i] += np.float32(factor) * vector[i]


@extra("whitened")
def whiten(work: Workspace) -> None:
    """Pass on the firing less its mean, with each component damped. Silence stays 0."""
    firing, output, mean, weakest = work.firing, work.output, work.sheet.components[0], np.inf
    fires = dot(firing, firing) > 0
    for i in range(len(firing)):
        output[i] = firing[i] - mean[i] if fires else 0
    for variance in work.columns.variances:
        weakest = min(weakest, variance)
    if not weakest > 0:  # some component is not born yet
        return
    for k in range(len(work.columns.variances)):
        v, variance = work.sheet.components[1 + k], work.columns.variances[k]
        gain = max(math.sqrt(weakest / variance), LEAST_GAIN)
        _add(output, (gain - 1) * dot(v, output) / variance**2, v)


@extra("whitened")
def measure_components(work: Workspace) -> None:
    """Find the components' variances, which are their lengths."""
    for k in range(len(work.columns.variances)):
        work.columns.variances[k] = length(work.sheet.components[1 + k])


@extra("whitened")
def learn_components(work: Workspace) -> None:
    """Incremental PCA: each component learns from what those before it do not explain."""
    firing, mean, residual = work.firing, work.sheet.components[0], work.columns.residual
    if dot(firing, firing) == 0:
        return
    work.sheet.components_age[0] += 1
    rate = np.float32(max(3 / (work.sheet.components_age[0] + 2), SLOWEST_WHITENING))
    keep = np.float32(1) - rate
    for i in range(len(firing)):
        residual[i] = keep * (firing[i] - mean[i])
        mean[i] += rate * (firing[i] - mean[i])
    for k in range(len(work.columns.variances)):
        v, variance = work.sheet.components[1 + k], work.columns.variances[k]
        add = np.float32(rate * dot(v, residual) / variance if variance else length(residual))
        for i in range(len(v)):
            v[i] = keep * v[i] + add * residual[i]
        work.columns.variances[k] = length(v)
        if not (variance and work.columns.variances[k]):
            break
        _add(residual, -dot(v, residual) / work.columns.variances[k] ** 2, v)
