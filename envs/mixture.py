"""A day spent partly in one world and partly in others."""

import gymnasium as gym
import numpy as np

from ..basics.validation.arguments import check_value
from ..basics.validation.spelling import check_known
from .composite import Composite, as_member, check_alike
from .passive import EPISODE_FRAMES
from .settings import Share

_BOUT_FRAMES = 10
_MILLION = 1_000_000


class Mixture(Composite):
    """Short bouts in each of several worlds, evenly interleaved.

    A bout is about ten frames, and never cuts a fixation or an item. Each world goes on from where
    its last bout ended.

    Parameters
    ----------
    worlds
        Passive worlds by name, with or without restrictions.
    shares
        A world's share of all frames, from 0 to 1, by name. Worlds without one split the rest.
    """

    def __init__(
        self,
        *,
        worlds: dict[str, gym.Env],
        shares: dict[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if not worlds:
            raise ValueError("worlds must name at least one world to mix")
        titled = {f"the world {name!r}": env for name, env in worlds.items()}
        members = {title: as_member(env, title) for title, env in titled.items()}
        bare = {title: member.world for title, member in members.items()}
        check_alike(bare, "colour", "frame shape", "classes", "frames per item")
        first = next(iter(bare.values()))
        self._shares = _in_millionths(list(worlds), shares or {})
        self._set_members(list(members.values()), self._shares, first.class_names)
        self._bout = max(1, round(_BOUT_FRAMES / self.dwell)) * self.dwell
        episode_length = max(1, round(EPISODE_FRAMES / self._bout)) * self._bout
        lengths = {
            world.episode_length if world.terminates and not world.has_cuts else None
            for world in bare.values()
        }
        self.has_cuts |= len(lengths) > 1
        terminates = None not in lengths and len(lengths) == 1
        super().__init__(
            first.shape,
            first.episode_length if terminates else episode_length,
            actions=first.actions,
            terminates=terminates,
            render_mode=render_mode,
        )

    def episode_marks(self, seed: int, start: int, count: int) -> np.ndarray:
        marks = super().episode_marks(seed, start, count)
        return marks | self._cuts(seed, start, count) if self.has_cuts else marks

    def _cuts(self, seed: int, start: int, count: int) -> np.ndarray:
        """Mark the starts in each member whose episodes end, and each change to or from it."""
        before = min(start, 1)
        cuts, playing = np.zeros(before + count, bool), np.zeros(before + count, int)
        members = self._divide_frames(seed, start - before, before + count)
        for number, (member, own_seed, own_start, indices) in enumerate(members, 1):
            if member.world.has_cuts or member.world.terminates:
                cuts[indices] = member.world.episode_marks(own_seed, own_start, len(indices))
                playing[indices] = number
        cuts[1:] |= playing[1:] != playing[:-1]
        return cuts[before:]

    def _locate(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Each member in turn takes its share of the bouts that earlier members have left.
        bout, step = np.divmod(frames, self._bout)
        playing, left = np.zeros_like(bout), _MILLION
        for index, share in enumerate(self._shares):
            # It takes a bout whenever its share of the bouts so far reaches a whole number.
            taken, is_waiting = bout * share // left, playing == index
            passes = is_waiting & ((bout + 1) * share // left == taken)
            bout = np.where(passes, bout - taken, np.where(is_waiting, taken, bout))
            playing, left = playing + passes, max(left - share, 1)
        return playing, bout * self._bout + step


def _in_millionths(names: list[str], shares: dict[str, float]) -> list[int]:
    """Return each world's share in millionths, which add up exactly."""
    for name, share in shares.items():
        check_known("world", name, names, "shares")
        check_value(f"the share of {name!r}", Share, share)
    total, unset = sum(shares.values()), len(names) - len(shares)
    if total > 1 + 1e-6 or (not unset and total < 1 - 1e-6):
        raise ValueError(
            f"shares add up to {total:g}; make them add up to 1, or leave a world out of shares "
            "to give it the rest"
        )
    totals = np.cumsum([shares.get(name, max(0, 1 - total) / max(1, unset)) for name in names])
    return np.diff(np.rint(totals / totals[-1] * _MILLION), prepend=0).astype(int).tolist()
