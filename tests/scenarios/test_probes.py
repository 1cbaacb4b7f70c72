from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from outcomes import skip_reports

from miln.agents import Agent
from miln.analysis import Gabor
from miln.analysis.probes import PROBES, Bench
from miln.analysis.probes.readings import Moment, Reading, Readings
from miln.cortex import Layer
from miln.envs import Events, Images
from miln.scenarios.results import Results
from miln.scenarios.study import Study

REARING = """
seeds = 1
retina = { kind = "on-off", history = 2 }
layers = [{ name = "v1", shape = [6, 8], neighbourhood = "3x3" }]
worlds.drum = { id = "miln/Drum-v0", angle = 30, size = 20, eyes = 2, dwell = 4, speed = 1.0 }
phases = [{ name = "rearing", world = "drum", frames = 2000 }]
probes = [
    { kind = "orientation", angles = [30, 150], every = 1000 },
    { kind = "ocular-dominance" },
    { kind = "direction" },
    { kind = "gabor" },
    { kind = "map" },
    { kind = "discrimination", angles = [30, 120], differences = [40], trials = 400 },
]
[conditions.open]
[conditions.shut]
"phases.rearing.wear" = [{ kind = "shut-eye", eye = "left" }]
"""

SCHOOL = """
seeds = 2
layers = [{ name = "v1", shape = [8, 10], neighbourhood = "3x3" }, { name = "v2", shape = [5, 5] }]
worlds.train = { id = "miln/Images-v0", source = "digits" }
worlds.test = { id = "miln/Images-v0", source = "digits", split = "test" }
phases = [{ name = "school", world = "train", frames = 4000 }]
probes = [
    { kind = "accuracy", world = "test" },
    { kind = "pose", world = "test", shifts = [-2, 0, 2] },
    { kind = "invariance", world = "test", shift = 0.5, items = 200 },
    { kind = "purity", world = "test" },
    { kind = "responses", world = "test", item = "7" },
    { kind = "topography" },
    { kind = "usage", frames = 500 },
]
[conditions.taught]
[conditions.shuffled]
"worlds.train.shuffle_labels" = true
"layers.v1.neighbourhood" = "none"
"layers.v1.shape" = [9, 9]
"""


def raised(text, folder):
    (folder / "study.toml").write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        skip_reports(patch)
        assert not Study(folder / "study.toml").run(folder / "run")[1]
    return Results(folder / "run")


@pytest.fixture(scope="module")
def rearing(tmp_path_factory):
    return raised(REARING, tmp_path_factory.mktemp("rearing"))


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return raised(SCHOOL, tmp_path_factory.mktemp("school"))


def last(results, condition, probe, layer):
    return results.final(probe)[condition][0].metrics[layer]


def build(kind, **settings):
    return PROBES[kind](kind=kind, **settings)


def charts(results, kind, **settings):
    return {chart.name: chart for chart in build(kind, **settings).charts(results)}


def bench(world):
    return Bench(lambda name: world, lambda: world, seed=0)


def newborn(world):
    return Agent(world.observation_space, world.action_space, [Layer("v1", (5, 5))])


def planted(angles, phases, shape):
    agent = Agent(gym.spaces.Box(0, 1, (12, 12)), gym.spaces.Discrete(1), [Layer("v1", shape)])
    sheet = agent.sheets["v1"]
    for weights, angle, phase in zip(sheet.weights, angles, phases, strict=True):
        weights[:] = Gabor(angle, 0.17, phase, 5.5, 5.5, 3, 3).picture((12, 12)).ravel()
    sheet.ages[:] = 1
    return agent


def test_a_drum_at_30_degrees_is_reported_at_30_degrees(rearing):
    found = last(rearing, "open", "orientation", "v1")
    assert found["share_at_30"] > 0.9 > 0.05 > found["share_at_150"]
    assert found["mean_orientation"] == pytest.approx(30, abs=4)
    assert found["selectivity"] + found["circular_variance"] == pytest.approx(1)
    assert rearing.neurons["gabor_orientation"].median() == pytest.approx(30, abs=4)
    shares = charts(rearing, "orientation")["orientation-v1-preferences"].numbers
    assert shares.groupby("orientation")["share"].mean().idxmax() == 30


def test_the_open_eye_dominates_and_its_field_is_the_one_fitted(rearing):
    assert last(rearing, "open", "ocular-dominance", "v1")["binocular"] > 0.9
    assert last(rearing, "shut", "orientation", "v1")["right_eye"] > 0.9
    assert last(rearing, "shut", "gabor", "v1")["gabor_r2"] > 0.7
    columns = {"orientation", "selectivity", "ocular_dominance", "direction_selectivity"}
    assert columns <= set(rearing.neurons)


