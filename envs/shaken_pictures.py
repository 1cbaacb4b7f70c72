"""Pictures that are moved before the eye, so that an event retina sees them."""

import numpy as np

from .images import pack_items
from .sources import Dataset

SIDE = 34
"""The frame's usual side, which is N-MNIST's."""

ITEM_SHARE, EXCURSION = 28 / 34, 1.5 / 34
"""An item's side, and the length of each of its moves, as shares of the frame's side."""


class ShakenPictures:
    """A film of each picture: at rest, and then out and back in each of three directions in turn.

    Its attributes are those of `EventFrames`, but its frames are light. There is one more than
    there are `moves`.
    """

    axes = None

    def __init__(self, pictures: Dataset, moves: int, side: int) -> None:
        if pictures.ambiguity:
            raise ValueError(pictures.ambiguity)
        self._pictures, self.shape = pack_items(pictures, round(ITEM_SHARE * side)), (side, side)
        self.lengths = np.full(len(pictures.ids), moves + 1)

    def frames(self, pictures: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return (n, side, side) float32: for each of n pictures, the frame of that number."""
        moved = steps % 2 * EXCURSION * self.shape[0] * np.exp(2j * np.pi / 3 * (steps // 2 + 0.5))
        row, column = (self._pictures.layout[0, 1:] - 1) / 2
        centre = row + moved.imag, column - moved.real
        return self._pictures.sample(self.shape, pictures, centre, (0, 1), (1, 0))
