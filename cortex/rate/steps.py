"""The steps that the frame loop asks of a layer: refresh, compete, develop and remember."""

import numpy as np

from ..runaway import RUNAWAY_LIMIT
from .columns.pooling import pool, record_pools
from .columns.products import multiply_column
from .columns.whitening import learn_components, measure_components, whiten
from .compiler import kernel
from .drive import compute_drives, find_responses
from .each_frame import each_frame
from .inhibition import inhibit, silence, strongest
from .motor import teach_motor
from .places import cell_of, place_has_input
from .plasticity import grow_or_learn
from .products import multiply
from .projections import has_lesson, sum_terms
from .settling import settle
from .synapses import apply_gate
from .vectors import clear, copy, positive_argmax
from .weights import normalise_inputs, normalise_projection
from .workspace import Cortex, Workspace


@kernel
def refresh(work: Workspace) -> bool:
    """Recompute what follows from the sheet's arrays if it is stale; return whether it ran away."""
    layer, sheet = work.settings, work.sheet
    if not work.now.stale:
        return work.now.runaway
    work.now.stale = work.now.runaway = work.now.grown = False
    for k in range(len(sheet.variables)):
        for value in sheet.variables[k]:
            work.now.runaway |= not abs(value) < RUNAWAY_LIMIT
    for s in range(layer.sets):
        work.born[s] = 0
        for f in range(layer.features):
            work.indices[f] = f
            work.born[s] += sheet.ages[f * layer.sets + s] != 0
        normalise_inputs(work, s, work.indices)
        work.now.grown |= work.born[s] == layer.features
    for projection in work.projections:
        for row in range(len(sheet.ages)):
            normalise_projection(work, projection, np.uint64(row))
    if layer.whitened:
        measure_components(work)
    return work.now.runaway


@kernel
def begin_episode(work: Workspace) -> None:
    """Forget the earlier frames."""
    clear(work.sheet.last_firing)
    for k in range(len(work.sheet.trace)):
        clear(work.sheet.trace[k])


@kernel
def compete(cortex: Cortex, work: Workspace, imposed: bool, t: int) -> int:
    """Run one competition of frame t, and return the strongest neuron or -1.

    The first gives the agent's own answer. Later ones follow an `imposed` action.
    """
    layer = work.settings
    if not (imposed and layer.ignores_teacher):
        work.now.imposed, work.now.has_input = imposed, False
        sum_terms(cortex, work, t)
        silence(work)
        has_new_input = not imposed or layer.below >= 0 or layer.in_columns
        if has_new_input and not layer.in_columns:
            multiply(work)
        for place in range(layer.places):
            _compete_at(work, place, has_new_input)
        if layer.settle:
            settle(work)
        if layer.pooled:
            pool(work)
        if layer.whitened:
            whiten(work)
    return positive_argmax(work.firing) if layer.in_columns else strongest(work)


@kernel
def _compete_at(work: Workspace, place: int, has_new_input: bool) -> None:
    layer = work.settings
    if layer.in_columns:
        multiply_column(work, place)
    if layer.has_gate and has_new_input:
        apply_gate(work, place)
    has_input = place_has_input(work, place)
    work.now.has_input |= has_input
    if has_input or layer.trace or layer.settle:
        compute_drives(work, place)
    else:
        clear(work.drives[place])
    if has_input and not layer.settle:
        inhibit(work, place)


@kernel
def record(work: Workspace, drives: np.ndarray, firing: np.ndarray) -> None:
    """Write each neuron's response before and after inhibition into its place in a record."""
    layer = work.settings
    copy(work.firing, firing[layer.record_start :])
    own = drives[layer.record_start :]
    if layer.pooled:
        return record_pools(work, own)
    for place in range(layer.places):
        find_responses(work, place, work.values)
        for f, z in enumerate(work.values):
            own[cell_of(work, place, f)] = z


@kernel
def develop(cortex: Cortex, work: Workspace, frame: int, keep_skills: bool) -> None:
    """Give birth or learn, once the layer below has grown. Then run the rule's `each_frame`."""
    layer, grown, taught = work.settings, work.now.grown, has_lesson(work)
    work.now.frame = frame
    waits_for_below = layer.below >= 0 and not cortex.layers[layer.below].now.grown
    waits_for_lesson = layer.taught_births and not (grown or taught)
    if work.now.has_input and not (waits_for_below or waits_for_lesson):
        if layer.whitened and work.now.plastic and grown:
            learn_components(work)
        births = grow_or_learn(work, taught, keep_skills and layer.votes and not taught)
        if layer.votes and (layer.in_columns or not births):
            teach_motor(work)
        if len(work.sheet.clock):
            work.sheet.clock[0] += work.now.plastic
    if layer.has_each_frame:
        each_frame(work)


@kernel
def remember(work: Workspace) -> bool:
    """Keep the firing that projections carry into the next frame. Return if the layer ran away."""
    last = work.sheet.last_firing
    copy(work.output[: len(last)], last)
    for value in last:
        work.now.runaway |= not value * value < RUNAWAY_LIMIT
    return work.now.runaway
