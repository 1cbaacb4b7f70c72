"""What a screen shows: an object that moves before a scene, or one of the user's videos."""

import math
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from ...basics.kernel import kernel
from ..sources import Framing, ReadOptions, load
from ..sources.folder import visible_in
from ..sources.formats.image_files import images_among, open_image
from ..sources.formats.video import SUFFIXES
from ..sources.loading import existing_path
from ..sources.videos.cached_video import CachedVideo, Scaling
from ..sources.videos.collection import load_videos
from .room import EYE_HEIGHT, HEIGHT, SCREEN, TEXELS_PER_CM
from .solids import SIDE, solid

Number = Annotated[int, Field(ge=0, le=10**9)]
Turn = Annotated[float, Field(ge=-90, le=90)]
Rock = Annotated[float, Field(ge=1, le=720)]

WHITE = np.full((*SCREEN, 3), 255, np.uint8)
"""A screen that shows nothing. Like all of a screen's frames, it is (columns, rows, RGB)."""

_ROWS_AND_COLUMNS = SCREEN[1], SCREEN[0]
_RED = np.array([255, 60, 50], np.float32)
_LEFT, _TOP = (SCREEN[0] - SIDE) // 2, int((HEIGHT - EYE_HEIGHT) * TEXELS_PER_CM) - SIDE // 2
_SWAY = 2 * TEXELS_PER_CM


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Film:
    """One object in the middle of a screen, at the height of the eye.

    Parameters
    ----------
    object
        The number of a red solid that miln draws or, in a chamber with a `source`, of its item.
    scene
        The number of the picture behind it, or `None` for white.
    turn
        The degrees that it turns about the vertical in a frame. A picture sways instead.
    rock
        Turn to and fro through so many degrees, and not round and round.
    view
        Any number but 0 shows a solid from another side.
    """

    object: Number = 0
    scene: Number | None = 0
    turn: Turn = 6.0
    rock: Rock | None = None
    view: Number = 0

    def angle(self, time: int) -> float:
        """Return how far the object has turned after so many frames."""
        angle = self.turn * time
        if self.rock:
            angle = abs((angle - self.rock / 2) % (2 * self.rock) - self.rock) - self.rock / 2
        return round(angle % 360, 3)


class Reels:
    """The scenes, and any items of the user's, from which a chamber's films are made.

    Attributes
    ----------
    items
        The user's videos, and pictures of (SIDE, SIDE, 3) bytes. With none, solids are drawn.
    sources, picture_ids, fingerprint
        As in `BaseWorld`.
    """

    def __init__(self, source: str | Path | None, scenes: str | Path) -> None:
        behind = load(scenes, Framing.to(_ROWS_AND_COLUMNS, "fill", colour=True))
        self._scenes = np.ascontiguousarray(np.swapaxes(behind.pictures, 1, 2))
        self.items: list[np.ndarray | CachedVideo] = []
        datasets, ids = [behind], [behind.ids]
        for path in _entries(existing_path(source)) if source else ():
            if images_among([path]) and open_image(path).count == 1:
                datasets.append(still := load(path, Framing.to((SIDE, SIDE), "whole", colour=True)))
                self.items.append(np.ascontiguousarray(still.pictures[0].swapaxes(0, 1)))
                ids.append(still.ids)
            else:
                scaling = Scaling(shape=_ROWS_AND_COLUMNS, colour=True)
                datasets.append(videos := load_videos(path, scaling, ReadOptions(), None))
                if len(videos.stored) > 1:
                    raise ValueError(f"{path} holds several videos: put each in the source itself")
                self.items.append(videos.stored[0])
                ids.append(videos.stored[0].ids)
        self.sources, self.picture_ids = [each.summary for each in datasets], np.concatenate(ids)
        hashes = [each.fingerprint_of("all") for each in datasets]
        self.fingerprint = sha256(repr(hashes).encode()).hexdigest()

    @property
    def scenes(self) -> int:
        """How many scenes there are."""
        return len(self._scenes)

    def frame(self, film: Film | None, time: int) -> np.ndarray:
        """Return a film's frame. The numbers of items and of scenes wrap round."""
        if film is None:
            return WHITE
        item = self.items[film.object % len(self.items)] if self.items else None
        if isinstance(item, CachedVideo):
            return np.ascontiguousarray(item.read(np.array([time % item.count]))[0].swapaxes(0, 1))
        screen = (WHITE if film.scene is None else self._scenes[film.scene % self.scenes]).copy()
        if item is None:
            shading, opacity = solid(film.object, film.angle(time), film.view)
            _paint(screen, shading, opacity, _RED)
        else:
            left = _LEFT + round(_SWAY * math.sin(math.radians(film.angle(time))))
            screen[left : left + SIDE, _TOP : _TOP + SIDE] = item
        return screen


def _entries(path: Path) -> list[Path]:
    """Return a file, or the pictures, videos and folders of frames in a folder, by their names."""
    if not path.is_dir():
        return [path]
    entries = visible_in(path)
    found = [p for p in entries if p.is_dir() or p.suffix.lower() in SUFFIXES or images_among([p])]
    if not found:
        raise ValueError(f"{path} holds no pictures or videos")
    return found


@kernel
def _paint(
    screen: np.ndarray, shading: np.ndarray, opacity: np.ndarray, colour: np.ndarray
) -> None:
    for i in range(SIDE):
        for j in range(SIDE):
            if opacity[i, j]:
                for c in range(3):
                    behind = screen[_LEFT + i, _TOP + j, c] * (1 - opacity[i, j])
                    screen[_LEFT + i, _TOP + j, c] = behind + shading[i, j] * colour[c] + 0.5
