"""Reading a run folder back: its readings, its tables and its animals."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import pandas as pd

from ..agents import Agent
from ..analysis.drawing.colours import distinct_colours
from ..analysis.probes import Column, Metric, Probe
from ..analysis.probes.catalogue import build_probes, probe_name
from ..analysis.probes.readings import Moment
from ..basics.atomic import write_files
from ..basics.validation.mistakes import errors_at
from ..basics.validation.spelling import check_known
from .measured import Measured
from .rearing.replay import animal_at
from .records import tables
from .records.folder import Folder
from .records.moment import load_moment
from .records.store import MOMENT, Stretch
from .records.summary import summarise
from .records.text import as_csv
from .reprs import describe_results, summary_table

TABLES = "metrics", "neurons", "summary"


class Results(Measured):
    """The measurements of a run, finished or not. Opening them imports no code of the user's.

    Parameters
    ----------
    path
        A run folder.

    Attributes
    ----------
    path
        The run folder.
    scenario
        The run's title, description, evidence and conditions, each with its plan.
    own_probes
        The user's own probes by name. Only the run that imported them sets them. Without them, a
        report keeps the charts that they last drew.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = Folder(path)
        self.path = self.folder.path
        self.manifest = self.folder.manifest()
        self.scenario = self.manifest.scenario
        self.own_probes: dict[str, Probe] = {}
        conditions = self.scenario.conditions
        self.colours = dict(zip(conditions, distinct_colours(len(conditions)), strict=True))
        self.animals, self.unfinished = {}, []
        self._loaded: dict[str, Moment] = {}  # once each, however many animals share a file
        self.related = {name for name in conditions if self._share_an_ancestor(name)}
        for name, seed, stretches in self.manifest.animals():
            if moments := self._load_life(name, stretches):
                self.animals.setdefault(name, {})[seed] = moments
            if sum(moment.end for moment in moments) < len(stretches):
                self.unfinished.append((name, seed))

    def __repr__(self) -> str:
        return f"<{describe_results(str(self.path), self)}>"

    def _repr_html_(self) -> str:
        return summary_table(describe_results(self.scenario.title, self), self.summary)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """One row for each number that a probe gave of an animal."""
        return tables.metrics(self)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Means over finished animals, and each condition's paired comparison with its control."""
        return summarise(self)

    @cached_property
    def neurons(self) -> pd.DataFrame:
        """One row for each neuron at each moment."""
        return tables.neurons(self)

    @cached_property
    def probes(self) -> dict[str, Probe]:
        """miln's own probes by name, as the first condition that has each describes it."""
        probes: dict[str, Probe] = {}
        for probe in self._every_probe:
            probes.setdefault(probe.name, probe)
        return probes

    def animal(
        self, condition: str, seed: int, phase: str | None = None, frame: int | None = None
    ) -> Agent:
        """Return one of the run's animals at any age, by default at the end of its life.

        An age within a phase is replayed from the checkpoint before it, which needs the run's data
        and imports the code that its scenario names. Nothing is written.

        Parameters
        ----------
        condition
            The name of a condition, as in the tables.
        seed
            The animal's seed, from 0.
        phase
            Take the animal at the end of this phase.
        frame
            Take it at this age, counted from birth as in the tables.

        Returns
        -------
        Agent
            The animal, as it would have been saved had its life ended there.

        Raises
        ------
        ValueError
            If the animal never reached that age, or its life cannot be replayed exactly.
        """
        check_known("condition", condition, self.scenario.conditions)
        if seed not in range(self.scenario.seeds):
            raise ValueError(f"this run has the seeds 0 to {self.scenario.seeds - 1}, not {seed!r}")
        with errors_at(f"seed {seed} of {condition!r}"):
            return animal_at(self.folder, self.manifest, condition, seed, phase, frame)

    def table(self, probe: str) -> pd.DataFrame:
        """Return the table of a probe that has one of its own, such as ``stimuli``.

        Parameters
        ----------
        probe
            The probe's name.

        Returns
        -------
        pandas.DataFrame
            Its rows for every animal and age.
        """
        check_known("probe with a table of its own", probe, self.table_files)
        return pd.concat(self.probes[probe].table(self), ignore_index=True)

    @cached_property
    def table_files(self) -> dict[str, str]:
        """For each probe that has a table of its own, the name of its file in the run folder."""
        return tables.table_files(self, self.probes.values(), taken=TABLES)

    def meaning(self, probe: str, metric: str) -> Metric:
        """Return a metric's definition, unit, range and chance level, as its probe declares them.

        Parameters
        ----------
        probe, metric
            Their names, as in the tables.

        Returns
        -------
        Metric
            An empty one if the probe declares none.
        """
        return self._definitions.get((probe, metric), Metric())

    def column_meanings(self, probe: str) -> dict[str, Column]:
        """Return what a probe declares of its columns of neurons.csv.

        Parameters
        ----------
        probe
            Its name, as in the tables.

        Returns
        -------
        dict
            Each `Column` by its name.
        """
        for details in self.manifest.details.values():  # which keep those of the user's probes
            if probe in details.columns:
                return details.columns[probe]
        return dict(self.probes[probe].column_definitions()) if probe in self.probes else {}

    def damaged(self) -> list[str]:
        """Return a message for each checkpoint that cannot be read, with its remedy."""
        problems = []
        for name, seed, _ in self.manifest.animals():
            try:
                self.folder.checkpoint_header(name, seed)
            except ValueError as error:
                problems.append(str(error))
        return problems

    def write_tables(self) -> None:
        """Write metrics.csv, neurons.csv, summary.csv and the probes' own tables.

        Raises
        ------
        ValueError
            If they would lose results that they hold now. Nothing is written.
        PermissionError
            If a table cannot be replaced, after the others have been written.
        """
        self._mark_tabulated()
        write_files(self.path, self.csv_files)

    @cached_property
    def csv_files(self) -> dict[str, bytes]:
        """The contents of the files that `write_tables` writes, by name."""
        own = {f: tables.probe_csv(self, self.probes[name]) for name, f in self.table_files.items()}
        return {f"{name}.csv": as_csv(getattr(self, name)) for name in TABLES} | own

    def _mark_tabulated(self) -> None:
        """Note in the manifest what the tables will hold. Raise if that is less than they do."""
        lacking, has_grown = {}, False
        for name, seed, stretches in self.manifest.animals():
            for stretch in stretches:
                for index, entry in enumerate(stretch.entries):
                    if entry.tabulated and entry.file not in self._loaded:
                        lacking[f"seed {seed} of {name!r}"] = None
                    elif not entry.tabulated and entry.file in self._loaded:
                        stretch.entries[index], has_grown = entry._replace(tabulated=True), True
        if lacking:
            others = f" and {len(lacking) - 3:,} more" if len(lacking) > 3 else ""
            raise ValueError(
                f"{self.path}: its tables and figures are left as they are, since they hold "
                f"results that its store now lacks: those of {', '.join([*lacking][:3])}{others}. "
                "Restore the files, or repeat `miln run` to complete those lives"
            )
        if has_grown:
            self.manifest.save(self.path)

    @cached_property
    def _every_probe(self) -> list[Probe]:
        plans = (condition.plan for condition in self.scenario.conditions.values())
        return [probe for plan in plans for probe in build_probes(plan.probes, imports=False)]

    @cached_property
    def _definitions(self) -> dict[tuple[str, str], Metric]:
        declared = [(probe.name, probe.definitions() or {}) for probe in self._every_probe]
        declared += [pair for d in self.manifest.details.values() for pair in d.definitions.items()]
        return {(probe, name): each for probe, known in declared for name, each in known.items()}

    def _share_an_ancestor(self, condition: str) -> bool:
        """Whether any two of a condition's animals began from one saved animal."""
        start, seeds = self.scenario.conditions[condition].plan.start, range(self.scenario.seeds)
        if not start or "{seed}" not in start:
            return bool(start) and len(seeds) > 1
        founders = dict(self.manifest.details[condition].founders)
        for seed in set(seeds) - founders.keys():  # an earlier release did not list them
            with suppress(ValueError):
                if saved := self.folder.checkpoint_header(condition, seed):
                    founders[seed] = saved.seed
        return len(set(founders.values())) < len(founders)

    def _load_life(self, condition: str, stretches: list[Stretch]) -> list[Moment]:
        """Load an animal's moments in order of age, each with its readings in the plan's order."""
        plan, life = self.scenario.conditions[condition].plan, []
        order = {probe_name(table): index for index, table in enumerate(plan.probes)} | {MOMENT: -1}
        for stretch in stretches:
            moments: dict[int, Moment] = {}
            for age, _, probe, file, _ in sorted(
                stretch.entries, key=lambda e: (e.age, order.get(e.probe, len(order)), e.probe)
            ):
                with suppress(ValueError, FileNotFoundError):  # a damaged file counts as lost
                    self._loaded[file] = self._loaded.get(file) or load_moment(self.path / file)
                if (stored := self._loaded.get(file)) and probe == MOMENT:
                    moments[age] = replace(stored, end=age == stretch.end, readings={})
                elif stored and age in moments:
                    marks = self.manifest.training_items.get(file, {})
                    reading = stored.readings[probe]
                    mark = marks.get(probe, reading.training_items)
                    moments[age].readings[probe] = replace(reading, training_items=mark)
            life += moments.values()
        return life
