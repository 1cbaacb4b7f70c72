"""The part of the probe ``accuracy`` that asks where an item is, as well as what."""

from collections.abc import Collection, Iterator

import numpy as np
from gymnasium.spaces import Dict
from matplotlib.axes import Axes

from ...agents import Agent
from ...cortex.network import MOTOR
from ...envs import Images
from ...envs.places import PLACE, TYPE, of_part
from ..averages import ratio
from ..drawing import draw_sheet
from ..drawing.layouts import side_by_side
from ..recording import answer_trials
from .items import Items
from .metric import Metric, share
from .parts import NEAR, chance_of_parts, errors_by_place, score_parts
from .probe import Chart
from .readings import Reading, Readings

_PICKS = (
    "With two objects in view, the share of answers that fit {}: its class if that is asked, and "
    f"a place within {NEAR:g} pixels if that is."
)

PART_METRICS = {
    "type_accuracy": share("The share of answers with the right class.", "1 / classes shown"),
    "place_accuracy": share("The share of answers with exactly the right place.", "1 / places"),
    "place_error": Metric(
        "The mean distance from the place answered to the right one.",
        "pixels",
        0,
        chance="the mean distance between two places",
    ),
    "picks_target": share(_PICKS.format("the teacher's object, which any given part cues")),
    "picks_distractor": share(_PICKS.format("the other object")),
}

_CHANCE, _ERRORS = "chance.", "place_errors"


def names_places(agent: Agent) -> bool:
    """Return whether the animal's actions are those of an Images world with places."""
    return isinstance(space := agent.action_space, Dict) and set(space) == {TYPE, PLACE}


def measure_parts(
    items: Items, most: int | None, given: Collection[str]
) -> tuple[Reading, np.ndarray | None]:
    """Score an animal on its items, with the parts `given` imposed on it.

    Return the reading and, if it was asked, (2, n): each trial's true class and the answer.
    """
    world = items.world
    if not (isinstance(world, Images) and (grid := world.places)):
        raise ValueError(f"world: {items.name!r} must be a miln/Images-v0 with places")
    random, trials = np.random.default_rng(items.seed), []
    for clips, actions in items.taught(most):
        cues = [{part: action[part] for part in given} for action in actions] if given else None
        trials.append([actions, answer_trials(items.agent, clips, random, cues)])
    target, answers = (
        {part: of_part(actions, part) for part in (TYPE, PLACE)} for actions in np.hstack(trials)
    )
    distractor = None
    if world.distractor:
        other = world.objects(items.seed, np.arange(len(target[TYPE])))[1]
        distractor = {TYPE: other.types, PLACE: other.places}

    asked = [part for part in (TYPE, PLACE) if part not in given]
    chances = chance_of_parts(len(world.shown_classes), grid, asked)
    arrays = {_CHANCE + metric: np.array(level) for metric, level in chances.items()}
    if PLACE in asked:
        arrays[_ERRORS] = errors_by_place(answers[PLACE], target[PLACE], grid)
    reading = Reading({MOTOR: score_parts(answers, target, distractor, grid, asked)}, arrays=arrays)
    return reading, np.array([target[TYPE], answers[TYPE]]) if TYPE in asked else None


def stored_chance(results: Readings, probe: str, metric: str, condition: str) -> float | None:
    """Return the chance level that a condition's readings hold for a metric, if they hold one."""
    for moments in results.animals.get(condition, {}).values():
        for moment in reversed(moments):
            if reading := moment.readings.get(probe):
                key = _CHANCE + metric
                return float(reading.arrays[key]) if key in reading.arrays else None
    return None


def place_charts(results: Readings, probe: str) -> Iterator[Chart]:
    """Yield a map of the error at each place, for the conditions that were asked for places."""
    if not (final := results.final(probe).having(lambda reading: _ERRORS in reading.arrays)):
        return
    sums = final.listed(lambda reading: reading.arrays[_ERRORS])
    means = {condition: ratio(*np.sum(each, axis=0)) for condition, each in sums.items()}
    most = max(1, *(np.nanmax(errors) for errors in means.values()))

    def draw(errors: np.ndarray, ax: Axes) -> None:
        draw_sheet(errors, ax, "Mean error (pixels)", (0, most))
        ax.set(xlabel="Column of the true place", ylabel="Row of the true place")

    yield Chart(
        f"{probe}-places",
        f"Error at each place ({probe})",
        "How far the answer lies from the teacher's place, over all animals of a condition. A "
        "place that was never shown is blank.",
        side_by_side(means, draw),
        final.table(_errors),
    )


def _errors(reading: Reading) -> dict[str, np.ndarray]:
    errors, trials = reading.arrays[_ERRORS]
    row, column = np.indices(errors.shape).reshape(2, -1)
    means = ratio(errors, trials).ravel()
    return {"row": row, "column": column, "place_error": means, "items": trials.ravel().astype(int)}
