"""Run folders of format versions 1 and 2. No other part of miln knows how they differ from today's.

Such a folder is upgraded in memory each time that it is opened, and its files stay where they are.
The upgraded manifest is written only by a command that writes to the folder anyway.
"""

from .guesses import as_read_in
from .lives import upgrade
from .pictures import recover_seen_pictures
from .plans import as_begun, plan_around, with_episodes_as_begun

__all__ = [
    "as_begun",
    "as_read_in",
    "plan_around",
    "recover_seen_pictures",
    "upgrade",
    "with_episodes_as_begun",
]
