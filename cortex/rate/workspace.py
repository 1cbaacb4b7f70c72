"""The arrays on which the compiled loops work: a whole cortex's, and one layer's.

A flat sheet is a layer with one place. Cell f × places + p is feature f at place p.
"""

from itertools import takewhile

import numpy as np

from .. import geometry
from ..draws import layer_key
from ..layer import Layer
from ..network import RETINA, Network
from ..state import State, synapses_of
from ..wiring import Wiring
from .column_arrays import ColumnArrays
from .connections import Connection
from .integer_products import MOST_INPUTS, MOST_WEIGHTS, IntegerCopies
from .lateral import Lateral
from .pointers import PointerType
from .rule import CompiledRule
from .settings import Settings, new_record
from .vectors import CHUNK, aligned_zeros


class Cortex:
    """An animal's activity, and each layer's workspace, with room for a `block` of frames."""

    def __init__(self, network: Network, state: State, block: int) -> None:
        self.activity = np.zeros(network.size, np.float32)  # see `Population`
        self.motor = self.activity[network.motor.start :]
        self.groups, self.held = network.groups, state.held
        self.practice = np.zeros_like(self.motor)  # its own answer, in each group with no lesson
        self.layers = [Workspace(self, network, state, layer, block) for layer in network.layers]


class Workspace:
    """A layer's state, wiring and scratch. v is a neuron's bottom-up weights, and y its input."""

    def __init__(
        self, cortex: Cortex, network: Network, state: State, layer: Layer, block: int
    ) -> None:
        wiring, features = network.wiring[layer.name], layer.size
        self.sheet = state.sheets[layer.name]  # the state's own, so nothing need be copied back
        self.settings = settings = Settings(network, wiring)
        places, ranked = settings.places, settings.ranked
        self.now = new_record()
        self.rule = CompiledRule(layer, layer_key(state.seed, network.layers.index(layer)))
        self.neighbourhood = geometry.neighbourhood(layer)
        self.lateral, self.columns = Lateral(layer), ColumnArrays(wiring)

        self.born = _integers(settings.sets)  # how many features
        self.lengths = _floats(wiring.rows)  # |v|
        self.gains = _floats(wiring.rows)  # what multiplies v·y, such as 1/|v|; 0 until birth

        # The input. Each place of a layer of columns has one window.
        self.taps, self.window_of = (each.astype(np.uint32) for each in wiring.windows)
        windows = len(self.taps)
        self.windows = _floats(1 if layer.columns else windows, wiring.fan_in)  # y; or that in hand
        self.window_lengths = _floats(windows)  # |y|, or 0 if y is blank
        self.scales = np.zeros(windows)  # 1/|y|, or 1 for the paper's response; 0 if y is blank
        self.input_scales = np.zeros(windows)  # the factor that makes y the rule's input
        self.drive_scales = _floats(windows)  # `scales`, or for a product `input_scales`

        # v·y, and its estimates: see `lookahead`. Columns have one row, for the place in hand.
        known_ahead = [network.retina, *(each.neurons for each in leading_columns(network))][-1]
        ahead = 1 if settings.exact or wiring.source.stop > known_ahead.stop else block
        tiled = self.columns.tiles.shape[1] * self.columns.width
        self.products = _floats(ahead, max(features, tiled))
        self.gram = _floats(ahead, ahead)  # y·y'
        self.length_bounds = _floats(features)
        self.outdated = _integers(features)  # a list of the neurons whose estimates do not hold ...
        self.is_outdated = np.zeros(features, bool)  # ... and a mask of them
        fits = wiring.fan_in <= MOST_INPUTS and self.sheet.weights.size <= MOST_WEIGHTS
        rounds = fits and not (settings.exact or settings.sparse)
        self.copies = IntegerCopies(*(self.sheet.weights.shape if rounds else (0, 0)))
        self.exact_products = _floats(features)  # v·y, computed exactly ...
        self.exact_for = _integers(features)  # ... at this count of `inputs_read`

        # The rest of Eq. 2, for each cell, or for each row if it is the same at every place.
        self.noise = _floats(block if layer.noise else 0, wiring.cells)
        self.terms = _floats(features * settings.term_places)  # all but the bottom-up term, summed
        self.bottom_up_weights = _floats(len(self.terms))
        self.excited = _floats(len(self.terms))  # 1 where a projection gives input

        # The competition. Arrays that would be equal are one array.
        self.drives = _floats(places, features)
        # The mean bottom-up term in the episode's earlier frames, or NaN.
        self.trace_means = _floats(places if layer.trace else 0, features)
        adjusted = layer.trace or layer.arithmetic.has_bias
        self.competing_drives = _floats(places, features) if adjusted else self.drives
        self.scores = _floats(places, features) if settings.scored else self.drives
        self.settling = _floats(wiring.cells if layer.settle else 0)  # each step's total input

        # Its result.
        self.fired = _integers(places)  # how many features fire
        self.firers = _integers(places, ranked)  # a list of them ...
        self.ranks = _integers(places, ranked)  # ... and of how many stronger rivals each has
        self.output = cortex.activity[wiring.neurons.start : wiring.neurons.stop]
        self.firing = _floats(len(self.output)) if layer.whiten else self.output
        self.cell_firing = _floats(wiring.cells) if layer.pool else self.firing

        # The motor neurons that it serves, and the bounds of their groups among all of them.
        served = network.among_motor(wiring.motor)
        self.lesson, self.practice = cortex.motor[served], cortex.practice[served]
        self.groups = network.groups_in(wiring.motor)

        # Scratch, for one place at a time.
        self.gathered = _floats(3, features)  # see `at_place`
        self.values = _floats(features)  # such as the responses, or the scores after excitation
        self.group_bests = _floats(min(CHUNK * (1 + ranked // 8), features))  # see `_find_cutoff`
        self.strengths = _floats(features)  # the quantised scores of the neurons in `firers`
        self.keys = _integers(features)  # by which they are ranked
        self.shares = np.zeros(features)  # with which the neurons are about to learn
        self.won = np.zeros(features, bool)
        self.indices = _integers(features)  # a list of features
        self.class_sizes = np.zeros((2, wiring.motor.size))  # for recycling

        connections = []
        for number, (each, learned) in enumerate(synapses_of(wiring, self.sheet)):
            signal = cortex.activity[each.source.start : each.source.stop]
            if each.timing == "last":
                signal = state.sheets[each.source.name].last_firing
            elif each.timing == "settling":
                signal = self.cell_firing
            connections.append(Connection(wiring, number, learned, signal))
        self.input, *self.projections = connections


def _floats(*shape: int) -> np.ndarray:
    return aligned_zeros(shape)


def _integers(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.int64)


def leading_columns(network: Network) -> list[Wiring]:
    """Return the first layers, as far as they are columns that may run ahead of the rest."""

    def needs_only_its_input(wiring: Wiring) -> bool:
        layer = wiring.layer
        needs_more = wiring.votes, layer.projections, layer.noise, layer.births == "taught"
        return layer.columns is not None and not any(needs_more)

    return [*takewhile(needs_only_its_input, network.wiring.values())]


def _pointer_types() -> dict[type, PointerType]:
    """Return the types by which compiled code knows these objects, as any animal shows them."""
    network = Network({RETINA: (1, 1, 2)}, [Layer("v1", (1, 2))], {"action": [2]})
    cortex = Cortex(network, State.unborn(network, 0), 1)
    return {type(x): PointerType(x) for x in (cortex, cortex.layers[0], cortex.layers[0].input)}


POINTERS = _pointer_types()
cortex_at = POINTERS[Cortex].caster()
