"""Frames and fields, as arrays that can be shown as pictures."""

import numpy as np


def channels_side_by_side(planes: np.ndarray, rgb: bool = False) -> np.ndarray:
    """Put channels in a row: (..., channels, height, width) to (..., height, channels × width).

    With `rgb`, every three channels make one colour picture, and the result has a last axis of 3.
    """
    if rgb:
        return np.stack(
            [channels_side_by_side(planes[..., colour::3, :, :]) for colour in range(3)], axis=-1
        )
    return np.concatenate(np.moveaxis(planes, -3, 0), axis=-1)


def scale_to_peak(pictures: np.ndarray) -> np.ndarray:
    """Divide each of (n, ...) pictures by its greatest absolute value, unless that is zero."""
    peak = np.abs(pictures).max(axis=tuple(range(1, pictures.ndim)), keepdims=True)
    return pictures / np.where(peak > 0, peak, 1)
