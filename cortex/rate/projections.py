"""What a layer's projections, its fan-out and its noise add to the drives (Eq. 2)."""

import numpy as np

from .compiler import kernel
from .connections import Connection
from .fan_out import fan_out
from .products import input_scale
from .vectors import clear, inverse, length, positive_argmax
from .windows import project_windows
from .workspace import Cortex, Workspace


@kernel
def sum_terms(cortex: Cortex, work: Workspace, t: int) -> None:
    """Set `terms`, and the weight that is left for the bottom-up term, if anything adds."""
    layer = work.settings
    work.now.has_terms = False
    if layer.excitable:
        clear(work.excited)
    if layer.has_fan_out and work.now.imposed and has_lesson(work):
        begin_terms(work)
        fan_out(cortex, work)
    for connection in work.projections:
        connection.active[0] = False
        if not (connection.settling or (connection.taught and not work.now.imposed)):
            project(connection, False)
        if connection.active[0]:
            _add_terms(work, connection)
    if len(work.noise):
        begin_terms(work)
        cells_per_row = len(work.terms) // len(work.gains)
        for cell in range(len(work.terms)):
            work.terms[cell] += work.noise[t, cell] * (work.gains[cell // cells_per_row] > 0)


@kernel
def has_lesson(work: Workspace) -> bool:
    """Return whether anything is imposed on the motor neurons that the layer serves."""
    return positive_argmax(work.lesson) >= 0


@kernel
def begin_terms(work: Workspace) -> None:
    """Clear the terms, unless this competition has done so."""
    if not work.now.has_terms:
        work.now.has_terms = True
        clear(work.terms)
        for i in range(len(work.terms)):
            work.bottom_up_weights[i] = 1


@kernel
def project(connection: Connection, terms_only: bool) -> None:
    """Find a projection's `terms`, the `lengths` of its input, and whether it is `active`.

    With `terms_only`, the last two may be left out.
    """
    signal, terms = connection.signal, connection.terms
    if connection.windowed:
        return project_windows(connection, terms_only)
    scale = 0.0 if connection.top_down and positive_argmax(signal) < 0 else inverse(length(signal))
    connection.active[0], connection.lengths[0] = scale > 0, inverse(scale)
    if connection.product:
        scale = input_scale(connection, scale)
    clear(terms)
    for m in range(len(signal) if connection.active[0] else 0):
        if signal[m] != 0:
            strength, weights = (
                np.float32(connection.weight * signal[m] * scale),
                connection.weights[m],
            )
            for row in range(len(terms)):
                terms[row] += strength * weights[row] * connection.gains[row]


@kernel
def _add_terms(work: Workspace, connection: Connection) -> None:
    """Add a projection's terms. A top-down one takes its weight from the bottom-up term's.

    A neuron that it never taught keeps its whole cosine, or the first taught would always win.
    """
    terms, weights, gains = work.terms, work.bottom_up_weights, connection.gains
    taken = max(connection.weight, 0.0) if connection.top_down and not work.settings.paper else 0.0
    windowed, cells_per_row = connection.windowed, len(terms) // len(gains)
    if not (work.now.has_terms or windowed or cells_per_row > 1):  # the usual case, made quick
        work.now.has_terms, left = True, np.float32(max(1 - taken, 0))
        for i in range(len(terms)):
            terms[i], weights[i] = connection.terms[i], left if gains[i] > 0 else np.float32(1)
        for i in range(len(terms) if connection.excites else 0):
            work.excited[i] = 1
        return
    begin_terms(work)
    for row in range(len(gains)):
        for cell in range(row * cells_per_row, (row + 1) * cells_per_row):
            if connection.lengths[cell if windowed else 0] > 0:
                terms[cell] += connection.terms[cell if windowed else row]
                weights[cell] = max(weights[cell] - (taken if gains[row] > 0 else 0.0), 0.0)
                work.excited[cell] += connection.excites
