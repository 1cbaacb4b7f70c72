"""Births, and the learning of a competition's winners (III-F, III-G, IV-C)."""

import math

import numpy as np

from ..draws import LEARN
from ..engine import GOLDEN_FRACTION, SKILL_LESSONS
from ..runaway import RUNAWAY_LIMIT
from .compiler import kernel
from .drive import is_driven, response
from .inhibition import rank_factor
from .motor import associate, feeds
from .places import cell_of, has_input, input_of, place_has_input, row_of, window_of
from .products import read_window
from .programs import execute
from .recycling import recycle
from .rule import (
    AGE,
    FIRING,
    FRAME,
    GAIN,
    INPUT_DENSITY,
    INPUT_STRENGTH,
    PLASTIC,
    SHARE,
    VARIABLES,
    WON,
    Z,
    load_draws,
    schedule_gain,
)
from .vectors import clear, positive_share
from .weights import lay_weights, move_weights, normalise_inputs
from .workspace import Workspace


@kernel
def grow_or_learn(work: Workspace, taught: bool, keep_skills: bool) -> bool:
    """Give a birth or a step of learning to each place that has input. Return if any had a birth.

    Shared weights learn at only a sample of places, drawn in proportion to their windows' lengths:
    lay those lengths end to end, and take the places at even steps along the whole.
    """
    layer, total, end, taken, births = work.settings, 0.0, 0.0, 0, False
    for place in range(layer.places if layer.shared else 0):
        total += work.window_lengths[place]
    samples = (layer.samples if work.born[0] == layer.features else 1) if total > 0 else 0
    offset = (work.now.frame + 1) * GOLDEN_FRACTION % 1 if samples else 0.0
    for place in range(layer.places):
        first_turn, end = taken, end + work.window_lengths[place]
        while taken < samples and (taken + offset) * total / samples <= end:
            taken += 1
        for turn in range(first_turn, taken if layer.shared else int(place_has_input(work, place))):
            if layer.in_columns:
                read_window(work, place)
            born, newborn = work.born[0 if layer.shared else place], -1
            if born < layer.features:
                newborn = work.sheet.birth_order[born]
            elif layer.recycle and work.now.plastic and taught:
                newborn = recycle(work, place)
            if newborn < 0 and work.now.plastic:
                _learn(work, place, turn, keep_skills)
            elif newborn >= 0 and (taught or not layer.taught_births):
                _give_birth(work, place, newborn)
                births = True
    return births


@kernel
def _give_birth(work: Workspace, place: int, f: int) -> None:
    """Make a neuron a copy of what its connections bring, for the first time or again."""
    layer, sheet, row = work.settings, work.sheet, row_of(work, place, f)
    s = 0 if layer.shared else place
    recycled = work.born[s] == layer.features
    work.born[s] += not recycled
    work.now.grown |= work.born[s] == layer.features
    sheet.ages[row], sheet.wins[row] = 1, 0
    for k in range(len(sheet.variables)):
        sheet.variables[k, row] = work.rule.at_birth[k]
    if len(sheet.thresholds):
        sheet.thresholds[row] = 0
    for each in range(0, layer.places) if layer.shared else range(place, place + 1):
        for k in range(len(sheet.trace)):
            sheet.trace[k, cell_of(work, each, f)] = 0
    lay_weights(work, place, f)
    if layer.votes and (recycled or not layer.in_columns):
        neurons = len(work.firing) // layer.features
        for n in range(neurons):
            if feeds(work, place, n):
                clear(sheet.motor[f * neurons + n])
                associate(sheet.motor[f * neurons + n], 1.0, work.lesson)


@kernel
def _learn(work: Workspace, place: int, turn: int, keep_skills: bool) -> None:
    """Apply the rule to each neuron that learns. Shared weights take several turns in a frame."""
    layer, sheet, rule, shares = work.settings, work.sheet, work.rule, work.shares
    gain, winners = schedule_gain(rule, sheet.clock), list_winners(work, place)
    for f in work.indices[:winners]:
        sheet.wins[row_of(work, place, f)] += 1
    if layer.homeostasis:
        _adapt_thresholds(work, place, work.indices[:winners], gain)
    count = _list_everyone(work, place) if layer.all_learn else _list_neighbourhoods(work, place)
    if keep_skills:
        count = _drop_skilled(work, place, count)
    learners, lanes = work.indices[:count], count
    for f in range(layer.features if layer.whole_sheet else 0):
        if shares[f] == 0:
            work.indices[lanes] = f
            lanes += 1

    density = 0.0
    for lane, f in enumerate(work.indices[:lanes]):
        row = row_of(work, place, f)
        sheet.ages[row] += shares[f]  # first, or w1 = 0 and the first win would erase the neuron
        rule.registers[SHARE, lane], shares[f] = shares[f], 0
        rule.registers[Z, lane] = response(work, place, f)
        if layer.reads_activity:
            rule.registers[WON, lane] = work.won[f]
            rule.registers[FIRING, lane] = work.cell_firing[cell_of(work, place, f)]
            rule.registers[INPUT_STRENGTH, lane] = input_strength(work, place, f)
            if layer.windowed or not lane:  # otherwise all have the same input
                density = positive_share(input_of(work, f))
            rule.registers[INPUT_DENSITY, lane] = density
        _load_variables(work, row, lane)
        load_draws(rule, work.now.frame, LEARN, np.int64(row) + turn * len(sheet.ages), lane)
    for f in work.firers[place, : work.fired[place]]:
        work.won[f] = False
    scalars = rule.learn.scalars
    scalars[FRAME], scalars[PLASTIC], scalars[GAIN] = work.now.frame, 1, gain
    execute(rule.learn, rule.registers, lanes)
    for lane, f in enumerate(learners):
        _store_variables(work, row_of(work, place, f), lane)
    move_weights(work, place, learners, turn)
    normalise_inputs(work, place, learners)


