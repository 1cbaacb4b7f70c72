"""`Layer`: the settings of a sheet of neurons. What the sheet has learned is in `state`."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from .columns import Columns, Pool
from .projection import Projection
from .rules import Arithmetic, Rule
from .rules.arithmetic import translate, translate_first_weights
from .rules.rule import DEFAULT, SETTINGS

MOTOR, NEXT = "motor", "next"

MOST_NEURONS = 1_000_000

Count = Annotated[int, Field(ge=1, le=MOST_NEURONS)]
Share = Annotated[float, Field(ge=0, le=1)]
Distance = Annotated[float, Field(gt=0, le=100)]
NonNegative = Annotated[float, Field(ge=0)]

_DEFAULT_RULE = Rule(name=DEFAULT)


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Layer:
    """A sheet of neurons with lateral inhibition and Hebbian plasticity.

    Distances on the sheet are in neurons. Equation numbers are those of Weng et al.

    Parameters
    ----------
    name
        How scenarios, probes and other layers refer to it.
    shape
        Rows and columns of neurons. With `columns`, those at each place, one for each feature.
    top_k
        How many neurons fire (IV-D).
    winners
        How many of those learn (III-G), the i-th with the share (winners - i + 1) / winners.
    neighbourhood
        Who learns with a winner: nobody, its eight neighbours (Eq. 12), or a Gaussian.
    spread
        σ of the Gaussian neighbourhood.
    top_down
        α, the weight of top-down input in the drive.
    top_down_from
        ``"motor"`` for the imposed action, ``"next"`` for the next layer through normalised
        fan-out (Eq. 11), or the name of a sense or an earlier layer, as attention (IV-A).
    response
        ``"cosine"``, or ``"paper"`` for Eq. 9 and 10.
    t1, t2, c, r
        The amnesic function of the rule ``"lca"`` (Eq. 8).
    recycle
        Hand neurons of the largest class to a class that has less than its share.
    input
        The sense or earlier layer that feeds this one. By default, the layer listed before it.
    motor
        The key of a Dict action that it serves. By default, that of the layer it feeds, or all.
    window
        Diameter in pixels of each neuron's own round window. By default it sees all its input.
    reach
        Radius of lateral inhibition. By default it spans the sheet.
    excitation
        σ of the lateral excitation that smooths the drive before neurons compete.
    inhibition
        Strength of one inhibitory synapse: 1 gives top-k firing, 0 lets every neuron fire.
    noise
        Standard deviation of membrane noise, in units of drive.
    rule
        How its weights change: a built-in rule's name, a table of a `Rule`'s keys, or a `Rule`.
    schedule
        Points of (frames learned from, gain on learning), which straight lines join.
    homeostasis
        How much each win raises a neuron's threshold. It competes with its drive less that.
    trace
        The decay per frame of a running mean of each neuron's drive in the episode's earlier
        frames. Neurons compete with that mean or, if this is 0, with their present drive.
    births
        ``"taught"`` for neurons that are born only in frames with a lesson, so that the layers
        below can be reared first.
    output
        How strongly the neurons that are not silenced fire: ``"ranked"``, at their drive times
        a factor for their rank; or ``"graded"``, at their drive less that of the strongest
        silenced neuron, times the length of their input.
    columns
        Repeat the sheet at each place of the input: a `Columns`, or a table of its keys.
    pool
        Pass on each feature's mean over nearby columns: a `Pool`, or a table of its keys.
    projections
        Its other sources: each a `Projection`, or a table of its keys.
    settle
        Compete in so many steps through the layer's projections to itself, and not by `top_k`.
    first_weights
        Statements that give each synapse of the input its first `w`, from its ``distance`` and
        ``rand()``. All the neurons are then there from the start, and none is born of a frame.
    frames_per_day
        The day in which a rule tells the time. A scenario sets it to its own `day`.
    bits
        The bits of each weight, apart from any sign. Learning rounds to them stochastically.
    dead
        The share of its neurons that never fire or learn. With `columns`, that of its features.
    """

    name: Annotated[str, Field(min_length=1, max_length=100)]
    shape: tuple[Count, Count]
    top_k: Count = 5
    winners: Count = 1
    neighbourhood: Literal["none", "3x3", "gaussian"] = "none"
    spread: Distance = 1.5
    top_down: Share = 0.3
    top_down_from: str = "motor"
    response: Literal["cosine", "paper"] = "cosine"
    t1: Annotated[float, Field(ge=0)] = SETTINGS["t1"]
    t2: Annotated[float, Field(gt=0)] = SETTINGS["t2"]
    c: Annotated[float, Field(ge=0)] = SETTINGS["c"]
    r: Annotated[float, Field(ge=1)] = SETTINGS["r"]
    recycle: bool = False
    input: str | None = None
    motor: str | None = None
    window: Count | None = None
    reach: Annotated[float, Field(ge=1, le=100)] | None = None
    excitation: Distance | None = None
    inhibition: Share = 1.0
    noise: Annotated[float, Field(ge=0, le=1)] = 0.0
    rule: Rule = _DEFAULT_RULE
    schedule: Annotated[tuple[tuple[NonNegative, NonNegative], ...], Field(max_length=1000)] = ()
    homeostasis: Share = 0.0
    trace: Share = 0.0
    births: Literal["always", "taught"] = "always"
    output: Literal["ranked", "graded"] = "ranked"
    columns: Columns | None = None
    pool: Pool | None = None
    projections: Annotated[tuple[Projection, ...], Field(max_length=20)] = ()
    settle: Annotated[int, Field(ge=0, le=1000)] = 0
    first_weights: str = ""
    frames_per_day: Annotated[int, Field(ge=1)] | None = None
    bits: Annotated[int, Field(ge=1, le=16)] | None = None
    dead: Annotated[float, Field(ge=0, lt=1)] = 0.0

    def __post_init__(self) -> None:
        if self.size > MOST_NEURONS:
            raise ValueError(f"shape gives {self.size:,} neurons; the limit is {MOST_NEURONS:,}")
        if self.winners > self.top_k:
            raise ValueError("winners cannot exceed top_k, since only a firing neuron learns")
        if self.t2 <= self.t1:
            raise ValueError("t2 must be greater than t1")
        if self.spread != Layer.spread and self.neighbourhood != "gaussian":
            raise ValueError('spread needs neighbourhood = "gaussian"')
        for (earlier, _), (later, _) in pairwise(self.schedule):
            if later <= earlier:
                raise ValueError(
                    f"schedule: its points are [frames, gain] with rising frames, "
                    f"but {later:,g} follows {earlier:,g}"
                )
        if self.output == "graded" and self.response == "paper":
            raise ValueError('output = "graded" needs the cosine, not response = "paper"')
        if self.births == "taught" and self.has_attention:
            raise ValueError('births = "taught" needs a layer that gets lessons, not attention')
        if self.pool and not self.columns:
            raise ValueError("pool takes a mean over columns: set columns")
        if self.window and self.columns:
            raise ValueError("window is for a flat sheet: columns have a window of their own")
        if self.first_weights:
            translate_first_weights(self.first_weights)
            if self.births == "taught":
                raise ValueError('births = "taught" would do nothing beside first_weights')
        if self.dead and not 0 < round(self.dead * self.size) < self.size:
            raise ValueError(f"dead = {self.dead:g} is none or all of its {self.size:,} neurons")
        self._check_projections()
        self._check_rule()

    @property
    def size(self) -> int:
        """The number of neurons; with `columns`, of those at one place."""
        return self.shape[0] * self.shape[1]

    @property
    def windowed(self) -> bool:
        """Whether its neurons see parts of their input, which must therefore be a map."""
        return bool(self.window or self.columns)

    @property
    def shared(self) -> bool:
        """Whether it has columns that share one set of weights."""
        return self.columns is not None and self.columns.shared

    @property
    def whiten(self) -> int:
        """How many principal components of the pools' firing are damped; 0 without a `pool`."""
        return self.pool.whiten if self.pool else 0

    @property
    def has_attention(self) -> bool:
        """Whether top-down input comes from a sense or an earlier layer, teacher or not."""
        return self.top_down_from not in (MOTOR, NEXT)

    @property
    def takes_top_down(self) -> bool:
        """Whether it receives `top_down` input. Columns with ``top_down = 0`` do not."""
        return self.columns is None or self.top_down > 0

    @property
    def arithmetic(self) -> Arithmetic:
        """The programs of its rules, with its settings and any schedule worked in."""
        return _arithmetic(self)

    @property
    def unused(self) -> dict[str, str]:
        """The paths of the settings that make no difference to the layer, each with the reason."""
        readable = {*SETTINGS, *(f"rule.parameters.{name}" for name in self.rule.parameters)}
        for each in self.projections:
            names = each.rule.parameters if each.rule else ()
            readable |= {f"projections.{each.name}.rule.parameters.{name}" for name in names}
        unused = readable - self.arithmetic.reads
        if self.rule.learners == "all":
            unused |= {"neighbourhood", "spread", "homeostasis"}
            programs = self.arithmetic.each_frame, self.arithmetic.learn
            unused |= set() if any("won" in each.inputs for each in programs) else {"winners"}
        reasons = dict.fromkeys(unused, f"the rule {self.rule.name!r} makes no use of it")
        if self.settle:
            ranking = "top_k", "winners", "reach", "excitation", "inhibition", "output"
            reasons |= dict.fromkeys(ranking, f"{self.name} settles, and ranks no neurons")
        return reasons

    def gain(self, frames: int) -> float:
        """Return the schedule's gain on learning, once the layer has learned from `frames`."""
        return float(np.interp(frames, *np.transpose(self.schedule))) if self.schedule else 1.0

    def _check_projections(self) -> None:
        names = Counter(["input", "top_down", *(each.name for each in self.projections)])
        for name in (name for name, count in names.items() if count > 1):
            raise ValueError(f"projections: two are called {name!r}, so give one another name")
        lateral = [each for each in self.projections if each.source == self.name]
        if self.settle and not lateral:
            raise ValueError(f'settle needs lateral weights: add a projection from "{self.name}"')
        for each in self.projections:
            if self.settle and each in lateral and each.top_down:
                raise ValueError(f"projections.{each.name}: a layer cannot settle top_down")
            if each.rule and each.rule.learners == "all" != self.rule.learners:
                raise ValueError(
                    f"projections.{each.name}.rule: only the layer's rule says who learns, and "
                    'there it is the winners: set learners = "winners" here too'
                )

    def _check_rule(self) -> None:
        rule = self.rule
        for name in sorted(self.unused.keys() & SETTINGS.keys()):
            if getattr(self, name) != SETTINGS[name]:
                raise ValueError(
                    f"{name} would do nothing: the rule {rule.name!r} does not read it"
                )
        if rule.learners == "all" and self.trace:
            raise ValueError(
                f"trace changes who wins, but under the rule {rule.name!r} every neuron "
                "learns, whether or not it wins"
            )
        if self.response == "paper" and (rule.drive != "cosine" or rule.input_gain or rule.gate):
            raise ValueError(
                f'response = "paper" has its own drive and input, and so has the rule {rule.name!r}'
            )


@lru_cache(maxsize=256)
def _arithmetic(layer: Layer) -> Arithmetic:
    rules = {"": layer.rule} | {each.name: each.rule for each in layer.projections if each.rule}
    settings = {name: getattr(layer, name) for name in SETTINGS}
    return translate(rules, settings | {"day": layer.frames_per_day or 1}, bool(layer.schedule))
