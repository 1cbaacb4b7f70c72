"""The rate engine: exact online learning that spends its time in matrix products.

Matrix products estimate every neuron's drive for many frames at once: see `lookahead`. The
estimates only shortlist a few neurons, whose drives are then computed exactly, so results do not
depend on how a life is split into blocks. Columns that get no top-down signal run through a block
first, so that the sheet that they feed can look ahead too.
"""

import threading
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice

import numpy as np

from ..engine import NO_RECORD, Block, Context, Outcome, Regime
from ..network import Network
from ..noise import Noise, noise_in_life, noise_in_probes
from ..runaway import check_runaway
from ..state import State
from .extras import compile_extras
from .float_products import active_share, estimate_block
from .frames import run_frames
from .integer_products import LEAST_ACTIVE
from .workspace import POINTERS, Cortex, leading_columns

_NO_OUTPUTS = np.zeros((0, 0), np.float32)

_FEWEST_AHEAD = 4
"""In a block of fewer frames, looking ahead costs more than it saves."""

_LARGE = 1000
"""From this many neurons on, a sheet's products outweigh the rest of a frame."""


class RateEngine:
    """An `Engine` that advances the state's own arrays in place, in compiled loops."""

    def __init__(self, network: Network, state: State) -> None:
        self._network, self._state = network, state
        self._sweeps, self._block_length = network.sweeps, _block_length(network)
        self._leading_columns = leading_columns(network)
        self._memory = state.episode_memory()
        self._noisy = any(layer.noise for layer in network.layers)
        self._responding = threading.Lock()

        self._cortex = Cortex(network, state, self._block_length)
        self._workspaces, self._packed = self._cortex.layers, []
        self._address = POINTERS[Cortex].pack(self._cortex, self._packed)
        for work in self._workspaces:
            compile_extras(work.settings)
        # What the workspaces were last told, since to tell them again would slow a single step.
        self._plastic: tuple[bool, ...] = ()
        self._mode: tuple[bool, bool] | None = None

    @staticmethod
    def check(network: Network) -> None:
        """Do nothing, since this engine can run every network."""

    def advance(self, block: Block, regime: Regime) -> Outcome:
        """Live the frames in order: see `Engine.advance`."""
        if regime.plastic != self._plastic:
            for work, plastic in zip(self._workspaces, regime.plastic, strict=True):
                work.now["plastic"] = plastic
            self._plastic = regime.plastic
        noise = noise_in_life(self._network, self._state) if self._noisy else None
        return self._run(block, NO_RECORD, regime, noise)

    def respond(
        self,
        inputs: np.ndarray,
        record: np.ndarray = NO_RECORD,
        *,
        starts: np.ndarray | None = None,
        given: np.ndarray | None = None,
        context: Context | None = None,
    ) -> Outcome:
        """Answer the frames without learning: see `Engine.respond`."""
        block = Block.untaught(self._network, inputs, starts).under(given)
        context, state = context or Context(), self._state
        noise = noise_in_probes(self._network, state, inputs, context) if self._noisy else None
        with (
            self._responding,
            context.swapped_into(self._memory) if self._memory else nullcontext(),
        ):
            return self._run(block, record, None, noise)

    def sync(self) -> None:
        """Note that the caller may change the state's arrays, which are always up to date."""
        for work in self._workspaces:
            work.now["stale"] = True

    def close(self) -> None:
        """Do nothing, since this engine holds nothing that needs releasing."""

    def _run(
        self, block: Block, record: np.ndarray, regime: Regime | None, noise: Iterator[Noise] | None
    ) -> Outcome:
        """Live the frames, or with no `regime` only answer them."""
        frames, length = len(block.inputs), self._block_length
        outcome = Outcome.empty(self._network, frames)
        arrays = [*block, *outcome, record]
        for start in range(0, frames, length):
            part = [each[start : start + length] for each in arrays] if frames > length else arrays
            if noise:
                self._draw_noise(islice(noise, len(part[0])))
            self._run_block(part, regime)
        return outcome

    def _draw_noise(self, frames: Iterator[Noise]) -> None:
        for t, noise in enumerate(frames):
            for work, name in zip(self._workspaces, self._network.wiring, strict=True):
                if name in noise:
                    work.noise[t] = noise[name]

    def _run_block(self, arrays: list[np.ndarray], regime: Regime | None) -> None:
        """Run one block, given as the arrays of a `Block` and of an `Outcome`, and a record."""
        state, live, ahead, stopped_ahead = self._state, regime is not None, 0, -1
        flags = (True, regime.hold, regime.practise, regime.keep) if regime else (False,) * 4
        if self._leading_columns and len(arrays[0]) >= _FEWEST_AHEAD:
            ahead = self._count_independent_columns(flags[1] or bool(arrays[1].any()), live)
        if ahead:
            size = self._leading_columns[ahead - 1].neurons.stop
            outputs = np.empty((len(arrays[0]), size), np.float32)
            stopped_ahead = run_frames(
                self._address, *arrays, outputs, 0, ahead, state.frames, 0, *flags
            )
            arrays[0] = outputs
            if stopped_ahead >= 0:
                arrays = [each[:stopped_ahead] for each in arrays]
        self._look_ahead(arrays[0], recording=len(arrays[-1]) > 0)
        rest = ahead, len(self._workspaces), state.frames, self._sweeps
        stopped = run_frames(self._address, *arrays, _NO_OUTPUTS, *rest, *flags)
        if live:
            state.frames += len(arrays[0]) if stopped < 0 else stopped
        if stopped_ahead >= 0 or stopped >= 0:
            self.sync()
            check_runaway(self._network, state)

    def _count_independent_columns(self, taught: bool, live: bool) -> int:
        """Return how many leading layers of columns can run through this block on their own."""
        for index, work in enumerate(self._workspaces[: len(self._leading_columns)]):
            ages = work.sheet.ages.reshape(work.settings.features, -1)
            growing = live and not ages.all(axis=0).any()  # the next layer waits for that to end
            if growing or (taught and not work.settings.ignores_teacher):
                return index
        return len(self._leading_columns)

    def _look_ahead(self, inputs: np.ndarray, recording: bool) -> None:
        """Tell each flat sheet how to estimate its products, and make any estimates in floats."""
        frames, known = inputs.shape
        mode = frames >= _FEWEST_AHEAD, recording
        if mode == self._mode and frames < _FEWEST_AHEAD:
            return
        self._mode = mode
        for work, wiring in zip(self._workspaces, self._network.wiring.values(), strict=True):
            if wiring.layer.columns:
                continue
            source = wiring.source
            y = inputs[:, source.start : source.stop]
            ahead = frames >= _FEWEST_AHEAD and len(work.products) > 1 and source.stop <= known
            # A record shows the estimates themselves, so it gets the more precise kind.
            integers = len(work.copies.changed) > 0 and not recording
            if integers and ahead and wiring.layer.size >= _LARGE:
                integers = active_share(y) >= LEAST_ACTIVE
            work.now["ahead"], work.now["integers"] = ahead, integers
            if ahead and not integers:
                with np.errstate(all="ignore"):  # the frame loop reports weights that ran away
                    estimate_block(y, work.sheet.weights, work.products, work.gram)


def _block_length(network: Network) -> int:
    """Long blocks spread the cost of reading the weights; short ones keep the Gram matrix cheap."""
    neurons = max(layer.size for layer in network.layers)
    return 192 if neurons < _LARGE else 256 if neurons < 5000 else 512
