"""The report's figures, its budget, its animation and the preview."""

import copy
import gzip
import json
import re
import shutil
import sys
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from gymnasium.spaces import Box
from matplotlib.figure import Figure
from outcomes import skip_reports
from PIL import Image
from reported_study import FIRST, LAST, OPEN, SHUT, STUDY

from miln.agents import Retina
from miln.agents.senses import Senses
from miln.analysis.drawing.mosaics import contact_sheet
from miln.analysis.probes import PROBES
from miln.scenarios import Chart, Probe, Results, run
from miln.scenarios.records.text import as_csv
from miln.scenarios.report import headlines, page, viewer, write_animation, write_report
from miln.scenarios.report.figures import render_charts, save_figures
from miln.scenarios.report.preview import after_retina, write_preview
from miln.scenarios.report.stored_fields import fields_of, lives_with_fields
from miln.scenarios.report.trends import trends
from miln.scenarios.study import Study
from miln.scenarios.workers import ThisProcess

SMALL = """
seeds = 2
layers = [{ name = "v1", shape = [2, 2] }]
worlds.pole = { id = "CartPole-v1" }
phases = [{ name = "a", world = "pole", frames = 20 }, { name = "b", world = "pole", frames = 30 }]
probes = [{ kind = "report_gauge:lived" }]
"""


