"""The multi-layer algorithm (IV-B): one frame after another, through every layer."""

import numpy as np

from .compiler import entry_point
from .lookahead import begin_frame
from .motor import impose, vote
from .steps import begin_episode, compete, develop, record, refresh, remember
from .vectors import clear, copy, positive_argmax
from .workspace import cortex_at


@entry_point
def run_frames(
    cortex_address: int,
    inputs: np.ndarray,
    teacher: np.ndarray,
    starts: np.ndarray,
    votes: np.ndarray,
    winners: np.ndarray,
    records: np.ndarray,
    outputs: np.ndarray,
    first_layer: int,
    stop_layer: int,
    age: int,
    sweeps: int,
    live: bool,
    hold: bool,
    practise: bool,
    keep: bool,
) -> int:
    """Run a block of frames. Return after how many of them a layer ran away, or -1 if none did.

    The arrays are those of a `Block` and of an `Outcome`, and the last flags those of a `Regime`.
    Unless the frames are to be lived, only answer, and keep drives and firing in any `records`.

    Layers may run ahead of those above them. They then take no `sweeps` under the teacher, and
    leave each frame's activity in `outputs`, which become the `inputs` of the rest.
    """
    cortex = cortex_at(cortex_address)
    layers, activity = cortex.layers[first_layer:stop_layer], cortex.activity
    for work in layers:
        if refresh(work):
            return 0

    for t in range(len(inputs)):
        copy(inputs[t], activity)
        for work in layers:
            begin_frame(work, inputs, t)
            if starts[t]:
                begin_episode(work)
        for sweep in range(1 + sweeps):
            answers = sweep == 0 or not live
            if answers:
                clear(votes[t])
            for index, work in enumerate(layers):
                winners[t, first_layer + index] = compete(cortex, work, sweep > 0, t)
                if answers:
                    vote(work, votes[t])
            if sweep == 0 and sweeps:
                if live:
                    impose(cortex, teacher[t], votes[t], starts[t], hold)
                else:
                    copy(teacher[t], cortex.motor)
                if positive_argmax(cortex.motor) < 0:
                    break
        if len(outputs):
            copy(activity[: outputs.shape[1]], outputs[t])

        if not practise:
            clear(cortex.practice)
        # From the top down, so that a layer's first birth follows the last one below it.
        for work in layers[::-1]:
            if live:
                develop(cortex, work, age + t, keep)
            elif len(records):
                record(work, records[t, 0], records[t, 1])
        runaway = False
        for work in layers:
            runaway |= remember(work)
        if runaway:
            return t + 1
    return -1
