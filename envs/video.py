"""Videos, played in time order."""

import sys
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from ..basics.validation.arguments import check_needs, takes_settings_of
from ..basics.wording import counted
from .items import ItemWorld, usual_split
from .packed_pictures import PackedPictures
from .passive import Clip, frame_shape
from .pixel_noise import add_eye_noise
from .playlist import PlaybackPositions, Playlist
from .settings import (
    ClassNames,
    Degrees,
    Disparity,
    Distance,
    Eyes,
    Frames,
    Share,
    Side,
    Sigma,
    Split,
)
from .sources import ReadOptions
from .sources.videos.cached_video import Scaling
from .sources.videos.collection import load_videos
from .sources.videos.numbering import Numbering
from .window import Window

_LONGER_SIDE = 64
_WINDOW_SIZE, _WINDOW_DWELL, _WINDOW_SPEED = 24, 16, 1.0
_WINDOWS_ACROSS = 2, 4  # The least and most windows across a video, unless `video_size` is set.
_BYTES_AT_ONCE = 1 << 24


class Video(ItemWorld):
    """Every video of a source from end to end, once in each pass. The teacher names its class.

    An episode starts with each video, at each cut within one and at each jump of the gaze, so that
    an animal takes none for motion. Frames are decoded once, into a cache on disk.

    Parameters
    ----------
    source
        The path of a video file, an animation, a TIFF or .npy stack, a folder of numbered frames,
        or a folder of any of those.
    view
        "whole" shows all of each frame, and "centre" the largest square in its middle. "window"
        shows a part that drifts and jumps as a gaze does.
    size
        The frame's side in pixels. By default it is 24 for a window, and otherwise the video's
        own frames are shown, reduced to 64 pixels if they are longer.
    eyes, colour, classes, names
        As in `Images`.
    noise
        The standard deviation of each eye's own noise, white being 1.
    stride
        Play one frame in every `stride`, which makes motion that much faster.
    scrambled
        A control: the same frames in a random order.
    cuts
        Whether a sudden change of the picture is a cut. Set it to false for a stimulus whose jumps
        the animal is meant to see.
    numbering
        What counts the frames in pictures' names, where that is in doubt: the "last" whole number,
        a "decimal" or a "signed" one, or "all" the whole numbers in turn.
    dwell
        The most frames in an episode: by default 16 for a window, and otherwise a whole shot.
    video_size
        Under a window, the video's shorter side in pixels. By default it is the video's own,
        brought to between two and four times `size`.
    speed
        A window's drift, in pixels a frame; by default 1.
    direction
        Where the drift moves the image to, in degrees: 0 right, 90 up. By default each fixation
        has a random direction.
    disparity
        The standard deviation of the horizontal shift between the eyes' windows, in pixels.
    unmatched
        The share of fixations in which the eyes see unrelated places.
    split
        As in `Images`, but no video is ever divided. By default it is "train" for a source with a
        test split of its own, and else "all".
    shuffle_labels
        A control: deal the labels out at random among the videos.
    **read_options
        How to read the source: see `miln.envs.sources.ReadOptions`.

    Attributes
    ----------
    items, pass_length
        The number of frames in a pass.
    picture_ids
        The ids of the videos' frames, including those that `stride` skips.
    episode_length
        The frames of the longest episode.
    """

    has_cuts = True

    @takes_settings_of(ReadOptions)
    def __init__(
        self,
        *,
        source: str | Path | None = None,
        view: Literal["whole", "centre", "window"] = "whole",
        size: Side | None = None,
        colour: bool = False,
        eyes: Eyes = 1,
        noise: Sigma = 0.0,
        stride: Frames = 1,
        scrambled: bool = False,
        cuts: bool = True,
        numbering: Numbering | None = None,
        dwell: Frames | None = None,
        video_size: Annotated[int, Field(ge=2, le=4096)] | None = None,
        speed: Distance | None = None,
        direction: Degrees | None = None,
        disparity: Disparity = 0.0,
        unmatched: Share = 0.0,
        split: Split | None = None,
        classes: ClassNames | None = None,
        names: ClassNames | None = None,
        shuffle_labels: bool = False,
        render_mode: str | None = None,
        **read_options: Any,
    ) -> None:
        self.colour, self.eyes, self.noise = colour, eyes, noise
        self.stride, self.scrambled = stride, scrambled
        self._window: Window | None = None
        drift = {"video_size": video_size, "speed": speed, "direction": direction is not None}
        mismatch = {"disparity": disparity, "unmatched": unmatched}
        check_needs('view = "window"', view == "window", **drift, **mismatch)
        if view == "window":
            size, dwell = size or _WINDOW_SIZE, dwell or _WINDOW_DWELL
            speed = _WINDOW_SPEED if speed is None else speed
            self._window = Window(size, eyes, dwell, speed, direction, disparity, unmatched)
            least, most = (video_size or windows * size for windows in _WINDOWS_ACROSS)
            self._window.check_fits(most)  # Before the video is decoded, which may take long.
            scaling = Scaling(shorter=(least, most), colour=colour)
        elif size or view == "centre":
            size = size or _LONGER_SIDE
            scaling = Scaling(shape=(size, size), fill=view == "centre", colour=colour)
        else:
            scaling = Scaling(longer=_LONGER_SIDE, colour=colour)
        self.dwell = dwell or 1
        self.episode_length = dwell or sys.maxsize  # It is lowered to the longest shot's.

        videos = load_videos(source, scaling, ReadOptions(**read_options), numbering)
        split = split or usual_split(videos)
        chosen, labels = self._select(videos, videos.members(split), names, classes, shuffle_labels)
        self._videos = [videos.stored[index] for index in chosen]
        self._shapes = np.array([video.shape[:2] for video in self._videos])
        if self._window:
            self._window.check_fits(int(self._shapes.min()))
        found = [video.cuts if cuts else [] for video in self._videos]
        if count := sum(map(len, found)):
            note = f"{counted(count, 'cut')} within videos, which `cuts = false` would play through"
            self._identify(replace(videos, notes=(*videos.notes, note)), split, found)
        else:
            self._identify(videos, split)

        # The members are frames, numbered through all the chosen videos.
        counts = np.array([video.count for video in self._videos])
        self._video_starts = counts.cumsum() - counts
        each = zip(self._video_starts, self._videos, found, strict=True)
        self._cuts = [start + n for start, video, own in each for n in (0, *video.joins, *own)]
        ids = np.concatenate([video.ids for video in self._videos])
        labels = None if labels is None else labels.repeat(counts)
        self._set_members(np.arange(len(ids)), labels, ids)

        height, width = (size, size) if size else self._videos[0].shape[:2]
        super().__init__(
            frame_shape(height, width, eyes, colour),
            self.episode_length,
            actions=len(self.class_names),
            render_mode=render_mode,
        )

    def film(self, seed: int, start: int, count: int) -> Clip:
        times = np.arange(start, start + count)
        if self.scrambled:
            times = self._playlist.scrambled_times(seed, start, count)
        positions = self._playlist.at(seed, times)
        shown = self._shot_starts[positions.shot] + positions.step_in_shot * self.stride
        frames = self._draw(seed, positions, self._members[shown])
        frames = add_eye_noise(frames, self.colour, self.noise, seed, start)
        teacher = None if self._labels is None else self._labels[shown]
        return Clip(frames, teacher, self.episode_marks(seed, start, count))

    def episode_marks(self, seed: int, start: int, count: int) -> np.ndarray:
        # Scrambling leaves the marks where they are, so that the control has as many episodes.
        return self._playlist.at(seed, start + np.arange(count)).step_in_fixation == 0

    def typical_frames(self, count: int) -> list[int]:
        """Return frames spread evenly over a pass."""
        return [(2 * place + 1) * self.items // (2 * count) for place in range(count)]

    def with_gaze_offset(self, right: float, down: float) -> Self | None:
        if self._window is None:
            return None
        other, before = copy(self), self._window.gaze_offset
        other._window = replace(self._window, gaze_offset=(before[0] + right, before[1] + down))
        return other

    def _set_members(self, members: np.ndarray, labels: np.ndarray | None, ids: np.ndarray) -> None:
        super()._set_members(members, labels, ids)
        follows_gap = np.diff(members, prepend=-2) > 1
        self._shot_starts = np.flatnonzero(follows_gap | np.isin(members, self._cuts))
        lengths = -(-np.diff(self._shot_starts, append=len(members)) // self.stride)
        self.episode_length = min(self.episode_length, int(lengths.max()))
        self._playlist = Playlist(lengths, self.episode_length)
        self.items = self.pass_length = self._playlist.total

    def _draw(self, seed: int, positions: PlaybackPositions, members: np.ndarray) -> np.ndarray:
        """Return noiseless observations of these frames."""
        videos = self._video_starts.searchsorted(members, "right") - 1
        numbers = members - self._video_starts[videos]
        one_eye = self.shape[1:] if self.eyes == 2 else self.shape
        frames = np.empty((len(numbers), self.eyes, *one_eye), np.float32)
        window = self._window
        centres = window.centres(seed, positions, self._shapes[videos]) if window else ()
        for indices, stored in self._read(videos, numbers):
            if window is None:
                frames[indices] = np.divide(stored, 255, dtype=np.float32)[:, None]
                continue
            pictures, each = PackedPictures.pack(stored), np.arange(len(stored))
            for eye, centre in enumerate(centres):
                shape, at = (window.size, window.size), (centre[indices, 0], centre[indices, 1])
                frames[indices, eye] = pictures.sample(shape, each, at, (0, 1), (1, 0))
        return frames.reshape(len(numbers), *self.shape)

    def _read(
        self, videos: np.ndarray, numbers: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield indices of `numbers` with their frames, some megabytes of one video at a time."""
        for index in np.unique(videos).tolist():
            video, indices = self._videos[index], np.flatnonzero(videos == index)
            step = max(1, _BYTES_AT_ONCE // prod(video.shape))
            for some in np.split(indices, range(step, len(indices), step)):
                yield some, video.read(numbers[some])
