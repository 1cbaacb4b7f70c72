"""Receptive fields: each neuron's weights, projected down to the retina.

A *cell* has a row of weights. Cells are a layer's neurons, unless the layer has a built-in `pool`,
in which case each neuron pools several cells.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import numpy as np
from gymnasium.spaces import Box
from scipy.sparse import csr_array

from ..agents import Agent
from ..agents.retina import ImageSense
from ..cortex.engine import LEAST_GAIN
from ..cortex.network import Wiring
from .arrangement import neurons_or_all

_EYES = {"left": 0, "right": 1}
_BATCH_NUMBERS = 1 << 22


def receptive_fields(
    agent: Agent,
    layer: str,
    eye: int | Literal["left", "right"] | None = None,
    lag: int = 0,
    sense: str | None = None,
    channel: int | None = None,
    neurons: np.ndarray | None = None,
) -> np.ndarray:
    """Return (neurons, height, width): each neuron's unit weight vector, ON minus OFF.

    An upper neuron's field is the sum of the fields below, weighted by its connections to them (the
    paper's Fig. 9b). An unborn neuron's field is zero. A built-in complex cell has the field of the
    cell at the middle of its pool. Above a whitened pool, the connections are first turned back
    into the firing that they match.

    Parameters
    ----------
    eye
        ``"left"`` or 0, ``"right"`` or 1. By default, the sum over the eyes.
    lag
        How many frames back, on a retina with history.
    sense
        Which key of a Dict observation, if the layer sees several. By default, the first image.
    channel
        Which colour or stacked frame of the image. By default, the sum over the channels, which is
        the field for grey stimuli.
    neurons
        The numbers of the neurons wanted. By default, all.
    """
    wiring = agent.network.find(layer)
    cells = central_cells(wiring, neurons_or_all(agent, layer, neurons))
    _, lags, eyes, channels, _, _ = next(project_fields(agent, layer, cells[:1], sense)).shape
    if lag not in range(lags):
        raise ValueError(f"lag: this retina's history gives lags 0 to {lags - 1}, not {lag!r}")
    index = _EYES.get(eye) if isinstance(eye, str) else eye
    if eye is not None and index not in range(eyes):
        raise ValueError(f"eye: an animal with {eyes} eye(s) has no eye {eye!r}")
    if channel is not None and channel not in range(channels):
        raise ValueError(f"channel: this retina passes 0 to {channels - 1}, not {channel!r}")
    chosen = [slice(None) if i is None else slice(i, i + 1) for i in (index, channel)]
    batches = project_fields(agent, layer, cells, sense)
    return np.concatenate([fields[:, lag, *chosen].sum(axis=(1, 2)) for fields in batches])


def strongest_fields(agent: Agent, layer: str, neurons: np.ndarray | None = None) -> np.ndarray:
    """Return (neurons, height, width): each neuron's field at its strongest eye and lag."""
    views = np.ndindex(image_sense(agent, layer).eyes, agent.retina.history)
    fields = np.stack([receptive_fields(agent, layer, *view, neurons=neurons) for view in views])
    return fields[np.square(fields).sum(axis=(2, 3)).argmax(axis=0), np.arange(fields.shape[1])]


