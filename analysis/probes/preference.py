"""Imprinting: near which of two objects the animal stays, in a chamber."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple

import gymnasium as gym
import numpy as np
from pydantic import Field

from ...agents import Agent
from ...cortex.network import MOTOR
from ...envs import Chamber
from ...envs.chamber import Film, Showing
from ...envs.chamber.room import LENGTH
from ..averages import known_mean, ratio
from ..thumbnails import first_image, frame_thumbnails
from . import preference_charts
from .metric import Metric, share
from .probe import Bench, Chart, Probe
from .readings import Reading, Readings
from .rollout import begin_episode, check_fit

_SEEN = 12


class Test(NamedTuple):
    """A kind of trial: what it shows, and the chicks' mean, standard deviation and number."""

    shows: str
    chicks: tuple[float, float, int]


PARSING = {
    "reared_scene": Test(
        "on the reared scene, against a new one on a new scene", (0.653, 0.119, 31)
    ),
    "new_scene": Test("on a new scene, against a new one on the reared scene", (0.722, 0.101, 31)),
    "both_reared": Test("against a new one, both on the reared scene", (0.708, 0.109, 31)),
    "both_new": Test("against a new one, both on new scenes", (0.725, 0.101, 31)),
}
"""Wood and Wood's tests of 2021. The figures are those of the Newborn Embodied Turing Test."""

VIEWS = {
    "same_view": Test("in a new view, against a new one in the same view", (0.588, 0.103, 12)),
    "reared_view": Test("in a new view, against a new one in the reared view", (0.668, 0.097, 23)),
}
"""Wood's tests of 2013."""

PLAIN, COPIES = "as_reared", "copies"


