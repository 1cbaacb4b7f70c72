"""A fit's own page, fit.html: how the search went, and what it teaches."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...analysis.drawing.labels import plain
from ...analysis.drawing.layouts import side_by_side
from ...analysis.probes import Chart
from ..records.text import write_csv
from ..report import REPORT
from ..report.downloads import Embedded
from ..report.figures import FOLDER, render_charts, save_figures
from ..report.page import BUDGET, write_html
from ..scoring.page import FIT_PAGE
from .lessons import CONTROL, FEWEST_TRIALS
from .ranges import Range
from .trial import Target

_LOSS = "Loss (0 is best)"


class Summary(NamedTuple):
    """What a fit found.

    Attributes
    ----------
    best
        The row of `trials` with the least loss.
    settings
        The values of that trial, by path.
    seeds
        Those that every trial reared.
    """

    name: str
    trials: pd.DataFrame
    best: Mapping[str, Any]
    settings: Mapping[str, Any]
    seeds: range
    importances: pd.DataFrame
    conflicts: pd.DataFrame


def write_summary(
    found: Summary, ranges: Mapping[str, Range], target: Target, folder: Path
) -> None:
    """Write importances.csv, conflicts.csv, the page and the figures."""
    write_csv(found.importances, folder / "importances.csv")
    write_csv(found.conflicts, folder / "conflicts.csv")
    charts = render_charts(_charts(found, ranges))
    write_html(
        folder / FIT_PAGE,
        Path(__file__).with_name("fit.html"),
        found=found,
        target=target,
        charts=charts,
        embedded=Embedded(charts, {}, BUDGET),
        score_page=REPORT,
        fewest=FEWEST_TRIALS,
    )
    save_figures(folder / FOLDER, charts)


def _charts(found: Summary, ranges: Mapping[str, Range]) -> Iterator[Chart]:
    trials, best = found.trials, found.best
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    ax = figure.add_subplot(xlabel="Trial", ylabel=_LOSS)
    ax.plot(trials["trial"], trials["loss"], "o", alpha=0.6, label="each trial")
    ax.step(trials["trial"], trials["loss"].cummin(), where="post", label="the best so far")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend()
    caption = "A line that still falls at its end calls for more trials."
    yield Chart("search", "The search", caption, figure, trials.filter(["trial", "loss"]))

    if len(shares := found.importances):
        figure = Figure(figsize=(6, 1 + 0.3 * len(shares)), layout="constrained")
        ax = figure.add_subplot(xlabel="Share of the loss's variance", xlim=(0, 1))
        colours = ["0.6" if name == CONTROL else "C0" for name in shares["setting"]]
        ax.barh([*map(plain, shares["setting"])], shares["importance"], color=colours)
        ax.invert_yaxis()
        caption = (
            "By fANOVA, within the ranges that were given. The control is the most that any of ten "
            "random numbers got: a setting below it has not been shown to matter."
        )
        yield Chart("importances", "Which settings mattered", caption, figure, shares)

    def draw(path: str, ax: Axes) -> None:
        place = plain if ranges[path].labels else float
        ax.plot([*map(place, trials[path])], trials["loss"], "o", alpha=0.6)
        ax.plot([place(best[path])], [best["loss"]], "*", markersize=13)
        ax.set(xlabel=plain(path.rpartition(".")[2]), ylabel=_LOSS)
        if getattr(ranges[path].distribution, "log", False):
            ax.set_xscale("log")

    figure = side_by_side({path: path for path in ranges}, draw, share_y=True)
    caption = "A dot is a trial, and the star the best. If that lies at an end, widen the range."
    yield Chart(
        "settings", "The loss by each setting", caption, figure, trials.filter([*ranges, "loss"])
    )