@kernel
def input_strength(work: Workspace, place: int, f: int) -> float:
    """Return the root mean square of a neuron's input."""
    return work.window_lengths[window_of(work, place, f)] * (1 / math.sqrt(work.windows.shape[1]))


@kernel
def _load_variables(work: Workspace, row: np.uint64, lane: int) -> None:
    """Put a neuron's age and variables in a lane of the registers."""
    sheet, registers = work.sheet, work.rule.registers
    registers[AGE, lane] = sheet.ages[row]
    for k in range(len(sheet.variables)):
        registers[VARIABLES + k, lane] = sheet.variables[k, row]


@kernel
def _store_variables(work: Workspace, row: np.uint64, lane: int) -> None:
    """Copy a neuron's new variables out of the registers, and note if any has run away."""
    for k in range(len(work.sheet.variables)):
        value = work.sheet.variables[k, row] = work.rule.registers[VARIABLES + k, lane]
        work.now.runaway |= not abs(value) < RUNAWAY_LIMIT


@kernel
def _winner_share(work: Workspace, place: int, i: int) -> float:
    """Return the share of the i-th neuron that fires, which is positive if it is a winner."""
    layer = work.settings
    if layer.settle:  # which lists the strongest first
        first, own = (work.firers[place, 0], work.firers[place, i])
        peak = work.cell_firing[cell_of(work, place, first)]
        return np.float64(work.cell_firing[cell_of(work, place, own)]) / peak
    return rank_factor(layer.inhibition, work.ranks[place, i], layer.winners)


@kernel
def list_winners(work: Workspace, place: int) -> int:
    """List a place's winners in `indices`, mark them in `won`, and return their number."""
    count = 0
    for i in range(work.fired[place]):
        if _winner_share(work, place, i) > 0:
            work.indices[count], work.won[work.firers[place, i]] = work.firers[place, i], True
            count += 1
    return count


@kernel
def _adapt_thresholds(work: Workspace, place: int, winners: np.ndarray, gain: float) -> None:
    """Homeostasis: raise the winners' thresholds, and lower all so that their sum is unchanged."""
    layer, thresholds = work.settings, work.sheet.thresholds
    step = layer.homeostasis * gain
    fall = step * len(winners) / layer.features
    for f in range(layer.features):
        thresholds[row_of(work, place, f)] -= fall
    for f in winners:
        thresholds[row_of(work, place, f)] += step


@kernel
def _list_everyone(work: Workspace, place: int) -> int:
    """List in `indices` every neuron that has input, with a share of 1."""
    count = 0
    for f in range(len(work.shares)):
        if has_input(work, place, f):
            work.indices[count], work.shares[f] = f, 1
            count += 1
    return count


@kernel
def _list_neighbourhoods(work: Workspace, place: int) -> int:
    """List in `indices` the winners and their driven neighbours, each with its largest share."""
    layer, steps, count = work.settings, work.neighbourhood.steps, 0
    rows, columns = layer.rows, layer.columns
    for i in range(work.fired[place]):
        winner, share = work.firers[place, i], _winner_share(work, place, i)
        if not share > 0:
            continue
        winner_row, winner_column = winner // columns, winner % columns
        for s in range(len(steps)):
            row, column = winner_row + steps[s, 0], winner_column + steps[s, 1]
            if not (0 <= row < rows and 0 <= column < columns):
                continue
            f = row * columns + column
            if work.shares[f] == 0:
                if not (work.won[f] or is_driven(work, place, f)):
                    continue
                work.indices[count] = f
                count += 1
            work.shares[f] = max(work.shares[f], share * work.neighbourhood.weights[s])
    return count


@kernel
def _drop_skilled(work: Workspace, place: int, count: int) -> int:
    """Take off the list those who feed a neuron that holds a skill. Return how many are left."""
    left, neurons = 0, len(work.firing) // work.settings.features
    for f in work.indices[:count]:
        for n in range(neurons):
            if feeds(work, place, n) and _holds_skill(work.sheet.motor[f * neurons + n]):
                work.shares[f] = 0
                break
        else:
            work.indices[left] = f
            left += 1
    return left


@kernel
def _holds_skill(motor_weights: np.ndarray) -> bool:
    lessons = 0.0
    for weight in motor_weights:
        lessons += weight
    return lessons >= SKILL_LESSONS
