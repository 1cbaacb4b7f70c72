"""What birth and learning do to the weights of one neuron, in each of its connections."""

import math

import numpy as np

from ..engine import BLANK_LENGTH
from ..geometry import MISSING
from ..runaway import RUNAWAY_LIMIT
from .columns.products import copy_to_tiles
from .compiler import kernel
from .connections import Connection, weights_of
from .lookahead import forget_estimates, note_change, update_estimates
from .places import cell_of, input_of, row_of, window_of
from .products import input_scale
from .synapses import update_synapses
from .vectors import clear, dot, inverse
from .windows import copy_outgoing
from .workspace import Workspace


@kernel
def lay_weights(work: Workspace, place: int, f: int) -> None:
    """Make a newborn's weights a copy of their input, and reset its synapses' variables."""
    row, scale = row_of(work, place, f), work.scales[window_of(work, place, f)]
    if scale > 0:
        _move_input(work, place, f, 0.0, scale)
    else:  # Its window is blank, and may always be, so it cannot wait for input.
        v = work.sheet.weights[row]
        for i in range(len(v)):
            v[i] = len(v) ** -0.5
        forget_estimates(work, f)
    work.indices[0] = f
    normalise_inputs(work, place, work.indices[:1])
    _reset_variables(work.input, row)
    for connection in work.projections:
        _reset_variables(connection, row)
        if not connection.has_first_weights:
            clear(weights_of(connection, row))
            y, scale = _read_synapses(connection, cell_of(work, place, f))
            scale = 1.0 * (scale > 0) if connection.top_down else scale
            _move_projection(connection, row, y, 0.0, scale)
            normalise_projection(work, connection, row)


@kernel
def move_weights(work: Workspace, place: int, learners: np.ndarray, turn: int) -> None:
    """Take the steps that `learn` has left in the learners' lanes, wherever a window has input."""
    keep, add, registers = work.input.keep, work.input.add, work.rule.registers
    for lane, f in enumerate(learners):
        scale = work.input_scales[window_of(work, place, f)]
        if scale > 0 and keep < 0:
            row, y = row_of(work, place, f), input_of(work, f)
            update_synapses(work, work.input, int(row), lane, turn, y, scale)
            forget_estimates(work, f)
        elif scale > 0:
            _move_input(work, place, f, registers[keep, lane], registers[add, lane] * scale)
    for projection in work.projections:
        if projection.active[0] and not projection.fixed:
            for lane, f in enumerate(learners):
                _move_learner(work, projection, place, f, lane, turn)


@kernel
def _move_learner(
    work: Workspace, connection: Connection, place: int, f: int, lane: int, turn: int
) -> None:
    """Take one neuron's step in a projection."""
    row = row_of(work, place, f)
    y, scale = _read_synapses(connection, cell_of(work, place, f))
    scale, registers = input_scale(connection, scale), work.rule.registers
    if scale > 0 and connection.keep < 0:
        update_synapses(work, connection, int(row), lane, turn, y, scale)
    elif scale > 0:
        keep, add = registers[connection.keep, lane], registers[connection.add, lane]
        _move_projection(connection, row, y, keep, add * scale)
    normalise_projection(work, connection, row)


@kernel
def _move_input(work: Workspace, place: int, f: int, keep: float, add: float) -> None:
    """v ← keep·v + add·y"""
    v, y = work.sheet.weights[row_of(work, place, f)], input_of(work, f)
    old, new = np.float32(keep), np.float32(add)
    for i in range(len(v)):
        v[i] = old * v[i] + new * y[i]
    if not work.settings.exact:
        update_estimates(work, f, old, new)


@kernel
def _move_projection(
    connection: Connection, row: int, y: np.ndarray, keep: float, add: float
) -> None:
    """w ← keep·w + add·y"""
    w, taps = weights_of(connection, row), connection.existing
    for i in range(len(y)):
        w[taps[i]] = keep * w[taps[i]] + add * y[i]


@kernel
def _read_synapses(connection: Connection, cell: np.uint64) -> tuple[np.ndarray, float]:
    """Return the input of a cell's `existing` synapses in a projection, and 1/|y| or 0."""
    y, length = connection.signal, connection.lengths[0]
    if connection.windowed:
        count, length = 0, connection.lengths[cell]
        for tap, source in enumerate(connection.taps[connection.window_of[cell]]):
            if source != MISSING:
                connection.y[count], connection.existing[count] = y[np.uint32(source)], tap
                count += 1
        y = connection.y[:count]
    return y, inverse(length) if connection.active[0] else 0.0


@kernel
def _reset_variables(connection: Connection, row: np.uint64) -> None:
    for k in range(len(connection.variables)):
        for tap in range(connection.variables.shape[2]):
            connection.variables[k, row, tap] = connection.at_birth[k]


@kernel
def normalise_inputs(work: Workspace, place: int, features: np.ndarray) -> None:
    """Bring all that follows from these neurons' weights v up to date."""
    layer, weights = work.settings, work.sheet.weights
    for f in features:  # apart from the roots, so that the processor overlaps several sums
        row = row_of(work, place, f)
        work.lengths[row] = dot(weights[row], weights[row])
    for f in features:
        row = row_of(work, place, f)
        length, gain = _length_and_inverse(work, work.lengths[row])
        if layer.paper:
            gain *= math.sqrt(gain)  # Eq. 9
        work.lengths[row], work.gains[row] = length, gain > 0 if layer.product else gain
        if layer.in_columns:
            copy_to_tiles(work, place, f)
        elif not layer.exact:
            note_change(work, f)


@kernel
def normalise_projection(work: Workspace, connection: Connection, row: np.uint64) -> None:
    """Bring all that follows from a neuron's weights in a projection up to date."""
    if connection.windowed:
        copy_outgoing(connection, int(row))
    if connection.by_row:  # the same, but compiled to vector instructions
        square = dot(connection.weights[row], connection.weights[row])
    else:
        square = dot(connection.weights[:, row], connection.weights[:, row])
    _, gain = _length_and_inverse(work, square)
    connection.gains[row] = 1.0 if connection.product else gain


@kernel
def _length_and_inverse(work: Workspace, square: np.float32) -> tuple[float, float]:
    """From weights' squared length, return the length and its inverse or 0. Note any runaway."""
    if not square < RUNAWAY_LIMIT:
        work.now.runaway = True
    length = math.sqrt(square)
    return length, 1 / length if length > BLANK_LENGTH else 0.0