def project_fields(
    agent: Agent, layer: str, cells: np.ndarray, sense: str | None = None
) -> Iterator[np.ndarray]:
    """Yield the fields of `cells`, in batches of (n, lags, eyes, channels, height, width)."""
    *below, top = path = pathway(agent, layer)
    sense, inputs = agent.senses.locate(path[0].source.name, sense)
    steps = [_back_projection(agent, wiring) for wiring in reversed(below)]
    numbers = [wiring.source.size for wiring in path]
    numbers += [max(each.cells, each.windows[0].size) for each in below if each.layer.columns]
    batch = max(1, _BATCH_NUMBERS // max(numbers))
    for some in np.array_split(cells, range(batch, len(cells), batch)):
        codes = unit_weights(agent, top, some).toarray()
        for step in steps:
            codes = step(codes)
        yield agent.senses[sense].picture(codes[:, inputs])


def central_cells(wiring: Wiring, neurons: np.ndarray) -> np.ndarray:
    """Return the most heavily weighted cell of each neuron's pool, or with no pool the neurons."""
    if wiring.pooling is None:
        return neurons
    pools, places = wiring.pooling.shape
    # Ties, as in an even mean over the whole frame, go to the cell nearest the pool's middle.
    grid = np.indices(wiring.places).reshape(2, -1).T
    distances = np.square(grid - (wiring.pooling @ grid)[:, None]).sum(axis=2)
    strongest = np.isclose(wiring.pooling, wiring.pooling.max(axis=1, keepdims=True))
    centres = np.where(strongest, distances, np.inf).argmin(axis=1)
    return neurons // pools * places + centres[neurons % pools]


def cropped_fields(agent: Agent, layer: str, neurons: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the fields of `neurons` as `project_fields` does, each cut to its `view_boxes`."""
    cells = central_cells(agent.network.find(layer), neurons)
    if not isinstance(agent.senses[first_sense(agent, layer)], ImageSense):
        return project_fields(agent, layer, cells)
    corners, size = view_boxes(agent, layer, of_cells=True)
    return crop_fields(project_fields(agent, layer, cells), corners[cells], size)


def crop_fields(
    batches: Iterable[np.ndarray], corners: np.ndarray, size: tuple[int, int]
) -> Iterator[np.ndarray]:
    """Cut batches from `project_fields` to boxes of one `size`, given each top left corner."""
    for fields in batches:
        views = np.lib.stride_tricks.sliding_window_view(fields, size, (4, 5))  # type: ignore[call-overload]
        yield views[np.arange(len(fields)), :, :, :, *corners[: len(fields)].T]
        corners = corners[len(fields) :]


def view_boxes(
    agent: Agent, layer: str, of_cells: bool = False
) -> tuple[np.ndarray, tuple[int, int]]:
    """Return a box around the pixels that reach each neuron: its corner, and one size for all.

    The corners are (neurons, 2), the row and column of the top left pixel, and the size is (height,
    width). With `of_cells`, the boxes are those of the layer's cells, before its own pooling.
    """
    path, field = pathway(agent, layer), image_sense(agent, layer).field
    # Bounds are (top, left, -bottom, -right), so that one minimum gives a union of boxes.
    pixels = np.argwhere(field)
    bounds = np.tile(np.hstack([pixels, -pixels]), (path[0].source.shape[0], 1))
    for wiring in path:
        if wiring.layer.windowed:
            taps, window_of = wiring.windows
            bounds = bounds[taps].min(axis=1)[window_of]
        else:
            bounds = np.broadcast_to(bounds.min(axis=0), (wiring.layer.size, 4))
        if wiring.pooling is not None and not (of_cells and wiring is path[-1]):
            pools = [bounds[np.flatnonzero(pool)].min(axis=0) for pool in wiring.pooling]
            bounds = np.tile(pools, (wiring.layer.size, 1))
    low, high = bounds[:, :2], -bounds[:, 2:]
    height, width = (high - low).max(axis=0) + 1
    return np.minimum(low, np.subtract(field.shape, (height, width))), (height, width)


def first_sense(agent: Agent, layer: str) -> str:
    """Return the name of the first image that reaches a layer, or else of its first sense."""
    return agent.senses.locate(pathway(agent, layer)[0].source.name)[0]


def image_sense(agent: Agent, layer: str) -> ImageSense:
    """Return the first image sense that reaches a layer, or raise if the layer sees no image."""
    sense = agent.senses[first_sense(agent, layer)]
    if not isinstance(sense, ImageSense):
        raise ValueError(f"{layer} sees no image: the animal observes {agent.observation_space}")
    return sense


def only_image_sense(agent: Agent, stimuli: str) -> ImageSense:
    """Return the agent's one sense, or raise that `stimuli` need an observation of one image."""
    space, sense = agent.observation_space, next(iter(agent.senses.values()))
    if not (isinstance(space, Box) and isinstance(sense, ImageSense)):
        raise ValueError(f"{stimuli} need an animal that sees one image, not {space}")
    return sense


def pathway(agent: Agent, layer: str) -> list[Wiring]:
    """Return the wiring of each layer from the first one up to `layer`, which is included."""
    wiring = agent.network.find(layer)
    source = wiring.source.name
    return [*pathway(agent, source), wiring] if source in agent.network.wiring else [wiring]


def unit_weights(agent: Agent, wiring: Wiring, cells: np.ndarray) -> csr_array:
    """Return (cells, size of the source): unit weight vectors, zero outside their windows."""
    units = _normalise(gated_weights(agent, wiring)[wiring.row_of[cells]])
    taps, window_of = wiring.windows
    starts = np.arange(len(cells) + 1) * taps.shape[1]
    shape = len(cells), wiring.source.size
    return csr_array((units.ravel(), taps[window_of[cells]].ravel(), starts), shape)


def gated_weights(agent: Agent, wiring: Wiring) -> np.ndarray:
    """Return a layer's bottom-up weights, less whatever its rule's gate cuts from the drive."""
    (weights, variables), rule = agent.synapses(wiring.layer.name), wiring.layer.rule
    return weights * variables[[*rule.synapse_state].index(rule.gate)] if rule.gate else weights


def _back_projection(agent: Agent, wiring: Wiring) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from weights on a layer's neurons, (n, neurons), to ones on its source."""
    if wiring.layer.columns is None:
        weights = unit_weights(agent, wiring, np.arange(wiring.cells))
        return lambda codes: codes @ weights
    # One matrix of all cells would repeat shared weights at every place, and may not fit.
    features, taps = wiring.layer.size, wiring.windows[0]
    units = _normalise(gated_weights(agent, wiring))
    columns = units.reshape(features, -1, wiring.fan_in).swapaxes(0, 1)
    overlaps = np.ones(taps.size, np.float32), taps.ravel(), np.arange(taps.size + 1)
    overlay = csr_array(overlaps, (taps.size, wiring.source.size))

    def step(codes: np.ndarray) -> np.ndarray:
        if wiring.layer.whiten:
            codes = _undo_whitening(codes, agent.sheets[wiring.layer.name].components)
        cells = codes.reshape(len(codes), features, -1)
        if wiring.pooling is not None:
            cells = cells @ wiring.pooling.astype(np.float32)
        windows = np.ascontiguousarray(cells.transpose(2, 0, 1)) @ columns
        return windows.swapaxes(0, 1).reshape(len(codes), -1) @ overlay

    return step


def _undo_whitening(codes: np.ndarray, learned: np.ndarray) -> np.ndarray:
    """Return (n, pools): the firing which whitening would turn into each of the (n, pools) weights.

    `learned` is `Sheet.components`. Each row keeps its length, and stays zero outside its window.
    """
    mean, components = learned[0], learned[1:]
    variances = np.linalg.norm(components, axis=1)
    if not variances.all():  # nothing has been whitened yet
        return codes
    gains = np.maximum(np.sqrt(variances.min() / variances), LEAST_GAIN)
    deviation, seen = _normalise(codes), codes != 0
    for axis, gain in zip(_normalise(components)[::-1], gains[::-1], strict=True):
        deviation = deviation + np.outer(deviation @ axis, (1 / gain - 1) * axis)
    # Weights hold only a direction. They get the length that whitened firing has along its
    # components, each of which is left with the least variance.
    length = np.sqrt(len(variances) * variances.min() * seen.mean(axis=1, dtype=np.float32))
    firing = (mean + length[:, None] * deviation) * seen
    return _normalise(firing) * np.linalg.norm(codes, axis=1, keepdims=True)


def _normalise(weights: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(weights, axis=1, keepdims=True)
    return weights / np.where(lengths > 0, lengths, 1)
