"""The plans of an older folder, with the settings that its release took for granted."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from os.path import isabs, isdir
from pathlib import Path
from typing import Any

from gymnasium import Space

from ....agents import checkpoint
from ....agents.migration import current_retina
from ....analysis.probes.catalogue import probe_name
from ...description.episodes import with_episodic_worlds
from ...description.inheritance import ancestor_file
from ...description.schema import Plan, Scenario
from ..manifest import FORMAT, VERSION, Manifest, read_manifest
from ..text import file_name
from .guesses import guesses_of

_EVERY_IMAGE = {"files": "*"}
_FOLDER_SETTINGS = {
    "Scenes": _EVERY_IMAGE,
    **dict.fromkeys(("Images", "Gaze", "Carousel"), _EVERY_IMAGE | {"split_by": "picture"}),
}


def upgrade_plans(header: dict[str, Any], folder: Path) -> Manifest:
    """Return the manifest of a folder of any version, without the `lives` of an older one."""
    version, details = header["version"], header.setdefault("details", {})
    for name, condition in header["scenario"]["conditions"].items() if version < VERSION else ():
        plan = condition["plan"]
        # Only a checkpoint tells what a `start` brought, and how the retina read its frames.
        paths = sorted((folder / "animals" / file_name(name)).glob("*/checkpoint.npz"))
        with suppress(ValueError):
            paths += [ancestor_file(plan["start"], 0)] if plan["start"] else []
        plan["retina"] = current_retina(plan["retina"], version, None, None, ())
        for path in paths:
            with suppress(ValueError):
                saved = checkpoint.read_header(path)
                plan |= {"retina": saved.retina, "layers": plan["layers"] or saved.layers}
                break
        if version == 1:
            details[name] = {"written": _with_old_splits(Plan.model_validate(plan))}
        else:
            details[name]["written"]["retina"] = plan["retina"]
    header["versions"] = [{FORMAT: "1"} | each for each in header["versions"]]
    manifest = Manifest.model_validate({"lives": {}} | header)
    as_read, conditions = guesses_of(header), manifest.scenario.conditions
    for each in manifest.details.values():
        each.written = as_read(each.written)
    plans = {name: as_read(condition.plan) for name, condition in conditions.items()}
    manifest.scenario = manifest.scenario.with_plans(plans)
    return manifest


def plan_around(path: Path) -> Plan | None:
    """Return the plan, as written, of the condition in whose folder a checkpoint lies, if any.

    It tells what an older checkpoint does not note itself.
    """
    with suppress(ValueError, OSError, LookupError):
        details = upgrade_plans(read_manifest(path.parents[3]), path.parents[3]).details
        plans = {file_name(name): each.written for name, each in details.items()}
        return plans[path.parents[1].name]
    return None


def as_begun(scenario: Scenario, old: Manifest, observations: Mapping[str, Space]) -> Scenario:
    """Return a scenario that continues a folder, with the defaults under which that was begun.

    What version 1 did not record, and this scenario tells, is written into `old`.
    """
    first = old.versions[0][FORMAT]
    if first == str(VERSION):
        return scenario
    if old.versions[-1][FORMAT] == "1":
        _recover_retinas(old, observations)
    plans = {}
    for name, condition in scenario.conditions.items():
        was = old.details.get(name, next(iter(old.details.values()))).written.retina
        plan = condition.plan
        retina = replace(plan.retina, axes=plan.retina.axes or was.axes, rename=was.rename)
        if first == "1":
            _allow_training_items(old, name, plan)
            retina = replace(retina, grey=retina.grey or was.grey)
            phases = [p.model_copy(update={"practice": p.practice or "own"}) for p in plan.phases]
            plan = _with_old_splits(plan.model_copy(update={"phases": phases}))
        plans[name] = plan.model_copy(update={"retina": retina})
    return scenario.with_plans(plans)


def with_episodes_as_begun(plan: Plan, begun: Plan) -> Plan:
    """Make worlds episodic as a scenario would, except any that an older release did not."""
    today = with_episodic_worlds(begun).worlds
    older = {name: plan.worlds[name] for name in today if today[name] != begun.worlds[name]}
    return plan.model_copy(update={"worlds": with_episodic_worlds(plan).worlds | older})


def _recover_retinas(old: Manifest, observations: Mapping[str, Space]) -> None:
    """Note how the retinas of version 1 read their frames, of which no checkpoint may be left."""
    for name in old.details.keys() & observations.keys():
        plan = old.details[name].written
        table = {key: value for key, value in asdict(plan.retina).items() if key != "axes"}
        retina = current_retina(table, 1, observations[name], None, plan.layers)
        old.details[name].written = plan.model_copy(update={"retina": retina})
    old.scenario = old.scenario.with_plans({n: each.written for n, each in old.details.items()})


def _allow_training_items(old: Manifest, name: str, plan: Plan) -> None:
    """Let a plan ask for the training items that version 1 kept in a probe's tests unasked."""
    marked = {probe for marks in old.training_items.values() for probe in marks}
    asking = {probe_name(table) for table in plan.probes if table.get("training_items")}
    for table in old.scenario.conditions[name].plan.probes if name in old.details else ():
        if probe_name(table) in marked & asking:
            table["training_items"] = True


def _with_old_splits(plan: Plan) -> Plan:
    """Return the plan with folders of images read as version 1 read them, so that splits stay.

    It took masks for pictures, and split the pictures without regard to the objects in them.
    """
    worlds = dict(plan.worlds)
    for name, world in plan.worlds.items():
        source = str(world.arguments.get("source", plan.source))
        if world.is_ours and isabs(source) and isdir(source):
            old = next((each for kind, each in _FOLDER_SETTINGS.items() if kind in world.id), {})
            worlds[name] = world.model_copy(update=old | world.arguments)
    return plan.model_copy(update={"worlds": worlds})
