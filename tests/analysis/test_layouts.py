import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection

from miln.analysis.drawing.layouts import plot_lines, side_by_side


@pytest.mark.parametrize("by", [None, "panel"])
def test_the_one_legend_covers_no_curve(by):
    rows = [(f"condition {c}", p, x, c * x) for c in range(6) for p in "ab" for x in range(3)]
    table = pd.DataFrame(rows, columns=["condition", "panel", "x", "y"])
    figure = plot_lines(table, "x", "y", ("x", "y"), by=by)
    figure.draw_without_rendering()
    (box,) = (ax.legend_.get_window_extent() for ax in figure.axes if ax.legend_.get_visible())
    assert not any(box.overlaps(ax.bbox) for ax in figure.axes)
    assert box.x1 <= figure.bbox.x1


def test_the_one_legend_names_a_condition_that_the_last_panel_lacks():
    rows = [("a", "v1", 0, 1), ("b", "v1", 0, 2), ("b", "v2", 0, 3), ("c", "v2", 0, 4)]
    table = pd.DataFrame(rows, columns=["condition", "layer", "x", "y"])
    figure = plot_lines(table, "x", "y", ("x", "y"), by="layer")
    (legend,) = (ax.legend_ for ax in figure.axes if ax.legend_ and ax.legend_.get_visible())
    names = (text.get_text() for text in legend.get_texts())
    key = {n: tuple(h.get_color()) for n, h in zip(names, legend.legend_handles, strict=True)}
    lines = (line for ax in figure.axes for line in ax.lines)
    drawn = {y: tuple(line.get_color()) for line in lines for y in line.get_ydata()}
    assert drawn == {value: key[condition] for condition, _, _, value in rows}


def test_a_point_with_no_measured_neighbour_keeps_its_interval():
    table = pd.DataFrame({"condition": "a", "x": [0, 0, 1, 1], "y": [np.nan, np.nan, 2, 3]})
    (ax,) = plot_lines(table, "x", "y", ("x", "y")).axes
    assert any(isinstance(each, LineCollection) for each in ax.collections)


def test_panels_that_share_an_axis_cut_off_none_of_their_data():
    def draw(values, ax):
        ax.set_ylim(min(values), max(values))

    figure = side_by_side({"wide": [0, 5], "high": [4, 6]}, draw, share_y=True)
    assert [ax.get_ylim() for ax in figure.axes] == [(0, 6)] * 2
