"""A layer's settings as its compiled loops read them, and the numbers that change as they run."""

import math
from typing import Any

import numpy as np

from ..network import Network
from ..wiring import Wiring

_ACTIVITY = {"firing", "won", "input_strength", "input_density"}


class Settings:
    """What the compiled loops need to know of a layer, as plain numbers."""

    def __init__(self, network: Network, wiring: Wiring) -> None:
        layer, others = wiring.layer, wiring.connections[1:]
        rule, arithmetic, columns = layer.rule, layer.arithmetic, layer.columns

        # As in `Layer`, `Columns` and `Rule`.
        self.rows, self.columns = layer.shape
        self.top_k = layer.top_k
        self.winners = layer.winners
        self.top_down = layer.top_down
        self.inhibition = layer.inhibition
        self.homeostasis = layer.homeostasis
        self.trace = layer.trace
        self.paper = layer.response == "paper"
        self.graded = layer.output == "graded"
        self.taught_births = layer.births == "taught"
        self.product = rule.drive == "product"
        self.all_learn = rule.learners == "all"
        self.shared = layer.shared
        self.samples = columns.samples if columns else 0
        self.zero_mean = columns is not None and columns.zero_mean
        self.windowed = layer.window is not None  # whether it is a flat sheet with windows
        self.votes = wiring.votes

        # These call for `extras`.
        self.settle = layer.settle
        self.recycle = layer.recycle
        self.in_columns = columns is not None
        self.pooled = layer.pool is not None
        self.whitened = layer.whiten > 0
        self.has_fan_out = wiring.has_fan_out
        self.has_reach = bool(layer.reach and not layer.settle)
        self.has_excitation = bool(layer.excitation and not (layer.reach or layer.settle))
        self.has_each_frame = bool(rule.each_frame)
        self.has_synapse = any(not each.update.step for each in wiring.connections)
        self.has_gate = bool(rule.gate)
        self.has_windowed_projection = any(each.windows.mask is not None for each in others)

        self.features = layer.size  # how many neurons compete in a sheet or column
        self.places = math.prod(wiring.places)  # 1 for a flat sheet
        self.sets = wiring.rows // layer.size  # of weights: feature f of set s has row f × sets + s
        by_cell = layer.noise or self.has_fan_out or self.has_windowed_projection
        self.term_places = self.places if by_cell else self.sets  # 1 if all have the same `terms`
        # Which of the neurons' variables is the bias, and which of the synapses' the gate, or -1.
        self.bias = [*arithmetic.variables].index("bias") if arithmetic.has_bias else -1
        self.gate = [*rule.synapse_state].index(rule.gate) if rule.gate else -1

        indices = {name: index for index, name in enumerate(network.wiring)}
        self.below = indices.get(wiring.source.name, -1)  # the layer that feeds it, or -1
        self.above = indices.get(wiring.feedback.name, -1)  # likewise, that which takes its fan-out
        self.source = wiring.source.start  # in the activity
        self.record_start = network.among_layers(wiring.neurons).start  # of its neurons in a record

        # Weak inhibition lets more than top_k fire. A competition ranks all that may, and one more.
        most_firing = math.ceil(layer.top_k / max(layer.inhibition, 1 / layer.size))
        most_firing = layer.size if layer.reach or layer.settle else most_firing
        self.ranked = min(most_firing + 1, layer.size)

        # Whether ...
        # ... a flat sheet feeds it, few of whose neurons fire
        self.sparse = self.below >= 0 and not network.layers[self.below].columns
        # ... its scores differ from its drives
        self.scored = any((self.product, layer.homeostasis, layer.trace, arithmetic.has_bias))
        # ... a projection can give input to a neuron whose own is blank
        self.excitable = any(each.excites for each in others)
        # ... an imposed action changes nothing in it or below it
        self.ignores_teacher = _ignores_teacher(network, wiring)
        # ... `learn` sums over the neurons that do not learn too
        self.whole_sheet = bool(arithmetic.learn.reductions)
        # ... `learn` reads more of the competition than z
        self.reads_activity = bool(_ACTIVITY & arithmetic.learn.inputs.keys())
        # ... every drive is computed exactly, and none estimated
        needs_every_drive = (
            *(layer.windowed, layer.reach, layer.excitation, layer.settle, layer.trace, self.paper),
            *(self.all_learn, rule.gate, self.whole_sheet, "z" in arithmetic.each_frame.inputs),
        )
        self.exact = any(needs_every_drive)


_NOW = np.dtype(
    [
        ("plastic", "?"),
        ("stale", "?"),  # whether someone else may have changed the sheet's arrays
        ("runaway", "?"),
        ("grown", "?"),  # whether its neurons are born, so that the next layer's may be
        ("ahead", "?"),  # whether `products` holds estimates for several frames ...
        ("estimated", "i8"),  # ... for how many ...
        ("row", "i8"),  # ... and which of them is the present one
        ("integers", "?"),  # whether the estimates come from `integer_products`
        ("drive_bound", "f8"),  # see `lookahead`
        ("outdated", "i8"),  # likewise
        ("inputs_read", "i8"),
        ("frame", "i8"),  # how many have been lived
        ("imposed", "?"),  # whether this competition follows an imposed action
        ("has_input", "?"),  # whether any of its neurons has
        ("has_terms", "?"),  # whether anything but that input adds to the drives
        ("floor", "f8"),  # the quantised score of the strongest silenced neuron
    ],
    align=True,
)


def new_record() -> Any:
    """Return room for the numbers that change from block to block, or from frame to frame."""
    now = np.zeros(1, _NOW)[0]
    now["stale"] = True
    return now


def _ignores_teacher(network: Network, wiring: Wiring) -> bool:
    """Return whether no imposed action reaches a layer within a frame."""
    if wiring.has_fan_out or any(each.timing == "taught" for each in wiring.connections):
        return False
    names = (each.source.name for each in wiring.connections if each.timing == "present")
    return all(_ignores_teacher(network, network.wiring[s]) for s in names if s in network.wiring)
