"""The charts of the spikes probe, drawn from its saved arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..drawing import draw_frame, plain, spikes
from ..drawing.layouts import side_by_side
from ..drawing.widths import FLOWING
from ..spikes import last_race
from .fields import CHANNELS, CHANNELS_NOTE
from .probe import Chart
from .readings import ByAnimal, Reading

Arrays = Mapping[str, np.ndarray]

COLOURS = "colours"
"""The name of the array that lists the channels of a retina that sees colour."""

_STEPS = (
    "A copy of the first animal of {condition}, on Brian2. Each active input sends one graded "
    "spike (red ON, blue OFF). In {layer}, each membrane starts at its drive and rises, so the "
    "best match crosses threshold first; the strongest 16 are drawn. A crossing inhibits every "
    "later neuron, and inhibition at the dotted line silences one. Ringed neurons learn: their "
    "weights move toward the input. The table has every recorded race of every condition."
)
_RASTER = (
    "Consecutive frames. Ticks are spikes and rings are Hebbian events. A blank frame has neither. "
    "The table also has the crossings that inhibition silenced."
)
_HEBB = (
    "The winner's weights, the input, and the change that it made to them, each scaled to its own "
    "peak. The table has every weight before and after."
)


def charts(probe: str, final: ByAnimal[Reading]) -> Iterator[Chart]:
    """Yield the charts of one frame step by step, of the raster, and of the Hebbian event."""
    if not final:
        return
    firsts = {condition: dict(reading.arrays) for condition, reading in final.firsts.items()}
    condition, first = next(iter(firsts.items()))
    note = f" {CHANNELS_NOTE}" if any(CHANNELS in arrays for arrays in firsts.values()) else ""
    if COLOURS in first:
        note += f" Spikes and weights are drawn by channel: {', '.join(first[COLOURS])}."
    yield Chart(
        f"{probe}-step-by-step",
        "One frame, step by step",
        _STEPS.format(condition=condition, layer=first["layer"]) + note,
        step_by_step(first),
        final.table(lambda reading: _table(reading.arrays, "membranes")),
    )
    events = final.table(lambda reading: _table(reading.arrays, "events"))
    yield Chart(f"{probe}-raster", "Spikes", _RASTER, side_by_side(firsts, _raster), events)
    figure = side_by_side(
        firsts, lambda arrays, ax: spikes.draw_hebbian_event(arrays["pictures"], ax)
    )
    figure.set_figheight(0.55 * figure.get_figheight())
    weights = final.table(lambda reading: _weights(reading.arrays))
    yield Chart(f"{probe}-hebb", "The Hebbian event", _HEBB + note, figure, weights)


def step_by_step(arrays: Arrays) -> Figure:
    """Return six panels that follow one frame from the image to the winner's change of weights."""
    layer, places = str(arrays["layer"]), int(arrays.get("places", 1))
    events, membranes = (pd.DataFrame(_table(arrays, name)) for name in ("events", "membranes"))
    events, membranes = last_race(events, membranes, layer, int(arrays["shown"]))
    # Of a layer of columns, keep the one whose membranes were recorded, and number its neurons.
    if places > 1:
        events = events[events["neuron"] % places == membranes["neuron"].iloc[0] % places]
        events, membranes = (t.assign(neuron=t["neuron"] // places) for t in (events, membranes))
    figure = Figure(figsize=(11.5, 6.4), layout="constrained", gid=FLOWING)
    image, inputs, race, inhibition, firing, learning = axes = figure.subplots(2, 3).ravel()
    if "seen" in arrays:
        draw_frame(arrays["seen"] / 255, image)
    else:
        image.set_axis_off()
        image.text(0.5, 0.5, "no image", horizontalalignment="center")
    spikes.draw_signed({"": arrays["pictures"][0]}, inputs)
    spikes.draw_race(membranes, events, race)
    spikes.draw_inhibition(membranes, events, int(arrays["top_k"]), inhibition)
    spikes.draw_firing(events, tuple(arrays["shape"]), firing)
    spikes.draw_hebbian_event(arrays["pictures"], learning)
    where = " in one column" if places > 1 else ""
    titles = ["The frame", f"Spikes into {layer}", "The race to threshold", "Lateral inhibition"]
    titles += [f"Who fires, who learns{where}", "The winner's Hebbian event"]
    for number, (ax, title) in enumerate(zip(axes, titles, strict=True), 1):
        ax.set_title(plain(f"{number}. {title}"), fontsize="medium")
    return figure


def _raster(arrays: Arrays, ax: Axes) -> None:
    sizes = dict(zip(arrays["populations"], arrays["sizes"], strict=True))
    spikes.draw_raster(pd.DataFrame(_table(arrays, "events")), sizes, int(arrays["duration"]), ax)


def _weights(arrays: Arrays) -> dict[str, Any]:
    before, after = arrays["weights"]
    where = {"frame": arrays["shown"], "layer": arrays["layer"], "neuron": arrays["winner"]}
    synapses = {"synapse": np.arange(len(before)), "before": before, "after": after}
    return {name: value.item() for name, value in where.items()} | synapses


def _table(arrays: Arrays, name: str) -> dict[str, np.ndarray]:
    """Return the columns of a table that was stored as the arrays ``NAME.COLUMN``."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
