"""Listing the lives of an older folder, in which each animal has its own files of moments."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from ....agents import checkpoint
from ....analysis.probes.catalogue import probe_name
from ....analysis.probes.readings import UNKNOWN_PAST, Moment
from ...description.inheritance import ancestor_file
from ...description.schema import Plan
from ...worlds.worlds import Cache
from ..manifest import FILE, Manifest
from ..moment import load_moment
from ..progress import Progress
from ..store import MOMENT, Entry, Stretch
from ..text import as_cell, file_name
from .pictures import tests_on_training_items
from .plans import upgrade_plans

_Row = tuple[str, int, str, int, str]
"""A condition, a seed, a phase, an age and a probe."""


def upgrade(header: dict[str, Any], folder: Path) -> Manifest:
    """Return today's manifest for a folder, given the JSON of its older one."""
    manifest, worlds = upgrade_plans(header, folder), Cache()
    # An older release may have reared them a little differently, so they share with no others.
    origin, tabulated = (folder / FILE).read_bytes(), defaultdict(set)
    for row in _rows(header) if header["version"] > 1 else _rows_of_tables(folder, manifest):
        tabulated[row[:3]].add(row[3:])
    for name, details in manifest.details.items():
        plan = details.written
        tests = cache(partial(tests_on_training_items, plan, worlds))
        for seed in range(manifest.scenario.seeds):
            home = folder / "animals" / file_name(name) / str(seed)
            moments = dict(_moments(home, folder))
            if (arrival := header["details"][name].get("arrivals", {}).get(str(seed))) is None:
                arrival = _arrival(plan, seed, home, moments)
            for phase, end in zip(plan.phases, plan.phase_ends(arrival).values(), strict=True):
                key = hashlib.sha256(origin + repr((name, seed, phase.name)).encode()).hexdigest()
                stretch = Stretch(key=key[:16], phase=phase.name, start=end - phase.frames, end=end)
                stretch.entries += _entries(stretch, moments, tabulated[name, seed, phase.name])
                manifest.lives.setdefault(name, {}).setdefault(seed, []).append(stretch)
            for file, moment in moments.items():
                if marks := dict(_marks(moment, tests)):
                    manifest.training_items[file] = marks
    return manifest


def _entries(stretch: Stretch, moments: dict[str, Moment], tabulated: set) -> Iterator[Entry]:
    """Yield a stretch's entries, given the age and probe of each that is `tabulated`."""
    for file, moment in moments.items():
        for probe in (MOMENT, *moment.readings) if moment.phase == stretch.phase else ():
            yield Entry(moment.frame, moment.end, probe, file, (moment.frame, probe) in tabulated)
            tabulated.discard((moment.frame, probe))
    for age, probe in sorted(tabulated):  # The tables hold these, but their files are lost.
        yield Entry(age, age == stretch.end, probe, stretch.file("lost"), True)


def _marks(moment: Moment, tests: Callable[[], dict]) -> Iterator[tuple[str, bool | None]]:
    """Yield each probe whose reading lacks its mark of `training_items`, and that mark."""
    for probe, reading in moment.readings.items():
        mark = None if UNKNOWN_PAST in reading.terms else False
        if reading.version == 1:
            mark = tests().get((probe, moment.phase), False)
        if mark is not False and not reading.training_items:
            yield probe, mark


def _moments(home: Path, folder: Path) -> Iterator[tuple[str, Moment]]:
    for path in sorted(home.glob("moments/*.npz")):
        with suppress(ValueError):
            yield path.relative_to(folder).as_posix(), load_moment(path)


def _arrival(plan: Plan, seed: int, home: Path, moments: dict[str, Moment]) -> int:
    """Return the age at which an animal began, which version 1 did not record."""
    if not plan.start:
        return 0
    ends = plan.phase_ends()
    for moment in moments.values():
        if moment.end:
            return moment.frame - ends[moment.phase]
    with suppress(ValueError, OSError):
        saved = checkpoint.read_header(home / "checkpoint.npz")
        phase, frames, _ = Progress.of(saved)
        return saved.frames - frames - [0, *ends.values()][phase]
    with suppress(ValueError):
        return checkpoint.read_header(ancestor_file(plan.start, seed)).frames
    return 0


def _rows(header: dict[str, Any]) -> Iterator[_Row]:
    """Yield the readings that the tables hold, as a manifest of version 2 lists them."""
    for condition, animals in header["tabulated"].items():
        for seed, listed in animals.items():
            for phase, ages in listed["moments"].items():
                for age, probes in ages.items():
                    yield from (
                        (condition, int(seed), phase, int(age), p) for p in [MOMENT, *probes]
                    )


def _rows_of_tables(folder: Path, manifest: Manifest) -> Iterator[_Row]:
    """Yield the readings that the tables hold, from the tables themselves."""
    plans = [details.written for details in manifest.details.values()]
    names = [*manifest.details, *(phase.name for plan in plans for phase in plan.phases)]
    names += [probe_name(table) for plan in plans for table in plan.probes]
    name_of, when = {as_cell(name): name for name in names}, ["condition", "seed", "phase", "frame"]
    for file, columns in (("neurons.csv", when), ("metrics.csv", [*when, "probe"])):
        with suppress(OSError, ValueError):  # gone, or saved in another form by a spreadsheet
            table = pd.read_csv(folder / file, usecols=columns, dtype=str, keep_default_na=False)
            for condition, seed, phase, age, *probe in table[columns].drop_duplicates().to_numpy():
                condition, phase, *probe = (name_of.get(c, "?") for c in (condition, phase, *probe))
                yield condition, int(seed), phase, int(age), next(iter(probe), MOMENT)