def test_angles_are_told_apart_only_where_there_are_neurons_for_them():
    agent = planted(np.linspace(10, 50, 24), np.arange(24) * 90, (4, 6))
    probe = build("discrimination", angles=[120, 30], differences=[20, 30], trials=400)
    found = probe.measure(agent, bench(None)).metrics["motor"]
    assert found["correct_at_30"] > 0.85 > 0.7 > found["correct_at_120"]


def test_accuracy_asks_for_every_item_once_and_shuffled_labels_give_chance(school):
    assert last(school, "taught", "accuracy", "motor")["accuracy"] > 0.7
    assert last(school, "shuffled", "accuracy", "motor")["accuracy"] < 0.25
    confusion = school.final("accuracy")["taught"][0].arrays["confusion"]
    world = Images(source="digits", split="test")
    labels = world.still(range(world.items))[1]
    assert confusion.sum(axis=1).tolist() == np.bincount(labels).tolist()


def test_an_animal_taught_at_the_centre_fails_away_from_it(school):
    numbers = charts(school, "pose", world="test")["pose-position"].numbers
    scores = numbers.query("condition == 'taught' and seed == 0").set_index(["down", "right"])
    assert scores["accuracy"].idxmax() == (0, 0)
    assert scores["accuracy"].max() > 0.7 > 0.3 > scores["accuracy"].median()


def test_the_position_map_has_right_to_the_right():
    world = Images(source="digits", size=16)
    agent = newborn(world)
    agent.live(*world.still(range(1000), shift=(4, 0)))
    arrays = build("pose", world="w", items=100).measure(agent, bench(world)).arrays
    best = arrays["shifted"].argmax()
    assert (arrays["right"][best], arrays["down"][best]) == (4, 0)


def test_teaching_and_the_neighbourhood_leave_their_marks(school):
    def gap(probe, layer, metric):
        taught, control = (last(school, c, probe, layer)[metric] for c in ("taught", "shuffled"))
        return taught - control

    assert gap("topography", "v1", "topographic_order") > 0.3
    assert gap("purity", "v1", "class_clustering") > 0.3
    assert gap("invariance", "motor", "invariance") > 0.2
    assert last(school, "taught", "usage", "v1")["active"] == pytest.approx(5 / 80)


@pytest.mark.parametrize(("shuffled", "least", "most"), [(False, 0.3, 1), (True, -0.08, 0.08)])
def test_purity_on_few_items_comes_with_its_chance_level(shuffled, least, most):
    agent = Agent(Images().observation_space, Images().action_space, [Layer("v1", (8, 8))])
    agent.live(Images().film(0, 0, 1000).frames)
    world = Images(split="test", shuffle_labels=shuffled)
    reading = build("purity", world="w", items=150).measure(agent, bench(world))
    found = reading.metrics["v1"]
    assert found["purity_shuffled"] > 0.4
    assert least < found["purity"] - found["purity_shuffled"] < most
    assert reading.neurons["v1"]["items_won"].sum() == 150


def test_the_chosen_item_is_shown_and_five_neurons_fire(school):
    reading = school.final("responses")["taught"][0]
    assert reading.arrays["names"][0] == "7"
    assert np.count_nonzero(reading.neurons["v1"]["firing"]) == 5


def test_class_maps_name_their_classes(school):
    numbers = charts(school, "purity", world="test")["purity-v1-class-map"].numbers
    assert set(numbers["class"].dropna()) == set("0123456789")
    assert numbers.groupby("condition").size().to_dict() == {"taught": 80, "shuffled": 81}


def probes_of(results):
    plan = next(iter(results.scenario.conditions.values())).plan
    return [PROBES[table["kind"]](**table) for table in plan.probes if table["kind"] != "fields"]


@pytest.mark.parametrize("study", ["rearing", "school"])
def test_every_probe_charts_every_condition_with_its_numbers(study, request):
    results, names = request.getfixturevalue(study), []
    for probe in probes_of(results):
        drawn = list(probe.charts(results))
        assert drawn
        for chart in drawn:
            assert set(chart.numbers["condition"]) == set(results.animals)
            names.append(chart.name)
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("study", ["rearing", "school"])
@pytest.mark.parametrize("born", [False, True])
def test_probes_leave_the_animal_as_it_was_even_unborn(study, born, request):
    results = request.getfixturevalue(study)
    condition = next(iter(results.animals))
    agent = Agent.load(results.path / "animals" / condition / "0" / "checkpoint.npz")
    if not born:
        agent = Agent(agent.observation_space, agent.action_space, agent.layers, agent.retina)
    twin, shared = agent.copy(), bench(Images(split="test"))
    for probe in probes_of(results):
        probe.measure(agent, shared)
    np.testing.assert_equal(agent.sheets, twin.sheets)
    assert agent.frames == twin.frames


