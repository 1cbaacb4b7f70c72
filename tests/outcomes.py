"""Comparing what runs leave behind, and making small runs quick."""

from pathlib import Path

from miln.scenarios.rearing.life import Life
from miln.scenarios.records.progress import Progress


def contents(folder, pattern="**/*"):
    """The bytes of its tables, checkpoints and moments."""
    files = sorted(Path(folder).glob(pattern))
    kept = [
        f for f in files if f.suffix == ".npz" or (f.parent == Path(folder) and f.suffix == ".csv")
    ]
    assert kept
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in kept}


def differing(first, second):
    """The names of the files in which two run folders differ."""
    one, other = contents(first), contents(second)
    return sorted(name for name in one | other if one.get(name) != other.get(name))


def skip_reports(monkeypatch):
    """Let runs write their tables and no report, whose drawing takes longer than a small run."""
    monkeypatch.setattr(
        "miln.scenarios.publishing.write_tables_and_report",
        lambda results, workers: results.write_tables(),
    )
    monkeypatch.setattr("miln.scenarios.scoring.scorer.write_report", lambda results, **_: None)


def reared(built, seed=0):
    """The animal at the end of a built condition's life, with no run folder."""
    agent = built.newborn(seed)
    for index, end in enumerate(built.plan.phase_ends(agent.frames).values()):
        with Life(built, seed, agent, Progress(index)) as life:
            life.live(end)
            life.end().to_save()
    return agent
