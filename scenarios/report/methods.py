"""The methods paragraph, written from the manifest.

It names whatever settings the manifest holds, so it stays true as layers, phases and worlds gain
new ones. Only those that the run found to be `ineffective_settings` are left out.
"""

from collections.abc import Collection, Iterator
from typing import Any

from ...agents import Camera
from ...agents.retina import DEFAULT_THRESHOLD
from ...analysis.probes.catalogue import FIELDS, probe_name
from ...basics.wording import counted
from ..description.schema import Plan
from ..results import Results
from ..worlds.spaces import NO_TASK
from .settings import MOST_DESCRIBED, assignments, written

# As in CITATION.cff, which is not installed with the package.
SOFTWARE = "miln: a laboratory for rearing simulated animals in visual worlds"
AUTHORS = "The miln developers"
PAPER = "In-Place Learning for Positional and Scale Invariance"
PAPER_AUTHORS = "Juyang Weng, Hong Lu, Tianyu Luwang and Xiangyang Xue"

_TOLD_IN_WORDS = "name", "world", "frames", "routine", "wear"
_SERVES = {
    "place_step": ["places"],
    "overlap": ["distractor"],
    "opaque": ["background", "distractor"],
}
"""The settings of a world that play a part only if one of some others is set."""

Table = dict[str, Any]


def methods(results: Results) -> dict[str, str]:
    """Return the parts of the paragraph, each under its heading."""
    plans = {
        name: _settings_in_use(each.plan, set(results.manifest.details[name].idle))
        for name, each in list(results.scenario.conditions.items())[:MOST_DESCRIBED]
    }
    name, plan = next(iter(plans.items()))
    parts = {
        "Design": _design(results, name),
        "Animals": _animals(results, name, plan),
        "Worlds": _worlds(results, plan),
        "Rearing": _rearing(plan),
        "Measurements": _measurements(plan),
        "Conditions": _conditions(results, plans),
        "Statistics": _statistics(results),
        "Software": _software(results),
    }
    return {title: text for title, sentences in parts.items() if (text := " ".join(sentences))}


def _settings_in_use(plan: Plan, idle: Collection[str]) -> Table:
    """Return a plan as a document without its `idle` paths, which would mislead a reader."""
    whole = plan.model_dump(mode="json", exclude={"fitted"})
    used = _without_paths(whole, idle)
    for name, world in whole["worlds"].items():
        if f"worlds.{name}.id" in idle:
            # Nothing opens it, but its split may still hold items back.
            used["worlds"][name] = world if used["worlds"][name].get("split") else None
    used["worlds"] = {name: world for name, world in used["worlds"].items() if world}
    for world in (each for name, each in used["worlds"].items() if plan.worlds[name].is_ours):
        unserved = [key for key, needs in _SERVES.items() if not any(map(world.get, needs))]
        of_two_eyes = ["disparity", "unmatched", "monocular"] if world.get("eyes") == 1 else []
        for key in unserved + of_two_eyes:
            world.pop(key, None)
    for layer in used["layers"]:
        if layer.get("neighbourhood") != "gaussian":
            layer.pop("spread", None)
        if "top_down" not in layer:
            del layer["top_down_from"]
    return used


def _without_paths(value: Any, paths: Collection[str], place: str = "") -> Any:
    if isinstance(value, dict):
        kept = (key for key in value if f"{place}{key}" not in paths)
        return {key: _without_paths(value[key], paths, f"{place}{key}.") for key in kept}
    if place in ("layers.", "phases.", "probes."):
        return [_without_paths(each, paths, f"{place}{each.get('name')}.") for each in value]
    return value


def _design(results: Results, first: str) -> Iterator[str]:
    scenario = results.scenario
    seeds = "seed 0" if scenario.seeds == 1 else f"seeds 0 to {scenario.seeds - 1}"
    animals = f"{counted(scenario.seeds, 'simulated animal')} ({seeds})"
    if len(scenario.conditions) == 1:
        yield f"We reared {animals}."
    else:
        yield f"We reared {animals} in each of {len(scenario.conditions):,} conditions."
        yield "Animals with the same seed are littermates."
        yield f"The settings below are those of the condition {first}, unless stated."
    if results.unfinished:
        stopped = counted(len(results.unfinished), "animal")
        yield f"The results leave out {stopped} that did not finish."
    if any(not each.observations for each in results.manifest.details.values()):
        yield (
            "The run folder is of format 1, which did not record the defaults of worlds, "
            "restrictions and probes: those not named had the defaults of that release."
        )
    else:
        yield "Any setting that is not named was left unset, or could play no part."