def test_the_map_probe_finds_a_planted_crystal_of_pinwheels():
    rows, columns = np.indices((33, 33)).reshape(2, -1) * 2 * np.pi / 8 + 0.3
    angles = np.angle(np.cos(rows) + 1j * np.cos(columns), deg=True) / 2
    agent = planted(angles, np.full(len(angles), 90), (33, 33))
    expected = {"pinwheels": 64, "column_spacing": 8, "pinwheel_density": 4, "unreached": 0}
    assert build("map").measure(agent, bench(None)).metrics["v1"] == pytest.approx(expected, 0.03)


def test_a_users_own_labelled_world_is_tested_by_its_first_frames():
    world = Images(source="digits", split="test")
    agent = newborn(world)
    agent.live(*world.still(range(world.items)))
    probe = build("accuracy", world="w", items=world.items)
    wrapped, plain = (probe.measure(agent, bench(w)) for w in (gym.Wrapper(world), world))
    assert wrapped.metrics == plain.metrics


@pytest.mark.parametrize(
    "make",
    [
        Images,
        lambda: gym.Wrapper(Images()),
        lambda: Images(per_class=1, places=[2, 2]),
        lambda: Events(size=8),
    ],
)
def test_a_reading_of_accuracy_opens_its_world_once_and_closes_it(make):
    log = []

    def world(name):
        log.append("open")
        env = make()
        env.close = lambda: log.append("close")
        return env

    build("accuracy", world="w", items=3).measure(newborn(make()), Bench(world, make, 0))
    assert log == ["open", "close"]


def test_accuracy_in_a_video_is_that_of_each_items_last_pose():
    agent = newborn(Images(size=16))
    agent.live(*Images(size=16).still(range(1000)))
    still, video, moved = (
        build("accuracy", world="w").measure(agent, bench(Images(size=16, **settings))).metrics
        for settings in ({}, {"shift": 4, "dwell": 5}, {"shift": 4})
    )
    assert video["motor"] == pytest.approx(moved["motor"], abs=0.05)
    assert video["motor"]["accuracy"] < still["motor"]["accuracy"] / 2


@pytest.mark.parametrize(
    ("kind", "settings", "world", "message"),
    [
        ("orientation", {"layer": "v11"}, Images, "did you mean 'v1'"),
        ("ocular-dominance", {}, Images, "eyes = 2"),
        ("direction", {}, Images, "retina.history"),
        ("accuracy", {"world": "w"}, lambda: Images(size=12), r"shows frames of \(12, 12\)"),
        ("accuracy", {"world": "w"}, lambda: gym.make("miln/Waves-v0", size=8), "no labels"),
        ("pose", {"world": "w"}, lambda: gym.make("miln/Waves-v0", size=8), "Images-v0"),
        ("invariance", {"world": "w"}, Images, "poses would be the same"),
        ("responses", {"world": "w", "item": "77"}, Images, "did you mean '7'"),
        ("responses", {"world": "w", "item": 10**6}, Images, "only the items"),
    ],
)
def test_what_cannot_be_measured_is_refused_before_birth(kind, settings, world, message):
    with pytest.raises(ValueError, match=message):
        build(kind, **settings).check(newborn(Images()), bench(world()))


def test_gratings_are_refused_for_an_animal_without_an_image():
    with pytest.raises(ValueError, match="sees one image"):
        build("orientation").check(newborn(gym.make("CartPole-v1")), bench(None))


def test_a_world_of_floats_is_refused_for_an_animal_that_sees_bytes():
    world = Images()
    agent = Agent(
        gym.spaces.Box(0, 255, (8, 8), np.uint8), world.action_space, [Layer("v1", (2, 2))]
    )
    with pytest.raises(ValueError, match=r"float32\), but the animal sees .*uint8"):
        build("accuracy", world="w").check(agent, bench(world))


def test_the_preferred_directions_of_many_conditions_are_one_heat_map():
    cohort, directions = Readings(), [30 * (number % 12) for number in range(17)]
    cohort.animals, cohort.unfinished = {}, []
    for number, direction in enumerate(directions):
        columns = {"direction": [direction, 90, 90], "direction_selectivity": [0.9, 0.1, 0.1]}
        reading = Reading(neurons={"v1": {key: np.array(each) for key, each in columns.items()}})
        moment = Moment("life", 1, True, {"v1": np.ones((1, 3))}, {"direction": reading})
        cohort.animals[str(number)] = {0: [moment]}
    (ax,) = charts(cohort, "direction")["direction-v1-directions"].figure.axes
    assert (30 * ax.collections[0].get_array().argmax(axis=1)).tolist() == directions


