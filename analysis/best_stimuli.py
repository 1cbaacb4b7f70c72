"""The pictures that drive each neuron most. They reveal what a linear receptive field cannot."""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Dict

from ..agents import Agent
from ..agents.display import prints_briefly
from .arrangement import neurons_or_all
from .fields import first_sense, image_sense, view_boxes
from .recording import as_clips, frame_hashes, record_trials

NO_PICTURE = -1

_OUTSIDE_FIELD = 0.5
"""The grey of the pixels that lie outside the retina's field."""


@prints_briefly
class BestStimuli(NamedTuple):
    """Each neuron's best pictures, the best first.

    Attributes
    ----------
    items
        (neurons, count): indices into the frames shown, or -1 if no further frame drives the
        neuron.
    drive
        (neurons, count): the drive that each picture evokes, before lateral inhibition.
    """

    items: np.ndarray
    drive: np.ndarray


def best_stimuli(
    agent: Agent, layer: str, frames: np.ndarray, count: int = 4, neurons: np.ndarray | None = None
) -> BestStimuli:
    """Find the `count` frames that drive each neuron most. Identical frames count once.

    Parameters
    ----------
    frames
        Stills of (n, *frame), or clips of (n, time, *frame). Each is shown as its own episode.
    neurons
        The numbers of the neurons to record. By default, all.
    """
    neurons = neurons_or_all(agent, layer, neurons)
    size, clips = len(neurons), as_clips(agent, frames)
    distinct = np.sort(np.unique(frame_hashes(agent, clips), return_index=True)[1])
    best = rank_stimuli(np.empty((0, size), np.float32), count)
    for batch, response in record_trials(agent, clips[distinct]):
        merged = rank_stimuli(np.vstack([best.drive.T, response.drive[layer][:, neurons]]), count)
        candidates = np.hstack([best.items, np.tile(distinct[batch], (size, 1))])
        items = np.take_along_axis(candidates, merged.items, axis=1)
        best = BestStimuli(np.where(merged.drive > 0, items, NO_PICTURE), merged.drive)
    return best


def rank_stimuli(drive: np.ndarray, count: int) -> BestStimuli:
    """Return each neuron's `count` best pictures, given their drives as (pictures, neurons)."""
    padded = np.pad(drive.T, ((0, 0), (0, count)))
    items = np.argsort(-padded, axis=1, kind="stable")[:, :count]
    drives = np.take_along_axis(padded, items, axis=1)
    return BestStimuli(np.where(drives > 0, items, NO_PICTURE), drives)


def crop_to_views(
    agent: Agent,
    layer: str,
    frames: np.ndarray,
    items: np.ndarray,
    neurons: np.ndarray | None = None,
) -> np.ndarray:
    """Cut each neuron's best pictures down to the part that the neuron can see.

    Eyes stand side by side, and so do channels other than RGB. Behind an on-off retina, which
    ignores brightness and contrast, each crop is stretched from black to white.

    Parameters
    ----------
    frames
        The frames that were given to `best_stimuli`. A clip is shown by its last frame.
    items
        `BestStimuli.items`, with a row for every neuron of the layer.
    neurons
        The rows of `items` to crop. By default, all.

    Returns
    -------
    np.ndarray
        (neurons, count, height, width, 1 or 3), from 0 to 1, and NaN where there is no picture.
    """
    sense, (corners, size) = image_sense(agent, layer), view_boxes(agent, layer)
    layout, images = sense.layout, as_clips(agent, frames)[:, -1]
    name, keyed = first_sense(agent, layer), isinstance(agent.observation_space, Dict)
    if len(items) != len(corners):
        raise ValueError(
            f"items has {len(items)} rows for the {len(corners)} neurons of {layer}: find the best "
            "stimuli of all neurons, and choose among them here"
        )
    if items.max(initial=NO_PICTURE) >= len(images):
        raise ValueError("items names more frames than there are: give those of best_stimuli")
    neurons = np.arange(len(items)) if neurons is None else np.asarray(neurons)
    shape = len(neurons), items.shape[1], layout.eyes, layout.displayed_channels, *size
    crops = np.full(shape, np.nan, np.float32)
    for row, rank in np.argwhere(items[neurons] != NO_PICTURE):
        item, (top, left) = items[neurons[row], rank], corners[neurons[row]]
        box = np.s_[..., top : top + size[0], left : left + size[1]]
        image = np.asarray(images[item][name] if keyed else images[item], np.float32)
        levels = layout.to_display(image[None])[0][box]
        seen = levels[..., sense.field[box]]
        if agent.retina.kind == "on-off" and np.ptp(seen):
            levels = (levels - seen.min()) / np.ptp(seen)
        crops[row, rank] = np.where(sense.field[box], levels, _OUTSIDE_FIELD)
    return layout.side_by_side(crops)
