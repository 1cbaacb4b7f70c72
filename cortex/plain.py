"""A reared sheet as plain integrate-and-fire neurons, which any simulator or chip can run.

Each neuron integrates its match with the input, less the sheet's mean match, with no leak. So the
best matches reach threshold first. A spike takes one threshold from every rival, and votes.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .layer import MOTOR, Layer
from .network import Network
from .state import Sheet

STEPS = 32
"""For how many time steps an item is shown."""

STEPS_TO_SPIKE = 9
"""The steps in which a neuron reaches threshold, for a usual input just like its weights."""


class PlainSheet(NamedTuple):
    """The weights of such a sheet, as (targets, sources) float32. Its threshold is 1, its reset 0.

    Attributes
    ----------
    feed
        (neurons, inputs): what each input adds to a membrane in one step.
    lateral
        (neurons, neurons): what a spike adds to the other membranes, a step later.
    votes
        (actions, neurons): what a spike adds to the vote for each action.
    """

    feed: np.ndarray
    lateral: np.ndarray
    votes: np.ndarray


def plain_sheet(network: Network, sheets: Mapping[str, Sheet], input_length: float) -> PlainSheet:
    """Return a cortex as a `PlainSheet`, for inputs whose vectors usually have that length."""
    check_plain(network)
    ((name, wiring),) = network.wiring.items()
    sheet, weights = sheets[name], np.zeros((wiring.cells, network.retina.size))
    weights[:, wiring.source.start : wiring.source.stop] = sheet.weights
    lengths = np.linalg.norm(weights, axis=1, keepdims=True)
    alive = lengths[:, 0] > 0
    if alive.sum() < 2:
        raise ValueError(f"{name} has no neurons to compete yet: rear the animal first")
    units = weights[alive] / lengths[alive]
    feed = np.zeros_like(weights)
    feed[alive] = units - units.mean(axis=0)
    feed /= STEPS_TO_SPIKE * input_length * np.median(np.vecdot(feed[alive], units))
    lessons = sheet.motor.sum(axis=1, keepdims=True)
    votes = (sheet.motor / np.where(lessons > 0, lessons, 1)).T
    lateral = np.eye(wiring.cells) - 1
    return PlainSheet(*(each.astype(np.float32, order="C") for each in (feed, lateral, votes)))


def check_plain(network: Network) -> None:
    """Raise, and name each setting, if plain neurons could not answer as this cortex does."""
    first, *others = network.layers
    problems = [f"layers.{first.name}.{key}, since {why}" for key, why in _not_plain(first)]
    problems += [f"layers.{each.name}, since only one layer's spikes can vote" for each in others]
    if problems:
        raise ValueError(f"plain integrate-and-fire neurons cannot stand for {'; '.join(problems)}")


def _not_plain(layer: Layer) -> Iterator[tuple[str, str]]:
    """Yield each setting that shapes the layer's answers and would be lost, with the reason."""
    own_length = "no neuron can divide by the length of its own input"
    threshold = "a threshold in units of the cosine would need inputs of one length"
    memory = "a membrane keeps nothing from one frame to the next"
    guided = layer.has_attention and layer.takes_top_down
    projected = any(each.source.partition(".")[0] != MOTOR for each in layer.projections)
    for key, is_set, why in (
        ("columns", layer.columns, own_length),
        ("window", layer.window, own_length),
        ("response", layer.response != "cosine", "their drive is linear"),
        ("rule.drive", layer.rule.drive != "cosine", "they are given unit weights"),
        ("rule.gate", layer.rule.gate, own_length),
        ("homeostasis", layer.homeostasis, threshold),
        ("rule.each_frame", layer.arithmetic.has_bias, f"it sets a bias, and {threshold}"),
        ("trace", layer.trace, memory),
        ("projections", projected, "they have one input"),
        ("top_down_from", guided, "they have one input"),
        ("settle", layer.settle, "their competition is a race"),
        ("reach", layer.reach, "each one's drive is counted from the mean of the whole sheet"),
        ("excitation", layer.excitation, "their lateral weights only inhibit"),
        ("inhibition", layer.inhibition != 1, "a spike takes a whole threshold from each rival"),
        ("noise", layer.noise, "they have none"),
    ):
        if is_set:
            yield key, why
