"""Cutting recordings into frames, each of which counts the OFF and ON events at every pixel."""

from bisect import bisect_left
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from ..basics.frames.axes import HEIGHT, POLARITY, WIDTH
from ..basics.kernel import kernel
from .sources.events.collection import Recordings
from .sources.events.formats import MAX_SIDE
from .sources.events.packing import EVENT_BYTES, TIME_SHIFT, X_SHIFT, Y_SHIFT

_AT_ONCE = 1 << 16


class EventFrames:
    """The frames of a source's recordings. Only the events of those asked for come into memory.

    A recording is cut into so many `frames`, or else into frames of so many `events` or `us`.
    Square blocks of the sensor's pixels are pooled, so that no side is longer than `side`.

    Attributes
    ----------
    lengths : (recordings,), the frames of each. Its last may be shorter than the others.
    shape, axes : those of one frame, (polarity, height, width)
    """

    def __init__(
        self, recordings: Recordings, side: int, frames: int, events: int, us: int
    ) -> None:
        self._source, self._cut = recordings, (frames, events, us)
        counts, durations = np.array([(r.events, r.duration) for r in recordings.packed]).T
        self._firsts = (counts.cumsum() - counts).tolist()
        if frames:
            self.lengths = np.full(len(counts), frames)
        else:
            self.lengths = -(-counts // events) if events else durations // us + 1
        step = -(-max(recordings.size) // side)
        width, height = (-(-each // step) for each in recordings.size)
        self.shape, self.axes = (2, height, width), (POLARITY, HEIGHT, WIDTH)
        self._pooled = np.arange(MAX_SIDE, dtype=np.uint32) // step

    def frames(self, recordings: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return (n, *shape) float32: for each of n recordings, the frame of that number."""
        frames = np.zeros((len(steps), *self.shape), np.float32)
        # A run is consecutive frames of one recording, forwards or backwards.
        changes = np.diff(steps)
        goes_on = (np.diff(recordings) == 0) & (np.abs(changes) == 1)
        goes_on[1:] &= (changes[1:] == changes[:-1]) | ~goes_on[:-1]
        edges = [0, *(1 + np.flatnonzero(~goes_on)).tolist(), len(steps)] if len(steps) else []
        with self._source.open_bytes() as file:
            for begin, end in pairwise(edges):
                rows = np.arange(begin, end)[:: 1 if steps[begin] <= steps[end - 1] else -1].copy()
                self._count(file, int(recordings[begin]), int(steps[rows[0]]), rows, frames)
        return frames

    def _count(
        self, file: BinaryIO, number: int, step: int, rows: np.ndarray, frames: np.ndarray
    ) -> None:
        """Fill these `rows` of the frames from one recording, from its frame `step` on."""
        parts, per_frame, us = self._cut
        recording, first = self._source.packed[number], self._firsts[number]
        bounds = np.arange(step, step + len(rows) + 1)
        events = range(first, first + recording.events)

        def read(begin: int, count: int) -> np.ndarray:
            file.seek(begin * EVENT_BYTES)
            return np.frombuffer(file.read(count * EVENT_BYTES), np.int64)

        def find(bound: int) -> int:
            return first + bisect_left(events, bound, key=lambda index: read(index, 1)[0])

        if per_frame:
            bounds = first + np.minimum(bounds * per_frame, recording.events)
            begin, end = bounds[[0, -1]].tolist()
        else:
            span = recording.duration + 1
            times = -(-bounds * span // parts) if parts else np.minimum(bounds * us, span)
            bounds = recording.start + times << TIME_SHIFT
            begin = find(bounds[0]) if step else first
            end = find(bounds[-1]) if times[-1] < span else events.stop
        for at in range(begin, end, _AT_ONCE):
            some = read(at, min(_AT_ONCE, end - at))
            ends = (bounds - at).clip(0, len(some)) if per_frame else some.searchsorted(bounds)
            _add_events(some, ends[1:], rows, self._pooled, frames)


@kernel
def _add_events(
    events: np.ndarray, ends: np.ndarray, rows: np.ndarray, pooled: np.ndarray, frames: np.ndarray
) -> None:
    """Count the packed events up to each of the `ends` in that one of the `rows` of the frames."""
    begin = 0
    for k in range(len(ends)):
        row = np.uint64(rows[k])
        for i in range(np.uint64(begin), np.uint64(ends[k])):
            event = events[i]
            y = pooled[np.uint64(event >> Y_SHIFT & MAX_SIDE - 1)]
            x = pooled[np.uint64(event >> X_SHIFT & MAX_SIDE - 1)]
            frames[row, np.uint64(event & 1), y, x] += 1
        begin = ends[k]
