"""The settings that can have no effect.

A change to one is refused, since its null result would pass for a finding. The manifest lists them,
and the report's methods leave them out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import gymnasium as gym

from ...agents.retina import ImageSense
from ...analysis.probes.catalogue import FIELDS
from ...envs import Images, PassiveWorld
from ..description.paths import within
from ..description.schema import Phase, Scenario
from ..worlds.spaces import NO_TASK, has_task
from .built_condition import BuiltCondition
from .checks import follows_reflex

_LEARNING_KEYS = {"winners", "neighbourhood", "spread", "t1", "t2", "c", "r", "recycle"}
_LEARNING_KEYS |= {"rule.parameters", "schedule", "homeostasis", "columns.samples"}


def check_changes_have_effect(scenario: Scenario, conditions: Mapping[str, BuiltCondition]) -> None:
    """Refuse a setting of a condition, the sweep or `--set` that has no effect in any condition."""
    altered: dict[str, dict[str, list[str]]] = defaultdict(dict)  # by setting, then by condition
    for name, condition in scenario.conditions.items():
        for path, paths in scenario.changed.items():
            altered[f"--set {path}"][name] = _altered_values(path, paths)
        for path, paths in condition.changed.items():
            whose = "the sweep of" if path in condition.swept else f"condition {condition.group!r}:"
            altered[f"{whose} {path}"][name] = _altered_values(path, paths)
    ineffective = {name: dict(ineffective_settings(built)) for name, built in conditions.items()}
    for setting, by_condition in altered.items():
        reasons = [
            _reason(ineffective[name], p) for name, paths in by_condition.items() for p in paths
        ]
        if reasons and all(reasons):
            raise ValueError(f"{setting} can have no effect, since {reasons[0]}")


def _altered_values(path: str, altered: list[str]) -> list[str]:
    """Return the paths that a setting altered, less any table made for an ancestor's layer."""
    if not path.startswith("layers."):
        return altered
    return [each for each in altered if within(each, path)] or altered


def _reason(reasons: Mapping[str, str], path: str) -> str | None:
    return next((reason for other, reason in reasons.items() if within(path, other)), None)


def ineffective_settings(built: BuiltCondition) -> Iterator[tuple[str, str]]:
    """Yield each path at which no value could change this condition's results, with the reason."""
    plan, lived = built.plan, [phase for phase in built.plan.phases if phase.frames]
    envs = {}
    for phase in plan.phases:
        with built.worlds.open_phase(phase) as env:
            envs[phase.name] = env  # of which only the class, spaces and settings are read
    with_lessons = [phase for phase in lived if _has_lessons(phase, envs[phase.name])]
    yield from _in_worlds(built, with_lessons)
    for phase in plan.phases:
        yield from _in_phase(built, phase, envs[phase.name].unwrapped)
    if all(phase.engine for phase in plan.phases):
        yield "engine", "every phase names its own engine"
    yield from _in_retina(built)
    steered = [phase for phase in lived if follows_reflex(plan, phase, envs[phase.name])]
    for phase in steered:
        yield f"phases.{phase.name}.control", "the animal's reflex steers it whenever it teaches"
    if not steered and all(probe.kind != "preference" for probe in built.probes):
        yield "reflex", "no phase is in a chamber"
    agent = built.newborn(0)
    for probe in built.probes:
        for key, reason in probe.idle_settings(agent).items():
            yield f"probes.{probe.name}.{key}", reason
    is_taught = with_lessons or any(phase.practice == "hold" for phase in lived)
    worlds = [envs[phase.name].unwrapped for phase in lived]
    shows_only_stills = all(isinstance(world, Images) and world.dwell == 1 for world in worlds)
    for wiring in built.network.wiring.values():
        layer, place = wiring.layer, f"layers.{wiring.layer.name}"
        for key, reason in layer.unused.items():
            yield f"{place}.{key}", reason
        if plan.day or "frames_per_day" not in layer.arithmetic.reads:
            yield f"{place}.frames_per_day", "a rule that tells the time uses the scenario's day"
        for each in wiring.connections[1:]:
            if each.timing == "last" and shows_only_stills:
                reason = "it carries the last frame's firing, and each frame is its own episode"
                yield f"{place}.projections.{each.name}", reason
            elif each.timing == "taught" and not is_taught:
                yield f"{place}.projections.{each.name}", "no phase gives the animal a lesson"
        if not is_taught:
            for key in ["recycle"] if wiring.layer.has_attention else ["recycle", "top_down"]:
                yield f"{place}.{key}", "no phase gives the animal a lesson"
        if not any(phase.plastic is None or layer.name in phase.plastic for phase in lived):
            for key in _LEARNING_KEYS - ({"rule.parameters"} if layer.rule.each_frame else set()):
                yield f"{place}.{key}", f"{layer.name} is plastic in no phase"


