"""Labelled items, shown one to an episode."""

import math
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ..basics.validation.arguments import Pair, check_needs, check_value, takes_settings_of
from ..basics.validation.mistakes import errors_at
from .backgrounds import Backgrounds, borders, check_plain, lay_over
from .items import ItemWorld, usual_split
from .objects import Objects, first_of_each_class, of_other_classes
from .packed_pictures import PackedPictures
from .passive import Clip, frame_shape, repeat_for_eyes
from .places import Places, as_actions
from .random_tables import group_frames, permutation, uniform_per_group
from .settings import MAX_SIZE, ClassNames, Distance, Eyes, Frames, ItemSide, Split, Zoom
from .shuffle import shuffled
from .sources import Dataset, ReadOptions, Reduction, load, resize
from .sources.limits import check_memory

_DEFAULT_SIDE = 64
_OPAQUE, _OVERLAP = 0.25, 0.2
_LEAST_TRIALS, _MOST_TRIALS = 1000, 10_000


class Images(ItemWorld):
    """Every item of a source once in each pass, shuffled. The teacher names the item's class.

    Items can be laid on photographs, and at a grid of places which the teacher then names too.

    Parameters
    ----------
    source
        A name or a path: see `miln.envs.sources.load`.
    split
        "train", "test" or "all"; for tuning, "fit" and "validation" divide "train". By default it
        is "train" for a built-in source or one with a test split of its own, and else "all".
    size
        The frame's side in pixels. By default the frame just holds an item.
    item_size
        An item's longer side at scale 1, in pixels. By default an item keeps its size, unless it
        must be reduced to fit `size`, or to 64 pixels where no `size` is given.
    shift
        An item moves by up to this many pixels each way, across and down.
    scale
        The least and greatest magnification.
    dwell
        Frames for each item. A single frame shows a random pose. Several drift and zoom evenly
        from the centre and scale 1 to a random pose.
    scrambled
        A control: the same frames, in an order in which neighbours show different items.
    eyes
        1 or 2. Two eyes see the same.
    colour
        Show RGB frames, (height, width, 3), and not grey ones.
    classes
        Show only these classes. Each keeps the number that it has among all.
    names
        All the class names of a study, in the order of their numbers.
    shuffle_labels
        A control: deal the labels out at random among the items.
    per_class
        Show only the first so many items of each class in the split.
    background
        A source of pictures. Each showing lays its item on a new patch of one.
    background_split
        Which of those pictures to use. By default the same as `split`, but "train" for "all".
    background_options
        How to read them: a table of `miln.envs.sources.ReadOptions`.
    opaque
        The contrast with the items' own plain background from which a pixel hides all that is
        behind it. Fainter pixels are translucent.
    places
        The rows and columns of a grid. A pass then shows every item at every place, and an action
        is ``{"type": class, "place": row * columns + column}``.
    place_step
        The pixels from one place to the next.
    distractor
        Also show an item of another class, at another place. The teacher ignores it.
    overlap
        The greatest share of their height or width by which the two items' boxes may overlap.
    **read_options
        How to read the source: see `miln.envs.sources.ReadOptions`.

    Attributes
    ----------
    class_names
        The name of each action; empty if the source has no labels.
    items
        The number of items.
    backgrounds
        The pictures behind them, or None. Their ids follow the items' in `picture_ids`.
    """

    needs_classes: ClassVar[bool] = True
    """Whether to refuse a source whose classes are in doubt."""

    backgrounds: Backgrounds | None = None

    @takes_settings_of(ReadOptions)
    def __init__(
        self,
        *,
        source: str | Path = "digits",
        split: Split | None = None,
        size: ItemSide | None = None,
        item_size: ItemSide | None = None,
        shift: Distance = 0.0,
        scale: Pair[Zoom] = (1.0, 1.0),
        dwell: Frames = 1,
        scrambled: bool = False,
        eyes: Eyes = 1,
        colour: bool = False,
        classes: ClassNames | None = None,
        names: ClassNames | None = None,
        shuffle_labels: bool = False,
        per_class: Annotated[int, Field(ge=1)] | None = None,
        background: str | Path | None = None,
        background_split: Split | None = None,
        background_options: dict[str, Any] | None = None,
        opaque: Annotated[float, Field(ge=0.01, le=1)] = _OPAQUE,
        places: Pair[Annotated[int, Field(ge=1, le=64)]] | None = None,
        place_step: ItemSide = 1,
        distractor: bool = False,
        overlap: Annotated[float, Field(ge=0, le=0.9)] = _OVERLAP,
        render_mode: str | None = None,
        **read_options: Any,
    ) -> None:
        if scale[0] > scale[1]:
            raise ValueError(f"scale must give the least magnification first, not {scale!r}")
        if size and item_size and item_size > size:
            raise ValueError(f"item_size must be at most the size, {size}, not {item_size}")
        check_needs("a dwell of 2 or more", dwell > 1, scrambled=scrambled)
        check_needs("a background", background, background_split=background_split)
        check_needs("a background", background, background_options=background_options)
        is_laid_over = background or distractor
        check_needs("a background or a distractor", is_laid_over, opaque=opaque != _OPAQUE)
        check_needs("places", places, place_step=place_step != 1, distractor=distractor)
        check_needs("a distractor", distractor, overlap=overlap != _OVERLAP)
        self.places = Places(*places, place_step) if places else None
        self.distractor, self.opaque = distractor, opaque
        self.shift, self.scale, self.dwell = shift, tuple(scale), dwell
        self.scrambled, self.eyes, self.colour = scrambled, eyes, colour
        reduction = Reduction(item_size or size or _DEFAULT_SIDE, colour=colour)
        dataset = load(source, reduction, ReadOptions(**read_options))
        if dataset.ambiguity and self.needs_classes:
            raise ValueError(dataset.ambiguity)
        self._pictures = pack_items(dataset, item_size)
        self._item_shape = tuple(self._pictures.layout[0, 1:].tolist())
        self._plain = np.divide(self._pictures.background, 255, dtype=np.float32)
        self._gaps = np.multiply(self._item_shape, max(scale[1], 1) * (1 - overlap)) - 1e-9
        self._frame_shape = height, width = self._frame_for(size)

        split = split or usual_split(dataset)
        members = first_of_each_class(dataset, split, per_class)
        members, labels = self._select(dataset, members, names, classes, shuffle_labels)
        if background is None:
            self._identify(dataset, split)
        else:
            behind = background_split or ("train" if split == "all" else split)
            with errors_at("background"):
                self.backgrounds = Backgrounds(
                    background, behind, background_options or {}, self._frame_shape, colour
                )
            self._identify(dataset, split, self.backgrounds.fingerprint)
            self.sources = [*self.sources, self.backgrounds.summary]
        if is_laid_over:
            check_plain(dataset, self._plain)
        self._set_members(members, labels, dataset.ids[members])
        shape = frame_shape(height, width, eyes, colour)
        actions = len(self.class_names)
        super().__init__(shape, dwell, actions=actions, terminates=True, render_mode=render_mode)

    @property
    def showings(self) -> int:
        """The number of episodes in a pass: one for each item at each place."""
        return self.items * (self.places.count if self.places else 1)

    @property
    def pass_length(self) -> int:
        """The number of frames in which every item is shown once, at each of any places."""
        return self.showings * self.dwell

    def trials(self, most: int | None = None) -> int:
        """Return how many episodes a test takes, if it asks for the `most` or else for the usual.

        The usual is one pass, cut at 10,000 episodes or at the number of items if that is more. On
        backgrounds no showing is like another, so a test may take several passes, and usually
        takes enough for 1,000 episodes.
        """
        passes = math.ceil((most or _LEAST_TRIALS) / self.showings) if self.backgrounds else 1
        return min(passes * self.showings, most or max(self.items, _MOST_TRIALS))

    def film(self, seed: int, start: int, count: int) -> Clip:
        showings, steps = group_frames(start, count, self.dwell, self.scrambled)
        target, *others = self.objects(seed, showings)
        draws = uniform_per_group(seed, "pose", showings, 3)
        progress = steps / (self.dwell - 1) if self.dwell > 1 else 1.0
        right, down = self.shift * (2 * draws[:2] - 1) * progress
        least, most = self.scale
        zoom = 1 + (least + (most - least) * draws[2] - 1) * progress

        frames = None
        if self.backgrounds:
            frames = self.backgrounds.patches(uniform_per_group(seed, "background", showings, 3))
        for each in (*others, target):
            if self.places:
                down, right = self._from_centre(self.places, each.places)
            drawn = self._draw(each.items, right, down, zoom)
            frames = drawn if frames is None else lay_over(frames, drawn, self._plain, self.opaque)
        assert frames is not None
        teacher = as_actions(target.types, target.places) if self.places else target.types
        frames = repeat_for_eyes(frames, self.eyes)
        return self.clip(start, frames, teacher if self.has_task else None)

    def objects(self, seed: int, showings: np.ndarray) -> list[Objects]:
        """Return what is in view: the object that the teacher names, and then any distractor.

        Parameters
        ----------
        seed
            Chooses the film.
        showings
            (n,): the numbers of showings in that film, which are its episodes unless `scrambled`.
        """
        types = np.zeros(self.items, np.int64) if self._labels is None else self._labels
        if not self.places:
            passes, items = np.divmod(showings, self.items)
            for number in np.unique(passes).tolist():
                now = passes == number
                items[now] = permutation(seed, "order", number, self.items)[items[now]]
            return [Objects(items, types[items], np.zeros_like(items))]
        items, places = np.divmod(shuffled(seed, showings, self.showings), self.places.count)
        target = Objects(items, types[items], places)
        if not self.distractor:
            return [target]
        which, where = uniform_per_group(seed, "distractor", showings, 2)
        others = of_other_classes(types, target.types, which)
        elsewhere = self.places.away_from(places, self._gaps, where)
        return [target, Objects(others, types[others], elsewhere)]

    def still(
        self,
        indices: Sequence[int] | np.ndarray,
        shift: tuple[float, float] = (0.0, 0.0),
        scale: float = 1.0,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return chosen items, all in one pose, alone and on their own plain background.

        Parameters
        ----------
        indices
            The items' numbers, each below `items`.
        shift
            Pixels right and down from the centre.
        scale
            The magnification.

        Returns
        -------
        frames : numpy.ndarray
            Float32 in [0, 1], (n, *observation shape).
        labels : numpy.ndarray or None
            Each item's index in `class_names`, if the source has labels.
        """
        zoom = check_value("scale", Zoom, scale)
        indices = np.asarray(indices, np.int64)
        frames = repeat_for_eyes(self._draw(indices, *shift, zoom), self.eyes)
        return frames, None if self._labels is None else self._labels[indices]

    def without(self, ids: ArrayLike) -> Self:
        """Return a copy of this world that leaves out the pictures with these `picture_ids`."""
        other = copy(self)
        other.backgrounds = self.backgrounds and self.backgrounds.without(ids)
        return super(Images, other).without(ids)

    def _draw(
        self,
        indices: np.ndarray,
        right: np.ndarray | float,
        down: np.ndarray | float,
        zoom: np.ndarray | float,
    ) -> np.ndarray:
        """Return one eye's frames of these items, each alone on its plain background."""
        which = self._members[indices]
        at_rest = not (np.any(right) or np.any(down) or np.any(zoom != 1))
        if at_rest and self._item_shape == self._frame_shape:
            return self._pictures.as_frames(which)
        # At rest an item lies on whole pixels, even if half a pixel off centre, and is sharp.
        row, column = (
            (item - 1) / 2 + ((frame - item) % 2 / 2 - moved) / zoom
            for item, frame, moved in zip(
                self._item_shape, self._frame_shape, (down, right), strict=True
            )
        )
        steps = (0, 1 / zoom), (1 / zoom, 0)
        return self._pictures.sample(self._frame_shape, which, (row, column), *steps)

    def _from_centre(self, grid: Places, places: np.ndarray) -> np.ndarray:
        """Return (2, n): the whole pixels down and right from an item at rest to these places."""
        room = np.subtract(self._frame_shape, self._item_shape)
        return grid.offsets(places) + ((room - grid.span) // 2 - room // 2)[:, None]

    def _frame_for(self, size: int | None) -> tuple[int, int]:
        """Return the frame's height and width. Refuse places that cannot be shown as asked."""
        if not (grid := self.places):
            return (size, size) if size else self._item_shape
        if self.shift:
            raise ValueError("shift would move an item off its place: give shift or places")
        if grid.count == 1:
            raise ValueError("places must be more than one, or every answer would be right")
        growth = np.ceil(np.multiply(self._item_shape, max(self.scale[1], 1) - 1) / 2)
        height, width = (grid.span + self._item_shape + 2 * growth).astype(int).tolist()
        item = "items of {}×{} pixels".format(*self._item_shape)
        if max(height, width) > (size or MAX_SIZE):
            raise ValueError(
                f"{item} at {grid} need a frame of {height}×{width}, but its side is at most "
                f"{size or MAX_SIZE}: change size, item_size or the places"
            )
        if self.distractor and not grid.clear_of(np.arange(grid.count), self._gaps).any(1).all():
            raise ValueError(
                f"{item} at the middle of {grid} leave no room for a distractor: "
                "lessen item_size, add places, or allow more overlap"
            )
        if self.distractor and self.scrambled:
            raise ValueError("scrambled cannot be combined with a distractor")
        return (size, size) if size else (height, width)

    def _set_members(self, members: np.ndarray, labels: np.ndarray | None, ids: np.ndarray) -> None:
        super()._set_members(members, labels, ids)
        if self.backgrounds:
            self.picture_ids = np.concatenate([ids, self.backgrounds.ids])
        if self.places and labels is None:
            raise ValueError("places needs a source with labels, such as a folder for each class")
        if self.distractor and len(self.shown_classes) < 2:
            raise ValueError("a distractor is of another class, but this world shows only one")


@lru_cache(maxsize=4)
def pack_items(dataset: Dataset, side: int | None) -> PackedPictures:
    """Scale all items to one longer side, and pad them to one shape with their borders' median."""
    pictures = dataset.pictures
    background = np.median(borders(dataset), axis=0).astype(np.uint8)
    if isinstance(pictures, np.ndarray) and side in (None, max(pictures.shape[1:3])):
        return PackedPictures.pack(pictures, background)
    side = side or int(max(max(picture.shape[:2]) for picture in pictures))
    check_memory(dataset.name, 2 * len(pictures) * side**2 * background.size)
    items = [resize(picture, side / max(picture.shape[:2])) for picture in pictures]
    height, width, *colours = np.max([item.shape for item in items], axis=0)
    stack = np.full((len(items), height, width, *colours), background, np.uint8)
    for padded, item in zip(stack, items, strict=True):
        top, left = (height - item.shape[0]) // 2, (width - item.shape[1]) // 2
        padded[top : top + item.shape[0], left : left + item.shape[1]] = item
    return PackedPictures.pack(stack, background)
