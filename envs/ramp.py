"""A setting that changes over a stated time, such as the strength of a blur that clears."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from ..basics.validation.arguments import check_value
from ..basics.validation.spelling import check_known

STEPS = 64
"""A ramp moves in this many equal steps, since goggles must build a filter for every value."""

_Duration = Annotated[int, Field(ge=1, le=10**12)]


@dataclass(frozen=True)
class Ramp:
    """A value that goes evenly from `first` at frame 0 to `last` at `frames`, and stays there."""

    first: float
    last: float
    frames: int

    @classmethod
    def from_table(cls, name: str, table: Mapping[str, Any], number: Any) -> Self:
        """Read the table of the setting `name`, whose ends must fit the annotation `number`."""
        kinds = {"from": number, "to": number, "frames": _Duration}
        for key in table:
            check_known("key", key, kinds, name)
        if missing := [key for key in kinds if key not in table]:
            raise ValueError(
                f"{name} lacks {missing[0]!r}: a setting that changes is written like "
                "{ from = 1, to = 0, frames = 20_000 }"
            )
        first, last, frames = (check_value(f"`{k}` in {name}", kinds[k], table[k]) for k in kinds)
        return cls(float(first), float(last), frames)

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return the value at each of these frame numbers."""
        done = np.rint(np.minimum(times / self.frames, 1) * STEPS) / STEPS
        return np.where(done == 1, self.last, self.first + (self.last - self.first) * done)
