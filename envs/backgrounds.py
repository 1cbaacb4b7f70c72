"""Patches of photographs, and the laying of items on them."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..basics.plugins import check_arguments
from .scenes import load_photographs, pack_photographs
from .sources import Dataset, ReadOptions

_PLAIN = 0.1
"""A pixel within this contrast of the items' own background counts as a part of it."""


class Backgrounds:
    """The pictures of one split of a source, from which frames are cut.

    Parameters
    ----------
    source, split, options
        As `background`, `background_split` and `background_options` in `Images`.
    shape, colour
        A frame's height and width, and whether it is RGB.

    Attributes
    ----------
    ids
        The id of each picture that is shown.
    summary, fingerprint
        Of the source, and of that split of it.
    """

    def __init__(
        self,
        source: str | Path,
        split: str,
        options: Mapping[str, Any],
        shape: tuple[int, int],
        colour: bool,
    ) -> None:
        check_arguments(ReadOptions, options)
        dataset = load_photographs(source, ReadOptions(**options), max(shape), colour)
        self.summary, self.split, self._shape = dataset.summary, split, shape
        dataset = _with_classes(dataset)
        self._pictures, members = pack_photographs(dataset, split, max(shape))
        self.ids = dataset.ids[members]
        self.fingerprint = f"{split} {dataset.fingerprint_of(split)}"
        self._shown = np.arange(len(self.ids))

    def patches(self, draws: np.ndarray) -> np.ndarray:
        """Return frames, each of the picture, row and column that its (3, n) `draws` choose."""
        which = self._shown[(draws[0] * len(self._shown)).astype(np.int64)]
        shape = np.array(self._shape)[:, None]
        room = self._pictures.layout[which, 1:].T - shape + 1
        row, column = np.floor(draws[1:] * room) + (shape - 1) / 2
        return self._pictures.sample(self._shape, which, (row, column), (0, 1), (1, 0))

    def without(self, ids: ArrayLike) -> Self:
        """Return a copy that leaves out the pictures with these ids."""
        kept, other = ~np.isin(self.ids, np.asarray(ids, np.uint64)), copy(self)
        if not kept.any():
            raise ValueError(f"no background of {self.summary.name} is left to show")
        other.ids, other._shown = self.ids[kept], self._shown[kept]
        return other


def lay_over(behind: np.ndarray, items: np.ndarray, plain: np.ndarray, opaque: float) -> np.ndarray:
    """Return the frames `items` laid over the frames `behind`, all in [0, 1].

    A pixel hides what is behind it in proportion to its contrast with `plain`, the one or three
    levels of the items' own background, and wholly from the contrast `opaque` on.
    """
    contrast = np.abs(items - plain)
    if len(plain) == 3:
        contrast = contrast.max(axis=-1, keepdims=True)
    opacity = np.minimum(contrast / np.float32(opaque), 1)
    return np.minimum(opacity * items + (1 - opacity) * behind, 1)


def borders(dataset: Dataset) -> np.ndarray:
    """Return the pixels at the edges of up to 500 of a dataset's pictures, (n,) or (n, 3)."""
    sample = dataset.pictures[:: len(dataset.pictures) // 500 + 1]
    return np.concatenate([edge for p in sample for edge in (p[0], p[-1], p[:, 0], p[:, -1])])


def check_plain(dataset: Dataset, plain: np.ndarray) -> None:
    """Refuse items whose borders are not mostly of the levels `plain`."""
    contrast = np.abs(borders(dataset) / 255 - plain).reshape(-1, len(plain)).max(axis=1)
    share = np.mean(contrast <= _PLAIN)
    if share < 0.6:
        raise ValueError(
            f"the items of {dataset.name} cannot be cut out, as they are not on one plain "
            f"background: only {share:.0%} of the pixels at their borders are alike"
        )


@lru_cache(maxsize=4)
def _with_classes(dataset: Dataset) -> Dataset:
    """Make a dataset without labels one class, so that it gives up a fifth of itself for tests."""
    one = np.zeros(len(dataset.ids), np.int64)
    return replace(dataset, labels=one, class_names=("",)) if dataset.labels is None else dataset
