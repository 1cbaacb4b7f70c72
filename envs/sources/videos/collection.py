"""A source that is read as videos: their frames in time order, their classes and their splits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np

from ....basics.progress import ProgressBar
from ....basics.wording import counted
from ..dataset import Dataset, first_linked
from ..folder import SourceFiles, only
from ..formats.image_files import images_among
from ..formats.video import SUFFIXES
from ..layouts.selection import refuse_masks
from ..loading import NAMES, existing_path
from ..options import ReadOptions
from ..splits import split_named
from ..summary import SourceSummary, listed
from .cached_video import CachedVideo, Scaling
from .files import survey
from .numbering import Numbering, sequences

_KINDS = "a video file, an animation, a TIFF or .npy stack, or a folder of numbered frames"


@dataclass(frozen=True, eq=False)
class Videos(Dataset):
    """The videos of a source. `stored` has each one's frames."""

    stored: Sequence[CachedVideo] = ()

    def fingerprint_of(self, split: str) -> str:
        """Return a hash of the frames, classes and splits, wherever their files lie."""
        frames = [(video.shape, video.digest) for video in self.stored]
        return sha256(repr((frames, super().fingerprint_of(split))).encode()).hexdigest()

    @cached_property
    def summary(self) -> SourceSummary:
        """The summary of the source, counted in frames."""
        counts, summary = np.array([video.count for video in self.stored]), super().summary
        sizes = {own: int(counts[self.splits == own.encode()].sum()) for own in summary.splits}
        return summary.model_copy(update={"pictures": int(counts.sum()), "splits": sizes})

    def _notes_on_objects(self) -> list[str]:
        if self.labels is None or self.has_own("test"):
            return []
        notes = ["miln's splits keep each video on one side"]
        distinct = np.bincount(np.unique([self.labels, self.originals], axis=1)[0])
        if single := [name for name, n in zip(self.class_names, distinct, strict=True) if n == 1]:
            notes.append(f"no video to spare for a test in {listed(single)}")
        return notes


def load_videos(
    source: str | Path | None, scaling: Scaling, options: ReadOptions, numbering: Numbering | None
) -> Videos:
    """Read a video or a folder of them, decoding whatever the disk cache lacks.

    Under `Scaling.longer`, all videos take the shape of the first.
    """
    if not isinstance(source, str | Path) or source in ("", *NAMES):
        raise ValueError(f"source must be the path of {_KINDS}, not {source!r}")
    path = existing_path(source)
    listing = SourceFiles(path, options.files)
    has_axes = any(file.suffix.lower() in (".npy", ".tif", ".tiff") for file in listing.every)
    options.allow_only(path, "white", *["layout", "files"] * path.is_dir(), *["axes"] * has_axes)
    chosen, images = listing.chosen, set(images_among(listing.chosen))
    files = [p for p in chosen if p in images or p.suffix.lower() in (*SUFFIXES, ".npy")]
    stills, decoding, notes = survey(path, files, options)
    # Stills beside a video file are its posters, or photographs.
    filmed = {file.parent for file in files if file.suffix.lower() in SUFFIXES}
    runs = sequences([p for p in files if p in stills and p.parent not in filmed], numbering)
    numbered = {run[0]: run for run in runs if len(run) > 1}
    firsts = [file for file in files if file in numbered or file not in stills]
    videos = [numbered.get(first, [first]) for first in firsts]
    if not videos:
        held = only(chosen) if path.is_dir() else ""
        raise ValueError(f"{path} holds no video{held}. A video is {_KINDS}")

    if options.files is None:
        refuse_masks([file for video in videos for file in video])
    places = firsts if options.layout else _places(listing.folder, videos)
    unread = Videos.of(path, **listing.described(videos, places, options.layout))

    def report(share: float) -> None:
        bar.reached((len(stored) + share) / len(videos))

    stored = []
    with ProgressBar(f"Reading {path.name}") as bar:
        for video in videos:
            stored.append(CachedVideo(video, scaling, decoding, report))
            if scaling.longer:
                scaling = replace(scaling, longer=None, shape=stored[0].shape[:2])
    ids, originals = np.array([video.ids[0] for video in stored]), _originals(stored)
    found = replace(unread, stored=stored, ids=ids, originals=originals, whites=decoding.whites)
    notes = [*_notes(found), *notes, *found.notes]
    if len({first.parent for first in numbered}) > 1 and not (options.layout or found.class_names):
        notes.append("each folder of frames is a video; if it is also a class, set layout")
    return replace(found, notes=tuple(notes))


def _places(folder: Path, videos: list[list[Path]]) -> list[Path]:
    """Return the path that gives each video its class: its first file, or its folder of frames.

    Folders are used only if each holds just one video. One that is named as a split remains one.
    """
    held = Counter(video[0].parent for video in videos)
    own = {video[0].parent for video in videos if len(video) > 1} - {folder}
    if any(held[each] > 1 for each in own):
        own.clear()
    return [
        p.parent if p.parent in own and not split_named(p.parent.name) else p for p, *_ in videos
    ]


def _notes(videos: Videos) -> list[str]:
    """Return notes on the videos' lengths, rates and copies."""
    stored, originals = videos.stored, videos.originals
    counts = sorted({video.count for video in stored})
    least = f"{counts[0]:,} to " if len(counts) > 1 else ""
    first = f"{counted(len(stored), 'video')} of {least}{counted(counts[-1], 'frame')}"
    if rates := sorted({round(video.rate, 1) for video in stored} - {0}):
        first += f", at {listed([f'{rate:g}' for rate in rates])} frames a second"
    notes = [first, *dict.fromkeys(note for video in stored for note in video.notes)]
    if copies := len(stored) - len(set(originals.tolist())):
        notes.append(f"{counted(copies, 'video')} mostly repeating another, and split with it")
    return notes


def _originals(stored: list[CachedVideo]) -> np.ndarray:
    """Return, for each video, the index of the first among its copies and excerpts.

    Videos count as copies if they share most of the frames of either, and not merely a title.
    """
    pictures = [np.unique(video.ids) for video in stored]
    sizes = np.array([len(ids) for ids in pictures])
    videos = np.repeat(np.arange(len(stored)), sizes)
    _, first, which = np.unique(np.concatenate(pictures), return_index=True, return_inverse=True)
    pairs, shared = np.unique([videos, videos[first[which]]], axis=1, return_counts=True)
    return first_linked(pairs[:, 2 * shared > sizes[pairs].min(axis=0)], len(stored))
