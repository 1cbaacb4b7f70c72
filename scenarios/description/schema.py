"""The keys of a scenario file. docs/reference/scenario-files.md explains them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from math import inf
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WrapValidator, model_validator

from ...agents import Reflex, Retina
from ...basics.validation.spelling import check_known
from ...cortex import EngineName, Layer
from ...envs.ramp import Ramp
from ...envs.settings import Share

MOST_ANIMALS = 10_000
MOST_FRAMES = 10**12

OUR_PREFIXES = "miln/", "miln."
"""How the Gymnasium ids and the import paths of miln's own worlds begin."""


def _printable(name: str) -> str:
    if not name.strip() or len(name) > 200 or any(character < " " for character in name):
        raise ValueError(f"{name!r:.60} is not a valid name: use 1 to 200 characters on one line")
    return name


Name = Annotated[str, AfterValidator(_printable)]


def _share_or_ramp(value: Any, check_others: Callable[[Any], Any]) -> Any:
    """Check a share that may be a ramp's table. One that does not move becomes its number."""
    if not isinstance(value, dict):
        return check_others(value)
    ramp = Ramp.from_table("the ramp", value, Share)
    table = {"from": ramp.first, "to": ramp.last, "frames": ramp.frames}
    return ramp.first if ramp.first == ramp.last else table


class Table(BaseModel):
    """A TOML table that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class TableWithArguments(BaseModel):
    """A TOML table that names a class or function, to which its other keys are passed."""

    model_config = ConfigDict(frozen=True, extra="allow")

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class World(TableWithArguments):
    """A world: a Gymnasium id or an import path, and its arguments."""

    id: str

    @property
    def is_ours(self) -> bool:
        """Whether it can be built without importing any code of the user's."""
        return self.id.startswith(OUR_PREFIXES)


class Worn(TableWithArguments):
    """An item of `wear`: a restriction's kind or a wrapper's import path, and its arguments."""

    kind: str


class Part(Table):
    """A part of a phase's routine."""

    name: Name | None = None
    world: str
    frames: Annotated[int, Field(ge=0, le=MOST_FRAMES)]
    wear: list[Worn] = []


class Phase(Table):
    """A period of life in one world, or in a `routine` of several that repeats until it ends.

    Attributes
    ----------
    name
        Its name, which also seeds the frames that it shows.
    world
        A name from `worlds`.
    frames
        Its length, which may be 0. It can be given in days or passes instead.
    routine
        Parts that repeat until it ends.
    wear
        Restrictions: tables with a `kind` and its arguments.
    taught
        The share of frames that are taught, drawn at random, which may be a setting that changes.
        Or ``"first"``, for each episode's first frame; or ``"hindsight"``.
    teacher
        The import path of a function from observation and info to an action, or to `None`. By
        default the lesson is ``info["teacher"]``.
    practice
        In untaught frames, every neuron learns (``"own"``), well-taught ones stay as they are
        (``"keep"``), or the episode's first answer or lesson is imposed (``"hold"``). The default
        is ``"own"``, or with no image ``"keep"``.
    control
        Whose action the world gets on a taught frame: ``"agent"``, ``"teacher"`` or, in hindsight,
        ``"littermate"``.
    plastic
        The layers that learn, by default all. Births and the motor layer's lessons go on, so
        ``[]`` is the frozen-at-birth control.
    engine
        The engine of this phase alone.
    cut_short
        Whether it may end before all of its routine or of a changing setting has been lived.
    """

    name: Name
    world: str
    frames: Annotated[int, Field(ge=0, le=MOST_FRAMES)]
    routine: Annotated[list[Part], Field(max_length=1000)] = []
    wear: list[Worn] = []
    taught: Annotated[
        Share | Literal["first", "hindsight"] | dict[str, Any], WrapValidator(_share_or_ramp)
    ] = 1.0
    teacher: str | None = None
    practice: Literal["own", "keep", "hold"] | None = None
    control: Literal["agent", "teacher", "littermate"] = "agent"
    plastic: list[str] | None = None
    engine: EngineName | None = None
    cut_short: bool = Field(default=False, exclude=True)  # It shapes nothing, so it is not stored.

    @property
    def worlds(self) -> list[str]:
        """The names of the worlds in which the phase spends any time."""
        return list(dict.fromkeys(p.world for p in self.routine if p.frames)) or [self.world]

    @property
    def worn(self) -> list[Worn]:
        """All that is worn at any time in the phase."""
        return [*(worn for part in self.routine for worn in part.wear), *self.wear]

    def gradual_settings(self) -> Iterator[tuple[str, Any]]:
        """Yield the path within the phase, and the value, of each setting that could be a ramp."""
        yield "taught", self.taught
        for worn in self.worn:
            yield from ((f"wear.{worn.kind}.{key}", each) for key, each in worn.arguments.items())

    @model_validator(mode="after")
    def _check_hindsight(self) -> Self:
        if self.control == "littermate" and self.taught != "hindsight":
            raise ValueError('control = "littermate" needs taught = "hindsight"')
        if self.taught == "hindsight" and (self.teacher or self.control == "teacher"):
            raise ValueError('taught = "hindsight" learns from its own moves, with no teacher')
        return self