def _animals(results: Results, condition: str, plan: Table) -> Iterator[str]:
    details = results.manifest.details[condition]
    if plan["start"]:
        lives = results.manifest.lives[condition]
        ages = sorted(lives[seed][0].start for seed in results.animals.get(condition, ()))
        span = " to ".join(f"{age:,}" for age in dict.fromkeys(ages[:1] + ages[-1:]))
        old = f", {span} frames old" if ages else ""
        yield f"Each began as the saved animal {plan['start']}{old}."
    if details.observations:
        actions = (
            "there was no task" if details.actions == str(NO_TASK) else f"actions {details.actions}"
        )
        yield f"Observations were {details.observations} and {actions}."
    # Format 1 did not record the retina and layers that a saved animal brought.
    if plan["layers"] or not plan["start"]:
        retina = _unless_off(plan["retina"], "grey")
        yield f"The retina was {written(_without(retina, 'centre', 'surround'))}."
        if plan["retina"]["kind"] == "on-off":
            faint = ""
            if plan["retina"]["threshold"] is None:
                faint = f", and a frame with an RMS under {DEFAULT_THRESHOLD:g} was blank"
            sigmas = "{centre:g} and {surround:g}".format(**plan["retina"])
            yield f"Its filter was a difference of Gaussians with σ of {sigmas} pixels{faint}."
            in_colour = any(world.get("colour") for world in plan["worlds"].values())
            if in_colour and plan["retina"].get("opponent"):
                yield "That acted on luma, beside red-green and blue-yellow opponent channels."
        if plan["retina"]["kind"] == "events":
            if "polarity" not in (details.observations or ""):
                camera = assignments(plan["retina"]["camera"] or vars(Camera()))
                yield f"Its events came from a model of v2e's pixel, with {camera}."
            sigma = plan["retina"]["centre"]
            yield f"The events' counts were blurred with a σ of {sigma:g} pixels, and rooted."
    for layer in plan["layers"]:
        settings = _without(_unless_off(layer, "noise", "settle", "projections"), "name", "shape")
        yield f"Layer {layer['name']} had {_neurons(layer)}{_bracketed(settings)}."
    if general := assignments(_general(plan)):
        yield f"They ran with {general}."


def _neurons(layer: Table) -> str:
    """Say what a layer is made of."""
    text = "{}×{} neurons".format(*layer["shape"])
    if columns := layer["columns"]:
        weights = "sharing one set of weights" if columns["shared"] else "each with its own weights"
        text = f"a column of {text} at each place of its input, {weights}"
    if pool := layer["pool"]:
        text += ", and a built-in pooling of each feature to {}×{} places".format(*pool["shape"])
    return text


def _worlds(results: Results, plan: Table) -> Iterator[str]:
    for name, world in plan["worlds"].items():
        yield f"The world {name} was {world['id']}{_bracketed(_without(world, 'id'))}."
    sources = (source for each in results.manifest.details.values() for source in each.sources)
    for text in dict.fromkeys(source.describe() for source in sources):
        yield f"Read {text}."


def _rearing(plan: Table) -> Iterator[str]:
    phases = [phase for phase in plan["phases"] if phase["frames"]]
    settings = [_without(phase, *_TOLD_IN_WORDS) for phase in phases]
    shared = {
        key: value
        for first in settings[:1]
        for key, value in first.items()
        if all(each.get(key) == value for each in settings)
    }
    lived = [_describe_phase(phase, _without(phase, *_TOLD_IN_WORDS, *shared)) for phase in phases]
    yield f"Each animal lived {', then '.join(lived) or 'no frames'}."
    if assignments(shared):
        yield f"Every phase had {assignments(shared)}."
    for phase in (phase for phase in plan["phases"] if not phase["frames"]):
        unused = _bracketed(_without(phase, "name", "frames"))
        yield f"The phase {phase['name']} had no frames{unused}."


def _describe_phase(phase: Table, settings: Table) -> str:
    text = _describe_period(phase)
    return f"{text} (phase {', '.join(filter(None, [phase['name'], assignments(settings)]))})"


def _describe_period(table: Table) -> str:
    """Say how long a phase or a part of its routine lasted, in which world, and wearing what."""
    parts = ", then ".join(map(_describe_period, table.get("routine", [])))
    place = f"of a repeated routine [{parts}]" if parts else f"in {table['world']}"
    worn = " and ".join(map(written, table["wear"]))
    text = f"{counted(table['frames'], 'frame')} {place}"
    return f"{text} wearing {worn}" if worn else text


