"""What pooled columns pass on: each feature's mean firing over nearby places."""

import numpy as np

from ..compiler import kernel
from ..drive import find_responses
from ..extras import extra
from ..places import cell_of
from ..vectors import clear
from ..workspace import Workspace


@extra("pooled")
def pool(work: Workspace) -> None:
    """Set `firing` to the pools of the cells' firing."""
    across, row_sums = work.columns.across, work.columns.row_sums
    for row in range(len(row_sums)):
        for column in range(across.shape[1]):
            place = row * across.shape[1] + column
            for f in work.firers[place, : work.fired[place]]:
                firing = work.cell_firing[cell_of(work, place, f)]
                for each in range(len(across)):
                    row_sums[row, each, f] += across[each, column] * firing
    _finish_pools(work, work.firing)


@extra("pooled")
def record_pools(work: Workspace, out: np.ndarray) -> None:
    """Set `out` to the pools of the positive part of the cells' responses."""
    across, responses = work.columns.across, work.values
    for place in range(work.settings.places):
        row, column = divmod(place, across.shape[1])
        find_responses(work, place, responses)
        for each in range(len(across)):
            weight, sums = across[each, column], work.columns.row_sums[row, each]
            for f in range(len(responses) if weight > 0 else 0):
                sums[f] += weight * max(responses[f], np.float32(0))
    _finish_pools(work, out)


@kernel
def _finish_pools(work: Workspace, out: np.ndarray) -> None:
    """Pool the rows' sums from top to bottom, raise each mean to the power, and clear the sums."""
    down, row_sums, power = work.columns.down, work.columns.row_sums, np.float32(work.columns.power)
    means, rows, columns = work.values, len(down), len(work.columns.across)
    for row in range(rows):
        for column in range(columns):
            clear(means)
            for source in range(down.shape[1]):
                weight, sums = down[row, source], row_sums[source, column]
                if weight > 0:
                    for f in range(len(means)):
                        means[f] += weight * sums[f]
            if power == 0.5:  # many times faster than a power
                for f in range(len(means)):
                    means[f] = np.sqrt(means[f])
            else:
                for f in range(len(means)):
                    means[f] **= power
            for f in range(len(means)):
                out[(f * rows + row) * columns + column] = means[f]
    for i in range(row_sums.size):
        row_sums.flat[i] = 0
