"""`miln score`, on users' animals that are small and have short days."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from outcomes import contents, differing
from small_animals import PATCHING, pup, written

from miln.lab import terminal
from miln.scenarios import Results, probe, run, score
from miln.scenarios.description.files import parse
from miln.scenarios.description.paths import flatten
from miln.scenarios.library import SCENARIOS
from miln.scenarios.library.animals import ANIMALS
from miln.scenarios.rearing import cohort
from miln.scenarios.records.text import as_csv
from miln.scenarios.report import figures, write_report
from miln.scenarios.scoring import Scorer, page
from miln.scenarios.scoring.battery import Battery, library_checks
from miln.scenarios.scoring.card import Entry, Scorecard
from miln.scenarios.scoring.checks import Score
from miln.scenarios.totals import totals

pytestmark = pytest.mark.usefixtures("desk")

CLASSIC = [str(number) for number in range(1, 22)]
NORMAL = "1-3,7,15"


@pytest.fixture
def lived(monkeypatch):
    """The length of every stretch of life that is really lived."""
    lengths, live = [], cohort.live

    def counting(built, animal, seconds):
        before = animal.agent.frames
        stretch = live(built, animal, seconds)
        lengths.append(animal.agent.frames - before)
        return stretch

    monkeypatch.setattr(cohort, "live", counting)
    return lengths


def test_no_experiment_changes_the_animal():
    for name in {check.experiment for check in library_checks()}:
        document = parse(SCENARIOS[name])
        assert document["animal"] in ANIMALS
        assert not document.keys() & {"day", "retina", "layers", "engine"}
        assert not document.get("worlds", {}).keys() & {"womb", "meadow"}
        for changes in [*document.get("conditions", {}).values(), document.get("sweep", {})]:
            for path, _ in flatten(changes):
                assert re.match(r"phases\.(?!prenatal)|worlds\.(?!womb|meadow)", path)


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_every_check_has_a_row_and_what_cannot_be_taken_is_not_tested():
    score(pup(), "out", seeds=2)
    table = pd.read_csv("out/scores.csv", dtype={"check": str}).set_index("check")
    assert list(table.index) == [*CLASSIC, *map(str, range(22, 31)), *"ABBCDEEFGHI"]
    assert (table.animal == "pup").all()
    untested = table[table.verdict == "not tested"]
    assert set(untested.index) - {"20", "E"} == set(map(str, range(22, 30)))
    assert untested.value.isna().all()
    assert re.fullmatch("it cannot take this experiment: [^:]*history[^:]*", untested.reason["22"])
    assert "window" in untested.reason["27"]
    assert "no trace" in untested.reason["28"]
    within = table[table.verdict == "within"]
    assert within.value.between(within.expected_low, within.expected_high).all()
    assert {"within", "misses"} <= set(table.verdict)
    # Its eyes see the same, so every neuron is binocular.
    assert table.loc["7", ["value", "low", "high", "n"]].tolist() == [1, 1, 1, 2]
    assert table.verdict["7"] == "misses"
    assert table.fitted[["1", "4", "7"]].tolist() == [False, True, True]


@pytest.mark.usefixtures("no_report")
def test_an_animal_with_one_eye_takes_what_needs_only_one():
    table = score(
        pup(eyes=1), "out", checks=f"{NORMAL},squint,orthogonal-stripes", seeds=2
    ).set_index("check")
    assert list(table.index[table.verdict != "not tested"]) == ["1", "2", "3"]


@pytest.mark.usefixtures("no_report")
def test_an_animal_with_two_layers_is_judged_by_the_first():
    table = score(
        pup(upper='{ name = "v2", shape = [2, 2] }'), "out", checks=NORMAL, seeds=1
    ).set_index("check")
    metrics = pd.read_csv("out/pup/normal-rearing/metrics.csv")
    normal = metrics.query("condition == 'normal' and metric == 'selectivity'")
    rise = normal.groupby("layer").value.agg(lambda each: each.iloc[-1] - each.iloc[0])
    assert table.value["1"] == pytest.approx(rise["v1"])
    assert rise["v1"] != pytest.approx(rise["v2"])


def test_an_animal_with_a_wider_retina_is_given_a_wider_drum():
    (candidate,) = Scorer([pup(size=32)], checks=f"{NORMAL},stripe-rearing").candidates
    drum = candidate.studies["stripe-rearing"].built_conditions["vertical-drum"]
    assert drum.observation_space.shape == (2, 32, 32)
    assert not candidate.refusals


@pytest.mark.usefixtures("no_report")
def test_an_interrupted_score_goes_on_to_the_same_result(monkeypatch):
    score(pup(), "whole", checks=f"{NORMAL},silenced-eye", seeds=2)
    calls, live = iter(range(6)), cohort.live

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return live(*arguments)

    monkeypatch.setattr(cohort, "live", interrupted)
    with pytest.raises(KeyboardInterrupt):
        score("pup.toml", "parts", checks=f"{NORMAL},silenced-eye", seeds=2)
    monkeypatch.setattr(cohort, "live", live)
    score("pup.toml", "parts", checks=f"{NORMAL},silenced-eye", seeds=2)
    assert not differing("whole", "parts")


@pytest.mark.usefixtures("no_report")
def test_a_stretch_that_experiments_share_is_lived_once(lived):
    score(pup(), "out", checks=f"{NORMAL},19,21", seeds=1)
    normal, dark, lids_shut, closures = 110, 100, 46, 3 * 7 + 4 * 2
    assert sum(lived) == 24 * (normal + dark + lids_shut + closures)


@pytest.mark.usefixtures("no_report")
def test_a_score_keeps_only_last_checkpoints_and_gives_the_rest_back(lived):
    score(pup(), "out", checks=NORMAL, seeds=1)
    folder = Path("out/pup/normal-rearing")
    kept = {path.relative_to(folder).as_posix() for path in folder.rglob("*.npz")}
    assert {path for path in kept if "checkpoint" in path or "after" in path} == {
        f"animals/{name}/0/checkpoint.npz" for name in ("normal", "dark", "lids-shut")
    }
    lived.clear()
    score(pup(), "out", checks=NORMAL, seeds=1)
    assert not lived

    run("normal-rearing", "whole", seeds=1, set={"animal": "pup.toml"})
    for phase, file in ("prenatal", "after-phase-1"), (None, "checkpoint"):
        Results(folder).animal("dark", 0, phase).save("again.npz")
        assert (
            Path("again.npz").read_bytes() == Path(f"whole/animals/dark/0/{file}.npz").read_bytes()
        )
    probed = [probe(each, "usage").metrics.query("probe == 'usage'") for each in (folder, "whole")]
    assert set(probed[0].phase) == {"prenatal", "before"}
    pd.testing.assert_frame_equal(*(each.reset_index(drop=True) for each in probed))


@pytest.mark.usefixtures("no_report")
def test_a_score_deletes_no_checkpoint_that_a_run_kept():
    run("normal-rearing", "whole", seeds=1, set={"animal": pup()})
    score(pup(), "out", checks=NORMAL, seeds=1)
    shutil.copytree("whole/animals", "out/pup/normal-rearing/animals", dirs_exist_ok=True)
    score(pup(), "out", checks=NORMAL, seeds=1)
    assert contents("out/pup/normal-rearing", "animals/**/*") == contents("whole", "animals/**/*")


def test_a_score_begins_no_figures_folder_and_keeps_one_up_to_date(monkeypatch):
    monkeypatch.setattr(
        figures, "_rendered", lambda chart: {"svg": b"<svg/>", "csv": as_csv(chart.numbers)}
    )
    score(pup(), "out", checks="7", seeds=1)
    folder = Path("out/pup/normal-rearing")
    assert 'download="development.csv.gz"' in (folder / "report.html").read_text("utf-8")
    assert not (folder / "figures").exists()
    write_report(Results(folder))
    score(pup(), "out", checks="7", seeds=2)
    assert set(pd.read_csv(folder / "figures/development.csv").seed) == {0, 1}


@pytest.mark.usefixtures("no_report")
def test_a_second_command_keeps_the_animals_of_the_first(lived):
    first = score(pup(), "out", checks=NORMAL, seeds=2)
    lived.clear()
    both = score(pup("cub", eyes=1), "out", checks=NORMAL, seeds=2)
    assert sum(lived) == 2 * 24 * (10 + 3 * 46)
    assert list(both.animal) == 5 * ["pup"] + 5 * ["cub"]
    pd.testing.assert_frame_equal(both[:5], first)


@pytest.mark.parametrize(
    ("animals", "settings", "message"),
    [
        (["pup.toml", "kiten"], {}, "did you mean 'kitten'"),
        (["pup.toml"], {"layers.v1.shap": [2, 2]}, "did you mean 'shape'"),
        (["pup.toml"], {"probes": []}, "only the animals can be changed"),
    ],
)
def test_a_mistake_is_refused_before_any_work(animals, settings, message):
    pup()
    with pytest.raises(ValueError, match=message):
        score(animals, "out", checks=NORMAL, set=settings)
    assert not Path("out").exists()


def test_the_library_has_animals_for_every_experiment():
    taken = {
        each.name: list(each.studies)
        for each in Scorer(ANIMALS, checks="turning-drum,pinwheels").candidates
    }
    assert {name: found for name, found in taken.items() if found} == {
        "ferret": ["pinwheels"],
        "gcal": ["pinwheels"],
        "motion-kitten": ["turning-drum"],
    }


def test_a_cell_of_the_page_leads_to_its_experiment(browser, monkeypatch):
    from playwright.sync_api import expect  # which only the pages' tests need

    monkeypatch.setattr(figures, "_rendered", lambda chart: {"svg": b"<svg/>"})
    score(pup("my #1 pup", eyes=1), "out", checks=f"{NORMAL},pinwheels", seeds=2)
    with browser.new_page(viewport={"width": 390, "height": 800}) as tab:
        tab.goto(Path("out/report.html").absolute().as_uri())
        assert "A <b>pup</b>" in tab.inner_text("thead")
        assert tab.locator(".not-tested").count() == 3
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        assert tab.locator(".cell a[href]").count() == 5
        tab.set_viewport_size({"width": 1280, "height": 400})
        tab.click("#check-15 .cell a")
        expect(tab).to_have_title(re.compile("^my #1 pup · "))
        expect(tab.locator(":target h3")).to_contain_text("my #1 pup · Check 15")
        expect(tab.locator(":target h3")).to_be_in_viewport()
        tab.click(":target .back")
        expect(tab.locator("#check-15 .cell")).to_be_in_viewport()
        expect(tab.locator("thead .animal")).to_be_in_viewport()


def test_every_finding_of_the_library_counts_or_the_page_says_why_not():
    findings = sum(len(parse(file).get("evidence", [])) for file in SCENARIOS.values())
    checks, others = library_checks(), Battery().uncounted()
    assert len(checks) + len(others) == findings
    sources = {check.evidence.check: check.evidence.source for check in checks}
    assert len(sources) == len({(check.name, check.experiment) for check in checks}) == 39
    assert sources["30"].startswith("Stryker & Sherk")
    repeated = [each.evidence for each in others if each.evidence.repeats]
    assert all(sources[each.repeats] == each.source for each in repeated)
    text = page.write_page(Scorecard(Path()), others).read_text("utf-8")
    assert all(each.reason in text for each in others)


@pytest.mark.usefixtures("no_report")
def test_a_child_inherits_fitted_and_an_older_score_claims_no_prediction():
    Path("child.toml").write_text(f'animal = "{pup()}"', encoding="utf-8")
    assert score("child.toml", "out", checks=NORMAL, seeds=1).fitted.tolist() == [
        False,
        True,
        True,
        True,
        True,
    ]
    saved = json.loads(Path("out/score.json").read_bytes())
    del saved["animals"]["child"]["is_current"]
    Path("out/score.json").write_text(json.dumps(saved), encoding="utf-8")
    score("pup.toml", "out", checks=NORMAL, seeds=1)
    first = pd.read_csv("out/scores.csv", dtype=str, keep_default_na=False).query("check == '1'")
    assert first.fitted.str.lower().tolist() == ["", "false"]


def test_the_terminal_gives_the_reason_for_a_miss_and_one_line_to_what_was_not_tested(capsys):
    row = {"animal": "pup", "experiment": "x", "finding": "", "source": "", "fitted": True}
    row |= {"expected_low": 2.5, "expected_high": float("inf")}
    missed = {"value": 4.42, "low": -3, "high": 11.84, "verdict": "misses", "reason": "its divisor"}
    scores = [Score(check="5", **row | missed), *(Score(check=n, **row) for n in ("22", "23"))]
    card = Scorecard(Path())
    card.entries["pup"] = Entry(title="", settings={}, reared=[], scores=scores)
    terminal.print_scores(card, {})
    lines = capsys.readouterr().out.splitlines()
    assert any("at least 2.5   4.42 (-3.00 to 11.84) misses*" in line for line in lines)
    assert "pup misses check 5: its divisor." in lines
    assert [line[-7:] for line in lines if "22" in line or "23" in line] == ["22, 23."]


@pytest.mark.parametrize(
    ("chosen", "names"),
    [
        ("1,3,8", "1 3 8"),
        (" 8, 1 – 3,", "1 2 3 8"),
        ([21, "A-B"], "21 A B B"),
        ("silenced-eye,9", "9 21"),
        (7, "7"),
    ],
)
def test_checks_are_chosen_by_name_range_or_experiment(chosen, names):
    assert [check.name for check in Battery(chosen).checks] == names.split()


@pytest.mark.parametrize("chosen", ["31", "1-99", "", "squnt"])
def test_an_unknown_check_is_refused(chosen):
    with pytest.raises(ValueError, match=r"^--checks: "):
        Battery(chosen)


@pytest.mark.usefixtures("no_report")
def test_ones_own_experiment_is_scored_as_a_prediction_beside_the_fitted_checks():
    own = written("patching.toml", PATCHING)
    table = score(pup(), "out", seeds=3, checks="7,patching", experiments=own).set_index("check")
    assert list(table.index) == ["7", "patching-1", "patching-2"]
    assert table.verdict.tolist() == ["misses", "within", "within"]
    # Every neuron is in the middle group, and a tenth of the cells lie to each side of that.
    assert table.value["patching-2"] == pytest.approx(0.1)
    assert table.low["patching-2"] < 0.1 < table.high["patching-2"] < 0.3
    totals = pd.read_csv("out/totals.csv").values.tolist()
    assert totals == [["pup", "fitted checks", 0, 1], ["pup", "predictions", 2, 2]]
    assert sorted(path.name for path in Path("out/pup").iterdir()) == ["normal-rearing", "patching"]
    assert "Patching &lt;i&gt;one" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("conditions.normal", "day = 5\nconditions.normal", "day: an experiment takes that from"),
        ("normal = {}", 'normal.animal = "bcm"', "cannot vary animal"),
        ('condition = "normal"\ncolumn', "column", "a check is of one condition"),
        ("at_most = 0.2", "at_most = 20", "between 0 and 1"),
        ("at_most = 0.2", 'check = "7"', "normal-rearing has a check '7' already"),
        ("shut-eye", "shut-ey", "did you mean 'shut-eye'"),
    ],
)
def test_a_mistake_in_ones_own_experiment_is_no_check_that_was_not_tested(old, new, message):
    own = written("patching.toml", PATCHING.replace(old, new))
    with pytest.raises(ValueError, match=f"^patching.toml: .*{message}"):
        Scorer(pup(), experiments=own)


def test_a_check_with_several_parts_counts_once_and_needs_them_all():
    parts = [("B", "within", False), ("B", "misses", False), ("E", "within", True)]
    parts += [("E", "within", False), ("F", "within", False), ("F", "not tested", False)]
    assert totals(parts) == [("fitted checks", 1, 1), ("predictions", 0, 1)]
    assert totals([("1", "within", None)])[2] == ("perhaps fitted", 1, 1)
