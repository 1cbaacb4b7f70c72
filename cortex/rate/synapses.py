"""A rule's statements for each synapse, and the gate by which they can scale it."""

import math

import numpy as np

from ..engine import BLANK_LENGTH
from ..runaway import RUNAWAY_LIMIT
from .compiler import kernel, reduction
from .connections import SYNAPSE_VARIABLES, Connection, W, X
from .extras import extra
from .places import input_of, row_of, window_of
from .programs import execute
from .rule import row_key, stir, uniform
from .vectors import copy
from .workspace import Workspace


@extra("has_synapse")
def update_synapses(
    work: Workspace,
    connection: Connection,
    row: int,
    lane: int,
    turn: int,
    y: np.ndarray,
    scale: float,
) -> None:
    """Run the statements for one neuron, whose results of `learn` are in that lane. x = scale·y."""
    registers, taps = connection.registers, connection.existing[: len(y)]
    for i, source in enumerate(connection.passed):
        connection.program.scalars[i] = work.rule.registers[source, lane]
    x, w = registers[X], registers[W, : len(y)]
    for i in range(len(y)):
        x[i] = np.float32(scale) * y[i]
    if connection.by_row:
        _gather(connection.weights[row], taps, w)
    else:
        copy(connection.weights[:, row], w)
    variables = len(connection.variables)
    for k in range(variables):
        _gather(connection.variables[k, row], taps, registers[SYNAPSE_VARIABLES + k])
    _draw(work, connection, row + turn * len(work.gains), taps)

    execute(connection.program, registers, len(y))

    if connection.by_row:
        _scatter(w, taps, connection.weights[row])
    else:
        copy(w, connection.weights[:, row])
    for k in range(variables):
        values, usable = registers[SYNAPSE_VARIABLES + k, : len(y)], True
        _scatter(values, taps, connection.variables[k, row])
        for i in range(len(values)):
            usable &= abs(values[i]) < np.float32(RUNAWAY_LIMIT)
        work.now.runaway |= not usable


@kernel
def _gather(values: np.ndarray, taps: np.ndarray, into: np.ndarray) -> None:
    if len(taps) == len(values):
        copy(values, into)
    else:
        for i in range(len(taps)):
            into[i] = values[taps[i]]


@kernel
def _scatter(values: np.ndarray, taps: np.ndarray, into: np.ndarray) -> None:
    if len(taps) == len(into):
        copy(values, into)
    else:
        for i in range(len(taps)):
            into[taps[i]] = values[i]


@kernel
def _draw(work: Workspace, connection: Connection, row: int, taps: np.ndarray) -> None:
    """Fill the last rows of the registers with random numbers."""
    draws = connection.registers[SYNAPSE_VARIABLES + len(connection.variables) :]
    for call in range(len(draws)):
        key, numbers = row_key(work.rule, work.now.frame, connection.stream, call, row), draws[call]
        for i in range(len(taps)):
            numbers[i] = uniform(stir(key, np.uint64(taps[i])))


@extra("has_gate")
def apply_gate(work: Workspace, place: int) -> None:
    """Replace a place's products by those that give the drive cos(f·v, f·y)."""
    layer, gates = work.settings, work.input.variables[work.settings.gate]
    for f in range(layer.features):
        row, length = row_of(work, place, f), work.window_lengths[window_of(work, place, f)]
        work.products[0, f] = 0
        if length > 0 and work.gains[row] > 0:
            product, weights, inputs = _gated(
                work.sheet.weights[row], gates[row], input_of(work, f)
            )
            if min(weights, inputs) > BLANK_LENGTH**2:
                cosine = product / math.sqrt(np.float64(weights) * inputs)
                work.products[0, f] = cosine * work.lengths[row] * length


@reduction
def _gated(v: np.ndarray, gate: np.ndarray, y: np.ndarray) -> tuple[np.float32, ...]:
    """Return the products of f·v with f·y, and of each with itself."""
    product = weights = inputs = np.float32(0)
    for i in range(len(v)):
        a, b = gate[i] * v[i], gate[i] * y[i]
        product, weights, inputs = product + a * b, weights + a * a, inputs + b * b
    return product, weights, inputs
