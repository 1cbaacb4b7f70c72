"""The frames that drive each neuron most, as pictures."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, ClassVar

import numpy as np
from gymnasium.spaces import flatdim
from matplotlib.axes import Axes
from pydantic import Field, PositiveInt

from ...agents import Agent
from .. import BestStimuli, arrangement, best_stimuli, crop_to_views
from ..arrangement import central_square, recorded_neurons
from ..best_stimuli import NO_PICTURE
from ..drawing.layouts import side_by_side
from ..drawing.stimuli import draw_best_stimuli
from ..fields import image_sense
from ..recording import context_length
from ..thumbnails import shrink_to_bytes
from .items import checked_world, independent_clips, world_or_home
from .layers import LayerProbe
from .panels import MOST_CONDITIONS, which_drawn
from .probe import Bench, Chart
from .readings import ByAnimal, Reading, Readings

_FRAMES, _MOST_NUMBERS = 5000, 1 << 25  # limits on the frames shown
_BYTES, _MOST_NEURONS, _WIDEST = 1 << 21, 400, 32  # limits on the pictures stored for a layer


class BestStimuliProbe(LayerProbe):
    """Shows frames of a world one at a time, and keeps those that drive each neuron most.

    By default it measures the first animal of each condition, at the end of its life.

    Attributes
    ----------
    world
        The source of the frames. By default the present phase's world, with its restrictions.
    frames
        How many frames to choose from. By default 5,000, or as many as fit in 128 MB.
    count
        How many frames to keep for each neuron.
    """

    once: ClassVar = True

    seeds: PositiveInt | None = 1
    world: str | None = None
    frames: Annotated[int, Field(ge=1, le=100_000)] | None = None
    count: Annotated[int, Field(ge=1, le=25)] = 4

    def check(self, agent: Agent, bench: Bench) -> None:
        for layer in self.layers(agent):
            image_sense(agent, layer.name)
        if self.world:
            checked_world(agent, bench, self.world)
        most = 4 * self._frames_that_fit(agent)
        if self.frames and self.frames > most:
            raise ValueError(f"frames: at most {most:,} of these fit in 512 MB")

    def measure(self, agent: Agent, bench: Bench) -> Reading:
        count = self.frames or min(_FRAMES, self._frames_that_fit(agent))
        with closing(world_or_home(bench, self.world)) as world:
            clips = independent_clips(agent, bench, world, count)
        arrays = {}
        for layer in self.layers(agent):
            recorded = recorded_neurons(agent, layer.name)
            best = best_stimuli(agent, layer.name, clips, self.count, recorded)
            arrays |= best_arrays(agent, layer.name, clips, best, _BYTES)
        return Reading(arrays=arrays)

    def charts(self, results: Readings) -> Iterator[Chart]:
        return best_charts(results, self.name)

    def _frames_that_fit(self, agent: Agent) -> int:
        return max(1, _MOST_NUMBERS // (flatdim(agent.observation_space) * context_length(agent)))


def best_arrays(
    agent: Agent, layer: str, clips: np.ndarray, best: BestStimuli, most_bytes: int
) -> dict[str, np.ndarray]:
    """Return the arrays that `best_charts` draws, cropped to the sheet's centre and `most_bytes`.

    `best` has a row for each of the `recorded_neurons`.
    """
    layout = arrangement(agent, layer)
    recorded = layout.recorded.ravel()
    items = np.full((layout.wiring.neurons.size, best.items.shape[1]), NO_PICTURE)
    items[recorded] = best.items

    def crops(indices: np.ndarray) -> np.ndarray:
        views = crop_to_views(agent, layer, clips, items, recorded[indices])
        return shrink_to_bytes(views, _WIDEST)

    sheet = np.arange(len(recorded)).reshape(layout.recorded.shape)
    most = min(most_bytes // crops(sheet[0, :1]).size, _MOST_NEURONS)
    chosen = sheet[central_square(sheet.shape, most)]
    arrays = {
        "neurons": recorded[chosen],
        "corner": np.array(np.unravel_index(chosen[0, 0], sheet.shape)),
        "items": best.items[chosen],
        "drive": best.drive[chosen],
        "pictures": np.array([crops(row) for row in chosen]),
    }
    return {f"best.{name}.{layer}": array for name, array in arrays.items()}


def best_charts(results: Readings, probe: str) -> Iterator[Chart]:
    """Yield a chart for each layer, with the sheet of each condition's first animal."""
    final = results.final(probe)
    keys = (key for each in final.firsts.values() for key in each.arrays)
    layers = [key.removeprefix("best.items.") for key in keys if key.startswith("best.items.")]
    return (_chart(probe, layer, final) for layer in dict.fromkeys(layers))


def _chart(probe: str, layer: str, final: ByAnimal[Reading]) -> Chart:
    def stored(reading: Reading, name: str) -> np.ndarray:
        return reading.arrays[f"best.{name}.{layer}"]

    def draw(reading: Reading, ax: Axes) -> None:
        missing = (stored(reading, "items") == NO_PICTURE)[..., None, None, None]
        pictures = np.where(missing, np.nan, stored(reading, "pictures") / 255)
        draw_best_stimuli(pictures, ax, tuple(stored(reading, "corner")))

    def numbers(reading: Reading) -> dict[str, np.ndarray]:
        items, (top, left) = stored(reading, "items"), stored(reading, "corner")
        row, column, rank = found = np.nonzero(items != NO_PICTURE)
        names = reading.arrays.get("names")
        return {
            "neuron": stored(reading, "neurons")[row, column],
            "row": row + top,
            "column": column + left,
            "rank": rank + 1,
            "picture": items[found] if names is None else names[items[found]],
            "drive": stored(reading, "drive")[found],
        }

    final = final.having(lambda each: f"best.items.{layer}" in each.arrays)
    first = final.first(MOST_CONDITIONS)
    figure = side_by_side(first.firsts, draw)
    figure.set_size_inches(*figure.get_size_inches() * (2.2 if len(first) < 3 else 1.5))
    caption = (
        "The first animal of each condition; of a large sheet, the middle. Each tile holds the "
        "pictures that drive one neuron most, the best at the top left, cut to what it can see. "
        f"For an on-off retina, each is stretched from black to white.{which_drawn(final)}"
    )
    title = f"Best stimuli in {layer} ({probe})"
    return Chart(f"{probe}-{layer}-best", title, caption, figure, first.table(numbers))
