"""A source once it is read: its pictures, their classes, and its splits."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from os import fsencode
from os.path import basename
from typing import Any, ClassVar, Self, get_args

import numpy as np

from ...basics.validation.spelling import check_known
from ...basics.wording import counted
from ..settings import Split
from .classes import number_classes
from .holdout import NO_OBJECT, hold_out
from .identity import digest, identify, identifying_pixels
from .limits import check_count, check_memory
from .picture import Picture, resize
from .splits import OWN_SPLITS
from .summary import SourceSummary, listed
from .white import WhiteFinder

SPLITS = get_args(Split)
_BLACK = 2
"""A picture with no grey level above this shows nothing."""


@dataclass(frozen=True)
class Reduction:
    """How much of each picture to keep as it is read, so that memory stays bounded.

    Attributes
    ----------
    side
        A longer picture is reduced to this many pixels.
    budget
        If the pictures would have more pixels than this in all, each is cropped to its share.
    least
        No side is cropped to fewer pixels than this.
    colour
        Whether pictures are RGB, (height, width, 3). They are reduced and cropped as in grey.
    """

    side: int
    budget: int | None = None
    least: int = 1
    colour: bool = False

    def apply(self, picture: np.ndarray, index: int, count: int) -> np.ndarray:
        """Reduce the `index`-th of `count` pictures."""
        if (longer := max(picture.shape[:2])) > self.side:
            picture = resize(picture, self.side / longer)
        pixels = picture.shape[0] * picture.shape[1]
        if self.budget is None or pixels * count <= self.budget:
            return picture
        # Cropping keeps the scale of the scenes, which further reduction would change.
        kept = np.sqrt(self.budget / count / pixels)
        shape = np.array(picture.shape[:2])
        height, width = np.minimum(shape, np.maximum(shape * kept, self.least)).astype(int)
        top, left = np.random.default_rng(index).integers(shape - (height, width) + 1)
        return picture[top : top + height, left : left + width].copy()


@dataclass(frozen=True, eq=False)
class Dataset:
    """The pictures of a source, with their classes and splits.

    Attributes
    ----------
    name
        What messages call the source.
    pictures
        Uint8: one stack (n, height, width) if all have one shape, or else a list. Pictures in
        colour have a last axis of 3. A video or a recording has one empty picture, so that no
        split divides it.
    originals
        For each picture, the index of the first that was identical to it before any reduction.
    ids
        A uint64 hash of each picture's content.
    labels
        Each picture's index in `class_names`, or None if the source has no classes.
    splits
        Each picture's split in the source itself, as bytes: "train", "test" or "validation".
    whites, notes, passed_over
        As in `SourceSummary`.
    ambiguity
        Why the pictures' classes are in doubt, if they are. A world that teaches them raises this.
    files
        The name of each file or array that was read, in order, with its number of pictures.
    objects
        For each picture, the number of its object or video, or `NO_OBJECT`. An object stays on one
        side of a split that miln makes. None if this kind of source cannot tell its objects.
    namesakes
        For each picture, the index of the first that is the same but for its file's format.
    """

    item_name: ClassVar[str] = "picture"
    name: str
    pictures: np.ndarray | list[np.ndarray]
    originals: np.ndarray
    ids: np.ndarray
    labels: np.ndarray | None
    class_names: tuple[str, ...]
    splits: np.ndarray
    whites: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    ambiguity: str | None = None
    files: tuple[tuple[str, int], ...] = ()
    objects: np.ndarray | None = None
    namesakes: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        name: object,
        splits: Sequence[str],
        labels: Sequence[str] | None = None,
        objects: Sequence[Hashable] | None = None,
        notes: Sequence[str] = (),
        **attributes: Any,
    ) -> Self:
        """Return the dataset of items that are not read yet, and so have empty pictures and no ids.

        Parameters
        ----------
        splits, labels : each item's split and class. In a source without a test split,
            "validation" serves as that.
        objects : a key for each item's object or video, or None for an item that stands alone
        """
        check_count(name, len(splits))
        class_names, numbers, spelling = number_classes(name, labels, splits)
        own = np.array(splits, "S10")
        if b"test" not in own:
            own[own == b"validation"] = b"test"
        if objects is not None:
            keys: dict[Hashable, int] = {None: NO_OBJECT}
            attributes["objects"] = np.array([keys.setdefault(k, len(keys) - 1) for k in objects])
        unread = np.zeros((len(splits), 0, 0), np.uint8), np.empty(0), np.empty(0)
        notes = *notes, *spelling
        return cls(str(name), *unread, numbers, class_names, own, notes=notes, **attributes)

    def names(self) -> list[str]:
        """Return each picture's name: its file's, with its index if the file holds several."""
        # The bytes of a name that is not UTF-8 are spelt out, since no table could hold them.
        files = [(fsencode(file).decode(errors="backslashreplace"), n) for file, n in self.files]
        return [file if n == 1 else f"{file}[{index}]" for file, n in files for index in range(n)]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the pictures, classes and splits, wherever their files lie."""
        hashed = sha256(repr(self.class_names).encode())
        for array in (*self.pictures, self.originals, self.labels, self.splits):
            if array is not None:
                hashed.update(repr(array.shape).encode() + array.tobytes())
        return hashed.hexdigest()

    def fingerprint_of(self, split: str) -> str:
        """Return the `fingerprint`, changed if objects or namesakes alter what is in `split`."""
        members, plain = self._mask(split), replace(self, objects=None, namesakes=None)
        if self.objects is None or (members == plain._mask(split)).all():
            return self.fingerprint
        return sha256(self.fingerprint.encode() + members.tobytes()).hexdigest()

    @cached_property
    def summary(self) -> SourceSummary:
        """The summary of what was read, for the user to check."""
        sizes = {split: int((self.splits == split.encode()).sum()) for split in OWN_SPLITS}
        own = {split: size for split, size in sizes.items() if size and sizes["test"]}
        return SourceSummary(
            name=self.name,
            pictures=len(self.pictures),
            item_name=self.item_name,
            splits=own,
            classes=self.class_names,
            whites=self.whites,
            passed_over=self.passed_over,
            notes=(*self.notes, *self._notes_on_objects()),
        )

    def members(self, split: str) -> np.ndarray:
        """Return the indices of a split's pictures. None in "train" has a copy in "test"."""
        chosen = self._mask(split)
        if not chosen.any():
            few = "no class has enough distinct pictures, and miln never divides a video"
            cause = "it has no labels" if self.labels is None else few
            remedy = 'try split = "all", or folders called train and test'
            if self.labels is None and self.objects is not None and len(self.files) > 1:
                remedy += ''', or take classes from the files' names, as in layout = "{class}_#"'''
            raise ValueError(f"{self.name} has no {split} split: {cause}; {remedy}")
        return np.flatnonzero(chosen)

    def has_own(self, split: str) -> bool:
        """Return whether the source itself sets pictures aside as "test" or as "validation"."""
        return bool((self.splits == split.encode()).any())

    def _mask(self, split: str) -> np.ndarray:
        chosen = np.ones(len(self.pictures), bool)
        if check_known("split", split, SPLITS) != "all":
            test, rest = self._divide(chosen, "test")
            chosen = test if split == "test" else rest
        if split in ("fit", "validation"):
            validation, rest = self._divide(chosen, "validation")
            chosen = validation if split == "validation" else rest
        return chosen

    def _divide(self, among: np.ndarray, split: str) -> tuple[np.ndarray, np.ndarray]:
        """Divide the mask `among` into the pictures in `split`, and those with no copy there."""
        if self.has_own(split) or self.labels is None:
            held = among & (self.splits == split.encode())
        else:
            held = hold_out(self.labels, self._copies, self.objects, among, split)
        return held, among & ~np.isin(self._copies, self._copies[held])

    @cached_property
    def _copies(self) -> np.ndarray:
        """For each picture, the index of the first among its identical copies and namesakes."""
        if self.namesakes is None:
            return self.originals
        each = np.tile(np.arange(len(self.originals)), 2)
        links = np.stack([each, np.concatenate([self.originals, self.namesakes])])
        return first_linked(links, len(self.originals))

    def _notes_on_objects(self) -> list[str]:
        """Return notes on whether miln's own splits keep the views of an object together."""
        if self.objects is None or self.labels is None or self.has_own("validation"):
            return []
        known = (self.objects != NO_OBJECT) & (self.splits == b"train")
        classes, _ = np.unique([self.labels[known], self.objects[known]], axis=1)
        objects = np.bincount(classes, minlength=len(self.class_names))
        risk = "so views of one object or frames of one video can fall on both sides"
        if objects.max() < 2:
            by_picture = f"any split that miln makes goes picture by picture, {risk}"
            return [] if self.has_own("test") else [by_picture]
        least, most = max(objects.min(), 1), objects.max()
        span = f"{least:,} to {most:,}" if least < most else f"{most:,}"
        notes = [f"miln's splits keep each object or video on one side ({span} in a class)"]
        reported = set()
        for split, rest in ("test", "train"), ("validation", "fit"):
            if not self.has_own(split):
                held, kept = self._mask(split), self._mask(rest)
                divided = held & known & np.isin(self.objects, self.objects[kept])
                labels = {*self.labels[divided], *self.labels[held & (objects[self.labels] == 0)]}
                if names := [self.class_names[label] for label in sorted(labels - reported)]:
                    notes.append(
                        f"but its {split} split goes picture by picture in {listed(names)}, "
                        f"for want of objects, {risk}"
                    )
                reported |= labels
        return notes


