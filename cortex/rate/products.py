"""Reading any layer's windows on its input, and a flat sheet's products v·y."""

import math

import numpy as np

from ..engine import BLANK_LENGTH, UNIFORM_WINDOW_SHARE
from .compiler import kernel
from .connections import Connection
from .integer_products import estimate_frame
from .vectors import clear, copy, dot, inverse, total
from .workspace import Workspace


@kernel
def multiply(work: Workspace) -> None:
    """Read the input y, and compute or estimate every v·y, unless look-ahead has done so."""
    layer, weights = work.settings, work.sheet.weights
    for window in range(len(work.taps)):
        read_window(work, window)
    work.now.inputs_read += 1
    products = work.products[work.now.row]
    if work.now.ahead:
        for j in work.outdated[: work.now.outdated]:
            products[j] = dot(weights[j], work.windows[0])
    elif layer.has_gate:
        return
    elif layer.exact:
        for j in range(len(products)):
            products[j] = dot(weights[j], work.windows[work.window_of[j]])
    elif work.now.integers:
        estimate_frame(work.copies, weights, work.windows[0], products)
    elif layer.sparse:
        _multiply_sparse(weights, work.windows[0], products)
    else:
        _multiply_trimmed(weights, work.windows[0], products)


@kernel
def input_scale(connection: Connection, scale: float) -> float:
    """Return the factor that makes y a connection's x, from 1/|y| or 0."""
    if connection.top_down:
        return 1.0 * (scale > 0)
    if connection.input_gain and scale > 0:
        return min(connection.input_gain, connection.input_limit * scale)
    return scale


@kernel
def _set_scales(work: Workspace, window: int, length: np.float32) -> None:
    """Note the length of a window's y, or 0 if it is blank, and the scales that follow."""
    layer, scale = work.settings, inverse(length)
    if layer.paper:
        scale = 1.0 * (scale > 0)
    scales = scale, input_scale(work.input, scale)
    if not layer.in_columns:  # as in every stored life of a flat sheet
        scales = np.float64(np.float32(scales[0])), np.float64(np.float32(scales[1]))
    work.window_lengths[window] = length
    work.scales[window], work.input_scales[window] = scales
    work.drive_scales[window] = scales[1] if layer.product else scales[0]


@kernel
def read_window(work: Workspace, window: int) -> None:
    """Copy a window's y out of the input, and set its scales. Columns take it in hand."""
    layer, source, taps = work.settings, work.input.signal, work.taps[window]
    y = work.windows[0 if layer.in_columns else window]
    if len(y) == taps[-1] + 1:
        copy(source[: len(y)], y)
    else:
        for i in range(len(y)):
            y[i] = source[taps[i]]
    faintest, length = BLANK_LENGTH, math.sqrt(dot(y, y))
    if layer.zero_mean and length > BLANK_LENGTH:
        mean = total(y) / np.float32(len(y))
        for i in range(len(y)):
            y[i] -= mean
        faintest, length = max(BLANK_LENGTH, UNIFORM_WINDOW_SHARE * length), math.sqrt(dot(y, y))
    _set_scales(work, window, np.float32(length if length > faintest else 0))


@kernel
def _multiply_trimmed(weights: np.ndarray, y: np.ndarray, products: np.ndarray) -> None:
    """Estimate V·y without the zeros at both ends of y, since reading the weights is the cost."""
    first, stop = 0, len(y)
    while first < stop and y[first] == 0:
        first += 1
    while stop > first and y[stop - 1] == 0:
        stop -= 1
    stop = min(stop + (first - stop) % 64, len(y))  # a whole number of vector instructions
    for j in range(len(products)):
        products[j] = dot(weights[j, first:stop], y[first:stop])


@kernel
def _multiply_sparse(weights: np.ndarray, y: np.ndarray, products: np.ndarray) -> None:
    """Estimate V·y from the few inputs that are active."""
    clear(products)
    for i in range(len(y)):
        if y[i] != 0:
            for j in range(len(products)):
                products[j] += weights[j, i] * y[i]
