"""An event camera's recordings, played one to an episode."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, Strict

from ..basics.validation.arguments import takes_settings_of
from .event_frames import EventFrames
from .items import ItemWorld, usual_split
from .passive import Clip
from .playlist import Playlist
from .settings import ClassNames, Frames, Side, Split
from .shaken_pictures import SIDE, ShakenPictures
from .sources import ReadOptions, Reduction, load
from .sources.events.collection import load_recordings
from .sources.events.formats import MAX_SIDE

_SensorSize = Annotated[
    list[Annotated[int, Field(ge=1, le=MAX_SIDE)]], Strict(False), Field(min_length=2, max_length=3)
]

_LONGER_SIDE, _FRAME_MS, _MOVES = 64, 10.0, 6
_ORDERS = "backwards", "forwards"


class Events(ItemWorld):
    """Every recording of a source once in each pass, shuffled. The teacher names its class.

    A frame counts events, as (polarity, height, width) with OFF before ON. A source of pictures
    has no events: each is moved before the eye, as light, for ``retina.kind = "events"``.

    Parameters
    ----------
    source
        The path of a recording or of a folder of them: N-MNIST's .bin, .aedat4, Prophesee's .raw
        and .dat, or a structured .npy. Or such an array, a list of arrays or of (array, label), a
        Tonic data set, or a dict of those by split. Or pictures, as in `Images`.
    split
        As in `Images`, but no recording is ever divided.
    frames
        Cut each recording into so many frames of equal time. For pictures it counts their moves,
        by default 6.
    frame_ms
        Or cut it into frames of so many milliseconds. By default they last 10.
    frame_events
        Or cut it into frames of so many events.
    size
        The most pixels along a frame's side: square blocks of the sensor's are pooled to fit. By
        default it is 64, and 34 for pictures.
    sensor_size
        The sensor's width and height, for recordings that do not tell them.
    task
        What the teacher names: the ``"class"``, or the ``"order"`` of the frames. For that, a pass
        plays each recording forwards and backwards, so that its summed frames tell nothing.
    classes, names, shuffle_labels
        As in `Images`.
    **read_options
        How to read the source: see `miln.envs.sources.ReadOptions`.

    Attributes
    ----------
    items
        The number of episodes in a pass.
    pass_length, episode_length
        The frames of a pass, and of its longest episode.
    """

    item_name = "recording"

    @takes_settings_of(ReadOptions)
    def __init__(
        self,
        *,
        source: Any = "digits",
        split: Split | None = None,
        frames: Frames | None = None,
        frame_ms: Annotated[float, Field(ge=0.001, le=1e7)] | None = None,
        frame_events: Annotated[int, Field(ge=1, le=10**9)] | None = None,
        size: Side | None = None,
        sensor_size: _SensorSize | None = None,
        task: Literal["class", "order"] = "class",
        classes: ClassNames | None = None,
        names: ClassNames | None = None,
        shuffle_labels: bool = False,
        render_mode: str | None = None,
        **read_options: Any,
    ) -> None:
        if sum(each is not None for each in (frames, frame_ms, frame_events)) > 1:
            raise ValueError("give only one of frames, frame_ms and frame_events")
        options = ReadOptions(**read_options)
        sensor = (sensor_size[0], sensor_size[1]) if sensor_size else None
        if dataset := load_recordings(source, sensor, options):
            cut = frames or 0, frame_events or 0, round(1000 * (frame_ms or _FRAME_MS))
            self._reel = EventFrames(dataset, size or _LONGER_SIDE, *cut)
        elif frame_ms or frame_events or sensor_size:
            raise ValueError(
                f"{source} holds pictures, so frame_ms, frame_events and sensor_size have no effect"
            )
        elif task == "order" and frames and (frames % 2 or frames < 4):
            raise ValueError(
                "the order of a picture's moves needs an even number of frames, from 4"
            )
        else:
            dataset = load(source, Reduction(size or SIDE), options)
            self._reel = ShakenPictures(dataset, frames or _MOVES, size or SIDE)

        split = split or usual_split(dataset)
        taught, members, count = dataset, dataset.members(split), len(dataset.ids)
        if task == "order":  # Items from `count` on are the same recordings, played backwards.
            if self._reel.lengths[members].min() < 2:
                raise ValueError("a recording of one frame has no order: cut it into more frames")
            taught = replace(dataset, labels=np.repeat([1, 0], count), class_names=_ORDERS)
            members = np.concatenate([members, members + count])
        members, labels = self._select(taught, members, names, classes, shuffle_labels)
        self._identify(dataset, split)
        self._set_members(members, labels, dataset.ids[members % count])
        self.axes = self._reel.axes
        super().__init__(
            self._reel.shape,
            self.episode_length,
            actions=len(self.class_names),
            terminates=True,
            render_mode=render_mode,
        )

    def film(self, seed: int, start: int, count: int) -> Clip:
        items, steps, _, _ = self._playlist.at(seed, np.arange(start, start + count))
        backwards, recordings = np.divmod(self._members[items], len(self._reel.lengths))
        played = np.where(backwards, self._reel.lengths[recordings] - 1 - steps, steps)
        teacher = None if self._labels is None else self._labels[items]
        return Clip(self._reel.frames(recordings, played), teacher, steps == 0)

    def episode_marks(self, seed: int, start: int, count: int) -> np.ndarray:
        return self._playlist.at(seed, np.arange(start, start + count)).step_in_shot == 0

    def labels(self, seed: int, firsts: np.ndarray) -> np.ndarray:
        """Return the teacher's action at each of these frames, without making the frames."""
        assert self._labels is not None
        return self._labels[self._playlist.at(seed, firsts).shot]

    def typical_frames(self, count: int) -> list[int]:
        """Return a frame of each of the first episodes, or else frames spread over a pass."""
        if not self.has_cuts and self.items >= count:
            length = self.episode_length  # No first frames, in which an event retina sees nothing.
            return [n * length + length - 1 - n % max(length - 1, 1) for n in range(count)]
        return [(2 * place + 1) * self.pass_length // (2 * count) for place in range(count)]

    def _set_members(self, members: np.ndarray, labels: np.ndarray | None, ids: np.ndarray) -> None:
        super()._set_members(members, labels, ids)
        lengths = self._reel.lengths[members % len(self._reel.lengths)]
        self.episode_length, self.has_cuts = int(lengths.max()), bool(np.ptp(lengths))
        self.dwell = 1 if self.has_cuts else self.episode_length
        self._playlist = Playlist(lengths, self.episode_length)
        self.pass_length = self._playlist.total
