"""What Images, Video and Events share: the items that they show, and the classes they teach."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..basics.validation.spelling import check_known
from .passive import PassiveWorld
from .random_tables import permutation
from .settings import ClassNames, Split
from .sources import NAMES, Dataset
from .sources.classes import class_name
from .sources.summary import listed


class ItemWorld(PassiveWorld):
    """A world that shows some of a source's items, its members, once in each pass.

    A subclass's constructor calls `_select`, `_identify` and `_set_members`.
    """

    def without(self, ids: ArrayLike) -> Self:
        """Return a copy of this world that leaves out these `picture_ids`.

        In a video, each gap is a cut.
        """
        kept = ~np.isin(self._ids, np.asarray(ids, np.uint64))
        if not kept.any():
            raise ValueError(f"no {self.item_name} of {self.sources[0].name} is left to show")
        other, labels = copy(self), None if self._labels is None else self._labels[kept]
        other._set_members(self._members[kept], labels, self._ids[kept])
        other._buffered_clip = other._scan = None
        return other

    def _select(
        self,
        dataset: Dataset,
        members: np.ndarray,
        names: ClassNames | None,
        classes: ClassNames | None,
        shuffle_labels: bool,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Apply the settings `names`, `classes` and `shuffle_labels` to the `members` of a dataset.

        Set `class_names`. Return the members that are left, and their labels as indices of those.
        """
        if dataset.labels is None:
            if classes is not None:
                raise ValueError(
                    "classes needs a source with labels, such as a folder for each class"
                )
            self.class_names = []
            return members, None
        ordered = list(dataset.class_names if names is None else map(class_name, names))
        numbers = {name: number for number, name in enumerate(ordered)}
        if twice := [name for name, count in Counter(ordered).items() if count > 1]:
            raise ValueError(f"names lists a class twice: {listed(twice)}")
        if missing := [name for name in dataset.class_names if name not in numbers]:
            raise ValueError(f"names lacks these classes of {dataset.name}: {listed(missing)}")
        renumbered = np.array([numbers[name] for name in dataset.class_names], np.int64)
        labels = renumbered[dataset.labels[members]]

        if classes is not None:
            wanted = [
                check_known("class", class_name(name), numbers, "classes") for name in classes
            ]
            kept = np.isin(labels, [numbers[name] for name in wanted])
            if not kept.any():
                raise ValueError(f"this split has no item of the classes {wanted}")
            members, labels = members[kept], labels[kept]
        if shuffle_labels:
            labels = labels[permutation(0, "labels", 0, len(labels))]
        self.class_names = ordered
        return members, labels

    def _identify(self, dataset: Dataset, split: str, *more: object) -> None:
        """Set `sources`, and hash the split, the classes and any `more` that shapes the film."""
        content = dataset.fingerprint_of(split), self.class_names, *more
        self.sources = [dataset.summary]
        self.fingerprint = sha256(repr(content).encode()).hexdigest()

    def _set_members(self, members: np.ndarray, labels: np.ndarray | None, ids: np.ndarray) -> None:
        """Show the items with these numbers, labels and ids."""
        self._members, self._labels, self._ids = members, labels, ids
        self.items, self.picture_ids = len(members), ids
        self.shown_classes = classes_among(labels, self.class_names)


def usual_split(dataset: Dataset) -> Split:
    """Return the split that a world shows if it is given none."""
    return "train" if dataset.name in NAMES or dataset.has_own("test") else "all"


def classes_among(labels: np.ndarray | None, class_names: Sequence[str]) -> list[str]:
    """Return the name of each class that occurs in `labels`, which are indices of `class_names`."""
    return [] if labels is None else [class_names[int(label)] for label in np.unique(labels)]
