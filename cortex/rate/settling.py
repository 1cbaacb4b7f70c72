"""Competition by settling (III-B): the neurons answer each other through their lateral weights."""

import numpy as np

from ..runaway import RUNAWAY_LIMIT
from .compiler import kernel
from .extras import extra
from .places import cell_of, row_of
from .projections import project
from .workspace import Workspace


@extra("settle")
def settle(work: Workspace) -> None:
    """From silence, take `Layer.settle` steps. Then list the neurons that fire."""
    layer, firing, totals = work.settings, work.cell_firing, work.settling
    for step in range(layer.settle if work.now.has_input else 0):
        for place in range(layer.places):
            for f in range(layer.features):
                alive = work.gains[row_of(work, place, f)] > 0
                totals[cell_of(work, place, f)] = work.scores[place, f] if alive else -np.inf
        if step:
            _add_lateral_terms(work, True)
        usable = True
        for cell in range(len(firing)):
            firing[cell] = np.float32(0) if totals[cell] <= 0 else totals[cell]  # NaN stays
            usable &= firing[cell] * firing[cell] < np.float32(RUNAWAY_LIMIT)
        if not usable:  # Its length would overflow and pass for blank, and all would start again.
            firing[0] = np.inf  # which `remember` reports, even after pooling
            break
    _add_lateral_terms(work, False)  # so that they can learn from the settled firing
    for place in range(layer.places):
        _list_firers(work, place)


@kernel
def _add_lateral_terms(work: Workspace, terms_only: bool) -> None:
    totals = work.settling
    for connection in work.projections:
        terms = connection.terms
        if not connection.settling or (
            connection.fixed and connection.has_first_weights and not terms_only
        ):
            continue
        project(connection, terms_only)
        cells_per_term = len(totals) // len(terms)
        if cells_per_term == 1:  # the same, but compiled to vector instructions
            for cell in range(len(totals)):
                totals[cell] += terms[cell]
        else:
            for cell in range(len(totals)):
                totals[cell] += terms[cell // cells_per_term]


@kernel
def _list_firers(work: Workspace, place: int) -> None:
    """List the neurons that fire, with the strongest first."""
    firers, count, most = work.firers[place], 0, np.float32(0)
    for f in range(work.settings.features):
        firing = work.cell_firing[cell_of(work, place, f)]
        if firing != 0:
            firers[count] = f
            if firing > most:
                firers[count], firers[0], most = firers[0], f, firing
            count += 1
    work.fired[place] = count
