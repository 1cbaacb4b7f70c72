"""Finding a feature at a place in a layer's arrays. A flat sheet has only the place 0."""

import numpy as np

from .compiler import inlined, kernel
from .vectors import copy
from .workspace import Workspace


@kernel
def row_of(work: Workspace, place: int, f: int) -> np.uint64:
    """Return the row of the state that has the feature's weights, age and variables."""
    layer = work.settings
    return np.uint64(f * layer.sets + (0 if layer.shared else place))


@kernel
def cell_of(work: Workspace, place: int, f: int) -> np.uint64:
    """Return the feature's index among the layer's cells."""
    return np.uint64(f * work.settings.places + place)


@kernel
def term_of(work: Workspace, place: int, f: int) -> np.uint64:
    """Return the feature's index in `Workspace.terms`."""
    places = work.settings.term_places
    return np.uint64(f * places + (place if places > 1 else 0))


@kernel
def window_of(work: Workspace, place: int, f: int) -> np.uint64:
    """Return the window through which the feature sees the layer's input."""
    return np.uint64(work.window_of[f]) if work.settings.windowed else np.uint64(place)


@inlined
def input_of(work: Workspace, f: int) -> np.ndarray:
    """Return the feature's y, at the place in hand."""
    return work.windows[np.int64(work.window_of[f]) * work.settings.windowed]


@kernel
def has_input(work: Workspace, place: int, f: int) -> bool:
    """Return whether the feature's own input, or a projection that excites it, is not blank."""
    if work.window_lengths[window_of(work, place, f)] > 0:
        return True
    return work.settings.excitable and work.excited[term_of(work, place, f)] > 0


@kernel
def place_has_input(work: Workspace, place: int) -> bool:
    """Return whether any feature at the place `has_input`."""
    layer = work.settings
    for f in range(layer.features if layer.windowed or layer.excitable else 1):
        if has_input(work, place, f):
            return True
    return False


@inlined
def at_place(values: np.ndarray, place: int, scratch: np.ndarray) -> np.ndarray:
    """Return the (features,) values of one place side by side, copied to `scratch` if need be.

    `values` has one for each cell, or one for each feature if all places have the same.
    """
    if len(values) != len(scratch):
        gather(values, place, scratch)
    return values if len(values) == len(scratch) else scratch


@kernel
def gather(values: np.ndarray, place: int, into: np.ndarray) -> None:
    """Copy one place's (features,) share of the values, which list each feature at every place."""
    places = len(values) // len(into)
    if places == 1:  # the same, but compiled to vector instructions
        return copy(values, into)
    for f in range(len(into)):
        into[f] = values[np.uint64(f * places + place)]