class Plan(Table):
    """The body, worlds, phases and probes of one condition's animals.

    Attributes
    ----------
    animal
        An animal, which brings a body, two worlds and a life until its eyes open.
    fitted
        The checks that were in view while the settings were chosen. They add to those of `animal`
        and `start`.
    day
        Frames in a day. By default, that of `animal` or `start`.
    engine
        ``"rate"``, ``"spiking"``, ``"reference"``, or the import path of your own.
    start
        A checkpoint to begin from, instead of birth.
    source
        The source of every miln world that takes one and names none.
    classes
        The class names that the animal can give, in order. By default, those of all labelled
        worlds. A world that has others can be read out, but not lived in.
    retina, layers, worlds, phases, probes
        The retina's table, the layers from the retina up, the worlds by name, the phases in the
        order of life, and the probes.
    reflex
        What is inborn. In a chamber it steers, and is the teacher of any phase that names none.
    """

    animal: str | None = None
    fitted: list[str | int] | None = None  # as in `AnimalHeader`; None if it is not known
    day: Annotated[int, Field(ge=1, le=MOST_FRAMES)] | None = None
    engine: EngineName = "rate"
    start: str | None = None
    source: str | None = None
    classes: Annotated[list[str], Field(min_length=1)] | None = None
    retina: Retina = Retina()
    reflex: Reflex | None = None
    layers: list[Layer] = []
    worlds: dict[Name, World]
    phases: Annotated[list[Phase], Field(min_length=1, max_length=1000)]
    probes: list[dict[str, Any]] = []

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, count in Counter(phase.name for phase in self.phases).items():
            if count > 1:
                raise ValueError(f"phases.{name}: two phases have that name")
        for phase in self.phases:
            places = {
                f"routine.{p.name or n}.world": p.world for n, p in enumerate(phase.routine, 1)
            }
            for place, world in (places | {"world": phase.world}).items():
                check_known("world", world, self.worlds, f"phases.{phase.name}.{place}")
        return self

    @model_validator(mode="after")
    def _tell_rules_the_day(self) -> Self:
        for index, layer in enumerate(self.layers):
            if self.day and "frames_per_day" in layer.arithmetic.reads:
                self.layers[index] = replace(layer, frames_per_day=self.day)
        return self

    def engine_of(self, phase: Phase) -> EngineName:
        """Return the engine that a phase runs on: its own, or else the plan's."""
        return phase.engine or self.engine

    def phase_ends(self, arrival: int = 0) -> dict[str, int]:
        """Return the age at which each phase ends, if the first begins at the age `arrival`."""
        ages = accumulate((phase.frames for phase in self.phases), initial=arrival)
        return dict(zip((phase.name for phase in self.phases), list(ages)[1:], strict=True))


