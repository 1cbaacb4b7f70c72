"""Restrictions whose settings are declared as a dataclass's are, and so stand once."""

from dataclasses import dataclass, fields

import gymnasium as gym

from ...basics.validation.arguments import check_value, to_builtin
from ..restriction import Restriction


@dataclass(eq=False, repr=False)
class DeclaredRestriction(Restriction):
    """A restriction whose annotated attributes are its settings. Any float may change over time."""

    env: gym.Env

    def __init_subclass__(cls) -> None:
        if DeclaredRestriction in cls.__bases__:  # A subclass of one of those is a plain class.
            dataclass(cls, eq=False, repr=False, kw_only=True)
        super().__init_subclass__()

    def __post_init__(self) -> None:
        _, *settings = fields(self)
        given = {each.name: to_builtin(getattr(self, each.name)) for each in settings}
        super().__init__(self.env, **given)
        for each in settings:
            if isinstance(each.default, float):
                value = self._gradual(each.name, given[each.name], each.type)
            else:
                value = check_value(f"the {each.name} of {self.kind}", each.type, given[each.name])
            setattr(self, each.name, value)
