"""Every layer's response to one item (the paper's Fig. 9c)."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from ...agents import Agent
from ...basics.validation.spelling import unknown_name
from ...envs import Images
from .. import arrangement
from ..classes import check_labels
from ..drawing.stimuli import plot_layer_firing
from ..recording import record_trials
from .items import class_names, hold_stills, open_images, posed_stills
from .metric import Column
from .probe import Bench, Chart, Probe
from .readings import Reading, Readings


class Responses(Probe):
    """Shows one item, centred, with no teacher.

    Attributes
    ----------
    world
        The Images world that holds the item.
    item
        The item's index, or the name of a class, whose first item is shown.
    """

    quick: ClassVar = False

    world: str
    item: NonNegativeInt | str = 0

    def column_definitions(self) -> dict[str, Column]:
        return {
            "drive": Column("The response to the item, before lateral inhibition."),
            "firing": Column("The response to the item, after lateral inhibition."),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        self.measure(agent, bench)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        world = open_images(agent, bench, self.world)
        frames, labels = posed_stills(world, np.array([self._item_index(world)]))
        check_labels(agent.action_space, frames, labels)
        ((_, (drive, firing, answers)),) = record_trials(agent, hold_stills(agent, bench, frames))
        names = class_names(agent, world)[[labels[0], answers[0]]]
        neurons, arrays = {}, {"frame": frames[0], "names": names}
        for name in drive:
            layout = arrangement(agent, name)
            recorded = layout.recorded.ravel()
            neurons[name] = {"drive": drive[name][0, recorded], "firing": firing[name][0, recorded]}
            if layout.wiring.layer.columns:
                arrays[f"{name}.drive"] = drive[name][0].reshape(layout.shape)
                arrays[f"{name}.firing"] = firing[name][0].reshape(layout.shape)
        return Reading(neurons=neurons, arrays=arrays)

    def charts(self, results: Readings) -> Iterator[Chart]:
        if not (first := results.final(self.name).first()):
            return
        rows, has_columns = {}, False
        for condition, animals in first.items():
            ((seed, reading),) = animals.items()
            moment, firing = results.animals[condition][seed][0], {}
            for layer, ages in moment.ages.items():
                recorded = reading.neurons[layer]["firing"].reshape(ages.shape)
                firing[layer] = reading.arrays.get(f"{layer}.firing", recorded)
            shown, answer = reading.arrays["names"]
            words = f"Shown “{shown}”, answers “{answer}”"
            rows[condition] = reading.arrays["frame"], words, firing
            has_columns |= bool(moment.labels)
        caption = "Firing after lateral inhibition, in the first animal of each condition."
        if has_columns:
            caption += " A layer of columns has a tile for each feature, which maps its places."
        figure, numbers = plot_layer_firing(rows), first.table(_neurons)
        yield Chart(self.name, "Responses to one item", caption, figure, numbers)

    def _item_index(self, world: Images) -> int:
        if isinstance(self.item, int):
            if self.item >= world.items:
                raise ValueError(f"item: {self.world!r} has only the items 0 to {world.items - 1}")
            return self.item
        seen = set()
        for index in range(world.items):
            name = world.class_names[posed_stills(world, np.array([index]))[1][0]]
            if name == self.item:
                return index
            seen.add(name)
        raise ValueError(f"item: {unknown_name('class', self.item, sorted(seen))}")


def _neurons(reading: Reading) -> Any:
    """Return a row for every neuron. A layer of columns has them all only in the `arrays`."""
    tables = []
    for layer, recorded in reading.neurons.items():
        drive, firing = (
            reading.arrays.get(f"{layer}.{signal}", recorded[signal]).ravel()
            for signal in ("drive", "firing")
        )
        columns = {"layer": layer, "neuron": range(len(drive)), "drive": drive, "firing": firing}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
