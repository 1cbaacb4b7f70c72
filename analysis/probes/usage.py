"""How much each neuron is used, and how sparsely a layer fires."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, ClassVar

from gymnasium.spaces import flatdim
from pydantic import Field

from ...agents import Agent
from ...cortex import Layer
from .. import activity, usage, usage_summary
from ..arrangement import recorded_neurons
from ..drawing import draw_sheet
from .items import checked_world, rollout_frames, world_or_home
from .layers import LayerProbe, LayerReading
from .metric import Column, Metric, share
from .panels import NeuronMeasure
from .probe import Bench, Chart
from .readings import Readings

_MOST_NUMBERS = 1 << 26


class Usage(LayerProbe):
    """Counts each neuron's wins since birth, and its firing for a sample of a world's frames.

    Attributes
    ----------
    world
        The source of the frames. By default the present phase's world, with its restrictions.
    frames
        The sample's size. By default four frames for each neuron, from 2,000 up to 20,000, or as
        many as fit in 256 MB.
    """

    headlines: ClassVar = ("never_won", "evenness")
    quick: ClassVar = False

    world: str | None = None
    frames: Annotated[int, Field(ge=1, le=100_000)] | None = None

    def definitions(self) -> dict[str, Metric]:
        return {
            "never_won": share("The share of neurons with no win since birth."),
            "evenness": share("How evenly wins are spread over the neurons: 1 if equally."),
            "silent": share("The share of neurons that never fire for the frames shown."),
            "blank": share("The share of the frames shown in which no neuron fires."),
            "active": share("The mean share of neurons that fire, in frames where any does."),
            "sparseness": share(
                "0 if all neurons fire alike, and 1 if one fires alone. It follows almost wholly "
                "from top_k and inhibition."
            ),
        }

    def column_definitions(self) -> dict[str, Column]:
        return {
            "usage": Column("Wins since birth, where 1 is an equal share.", low=0),
            "firing_share": Column("The share of the frames in which it fires.", low=0, high=1),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        super().check(agent, bench)
        if self.world:
            checked_world(agent, bench, self.world)

    def measure_layer(self, agent: Agent, layer: Layer, bench: Bench) -> LayerReading:
        numbers = max(agent.network.retina.size, flatdim(agent.observation_space))
        count = self.frames or min(max(4 * layer.size, 2_000), 20_000, _MOST_NUMBERS // numbers + 1)
        with closing(world_or_home(bench, self.world)) as world:
            fired = activity(agent, layer.name, *rollout_frames(world, count, bench.seed))
        shares = usage(agent, layer.name)
        metrics = usage_summary(shares, fired)
        neurons = {"usage": shares * len(shares), "firing_share": fired.firing_share}
        recorded = recorded_neurons(agent, layer.name)
        return LayerReading(metrics, {name: values[recorded] for name, values in neurons.items()})

    def charts(self, results: Readings) -> Iterator[Chart]:
        for measure in NeuronMeasure.in_each_layer(results, self.name, "usage"):
            yield measure.maps(
                "Use of neurons",
                "Wins since birth; 1 is an equal share, and the scale stops at 4.",
                lambda sheet, ax: draw_sheet(sheet, ax, "Wins / mean wins", (0, 4)),
            )