class Reference(Table):
    """What a measured figure is compared with. A key that is left out is as for that figure."""

    condition: str | None = None
    phase: str | None = None
    metric: str | None = None


class Evidence(Table):
    """A published result, which the report sets beside the model's.

    It concerns a `metric`, or is a recorded histogram of a `column` of neurons.csv, or both. With a
    histogram alone, the figure is the model's distance from it.

    Attributes
    ----------
    finding, source
        What was found, and where it was published.
    metric
        The model's counterpart. A recorded histogram needs none.
    condition, phase, probe, layer
        Where the metric is taken. By default in every condition, probe and layer, at the end of the
        last phase that was measured.
    expected, at_least, at_most
        The range that the finding gives or implies, or a range with one end.
    ratio_to, above, below
        Another figure to divide it by, or on whose one side to expect it: a table of a `condition`,
        `phase` or `metric`.
    check
        Its name in the score. Pieces of evidence with one name are the parts of one check.
    repeats
        In the library, the check that has the same finding. It is `fitted` if that is, and is not
        counted again.
    fitted
        Whether a part of its protocol was chosen with its result in view.
    column, edges, counts
        A recorded histogram: the column of `neurons.csv` over which it is drawn, its bins' edges in
        rising order, and the number or share of cells in each bin.
    cells
        How many cells were recorded, if not the sum of whole `counts`. Give it with percentages.
    """

    finding: str
    source: str
    metric: str | None = None
    condition: str | None = None
    phase: str | None = None
    probe: str | None = None
    layer: str | None = None
    expected: tuple[float, float] | None = None
    at_least: float | None = None
    at_most: float | None = None
    ratio_to: Reference | None = None
    above: Reference | None = None
    below: Reference | None = None
    check: Name | None = None
    repeats: Name | None = None
    fitted: bool = False
    column: str | None = None
    edges: Annotated[list[float], Field(max_length=201)] = []
    counts: list[Annotated[float, Field(ge=0)]] = []
    cells: Annotated[int, Field(ge=1, le=10**9)] | None = None

    @property
    def recorded_cells(self) -> int | None:
        """How many cells the histogram is of. It is unknown if that has only shares."""
        are_whole = all(count.is_integer() for count in self.counts)
        return self.cells or (int(sum(self.counts)) if are_whole else None)

    @property
    def reference(self) -> Reference | None:
        """What the figure is divided by or compared with, if anything."""
        return self.ratio_to or self.above or self.below

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The range expected of the figure, ratio or difference. An open end is infinite."""
        if self.above or self.below:
            return (0, inf) if self.above else (-inf, 0)
        if self.at_least is not None:
            return self.at_least, inf
        if self.at_most is not None:
            return -inf, self.at_most
        return self.expected and (min(self.expected), max(self.expected))

    @model_validator(mode="after")
    def _check_expectation(self) -> Self:
        ranges, orders = ("expected", "at_least", "at_most"), ("above", "below")
        for keys in ((*ranges, *orders), ("ratio_to", *orders)):
            given = [key for key in keys if getattr(self, key) is not None]
            if len(given) > 1:
                raise ValueError(f"give only one of {' and '.join(given)}")
        if self.reference == Reference():
            raise ValueError(
                "a figure is compared with another condition, phase or metric: name one"
            )
        is_histogram = self.column is not None or self.edges or self.counts
        needs_metric = self.reference or self.expected or self.at_least is not None
        if self.metric is None and (needs_metric or not is_histogram):
            raise ValueError("'metric' is missing")
        if self.metric is None and self.at_most is not None and not 0 < self.at_most < 1:
            raise ValueError("at_most: a distance from a histogram lies between 0 and 1")
        if self.check and self.metric and not self.bounds:
            raise ValueError("a check needs a range or an order")
        if self.check and self.repeats:
            raise ValueError("give only one of check and repeats")
        return self

    @model_validator(mode="after")
    def _check_histogram(self) -> Self:
        histogram = [self.column is not None, bool(self.edges), bool(self.counts)]
        if (any(histogram) or self.cells) and not all(histogram):
            raise ValueError("a recorded histogram needs all of column, edges and counts")
        if all(histogram):
            if len(self.edges) != len(self.counts) + 1:
                raise ValueError(
                    f"{len(self.counts)} counts need {len(self.counts) + 1} edges, "
                    f"but there are {len(self.edges)}"
                )
            if any(left >= right for left, right in pairwise(self.edges)):
                raise ValueError("each of the edges must be greater than the one before")
            if not any(self.counts):
                raise ValueError("the counts are all zero")
        return self


class ScenarioHeader(Table):
    """The keys of a scenario file that are the same for all its conditions.

    Attributes
    ----------
    title, description
        The report's heading, by default the file's name, and its opening paragraph.
    seeds
        Animals in each condition.
    conditions, sweep
        Tables of changes by name, and paths that each have a list of values. A scenario with
        neither has one condition, `default`.
    control
        The condition with which the others are compared. By default, the first.
    code
        More folders in which to look for your own code, relative to the file.
    evidence
        Published results to compare with.
    """

    title: str = ""
    description: str = ""
    seeds: Annotated[int, Field(ge=1, le=MOST_ANIMALS)] = 1
    control: str | None = None
    code: list[str] = []
    evidence: list[Evidence] = []
    conditions: dict[Name, dict[str, Any]] = {}
    sweep: dict[str, Any] = {}


class AnimalHeader(Table):
    """The keys of an animal's file that describe it, and do not shape it.

    Attributes
    ----------
    fitted
        The checks whose results were in view while its settings were chosen. They add to those of
        the animal that it is based on.
    code
        Folders in which to look for the modules that it names, beside its own.
    """

    title: str = ""
    description: str = ""
    fitted: list[str | int] = []
    code: list[str] = []


class Condition(Table):
    """One group of animals.

    Attributes
    ----------
    group
        The entry of `conditions` that it comes from.
    swept
        The value that it has for each path of the sweep.
    changed
        For each path that the condition or the sweep sets, the paths of the values that changed.
    """

    group: str
    swept: dict[str, Any]
    plan: Plan
    changed: dict[str, list[str]] = Field(default={}, exclude=True)


class Scenario(Table):
    """A scenario file as read, with one `Condition` for each combination of condition and sweep.

    Attributes
    ----------
    control
        The entry of `conditions` with which the others are compared, if it is not the first.
    code_folders
        Where its import paths are looked for, in order.
    changed
        For each path given to `--set`, the paths of the values that changed.
    """

    title: str
    description: str
    seeds: int
    control: str | None = None
    evidence: list[Evidence]
    conditions: dict[str, Condition]
    code_folders: list[str] = Field(default=[], exclude=True)
    changed: dict[str, list[str]] = Field(default={}, exclude=True)

    def controls(self) -> dict[str, str | None]:
        """Return, for each condition, the one with which it is compared.

        That is the control at the same swept values. Each control is itself compared with the
        control at the sweep's first values, which is compared with None.
        """
        order = sorted(
            self.conditions, key=lambda name: self.conditions[name].group != self.control
        )
        by_swept_values: dict[str, str] = {}
        controls: dict[str, str | None] = {}
        for name in order:
            control = by_swept_values.setdefault(repr(self.conditions[name].swept), name)
            controls[name] = order[0] if control == name else control
        return controls | {order[0]: None}

    def named(self, name: str | None) -> list[str]:
        """Return the conditions that evidence means by a name: one, a sweep's group, or all."""
        return [key for key, each in self.conditions.items() if name in (None, key, each.group)]

    def with_plans(self, plans: Mapping[str, Plan]) -> Self:
        """Return a copy with these plans, by condition."""
        conditions = {
            name: condition.model_copy(update={"plan": plans[name]})
            for name, condition in self.conditions.items()
        }
        return self.model_copy(update={"conditions": conditions})
