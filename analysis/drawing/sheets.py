"""Pictures of a sheet of neurons, with row 0 at the top, and of the neurons' receptive fields."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...basics.frames import picture
from ..maps import Pinwheels
from ..pictures import scale_to_peak
from .colours import AMOUNTS, ANGLES, BAR, DOMINANCE, HUES, MISSING, SIGNED, distinct_colours
from .labels import add_colour_bar, add_legend, label_sheet, plain
from .mosaics import grid

_GREYS: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 1}


def draw_fields(fields: np.ndarray, shape: tuple[int, int], ax: Axes) -> None:
    """Tile (neurons, height, width) receptive fields in the layout of a sheet of that `shape`.

    Each field is scaled to its own peak. ON is light and OFF dark; zero is mid-grey, or black if no
    weight is negative. Fields with a last axis of red, green and blue are drawn in colour.
    """
    tiles = _as_tiles(fields, (1, 1), (1, 1))
    draw_tiles(tiles.reshape(*shape, *tiles.shape[1:]), ax, **_GREYS)
    ax.spines[:].set_visible(False)


def _as_tiles(fields: np.ndarray, rows: tuple[int, int], columns: tuple[int, int]) -> np.ndarray:
    """Return fields as levels from 0 to 1, with so many white pixels before and after each."""
    levels = scale_to_peak(fields)
    levels = (levels + 1) / 2 if fields.min() < 0 else levels
    return np.pad(levels, [(0, 0), rows, columns, (0, 0)][: fields.ndim], constant_values=1)


def draw_tiles(
    tiles: np.ndarray, ax: Axes, corner: tuple[int, int] = (0, 0), **style: Any
) -> AxesImage:
    """Draw (rows, columns, height, width, ...) tiles as a sheet, from the cell at `corner`."""
    (rows, columns, height, width), (top, left) = tiles.shape[:4], np.subtract(corner, 0.5)
    extent = left, left + columns, top + rows, top
    image = ax.imshow(grid(tiles, 0), extent=extent, **{"aspect": height / width} | style)
    label_sheet(ax)
    return image


def draw_orientation_map(
    orientation: np.ndarray, ax: Axes, pinwheels: Pinwheels | None = None, key: bool = True
) -> None:
    """Colour a (rows, columns) map by preferred orientation in degrees. NaN is dark.

    Parameters
    ----------
    pinwheels
        Marked as white dots if positive, and black dots if negative.
    key
        Whether to add a key of oriented bars.
    """
    ax.imshow(orientation, cmap=ANGLES, vmin=0, vmax=180, interpolation="nearest")
    if pinwheels is not None:
        faces = np.where(pinwheels.sign > 0, "white", "black").tolist()
        ax.scatter(pinwheels.column, pinwheels.row, s=9, c=faces, edgecolors="k", linewidths=0.4)
    label_sheet(ax)
    if key:
        draw_orientation_key(ax.inset_axes((1.03, 0, 0.1, 1)))


def draw_lateral_weights(
    weights: np.ndarray, neurons: np.ndarray, orientation: np.ndarray, ax: Axes
) -> None:
    """Light a (rows, columns) orientation map by a few neurons' (n, rows, columns) lateral weights.

    Each neuron has a part of the sheet to itself: the places that are nearest to it.
    """
    row, column = np.divmod(neurons, orientation.shape[1])
    down, across = np.indices(orientation.shape)
    nearest = np.hypot(down - row[:, None, None], across - column[:, None, None]).argmin(axis=0)
    light = np.sqrt(np.abs(scale_to_peak(weights))[nearest, down, across])
    ax.imshow(ANGLES(orientation / 180)[..., :3] * light[..., None], interpolation="nearest")
    own = ANGLES(orientation.ravel()[neurons] / 180)
    ax.scatter(column, row, s=45, c=own, edgecolors="white", linewidths=1.2)
    label_sheet(ax)
    draw_orientation_key(ax.inset_axes((1.03, 0, 0.1, 1)))


def draw_orientation_key(ax: Axes) -> None:
    """Draw a column of bars, each at an orientation and in its colour."""
    angles = np.arange(0, 180, 30)
    for angle in angles:
        # A marker keeps its angle whatever the shape of the axes; this one is upright at 0.
        bar = (2, 2, angle - 90)
        ax.plot(0, angle, marker=bar, markersize=13, mew=3.5, c=ANGLES(angle / 180), clip_on=False)
    ax.set(xticks=[], ylim=(-15, 165))
    ax.set_yticks(angles, [f"{angle}°" for angle in angles], fontsize="small")
    ax.tick_params(left=False, labelleft=False, labelright=True, pad=2)
    ax.spines[:].set_visible(False)
    ax.patch.set_visible(False)


def draw_sheet(
    values: np.ndarray, ax: Axes, label: str, limits: tuple[float, float] | None = None
) -> None:
    """Colour a (rows, columns) sheet by any measure, with a colour bar named `label`.

    `limits` are the ends of the colour scale. If they lie either side of zero, the scale diverges.
    """
    low, high = limits or (None, None)
    colours = SIGNED if limits and limits[0] < 0 < limits[1] else AMOUNTS
    image = ax.imshow(values, cmap=colours, vmin=low, vmax=high, interpolation="nearest")
    label_sheet(ax)
    add_colour_bar(ax, image, label)


def draw_feature_maps(values: np.ndarray, ax: Axes, label: str) -> None:
    """Colour a layer of columns, given as (rows, columns, rows of places, columns of places).

    Each feature has one tile, which maps its value over the places. `label` names the colour bar.
    """
    tiles = np.pad(values, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=np.nan)
    colours = AMOUNTS.with_extremes(bad="white")
    image = draw_tiles(tiles, ax, cmap=colours, vmin=0, aspect=1, interpolation="nearest")
    add_colour_bar(ax, image, label)


def draw_dominance_map(dominance: np.ndarray, ax: Axes, key: bool = True) -> None:
    """Colour a (rows, columns) map by ocular dominance, with a colour bar if `key`. NaN is dark."""
    image = ax.imshow(dominance, cmap=DOMINANCE, vmin=-1, vmax=1, interpolation="nearest")
    label_sheet(ax)
    if key:
        labels = ["−1 left eye", "0 both eyes", "1 right eye"]
        add_colour_bar(ax, image).set_ticks([-1, 0, 1], labels=labels)


def draw_class_map(classes: np.ndarray, names: Sequence[str], ax: Axes) -> None:
    """Colour a (rows, columns) sheet by each neuron's class, an index into `names` or NaN."""
    colours = distinct_colours(len(names))
    palette = ListedColormap(colours).with_extremes(bad=MISSING)
    ax.imshow(classes, cmap=palette, vmin=-0.5, vmax=len(names) - 0.5, interpolation="nearest")
    label_sheet(ax)
    if len(names) <= 30:
        patches = [Patch(color=colour) for colour in colours]
        columns = 1 + (len(names) - 1) // 10
        add_legend(
            ax, patches, names, loc="center left", bbox_to_anchor=(1, 0.5), ncols=columns,
            handlelength=1, labelspacing=0.3,
        )  # fmt: skip