def test_no_probe_has_a_chart_before_an_animal_has_finished():
    empty = Readings()
    empty.animals, empty.unfinished = {}, []
    for kind, probe in PROBES.items():
        assert not list(probe.model_construct(kind=kind, name=kind).charts(empty))


def two_eyed(left, right, dominance):
    """An animal with these maps of orientation through each eye, and of ocular dominance."""
    space = gym.spaces.Box(0, 1, (2, 12, 12))
    agent = Agent(space, gym.spaces.Discrete(1), [Layer("v1", left.shape)])
    eyes = [
        planted(angles.ravel(), np.full(angles.size, 90), angles.shape).sheets["v1"].weights
        * (1 + sign * dominance.reshape(-1, 1))
        for angles, sign in ((left, -1), (right, 1))
    ]
    agent.sheets["v1"].weights[:], agent.sheets["v1"].ages[:] = np.hstack(eyes), 1
    return agent


def test_each_eyes_orientation_map_and_that_of_dominance_are_measured_apart():
    def crystal(period):
        rows, columns = np.indices((33, 33)) * 2 * np.pi / period + 0.3
        return np.angle(np.cos(rows) + 1j * np.cos(columns), deg=True) / 2

    bands = 0.6 * np.sin(np.indices((33, 33))[1] * 2 * np.pi / 10)
    agent = two_eyed(crystal(8), crystal(12), bands)
    expected = {"pinwheels_left": 64, "column_spacing_left": 8, "pinwheel_density_left": 4}
    expected |= {"pinwheels_right": 25, "column_spacing_right": 12, "pinwheel_density_right": 3.5}
    expected |= {"dominance_spacing": 10, "unreached": 0}
    expected |= {"left_territory": 0.5, "right_territory": 0.5}
    assert build("map").measure(agent, bench(None)).metrics["v1"] == pytest.approx(expected, 0.07)
    with pytest.raises(ValueError, match="write pinwheels_left or pinwheels_right"):
        build("map", headline=["pinwheels"]).check(agent, bench(None))


def test_each_chart_of_two_eyes_maps_names_its_map(rearing):
    assert [chart.title for chart in charts(rearing, "map").values()] == [
        "Pinwheels of the orientation map through the left eye in v1",
        "Pinwheels of the orientation map through the right eye in v1",
        "Columns of ocular dominance in v1",
    ]


def test_a_change_of_dominant_eye_is_no_change_of_orientation():
    checks = 0.5 - np.indices((4, 6))[1] // 2 % 2
    maps, probe = (np.full((4, 6), 20), np.full((4, 6), 110)), build("orientation")
    earlier = probe.measure(two_eyed(*maps, checks), bench(None))
    later = probe.measure(two_eyed(*maps, -checks), replace(bench(None), earlier=earlier))
    found = later.metrics["v1"]
    assert found["stability"] == pytest.approx(1, abs=0.01)
    for suffix in ("", "_left", "_right"):
        assert found[f"neighbour_difference{suffix}"] == pytest.approx(0, abs=0.1)


def test_the_seven_groups_of_dominance_agree_with_the_shares_of_each_eye(rearing):
    for condition in ("open", "shut"):
        reading = rearing.final("ocular-dominance")[condition][0]
        groups, shares = reading.neurons["v1"]["ocular_dominance_group"], reading.metrics["v1"]
        assert np.isin(groups, [3, 4, 5]).mean() == pytest.approx(shares["binocular"])
        assert np.isin(groups, [6, 7]).mean() == pytest.approx(shares["right_eye"])
    assert set(rearing.neurons["ocular_dominance_group"].dropna()) <= set(range(1, 8))


def test_a_field_of_colour_alone_is_not_fitted_by_its_trace_of_brightness():
    agent = Agent(gym.spaces.Box(0, 1, (3, 12, 12)), gym.spaces.Discrete(1), [Layer("v1", (1, 2))])
    field = Gabor(30, 0.17, 90, 5.5, 5.5, 3, 3).picture((12, 12)).ravel()
    agent.sheets["v1"].weights[:] = 1 + np.kron([[1, 1, 1], [1, -0.9, 0]], field)
    agent.sheets["v1"].ages[:] = 1
    reading = build("gabor").measure(agent, bench(None))
    assert reading.metrics["v1"]["gabor_unreached"] == 0.5
    assert np.isnan(reading.neurons["v1"]["gabor_r2"]).tolist() == [False, True]
