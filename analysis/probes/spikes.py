"""A few frames in spikes, from a copy of the animal on Brian2."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from gymnasium.spaces import Discrete
from pydantic import Field, PositiveInt

from ...agents import Agent
from ...agents.retina import ImageSense
from ...cortex import check_spiking
from ...cortex.network import MOTOR, Wiring
from ..spikes import Recording, hebbian_pictures, record_spikes
from ..thumbnails import first_image, frame_thumbnails
from . import spike_charts
from .fields import channels_array
from .items import checked_world, world_or_home
from .probe import Bench, Chart, Probe
from .readings import Reading, Readings
from .rollout import rollout


class Spikes(Probe):
    """Records every event of a few frames, and draws one frame in detail. It needs no compiler.

    By default it measures the first animal of each condition, at the end of its life.

    Attributes
    ----------
    layer
        The layer whose race to threshold is drawn. By default, the first.
    world
        The source of the frames. By default the present phase's world, with its restrictions.
    skip, frames
        How many frames to skip, and how many to record after that. The first recorded frame in
        which the layer fires is the one drawn in detail.
    taught
        Whether the copy of the animal is given the world's teacher.
    """

    once: ClassVar = True

    seeds: PositiveInt | None = 1
    layer: str | None = None
    world: str | None = None
    skip: Annotated[int, Field(ge=0, le=100_000)] = 0
    frames: Annotated[int, Field(ge=1, le=100)] = 6
    taught: bool = True

    def idle_settings(self, agent: Agent) -> dict[str, str]:
        return {} if agent.action_space != Discrete(1) else {"taught": "the animal has no task"}

    def check(self, agent: Agent, bench: Bench) -> None:
        self._wiring(agent)
        check_spiking(agent.network)
        if self.world:
            checked_world(agent, bench, self.world)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        with closing(world_or_home(bench, self.world)) as world:
            steps = islice(rollout(world, bench.seed), self.skip, self.skip + self.frames)
            frames, teacher, starts = zip(*steps, strict=True)
        recording = record_spikes(agent, frames, teacher if self.taught else None, np.array(starts))
        return self.to_reading(agent, frames, recording)

    def to_reading(self, agent: Agent, frames: Sequence[Any], recording: Recording) -> Reading:
        """Return the reading that stores a `recording` of the agent in these frames."""
        wiring = self._wiring(agent)
        name = wiring.layer.name
        shown = int(np.argmax(recording.winners[name] >= 0))
        sizes = dict(recording.sizes)
        if MOTOR not in set(recording.events["population"]):
            del sizes[MOTOR]
        arrays = {
            "layer": name,
            "shape": wiring.layer.shape,
            "places": math.prod(wiring.places),
            "top_k": wiring.layer.top_k,
            "shown": shown,
            "duration": recording.duration,
            "populations": list(sizes),
            "sizes": list(sizes.values()),
            "winner": recording.winners[name][shown],
            "weights": recording.weights[name][shown],
            "pictures": hebbian_pictures(agent, name, recording, shown),
        }
        arrays |= channels_array(agent) | _colour_channels(agent)
        if image := first_image(agent.observation_space):
            arrays["seen"] = frame_thumbnails([frames[shown]], *image)[0]
        arrays |= _columns("events", recording.events) | _columns("membranes", recording.membranes)
        return Reading(arrays={key: np.asarray(value) for key, value in arrays.items()})

    def charts(self, results: Readings) -> Iterator[Chart]:
        return spike_charts.charts(self.name, results.final(self.name))

    def _wiring(self, agent: Agent) -> Wiring:
        return agent.network.find(self.layer or agent.layers[0].name)


def _colour_channels(agent: Agent) -> dict[str, Any]:
    """Return the array that names the channels which carry colour to the cortex, if any do."""
    senses = [s for s in agent.senses.values() if isinstance(s, ImageSense) and s.in_colour]
    if not senses:
        return {}
    opponent = "brightness", "red-green", "blue-yellow"
    return {spike_charts.COLOURS: opponent if senses[0].opponent else ("red", "green", "blue")}


def _columns(name: str, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return a table's columns as arrays named ``NAME.COLUMN``, with text as NumPy strings."""
    return {f"{name}.{column}": np.array(values.tolist()) for column, values in table.items()}
