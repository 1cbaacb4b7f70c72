"""Top-down input through the fan-out (Eq. 11): back along the weights that a layer feeds."""

import numpy as np

from .compiler import kernel
from .extras import extra
from .places import cell_of, row_of
from .vectors import clear, inverse, length
from .workspace import Cortex, Workspace


@extra("has_fan_out")
def fan_out(cortex: Cortex, work: Workspace) -> None:
    """Add α·w·a to the cleared `terms`, and take α from the bottom-up term's weight."""
    layer = work.settings
    # Pools' terms are summed where their firing was, which this competition is about to replace.
    terms = work.firing if layer.pooled else work.terms
    clear(terms)
    if layer.above >= 0:
        _from_layer(cortex.layers[layer.above], layer.top_down, terms)
    else:
        for m, signal in enumerate(work.lesson):
            if signal != 0:
                weights = work.sheet.motor[:, m]
                strength = layer.top_down * signal * inverse(length(weights))
                for j in range(len(terms)):
                    terms[j] += strength * weights[j]
    if layer.pooled:
        _from_pools(work, terms)
    for cell in range(0 if layer.paper else len(work.terms)):
        work.bottom_up_weights[cell] = 1 - layer.top_down


@kernel
def _from_layer(above: Workspace, alpha: float, terms: np.ndarray) -> None:
    """Send the firing of each cell above back through its normalised weights."""
    layer = above.settings
    for f in range(layer.features):
        for place in range(layer.places):
            cell = cell_of(above, place, f)
            if above.cell_firing[cell] != 0:
                weights, taps = (
                    above.sheet.weights[row_of(above, place, f)],
                    above.taps[above.window_of[cell]],
                )
                strength = alpha * above.cell_firing[cell] * inverse(length(weights))
                for i in range(len(weights)):
                    terms[taps[i]] += strength * weights[i]


@kernel
def _from_pools(work: Workspace, pooled: np.ndarray) -> None:
    """Hand each pool's term to its cells, by their weights in its mean."""
    down, across = work.columns.down, work.columns.across
    pools = len(down) * len(across)
    for j in range(len(pooled)):
        f, pool = divmod(j, pools)
        rows, columns = down[pool // len(across)], across[pool % len(across)]
        for place in range(len(rows) * len(columns) if pooled[j] != 0 else 0):
            weight = rows[place // len(columns)] * columns[place % len(columns)]
            work.terms[cell_of(work, place, f)] += weight * pooled[j]
