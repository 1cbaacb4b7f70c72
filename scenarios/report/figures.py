"""Rendering each chart as PNG, SVG and CSV, and writing those files to a run's figures folder."""

import io
import json
import re
import warnings
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ...analysis.drawing.cohorts import INTERVAL
from ...analysis.drawing.widths import PRINT_DPI, fit_to_width
from ...analysis.probes import Chart
from ...analysis.probes.panels import MEANS
from ...basics.atomic import write_file, write_files
from ..records.text import as_csv, file_name, folded

FOLDER = "figures"

_DPI = 150
_CSS_PIXELS_PER_INCH = 102
_PICTURE_IN_SVG = re.compile(rb'(?<=xlink:href="data:image/png;base64,)[^"]+')
_PATH_IN_SVG = re.compile(rb'(?<= d=")M[^"<>]+|(?<= [xy]=")[-\d.]+(?=")')
_INDEX = ".index"  # lists the files that miln wrote, so that a user's own are never removed
_OWN_PROBES_INDEX = ".own-probes.json"
_STYLE = {
    "font.size": 9,
    "svg.fonttype": "none",  # so that a browser can supply letters that Matplotlib's font lacks
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3
    "svg.hashsalt": "miln",
}


class RenderedChart(NamedTuple):
    """A chart as the contents of its files.

    Attributes
    ----------
    stem
        The files' name without the extension. `named_apart` makes it unique.
    width
        The figure's width on the page, in CSS pixels.
    files
        Each file's contents, by its extension.
    section
        Its place on the page: a section's id, or the number of a piece of evidence.
    own_probe
        The name of the user's own probe that drew it, if one did.
    """

    stem: str
    title: str
    caption: str
    width: int
    files: dict[str, bytes]
    section: str | int = "measurements"
    own_probe: str = ""


@contextmanager
def house_style() -> Iterator[None]:
    """Draw in miln's style whatever the user's matplotlibrc says, without warnings about names."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        warnings.filterwarnings("ignore", "constrained_layout not applied")  # very long names
        yield


def render_charts(
    charts: Iterable[Chart], related: bool = False, width: str | None = None
) -> list[RenderedChart]:
    """Render charts in the house style. Those of a generator are also built in that style.

    If the animals are `related`, the charts lose their confidence intervals. With a `width`, as
    `fit_to_width` takes it, they are rendered for print.
    """
    rendered = []
    with house_style():
        for chart in map(_without_intervals, charts) if related else charts:
            files = _rendered(chart) if width is None else _rendered_for_print(chart, width)
            pixels = round(chart.figure.get_figwidth() * _CSS_PIXELS_PER_INCH)
            words = file_name(chart.name), chart.title, chart.caption
            rendered.append(RenderedChart(*words, pixels, files))
    return rendered


def named_apart(charts: Iterable[RenderedChart]) -> list[RenderedChart]:
    """Return the charts with stems that differ even where case and accents do not count."""
    named: dict[str, RenderedChart] = {}
    for chart in charts:
        stems = chain([chart.stem], (f"{chart.stem}-{number}" for number in count(2)))
        stem = next(stem for stem in stems if folded(stem) not in named)
        named[folded(stem)] = chart._replace(stem=stem)
    return list(named.values())


def save_figures(folder: Path, charts: Iterable[RenderedChart], tidy: bool = True) -> None:
    """Write the charts' files. If `tidy`, remove those of earlier reports that this one lacks."""
    charts = named_apart(charts)
    files = {f"{c.stem}.{end}": content for c in charts for end, content in c.files.items()}
    folder.mkdir(exist_ok=True)
    _note_own_charts(folder, charts)
    _update_index(folder, list(files), tidy)
    write_files(folder, files)


def saved_own_charts(folder: Path) -> Iterator[RenderedChart]:
    """Yield the charts of the user's own probes as last saved, but for any that has lost a file.

    `miln report` imports no code of the user's, so it keeps these.
    """
    index = folder / _OWN_PROBES_INDEX
    for probe, entries in json.loads(index.read_bytes()).items() if index.exists() else ():
        for stem, extensions, title, caption, width in entries:
            paths = {extension: folder / f"{stem}.{extension}" for extension in extensions}
            if all(path.parent == folder and path.is_file() for path in paths.values()):
                files = {extension: path.read_bytes() for extension, path in paths.items()}
                yield RenderedChart(stem, title, caption, width, files, own_probe=probe)


