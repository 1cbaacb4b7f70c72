"""Estimating the products v·y from copies of v and y that are rounded to 16-bit integers.

An x86 processor multiplies those twice as fast as floats, and reads half the bytes. Each vector
loses its mean before it is rounded, so the error is smallest among pictures of low contrast, whose
cosines lie closest together.
"""

import math

import numpy as np

from .compiler import kernel, reduction
from .vectors import (
    CPU_FEATURES,
    INTEGER_COLUMNS,
    INTEGER_ROWS,
    aligned_zeros,
    integer_dot,
    integer_matmul,
    total,
)

FRAMES = INTEGER_COLUMNS
"""How many frames are multiplied at once."""

MOST_INPUTS = 4096 if "+avx2" in CPU_FEATURES else 0
"""The largest fan-in for which integers are used. The error grows with its square root."""

MOST_WEIGHTS = 2**24
"""More would not stay in the cache, and the floats' longer blocks then serve better."""

LEAST_ACTIVE = 0.12 if "+avx512bw" in CPU_FEATURES else 0.25
"""Below this share of active inputs, a large sheet does better to skip the silent ones."""

_LENGTH = 32_000
"""The length of a rounded vector. Its elements then fit in int16, and its products in int32."""


class Rounded:
    """Room for vectors, each of which is nearly its mean + unit × integers."""

    def __init__(self, vectors: int, inputs: int) -> None:
        # Padded with zeros on both axes, so that each starts on a cache line.
        shape = vectors + INTEGER_ROWS, 32 * math.ceil(inputs / 32)
        self.integers = aligned_zeros(shape, np.int16)
        self.pairs = self.integers.view(np.int32)
        # Each mean is times √inputs, so that the product of two is that of two means' vectors.
        self.units, self.means = np.zeros((2, vectors), np.float32)


class IntegerCopies:
    """Room for a layer's rounded weights and frames."""

    def __init__(self, neurons: int, inputs: int) -> None:
        self.weights, self.frames = Rounded(neurons, inputs), Rounded(FRAMES, inputs)
        self.changed = np.ones(neurons, bool)  # whether a neuron has learned since it was rounded
        self.tile = aligned_zeros((math.ceil(inputs / 2), FRAMES), np.int32)  # frames, transposed
        self.sums = aligned_zeros((INTEGER_ROWS, FRAMES))  # scratch for `integer_matmul`


@kernel
def estimate_frames(
    copies: IntegerCopies,
    weights: np.ndarray,
    inputs: np.ndarray,
    source: int,
    products: np.ndarray,
    gram: np.ndarray,
) -> None:
    """Estimate Y·Vᵀ and Y·Yᵀ for at most `FRAMES` frames. Y is `inputs` from column `source` on."""
    _round_weights(copies, weights)
    tile, pairs = copies.tile, copies.frames.pairs
    for t in range(len(inputs)):
        _round(inputs[t, source : source + weights.shape[1]], copies.frames, t)
    for i in range(len(tile)):
        for t in range(FRAMES):
            tile[i, t] = pairs[t, i]
    _multiply(copies, copies.weights, products)
    _multiply(copies, copies.frames, gram)


@kernel
def estimate_frame(
    copies: IntegerCopies, weights: np.ndarray, y: np.ndarray, products: np.ndarray
) -> None:
    """Estimate V·y for one frame."""
    _round_weights(copies, weights)
    rows, frames = copies.weights, copies.frames
    _round(y, frames, 0)
    frame, unit, mean = frames.pairs[0], frames.units[0], frames.means[0]
    for j in range(len(products)):
        product = np.float32(integer_dot(rows.pairs[j], frame))
        products[j] = product * rows.units[j] * unit + rows.means[j] * mean


@kernel
def largest_error(copies: IntegerCopies, row: int) -> float:
    """Return the most by which rounding changes that frame's product with a v of length 1.

    Rounding moves each of n elements by at most half a unit, and so each of the two vectors by at
    most √n/2 of its `_LENGTH` units. The factor 1.01 covers the product of the two errors.
    """
    return 1.01 * math.sqrt(2 * len(copies.tile)) * copies.frames.units[row]


@kernel
def _round_weights(copies: IntegerCopies, weights: np.ndarray) -> None:
    for j in range(len(weights)):
        if copies.changed[j]:
            copies.changed[j] = False
            _round(weights[j], copies.weights, j)


@kernel
def _round(vector: np.ndarray, rounded: Rounded, row: int) -> None:
    mean, integers = total(vector) / np.float32(len(vector)), rounded.integers[row]
    length = np.float32(math.sqrt(_squared_distance(vector, mean)))
    # Below this, squares lose their precision in float32, and the vector is as good as uniform.
    scale = np.float32(_LENGTH / length if length > 1e-17 else 0)
    for i in range(len(vector)):
        integers[i] = np.int32(np.rint((vector[i] - mean) * scale))
    rounded.units[row], rounded.means[row] = length / _LENGTH, mean * math.sqrt(len(vector))


@reduction
def _squared_distance(vector: np.ndarray, mean: np.float32) -> np.float32:
    result = np.float32(0)
    for i in range(len(vector)):
        result += (vector[i] - mean) * (vector[i] - mean)
    return result


@kernel
def _multiply(copies: IntegerCopies, rows: Rounded, out: np.ndarray) -> None:
    """Set ``out[t, j]`` to the product of the tile's frame t with row j."""
    sums, units, means = copies.sums, copies.frames.units, copies.frames.means
    for first in range(0, len(rows.units), INTEGER_ROWS):
        integer_matmul(rows.pairs[first:], copies.tile, sums)
        count = min(INTEGER_ROWS, len(rows.units) - first)
        for j in range(count):
            row, unit, mean = sums[j], rows.units[first + j], rows.means[first + j]
            for t in range(len(units)):
                row[t] = row[t] * unit * units[t] + mean * means[t]
        # Row by row, since the rows of a 64×64 sheet would drive each other out of the cache.
        for t in range(FRAMES):
            into = out[t, first:]
            for j in range(count):
                into[j] = sums[j, t]