@pytest.fixture(scope="module")
def small_original(tmp_path_factory):
    """A run in a world of vectors, with a probe of the user's own that is then taken away."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "report_gauge.py").write_text(
        "def lived(agent): return {'lived': agent.frames}", encoding="utf-8"
    )
    (folder / "small.toml").write_text(SMALL, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", sys.path.copy())
        run(folder / "small.toml", folder / "run")
        write_preview(Study(folder / "small.toml").built_conditions, folder / "preview.png")
    (folder / "report_gauge.py").unlink()
    del sys.modules["report_gauge"]
    return folder / "run"


@pytest.fixture
def small(small_original, tmp_path):
    return shutil.copytree(small_original, tmp_path / "run")


def files(folder):
    paths = [folder / "report.html", *(folder / "figures").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def stop_after_one_phase(folder, seed):
    """As if the run had been killed there, before it wrote any table."""
    results = Results(folder)
    shutil.rmtree(results.path / "store" / results.manifest.lives["default"][seed][1].key)
    results.folder.phase_end("default", seed, 0).replace(results.folder.checkpoint("default", seed))


def test_every_figure_has_three_files_and_keeps_names_as_text(study):
    figures = study.path / "figures"
    stems = {path.stem for path in figures.glob("*.png")}
    assert stems >= {"worlds", "fields-v1", "fields-v2-by-age", "sweep-phases.early.frames"}
    assert any(stem.startswith("orientation") for stem in stems)
    for stem in stems:
        numbers = pd.read_csv(figures / f"{stem}.csv")
        assert f"'{FIRST}" in set(numbers.condition), stem
        assert OPEN in "".join(ElementTree.parse(figures / f"{stem}.svg").getroot().itertext())


def test_the_dose_response_has_each_animals_last_value(study):
    numbers = pd.read_csv(study.path / "figures/sweep-phases.early.frames.csv")
    drawn = numbers[numbers.line == SHUT].query("metric == 'binocular' and dose == 300")
    last = study.metrics[study.metrics.condition == LAST].query(
        "metric == 'binocular' and frame == 700"
    )
    assert len(last) == 2
    np.testing.assert_allclose(drawn.value, last.value, rtol=5e-6)


def test_a_figures_numbers_lose_only_needless_digits():
    numbers = pd.DataFrame({"x": [1 / 3, 2e-9 / 3, 1234567.25, np.nan], "n": 123456789})
    (chart,) = render_charts([Chart("a", "", "", Figure((1, 1)), numbers)])
    cells = [line.removesuffix(b",123456789") for line in chart.files["csv"].splitlines()]
    assert cells[1:] == [b"0.333333", b"6.66667e-10", b"1234567.25", b""]


def test_a_figures_numbers_are_its_fields(study):
    numbers = pd.read_csv(study.path / "figures/fields-v1.csv")
    row = numbers.query("condition == @LAST and row == 1 and column == 3 and eye == 1")
    field = fields_of(lives_with_fields(study)[LAST][0][-1], "v1")[1, 3, 1, 0]
    np.testing.assert_array_equal(row.loc[:, "y0x0":].to_numpy().reshape(field.shape), field)


def test_the_closing_table_gives_half_the_interval(study):
    row = study.summary.query("condition == @LAST and metric == 'binocular'").iloc[-1]
    cell = headlines(study).set_index("condition").loc[LAST, "binocular (layer v1)"]
    expected = [row["mean"], row.high - row["mean"]]
    np.testing.assert_allclose(
        [float(each) for each in cell.partition("(")[0].split("±")], expected, atol=0.006
    )


def test_the_viewer_keeps_to_its_budget_and_says_what_it_lacks(study):
    whole, lacks = viewer.pack(study, page.BUDGET)
    assert (len(whole["animals"]), lacks) == (8, [])
    size = len(json.dumps(whole["animals"]))
    for share, expected in ((0.45, "4 of the 8 animals"), (0.15, "of the 4 conditions")):
        data, lacks = viewer.pack(study, int(size * share))
        assert len(json.dumps(data["animals"])) <= size * share
        assert expected in " ".join(lacks)


def test_ages_of_later_litters_go_before_any_animal_does(study):
    cohort = copy.copy(study)
    cohort.animals = {FIRST: dict.fromkeys(range(5), study.animals[FIRST][0][-1:] * 12)}
    one = len(json.dumps(viewer.pack(cohort, page.BUDGET)[0]["animals"])) / 60
    data, lacks = viewer.pack(cohort, int(one * 33))
    first, *later = (len(animal["moments"]) for animal in data["animals"])
    assert first == 12
    assert lacks == [f"{min(later)} of the 12 ages for 4 animals"]


@pytest.mark.parametrize("count", [1, 7, 12, 27])
def test_any_number_of_frames_fits_a_contact_sheet(count):
    assert (contact_sheet(np.zeros((count, 2, 3, 4), np.uint8)) == 0).sum() == count * 24


@pytest.mark.usefixtures("blank_figures")
def test_a_phase_of_no_length_is_not_pictured(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
    skipped = {"phases.late.frames": 0, "sweep": {}, "conditions": {}, "probes": []}
    run(tmp_path / "study.toml", tmp_path / "out", seeds=1, set=skipped)
    assert set(pd.read_csv(tmp_path / "out/figures/worlds.csv")["phase"]) == {"early"}


@pytest.mark.parametrize(("wear", "told"), [([], False), ([{"kind": "blur"}], True)])
@pytest.mark.usefixtures("blank_figures")
def test_births_that_spill_into_another_world_are_pointed_out(tmp_path, wear, told):
    (tmp_path / "study.toml").write_text(STUDY, encoding="utf-8")
    early = {"phases.early.frames": 15, "phases.late.wear": wear}
    changes = {"sweep": {}, "conditions": {}, "probes": []} | early
    run(tmp_path / "study.toml", tmp_path / "out", seeds=1, set=changes)
    text = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert ("5 neurons of v1 at the end of “early”" in text) == told


def test_the_animation_has_a_frame_for_each_age(study):
    with Image.open(write_animation(study)) as animation:
        assert animation.n_frames == len({100, 300, 500, 700})


def test_the_preview_shows_each_different_world_once(study, tmp_path):
    built_conditions = Study(study.path.parent / "study.toml").built_conditions
    drawing = write_preview(built_conditions, tmp_path / "worlds.svg").read_text(encoding="utf-8")
    assert re.findall(">(drum.*?)<", drawing) == ["drum", "drum + shut-eye"]
    assert drawing.count("after the retina") == 2
    with pytest.raises(ValueError, match=r"must end in one of \.png"):
        write_preview(built_conditions, tmp_path / "worlds.toml")


@pytest.mark.parametrize(
    ("space", "kind", "level"),
    [
        (Box(0, 1, (16, 16)), "on-off", 128),
        (Box(0, 1, (16, 16, 3)), "on-off", 128),
        (Box(-1, 1, (16, 16)), "raw", 128),
        (Box(-1, 1, (4,)), "raw", 128),
        (Box(0, 1, (16, 16)), "raw", 0),
        (Box(-np.inf, np.inf, (16, 16)), "raw", 0),
    ],
)
def test_a_blank_frame_is_mid_grey_after_a_retina_whose_output_has_a_sign(space, kind, level):
    senses = Senses(space, Retina(kind), [])
    inputs, _ = senses.encode(np.zeros((1, *space.shape)), np.ones(1), senses.empty_history())
    assert np.unique(after_retina(senses, inputs)).tolist() == [level]


def test_a_moved_run_is_redrawn_alike_by_workers_and_without_its_code(small):
    before, moved = files(small), small.rename(small.with_name("moved"))
    shutil.rmtree(moved / "figures")
    write_report(Results(moved), ThisProcess())
    assert files(moved) == before
    assert "report_gauge" not in sys.modules


@pytest.mark.usefixtures("blank_figures")
def test_an_unfinished_animal_is_named_and_distorts_nothing(small):
    assert headlines(Results(small)).lived.tolist() == ["50.0 ± 0.0"]
    stop_after_one_phase(small, 0)
    text = write_report(Results(small)).read_text(encoding="utf-8")
    assert "1 of 2 animals did not finish" in text
    assert "Seed 0 of default was last measured at 20 frames" in text
    assert headlines(Results(small)).lived.tolist() == ["50.0"]
    assert set(pd.read_csv(small / "figures/fields-v1.csv").seed) == {1}
    stop_after_one_phase(small, 1)
    assert "2 of 2 animals" in write_report(Results(small)).read_text(encoding="utf-8")
    assert headlines(Results(small)).empty


def test_only_our_own_stale_figures_are_removed_and_names_never_clash(tmp_path):
    def charts(*names, film=None):
        numbers = pd.DataFrame({"x": [1]})
        return render_charts(Chart(name, "", "", Figure((1, 1)), numbers, film) for name in names)

    figures = tmp_path / "figures"
    save_figures(figures, charts("old", "../up", "a", "A", film=b"GIF89a"))
    assert [path.read_bytes() for path in figures.glob("*.gif")] == 4 * [b"GIF89a"]
    shutil.copy(figures / "old.svg", figures / "mine.svg")
    save_figures(figures, charts("a"))
    left = {path.name for path in tmp_path.rglob("*.*")}
    assert left == {".index", "a.png", "a.svg", "a.csv", "mine.svg"}


@pytest.mark.parametrize("stem", ["development", "orientation-v1-stability", "timeline"])
def test_every_curve_against_age_carries_the_marks_of_the_timeline(study, stem):
    text = "".join(ElementTree.parse(study.path / f"figures/{stem}.svg").getroot().itertext())
    assert "solid while wearing shut-eye (left)" in text
    numbers = pd.read_csv(study.path / "figures/timeline.csv")
    worn = numbers.dropna(subset="worn")[["start", "end"]].to_numpy()
    assert worn.tolist() == [[100, 500], [300, 700]]


def test_panels_side_by_side_name_their_ages(study):
    svg = (study.path / "figures/orientation-v1-preferences.svg").read_text(encoding="utf-8")
    assert re.findall(r">at (\d+) frames<", svg) == ["500", "700", "500", "700"]


def test_a_file_that_cannot_fit_is_named_and_has_no_link(small, monkeypatch):
    monkeypatch.setattr(page, "BUDGET", 30_000)
    text = write_report(Results(small)).read_text(encoding="utf-8")
    assert re.search(r"too large for this page. Find figures/\S+ in the run folder", text)
    assert 'download="summary.csv.gz"' in text
    assert all(each.startswith(("data:", "#")) for each in re.findall(r'href="([^"]*)"', text))
    assert sum(map(len, re.findall(r'data:(?!text/javascript)[^"]*', text))) <= 30_000


def test_the_page_never_holds_a_table_that_is_out_of_date(small):
    stop_after_one_phase(small, 0)
    results = Results(small)
    text = write_report(results).read_text(encoding="utf-8")
    packed = re.search(r'download="neurons.csv.gz" href="[^,]*,([^"]*)"', text)[1]
    held = gzip.decompress(b64decode(packed))
    assert held == as_csv(results.neurons) != (small / "neurons.csv").read_bytes()


def test_a_users_chart_that_cannot_be_rendered_costs_only_a_notice(small):
    class Broken(Probe):
        def charts(self, results):
            figure = Figure()
            figure.suptitle(r"$\oops$")
            yield Chart("broken", "", "", figure, pd.DataFrame())

    results, name = Results(small), "report_gauge:lived"
    results.own_probes = {name: Broken(kind=name)}
    text = write_report(results).read_text(encoding="utf-8")
    assert f"The charts of {name} could not be drawn" in text


def test_the_histograms_of_many_conditions_are_the_rows_of_one_heat_map(tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    angles = [*range(165, -1, -15), 1, 2, 3, 4, 5]
    study = {
        "seeds": 2,
        "retina": {"kind": "on-off"},
        "layers": [{"name": "v1", "shape": [2, 2]}],
        "worlds": {"drum": {"id": "miln/Drum-v0", "tilt": 0}},
        "phases": [{"name": "life", "world": "drum", "frames": 100}],
        "probes": [{"kind": "orientation"}],
        "sweep": {"worlds.drum.angle": angles},
    }
    run(study, tmp_path)
    charts = PROBES["orientation"](kind="orientation").charts(Results(tmp_path))
    (ax,) = next(each for each in charts if each.name.endswith("preferences")).figure.axes
    names = [label.get_text().split(",")[0] for label in ax.get_yticklabels()]
    assert names == [f"angle={angle}" for angle in angles]
    (cells,) = ax.collections
    centres = cells.get_coordinates()[0, :-1, 0] + 7.5
    assert list(centres[cells.get_array().argmax(axis=1)]) == [a // 15 * 15 for a in angles]


@pytest.mark.usefixtures("desk", "no_report")
def test_the_dose_response_keeps_animals_whose_ancestors_differ_in_age():
    for seed, age in enumerate([40, 50, 60]):
        run("school.toml", f"parent-{seed}", seeds=seed + 1, set={"phases.school.frames": age})
        shutil.copy(f"parent-{seed}/animals/default/{seed}/checkpoint.npz", f"{seed}.npz")
    changes = {"start": "{seed}.npz", "sweep.phases.school.frames": [20, 40]}
    summary = run(
        "school.toml", "out", seeds=3, set=changes | {"probes.accuracy.every": 10}
    ).summary
    drawn = next(trends(Results("out"))).numbers
    assert drawn.frame.tolist() == [60, 70, 80, 80, 90, 100]
    means = drawn.groupby("dose").value.mean()
    assert means.tolist() == pytest.approx(summary.query("end")["mean"].tolist())
