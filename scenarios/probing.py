"""`miln probe`: a new measurement of the animals in a run folder."""

import os
from collections.abc import Mapping
from typing import Any

from ..analysis.probes.catalogue import probe_name
from .description.conditions import changed_plan, errors_in_condition
from .description.file_paths import as_setting
from .description.schema import Plan
from .records.older import with_episodes_as_begun
from .references import check_references
from .results import Results
from .study import Study, Tables, tables_or_raise


class Probing(Study):
    """The study of a run folder, with one more probe. Only the animals that finished are measured.

    Parameters
    ----------
    settings
        The probe's settings, by key. A path that begins with ``worlds.`` defines a world for it.
    """

    def __init__(
        self, folder: str | os.PathLike[str], kind: str, settings: Mapping[str, Any] | None = None
    ) -> None:
        self._results = results = Results(folder)
        self.path, self.scenario, settings = results.path, results.scenario, dict(settings or {})
        if not self.animals():
            raise ValueError(
                f"{self.path}: no animal has finished its life; continue the run first"
            )
        name = str(settings.pop("name", kind))
        changes = [
            (key if key.startswith("worlds.") else f"probes.{name}.{key}", as_setting(value))
            for key, value in settings.items()
        ]
        plans, home = {}, self.path.resolve()
        for condition, details in results.manifest.details.items():
            with errors_in_condition(condition):
                results.manifest.check_sources(condition)
                document = self._with_probe(condition, details.written, kind, name)
                plan, _ = changed_plan(document, changes, home)
            plans[condition] = with_episodes_as_begun(plan, details.written)
        folders = [*results.manifest.code_folders, os.getcwd()]
        scenario = results.scenario.with_plans(plans).model_copy(update={"code_folders": folders})
        self._build(scenario, {})
        check_references(
            scenario.model_copy(update={"evidence": [], "control": None}), self.built_conditions
        )

    def _with_probe(self, condition: str, plan: Plan, kind: str, name: str) -> dict[str, Any]:
        """Return the plan as a document with only this probe. `run` adds the stored ones."""
        lives = self._results.animals.get(condition, {}).values()
        measured = {probe for life in lives for moment in life for probe in moment.readings}
        same = [table for table in plan.probes if probe_name(table) == name and name in measured]
        if same and same[0]["kind"] != kind:
            raise ValueError(f"a probe of another kind is called {name!r}: set another name")
        tables = same or [{"kind": kind} | ({"name": name} if name != kind else {})]
        return plan.model_dump(mode="json") | {"probes": tables}

    def animals(self) -> list[tuple[str, int]]:
        """Return the condition and seed of each animal that has finished its life."""
        unfinished = set(self._results.unfinished)
        return [each for each in super().animals() if each not in unfinished]


def probe(
    folder: str | os.PathLike[str],
    kind: str,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = 1,
    cluster: str | None = None,
) -> Tables:
    """Measure a finished run with one more probe, and update its files, as ``miln probe`` does.

    Parameters
    ----------
    folder
        A run folder.
    kind
        A kind of probe, or the import path of your own.
    set
        The probe's settings, as in ``{"every": 10_000}``.
    jobs, cluster
        As in `run`.

    Returns
    -------
    Tables
        The run's tables, with the new readings among them.
    """
    probing = Probing(folder, kind, set)
    return tables_or_raise(*probing.run(probing.path, jobs, cluster))
