"""Whole figures that compare conditions, with a panel or a line for each."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from .cohorts import draw_curves
from .labels import add_colour_bar, plain
from .widths import FLOWING

Draw = Callable[[Any, Axes], object]

_MOST_COLUMNS = 4


def side_by_side(data: Mapping[Any, Any], draw: Draw, share_y: bool = False) -> Figure:
    """Return a figure with a titled panel for each key, drawn by ``draw(value, ax)``."""
    rows = math.ceil(len(data) / _MOST_COLUMNS)
    columns = math.ceil(len(data) / rows)
    # The wide gaps are for colour bars and keys, which the layout does not always allow for.
    layout = ConstrainedLayoutEngine(wspace=0.12)
    figure = Figure(figsize=(3.7 * columns + 0.5, 3.1 * rows), layout=layout, gid=FLOWING)
    panels = []
    for index, (title, value) in enumerate(data.items()):
        panels.append(ax := figure.add_subplot(rows, columns, index + 1))
        draw(value, ax)
        ax.set_title(plain(title), fontsize="medium", y=1)  # which saves a search for its place
    if share_y:  # Only now, or the limits that one panel sets would cut off the next one's data.
        lows, highs = zip(*(ax.get_ylim() for ax in panels), strict=True)
        for ax in panels:
            ax.set_ylim(min(lows), max(highs))
    return figure


def plot_rows(shares: Mapping[str, np.ndarray], edges: np.ndarray, label: str) -> Figure:
    """Return a heat map with a row for each histogram. `label` names the axis of their `edges`."""
    longest = max(map(len, shares))
    figure = Figure(figsize=(5 + 0.07 * longest, 1 + 0.17 * len(shares)), layout="constrained")
    ax, rows = figure.subplots(), np.arange(len(shares) + 1)
    cells = ax.pcolormesh(edges, rows - 0.5, [*shares.values()], vmin=0, rasterized=True)
    ax.set(xlabel=plain(label), ylim=(len(shares) - 0.5, -0.5))
    ax.set_yticks(rows[:-1], map(plain, shares))
    add_colour_bar(ax, cells, "Share of neurons")
    return figure


def plot_lines(
    table: pd.DataFrame,
    x: str,
    y: str,
    labels: tuple[str, str],
    colours: Mapping[str, Any] | None = None,
    by: str | None = None,
    limits: tuple[float | None, float | None] = (None, None),
) -> Figure:
    """Return a figure of column `y` against column `x`, with a line for each "condition".

    `table` has a row for each animal and x. Each value of the column `by` gets its own panel.
    `labels` name the axes, and `colours` and `limits` are as in `draw_curves`.
    """

    def draw(part: pd.DataFrame, ax: Axes) -> None:
        # Even a condition with no rows here gets a line, so that one legend suits every panel.
        groups = {name: part[part["condition"] == name] for name in table["condition"].unique()}
        curves = {name: (list(rows[x]), list(rows[y])) for name, rows in groups.items()}
        draw_curves(curves, ax, x=labels[0], y=labels[1], colours=colours, limits=limits)

    if by:
        figure = side_by_side(dict(list(table.groupby(by, sort=False))), draw, share_y=True)
    else:
        figure = Figure(figsize=(5.5, 3.6), layout="constrained")
        draw(table, figure.subplots())
    # One legend, beside the panels: inside them it would cover the curves.
    legends = [legend for ax in figure.axes if (legend := ax.get_legend())]
    for legend in legends:
        legend.set(visible=legend is legends[-1], loc="center left", bbox_to_anchor=(1, 0.5))
    if legends:
        longest = max(len(text.get_text()) for text in legends[-1].get_texts())
        figure.set_figwidth(figure.get_figwidth() + 0.6 + 0.07 * longest)
    return figure
