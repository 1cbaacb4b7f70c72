"""Whether neurons prefer one direction of motion to its opposite."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...agents import Agent
from ...cortex import Layer
from .. import Tuning, direction_summary, share_toward
from ..angles import CIRCLE_CENTRES, CIRCLE_EDGES, circular_histogram
from ..drawing.distributions import draw_directions
from ..populations import directional_preferences
from .layers import UNREACHED, UNREACHED_COLUMN, GratingProbe, LayerReading
from .metric import Column, Metric, share
from .panels import NeuronMeasure
from .probe import Bench, Chart
from .readings import Reading, Readings

NO_HISTORY = "seeing motion needs retina.history of 2 or more"

DIRECTION_COLUMNS = {
    "direction_selectivity": Column(
        "(P − N) / (P + N), for the drive's modulation by a neuron's best drifting grating at its "
        "best speed, P, and by the same one reversed, N.",
        low=0,
        high=1,
    ),
    "direction": Column("The preferred motion: 0 is rightward, 90 upward.", period=360, minor=True),
    "temporal_frequency": Column("The best grating's speed.", "cycles per frame", 0, minor=True),
}

_METRICS = {
    "direction_selectivity": DIRECTION_COLUMNS["direction_selectivity"].median(),
    "directional": share(
        "The share of responsive neurons that one direction drives at least twice as much as its "
        "opposite."
    ),
}


class MotionProbe(GratingProbe):
    """The base of `direction`, and of `orientation`, which measures direction given history.

    Attributes
    ----------
    directions
        Directions at which to count directional neurons, as the metrics ``share_toward_DIRECTION``.
    directions_within
        The tolerance of those counts, in degrees.
    """

    directions: list[float] = Field(default=[0, 90, 180, 270], max_length=360)
    directions_within: Annotated[float, Field(gt=0, le=180)] = 45.0

    def headline_metrics(self) -> Sequence[str]:
        if self.headline is not None or "directions" not in self.model_fields_set:
            return super().headline_metrics()
        return [*(f"share_toward_{toward:g}" for toward in self.directions[:4]), *self.headlines]

    def direction_metrics(self) -> dict[str, Metric]:
        """Return the definitions of the metrics of `measure_direction`."""
        return _METRICS | {
            f"share_toward_{toward:g}": share(
                f"The share of directional neurons that prefer motion toward {toward:g}° ± "
                f"{self.directions_within:g}°, where 0° is rightward and 90° upward.",
                chance=self.directions_within / 180,
            )
            for toward in self.directions
        }

    def measure_direction(self, tuning: Tuning) -> LayerReading:
        """Return each neuron's direction selectivity and preference, and their summaries."""
        selectivity = tuning.direction_selectivity
        neurons = {"direction_selectivity": selectivity, "direction": tuning.direction}
        neurons["temporal_frequency"] = tuning.temporal_frequency
        metrics = direction_summary(selectivity)
        preferred = directional_preferences(tuning.direction, selectivity)
        for toward in self.directions:
            metrics[f"share_toward_{toward:g}"] = share_toward(
                preferred, toward, self.directions_within
            )
        return LayerReading(metrics, neurons)


class Direction(MotionProbe):
    """Measures direction selectivity with drifting gratings."""

    headlines: ClassVar = ("directional",)

    def definitions(self) -> dict[str, Metric]:
        return self.direction_metrics() | UNREACHED

    def column_definitions(self) -> dict[str, Column]:
        return DIRECTION_COLUMNS | {"unreached": UNREACHED_COLUMN}

    def check(self, agent: Agent, bench: Bench) -> None:
        super().check(agent, bench)
        if agent.retina.history < 2:
            raise ValueError(NO_HISTORY)

    def read_tuning(self, tuning: Tuning, agent: Agent, layer: Layer, bench: Bench) -> LayerReading:
        return self.measure_direction(tuning)

    def charts(self, results: Readings) -> Iterator[Chart]:
        return direction_charts(results, self.name)


def direction_charts(results: Readings, probe: str) -> Iterator[Chart]:
    """Yield the histograms of direction selectivity and of preferred directions."""
    for measure in NeuronMeasure.in_each_layer(results, probe, "direction_selectivity"):
        yield measure.histograms(
            "Direction selectivity",
            "From 1/3, one direction evokes at least twice what its opposite does.",
            np.linspace(0, 1, 13),
            "Direction selectivity",
        )
    yield from map(_preferences, _Directional.in_each_layer(results, probe, "direction"))


class _Directional(NeuronMeasure):
    """The preferred directions of the directional neurons alone."""

    def values(self, reading: Reading) -> np.ndarray:
        selectivity = reading.neurons[self.layer]["direction_selectivity"]
        return directional_preferences(super().values(reading), selectivity)


def _preferences(measure: NeuronMeasure) -> Chart:
    def shares(reading: Reading) -> dict[str, np.ndarray]:
        return {"direction": CIRCLE_CENTRES, "share": circular_histogram(measure.values(reading))}

    numbers, label = measure.readings.table(shares), "Preferred direction (°)"
    figure, means = measure.plot_shares(numbers, CIRCLE_EDGES, label, draw_directions)
    caption = f"Of the image's motion: 0° is rightward and 90° upward. {means}"
    return measure.chart("directions", "Preferred directions", caption, figure, numbers)
