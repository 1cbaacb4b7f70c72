"""The whole cortex as one Brian2 network."""

import numpy as np

from ..network import Network
from ..state import State
from ..wiring import Connection
from . import exchange, projections
from .area import Area
from .brian import Builder, Group, Runner, values
from .exchange import Link
from .motor import Motor, Readout


class Circuit:
    """Builds every group and synapse, and copies its state into and out of them."""

    def __init__(self, network: Network, state: State) -> None:
        self.network, self.builder, self._state = network, Builder(), state
        self.retina = self.builder.neurons(
            "retina", network.retina.size, "z : 1", {"spike": "z != 0"}
        )
        self.motor = Motor(self.builder, network)
        self.from_retina: list[Runner] = []
        self.from_motor: list[Runner] = []
        self.areas: dict[str, Area] = {}
        self.readouts: dict[str, Readout] = {}
        for name, wiring in network.wiring.items():
            below = self.areas.get(wiring.source.name)
            self.areas[name] = Area(self.builder, network, wiring, below)
        for name, area in self.areas.items():
            wiring = area.wiring
            for dendrite in area.dendrites:
                group, first, pathways = self._find_source(dendrite.connection)
                pathways.append(projections.connect(self.builder, area, dendrite, group, first))
            if wiring.has_fan_out or wiring.layer.births == "taught":
                motor, first = self.motor.neurons, network.among_motor(wiring.motor).start
                self.from_motor.append(projections.detect_lesson(self.builder, area, motor, first))
            if wiring.votes:
                self.readouts[name] = Readout(self.builder, network, area, self.motor.neurons)
                self.from_motor += self.readouts[name].on_lesson
        for area in self.areas.values():
            area.expose_rule_variables()

    def _find_source(self, connection: Connection) -> tuple[Group, int, list[Runner]]:
        """Return a connection's source as a group and its first neuron there, and its pathways."""
        source = connection.source
        if connection.timing == "taught":
            return self.motor.neurons, self.network.among_motor(source).start, self.from_motor
        if source.start < self.network.retina.stop:
            return self.retina, source.start, self.from_retina
        sender = self.areas[source.name]
        return sender.neurons, 0, sender.on_echo if connection.timing == "last" else sender.on_spike

    def load(self) -> None:
        """Copy the state in. `sum_norms` must follow, once the code has been prepared."""
        for live, stored, index in self._links():
            live[...] = stored[index]
        for name, area in self.areas.items():
            exchange.prepare_loaded(area, self._state.sheets[name])

    def sum_norms(self) -> None:
        """Sum the norms of the weights by the code that does so in life, so that no bit differs."""
        for area in self.areas.values():
            _send_to_all(area.neurons, "learn", area.on_learning)
        for name, readout in self.readouts.items():
            values(readout.synapses, "total")[:] = 0
            _send_to_all(self.areas[name].neurons, "fired", readout.after_change)

    def store(self) -> None:
        """Copy the state out."""
        for live, stored, index in self._links():
            stored[index] = live

    def matches_state(self) -> bool:
        """Return whether the circuit holds exactly the state."""
        return all(np.array_equal(live, stored[index]) for live, stored, index in self._links())

    def learned(self) -> list[np.ndarray]:
        """Return Brian2's own arrays of all that the state holds."""
        return [link.live for link in self._links()]

    def _links(self) -> list[Link]:
        sheets = self._state.sheets
        links = [Link(values(self.motor.neurons, "held"), self._state.held)]
        for name, area in self.areas.items():
            links += exchange.links(area, sheets[name])
        return links + [Link(each.weights, sheets[n].motor) for n, each in self.readouts.items()]


def _send_to_all(neurons: Group, event: str, pathways: list[Runner]) -> None:
    """Run the pathways once, as if every neuron had had the event."""
    events = values(neurons, f"_{event}space")
    events[:] = np.arange(len(events))  # every neuron, and then their number
    for pathway in pathways:
        for code in pathway.code_objects:
            code.run()
    events[-1] = 0
