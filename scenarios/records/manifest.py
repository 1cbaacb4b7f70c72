"""manifest.json: the study that a run folder holds, with every value that it used."""

import json
import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...agents.archive import check_format
from ...analysis.probes.metric import Column, Metric
from ...basics.atomic import write_file
from ...envs.sources import SourceSummary
from ..description.schema import Plan, Scenario
from .store import Stretch

KIND, VERSION = "miln run folder", 3
FILE = "manifest.json"
FORMAT = "run folder format"
"""The key of the format's version in each entry of `Manifest.versions`."""

_PACKAGES = ("miln", "numpy", "numba", "scipy", "gymnasium", "brian2", "pillow")


class ConditionDetails(BaseModel):
    """What a run found out about one condition, beyond its settings.

    Attributes
    ----------
    written
        Its plan as the scenario gave it, with no default filled in.
    sources
        What was read from each source.
    classes
        How many classes its animals can name.
    observations, actions
        Its animals' spaces, as Gymnasium prints them.
    founders
        With `start`, the seed with which each seed's ancestor was born.
    definitions, columns
        By probe, the metrics and the columns that the user's own probes declare.
    idle
        The paths of the settings that could play no part.
    """

    written: Plan
    sources: list[SourceSummary] = []
    classes: int = 0
    observations: str = ""
    actions: str = ""
    founders: dict[int, int] = {}
    definitions: dict[str, dict[str, Metric]] = {}
    columns: dict[str, dict[str, Column]] = {}
    idle: list[str] = []


class Manifest(BaseModel):
    """The contents of manifest.json.

    Attributes
    ----------
    scenario
        Each condition's plan has every default filled in, as far as its release recorded them.
    details
        By condition.
    hashes
        By condition and then by path, hashes of the data and the user's code that its plan names.
    code_folders
        Where the user's modules were looked for.
    versions
        For each installation that has written to the folder, its `current_versions`.
    training_items
        By file and probe, the mark of a reading that was taken without it.
    lives
        By condition and seed, each stretch of an animal's life, with its files.
    """

    scenario: Scenario
    details: dict[str, ConditionDetails]
    hashes: dict[str, dict[str, str]]
    code_folders: list[str] = []
    versions: list[dict[str, str]]
    training_items: dict[str, dict[str, bool | None]] = {}
    lives: dict[str, dict[int, list[Stretch]]]

    def animals(self) -> Iterator[tuple[str, int, list[Stretch]]]:
        """Yield each animal's condition, seed and stretches."""
        for name, lives in self.lives.items():
            yield from ((name, seed, stretches) for seed, stretches in lives.items())

    def save(self, folder: Path) -> None:
        header = {"format": KIND, "version": VERSION} | self.model_dump(mode="json")
        lives = json.dumps(header.pop("lives"), ensure_ascii=False)  # long, and so on one line
        text = json.dumps(header, indent=2, ensure_ascii=False).removesuffix("\n}")
        write_file(folder / FILE, f'{text},\n  "lives": {lives}\n}}\n'.encode())

    def check_sources(self, condition: str) -> None:
        """Refuse to build a condition's worlds if their data is no longer where it was."""
        plan = self.details[condition].written
        ours = [world for world in plan.worlds.values() if world.is_ours]
        for source in (plan.source, *(world.arguments.get("source") for world in ours)):
            if source and Path(source).is_absolute() and not Path(source).exists():
                raise ValueError(
                    f"this run's data is no longer at {source}. If it has moved, first repeat "
                    "`miln run` into this folder with the new path, which rears nothing again"
                )


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return the JSON of a folder's manifest, which may be of any version up to today's."""
    if not (folder / FILE).is_file():
        raise ValueError(f"{folder} is not a {KIND}: it has no {FILE}")
    try:
        header = json.loads((folder / FILE).read_bytes())
    except ValueError as error:
        raise ValueError(f"{folder / FILE} is damaged, or is not of a {KIND}") from error
    check_format(header, KIND, VERSION, folder)
    return header


def current_versions() -> dict[str, str]:
    """Return the versions of Python, the libraries and the folder's format."""
    packages = {package: version(package) for package in _PACKAGES}
    return {"python": platform.python_version(), **packages, FORMAT: str(VERSION)}
