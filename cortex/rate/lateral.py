"""The arrays of `local_inhibition`, which works on padded copies of the sheet.

A copy has a gap after each row and a margin at both ends. A neighbour is then always at the same
offset from a neuron, so one loop over the whole copy serves a connection, with no test for edges.
"""

import numpy as np

from .. import geometry
from ..layer import Layer
from .vectors import TILE


class Lateral:
    """A sheet's lateral connections, nearest first, and its padded copies.

    They are nearly empty if the layer has no reach or excitation.
    """

    def __init__(self, layer: Layer) -> None:
        rows, columns = shape = layer.shape if layer.reach or layer.excitation else (1, 1)
        excitatory = _within(geometry.excitatory_kernel(layer), shape)
        inhibitory = _within(geometry.inhibitory_kernel(layer), shape)
        down, right = np.vstack([excitatory.steps, inhibitory.steps]).max(axis=0)
        width = columns + right
        margin = down * width + right

        # The margin + the offsets of a neuron and of those that excite it.
        self.excitatory = (margin + excitatory.steps @ [width, 1]).astype(np.uint32)
        self.weights = np.zeros(2 * margin + 1, np.float32)  # of those, at those indices
        self.weights[self.excitatory] = excitatory.weights
        self.weight_sums = np.zeros(shape)  # of the connections that each neuron has
        inside = np.pad(np.ones(shape), [(down, down), (right, right)])
        for (i, j), weight in zip(excitatory.steps, self.weights[self.excitatory], strict=True):
            self.weight_sums += weight * inside[down + i :, right + j :][:rows, :columns]

        self.inhibitory = inhibitory.steps[1:] @ [width, 1]  # the offsets of a neuron's rivals
        inhibitions = layer.inhibition * np.arange(len(inhibitory.steps))
        self.silencing = int((inhibitions < layer.top_k).sum())  # so many stronger ones silence it

        size = 2 * margin + rows * width + TILE
        self.starts = margin + width * np.arange(rows)  # where each row starts in a padded copy
        self.scores = np.zeros(size, np.float32)
        self.totals = np.zeros(size, np.float32)  # the weighted sums of the scores
        self.strengths = np.full(size, -np.inf, np.float32)
        self.ranks = np.zeros(size, np.int32)


def _within(connections: geometry.LateralKernel, shape: tuple[int, int]) -> geometry.LateralKernel:
    """Drop the connections that are longer than the sheet."""
    fits = (np.abs(connections.steps) < shape).all(axis=1)
    return geometry.LateralKernel(connections.steps[fits], connections.weights[fits])