def _measurements(plan: Table) -> Iterator[str]:
    for name, probe in _probes(plan).items():
        said = ("name", "kind") if probe["kind"] == name else ("name",)
        settings = _without(probe, *said, *(() if probe.get("ages") else ("ages",)))
        yield f"We measured with the probe {name}{_bracketed(settings)}."
    if _probes(plan):
        yield (
            "A probe measured at the end of each phase, or of those that it names, and at any "
            "other ages that its settings give."
        )


def _conditions(results: Results, plans: dict[str, Table]) -> Iterator[str]:
    first, *others = plans
    baseline = _parts(plans[first])
    for name in others:
        changes = "; ".join(_differences(baseline, _parts(plans[name])))
        yield f"In {name}, {changes or f'the settings were those of {first}'}."
    if more := len(results.scenario.conditions) - len(plans):
        yield f"manifest.json describes the other {counted(more, 'condition')}."


def _parts(plan: Table) -> dict[str, Table]:
    """Return a plan's tables of settings, each under the words that name it."""
    order = {key: [each["name"] for each in plan[key]] for key in ("layers", "phases")}
    return (
        {"the animals": _general(plan) | {"start": plan["start"]} | order}
        | {"the retina": plan["retina"]}
        | {
            f"layer {each['name']}": _without(each, "name", "projections")
            for each in plan["layers"]
        }
        | {
            f"the projection {each['name']} of {layer['name']}": _without(each, "name")
            for layer in plan["layers"]
            for each in layer.get("projections", ())
        }
        | {f"the world {name}": each for name, each in plan["worlds"].items()}
        | {f"the phase {each['name']}": _without(each, "name") for each in plan["phases"]}
        | {f"the probe {name}": _without(each, "name") for name, each in _probes(plan).items()}
    )


def _differences(baseline: dict[str, Table], parts: dict[str, Table]) -> Iterator[str]:
    for subject in parts | baseline:
        if subject not in parts:
            if not subject.startswith("the world "):  # its phases tell which worlds were seen
                yield f"{subject} was absent"
            continue
        before, now = baseline.get(subject, {}), parts[subject]
        changed = [key for key in now if now[key] != before.get(key)]
        if changed:
            yield f"{subject} had " + ", ".join(f"{k} = {written(now.get(k))}" for k in changed)


def _statistics(results: Results) -> Iterator[str]:
    if results.scenario.seeds == 1:
        yield "With one animal to a condition there are no intervals or tests."
        return
    if results.related >= results.animals.keys():
        yield "The animals came from one ancestor, so there are no intervals or tests."
        return
    if results.related:
        yield "Conditions whose animals came from one ancestor have no intervals or tests."
    yield "The unit of analysis was the animal. Means are given with 95% t intervals."
    yield "An interval is cut off at the least and greatest values that its metric can take."
    if len(results.scenario.conditions) > 1:
        controls = set(results.scenario.controls().values()) - {None}
        control = f"the control, {controls.pop()}," if len(controls) == 1 else "its control"
        yield (
            f"Each condition was compared with {control} at the end of the same phase, by a "
            "two-sided paired t-test over littermates (Hotelling's test for angles), with no "
            "correction for the number of tests."
        )


def _software(results: Results) -> Iterator[str]:
    installations = results.manifest.versions
    releases = " and ".join(dict.fromkeys(each.get("miln", "?") for each in installations))
    yield (
        f"We used miln {releases} ({AUTHORS}, “{SOFTWARE}”), which implements the network of "
        f"{PAPER_AUTHORS}, “{PAPER}”."
    )
    versions = [", ".join(map(" ".join, each.items())) for each in installations]
    yield f"The versions were {'; and later '.join(versions)}."


def _general(plan: Table) -> Table:
    """Return the settings of the plan itself, such as its engine."""
    return _without(plan, "start", "retina", "layers", "worlds", "phases", "probes")


def _probes(plan: Table) -> dict[str, Table]:
    """Return the tables of the probes that measure something, without their `headline`."""
    probes = (each for each in plan["probes"] if each["kind"] != FIELDS)
    return {probe_name(each): _without(each, "headline") for each in probes}


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}


def _unless_off(table: Table, *keys: str) -> Table:
    return _without(table, *(key for key in keys if not table.get(key)))


def _bracketed(settings: Table) -> str:
    text = assignments(settings)
    return f" ({text})" if text else ""
