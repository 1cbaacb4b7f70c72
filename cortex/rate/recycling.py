"""Recycling: the youngest neuron of the largest class is born again into a class that is short."""

from .compiler import kernel
from .extras import extra
from .motor import associate, feeds
from .places import row_of
from .vectors import clear, positive_argmax
from .workspace import Workspace


@extra("recycle")
def recycle(work: Workspace, place: int) -> int:
    """Return the youngest neuron of the largest class if the taught class is too small, or else -1.

    A class is too small if it has fewer neurons than an even split would give it.
    """
    layer, classes, sizes = work.settings, work.indices, work.class_sizes[0]
    clear(sizes)
    for f in range(layer.features):
        classes[f] = _class_of(work, place, f)
        if classes[f] >= 0:
            sizes[classes[f]] += 1
    taught = positive_argmax(work.lesson)
    largest, known, members = positive_argmax(sizes), 0, 0.0
    for m in range(len(sizes)):
        known += sizes[m] > 0 or m == taught
        members += sizes[m]
    youngest, least_age = -1, 0.0
    for f in range(layer.features if sizes[taught] < members // known else 0):
        age = work.sheet.ages[row_of(work, place, f)]
        if classes[f] == largest and (youngest < 0 or age < least_age):
            youngest, least_age = f, age
    return youngest


@kernel
def _class_of(work: Workspace, place: int, f: int) -> int:
    """Return the motor neuron to which the neurons that a feature feeds have most weight, or -1."""
    neurons, weights = len(work.firing) // work.settings.features, work.class_sizes[1]
    if neurons == 1 and feeds(work, place, 0):
        return positive_argmax(work.sheet.motor[f])
    clear(weights)
    for n in range(neurons):
        if feeds(work, place, n):
            associate(weights, 1.0, work.sheet.motor[f * neurons + n])
    return positive_argmax(weights)
