"""A layer's rules as the compiled loops take them, and the registers of a sheet's neurons."""

import numpy as np

from .. import draws
from ..layer import Layer
from ..rules.arithmetic import OF_LAYER, OF_NEURON, STATE
from ..rules.translator import draws_of
from .compiler import kernel
from .programs import compile_program

Z, SHARE, AGE, FIRING, WON, INPUT_STRENGTH, INPUT_DENSITY, VARIABLES = range(len(OF_NEURON) + 1)
"""The rows of the registers. The variables follow one another, and then come the random numbers."""

FRAME, PLASTIC, GAIN = range(len(OF_LAYER))
"""The first of a program's scalars."""

stir, uniform = kernel(draws.stir), kernel(draws.uniform)


class CompiledRule:
    """A layer's `Arithmetic` and schedule. Its neurons' programs share one array of registers."""

    def __init__(self, layer: Layer, key: np.ndarray) -> None:
        arithmetic, rows = layer.arithmetic, register_rows(layer)
        programs = arithmetic.each_frame, arithmetic.learn
        self.each_frame, self.learn = (compile_program(p, rows, OF_LAYER, float) for p in programs)
        self.draws = np.array([len(draws_of(p.inputs)) for p in programs])  # their random numbers
        self.key = key  # (1,) see `draws.layer_key`
        # (rows, a lane for each neuron of a sheet)
        # Rows that lie a power of two apart would drive each other out of the cache.
        self.registers = np.zeros((len(rows), layer.size + 8))
        self.means = np.zeros((4, layer.size * layer.shared))  # of shared features' activity
        self.at_birth = np.array(list(arithmetic.variables.values()), float)  # of each variable
        self.schedule = np.array(layer.schedule, float).reshape(-1, 2)


def register_rows(layer: Layer) -> dict[str, int]:
    """Return the row of each input and output of the programs for a layer's neurons."""
    arithmetic = layer.arithmetic
    most_draws = max(
        draws_of(arithmetic.each_frame.inputs), draws_of(arithmetic.learn.inputs), key=len
    )
    names = *OF_NEURON, *(STATE + name for name in arithmetic.variables), *most_draws
    return {
        name: row for row, name in enumerate(dict.fromkeys([*names, *arithmetic.learn.outputs]))
    }


@kernel
def row_key(rule: CompiledRule, frame: int, stream: int, call: int, row: int) -> np.uint64:
    """Return a neuron's key for one call of ``rand()`` in one of a frame's streams: see `draws`."""
    key = stir(stir(rule.key[0], np.uint64(frame)), np.uint64(stream))
    return stir(stir(key, np.uint64(call)), np.uint64(row))


@kernel
def load_draws(rule: CompiledRule, frame: int, stream: int, row: int, lane: int) -> None:
    """Put a neuron's random numbers in its lane, for the stream `EACH_FRAME` or `LEARN`."""
    for call in range(rule.draws[stream]):
        key = row_key(rule, frame, stream, call, row)
        rule.registers[VARIABLES + len(rule.at_birth) + call, lane] = uniform(key)


@kernel
def schedule_gain(rule: CompiledRule, clock: np.ndarray) -> float:
    """Return the gain on learning at the time of a sheet's clock, as `Layer.gain` does."""
    points = rule.schedule
    if not len(points):
        return 1.0
    now, gain = clock[0], points[0, 1]
    for i in range(1, len(points)):
        if now >= points[i, 0]:
            gain = points[i, 1]
        elif now > points[i - 1, 0]:
            slope = (points[i, 1] - gain) / (points[i, 0] - points[i - 1, 0])
            return gain + slope * (now - points[i - 1, 0])
    return gain
