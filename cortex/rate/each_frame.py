"""A rule's statements for every neuron, at the end of every frame."""

import numpy as np

from ..draws import EACH_FRAME
from ..runaway import RUNAWAY_LIMIT
from .compiler import kernel
from .drive import find_responses
from .extras import extra
from .places import gather, row_of
from .plasticity import input_strength, list_winners
from .programs import execute
from .rule import AGE, FIRING, FRAME, INPUT_STRENGTH, PLASTIC, VARIABLES, WON, Z, load_draws
from .vectors import copy
from .workspace import Workspace


@extra("has_each_frame")
def each_frame(work: Workspace) -> None:
    """Run them in each sheet or column. A shared feature has its mean activity over the places."""
    layer, rule, variables = work.settings, work.rule, work.sheet.variables
    rule.each_frame.scalars[FRAME] = work.now.frame
    rule.each_frame.scalars[PLASTIC] = work.now.plastic
    for s in range(layer.sets):
        if layer.shared:
            _load_mean_activity(work)
        else:
            _load_place(work, s)
        gather(work.sheet.ages, s, rule.registers[AGE, : layer.features])
        for k in range(len(variables)):
            gather(variables[k], s, rule.registers[VARIABLES + k, : layer.features])
        for f in range(layer.features if rule.draws[EACH_FRAME] else 0):
            load_draws(rule, work.now.frame, EACH_FRAME, np.int64(row_of(work, s, f)), f)
        execute(rule.each_frame, rule.registers, layer.features)
        for k in range(len(variables)):
            values = rule.registers[VARIABLES + k, : layer.features]
            work.now.runaway |= _store(values, s, variables[k])


@kernel
def _store(lanes: np.ndarray, place: int, values: np.ndarray) -> bool:
    """Undo `gather`, and return whether any value has run away."""
    places, usable = len(values) // len(lanes), True
    for f in range(len(lanes)):
        usable &= abs(lanes[f]) < RUNAWAY_LIMIT
    if places == 1:
        copy(lanes, values)
    for f in range(len(lanes) if places > 1 else 0):
        values[f * places + place] = lanes[f]
    return not usable


@kernel
def _load_place(work: Workspace, place: int) -> None:
    layer, registers, winners = work.settings, work.rule.registers, list_winners(work, place)
    find_responses(work, place, work.values)
    copy(work.values, registers[Z])
    copy(work.won, registers[WON])
    gather(work.cell_firing, place, registers[FIRING, : layer.features])
    strengths = registers[INPUT_STRENGTH, : layer.features]
    if layer.windowed:
        for f in range(len(strengths)):
            strengths[f] = input_strength(work, place, f)
    else:
        strength = input_strength(work, place, 0)
        for f in range(len(strengths)):
            strengths[f] = strength
    for f in work.indices[:winners]:
        work.won[f] = False


@kernel
def _load_mean_activity(work: Workspace) -> None:
    layer, registers, means = work.settings, work.rule.registers, work.rule.means
    for place in range(layer.places):
        _load_place(work, place)
        for k, row in enumerate((Z, FIRING, WON, INPUT_STRENGTH)):
            for f in range(layer.features):
                means[k, f] = (means[k, f] if place else 0.0) + registers[row, f]
                registers[row, f] = means[k, f] / layer.places