class Preference(Probe):
    """Sets the reared object against a new one, and lets the animal walk. It does not learn.

    An animal that was reared before a scene takes the four tests of parsing, and one that was
    reared on white the two of views. With films of the user's own that allow neither, there is one.

    Attributes
    ----------
    world
        The chamber in which it was reared. By default, the present phase's.
    restricted
        Whether the present phase's restrictions stay on.
    trials
        The trials of each test. The reared object is on the left in every other one.
    frames
        The length of a trial, which begins in the middle of the chamber.
    """

    headlines: ClassVar = ("preference", "new_scene", COPIES)
    once: ClassVar = True

    world: str | None = None
    restricted: bool = False
    trials: Annotated[int, Field(ge=2, le=10_000, multiple_of=2)] = 16
    frames: Annotated[int, Field(ge=10, le=100_000)] = 160

    def definitions(self) -> dict[str, Metric]:
        near = "Of the time in either end third of the chamber, the share near"
        tests = {name: test.shows for name, test in (PARSING | VIEWS).items()}
        return {
            "preference": share(f"{near} the reared object, as a mean over the tests.", 0.5),
            **{name: share(f"{near} the reared object {how}.", 0.5) for name, how in tests.items()},
            COPIES: share(f"{near} the left one of two copies of the reared film.", 0.5),
            "at_screens": share("The share of all the time that is spent in the end thirds."),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        if not agent.reflex:
            raise ValueError("the animal needs a `reflex` to walk by, as `miln show chick` has")
        with closing(self._open(bench)) as env:
            chamber: Any = env.unwrapped
            check_fit(agent, env, self.world or "the present one", acts=True)
            _tests(chamber, _reared(chamber), 0)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        with closing(self._open(bench)) as env:
            chamber: Any = env.unwrapped
            reared, paths, arrays = _reared(chamber), {}, {}
            chamber.episode_length = self.frames
            for trial in range(self.trials):
                for number, (name, films) in enumerate(_tests(chamber, reared, trial // 2).items()):
                    chamber.timetable = [Showing(*films[:: -1 if trial % 2 else 1])]
                    episode = number * 10_000 + trial
                    frames = _walk(agent, env, bench.seed, episode)
                    # Seen from the other side, the reared object is on the left in every trial.
                    flip = -1 if trial % 2 and name != COPIES else 1
                    paths.setdefault(name, []).append(flip * np.array(chamber.path)[:, :2])
                    if not (trial or number):
                        arrays = _example(agent, chamber, frames)
            arrays["object"] = np.array(chamber.as_shown(reared).object)
        places = np.array(list(paths.values()), np.float32)  # (tests, trials, frames, x and y)
        left, right = ((side * places[..., 0] > LENGTH / 6).mean(axis=(1, 2)) for side in (-1, 1))
        metrics = dict(zip(paths, ratio(left, left + right).tolist(), strict=True))
        preference = known_mean(np.array([metrics[name] for name in metrics if name != COPIES]))
        metrics.pop(PLAIN, None)
        metrics = {"preference": preference, **metrics, "at_screens": float(np.mean(left + right))}
        arrays |= preference_charts.stored_paths(places[:-1].reshape(-1, *places.shape[2:]))
        return Reading({MOTOR: metrics}, arrays=arrays)

    def charts(self, results: Readings) -> Iterator[Chart]:
        chicks = {name: test.chicks for name, test in (PARSING | VIEWS).items()}
        return preference_charts.charts(self.name, results, chicks)

    def _open(self, bench: Bench) -> gym.Env:
        if self.world and self.restricted:
            raise ValueError("restricted keeps the present phase's world: leave out world")
        env = bench.world(self.world) if self.world else bench.home()
        if not isinstance(env.unwrapped, Chamber) or env.unwrapped.stripes is not None:
            env.close()
            raise ValueError("world must be the miln/Chamber-v0 in which the animal was reared")
        return env if self.world or self.restricted else env.unwrapped


def _reared(chamber: Chamber) -> Film:
    """Return the one film that a chamber's timetable shows."""
    films = {film for showing in chamber.timetable for film in showing if film}
    if len(films) != 1:
        raise ValueError(
            f"the chamber shows {len(films)} different films, so none is the reared one: name as "
            "world a chamber that shows just that"
        )
    return films.pop()


def _tests(chamber: Chamber, reared: Film, turn: int) -> dict[str, tuple[Film, Film]]:
    """Return each test's two films, the reared object's first. Each `turn` has other new ones."""
    new, items = replace(reared, object=reared.object ^ 1), chamber.own_items
    if len(items) == 1:
        raise ValueError("a test needs a new object too: give the source two pictures or videos")
    if "video" in items or (items and reared.scene is None):
        tests = {PLAIN: (reared, new)}
    elif reared.scene is None:
        seen_anew = replace(reared, view=reared.view + 1 + turn % 11)
        others = replace(new, view=seen_anew.view), new
        tests = {name: (seen_anew, other) for name, other in zip(VIEWS, others, strict=True)}
    elif chamber.scenes < 3:
        raise ValueError(f"the tests need three scenes, but background has {chamber.scenes}")
    else:
        own, first, second = (reared.scene + each for each in (0, 1 + turn % 2, 2 - turn % 2))
        scenes = (own, first), (first, own), (own, own), (first, second)
        tests = {
            name: (replace(reared, scene=one), replace(new, scene=other))
            for name, (one, other) in zip(PARSING, scenes, strict=True)
        }
    return tests | {COPIES: (reared, reared)}


def _walk(agent: Agent, env: gym.Env, seed: int, episode: int) -> list[np.ndarray]:
    """Let the reflex steer through one episode, and return its frames."""
    number = int(np.random.SeedSequence([seed, episode]).generate_state(1)[0])
    frames, is_over = [begin_episode(seed, env, number, episode)[0]], False
    following = agent.following(number)
    while not is_over:
        following.feel(action := following.decide(frames[-1]))
        observation, _, _, is_over, _ = env.step(action)
        frames.append(observation)
    return frames


def _example(agent: Agent, chamber: Chamber, frames: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Return one trial from above, and some of its frames with what the retina made of them."""
    poses = np.array(chamber.path)
    has_moved = np.r_[True, np.diff(poses, axis=0).any(axis=1)]
    shown = np.linspace(0, len(frames) - 1, _SEEN).round().astype(int)
    codes = agent.encode(frames, has_moved)[shown]
    sense, inputs = agent.senses.locate()
    image: Any = first_image(agent.observation_space)
    return {
        "above": chamber.from_above(),
        "seen": frame_thumbnails([frames[index] for index in shown], *image),
        "coded": agent.senses[sense].picture(codes[:, inputs])[:, 0].mean(axis=2),
        "shown": shown,
    }
