"""The pictures that the report needs of every animal: its fields, and what it was seeing."""

from contextlib import closing
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...agents import Agent
from ...agents.retina import ImageSense
from ..thumbnails import field_thumbnails, first_image, frame_thumbnails
from .probe import Bench, Probe
from .readings import Reading
from .rollout import SAMPLE_SIZE, sample_observations

SEEN, CHANNELS = "seen", "channels"
CHANNELS_NOTE = "Stacked frames, and any channels other than RGB, stand side by side in order."


class Fields(Probe):
    """Stores receptive fields and sample frames for the report. It has no metrics.

    Its arrays are

    ``fields.LAYER``
        The layer's `field_thumbnails`.
    ``seen``
        The `frame_thumbnails` of some frames, at the end of a phase whose world shows images.
    ``channels``
        The number of channels that stand side by side in each picture, if there are several.

    Attributes
    ----------
    seen
        How many of the world's frames to keep.
    """

    quick: ClassVar = False

    seen: Annotated[int, Field(ge=1, le=200)] = SAMPLE_SIZE

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        arrays = {
            fields_key(each.name): field_thumbnails(agent, each.name) for each in agent.layers
        }
        if bench.end and (image := first_image(agent.observation_space)):
            with closing(bench.home()) as world:
                observations = sample_observations(world, bench.seed, self.seen)
            arrays[SEEN] = frame_thumbnails(observations, *image)
        return Reading(arrays=arrays | channels_array(agent))


def channels_array(agent: Agent) -> dict[str, np.ndarray]:
    """Return the array ``channels`` by its name, or nothing if no picture has several."""
    images = [sense.layout for sense in agent.senses.values() if isinstance(sense, ImageSense)]
    most = max((image.channels // (3 if image.rgb else 1) for image in images), default=1)
    return {CHANNELS: np.array(most)} if most > 1 else {}


def fields_key(layer: str) -> str:
    """Return the name of the array that holds a layer's fields."""
    return f"fields.{layer}"
