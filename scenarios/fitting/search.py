"""`Search`: a fit's trials so far, as trials.csv holds them, and which settings to try next."""

import csv
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import optuna
import pandas as pd

from ...basics.validation.mistakes import errors_at
from ..records.text import write_csv
from .ranges import Range, distributions_of

TABLE = "trials.csv"
_RANDOM_TRIALS = 8

Row = dict[str, Any]


class Search:
    """Optuna's TPE sampler, asked for a `batch` of trials at a time.

    A batch follows from the rows of the batches before it, and from nothing else. So a fit gives
    the same trials however it is stopped, and on any number of workers.

    Parameters
    ----------
    first
        The settings of trial 0, as the table has them, or none if it is to be drawn too.
    """

    def __init__(self, folder: Path, ranges: Mapping[str, Range], batch: int, first: Row) -> None:
        self._file, self._ranges, self._batch, self._first = folder / TABLE, ranges, batch, first
        self._rows: dict[int, Row] = {}
        if self._file.exists():
            with errors_at(f"{self._file} cannot be read; delete it to begin again"):
                self._rows = {row["trial"]: row for row in self._read()}

    def table(self) -> pd.DataFrame:
        """Return a row for each finished trial."""
        return pd.DataFrame([row for _, row in sorted(self._rows.items())])

    def add(self, row: Row) -> None:
        """Keep a finished trial."""
        self._rows[row["trial"]] = row
        write_csv(self.table(), self._file)

    def batches(self, trials: int) -> Iterator[dict[int, Row]]:
        """Yield the settings that each batch lacks, by trial. Add those trials before the next."""
        for start in range(0, trials, self._batch):
            numbers = range(start, min(start + self._batch, trials))
            if not self._rows.keys() >= set(numbers):
                drawn = zip(numbers, self._draw(start, len(numbers)), strict=True)
                yield {number: cells for number, cells in drawn if number not in self._rows}

    def _draw(self, start: int, count: int) -> list[Row]:
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=_RANDOM_TRIALS, multivariate=True, seed=start
        )
        distributions = distributions_of(self._ranges)
        earlier = [self._rows[number] for number in range(start)]
        with study_of(earlier, distributions, sampler) as study:
            drawn = [study.ask(distributions).params for _ in range(count)]
        rows = [{path: self._ranges[path].rounded(x) for path, x in each.items()} for each in drawn]
        return [self._first, *rows[1:]] if self._first and not start else rows

    def _read(self) -> list[Row]:
        with self._file.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        for name in ("trial", "loss", *self._ranges):
            if any(name not in row for row in rows):
                raise ValueError(f"it has no column {name!r}")
        return [{name: self._parse(name, cell) for name, cell in row.items()} for row in rows]

    def _parse(self, column: str, cell: str) -> Any:
        if column in self._ranges:
            return self._ranges[column].parse(cell)
        kind = {"trial": int, "met": int, "error": str}.get(column, float)
        return kind(cell) if cell or kind is str else math.nan


@contextmanager
def study_of(
    rows: list[Row], distributions: dict[str, Any], sampler: optuna.samplers.BaseSampler | None
) -> Iterator[optuna.Study]:
    """Give a study in memory that holds these trials. Optuna logs nothing meanwhile."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(sampler=sampler)
        for row in rows:
            params = {path: row[path] for path in distributions}
            trial = optuna.create_trial(
                params=params, distributions=distributions, value=row["loss"]
            )
            study.add_trial(trial)
        yield study
    finally:
        optuna.logging.set_verbosity(verbosity)
