"""Figures of a spike `Recording`: rasters, the race to threshold, inhibition and learning."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .colours import INK, SIGNED, distinct_colours
from .labels import add_legend, label_axes, plain
from .sheets import draw_sheet

_BLUE, _RED = distinct_colours(2)
_GREY = "#9aa0a6"
_OUTCOMES = {"winner": _RED, "fires": _BLUE, "silenced": _GREY}


def draw_raster(events: pd.DataFrame, sizes: Mapping[str, int], duration: int, ax: Axes) -> None:
    """Mark each spike and Hebbian event, in a band for each population of the given size."""
    for band, (population, size) in enumerate(sizes.items()):
        own: Any = events[events["population"] == population]
        times = (own["frame"] * duration + own["time"]).to_numpy()
        heights = (band + 0.05 + 0.9 * (own["neuron"] + 0.5) / size).to_numpy()
        spikes, learners = ((own["event"] == event).to_numpy() for event in ("spike", "learn"))
        # One broken line, since a vector file spends an element on each marker.
        ticks = heights[spikes, None] + len(sizes) * np.array([-0.01, 0.01, np.nan])
        ax.plot(times[spikes].repeat(3), ticks.ravel(), color=INK, solid_capstyle="butt")
        ax.scatter(times[learners], heights[learners], zorder=3, **_ring(14))
        ax.axhline(band, color=_GREY, linewidth=0.5)
    ax.set_yticks(np.arange(len(sizes)) + 0.5, [plain(name) for name in sizes])
    ax.set_ylim(0, len(sizes))
    label_axes(ax, "Time (ms)", "Neuron")


def draw_race(membranes: pd.DataFrame, events: pd.DataFrame, ax: Axes) -> None:
    """Draw each membrane potential of one race, up to its crossing of threshold in `events`."""
    for trace, crossing, colour in _traces(membranes, events):
        time, v = trace["time"].to_numpy(), trace["v"].to_numpy()
        if crossing is not None:
            rising = time < crossing
            time, v = np.r_[time[rising], crossing], np.r_[v[rising], 1]
            ax.plot(crossing, 1, "o", color=colour, markersize=4)
        ax.plot(time, v, color=colour, linewidth=1)
    ax.axhline(1, color=INK, linestyle=":", linewidth=1)
    span = _span(membranes, events)
    ax.set(xlim=span, ylim=(1 - 0.011 * (span[1] - span[0]) / _step(membranes), 1.01))
    label_axes(ax, "Time in the frame (ms)", "Membrane potential v")


def draw_inhibition(membranes: pd.DataFrame, events: pd.DataFrame, top_k: int, ax: Axes) -> None:
    """Draw the inhibition that each neuron of one race receives, and the level that silences it."""
    for trace, _, colour in _traces(membranes, events):
        ax.step(trace["time"], trace["inhibition"], where="post", color=colour, linewidth=1)
    limit = ax.axhline(top_k, color=INK, linestyle=":", linewidth=1)
    ax.set_xlim(_span(membranes, events))
    label_axes(ax, "Time in the frame (ms)", "Inhibition received")
    outcomes = [Line2D([], [], color=colour) for colour in _OUTCOMES.values()]
    add_legend(ax, [*outcomes, limit], [*_OUTCOMES, "silencing level"], loc="best")


def draw_firing(events: pd.DataFrame, shape: tuple[int, int], ax: Axes) -> None:
    """Colour a sheet by the size of each spike of one race, and ring the neurons that learn."""
    spikes, learners = (events[events["event"] == event] for event in ("spike", "learn"))
    sheet = np.full(shape, np.nan)
    sheet.flat[np.asarray(spikes["neuron"])] = spikes["size"]
    draw_sheet(sheet, ax, "Size of spike", (0, max(spikes["size"], default=1)))
    rows, columns = np.divmod(np.asarray(learners["neuron"]), shape[1])
    ax.scatter(columns, rows, **_ring((110 / max(*shape, 8)) ** 2))


def draw_hebbian_event(pictures: np.ndarray, ax: Axes) -> None:
    """Draw the three `hebbian_pictures` side by side."""
    inputs, before, change = pictures
    draw_signed({"weights": before, "input": inputs, "change": change}, ax)


def draw_signed(pictures: Mapping[str, np.ndarray], ax: Axes) -> None:
    """Set named pictures side by side, each scaled to its own peak; red is positive."""
    tiles = [p / (np.abs(p).max() or 1) for p in pictures.values()]
    row = np.hstack([np.pad(tile, ((0, 0), (0, 1)), constant_values=np.nan) for tile in tiles])
    ax.imshow(row[:, :-1], cmap=SIGNED, vmin=-1, vmax=1, interpolation="nearest")
    width = row.shape[1] / len(tiles)
    ax.set_xticks(width * (np.arange(len(tiles)) + 0.5) - 1, [plain(name) for name in pictures])
    ax.set_yticks([])
    ax.tick_params(length=0)


def _ring(area: float) -> dict[str, Any]:
    return {"s": area, "facecolors": "none", "edgecolors": [_RED], "linewidths": 1}


def _traces(membranes: pd.DataFrame, events: pd.DataFrame) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each neuron's trace, time of crossing and colour, from the weakest to the strongest."""
    crossings = events[events["event"] != "learn"].set_index("neuron")
    for neuron, trace in reversed(list(membranes.groupby("neuron", sort=False))):
        if neuron not in crossings.index:
            yield trace, None, _OUTCOMES["silenced"]
            continue
        crossing = crossings.loc[neuron]
        outcome = "fires" if crossing["rivals"] else "winner"
        yield trace, crossing["time"], _OUTCOMES[outcome if crossing["size"] else "silenced"]


def _span(membranes: pd.DataFrame, events: pd.DataFrame) -> tuple[float, float]:
    """Return the time range in which the recorded neurons cross threshold, with a margin."""
    crossed = np.isin(events["neuron"], membranes["neuron"]) & (events["event"] != "learn")
    times = np.asarray(events["time"])[crossed]
    if not len(times):
        times = np.asarray(membranes["time"])
    return times.min() - 4 * _step(membranes), times.max() + 3 * _step(membranes)


def _step(membranes: pd.DataFrame) -> float:
    """Return the time between two samples of a membrane, in which it rises by 0.01."""
    return float(np.diff(np.unique(membranes["time"])[:2])[0])
