"""The wiring of a whole cortex: which senses, layers and motor neurons feed which."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ..basics.validation.spelling import check_known
from . import geometry
from .layer import MOST_NEURONS, MOTOR, NEXT, Layer
from .projection import Projection
from .wiring import INPUT, TOP_DOWN, Connection, Population, Wiring

RETINA = "retina"


class Network:
    """Layers between senses and motor neurons.

    Parameters
    ----------
    senses
        Channels, height and width of each sense. All of them together are ``"retina"``.
    layers
        In the order in which they compute.
    motor
        For each part of the action, the sizes of its groups of mutually exclusive motor neurons.
    """

    def __init__(
        self,
        senses: Mapping[str, tuple[int, int, int]],
        layers: Sequence[Layer],
        motor: Mapping[str, Sequence[int]],
    ) -> None:
        _check_names(senses, layers)
        self.layers = tuple(layers)
        self._populations: dict[str, Population] = {}
        self.size = 0
        """Length of the activity vector."""
        for name, shape in senses.items():
            self._populations[name] = self._add_population(name, shape)
        whole = next(iter(senses.values())) if len(senses) == 1 else (1, 1, self.size)
        self.retina = self._populations[RETINA] = Population(RETINA, 0, whole)
        sources = self._place_layers()
        first_motor = self.size
        self._motor_parts = {
            name: self._add_population(MOTOR, (1, 1, sum(motor[name]))) for name in motor
        }
        self.motor = Population(MOTOR, first_motor, (1, 1, self.size - first_motor))
        sizes = [size for groups in motor.values() for size in groups]
        self.groups = np.array([0, *accumulate(sizes)])
        """Bounds of the motor groups, counted from the first motor neuron."""
        self.wiring = self._wire(sources)
        self._check_motor()

    @property
    def sweeps(self) -> int:
        """How many passes over the layers take an imposed action down through every fan-out."""
        return 1 + sum(w.has_fan_out and not w.votes for w in self.wiring.values())

    def find(self, name: str) -> Wiring:
        """Return the wiring of the layer of that name, or raise with a spelling hint."""
        return self.wiring[check_known("layer", name, self.wiring)]

    def among_layers(self, part: Population) -> slice:
        """Return a layer's indices, counted from the first layer's neurons, as in a record."""
        return slice(part.start - self.retina.stop, part.stop - self.retina.stop)

    def among_motor(self, part: Population) -> slice:
        """Return some motor neurons' indices, counted from the first motor neuron."""
        return slice(part.start - self.motor.start, part.stop - self.motor.start)

    def groups_in(self, part: Population) -> np.ndarray:
        """Return those of the `groups`' bounds that belong to some motor neurons."""
        own = self.among_motor(part)
        return self.groups[(self.groups >= own.start) & (self.groups <= own.stop)]

    def _add_population(self, name: str, shape: tuple[int, int, int]) -> Population:
        population = Population(name, self.size, shape)
        self.size = population.stop
        return population

    def _find_earlier(self, layer: Layer, setting: str, *others: str) -> Population:
        """Return the sense or earlier layer that a layer's `setting` names."""
        name, known = getattr(layer, setting), [*self._populations, *others]
        check_known("sense or earlier layer", name, known, f"layers.{layer.name}.{setting}")
        return self._populations[name]

    def _place_layers(self) -> dict[str, Population]:
        """Give each layer its neurons, and return its input by its name."""
        sources, below = {}, self.retina
        for layer in self.layers:
            sources[layer.name] = self._find_earlier(layer, "input") if layer.input else below
            if layer.has_attention:
                self._find_earlier(layer, "top_down_from", MOTOR, NEXT)
            shape = _output_shape(layer, sources[layer.name])
            below = self._populations[layer.name] = self._add_population(layer.name, shape)
        return sources

    def _wire(self, sources: dict[str, Population]) -> dict[str, Wiring]:
        """Wire the layers from the top down, since each inherits the motor of the one it feeds."""
        wiring: dict[str, Wiring] = {}
        known, remembered = self._populations, set()
        guides = {known[layer.top_down_from] for layer in self.layers if layer.has_attention}
        for layer in self.layers:
            for projection in layer.projections:
                if source := known.get(projection.source):
                    (guides if source.start < known[layer.name].start else remembered).add(source)
        for layer in reversed(self.layers):
            sheet = known[layer.name]
            above = next((w for w in reversed(wiring.values()) if w.source == sheet), None)
            inherited = above.motor if above else self.motor
            motor = self._motor_part(layer.name, layer.motor) if layer.motor else inherited
            feedback = above.neurons if above and layer.top_down_from == NEXT else motor
            feedback = known[layer.top_down_from] if layer.has_attention else feedback
            wiring[layer.name] = Wiring(
                layer,
                sheet,
                tuple(self._connect(layer, sheet, sources[layer.name], feedback, motor)),
                feedback,
                motor,
                votes=above is None and (bool(layer.motor) or sheet not in guides),
                is_remembered=sheet in remembered,
            )
            self._check_fit(wiring[layer.name], above)
        return dict(reversed(wiring.items()))

    def _connect(
        self,
        layer: Layer,
        sheet: Population,
        source: Population,
        feedback: Population,
        motor: Population,
    ) -> Iterator[Connection]:
        """Yield the layer's connections. `Layer.top_down` is short for one more projection."""
        inputs, updates = geometry.input_windows(layer, source.shape), layer.arithmetic.updates
        yield Connection(
            INPUT, source, 1, False, "present", inputs, layer.rule, updates[""], layer.first_weights
        )
        projections = [(each, self._find_source(layer, each, motor)) for each in layer.projections]
        if layer.takes_top_down and layer.top_down_from != NEXT:
            table = {"from": feedback.name, "name": TOP_DOWN, "weight": layer.top_down}
            projections.insert(0, (Projection(**table, top_down=True), feedback))
        grid = geometry.places(layer, source.shape) if layer.columns else layer.shape
        for each, population in projections:
            timing = "present" if population.start < sheet.start else "last"
            if population.start >= self.motor.start:
                timing = "taught"
            elif population == sheet and layer.settle:
                timing, population = "settling", replace(sheet, shape=(inputs.features, *grid))
            _check_window(f"layers.{layer.name}.projections.{each.name}", each, timing, population)
            places = inputs if timing == "present" else grid
            top_down = timing == "taught" if each.top_down is None else each.top_down
            yield Connection(
                each.name,
                population,
                (Layer.top_down if top_down else 1) if each.weight is None else each.weight,
                top_down,
                timing,
                geometry.projected_windows(each.window, population.shape, places, inputs.features),
                each.rule or layer.rule,
                updates[each.name if each.rule else ""],
                each.first_weights,
            )

    def _find_source(self, layer: Layer, projection: Projection, motor: Population) -> Population:
        parts = {f"{MOTOR}.{name}": part for name, part in self._motor_parts.items()}
        known = self._motor_parts | parts | self._populations | {MOTOR: motor}
        path = f"layers.{layer.name}.projections.{projection.name}.from"
        return known[check_known("sense, layer or motor", projection.source, known, path)]

    def _motor_part(self, layer: str, name: str) -> Population:
        check_known("part of the action", name, self._motor_parts, f"layers.{layer}.motor")
        return self._motor_parts[name]

    def _check_fit(self, wiring: Wiring, above: Wiring | None) -> None:
        layer, (_, height, width) = wiring.layer, wiring.source.shape
        path = f"layers.{layer.name}"
        if layer.window and layer.window > min(height, width):
            raise ValueError(
                f"{path}.window: {layer.window} does not fit its input of {height}×{width}"
            )
        if "frames_per_day" in layer.arithmetic.reads and not layer.frames_per_day:
            raise ValueError(
                f"{path}.rule tells the time in days: give the scenario a day or, in Python, the "
                "layer its frames_per_day"
            )
        if layer.top_down_from == NEXT and not (above or wiring.votes):
            raise ValueError(
                f"{path}.top_down_from: 'next' needs a layer or motor neurons that this one "
                "feeds, and it only guides another's attention; use 'motor'"
            )
        groups = len(self.groups_in(wiring.motor)) - 1
        if layer.recycle and not (wiring.votes and groups == 1):
            raise ValueError(f"{path}.recycle: only a last layer that names one class can recycle")

    def _check_motor(self) -> None:
        served = [wiring.motor for wiring in self.wiring.values() if wiring.votes]
        for name, part in self._motor_parts.items():
            if part not in served and self.motor not in served:
                raise ValueError(f"no layer serves the action's {name!r}: set a last layer's motor")


