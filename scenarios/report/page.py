"""Writing a run's figures folder, and report.html: one page that needs no other file or network."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import cache
from itertools import chain, pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...analysis.drawing.widths import millimetres
from ...analysis.probes import Probe
from ...basics.atomic import write_file
from ...basics.wording import counted
from ..evidence import check_totals
from ..records import manifest
from ..results import Results
from ..totals import in_words
from . import viewer
from .charts import chart_sources, own_charts, start_rendering
from .downloads import Embedded, data_uri
from .figures import FOLDER, RenderedChart, named_apart, render_charts, save_figures
from .histograms import why_not_drawn
from .meanings import glossary
from .measurements import probe_charts
from .methods import methods
from .notices import changes_in_tests, notices
from .outcomes import finished
from .published import compare_with_evidence
from .settings import MOST_DESCRIBED, settings_by_path
from .tables import headline_table
from .timeline import Timeline

REPORT = "report.html"
SCORE_FILE = "score.json"
"""Marks a score's folder, which holds a run folder ANIMAL/EXPERIMENT for each experiment."""

BUDGET = 10_500_000
"""The most bytes of pictures and data that a page holds. The viewer has what `Embedded` leaves."""

_MOST_NAMED, _MOST_HASHES = 20, 200
_WEB = Path(__file__).with_name("web")


def write_report(
    results: Results, workers: Executor | None = None, with_figures: bool = True
) -> Path:
    """Write the figures folder and the page from saved results alone, and return the page's path.

    The `workers` draw the figures, and must be able to read the run folder. The files do not
    depend on who draws them. Unless `with_figures`, no figures folder is begun.
    """
    complete = finished(results)
    return _write(results, complete, start_rendering(complete, workers), with_figures)


def write_tables_and_report(results: Results, workers: Executor | None = None) -> Path:
    """Do as `write_report` does, and write the run's tables while the workers draw.

    If a table cannot be replaced, the report is written before the `PermissionError` is raised.
    """
    complete = finished(results)
    charts = start_rendering(complete, workers)
    try:
        results.write_tables()
    except PermissionError:
        _write(results, complete, charts)
        raise
    return _write(results, complete, charts)


def write_figures(results: Results, width: str, probes: Iterable[Probe] = ()) -> Path:
    """Write the report's figures for print, to a folder such as figures-85mm/, and return its path.

    `width` is "single", "double", or a length such as "85mm", "8.5cm" or "3.5in". Each figure is
    a PDF, an SVG, a PNG and a CSV. The page and its own figures are left as they are. The run
    folder holds no code, so give any `probes` of your own whose charts are wanted.
    """
    folder, complete = results.path / f"{FOLDER}-{millimetres(width):g}mm", finished(results)
    charts = chain(
        Timeline(results).charts(),
        *(build(complete) for _, build in chart_sources(complete)),
        *(probe_charts(complete, probe) for probe in probes),
    )
    save_figures(folder, render_charts(charts, bool(results.related), width))
    return folder


def write_html(path: Path, template: Path, **values: Any) -> Path:
    """Write a page from a template, which may use the shared pieces, and return its path."""
    text = templates(template.parent).get_template(template.name).render(values)
    return write_file(path, text.encode())


def _write(
    results: Results, complete: Results, drawn: Iterable[RenderedChart], with_figures: bool = True
) -> Path:
    """Write the page and save the charts. `complete` is `results` without unfinished animals."""
    scenario, timeline, (own, problems) = results.scenario, Timeline(results), own_charts(complete)
    lives = [chart._replace(section="timeline") for chart in render_charts(timeline.charts())]
    charts, folder = named_apart([*lives, *drawn, *own]), results.path / FOLDER
    tables = results.csv_files | {manifest.FILE: (results.path / manifest.FILE).read_bytes()}
    embedded = Embedded(charts, tables, BUDGET)
    viewer_data, omissions = viewer.pack(results, BUDGET - embedded.size)
    path = write_html(
        results.path / REPORT,
        _WEB / "report.html",
        scenario=scenario,
        animal=_animal(results),
        score_page=_score_page(results),
        described=list(scenario.conditions)[:MOST_DESCRIBED],
        notices=notices(results) + problems,
        stopped=[_describe_unfinished(results, *each) for each in results.unfinished[:_MOST_NAMED]],
        unfinished=len(results.unfinished),
        unborn=list(dict.fromkeys(_unborn(complete)))[:_MOST_NAMED],
        viewer=viewer_data,
        omissions=omissions,
        timeline=timeline,
        headlines=headline_table(complete),
        changes_in_tests=changes_in_tests(complete),
        evidence=[
            (each, list(compare_with_evidence(complete, each)), why_not_drawn(complete, each))
            for each in scenario.evidence
        ],
        totals=in_words(check_totals(complete)),
        charts=charts,
        embedded=embedded,
        table_files=results.table_files,
        methods=methods(results),
        glossary=glossary(results),
        settings=settings_by_path(results),
        hashes=_hashes(results),
        versions=results.manifest.versions,
    )
    if with_figures or folder.exists():  # Figures that are there must not be left out of date.
        save_figures(folder, charts, not results.unfinished)
    return path


def _animal(results: Results) -> str:
    """Return the name of the animal that every condition rears, if they all rear one."""
    animal, *others = {each.plan.animal for each in results.scenario.conditions.values()}
    return PureWindowsPath(animal).stem if animal and not others else ""  # reads either slash


def _score_page(results: Results) -> str:
    """Return the address of the score of which this run is a part, if it is one."""
    in_score = (results.path.resolve().parent.parent / SCORE_FILE).is_file()
    return f"../../{REPORT}" if in_score else ""


def _unborn(results: Results) -> Iterator[str]:
    """Say which layers were not yet full when a first animal's world changed or its life ended."""
    for condition, lives in results.animals.items():
        phases = results.scenario.conditions[condition].plan.phases
        seen = [(phase.world, phase.routine, phase.wear) for phase in phases]
        ends = [moment for moment in next(iter(lives.values())) if moment.end]
        for moment, (experience, following) in zip(ends, pairwise([*seen, None]), strict=True):
            for layer, ages in moment.ages.items():
                count = int((ages == 0).sum())
                if count and experience != following:
                    yield f"{counted(count, 'neuron')} of {layer} at the end of “{moment.phase}”"


def _describe_unfinished(results: Results, condition: str, seed: int) -> str:
    life = results.animals.get(condition, {}).get(seed)
    state = "has no readings"
    if life:
        state = f"was last measured at {counted(life[-1].frame, 'frame')}"
    if (error := results.folder.error(condition, seed)).exists():
        state = f"failed; see {error.relative_to(results.path).as_posix()}"
    return f"Seed {seed} of {condition} {state}"


def _hashes(results: Results) -> list[tuple[str, str]]:
    every = (pair for hashes in results.manifest.hashes.values() for pair in hashes.items())
    return list(dict.fromkeys(every))[:_MOST_HASHES]


@cache
def templates(*folders: Path) -> Environment:
    """Return the templates, styles and scripts of those folders and of the shared web/."""
    folders += (_WEB,)
    environment = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = counted
    # A page opened from a file may import no other file, so it holds each module as a data URI.
    modules = {
        f"miln/{path.name}": data_uri("text/javascript", path.read_bytes())
        for folder in folders
        for path in sorted(folder.glob("*.js"))
    }
    environment.globals["import_map"] = {"imports": modules}
    return environment
