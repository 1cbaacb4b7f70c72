"""A score's folder: a run folder for each animal and experiment, and the scores."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, TypeAdapter, model_validator

from ...agents.archive import check_format
from ...basics.atomic import write_file
from ...envs.sources import natural_key
from ..library import SCENARIOS
from ..records.folder import Folder
from ..records.text import file_name, write_csv
from ..report.page import SCORE_FILE as FILE
from ..totals import Total, totals
from .checks import Score

KIND, VERSION = "miln score", 1
TABLE, TOTALS = "scores.csv", "totals.csv"


class Entry(BaseModel):
    """One animal's part of a score.

    Attributes
    ----------
    settings
        What `--set` changed in it.
    reared
        The experiments for which it has a run folder.
    titles
        Of the experiments of its checks.
    is_current
        False if it is from a release that did not pass `fitted` on from animal to animal, and whose
        reports have no place for each check.
    """

    title: str
    settings: dict[str, str]
    reared: list[str]
    titles: dict[str, str] = {}
    scores: list[Score]
    is_current: bool = False

    def totals(self) -> list[Total]:
        """Return how many fitted checks and how many predictions it meets."""
        return totals((each.check, each.verdict, each.fitted) for each in self.scores)

    @model_validator(mode="after")
    def _doubt_old_predictions(self) -> Self:
        for score in () if self.is_current else self.scores:
            score.fitted = score.fitted or None
        return self


_ENTRIES = TypeAdapter(dict[str, Entry])


class Scorecard:
    """A score's folder. Its `entries` are the animals by name, with those of earlier commands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, Entry] = {}

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock a new folder or one that holds a score, and read its entries."""
        if not (self.path / FILE).exists():
            folder = Folder(self.path)
            if folder.has_manifest:
                raise ValueError(f"{self.path} is a run folder, not a score's: choose another")
            folder.create()
            self._write_entries()
        with Folder(self.path).locked():
            try:
                header = json.loads((self.path / FILE).read_bytes())
                check_format(header, KIND, VERSION, self.path)
                self.entries = _ENTRIES.validate_python(header["animals"])
            except (ValueError, KeyError) as error:
                raise ValueError(f"{self.path / FILE} cannot be read: {error}") from error
            yield

    def run_folder(self, animal: str, experiment: str) -> Path:
        """Return where an animal is reared in an experiment."""
        return self.path / file_name(animal) / experiment

    def table(self) -> pd.DataFrame:
        """Return the rows of scores.csv: one for each animal and check."""
        rows = [score.model_dump() for entry in self.entries.values() for score in entry.scores]
        return pd.DataFrame(rows, columns=list(Score.model_fields))

    def save(self) -> None:
        """Write score.json, scores.csv and totals.csv."""
        self._write_entries()
        write_csv(self.table(), self.path / TABLE)
        rows = [(name, *each) for name, entry in self.entries.items() for each in entry.totals()]
        write_csv(pd.DataFrame(rows, columns=["animal", *Total._fields]), self.path / TOTALS)

    def rows(self) -> list[dict[str, Score]]:
        """Return the animals' scores on each part of each check, in the order of the checks' names.

        Scores stand together only if they expected the same, since a user may edit her check.
        """
        rows: dict[tuple[str, ...], dict[str, Score]] = {}
        for name, entry in self.entries.items():
            parts = Counter[str]()
            for score in entry.scores:
                parts[score.check] += 1
                expected = score.expected_low, score.expected_high
                key = score.check, score.experiment, str(parts[score.check]), str(expected)
                rows.setdefault(key, {})[name] = score
        return [rows[key] for key in sorted(rows, key=_place_in_table)]

    def _write_entries(self) -> None:
        header = {"format": KIND, "version": VERSION, "animals": _ENTRIES.dump_python(self.entries)}
        write_file(self.path / FILE, json.dumps(header, indent=1, ensure_ascii=False).encode())


def _place_in_table(key: tuple[str, ...]) -> tuple[object, ...]:
    check, experiment, *_ = key
    return experiment not in SCENARIOS, natural_key(check)