def _in_retina(built: BuiltCondition) -> Iterator[tuple[str, str]]:
    images = [sense for sense in built.senses.values() if isinstance(sense, ImageSense)]
    if built.plan.retina.kind != "on-off" or not any(image.in_colour for image in images):
        yield "retina.opponent", "only an on-off retina that sees RGB has opponent channels"
    if not any(image.has_camera for image in images):
        yield "retina.camera", "only an event retina in a world of light has a camera"
    if not any(image.opponent for image in images):
        for key in "colour_gain", "colour_cast":
            yield f"retina.{key}", "the retina has no opponent channels"


def _in_worlds(built: BuiltCondition, with_lessons: list[Phase]) -> Iterator[tuple[str, str]]:
    plan, worlds = built.plan, built.worlds
    lived = {name for phase in plan.phases if phase.frames for name in worlds.shown_in(phase)}
    probed = {name for each in built.schedule.probed_worlds() for name in worlds.shown(each)}
    taught = {name for p in with_lessons if not p.teacher for name in worlds.shown_in(p)}
    used = lived | probed
    for name, world in plan.worlds.items():
        yield f"worlds.{name}.render_mode", "a run renders nothing"
        if name not in used:
            keys = {"id", *worlds.settings(name), *world.arguments}
            if worlds.source(name) in {worlds.source(other) for other in used} - {None}:
                keys.discard("split")  # what it keeps for testing is left out of the other worlds
            for key in keys:
                yield f"worlds.{name}.{key}", f"no phase or probe uses the world {name!r}"
        elif name not in probed | taught:
            yield f"worlds.{name}.shuffle_labels", f"no phase teaches the labels of {name!r}"
    if all("source" in plan.worlds[name].arguments or not worlds.source(name) for name in used):
        yield "source", "no world that a phase or probe uses takes it"


def _in_phase(built: BuiltCondition, phase: Phase, world: gym.Env) -> Iterator[tuple[str, str]]:
    place = f"phases.{phase.name}"
    if not phase.frames and not built.schedule.probes_own_world(phase):
        effective = {"wear"} if built.schedule.probed_worlds(phase) else set()
        measured = any(probe.kind != FIELDS for probe in built.schedule.probes_in(phase))
        effective |= {"engine"} if measured else set()
        for key in Phase.model_fields.keys() - {"name", "frames"} - effective:
            yield f"{place}.{key}", f"{phase.name!r} has no frames"
    if phase.routine and phase.world not in phase.worlds:
        yield f"{place}.world", "every part of its routine names a world of its own"
    if built.action_space == NO_TASK and not phase.teacher and phase.taught != "hindsight":
        for key in "taught", "practice", "control":
            yield f"{place}.{key}", "the animal has no task"
    if phase.taught == 0:
        for key in "control", "teacher":
            yield f"{place}.{key}", f"{phase.name!r} has no lessons"
    if isinstance(world, PassiveWorld) and phase.taught != "hindsight":
        yield f"{place}.control", f"no action changes what {phase.world!r} shows"
        if not (world.has_task or phase.teacher):
            yield f"{place}.taught", f"{phase.world!r} has no teacher"
        elif phase.taught == 1 and not phase.teacher:
            yield f"{place}.practice", f"every frame of {phase.name!r} is taught"


def _has_lessons(phase: Phase, env: gym.Env) -> bool:
    world = env.unwrapped
    untaught = isinstance(world, PassiveWorld) and not world.has_task and not phase.teacher
    return phase.taught != 0 and has_task(env) and not untaught
