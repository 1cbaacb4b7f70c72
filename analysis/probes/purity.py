"""Whether each neuron stands for one class, and where on the sheet the classes lie."""

from collections.abc import Iterator
from contextlib import closing
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from ...agents import Agent
from ...cortex import Layer
from .. import arrangement, class_clustering
from ..classes import purity_from_tallies, shuffled_purity, tally_classes
from ..drawing import draw_class_map
from .items import Items, class_names, labelled_batches
from .layers import LayerProbe, LayerReading
from .metric import Column, Metric, share
from .panels import NeuronMeasure
from .probe import Bench, Chart, HeldOutProbe
from .readings import Reading, Readings


class Purity(LayerProbe, HeldOutProbe):
    """Tallies the classes of a world's items by their winning neuron, with no teacher.

    Attributes
    ----------
    items
        The most items to show. By default, all.
    """

    headlines: ClassVar = ("purity", "purity_shuffled")
    quick: ClassVar = False

    items: PositiveInt | None = None

    def definitions(self) -> dict[str, Metric]:
        return {
            "purity": share("The share of items whose winner wins most for their class."),
            "purity_shuffled": share(
                "The purity of the same winners with the labels shuffled, which is its chance "
                "level. It is high where there are few items for each neuron.",
                label="purity by chance",
            ),
            "class_clustering": Metric(
                "How far neurons of one class lie side by side: 1 as each gathers in one region.",
                high=1,
                chance=0,
            ),
        }

    def column_definitions(self) -> dict[str, Column]:
        return {
            "purity": Column("The share of a neuron's wins that are for its class.", low=0, high=1),
            "class": Column("The class for which a neuron wins most.", scale="classes"),
            "items_won": Column("How many of the items a neuron wins.", low=0),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        batches = labelled_batches(agent, bench, self.world, 1)
        tally_classes(agent, self.layers(agent)[0].name, batches)

    def measure_layer(self, agent: Agent, layer: Layer, bench: Bench) -> LayerReading:
        with closing(bench.world(self.world)) as env:
            batches = Items(agent, bench, self.world, env).labelled(self.items)
            wins, firing = tally_classes(agent, layer.name, batches)
            arrays = {"names": class_names(agent, env)}
        result, chance = purity_from_tallies(wins, firing), shuffled_purity(wins, bench.seed)
        layout = arrangement(agent, layer.name)
        neurons = {"purity": result.neurons, "class": result.classes, "items_won": wins.sum(axis=1)}
        neurons = {name: values[layout.recorded.ravel()] for name, values in neurons.items()}
        clustering = class_clustering(layout.as_map(neurons["class"]))
        metrics = {
            "purity": result.purity,
            "class_clustering": clustering,
            "purity_shuffled": chance,
        }
        return LayerReading(metrics, neurons, arrays)

    def charts(self, results: Readings) -> Iterator[Chart]:
        return map(_class_maps, NeuronMeasure.in_each_layer(results, self.name, "class"))


def _class_maps(measure: NeuronMeasure) -> Chart:
    """Chart each condition's map of classes, renumbered so that one class has one colour in all."""
    lists = [measure.arrays(each, "names")[0] for each in measure.readings.firsts.values()]
    names = pd.unique(np.concatenate(lists)).tolist()

    def classes(reading: Reading) -> np.ndarray:
        numbers = pd.Series(pd.Index(names).get_indexer(measure.arrays(reading, "names")[0]))
        return numbers.reindex(measure.values(reading)).to_numpy(float)

    chart = measure.maps(
        "Class map",
        "The class for which each neuron wins most; grey neurons never fire.",
        lambda sheet, ax: draw_class_map(sheet, names, ax),
        classes,
    )
    chart.numbers["class"] = chart.numbers["class"].map(dict(enumerate(names)).get)
    return chart