def with_pictures(
    unread: Dataset,
    pictures: Iterable[Picture],
    reduction: Reduction,
    finder: WhiteFinder | None = None,
) -> Dataset:
    """Give a dataset its pictures, holding only one at full size at a time.

    The `finder` has seen their pixels. Without one, they must be bytes. Unless the dataset lists
    its `files`, all are from one, the source itself.
    """
    whites, signed = (finder.whites(), finder.signed()) if finder else ({"uint8": 255}, ())
    name, count, notes = unread.name, len(unread.splits), [*unread.notes]
    kept, ids, originals, first_seen = [], [], [], {}
    blackened = colourless = 0
    for index, picture in enumerate(pictures):
        white = whites[picture.pixel_type]
        if white == 255 and picture.is_grey_bytes and _is_lit(grey := picture.grey(white)):
            # The two hashes below would agree, as for most pictures of a large data set.
            own_id = content = digest(grey)
        else:
            own_id, picture = identify(picture, white, picture.pixel_type in signed)
            grey = picture.grey(white)
            content = digest(identifying_pixels(picture, grey, white))
            blackened += grey.max() <= _BLACK and picture.colours.max() > picture.colours.min()
        ids.append(own_id)
        originals.append(first_seen.setdefault(content, index))
        shown = picture.rgb(white) if reduction.colour else grey
        colourless += reduction.colour and not picture.has_colour
        kept.append(reduction.apply(shown, index, count))
        if index == 0:
            check_memory(name, count * (2 * kept[0].size + 400))
    check_count(name, len(kept))
    if blackened:
        notes.append(f"this white leaves {counted(int(blackened), 'picture')} all but black")
    if colourless:
        notes.append(f"no colour in {counted(colourless, 'picture')}")
    return replace(
        unread,
        pictures=np.array(kept) if len({picture.shape for picture in kept}) == 1 else kept,
        originals=np.array(originals, np.int64),
        ids=np.array(ids, np.uint64),
        splits=unread.splits[: len(kept)],  # A video may show fewer frames than it holds.
        whites=whites,
        notes=tuple(notes),
        files=unread.files or ((basename(name), len(kept)),),
    )


def first_linked(links: np.ndarray, count: int) -> np.ndarray:
    """Return, for each of `count` things, the first to which any chain of (2, n) `links` leads."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(count, count))
    _, groups = connected_components(graph, directed=False)
    return np.unique(groups, return_index=True)[1][groups]


def _is_lit(grey: np.ndarray) -> bool:
    return grey.item(grey.argmax()) > _BLACK  # On a small picture, `max` takes far longer.
