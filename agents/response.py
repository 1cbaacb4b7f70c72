"""What an animal does with frames that it does not learn from."""

from typing import Any, NamedTuple

import numpy as np

from .display import prints_briefly

ByLayer = dict[str, np.ndarray]


@prints_briefly
class Response(NamedTuple):
    """What each layer did in a sequence of frames, and what the agent answered."""

    drive: ByLayer
    """(frames, neurons) for each layer: the response before lateral inhibition."""
    firing: ByLayer
    """(frames, neurons) for each layer: the response after it."""
    actions: Any
    """One for each frame: an array for a Discrete space, or else a list."""
