"""What the animal's cortex would cost on a chip, for each item."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, ClassVar

import gymnasium as gym
import numpy as np
from pydantic import Field

from ...agents import Agent
from ...cortex.network import MOTOR
from ..cost import Episodes, check_countable, cost
from ..recording import batch_slices
from .items import checked_world, world_or_home
from .metric import Metric, share
from .probe import Bench, Probe
from .readings import Reading
from .rollout import rollout

_ENOUGH_FRAMES, _LONGEST_ITEM = 2_000, 10_000


class CostProbe(Probe):
    """Counts spikes, synaptic operations, sparsity and footprint, as NeuroBench defines them.

    An item is one episode. Its figures are for answering, and learning has its own.

    Attributes
    ----------
    world
        The source of the items. By default the present phase's world, with its restrictions.
    items
        How many to count over. The count ends sooner, with an item, once it has had 2,000 frames.
    """

    headlines: ClassVar = ("spikes", "effective_macs", "weight_updates")
    once: ClassVar = True

    world: str | None = None
    items: Annotated[int, Field(ge=1, le=100_000)] = 100

    def definitions(self) -> dict[str, Metric]:
        def count(meaning: str, unit: str = "") -> Metric:
            return Metric(meaning, unit, low=0)

        effective = "Synaptic operations for an item whose input and weight are both other than 0,"
        return {
            "frames_per_item": count("The frames of an item."),
            "input_spikes": count("The inputs that are active, summed over an item's frames."),
            "spikes": count("The neurons that fire, summed over an item's frames."),
            "effective_macs": count(f"{effective} where the input is graded."),
            "effective_acs": count(f"{effective} where the input is all 0 or 1."),
            "dense_operations": count("Synaptic operations for an item, if none were skipped."),
            "inhibitory_operations": count("The spikes that rivals receive, which have no weight."),
            "activation_sparsity": share("The share of zeros in the neurons' firing."),
            "connection_sparsity": share("The share of zeros in the weights that answering uses."),
            "footprint": count("The memory that answering needs.", "bytes"),
            "weight_updates": count("The weights that change if an item is learned."),
            "learning_footprint": count("The further memory that learning needs.", "bytes"),
        }

    def check(self, agent: Agent, bench: Bench) -> None:
        check_countable(agent)
        if self.world:
            checked_world(agent, bench, self.world)

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        with closing(world_or_home(bench, self.world)) as world:
            return Reading({MOTOR: cost(agent, self._episodes(agent, world, bench.seed))._asdict()})

    def _episodes(self, agent: Agent, world: gym.Env, seed: int) -> Iterator[Episodes]:
        """Yield batches of whole episodes."""
        most, steps, items = next(batch_slices(agent, 1)).stop, [], 0
        is_taught = world.action_space == agent.action_space
        for frames, step in enumerate(rollout(world, seed)):
            if step.start and steps:
                items += 1
                is_last = items == self.items or frames >= _ENOUGH_FRAMES
                if is_last or len(steps) >= most:
                    observations, lessons, starts = zip(*steps, strict=True)
                    yield (
                        observations,
                        np.array(starts),
                        lessons if is_taught else [None] * len(steps),
                    )
                    steps = []
                if is_last:
                    return
            steps.append(step)
            if len(steps) > _LONGEST_ITEM + most:
                raise ValueError(
                    f"an item is one episode, but this one is over {_LONGEST_ITEM:,} frames"
                )