def draw_frame(frame: np.ndarray, ax: Axes, caption: str = "") -> None:
    """Show an observation whose levels run from 0 to 1; two eyes stand side by side."""
    ax.imshow(picture(frame))
    ax.set(xticks=[], yticks=[], xlabel=plain(caption))


def draw_hue_map(hue: np.ndarray, ax: Axes, key: bool = True) -> None:
    """Colour a (rows, columns) map by preferred hue, with a colour bar if `key`. NaN is dark."""
    image = ax.imshow(hue, cmap=HUES, vmin=0, vmax=360, interpolation="nearest")
    label_sheet(ax)
    if key:
        labels = ["0° red", "60° yellow", "120° green", "180° cyan", "240° blue", "300° magenta"]
        add_colour_bar(ax, image).set_ticks(range(0, 360, 60), labels=labels)


def draw_pooled_inputs(
    fields: np.ndarray, weights: np.ndarray, neurons: Sequence[int] | np.ndarray, ax: Axes
) -> None:
    """Draw a row for each neuron, with the receptive fields of its strongest inputs.

    Parameters
    ----------
    fields
        (neurons, count, height, width), with a last axis of 3 if RGB. Each is scaled to its peak.
    weights
        (neurons, count), from 0 to 1. Each is drawn as a bar under its field.
    neurons
        The numbers that label the rows.
    """
    rows, count, height, width = fields.shape[:4]
    below, beside = max(2, height // 4), max(1, width // 10)
    tiles = _as_tiles(np.concatenate(fields), (0, below), (0, beside))
    tiles[weights.ravel() == 0] = 1
    draw_tiles(
        tiles.reshape(rows, count, *tiles.shape[1:]), ax, (0, 1), interpolation="none", **_GREYS
    )
    gap, wide = below / (height + below), width / (width + beside)
    row, rank = np.indices(weights.shape).reshape(2, -1)
    ax.barh(row + 0.5 - 0.65 * gap, weights.ravel() * wide, 0.4 * gap, rank + 0.5, color=BAR)
    ax.set_yticks(range(rows), map(str, neurons))
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    ax.set(xlabel="Input, by rank", ylabel="Neuron", xlim=(0.5, count + 0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
