"""The products v·y of a column, whose features all see one window."""

from ..column_arrays import NARROW
from ..extras import extra
from ..places import row_of
from ..products import read_window
from ..vectors import list_nonzero, weighted_sum, weighted_sum_of
from ..workspace import Workspace

_narrow_sum = weighted_sum_of(NARROW, NARROW)


@extra("in_columns")
def multiply_column(work: Workspace, place: int) -> None:
    """Read a column's window, and find every v·y, skipping the silent inputs."""
    columns, y = work.columns, work.windows[0]
    read_window(work, place)
    if work.window_lengths[place] > 0:
        tiles, width = columns.tiles[0 if work.settings.shared else place], columns.width
        active = columns.active[: list_nonzero(y, columns.active)]
        for tile in range(len(tiles)):
            if width == NARROW:
                _narrow_sum(tiles[tile], active, y, work.products[0, tile * width :])
            else:
                weighted_sum(tiles[tile], active, y, work.products[0, tile * width :])


@extra("in_columns")
def copy_to_tiles(work: Workspace, place: int, f: int) -> None:
    """Bring a feature's copy in the tiles up to date with its weights."""
    v, width = work.sheet.weights[row_of(work, place, f)], work.columns.width
    tile = work.columns.tiles[0 if work.settings.shared else place, f // width, f % width :]
    for i in range(len(v)):
        tile[i * width] = v[i]
