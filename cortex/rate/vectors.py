"""Arithmetic on vectors, including a few inner loops that are written in LLVM's instructions.

Those keep their sums in the processor's registers, which Numba's own loops do not.
"""

import math
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros

from ..engine import BLANK_LENGTH
from .compiler import in_llvm, kernel, reduction

TILE = 64
"""The length of the rows that `weighted_sum` adds."""

CPU_FEATURES = cast(Any, cpu_target).target_context.codegen().magic_tuple()[2].split(",")
"""The instruction sets for which Numba compiles, such as ``"+avx2"``."""

INTEGER_ROWS, INTEGER_COLUMNS = 8 if "+avx512bw" in CPU_FEATURES else 2, 32
"""The shape of the result of `integer_matmul`, which must fit in the registers."""

CHUNK = 32
"""How many values `mask_above` compares."""

STRIP = 16
"""How many values `add_strip` adds."""

_INT16, _INT32, _INT64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Return zeros that start on a cache line, from which vectors load twice as fast.

    A `CHUNK` of float32 may be read from any element on, even past the end.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64 + 4 * CHUNK, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@reduction
def dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    """Return a·b. Unlike BLAS, it rounds the same way wherever a frame falls in its block."""
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@reduction
def total(values: np.ndarray) -> np.float32:
    """Return the sum of the values."""
    result = np.float32(0)
    for i in range(len(values)):
        result += values[i]
    return result


@kernel
def positive_share(values: np.ndarray) -> float:
    """Return the share of the values that are above 0."""
    count = 0
    for i in range(len(values)):
        count += values[i] > 0
    return count / len(values)


@kernel
def length(vector: np.ndarray) -> float:
    """Return |vector|, or 0 if the vector is blank."""
    root = math.sqrt(dot(vector, vector))
    return root if root > BLANK_LENGTH else 0.0


@kernel
def inverse(value: float) -> float:
    """Return 1/value in float64, or 0 for 0."""
    return 1 / np.float64(value) if value > 0 else 0.0


@kernel
def clear(values: np.ndarray) -> None:
    """Set the values to 0. ``values[:] = 0`` would take longer to compile."""
    for i in range(len(values)):
        values[i] = 0


