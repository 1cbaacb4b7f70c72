"""Describing a study for its manifest, with every default filled in."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ...analysis.probes.catalogue import build_probes
from ...basics.plugins import defaults, is_import_path
from ..description.schema import Plan, Scenario, Worn
from ..records.continuing import OUTPUT, StoredResults
from ..records.manifest import ConditionDetails, Manifest, current_versions
from ..records.store import Store
from ..worlds.factories import wrapper_constructor
from .built_condition import BuiltCondition
from .identity import Keys
from .ineffective import ineffective_settings
from .stretches import plan_stretches


def new_manifest(
    scenario: Scenario,
    conditions: Mapping[str, BuiltCondition],
    store: Store,
    stored: StoredResults | None,
) -> Manifest:
    """Return a study's manifest, with all that is recorded of any results that are `stored`."""
    plans = {name: with_defaults(built.plan, built) for name, built in conditions.items()}
    scenario = scenario.with_plans(plans)
    new = Manifest(scenario=scenario, details={}, hashes={}, versions=[], lives={})
    if stored:
        new.versions, new.training_items = stored.manifest.versions, stored.manifest.training_items
    if (versions := current_versions()) not in new.versions:
        new.versions.append(versions)
    for name, built in conditions.items():
        details, keys, begun = _details(built), Keys(built), {}
        new.details[name], new.hashes[name] = details, keys.hashes
        if built.own_inputs.hashes:
            new.code_folders = list(dict.fromkeys(scenario.code_folders))
        if stored and name in (old := stored.manifest).details:
            details.sources += [s for s in old.details[name].sources if s not in details.sources]
            outputs = {path: each for path, each in old.hashes[name].items() if each == OUTPUT}
            new.hashes[name] = old.hashes[name] | keys.hashes | outputs
            begun = {seed: life[: stored.phases[name]] for seed, life in old.lives[name].items()}
        new.lives[name] = {
            seed: plan_stretches(built, keys, seed, begun.get(seed, []), store)
            for seed in range(scenario.seeds)
        }
    return new


def with_defaults(plan: Plan, built: BuiltCondition) -> Plan:
    """Fill in the defaults of a built condition's plan, or of an earlier form of that plan.

    A world or wrapper that the condition no longer has is left as it is, and such a probe left out.
    """
    whole, now = plan.model_dump(mode="json"), built.plan
    for name, world in whole["worlds"].items():
        if name in now.worlds and now.worlds[name].id == world["id"]:
            world |= _jsonable(built.worlds.settings(name, plan))
    kinds = {worn.kind for phase in now.phases for worn in phase.worn}
    for phase, table in zip(plan.phases, whole["phases"], strict=True):
        table["practice"] = phase.practice or built.default_practice
        for part, dump in [(phase, table), *zip(phase.routine, table["routine"], strict=True)]:
            dump["wear"] = [_worn(w) if w.kind in kinds else w.model_dump() for w in part.wear]
    kinds = {table["kind"] for table in now.probes} | {probe.kind for probe in built.probes}
    probes = build_probes(table for table in plan.probes if table["kind"] in kinds)
    whole["probes"] = [_jsonable(probe.settings()) for probe in probes]
    return Plan.model_validate(whole)


def _details(built: BuiltCondition) -> ConditionDetails:
    own_probes = [probe for probe in built.probes if is_import_path(probe.kind)]
    return ConditionDetails(
        written=built.plan,
        sources=built.sources(),
        classes=len(built.worlds.class_names),
        observations=str(built.observation_space),
        actions=str(built.action_space),
        founders=dict(enumerate(built.ancestors.founders if built.ancestors else ())),
        definitions={p.name: dict(declared) for p in own_probes if (declared := p.definitions())},
        columns={probe.name: dict(probe.column_definitions()) for probe in own_probes},
        idle=sorted(dict(ineffective_settings(built))),
    )


def _worn(worn: Worn) -> dict[str, Any]:
    return {"kind": worn.kind} | _jsonable(defaults(wrapper_constructor(worn))) | worn.arguments


def _jsonable(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that JSON can hold: a default of the user's may be any object."""
    kept = {}
    for name, value in settings.items():
        with suppress(PydanticSerializationError):
            kept[name] = to_jsonable_python(value, inf_nan_mode="strings")
    return kept
