"""Where the animal looks, and whether it names what it should."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from ...agents import Agent
from ...cortex.network import MOTOR
from ...envs import Gaze
from ..behaviour import play_episodes
from ..drawing.scan_paths import (
    SCENES_PER_ROW,
    Searches,
    animate_scan_paths,
    plot_scan_paths,
)
from .items import checked_world
from .metric import ONE_IN_CLASSES, Metric, share
from .panels import MOST_CONDITIONS, which_drawn
from .probe import Bench, Chart, HeldOutProbe
from .readings import Reading, Readings
from .rollout import begin_episode, check_fit


class GazeProbe(HeldOutProbe):
    """Lets the animal find and name every item of a `Gaze` world once, with no teacher.

    Attributes
    ----------
    items
        The most items to ask for. By default, all.
    """

    headlines: ClassVar = ("accuracy", "named_other", "gaze_error")
    names_classes: ClassVar = True

    items: PositiveInt | None = None

    def definitions(self) -> dict[str, Metric]:
        return {
            "accuracy": share("The share of objects found and named correctly.", ONE_IN_CLASSES),
            "named_other": share(
                "The share of answers that name the other object.", ONE_IN_CLASSES
            ),
            "gaze_error": Metric("How far the last fixation is from the teacher's.", "pixels", 0),
            "zoom_error": Metric(
                "How far the fovea's width is from the teacher's.", "doublings", 0
            ),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        with bench.world(self.world) as world:
            if not isinstance(world.unwrapped, Gaze):
                raise ValueError(f"world: {self.world!r} must be a miln/Gaze-v0")
            check_fit(agent, world, self.world, acts=True)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        make_world, begin = partial(bench.world, self.world), partial(begin_episode, bench.seed)
        world: Any = checked_world(agent, bench, self.world).unwrapped
        count, steps = min(self.items or world.items, world.items), world.episode_length
        scores, examples = [], []
        for episode in play_episodes(agent, make_world, count, bench.seed, steps, begin):
            world = episode.world.unwrapped
            scores.append(_scores(world))
            if episode.number < SCENES_PER_ROW // world.objects:
                examples.append(_example(world))
        metrics = {name: float(np.mean([score[name] for score in scores])) for name in scores[0]}
        arrays = {name: np.array([each[name] for each in examples]) for name in examples[0]}
        return Reading({MOTOR: metrics}, arrays=arrays)

    def charts(self, results: Readings) -> Iterator[Chart]:
        final = results.final(self.name)
        if first := final.first(MOST_CONDITIONS):
            rows = {name: Searches(**each.arrays) for name, each in first.firsts.items()}
            yield Chart(
                f"{self.name}-scan-paths",
                f"Scan paths ({self.name})",
                "The first test episodes of each condition's first animal. The square is its "
                f"fovea at the last fixation, and its answer stands below.{which_drawn(final)}",
                plot_scan_paths(rows),
                first.table(_fixations),
                animate_scan_paths(rows),
            )


def _scores(world: Any) -> dict[str, float]:
    """Score the episode that has just ended, by its last fixation and the class that was named."""
    right, down, zoom = world.path[-1] - world.target  # in pixels, and in doublings of the fovea
    named = zip(("accuracy", "named_other"), world.labels, strict=False)
    scores = {name: float(world.named == label) for name, label in named}
    return scores | {"gaze_error": np.hypot(right, down), "zoom_error": abs(zoom)}


def _example(world: Gaze) -> dict[str, Any]:
    """Return the episode that has just ended, as one item of each array of `Searches`."""
    path = np.array(world.path)
    return {
        "scenes": np.rint(world.scene * 255).astype(np.uint8),
        "paths": np.column_stack([path[:, :2], world.span * 2 ** path[:, 2]]),
        "classes": world.class_names[world.labels[0]],
        "answers": world.class_names[world.named],
    }


def _fixations(reading: Reading) -> dict[str, np.ndarray]:
    arrays = dict(reading.arrays)
    episode, fixation = np.indices(arrays["paths"].shape[:2]).reshape(2, -1)
    right, down, width = arrays["paths"].reshape(-1, 3).T
    naming = {"class": arrays["classes"][episode], "answer": arrays["answers"][episode]}
    position = {"right": right, "down": down, "width": width}
    return {"episode": episode, "fixation": fixation} | position | naming
