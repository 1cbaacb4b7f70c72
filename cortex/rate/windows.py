"""Projections through windows. Each active source adds to its targets; the rest cost nothing."""

import math

import numpy as np

from ..engine import BLANK_LENGTH
from .compiler import kernel
from .connections import Connection
from .extras import extra
from .products import input_scale
from .vectors import add_strip, clear, inverse


@extra("has_windowed_projection")
def project_windows(connection: Connection, terms_only: bool) -> None:
    """As `projections.project`."""
    terms, lengths = connection.terms, connection.lengths
    is_linear = (
        connection.product and connection.input_gain > 0 and connection.input_limit == np.inf
    )
    _deliver(connection)
    if is_linear and terms_only:
        for cell in range(len(terms)):
            terms[cell] *= np.float32(connection.weight * connection.input_gain)
        return
    _measure(connection)
    connection.active[0], cells_per_row = False, len(terms) // len(connection.gains)
    for cell in range(len(terms)):
        scale = inverse(lengths[cell])
        connection.active[0] |= scale > 0
        if connection.product:
            scale = input_scale(connection, scale)
        terms[cell] *= connection.weight * scale * connection.gains[cell // cells_per_row]


@extra("has_windowed_projection")
def copy_outgoing(connection: Connection, row: int) -> None:
    """Bring the `Outgoing` copy of a row of a projection's weights up to date."""
    copies, w = connection.outgoing.weights.flat, connection.weights[row]
    cells_per_row = len(connection.terms) // len(connection.gains)
    for slots in connection.outgoing.slots[row * cells_per_row : (row + 1) * cells_per_row]:
        for tap in range(len(slots)):
            copies[slots[tap]] = w[tap]


@kernel
def _deliver(connection: Connection) -> None:
    """Set `terms` to each cell's w·y."""
    out, terms = connection.outgoing, connection.terms
    clear(terms)
    for source, y in enumerate(connection.signal):
        if y != 0:
            for k in range(out.firsts[source], out.firsts[source + 1]):
                add_strip(terms, out.targets[np.uint64(k)], out.weights, k, y)


@kernel
def _measure(connection: Connection) -> None:
    """Set `lengths` to each cell's |y|. It is 0 if y is blank or, top-down, nowhere positive."""
    out, squares = connection.outgoing, connection.lengths
    clear(squares)
    for positive in (True, False):
        for source, y in enumerate(connection.signal):
            if y != 0 and (y > 0) == positive:
                for k in range(out.firsts[source], out.firsts[source + 1]):
                    add_strip(squares, out.targets[np.uint64(k)], out.exists, k, y * y)
        for cell in range(len(squares) if positive and connection.top_down else 0):
            squares[cell] = squares[cell] if squares[cell] > 0 else -np.inf
    for cell in range(len(squares)):
        squares[cell] = math.sqrt(squares[cell]) if squares[cell] > BLANK_LENGTH**2 else 0
