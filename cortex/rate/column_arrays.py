"""The arrays that only columns need: for their products, their pools and any whitening."""

import math

import numpy as np

from ..wiring import Wiring
from .vectors import TILE, aligned_zeros

NARROW = 16
"""The width of a tile of weights in a column of few features. Others have the width `TILE`."""


class ColumnArrays:
    """They are empty in a flat sheet."""

    def __init__(self, wiring: Wiring) -> None:
        layer = wiring.layer
        self.active = np.zeros(wiring.fan_in, np.uint32)  # a list of a window's nonzero inputs
        self.width = NARROW if layer.size <= 2 * NARROW else TILE
        tiles = math.ceil(layer.size / self.width) if layer.columns else 0
        # (sets, tiles, fan-in × width) the weights, features side by side
        self.tiles = aligned_zeros((wiring.rows // layer.size, tiles, wiring.fan_in * self.width))

        # (rows of pools, rows of places), and likewise for their columns: see `Pool.weights`
        self.down, self.across = (
            (layer.pool.weights(*axis) if layer.pool else np.zeros((0, 0))).astype(np.float32)
            for axis in enumerate(wiring.places)
        )
        self.power = layer.pool.power if layer.pool else 1.0
        # (rows of places, columns of pools, features) pooled along each row
        self.row_sums = aligned_zeros((self.down.shape[1], len(self.across), layer.size))

        self.variances = np.zeros(layer.whiten)  # the lengths of the principal components, or 0
        # The part of the firing that the components so far do not explain.
        self.residual = aligned_zeros((wiring.neurons.size if layer.whiten else 0,))
