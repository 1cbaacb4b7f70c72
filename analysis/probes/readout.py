"""How well a linear classifier names unseen items from each layer's firing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from gymnasium.spaces import flatdim
from pydantic import Field, PositiveInt

from ...agents import Agent
from ...cortex.network import RETINA
from ..drawing.layouts import plot_lines
from ..readout import check_size, readout_in_batches
from .items import Items
from .layers import LayerProbe
from .metric import ONE_IN_CLASSES, Metric, share
from .panels import MEANS, metrics_by_layer
from .probe import Bench, Chart, HeldOutProbe
from .readings import Reading, Readings

_MOST_ITEMS, _EPISODES = 60_000, 5000


class LinearReadout(LayerProbe, HeldOutProbe):
    """Scores a linear classifier on each layer's firing. See `miln.analysis.readout`.

    The run chooses `world` and `train` if the scenario does not.

    Attributes
    ----------
    train
        The world whose items the classifier is fitted to. If this is `world` itself, which must
        then show a test or validation split, the items are the rest of that world's source.
    items, train_items
        The most items to score it on, and to fit it to.
    shuffle_labels
        Fit it to shuffled labels, as a control.
    """

    headlines: ClassVar = ("readout",)
    quick: ClassVar = False

    train: str | None = None
    items: PositiveInt | None = None
    train_items: Annotated[int, Field(ge=2)] | None = None
    shuffle_labels: bool = False

    def definitions(self) -> dict[str, Metric]:
        meaning = (
            "The share of test items that a linear classifier names correctly from a layer's "
            "firing or, for the retina, from the pixels. It is fitted to other items."
        )
        return {"readout": share(meaning, ONE_IN_CLASSES)}

    def check(self, agent: Agent, bench: Bench) -> None:
        with self._open(agent, bench) as worlds:
            for items in worlds:
                next(items.labelled(1))
            asked, taught = (getattr(items.world, "shown_classes", ()) for items in worlds)
        if taught and (missing := sorted(set(asked) - set(taught))):
            raise ValueError(
                f"train: {self.train or self.world!r} has no item of the class {missing[0]!r}, "
                f"which {self.world!r} asks for"
            )
        if len(taught) == 1:
            raise ValueError(f"there is one class, {taught[0]!r}, so every answer would be right")
        sizes = [agent.network.find(layer.name).neurons.size for layer in self.layers(agent)]
        check_size(len(taught), max(flatdim(agent.observation_space), *sizes))

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        with self._open(agent, bench) as (test, train):
            readouts = readout_in_batches(
                agent,
                train.labelled(self.train_items or min(train.usual_count(_EPISODES), _MOST_ITEMS)),
                test.labelled(self.items),
                [layer.name for layer in self.layers(agent)],
                seed=bench.seed,
                shuffle_labels=self.shuffle_labels,
            )
        metrics = {stage: {"readout": each.accuracy} for stage, each in readouts.items()}
        return Reading(metrics, arrays={"items": np.array(readouts[RETINA][1:])})

    def charts(self, results: Readings) -> Iterator[Chart]:
        if final := results.final(self.name):
            numbers = final.table(_scores)
            drawn = numbers.replace({"layer": {RETINA: "pixels"}})
            labels = "Read from", "Share of test items named"
            figure = plot_lines(drawn, "layer", "readout", labels, results.colours, limits=(0, 1))
            figure.axes[0].set_ylim(0, 1.02)
            fitted, scored = (_count_range(numbers[key].tolist()) for key in ("fitted", "scored"))
            shuffled = " with shuffled labels" if self.shuffle_labels else ""
            caption = (
                f"A logistic regression, fitted to {fitted} items{shuffled} and tested on "
                f"{scored} others. {MEANS}"
            )
            yield Chart(self.name, f"Linear readout ({self.name})", caption, figure, numbers)

    @contextmanager
    def _open(self, agent: Agent, bench: Bench) -> Iterator[tuple[Items, Items]]:
        """Open the test's items, and those to fit to, which have none of the test's pictures."""
        if bench.training is None:
            raise ValueError("a readout needs a bench with a training world")
        # Use another seed, or a world that draws its items at random would repeat the test items.
        other, name = replace(bench, seed=bench.seed ^ 1), self.train or self.world
        with bench.world(self.world) as test, bench.training(name) as train:
            yield Items(agent, bench, self.world, test), Items(agent, other, name, train)


def _scores(reading: Reading) -> dict[str, Any]:
    fitted, scored = reading.arrays["items"]
    return metrics_by_layer(reading) | {"fitted": fitted, "scored": scored}


def _count_range(counts: list[int]) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"
