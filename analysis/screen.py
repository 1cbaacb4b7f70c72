"""The stimulus screen: sine gratings and spots, sized to what a layer's neurons can see."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Literal

import numpy as np

from ..agents import Agent, Camera, Response
from ..agents.retina import ImageSense
from ..agents.senses import Senses
from ..basics.frames.axes import CHANNEL, EYE, event_space
from .arrangement import neurons_or_all
from .fields import only_image_sense, pathway
from .gabor import across_bars
from .recording import batch_slices

GREY = 0.5

CONTRAST = 0.8
"""The gratings' usual Michelson contrast: their amplitude as a share of the grey."""


class Screen:
    """Makes patterns for one layer, and shows them to the agent on a mid-grey background.

    An animal that sees events gets, in each frame, those that a change from the grey would make.

    Attributes
    ----------
    agent, layer, neurons
        Whose responses are recorded. The `neurons` are numbers, by default all of the layer's.
    is_simple
        Whether those are simple cells: they read the retina and pool nothing.
    extent
        The diameter in pixels of what one neuron of the first layer sees.
    eyes
        The number of the agent's eyes.
    aperture
        A (height, width) mask of the pixels that gratings cover, or None if they cover all.
    """

    def __init__(
        self,
        agent: Agent,
        layer: str,
        contrast: float = CONTRAST,
        neurons: np.ndarray | None = None,
    ) -> None:
        if not 0 < contrast <= 1:
            raise ValueError(f"contrast must be above 0 and at most 1, not {contrast!r}")
        self.agent, self.layer, self._amplitude = agent, layer, GREY * contrast
        self.neurons = np.asarray(neurons_or_all(agent, layer, neurons))
        sense = only_image_sense(agent, "gratings")
        if sense.has_camera:
            agent = _without_camera(agent, sense)
            sense = only_image_sense(agent, "gratings")
        self._viewer, self._sense, self.eyes = agent, sense, sense.eyes
        first = pathway(agent, layer)[0].layer
        self.is_simple = first.name == layer and agent.network.find(layer).pooling is None
        window = first.columns.window if first.columns else first.window
        field = sense.field
        self.extent = int(window or min(field.any(axis=0).sum(), field.any(axis=1).sum()))
        self._down, self._right = (
            (axis - axis.mean()).astype(np.float32) for axis in np.indices(field.shape)
        )
        # Raw pixels carry the mean light, so a square frame's edges would favour 0° and 90°.
        # A round aperture that is as bright as its surround is the same at every angle.
        disc = np.hypot(self._down, self._right) <= max(field.shape) / 2
        self.aperture = field & disc if agent.retina.kind != "on-off" and not window else None

    def quadrature(self, angles: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
        """Return (n, 2, height, width): the cosine and sine waves of n gratings, about zero.

        Frequencies are in cycles per pixel. At phase φ a grating is cos φ times the first plus
        sin φ times the second; as φ grows it moves in the direction angle + 90°.
        """
        distance = across_bars(angles.astype(np.float32)[:, None, None], self._down, self._right)
        phase = distance * (2 * np.pi * frequencies).astype(np.float32)[:, None, None]
        waves = np.stack([np.cos(phase), np.sin(phase)], axis=1)
        if self.aperture is None:
            return waves
        return (waves - waves[..., self.aperture].mean(axis=-1)[..., None, None]) * self.aperture

    def spots(self) -> Iterator[np.ndarray]:
        """Yield batches of (n, height, width) Gaussian spots, from 0 to 1, that cover the screen.

        A spot is about half as wide as a neuron's view. A large screen shows several at once, two
        views apart.
        """
        period, sigma = 2 * self.extent, self.extent / 5
        offsets = np.arange(8, dtype=np.float32)[:, None, None] * period / 8

        def bumps(places: np.ndarray) -> np.ndarray:
            distances = (places - offsets + period / 2) % period - period / 2
            return np.exp(-np.square(distances / sigma) / 2)

        return (row * bumps(self._right) for row in bumps(self._down))

    def show(
        self,
        patterns: np.ndarray,
        eye: int | None = None,
        episode_length: int = 1,
        colour: np.ndarray | None = None,
    ) -> Response:
        """Play (frames, height, width) patterns, from -1 to 1, and return the agent's response.

        They are shown to all eyes, or to one `eye` while the other sees grey. The agent is reset
        every `episode_length` frames, so that one stimulus leaves no trace in the next. `colour`
        gives their amplitudes in red, green and blue; by default they are grey.
        """
        frames = self._frames(patterns, eye, colour)
        return self._viewer.respond(frames, np.arange(len(frames)) % episode_length == 0)

    def hold(
        self,
        patterns: np.ndarray,
        signal: Literal["drive", "firing"],
        eye: int | None = None,
        colour: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return (patterns, neurons): the response once each has filled the retina's history."""
        history, parts = self.agent.retina.history, []
        for batch in batch_slices(self.agent, len(patterns), history):
            response = self.show(patterns[batch].repeat(history, axis=0), eye, history, colour)
            parts.append(
                getattr(response, signal)[self.layer][history - 1 :: history, self.neurons]
            )
        return np.concatenate(parts)

    def passes(self, patterns: np.ndarray, colour: np.ndarray | None = None) -> np.ndarray:
        """Return whether each pattern of `show` passes the retina, and is not made blank."""
        frames = np.asarray(self._frames(patterns, None, colour), np.float32)
        return np.count_nonzero(self._sense.encode(frames), axis=1) > 0

    def visible(self, frequencies: np.ndarray, colour: np.ndarray | None = None) -> np.ndarray:
        """Return whether a grating of each frequency passes the retina."""
        waves = self.quadrature(np.zeros(len(frequencies)), frequencies)
        return self.passes(waves[:, 0], colour) | self.passes(waves[:, 1], colour)

    def _frames(
        self, patterns: np.ndarray, eye: int | None, colour: np.ndarray | None
    ) -> np.ndarray:
        layout = self._sense.layout
        deviations = np.zeros((len(patterns), self.eyes, *self._down.shape), np.float32)
        eyes = slice(None) if eye is None else slice(eye, eye + 1)
        deviations[:, eyes] = self._amplitude * patterns[:, None]
        if layout.events:
            change = deviations[:, :, None] / (GREY * Camera.contrast)
            counts = np.concatenate([-change, change], axis=2).clip(0)
            return layout.from_levels_unrounded(np.tile(counts, (1, 1, layout.channels // 2, 1, 1)))
        if colour is None:
            return layout.from_grey((GREY + deviations).clip(0, 1))
        steps = np.tile(colour.astype(np.float32), layout.channels // 3)[:, None, None]
        return layout.from_levels_unrounded((GREY + steps * deviations[:, :, None]).clip(0, 1))


def _without_camera(agent: Agent, sense: ImageSense) -> Agent:
    """Return a view of the agent that takes its camera's events, in place of the light."""
    view = copy(agent)
    view.observation_space = event_space(
        (sense.eyes, sense.channels, 2, *sense.field.shape), EYE, CHANNEL
    )
    view.senses = Senses(view.observation_space, replace(agent.retina, grey=False), agent.layers)
    return view
