"""The order of a frame: up through the layers to the answer, then the lesson, then learning."""

from itertools import pairwise

import numpy as np

from ..draws import layer_key
from ..engine import NO_RECORD, PRACTICE_WEIGHT, Block, Context, Outcome, Regime
from ..network import Network
from ..noise import Noise, noise_in_life, noise_in_probes
from ..runaway import check_firing, check_runaway
from ..state import State
from ..wiring import Connection, Population
from .columns import PlainColumns
from .layer import PlainLayer, fan_out_top_down, holds_skill
from .synapses import inverse

MOST_LOCAL_NEURONS = 10_000
"""Local inhibition is stated here with a matrix of every neuron against every other."""


class ReferenceEngine:
    """The multi-layer algorithm (IV-B). Advances a state's own arrays in place."""

    def __init__(self, network: Network, state: State) -> None:
        self.network, self.state = network, state
        self.layers: dict[str, PlainLayer | PlainColumns] = {}
        for index, (name, wiring) in enumerate(network.wiring.items()):
            kind = PlainColumns if wiring.layer.columns else PlainLayer
            self.layers[name] = kind(wiring, state.sheets[name], layer_key(state.seed, index))
        self.groups = [slice(*bounds) for bounds in pairwise(network.groups)]
        self.activity = np.zeros(network.size)
        """The activity of the senses, the layers and the motor neurons, one after another."""

    @staticmethod
    def check(network: Network) -> None:
        for layer in network.layers:
            if (layer.reach or layer.excitation) and layer.size > MOST_LOCAL_NEURONS:
                raise ValueError(
                    f"layers.{layer.name}.shape: with reach or excitation, the reference engine "
                    f"takes at most {MOST_LOCAL_NEURONS:,} neurons; use the rate engine"
                )

    def advance(self, block: Block, regime: Regime) -> Outcome:
        check_runaway(self.network, self.state)
        outcome = Outcome.empty(self.network, len(block.inputs))
        noises = noise_in_life(self.network, self.state)
        for t, (inputs, teacher, start, noise) in enumerate(zip(*block, noises, strict=False)):
            with np.errstate(over="ignore", invalid="ignore"):  # which check_runaway reports
                outcome.votes[t] = self.answer(inputs, start, noise)
                practice = self.impose(teacher, outcome.votes[t], start, regime)
                self.steer(noise)
                outcome.winners[t] = [layer.winner for layer in self.layers.values()]
                # From the top down, so that a layer's first birth follows the last one below it.
                layers = list(zip(self.layers.values(), regime.plastic, strict=True))
                for layer, plastic in reversed(layers):
                    self.develop(layer, plastic, practice, regime.keep)
                    layer.end_frame(plastic, self.state.frames)
                self.remember()
            self.state.frames += 1
            check_runaway(self.network, self.state)
        return outcome

    def answer(self, inputs: np.ndarray, start: bool, noise: Noise) -> np.ndarray:
        """Let the layers compete with no teacher, and return their votes."""
        self.activity[:] = 0
        self.activity_of(self.network.retina)[:] = inputs
        if start:
            for sheet in self.state.sheets.values():
                sheet.last_firing[:] = 0
        self.sweep(noise, first=True, start=start)
        return self.count_votes()

    def count_votes(self) -> np.ndarray:
        """Return the (motor neurons,) votes of the last competition.

        A neuron splits its vote over each group in proportion to its weights to that group.
        """
        votes = np.zeros(self.network.motor.size)
        for layer in self.layers.values():
            if layer.wiring.votes:
                weights = np.zeros((len(layer.firing), len(votes)))
                weights[:, self.network.among_motor(layer.wiring.motor)] = layer.sheet.motor
                for group in self.groups:
                    shares = weights[:, group] * inverse(weights[:, group].sum(axis=1))[:, None]
                    votes[group] += layer.vote @ shares
        return votes

    def sweep(self, noise: Noise, first: bool = False, start: bool = False) -> None:
        """Let each layer compete once, from the bottom up. A frame's `first` updates traces."""
        for name, layer in self.layers.items():
            fan_out = self.fan_out(layer)
            noises = noise.get(name, np.zeros(layer.wiring.cells))
            for column in layer.columns:
                column.receive(self.source_of)
                if first and layer.layer.trace:
                    column.update_trace(start)
                own = None if fan_out is None else fan_out[column.cells]
                column.compute_drive(own, noises[column.cells])
                if not layer.layer.settle:
                    column.compete()
            if layer.layer.settle:
                self.settle(layer)
            self.activity_of(layer.wiring.neurons)[:] = layer.output

    def source_of(self, connection: Connection) -> np.ndarray:
        """Return the activity that a connection carries now."""
        if connection.timing == "last":
            return self.state.sheets[connection.source.name].last_firing
        return self.activity_of(connection.source)

    def fan_out(self, layer: PlainLayer | PlainColumns) -> np.ndarray | None:
        """Return the (cells,) top-down term of Eq. 11, if the layer has one under this action."""
        wiring, neurons = layer.wiring, layer.wiring.neurons.size
        if not (wiring.has_fan_out and self.activity_of(wiring.motor).any()):
            return None
        if above := self.layers.get(wiring.feedback.name):
            taps, window_of = above.wiring.windows
            weights = np.zeros((above.wiring.cells, neurons), np.float32)
            np.put_along_axis(weights, taps[window_of], above.sheet.weights[above.wiring.row_of], 1)
            a = np.transpose([column.firing for column in above.columns]).ravel()
        else:
            weights, a = layer.sheet.motor.T, self.activity_of(wiring.motor)
        term = fan_out_top_down(weights, a)
        if wiring.pooling is None:
            return term
        return (term.reshape(layer.layer.size, -1) @ wiring.pooling).ravel()

    def settle(self, layer: PlainLayer | PlainColumns) -> None:
        """III-B: from silence, let all the cells answer each other for `Layer.settle` steps."""
        firing = np.zeros(layer.wiring.cells)
        for _ in range(layer.layer.settle if self.has_input(layer) else 0):
            firing = np.transpose([column.settle_step(firing) for column in layer.columns]).ravel()
        for column in layer.columns:
            column.come_to_rest(firing)

    def steer(self, noise: Noise) -> None:
        """Let the layers compete again under whatever is imposed on the motor neurons."""
        for _ in range(self.network.sweeps if self.activity_of(self.network.motor).any() else 0):
            self.sweep(noise)

    def impose(
        self, teacher: np.ndarray, votes: np.ndarray, start: bool, regime: Regime
    ) -> np.ndarray:
        """Put the lesson, or a held signal, on the motor neurons, and return what to practise.

        That is the agent's own answer, one-hot, in each group on which nothing is imposed.
        """
        imposed, held = self.activity_of(self.network.motor), self.state.held
        practice = np.zeros(len(votes))
        for group in self.groups:
            own = np.zeros(len(votes[group]))
            own[votes[group].argmax()] = votes[group].any()
            taught = teacher[group].any()
            if start:
                held[group] = teacher[group] if taught else own
            imposed[group] = teacher[group] if taught else held[group] * regime.hold
            if regime.practise and not imposed[group].any():
                practice[group] = own
        return practice

    def develop(
        self, layer: PlainLayer | PlainColumns, plastic: bool, practice: np.ndarray, keep: bool
    ) -> None:
        """Give birth while the layer has room, or else learn. Then update its motor weights."""
        below, sheet = self.layers.get(layer.wiring.source.name), layer.sheet
        if not self.has_input(layer) or (below and not below.full):
            return
        lesson, newborn = self.activity_of(layer.wiring.motor), None
        spared = holds_skill(sheet) & (keep and not lesson.any())
        if layer.layer.births == "taught" and not (layer.full or lesson.any()):
            return
        if isinstance(layer, PlainColumns):
            layer.develop(plastic, self.state.frames, spared, lesson)
        else:
            newborn = layer.next_birth(lesson * plastic, sheet.motor)
            if newborn is not None:
                layer.give_birth(newborn)
            elif plastic:
                layer.learn(spared, self.state.frames)

        if layer.wiring.votes and newborn is not None:
            sheet.motor[newborn] = lesson
        elif layer.wiring.votes:
            own = plastic * PRACTICE_WEIGHT * practice[self.network.among_motor(layer.wiring.motor)]
            sheet.motor[:] += np.outer(layer.firing, lesson + own)
        sheet.clock[:] += plastic

    def remember(self) -> None:
        """Keep the firing that projections will carry into the next frame."""
        for layer in self.layers.values():
            if layer.wiring.is_remembered:
                layer.sheet.last_firing[:] = self.activity_of(layer.wiring.neurons)

    def respond(
        self,
        inputs: np.ndarray,
        record: np.ndarray = NO_RECORD,
        *,
        starts: np.ndarray | None = None,
        given: np.ndarray | None = None,
        context: Context | None = None,
    ) -> Outcome:
        check_runaway(self.network, self.state)
        block = Block.untaught(self.network, inputs, starts).under(given)
        context = context or Context()
        outcome, layers = Outcome.empty(self.network, len(inputs)), self.layers.values()
        with context.swapped_into(self.state.episode_memory()), np.errstate(all="ignore"):
            for t, noise in enumerate(noise_in_probes(self.network, self.state, inputs, context)):
                self.answer(inputs[t], block.starts[t], noise)
                self.activity_of(self.network.motor)[:] = block.imposed[t]
                self.steer(noise)
                self.remember()
                for name, sheet in self.state.sheets.items():
                    check_firing(name, sheet.last_firing)
                outcome.votes[t] = self.count_votes()
                outcome.winners[t] = [layer.winner for layer in layers]
                if len(record):
                    record[t] = np.hstack([[each.response, each.firing] for each in layers])
        return outcome

    def sync(self) -> None:
        """The state is always up to date."""

    def close(self) -> None:
        """There is nothing to release."""

    def has_input(self, layer: PlainLayer | PlainColumns) -> bool:
        """Return whether any of a layer's neurons has input that is not blank."""
        return any(column.has_input.any() for column in layer.columns)

    def activity_of(self, population: Population) -> np.ndarray:
        """Return a view of a population's part of the activity."""
        return self.activity[population.start : population.stop]