def _check_window(path: str, projection: Projection, timing: str, source: Population) -> None:
    window, (_, height, width) = projection.window, source.shape
    if window and timing == "taught":
        raise ValueError(f"{path}.window: motor neurons lie on no map, so they have no window")
    if window and timing != "present" and window % 2 == 0:
        raise ValueError(f"{path}.window: {window} must be odd, to have a neuron at its centre")
    if window and window >= 3 * max(height, width):
        raise ValueError(f"{path}.window: {window} is far wider than its {height}×{width} source")


def _output_shape(layer: Layer, source: Population) -> tuple[int, int, int]:
    """Return the channels, height and width of a layer's neurons, or raise if columns misfit."""
    if layer.columns is None:
        return 1, *layer.shape
    path, (_, height, width) = f"layers.{layer.name}", source.shape
    if layer.columns.window > min(height, width):
        raise ValueError(
            f"{path}.columns.window: {layer.columns.window} does not fit its input "
            f"{source.name!r}, of {height}×{width}"
        )
    down, across = geometry.places(layer, source.shape)
    if layer.size * down * across > MOST_NEURONS:
        raise ValueError(
            f"{path}.columns: {layer.size:,} features at {down}×{across} places are over the "
            f"limit of {MOST_NEURONS:,} neurons; take a longer stride or smaller frames"
        )
    if layer.pool is None:
        return layer.size, down, across
    if layer.pool.shape[0] > down or layer.pool.shape[1] > across:
        raise ValueError(
            f"{path}.pool.shape: {list(layer.pool.shape)} asks for more pools than the layer's "
            f"{down}×{across} places"
        )
    pools = layer.size * math.prod(layer.pool.shape)
    if 2 * layer.whiten > pools:
        raise ValueError(
            f"{path}.pool.whiten: {layer.whiten} is more than half of the layer's {pools:,} "
            "neurons, and would leave little but noise"
        )
    return layer.size, *layer.pool.shape


def _check_names(senses: Mapping[str, object], layers: Sequence[Layer]) -> None:
    if not layers:
        raise ValueError("layers: a cortex needs at least one")
    taken = {RETINA, MOTOR, NEXT, *senses}
    for layer in layers:
        if layer.name in taken:
            raise ValueError(f"layers.{layer.name}: that name is already taken")
        taken.add(layer.name)
