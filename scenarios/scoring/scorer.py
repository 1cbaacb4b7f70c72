"""Putting animals through every experiment, as one cohort that lives any shared phase once."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from ..rearing.cohort import Cohort, Failure
from ..rearing.footprint import rearing_workers
from ..records.folder import Folder
from ..records.store import Store
from ..records.text import folded
from ..report import write_report
from ..results import Results
from ..study import ProgressCallback, tagged
from ..workers import on_cores
from ..workers.machine import affordable_jobs
from .battery import DEFAULT_ANIMAL, Battery, Chosen
from .candidate import Candidate
from .card import Entry, Scorecard
from .checks import score_of
from .page import write_page

DEFAULT_SEEDS = 3

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Failures = dict[Path, list[Failure]]


class Scorer:
    """The checked studies of some animals. Nothing is written until `run` is called."""

    def __init__(
        self,
        animals: Paths = (),
        settings: Mapping[str, Any] | None = None,
        seeds: int | None = None,
        checks: Chosen | None = None,
        experiments: Paths = (),
    ) -> None:
        settings, seeds = dict(settings or {}), DEFAULT_SEEDS if seeds is None else seeds
        self.battery = Battery(checks, listed(experiments))
        self.candidates = [
            Candidate(animal, settings, seeds, self.battery)
            for animal in listed(animals) or [DEFAULT_ANIMAL]
        ]
        if len({folded(each.name) for each in self.candidates}) < len(self.candidates):
            raise ValueError("two of the animals have one name: rename one of the files")
        if checks is not None or listed(experiments):
            settings["checks"] = [check.name for check in self.battery.checks]
        self.name = tagged("score", settings)

    def contents(self) -> list[str]:
        """Return a line for each source, saying what was read from it."""
        studies = [study for each in self.candidates for study in each.studies.values()]
        conditions = [built for study in studies for built in study.built_conditions.values()]
        sources = [source for built in conditions for source in built.worlds.sources()]
        return list(dict.fromkeys(source.describe() for source in sources))

    def run(
        self,
        out: str | os.PathLike[str] | None = None,
        jobs: int | None = 1,
        cluster: str | None = None,
        progress: ProgressCallback = lambda lived, whole: None,
        replacing: Iterable[str] = (),
    ) -> tuple[Scorecard, Failures]:
        """Raise whichever animals the folder lacks, then write every report and the scores.

        The animals that it is `replacing` leave the folder's table. Their runs stay.
        """
        card = Scorecard(Path(out or Path("runs") / self.name).expanduser())
        runs = {
            card.run_folder(each.name, experiment): study
            for each in self.candidates
            for experiment, study in each.studies.items()
        }
        subjects = [built for study in runs.values() for built in study.subjects()]
        with ExitStack() as stack:
            workers = stack.enter_context(rearing_workers(subjects, jobs, cluster))
            stack.enter_context(card.claimed())
            animals, shared = [], dict[str, Path]()
            for path, study in runs.items():
                folder = Folder(path, keeps_phase_ends=False)
                animals += stack.enter_context(study.claimed(folder, shared))
            failures = {f.path: each for f, each in Cohort(animals, progress).rear(workers).items()}
            with on_cores(min(jobs or affordable_jobs(), len(runs))) as drawing:
                list(drawing.map(_publish, map(Path.absolute, runs)))
            for name in replacing:
                card.entries.pop(name, None)
            for each in self.candidates:
                card.entries[each.name] = self._entry(each, card, failures)
            card.save()
            write_page(card, self.battery.uncounted())
        return card, failures

    def _entry(self, animal: Candidate, card: Scorecard, failures: Failures) -> Entry:
        results, reasons = {}, dict(animal.refusals)
        for experiment in animal.studies:
            results[experiment] = Results(card.run_folder(animal.name, experiment))
            for failure in failures.get(results[experiment].path, [])[:1]:
                reasons[experiment] = f"an animal of “{failure.condition}” failed: see its report"
        scores = [
            score_of(animal, check, results.get(check.experiment), reasons.get(check.experiment))
            for check in self.battery.checks
        ]
        return Entry(
            title=animal.heading.title,
            settings=animal.changes,
            reared=[*results],
            titles={check.experiment: check.title for check in self.battery.checks},
            scores=scores,
            is_current=True,
        )


def score(
    animals: Paths = (),
    out: str | os.PathLike[str] | None = None,
    *,
    checks: Chosen | None = None,
    experiments: Paths = (),
    seeds: int | None = None,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = 1,
    cluster: str | None = None,
) -> pd.DataFrame:
    """Do what ``miln score`` does, and return the rows of scores.csv.

    Parameters
    ----------
    animals
        Names from the library, or the paths of animals' files. By default, the kitten.
    out
        The score's folder, which is continued if it exists. By default it is under ``runs``.
    checks
        Which to score, as a list or as text such as ``"1-5,8,A"``. By default, all.
    experiments
        Scenario files of your own, whose evidence adds to the checks.
    seeds
        How many littermates to rear in each condition. By default, three.
    set
        Changes to every animal, as in ``{"layers.v1.homeostasis": 0}``.
    jobs
        How many animals to work on at once. None uses as many cores as memory allows.
    cluster
        The address of a Dask scheduler on which to rear the animals.

    Returns
    -------
    pandas.DataFrame
        A row for each animal and check, with the animals that the folder already held.

    Raises
    ------
    ValueError
        For a mistake in an animal, before any work starts.
    ExceptionGroup
        If some animals failed, after the others have been scored.
    """
    card, failures = Scorer(animals, set, seeds, checks, experiments).run(out, jobs, cluster)
    return table_or_raise(card, failures)


def table_or_raise(card: Scorecard, failures: Failures) -> pd.DataFrame:
    """Return a score's rows or, if any animals failed, raise their errors as one group."""
    if errors := [failure.error for each in failures.values() for failure in each]:
        raise BaseExceptionGroup(f"animals failed in {', '.join(map(str, failures))}", errors)
    return card.table()


def listed(paths: Paths) -> list[str]:
    """Return one path or several as a list, with each once."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return list(dict.fromkeys(os.fspath(each) for each in several))


def _publish(folder: Path) -> None:
    """Finish an experiment's run folder, without what `Results` and `miln report` can remake."""
    Store(folder).drop_checkpoints()
    results = Results(folder)
    results.write_tables()
    write_report(results, with_figures=False)
