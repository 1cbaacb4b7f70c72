"""A cohort's readings as rows: metrics.csv, neurons.csv and the tables of single probes."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from ...analysis.probes import Probe
from ...analysis.probes.readings import Moment, Readings
from .text import as_csv, file_name, folded

WHEN = ["condition", "seed", "phase", "frame"]
NEURON = ["layer", "neuron", "row", "column", "age"]


def numbers(readings: Readings) -> Iterator[tuple[str, int, Moment, str, str, str, float, Any]]:
    """Yield each condition, seed, moment, probe, layer, metric, value and `training_items`."""
    for condition, seed, moment in readings.moments():
        for probe, reading in moment.readings.items():
            for layer, values in reading.metrics.items():
                for each in values.items():
                    yield condition, seed, moment, probe, layer, *each, reading.training_items


def metrics(readings: Readings) -> pd.DataFrame:
    """Return one row for each number that a probe gave of an animal."""
    rows = [(name, seed, m.phase, m.frame, *rest) for name, seed, m, *rest in numbers(readings)]
    columns = [*WHEN, "probe", "layer", "metric", "value", "training_items"]
    return with_unknown_marks(pd.DataFrame(rows, columns=columns))


def with_unknown_marks(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with any unknown `training_items` as pandas' NA, which is not false."""
    return table.astype({"training_items": "boolean"}) if table.training_items.hasnans else table


def neurons(readings: Readings) -> pd.DataFrame:
    """Return one row for each neuron at each moment.

    If two probes give a measure of one name, the second's column is ``PROBE.NAME``. If a rule's
    variable has the name of another column, its own is ``rule.NAME``.
    """
    owners: dict[tuple[str, str, str], str] = {}
    taken = {*WHEN, *NEURON}
    for _, _, moment in readings.moments():
        taken.update(*moment.labels.values())
        taken.update(*(named for r in moment.readings.values() for named in r.neurons.values()))
    marked = {
        probe
        for _, _, moment in readings.moments()
        for probe, reading in moment.readings.items()
        if reading.training_items is not False
    }
    tables = []
    for condition, seed, moment in readings.moments():
        when = dict(zip(WHEN, (condition, seed, moment.phase, moment.frame), strict=True))
        for layer, ages in moment.ages.items():
            labels = moment.neuron_labels(layer)
            columns: dict[str, Any] = when | {"layer": layer} | labels | {"age": ages.ravel()}
            for name, values in moment.variables.get(layer, {}).items():
                columns[f"rule.{name}" if name in taken else name] = values
            for probe, reading in moment.readings.items():
                for name, values in reading.neurons.get(layer, {}).items():
                    first = owners.setdefault((condition, layer, name), probe) == probe
                    columns[name if first and name not in columns else f"{probe}.{name}"] = values
                if probe in marked and layer in reading.neurons:
                    columns[f"{probe}.training_items"] = reading.training_items
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=WHEN + NEURON)


def table_files(
    readings: Readings, probes: Iterable[Probe], taken: Iterable[str]
) -> dict[str, str]:
    """Return the file name of each probe that has a table: the probe's, unless that is `taken`."""
    taken, files = set(taken), {}
    for probe in probes:
        if next(probe.table(readings), None) is not None:
            stem = file_name(probe.name)
            while folded(stem) in taken:
                stem = f"probe-{stem}"
            taken.add(folded(stem))
            files[probe.name] = f"{stem}.csv"
    return files


def probe_csv(readings: Readings, probe: Probe) -> bytes:
    """Return a probe's table, part by part. A first pass finds the columns, which may differ."""
    columns = list(dict.fromkeys(name for part in probe.table(readings) for name in part.columns))
    parts = (part.reindex(columns=columns) for part in probe.table(readings))
    return b"".join(as_csv(part, header=not number) for number, part in enumerate(parts))
