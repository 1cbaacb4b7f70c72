"""Each condition's phases and what was worn in them, as words and as bars along an axis of age."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ...analysis.drawing import AGE, Span, draw_lives, mark_lives, plain
from ...analysis.drawing.lives import text_colour_on
from ...analysis.probes import Chart
from ...basics.wording import counted
from ..description.schema import Part, Phase, Plan, Worn
from ..results import Results
from .sampling import MOST_CONDITIONS, evenly_spaced
from .settings import assignments, name_with_settings, varying_settings

NOTHING_WORN = "nothing worn"

_MOST_NAMED = 12
_DARK, _DARKNESS = "dark", "darkness"


class LivedPhase(NamedTuple):
    """A phase that lasted at least a frame, as the first animal of a condition lived it.

    Attributes
    ----------
    world, worn
        Their names, each with the settings that tell it from others of that name in the study.
    other
        The phase's other settings, where they are not the defaults.
    experience
        What was seen, in words, as in "drum for 8 hours a day and darkness for 16".
    """

    phase: str
    start: int
    end: int
    world: str
    worn: str
    other: str
    experience: str


class Timeline:
    """The lives of a study's conditions, from which a report names every age and phase."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._lives: dict[str, list[LivedPhase]] = {}
        self._plans = {name: each.plan for name, each in results.scenario.conditions.items()}
        phases = [(plan, p) for plan in self._plans.values() for p in plan.phases if p.frames]
        worlds = [(name, plan.worlds[name].model_dump()) for plan, p in phases for name in p.worlds]
        self._varying_worlds = varying_settings(worlds)
        # A restriction's label gives the settings that vary in the study, or that the user typed.
        self._shown_wear = varying_settings(
            (w.kind, w.arguments) for _, p in phases for w in p.worn
        )
        typed = (p for each in results.manifest.details.values() for p in each.written.phases)
        self._shown_wear |= {(w.kind, key) for p in typed for w in p.worn for key in w.arguments}
        self._phases_with_wear = {phase.name for _, phase in phases if phase.worn}
        places = {(p.name, tuple(self._world(plan, w) for w in p.worlds)) for plan, p in phases}
        self._phases_in_several_worlds = {
            name for name, count in Counter(name for name, _ in places).items() if count > 1
        }

    def life(self, condition: str) -> list[LivedPhase]:
        """Return a condition's phases, without those of no length."""
        if condition not in self._lives:
            lives = self._results.manifest.lives[condition]
            stretches = lives[min(self._results.animals.get(condition, lives))]
            self._lives[condition] = [
                self._lived_phase(condition, phase, stretch.end)
                for phase, stretch in zip(self._plans[condition].phases, stretches, strict=True)
                if phase.frames
            ]
        return self._lives[condition]

    def span(self, lived: LivedPhase) -> Span:
        """Return a phase's bar, labelled with what is worn or else with the phase and its world.

        The phase's name is left off if other conditions wear something then: a control's bar that
        read "closure" would mislead.
        """
        named = lived.phase not in self._phases_with_wear and lived.phase != lived.world
        label = lived.worn or (f"{lived.phase}: {lived.world}" if named else lived.world)
        is_dark = _DARKNESS in lived.experience
        if lived.worn and (lived.phase in self._phases_in_several_worlds or is_dark):
            label = lived.experience.replace(", wearing ", ", ")
        return Span(lived.start, lived.end, label, bool(lived.worn))

    def experience(self, lived: LivedPhase) -> str:
        """Say what was seen, as in "meadow, wearing blur" or, for its control, "nothing worn"."""
        if not lived.worn and lived.phase in self._phases_with_wear:
            return f"{lived.experience}, {NOTHING_WORN}"
        return lived.experience

    def phase(self, condition: str, name: str) -> str:
        """Name a phase together with what was seen, since a control's "closure" closes nothing.

        The name is quoted, as it may be a word such as "before". A phase of no length changed
        nothing, so it goes by the name of the one before it.
        """
        names = [phase.name for phase in self._plans[condition].phases]
        until = names[: names.index(name) + 1]
        lived = next((each for each in self.life(condition)[::-1] if each.phase in until), None)
        if lived is None:
            return f"“{name}”"
        if lived.phase in self._phases_with_wear | self._phases_in_several_worlds:
            return f"“{lived.phase}” in {self.experience(lived)}"
        return f"“{lived.phase}”"

    def describe_moment(self, condition: str, phase: str, frame: int) -> str:
        """Say when something was measured, as in "after “school”, at 3,000 frames"."""
        return f"after {self.phase(condition, phase)}, at {self.age(condition, frame)}"

    def age(self, condition: str, frame: int) -> str:
        """Format an age, as in "3,000 frames", or "3,000 frames (day 3)" if the animal has days."""
        day = self._plans[condition].day
        return counted(frame, "frame") + (f" (day {frame / day:.4g})" if day else "")

    def period(self, condition: str, lived: LivedPhase) -> str:
        """Format a phase's ages, as in "0 to 3,000 (day 0 to 3)"."""
        start, end, day = lived.start, lived.end, self._plans[condition].day
        days = f" (day {start / day:.4g} to {end / day:.4g})" if day else ""
        return f"{start:,} to {end:,}{days}"

    def describe_moments(self, measured: Mapping[str, tuple[str, int]]) -> str:
        """Say when several conditions were measured, given the phase and the age of each."""
        texts = {name: self.describe_moment(name, *when) for name, when in measured.items()}
        if len(set(texts.values())) == 1:
            return next(iter(texts.values()))
        at_end = all(
            self.life(name) and age >= self.life(name)[-1].end
            for name, (_, age) in measured.items()
        )
        if at_end:
            texts = {name: f"at {self.age(name, age)}" for name, (_, age) in measured.items()}
        groups: dict[str, list[str]] = {}
        for name, text in texts.items():
            groups.setdefault(text, []).append(name)
        listed = [f"{text} ({_join_some(names)})" for text, names in groups.items()]
        joined = _join_some(listed if len(groups) > 1 else list(groups))
        return f"at the end of life, {joined}" if at_end else joined

    def colours(self, condition: str) -> dict[str, str]:
        """Return a condition's colour, and the colour of text that stands on it."""
        colour: Any = self._results.colours[condition]
        return {"colour": to_hex(colour), "ink": text_colour_on(colour)}

    def as_data(self, condition: str) -> dict[str, Any]:
        """Return a condition's life as web/life_bars.js draws it."""
        phases = [
            self.span(each)._asdict() | {"phase": each.phase, "experience": self.experience(each)}
            for each in self.life(condition)
        ]
        day = self._plans[condition].day
        return {"name": condition, "day": day, "phases": phases, **self.colours(condition)}

    def charts(self) -> Iterator[Chart]:
        """Yield the timeline as a figure, unless no frame was lived."""
        if not (lives := self._spans(self._plans)):
            return
        rows = [(name, *lived) for name in self._plans for lived in self.life(name)]
        numbers = pd.DataFrame(rows, columns=["condition", *LivedPhase._fields])
        figure = Figure((9, 0.3 * len(lives) + 0.9), layout="constrained")
        draw_lives(lives, figure.subplots(), self._results.colours)
        self._write_key(figure, list(lives), "Each bar is a life, cut into its phases")
        caption = "The same bars lie under the age slider and under every curve against age."
        if len(self._plans) > MOST_CONDITIONS:
            caption += f" These are {len(lives)} of the conditions; the CSV has all."
        yield Chart("timeline", "Each condition's life", caption, figure, numbers)

    def add_phase_bars(self, chart: Chart) -> Chart:
        """Draw the lives under each of a chart's plots whose x axis is age; return the chart."""
        figure, numbers = chart.figure, chart.numbers
        plots = [ax for ax in figure.axes if ax.get_xlabel() == AGE]
        shown = set(numbers["condition"] if plots and "condition" in numbers else self._plans)
        if not plots or not (lives := self._spans(name for name in self._plans if name in shown)):
            return chart
        inches = [mark_lives(lives, ax, self._results.colours) for ax in plots]
        rows = len({ax.get_position().y0 for ax in plots})
        figure.set_figheight(figure.get_figheight() + rows * inches[0] + 0.2)
        if figure.get_layout_engine() is None:  # only a layout engine makes room for the bars
            figure.set_layout_engine("constrained")
        if not figure.get_supxlabel():
            self._write_key(figure, list(lives), "The bars are the phases of life")
        return chart

    def _write_key(self, figure: Figure, conditions: list[str], text: str) -> None:
        """Write the bars' key under the figure, since its files are read without the page."""
        phases = [p for name in conditions for p in self._plans[name].phases if p.frames]
        wear = [part.wear + p.wear for p in phases for part in p.routine if part.frames]
        wear += [phase.wear for phase in phases if not phase.routine]
        if states := list(dict.fromkeys(filter(None, map(self._state, wear)))):
            text += f", solid while {_join_some(states, ' or ')}"
            if any(part.wear for phase in phases for part in phase.routine):
                text += ", for all or part of the phase"
        wrapped = textwrap.fill(f"{text}.", int(16 * figure.get_figwidth()))
        figure.supxlabel(plain(wrapped), fontsize="small")

    def _spans(self, conditions: Iterable[str]) -> dict[str, list[Span]]:
        lives = {name: self.life(name) for name in evenly_spaced(list(conditions), MOST_CONDITIONS)}
        return {name: list(map(self.span, life)) for name, life in lives.items() if life}

    def _lived_phase(self, condition: str, phase: Phase, end: int) -> LivedPhase:
        plan = self._plans[condition]
        left_out = {"name", "world", "frames", "routine", "wear"}
        written = self._results.manifest.details[condition].written.phases
        if not any(each.practice for each in written if each.name == phase.name):
            left_out.add("practice")  # it is only the animal's default, filled in
        other = assignments(phase.model_dump(mode="json", exclude_defaults=True, exclude=left_out))
        worlds = _in_turn(phase, plan.day, lambda part: self._world(plan, part.world))
        in_routine = _in_turn(phase, plan.day, lambda part: self._restrictions(part.wear))
        worn = " + ".join(filter(None, [in_routine, self._restrictions(phase.wear)]))
        world, experience = worlds or self._world(plan, phase.world), self._experience(plan, phase)
        return LivedPhase(phase.name, end - phase.frames, end, world, worn, other, experience)

    def _experience(self, plan: Plan, phase: Phase) -> str:
        """Describe each part of a phase, with its world and what was worn there side by side."""
        parts = [part for part in phase.routine if part.frames]
        if len({self._sight(plan, part.world, part.wear) for part in parts}) < 2:
            world, wear = (parts[0].world, parts[0].wear) if parts else (phase.world, [])
            return self._sight(plan, world, wear + phase.wear)
        text = _in_turn(phase, plan.day, lambda part: self._sight(plan, part.world, part.wear))
        return f"{text}, {self._state(phase.wear)} throughout" if phase.wear else text

    def _sight(self, plan: Plan, world: str, wear: list[Worn]) -> str:
        """Say what is seen of a world. In darkness it does not matter which."""
        state = self._state(wear)
        if state.startswith(f"in {_DARKNESS}"):
            return state.removeprefix("in ")
        return ", ".join(filter(None, [self._world(plan, world), state]))

    def _state(self, wear: list[Worn]) -> str:
        """Put restrictions in words, as in "wearing blur" or "in darkness", which nobody wears."""
        states, others = [], [worn for worn in wear if worn.kind != _DARK]
        for worn in (worn for worn in wear if worn.kind == _DARK):
            eye, noise = worn.arguments.get("eye", "both"), worn.arguments.get("noise")
            state = name_with_settings(f"in {_DARKNESS}", {"noise": noise} if noise else {})
            states.append(state if eye == "both" else f"keeping the {eye} eye {state}")
        states += [f"wearing {self._restrictions(others)}"] if others else []
        return ", ".join(dict.fromkeys(states))

    def _world(self, plan: Plan, name: str) -> str:
        settings = plan.worlds[name].model_dump()
        return name_with_settings(
            name, {k: v for k, v in settings.items() if (name, k) in self._varying_worlds}
        )

    def _restrictions(self, wear: list[Worn]) -> str:
        """Name each restriction with its eye, its first setting, and any that the study sets."""
        names = []
        for worn in wear:
            given = {
                key: value for key, value in worn.arguments.items() if value not in (None, "both")
            }
            named = {
                key: value
                for place, (key, value) in enumerate(given.items())
                if key == "eye" or (value and not place) or (worn.kind, key) in self._shown_wear
            }
            names.append(name_with_settings(worn.kind, named))
        return " + ".join(names)


def _in_turn(phase: Phase, day: int | None, describe: Callable[[Part], str]) -> str:
    """Describe a phase's routine, if any, as in "drum for 8 hours a day and meadow for 16"."""
    frames = Counter[str]()
    for part in (part for part in phase.routine if part.frames):
        frames[describe(part)] += part.frames
    if len(frames) < 2:
        return next(iter(frames), "")
    shares = {text: count / frames.total() for text, count in frames.items() if text}
    if frames.total() == day:
        hours = [24 * share for share in shares.values()]
        amounts = [f"{round(each, 1) or each:.3g}" for each in hours]  # frames are whole
        amounts[0] += " hour a day" if amounts[0] == "1" else " hours a day"
    else:
        amounts = [f"{100 * share:.3g}%" for share in shares.values()]
        amounts[0] += " of the time"
    return " and ".join(map(" for ".join, zip(shares, amounts, strict=True)))


def _join_some(texts: list[str], between: str = "; ") -> str:
    if len(texts) > _MOST_NAMED:
        texts = [*texts[:_MOST_NAMED], f"{len(texts) - _MOST_NAMED:,} more"]
    return between.join(texts)