def _note_own_charts(folder: Path, charts: Iterable[RenderedChart]) -> None:
    entries = defaultdict(list)
    for c in (chart for chart in charts if chart.own_probe):
        entries[c.own_probe].append((c.stem, list(c.files), c.title, c.caption, c.width))
    if entries:
        write_file(folder / _OWN_PROBES_INDEX, json.dumps(entries).encode())


def _update_index(folder: Path, files: list[str], tidy: bool) -> None:
    index, current = folder / _INDEX, set(map(folded, files))
    earlier = index.read_text(encoding="utf-8").split("\n") if index.exists() else []
    stale = {folded(name): name for name in earlier if name and folded(name) not in current}
    for path in [path for path in folder.iterdir() if tidy and folded(path.name) in stale]:
        path.unlink()
    write_file(index, "\n".join(files if tidy else [*files, *stale.values()]).encode())


def _without_intervals(chart: Chart) -> Chart:
    for artist in chart.figure.findobj(lambda each: each.get_label() == INTERVAL):
        artist.set_visible(False)
    means = "Means over animals, with no intervals, since some have one ancestor."
    return replace(chart, caption=chart.caption.replace(MEANS, means))


def _rendered_for_print(chart: Chart, width: str) -> dict[str, bytes]:
    """Return a chart's files at that width, with a PDF and without any animation."""
    fit_to_width(chart.figure, width).savefig(
        pdf := io.BytesIO(), format="pdf", dpi=PRINT_DPI, metadata={"CreationDate": None}
    )
    return _rendered(replace(chart, animation=None), PRINT_DPI) | {"pdf": pdf.getvalue()}


def _rendered(chart: Chart, dpi: int = _DPI) -> dict[str, bytes]:
    """Return the contents of a chart's files, by extension."""
    figure, svg = chart.figure, io.BytesIO()
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)  # first, so that the layout and the PNG measure each text once
    if engine := figure.get_layout_engine():  # lay out once, rather than before each format
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(svg, format="svg", dpi=dpi, metadata={"Date": None})
    for image in (image for ax in figure.axes for image in ax.images):
        # Without smoothing, a picture that is not much enlarged would lose or double whole rows.
        enlarged = abs(image.get_window_extent().width) >= 2 * image.get_size()[1]
        if image.get_interpolation() == "none" and not enlarged:
            image.set_interpolation("antialiased")
    canvas.draw()
    files = {
        "png": _encode_png(np.asarray(canvas.buffer_rgba()), dpi),
        "svg": _PICTURE_IN_SVG.sub(_reencode_png, _PATH_IN_SVG.sub(_shorten, svg.getvalue())),
        "csv": as_csv(chart.numbers, brief=True),
    }
    return files | ({"gif": chart.animation} if chart.animation else {})


def _shorten(coordinates: re.Match[bytes]) -> bytes:
    """Cut an SVG's coordinates to hundredths of a point."""
    return re.sub(rb"(\.\d\d)\d+", rb"\1", b" ".join(coordinates[0].split()))


def _encode_png(rgba: np.ndarray, dpi: int = _DPI) -> bytes:
    """Encode only the channels that are needed. Matplotlib's four would triple a grey picture."""
    red, green, blue, alpha = np.moveaxis(rgba, 2, 0)
    grey = np.array_equal(red, green) and np.array_equal(red, blue)
    image = Image.fromarray(rgba).convert("RGBA" if alpha.min() < 255 else "L" if grey else "RGB")
    file = io.BytesIO()
    image.save(file, "png", dpi=(dpi, dpi))
    return file.getvalue()


def _reencode_png(picture: re.Match[bytes]) -> bytes:
    image = Image.open(io.BytesIO(b64decode(picture[0])))
    return b64encode(_encode_png(np.asarray(image.convert("RGBA"))))
