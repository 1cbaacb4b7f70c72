"""The chamber as a Gymnasium environment."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ...basics.frames import ImageSpace
from ...basics.frames.axes import usual_axes
from ...basics.frames.colour import LUMA
from ...basics.validation.arguments import validated
from ...basics.validation.mistakes import validate
from ...basics.validation.spelling import check_known
from ..active import ActiveWorld, clip_movement
from ..passive import frame_shape
from ..random_tables import uniform
from ..settings import Degrees, Eyes, Frames, Side
from . import optics
from .films import Film, Number, Reels, Rock, Turn
from .overview import from_above
from .room import BODY_RADIUS, DRUM_RADIUS, EYE_DISTANCE, LENGTH, STRIDE, TURN, WIDTH, Pose


class Showing(NamedTuple):
    """The films on the two screens during an episode. `None` is a white screen."""

    left: Film | None
    right: Film | None


class Chamber(ActiveWorld):
    """A chamber with a screen at each end, seen in perspective by a body that turns and walks.

    An action is (turn, walk), each from -1 to 1: up to 45° to the left, and then up to 4 cm ahead.
    There is no reward and no teacher. Each episode begins in the middle, facing any way, and
    ``info["pose"]`` is the body's x, y and heading.

    Parameters
    ----------
    size, eyes, colour
        The side of each eye's frame, 1 or 2 eyes, and whether they see RGB.
    field
        The field of view, in degrees.
    object
        The number of the object that is shown, on the left and the right in turn.
    scene
        The number of the picture behind it.
    on_white
        Show objects on white, and not before scenes.
    turn
        The degrees that an object turns in a frame.
    rock
        Let it turn to and fro through so many degrees, and not round and round.
    opposite
        The number of an object for the other screen, which is otherwise white.
    opposite_scene
        The number of the picture behind that. By default it is the same.
    timetable
        In place of those, what each episode shows in turn: tables with a `Film`'s table under
        ``left``, ``right``, both or neither.
    counterbalance
        Give the animal of each seed its own objects and scenes. Seeds 2n and 2n + 1 share a pair
        of objects, and have them the other way round.
    source
        A picture, a video, or a folder of them. They are the objects, numbered by their names.
    background
        The source of the scenes.
    stripes
        Make it a round drum with no screens, whose wall has stripes of this orientation.
    episode_length
        Frames in an episode.

    Attributes
    ----------
    timetable
        The `Showing` of each episode in turn, before it is counterbalanced.
    path
        The `Pose` in each frame of the episode so far.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    @validated
    def __init__(
        self,
        *,
        size: Side = 64,
        eyes: Eyes = 1,
        colour: bool = True,
        field: Annotated[float, Field(ge=10, le=150)] = 60.0,
        object: Number | None = 0,
        scene: Number = 0,
        on_white: bool = False,
        turn: Turn = 6.0,
        rock: Rock | None = None,
        opposite: Number | None = None,
        opposite_scene: Number | None = None,
        timetable: Annotated[list[dict[str, Any]], Field(min_length=1)] | None = None,
        counterbalance: bool = False,
        source: str | Path | None = None,
        background: str | Path = "photos",
        stripes: Degrees | None = None,
        episode_length: Frames = 200,
        render_mode: str | None = None,
    ) -> None:
        films = (object, scene, on_white, turn, rock, opposite, opposite_scene)
        if films != (0, 0, False, 6, None, None, None) and (timetable or stripes is not None):
            raise ValueError(
                "object, scene, on_white, turn, rock and opposite have no effect in a drum, or "
                "beside a timetable, whose films have settings of their own"
            )
        if stripes is not None and (timetable or source or counterbalance):
            raise ValueError("a drum has no screens, and so no timetable, source or counterbalance")
        if (on_white and (scene or opposite_scene is not None)) or (
            opposite is None and opposite_scene is not None
        ):
            raise ValueError("a scene has no effect on white, or behind no object")
        super().__init__(None, episode_length, render_mode)
        self.size, self.eyes, self.colour, self.field = size, eyes, colour, field
        self.stripes, self.counterbalance = stripes, counterbalance
        self._reels = reels = Reels(source, background)
        if stripes is None:
            self.sources, self.fingerprint = reels.sources, reels.fingerprint
            self.picture_ids = reels.picture_ids

        def film(number: int | None, behind: int | None) -> Film | None:
            behind = scene if behind is None else behind
            return (
                None if number is None else Film(number, None if on_white else behind, turn, rock)
            )

        first, second = film(object, scene), film(opposite, opposite_scene)
        self.timetable = [Showing(first, second), Showing(second, first)]
        if timetable:
            self.timetable = [_showing(number, table) for number, table in enumerate(timetable, 1)]
        self._check_numbers()
        shape = frame_shape(size, size, eyes, colour)
        self.observation_space = ImageSpace(gym.spaces.Box(0, 1, shape), usual_axes(shape))
        self.action_space = gym.spaces.Box(-1, 1, (2,), np.float32)

    @property
    def own_items(self) -> list[Literal["picture", "video"]]:
        """What each item of the `source` is. It is empty if the objects are drawn."""
        return [
            "picture" if isinstance(each, np.ndarray) else "video" for each in self._reels.items
        ]

    @property
    def scenes(self) -> int:
        """How many scenes there are."""
        return self._reels.scenes

    def as_shown(self, film: Film | None) -> Film | None:
        """Return the film that this world's animal sees in place of one of the timetable's."""
        if film is None or not self.counterbalance:
            return film
        pair, is_swapped = divmod(self.animal, 2)
        scene = None if film.scene is None else film.scene + pair
        return replace(film, object=2 * pair + (film.object ^ is_swapped), scene=scene)

    def screens(self) -> list[np.ndarray]:
        """Return the left and the right screen as they are now, in (columns, rows, RGB) bytes."""
        time = self._phase + self._steps
        return [self._reels.frame(film, time) for film in self._showing]

    def from_above(self) -> np.ndarray:
        """Return a picture of the chamber, with the body and its path, as RGB bytes."""
        return from_above(self.path, self.field, self.screens() if self.stripes is None else ())

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, ends, _, info = super().step(action)
        return observation, 0.0, False, ends, {"pose": info["pose"]}

    def without(self, ids: ArrayLike) -> Self:
        raise ValueError("a chamber cannot leave out pictures: give it other sources")

    def _check_numbers(self) -> None:
        """Refuse the number of an item or a scene that is not there, and so would be another's."""
        for film in filter(None, (film for showing in self.timetable for film in showing)):
            for what, count in ("object", len(self._reels.items)), ("scene", self.scenes):
                if 0 < count <= (number := getattr(film, what) or 0):
                    raise ValueError(f"there is no {what} {number}: they go from 0 to {count - 1}")

    def _begin(self, seed: int, episode: int) -> None:
        heading, phase = uniform(seed, "start", episode, 1, 2)[0].tolist()
        self.path, self._phase = [Pose(0.0, 0.0, 360 * heading)], int(360 * phase)
        self._showing = [*map(self.as_shown, self.timetable[episode % len(self.timetable)])]

    def _act(self, action: Any) -> bool:
        (turn, walk), (x, y, heading) = clip_movement(action, 2).tolist(), self.path[-1]
        heading = (heading + TURN * turn) % 360
        x += STRIDE * walk * math.cos(math.radians(heading))
        y += STRIDE * walk * math.sin(math.radians(heading))
        if self.stripes is None:
            right, up = LENGTH / 2 - BODY_RADIUS, WIDTH / 2 - BODY_RADIUS
            x, y = min(max(x, -right), right), min(max(y, -up), up)
        elif (beyond := math.hypot(x, y) / (DRUM_RADIUS - BODY_RADIUS)) > 1:
            x, y = x / beyond, y / beyond
        self.path.append(Pose(x, y, heading))
        return False

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        x, y, heading = pose = self.path[-1]
        cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
        screens, views = self.screens() if self.stripes is None else (), []
        for left in (0,) if self.eyes == 1 else (EYE_DISTANCE / 2, -EYE_DISTANCE / 2):
            seeing = Pose(x - left * sin, y + left * cos, heading), self.size, self.field
            if self.stripes is None:
                view = optics.in_chamber(*seeing, *screens)
            else:
                view = optics.in_drum(*seeing, self.stripes)
            views.append(view if self.colour else np.minimum(view @ LUMA, 1))
        return views[0] if self.eyes == 1 else np.stack(views), {"pose": np.array(pose)}

    def _picture(self) -> np.ndarray:
        return self.from_above() / np.float32(255)


def _showing(number: int, table: dict[str, Any]) -> Showing:
    films = {}
    for side, film in table.items():
        check_known("screen", side, Showing._fields, f"timetable.{number}")
        if isinstance(film, dict) and film.get("scene") == "white":
            film = film | {"scene": None}
        films[side] = validate(Film, film, f"timetable.{number}.{side}")
    return Showing(films.get("left"), films.get("right"))
