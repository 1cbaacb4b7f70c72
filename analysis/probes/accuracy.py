"""How often the animal names an item correctly, and how well it tells the item's place."""

import math
from collections.abc import Iterator
from contextlib import closing
from typing import ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import PositiveInt, field_validator

from ...agents import Agent
from ...cortex.network import MOTOR
from ...envs import Events, projector
from ..classes import check_labels, confusion_matrix, name_trials, share_correct
from ..drawing import draw_confusion
from ..drawing.layouts import side_by_side
from .items import Items, class_names, has_places
from .metric import ONE_IN_CLASSES, Metric, share
from .placed import PART_METRICS, measure_parts, names_places, place_charts
from .probe import Bench, Chart, HeldOutProbe
from .readings import Reading, Readings
from .recordings import answer_recordings

_MOST_CELLS = 200
"""The most classes for a full confusion matrix. With more, only the pairs that occur are stored."""


class Accuracy(HeldOutProbe):
    """Asks for the class of every item of a world, and for any place, with no teacher.

    A recording is one item, which is answered by the votes of all its frames.

    Attributes
    ----------
    items
        The most items to ask for. By default all, or in a world with places or backgrounds as
        many as `Images.trials` says.
    given
        The part of the teacher's action that is imposed as a cue. Only the other is scored.
    """

    headlines: ClassVar = (
        "accuracy",
        "type_accuracy",
        "place_error",
        "picks_target",
        "picks_distractor",
    )
    names_classes: ClassVar = True

    items: PositiveInt | None = None
    given: list[Literal["type", "place"]] | None = None

    @field_validator("given")
    @classmethod
    def _leaves_a_part(cls, given: list[str] | None) -> list[str] | None:
        if len(set(given or ())) > 1:
            raise ValueError("with both type and place given, nothing is left to ask")
        return given

    def definitions(self) -> dict[str, Metric]:
        meaning = "The share of items named correctly, in every part of the answer that is asked."
        return {"accuracy": share(meaning, ONE_IN_CLASSES)} | PART_METRICS

    def absent(self, agent: Agent) -> dict[str, str]:
        if not names_places(agent):
            return dict.fromkeys(PART_METRICS, "the animal's worlds have no places")
        return {
            metric: f"the {part} is given"
            for part in self.given or ()
            for metric in PART_METRICS
            if metric.startswith(part)
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        if self.given and not names_places(agent):
            raise ValueError("given needs an animal that is reared in a world with places")
        self._measure(agent, bench, 1)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        return self._measure(agent, bench, self.items)

    def _measure(self, agent: Agent, bench: Bench, most: int | None) -> Reading:
        with closing(bench.world(self.world)) as env:
            is_placed = has_places(env) or names_places(agent)
            items = Items(agent, bench, self.world, env, acts=is_placed)
            if is_placed:
                reading, answered = measure_parts(items, most, self.given or ())
            else:
                answered = name_items(items, most)
                reading = Reading({MOTOR: {"accuracy": share_correct(answered)}})
            names = class_names(agent, env)
        if answered is None:
            return reading
        if len(names) <= _MOST_CELLS:
            arrays = {"confusion": confusion_matrix(answered, len(names))}
        else:
            arrays = {"pairs": np.vstack(np.unique(answered, axis=1, return_counts=True))}
        reading.arrays = {**reading.arrays, **arrays, "names": names}
        return reading

    def charts(self, results: Readings) -> Iterator[Chart]:
        yield from place_charts(results, self.name)
        if final := results.final(self.name).having(lambda reading: "names" in reading.arrays):
            yield Chart(
                f"{self.name}-confusion",
                f"Confusion between classes ({self.name})",
                "The answers to each class, over all animals of a condition.",
                side_by_side(final, _draw),
                final.table(_counts),
            )


def name_items(items: Items, most: int | None) -> np.ndarray:
    """Ask for the class of at most `most` items, as `name_trials` does."""
    agent, world, project = items.agent, items.world, projector(items.env)
    if not (isinstance(world, Events) and world.has_task and project):
        return name_trials(agent, items.labelled(most), items.seed)
    labels, answers = answer_recordings(agent, project, most, items.seed)
    return np.array([check_labels(agent.action_space, answers, labels), answers])


def _pairs(reading: Reading) -> np.ndarray:
    """Return (3, pairs): true class, answer and number of items, however they were stored."""
    if "pairs" in reading.arrays:
        return reading.arrays["pairs"]
    confusion = reading.arrays["confusion"]
    return np.vstack([*np.nonzero(confusion), confusion[confusion > 0]])


def _draw(animals: dict[int, Reading], ax: Axes) -> None:
    names = next(iter(animals.values())).arrays["names"].tolist()
    step = math.ceil(len(names) / _MOST_CELLS)
    pairs = np.hstack([_pairs(reading) for reading in animals.values()])
    confusion = confusion_matrix(pairs[:2] // step, len(names[::step]), pairs[2])
    draw_confusion(confusion, names[::step], ax)
    if step > 1:
        ax.set(xlabel=f"Answer, in groups of {step}", ylabel=f"True class, in groups of {step}")


def _counts(reading: Reading) -> dict[str, np.ndarray]:
    (true, answer, items), names = _pairs(reading), reading.arrays["names"]
    return {"class": names[true], "answer": names[answer], "items": items}
