"""Who sees whom: the populations of a network, and one layer's connections to them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from . import geometry
from .layer import NEXT, Layer
from .rules import Rule, Update

INPUT, TOP_DOWN = "input", "top_down"
"""The names of the two connections that a layer's own settings describe."""


@dataclass(frozen=True)
class Population:
    """A sense, a layer or motor neurons, as a range of the activity vector.

    That vector lists all the senses, then the layers, then the motor neurons.
    """

    name: str
    start: int
    shape: tuple[int, int, int]
    """Channels, height and width."""

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def stop(self) -> int:
        return self.start + self.size


@dataclass(frozen=True)
class Connection:
    """A set of synapses onto a layer: its input, its top-down input, or a `Projection`."""

    name: str
    source: Population
    """Under `timing` ``"settling"``, it has the shape of the layer's cells."""
    weight: float
    top_down: bool
    """See `Projection.top_down`."""
    timing: Literal["present", "taught", "last", "settling"]
    """When its source is active: earlier in this frame, while an action is imposed, in the frame
    before, or in the step before of the layer's settling."""
    windows: geometry.Windows
    rule: Rule
    update: Update
    first_weights: str = ""

    @property
    def fan_in(self) -> int:
        """How many synapses each cell has, counting any that an edge cuts off."""
        return self.windows.fan_in

    @property
    def excites(self) -> bool:
        """Whether it gives input to a neuron whose own is blank."""
        return self.weight > 0 and not self.top_down and self.timing != "settling"


@dataclass(frozen=True)
class Wiring:
    """One layer's connections to the rest of the network.

    Three things are counted, and in a flat sheet they are equal. `cells` compete: there is one for
    each feature at each place. `rows` are their weight vectors, which shared columns have in
    common. `neurons` are what the rest of the network sees: the cells, or the pools over them.
    """

    layer: Layer
    neurons: Population
    """A flat sheet is one channel. Columns have a channel for each feature."""
    connections: tuple[Connection, ...]
    """Its input, then any weights of its own for top-down input, then its projections."""
    feedback: Population
    """Where `Layer.top_down` comes from."""
    motor: Population
    """The motor neurons that the layer serves."""
    votes: bool
    """Whether the layer is the last of a pathway, and so drives its motor neurons."""
    is_remembered: bool
    """Whether the state keeps its last firing, because it projects to itself or further back."""

    @property
    def source(self) -> Population:
        """Where bottom-up input comes from."""
        return self.connections[0].source

    @property
    def has_fan_out(self) -> bool:
        """Whether top-down input comes back through the next layer's weights (Eq. 11)."""
        return self.layer.top_down_from == NEXT and self.layer.takes_top_down

    @property
    def fan_in(self) -> int:
        """How many bottom-up synapses each cell has."""
        return self.connections[0].fan_in

    @property
    def windows(self) -> tuple[np.ndarray, np.ndarray]:
        """The `Windows.table` of the layer's input."""
        return self.connections[0].windows.table

    @property
    def places(self) -> tuple[int, int]:
        """The rows and columns of places that have a column; (1, 1) for a flat sheet."""
        return geometry.places(self.layer, self.source.shape)

    @property
    def cells(self) -> int:
        """Features times places. Cell j is feature j // places at place j % places."""
        return self.layer.size * math.prod(self.places)

    @property
    def rows(self) -> int:
        """How many rows of weights the layer has."""
        return self.layer.size if self.layer.shared else self.cells

    @property
    def row_of(self) -> np.ndarray:
        """(cells,) each cell's row of weights, which is also where its age and wins are."""
        return np.arange(self.cells) // (self.cells // self.rows)

    @cached_property
    def pooling(self) -> np.ndarray | None:
        """(pools, places): the weights of each pool's mean, or None if the layer has no `pool`."""
        if self.layer.pool is None:
            return None
        down, across = (self.layer.pool.weights(*axis) for axis in enumerate(self.places))
        return np.kron(down, across)

    def per_neuron(self, values: np.ndarray) -> np.ndarray:
        """Turn a value for each row of weights into one for each neuron. A pool takes the mean."""
        cells = values[self.row_of]
        if self.pooling is None:
            return cells
        return (cells.reshape(self.layer.size, -1) @ self.pooling.T).ravel()
