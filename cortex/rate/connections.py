"""The arrays of one of a layer's connections: its input, its top-down input or a projection."""

import numpy as np

from ..draws import SYNAPSE
from ..geometry import MISSING
from ..rules.arithmetic import STATE
from ..rules.translator import draws_of
from ..state import Synapses
from ..wiring import INPUT, Wiring
from .compiler import inlined
from .programs import compile_program
from .rule import register_rows
from .vectors import STRIP, aligned_zeros

W, X, SYNAPSE_VARIABLES = range(3)
"""The rows of a synapse's registers. Its variables follow one another, and then random numbers."""

_NO_WINDOWS = np.zeros((0, 0), int), np.zeros(0, int)


class Outgoing:
    """A copy of a windowed projection's weights by source, so that a silent one costs nothing.

    A *strip* holds one source's weights to `STRIP` cells in a row, with 0 where it has no synapse.
    """

    def __init__(self, taps: np.ndarray, sources: int) -> None:
        """Make room for the synapses of cells with these (cells, fan-in) taps."""
        cells, _ = found = np.nonzero(taps != MISSING)
        per_source = len(taps) // STRIP + 1
        strips, strip_of = np.unique(taps[found] * per_source + cells // STRIP, return_inverse=True)
        # Where each source's strips begin, and the first cell of each strip.
        self.firsts = np.searchsorted(strips, np.arange(sources + 1) * per_source)
        self.targets = (strips % per_source * STRIP).astype(np.int32)
        # The last strip takes the weights of the synapses that are cut off, and no one reads it.
        self.weights, self.exists = (aligned_zeros((len(strips) + 1, STRIP)) for _ in range(2))
        # (cells, fan-in) where each synapse is in the flattened weights
        self.slots = np.full(taps.shape, len(strips) * STRIP, np.uint32)
        self.slots[found] = strip_of * STRIP + cells % STRIP
        self.exists.flat[self.slots[found]] = 1


class Connection:
    """The weights, wiring and scratch of the layer's connection with that index.

    The layer's input has its wiring and scratch in `Workspace`.
    """

    def __init__(self, wiring: Wiring, index: int, learned: Synapses, signal: np.ndarray) -> None:
        connection, neuron_rows = wiring.connections[index], register_rows(wiring.layer)
        rule, update, is_input = connection.rule, connection.update, connection.name == INPUT
        self.weight = float(connection.weight)
        self.input_gain = rule.input_gain or 0.0
        self.input_limit = rule.input_limit or np.inf
        self.top_down = connection.top_down
        self.excites = connection.excites
        self.product = rule.drive == "product" and not connection.top_down
        self.fixed = update.fixed
        self.taught = connection.timing == "taught"
        self.settling = connection.timing == "settling"
        self.has_first_weights = bool(connection.first_weights)
        self.stream = SYNAPSE + index  # of random numbers

        self.windowed = connection.windows.mask is not None and not is_input
        self.by_row = is_input or self.windowed  # weights are (rows, fan-in), or else the reverse
        self.weights = learned.weights if self.by_row else learned.weights.T  # the state's own
        self.variables = learned.variables  # likewise: (variables, rows, fan-in)
        self.at_birth = np.array(list(rule.synapse_state.values()), np.float32)  # of each variable
        self.gains = aligned_zeros((wiring.rows,))  # 1/|w|, or 0 until it has weights

        self.signal = signal  # the source's activity
        taps, window_of = connection.windows.table if self.windowed else _NO_WINDOWS
        self.taps, self.window_of = taps.astype(np.int32), window_of.astype(np.uint32)
        self.outgoing = Outgoing(taps[window_of], len(signal) * self.windowed)

        # In this competition: whether any window has input, its weighted term, and |y| or 0.
        self.active = np.zeros(1, bool)
        self.terms = aligned_zeros((wiring.cells if self.windowed else wiring.rows,))
        self.lengths = aligned_zeros((wiring.cells if self.windowed else 1,))

        # One neuron's synapses, as it learns.
        self.y = aligned_zeros((connection.fan_in,))  # the input of those that it has ...
        self.existing = np.arange(connection.fan_in, dtype=np.uint32)  # ... and which those are
        # Their step is in these rows of the neurons' registers, or with -1 in statements `synapse`.
        self.keep, self.add = [neuron_rows[k] for k in update.step] if update.step else (-1, -1)
        program = update.program._replace(outputs={}) if update.step else update.program
        names = "w", "x", *(STATE + name for name in rule.synapse_state)
        rows = {name: row for row, name in enumerate((*names, *draws_of(program.inputs)))}
        passed = [name for name in program.inputs if name not in rows]
        self.program = compile_program(program, rows, passed, np.float32)
        self.passed = np.array([neuron_rows[name] for name in passed], np.int64)  # to its scalars
        self.registers = aligned_zeros((len(rows), (connection.fan_in + 31) // 16 * 16))


@inlined
def weights_of(connection: Connection, row: int) -> np.ndarray:
    """Return a view of one neuron's (fan-in,) weights."""
    return connection.weights[row] if connection.by_row else connection.weights[:, row]