@kernel
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Copy all of `source` to the start of `target`."""
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def positive_argmax(values: np.ndarray) -> int:
    """Return the index of the first largest value, or -1 if none is positive."""
    best, most = -1, 0.0
    for i in range(len(values)):
        if values[i] > most:
            best, most = i, values[i]
    return best


@kernel
def list_nonzero(values: np.ndarray, indices: np.ndarray) -> int:
    """Write the indices of the nonzero values to `indices`, and return their number."""
    count = np.uint64(0)
    for i in range(len(values)):  # no branch, which the processor could not predict
        indices[count] = i
        count += np.uint64(values[i] != 0)
    return int(np.int64(count))  # signed, since Numba adds uint64 to int64 in floats


def weighted_sum_of(width: int, stride: int, fused: bool = True) -> Any:
    """Return a compiled function of `tile`, `rows`, `weights` and `out`.

    It computes ``out[:width] = weights[rows] @ tile[rows]`` in float32, where row r of the tile
    starts at its element r × `stride`. Unless `fused`, each product is rounded before it is added.
    """
    flags = ["contract"] if fused else []

    @in_llvm(numba.void)
    def weighted_sum(builder: Any, tile: Any, rows: Any, weights: Any, out: Any) -> None:
        result = cgutils.alloca_once_value(builder, ir.VectorType(ir.FloatType(), width)(None))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), _INT64)
            weight = _repeat(builder, builder.load(builder.gep(weights.data, [row])), width)
            vector = _load(builder, tile, builder.mul(row, _INT64(stride)), width)
            term = builder.fmul(vector, weight, flags=flags)
            builder.store(builder.fadd(builder.load(result), term, flags=flags), result)
        _store(builder, builder.load(result), out, _INT64(0))

    return weighted_sum


weighted_sum = weighted_sum_of(TILE, TILE)


@in_llvm(numba.int64, numba.float32[::1], numba.int64, numba.float32)
def mask_above(builder: Any, values: Any, first: Any, cutoff: Any) -> Any:
    """Return a mask whose bit i is set if ``values[first + i] > cutoff``.

    It reads a whole `CHUNK`, for which `aligned_zeros` leaves room.
    """
    chunk = _load(builder, values, first, CHUNK)
    above = builder.fcmp_ordered(">", chunk, _repeat(builder, cutoff, CHUNK))
    return builder.zext(builder.bitcast(above, ir.IntType(CHUNK)), _INT64)


@in_llvm(numba.int64)
def count_bits(builder: Any, mask: Any) -> Any:
    """Return the number of bits that are set."""
    return builder.ctpop(mask)


lowest_bit: Any = trailing_zeros
"""``lowest_bit(mask)`` is the index of the lowest bit that is set."""


@in_llvm(numba.void)
def add_strip(builder: Any, totals: Any, first: Any, strips: Any, row: Any, factor: Any) -> None:
    """Add ``factor * strips[row]`` to the totals, in float32.

    It changes a whole `STRIP` of them from `first` on, for which `aligned_zeros` leaves room.
    """
    strip = _load(builder, strips, builder.mul(row, _INT64(STRIP)), STRIP)
    term = builder.fmul(strip, _repeat(builder, factor, STRIP))
    _store(builder, builder.fadd(_load(builder, totals, first, STRIP), term), totals, first)


@in_llvm(numba.void)
def integer_matmul(builder: Any, rows: Any, tile: Any, out: Any) -> None:
    """Compute ``out = rows[:INTEGER_ROWS] @ tile``.

    Each int32 element of `rows` and of `tile` holds two int16 numbers, and the product of two
    elements is that of those pairs. `tile` has `INTEGER_COLUMNS` columns, and `out` is float32.
    """
    row_length, width = builder.extract_value(rows.shape, 1), INTEGER_COLUMNS
    zeros, floats = ir.VectorType(_INT32, width)(None), ir.VectorType(ir.FloatType(), width)
    results = [cgutils.alloca_once_value(builder, zeros) for _ in range(INTEGER_ROWS)]
    with cgutils.for_range(builder, builder.extract_value(tile.shape, 0)) as loop:
        columns = _load(builder, tile, builder.mul(loop.index, _INT64(width)), width)
        for row, result in enumerate(results):
            index = builder.add(builder.mul(row_length, _INT64(row)), loop.index)
            pair = _repeat(builder, builder.load(builder.gep(rows.data, [index])), width)
            term = _multiply_pairs(builder, columns, pair)
            builder.store(builder.add(builder.load(result), term), result)
    for row, result in enumerate(results):
        _store(builder, builder.sitofp(builder.load(result), floats), out, _INT64(row * width))


@in_llvm(numba.int32)
def integer_dot(builder: Any, a: Any, b: Any) -> Any:
    """Return the product of two such rows, whose length is a multiple of `STRIP`."""
    vector = ir.VectorType(_INT32, STRIP)
    sums = cgutils.alloca_once_value(builder, vector(None))
    with cgutils.for_range_slice(builder, _INT64(0), a.nitems, _INT64(STRIP)) as (first, _):
        pairs = (_load(builder, each, first, STRIP) for each in (a, b))
        builder.store(builder.add(builder.load(sums), _multiply_pairs(builder, *pairs)), sums)
    kind, name = ir.FunctionType(_INT32, [vector]), f"llvm.vector.reduce.add.v{STRIP}i32"
    add_up = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(add_up, [builder.load(sums)])


def _multiply_pairs(builder: Any, a: Any, b: Any) -> Any:
    """Return the dot products of pairs of int16, in the form that x86 does in one instruction."""
    count = a.type.count
    halves, widened = ir.VectorType(_INT16, 2 * count), ir.VectorType(_INT32, 2 * count)
    products = builder.mul(*(builder.sext(builder.bitcast(x, halves), widened) for x in (a, b)))
    even, odd = (a.type(list(range(first, 2 * count, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, x) for x in (even, odd)))


def _load(builder: Any, array: Any, first: Any, count: int) -> Any:
    """Return `count` elements of a flattened array, as one vector."""
    pointer = ir.VectorType(array.data.type.pointee, count).as_pointer()
    return builder.load(builder.bitcast(builder.gep(array.data, [first]), pointer), align=4)


def _store(builder: Any, vector: Any, array: Any, first: Any) -> None:
    place = builder.bitcast(builder.gep(array.data, [first]), vector.type.as_pointer())
    builder.store(vector, place, align=4)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, count)(None))
