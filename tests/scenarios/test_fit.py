"""`miln fit`, on animals that are small and have short days."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_animals import PATCHING, pup, written

import miln
from miln.scenarios.description.files import parse
from miln.scenarios.fitting import Fitter
from miln.scenarios.fitting.lessons import CONTROL, conflicts, importances
from miln.scenarios.fitting.lives import rear
from miln.scenarios.fitting.ranges import Range, parse_varied
from miln.scenarios.fitting.trial import Target, Trial, check_loss
from miln.scenarios.scoring import battery
from miln.scenarios.scoring.battery import Battery
from miln.scenarios.scoring.candidate import Candidate

pytestmark = pytest.mark.usefixtures("desk", "no_report")

UNMATCHED, WINNERS = "worlds.meadow.unmatched", "layers.v1.winners"
VARY = {UNMATCHED: (0, 1), WINNERS: (1, 4), "layers.v1.neighbourhood": ["none", "3x3"]}


def search(out, trials, jobs=1, vary=VARY, **options):
    fitter = Fitter(pup(), vary, **{"checks": "7", "seeds": 1} | options)
    return fitter.search(Path(out), trials, jobs)


def test_a_trial_gives_the_figures_of_a_score():
    animal, checks = Path(pup()).absolute(), "1,4,5,9,E,patching"
    stable = PATCHING.replace('"ocular_dominance"', '"stability"').replace(
        "ocular-dominance", "orientation"
    )
    chosen = Battery(checks, [written("patching.toml", stable)])
    trial = Trial(Target(chosen, Candidate(animal, {}, 2, chosen)), animal, {})
    for seed in (0, 1):
        trial.add(seed, rear(trial.subjects, seed))
    assert sorted(path.name for path in Path().iterdir() if path.is_dir()) == []
    scores = miln.score(animal, "out", seeds=2, checks=checks, experiments="patching.toml")
    found = [each.estimate for each in trial.judged().values()]
    np.testing.assert_array_equal(found, scores[["n", "value", "low", "high"]])
    assert scores.value.notna().all()


@pytest.mark.slow
def test_it_finds_two_changed_settings_again():
    truth = {UNMATCHED: 0.5, "layers.v1.rule.parameters.rate": 0.08}
    rule = "keep = 1 - rate * share\nadd = rate * share * z"
    body = {"day": 60, "layers.v1.shape": [5, 5]}
    body["layers.v1.rule"] = {"learn": rule, "parameters": {"rate": 0.005}}
    experiment = PATCHING.partition("[[evidence]]")[0].replace(
        "phases = [", 'phases = [{ name = "before", world = "meadow", days = 20 }, '
    )
    settings = {"animal": pup(), **body, **truth}
    summary = miln.run(written("known.toml", experiment), "truth", seeds=4, set=settings).summary
    means = summary.query("phase == 'patched'").set_index(["condition", "metric"])["mean"]
    for condition, metric in [("normal", "binocular"), ("patched", "ocular_dominance")]:
        mean = means[condition, metric]
        experiment += f"""
        [[evidence]]
        finding = ""
        source = ""
        condition = "{condition}"
        metric = "{metric}"
        expected = [{0.95 * mean}, {1.05 * mean}]"""
    vary = {UNMATCHED: (0, 1), "layers.v1.rule.parameters.rate": (0.002, 0.5)}
    options = {"experiments": written("known.toml", experiment), "checks": "known", "seeds": 2}
    found = search("out", 32, vary=vary, settings=body, **options).settings
    assert found[UNMATCHED] == pytest.approx(0.5, abs=0.15)
    assert 0.05 < found["layers.v1.rule.parameters.rate"] < 0.125


@pytest.mark.slow
def test_a_fit_gives_the_same_trials_however_it_is_stopped_or_shared():
    whole = search("whole", 13).trials
    assert whole[WINNERS].dtype == int
    assert whole[UNMATCHED].nunique() == 13
    for trials in (3, 10):
        search("parts", trials)
    lines = Path("parts/trials.csv").read_text("utf-8").splitlines(keepends=True)
    written("parts/trials.csv", "".join(lines[:-2] + lines[-1:]))
    search("parts", 13, jobs=2)
    assert Path("parts/trials.csv").read_bytes() == Path("whole/trials.csv").read_bytes()


@pytest.mark.slow
def test_the_best_animal_is_scored_on_other_seeds_with_its_checks_marked_as_fitted(monkeypatch):
    few = [check for check in battery.library_checks() if check.name in ("1", "F", "21")]
    monkeypatch.setattr(battery, "library_checks", lambda: list(few))
    vary = {"layers.v1.homeostasis": (0, 0.1)}
    found = miln.fit(pup(), vary, "out", checks="F", trials=2, seeds=2, set={WINNERS: 2})
    assert found.trials["layers.v1.homeostasis"][0] == 0  # the animal as it is
    best = found.trials.loc[found.trials.loss.idxmin()]
    (layer,) = parse(found.animal)["layers"]
    assert (layer["homeostasis"], layer["winners"]) == (best["layers.v1.homeostasis"], 2)
    scores = pd.read_csv("out/scores.csv").set_index("check")
    assert scores.fitted[["1", "F"]].tolist() == [False, True]
    assert scores.value["F"] != pytest.approx(best["check F"])
    Path("pup.toml").unlink()
    again = miln.score(found.animal, "again", seeds=2).set_index("check")
    assert (again.animal == "out").all()
    assert again.value.tolist() == pytest.approx(scores.value.tolist())
    more = miln.fit(pup(), vary, "out", checks="F", trials=8, seeds=2, set={WINNERS: 2})
    assert set(more.scores.animal) == {f"pup-trial-{more.trials.loss.idxmin()}"}


@pytest.mark.parametrize(
    "change",
    [{"checks": "15"}, {"seeds": 2}, {"settings": {"day": 30}}, {"vary": {UNMATCHED: (0, 0.5)}}],
)
def test_a_folder_that_holds_another_fit_is_left_as_it_is(change):
    search("out", 1)
    before = Path("out/trials.csv").read_bytes()
    with pytest.raises(ValueError, match="holds a fit that differs in its"):
        search("out", 2, **change)
    assert Path("out/trials.csv").read_bytes() == before


def test_a_trial_that_runs_away_has_the_worst_loss_and_says_why():
    rule = {"learn": "keep = growth\nadd = 0.1", "parameters": {"growth": 0.9}}
    vary = {"layers.v1.rule.parameters.growth": [0.9, 1000]}
    found = search("out", 6, vary=vary, settings={"layers.v1.rule": rule})
    failed = found.trials.query("error != ''")
    assert set(failed["layers.v1.rule.parameters.growth"]) == {"1000"}
    assert (failed.loss == 1).all()
    assert list(found.settings.values()) == [0.9]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("layers.v1.winers=1:4", "did you mean 'winners'"),
        ("layers.v1.winners=0:4", "winners"),
        ("layers.v1.winners=4:1", "first end must be less"),
        ("layers.v1.winners=0,5:4", "write PATH=LOW:HIGH"),
        ("layers.v1.winners=[3]", "two or more choices"),
        ("layers.v1.top_down=0:1", "can have no effect"),
        ("phases.before.until_day=20:30", "unknown phase 'before'"),
        ("seeds=1:4", "only the animals can be changed"),
    ],
)
def test_a_mistake_is_refused_before_any_work(option, message):
    with pytest.raises(ValueError, match=f"^--vary .*{message}"):
        Fitter(pup(), parse_varied([option]), "7")


def test_checks_that_the_animal_cannot_take_are_left_out():
    assert Fitter(pup(eyes=1), {WINNERS: (1, 4)}, "1,7,22").left_out == ["7", "22"]
    with pytest.raises(ValueError, match="can take none"):
        Fitter(pup(eyes=1), {WINNERS: (1, 4)}, "7")


@given(st.integers(-1000, 1000), st.integers(-1000, 1000))
def test_a_greater_margin_never_has_a_greater_loss(one, other):
    worse, better = sorted([one / 100, other / 100])
    assert 0 < check_loss(better) <= check_loss(worse) < check_loss(math.nan)
    assert (check_loss(better) <= check_loss(0)) == (better >= 0)


def test_the_lessons_name_the_setting_that_matters_and_the_checks_in_conflict():
    a, b, noise = np.random.default_rng(99).random((3, 40))
    margins = {"margin up": a - 0.6, "margin down": 0.4 - a, "margin noise": noise - 0.5}
    trials = pd.DataFrame(
        {"a": a, "b": b, "loss": a**2 + noise / 10, "margin met": 2 - a} | margins
    )
    ranges = dict.fromkeys("ab", Range((0.0, 1.0), lambda value: None))
    shares = importances(trials, ranges).set_index("setting").importance
    assert shares["a"] > 0.8 > 0.1 > max(shares["b"], shares[CONTROL])
    (pair,) = conflicts(trials, ["up", "down", "noise", "met"]).itertuples()
    assert (pair.check, pair.other, pair.both_met) == ("up", "down", 0)


def test_a_figure_s_table_that_a_spreadsheet_holds_open_does_not_cost_the_page(monkeypatch):
    replace = Path.replace

    def as_on_windows(file, target):
        if target.name == "search.csv":
            raise PermissionError(13, "in use")
        return replace(file, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(PermissionError, match=r"search\.csv.*Close it"):
        search("out", 1)
    assert Path("out/fit.html").exists()


def test_the_page_shows_the_search_and_leads_to_the_score(browser):
    search("out", 10)
    with browser.new_page(viewport={"width": 390, "height": 800}) as tab:
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(Path("out/fit.html").absolute().as_uri())
        assert tab.locator("figure img").count() == 3
        assert UNMATCHED in tab.inner_text("#settings")
        assert tab.get_attribute("header a", "href") == "report.html"
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        assert not errors
