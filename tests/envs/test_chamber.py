"""The chamber's optics, its body, and what its screens show."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from miln.envs import RESTRICTIONS, Chamber
from miln.envs.chamber import Film, optics
from miln.envs.chamber.films import WHITE
from miln.envs.chamber.room import Pose
from miln.envs.chamber.solids import solid

STILL = np.zeros(2, np.float32)


def seen_from(world, *pose, episode=0):
    world.reset(options={"film": 0, "episode": episode})
    world.path.append(Pose(*pose))
    return world.step(STILL)[0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.floats(-20, 10), st.floats(-8, 8), st.floats(-10, 10), st.sampled_from([-1, 1]))
def test_a_spot_on_a_screen_is_seen_where_perspective_puts_it(x, y, turned, side):
    screen = np.zeros_like(WHITE)
    screen[96:104, 56:64, 0] = 255  # 4 cm right of the middle, and 3 cm above the eye
    heading, screens = turned + 90 * (1 - side), [WHITE, screen][::side]
    view = optics.in_chamber(Pose(side * x, side * y, heading), 96, 90, *screens)
    redness = view[..., 0] - view[..., 1]
    offset = complex(33 - x, -4 - y) * np.exp(-1j * np.radians(turned))
    expected = 47.5 - 48 * np.array([3, offset.imag]) / offset.real
    found = (np.indices(redness.shape) * redness).sum(axis=(1, 2)) / redness.sum()
    np.testing.assert_allclose(found, expected, atol=0.2)


def test_detail_that_is_finer_than_a_pixel_is_averaged_and_does_not_flicker():
    fine = WHITE * (np.indices(WHITE.shape[:2]).sum(axis=0) % 2).astype(np.uint8)[..., None]
    view = optics.in_chamber(Pose(-10, 0, 1), 32, 30, WHITE, fine)
    np.testing.assert_allclose(view[4:24, 4:28], 0.5, atol=0.05)


def test_the_left_eye_sees_the_object_further_to_the_right():
    left, right = seen_from(Chamber(eyes=2, on_white=True), -20, 0, 180)
    columns = [np.nonzero(eye[..., 0] > eye[..., 1] + 0.1)[1].mean() for eye in (left, right)]
    assert columns[0] - columns[1] == pytest.approx(1.5 / 13 * 32 / np.tan(np.radians(30)), abs=0.5)


@pytest.mark.parametrize("angle", [0, 45, 90, 135])
def test_the_drums_stripes_have_their_orientation(angle):
    view = seen_from(Chamber(stripes=angle, colour=False, field=40), 0, 0, 20)
    down, right = np.gradient(view)
    across = np.degrees(np.angle(np.sum((right - 1j * down) ** 2))) / 2
    assert abs((across - angle) % 180 - 90) < 4


@pytest.mark.parametrize("stripes", [None, 30])
def test_the_body_turns_left_walks_ahead_and_stops_at_the_walls(stripes):
    world = Chamber(size=8, stripes=stripes)
    seen_from(world, 0, 0, 45)
    np.testing.assert_allclose(world.step(np.float32([1, 1]))[4]["pose"], [0, 4, 90], atol=1e-9)
    for _ in range(10):
        observation, reward, *_, info = world.step(np.float32([0, 1]))
    assert (reward, round(info["pose"][1])) == (0, 17 if stripes is None else 19)
    assert observation in world.observation_space


def test_an_object_is_made_from_its_number_and_turns_round():
    np.testing.assert_array_equal(solid(5, 30, 0), solid.__wrapped__(5, 30, 0))
    np.testing.assert_allclose(solid(5, 180, 0)[1], solid(5, 0, 0)[1, ::-1], atol=0.26)
    for other in solid(6, 30, 0), solid(5, 30, 1), solid(5, 90, 0):
        assert np.abs(other - solid(5, 30, 0)).max() > 0.9
    angles = [(Film(turn=10, rock=60).angle(time) + 180) % 360 - 180 for time in range(13)]
    assert angles == [0, 10, 20, 30, 20, 10, 0, -10, -20, -30, -20, -10, 0]


def shown(world, episode):
    world.reset(options={"film": 0, "episode": episode})
    return [not np.array_equal(screen, WHITE) for screen in world.screens()]


def test_the_screens_take_turns_or_follow_a_timetable():
    assert [shown(Chamber(), n) for n in range(3)] == [[True, False], [False, True], [True, False]]
    world = Chamber(timetable=[{}, {"left": {"object": 4}, "right": {"scene": "white"}}])
    assert [shown(world, n) for n in range(3)] == [[False, False], [True, True], [False, False]]


def test_two_neighbouring_seeds_have_one_pair_of_objects_the_other_way_round():
    world, found = Chamber(counterbalance=True), []
    for world.animal in range(4):
        found.append([world.as_shown(Film(object=n)) for n in (0, 1)])
    assert [[film.object for film in pair] for pair in found] == [[0, 1], [1, 0], [2, 3], [3, 2]]
    assert [pair[0].scene for pair in found] == [0, 0, 1, 1]


def test_the_users_pictures_sway_and_her_videos_play_upright(tmp_path):
    picture = np.zeros((40, 40, 3), np.uint8)
    picture[:20, :20, 1] = 255  # Its top left is green.
    Image.fromarray(picture).save(tmp_path / "2 picture.png")
    frames = [Image.fromarray(np.roll(picture, n, axis=2)) for n in range(3)]
    frames[0].save(tmp_path / "10 film.gif", save_all=True, append_images=frames[1:])
    (tmp_path / "@eaDir").mkdir()  # A network disk's own folder is no object.
    for number in 0, 1:
        world = Chamber(source=tmp_path, object=number, on_white=True, turn=30)
        views = [seen_from(world, 0, 0, 180), *(world.step(STILL)[0] for _ in range(2))]
        rows, columns = np.nonzero(np.ptp(views[0], axis=2) > 0.9)
        assert max(rows.mean(), columns.mean()) < 30
        assert np.ptp(views, axis=0).max() > 0.3
    assert world.own_items == ["picture", "video"]


@pytest.mark.parametrize("kind", RESTRICTIONS)
def test_every_restriction_changes_what_is_seen(kind):
    world = Chamber(eyes=2, size=24)
    worn = RESTRICTIONS[kind](Chamber(eyes=2, size=24))
    for each in world, worn:
        each.reset(seed=1)
    views = [[each.step(np.float32([1, 0]))[0] for _ in range(8)] for each in (world, worn)]
    assert all(view in worn.observation_space for view in views[1])
    assert not np.allclose(*views, atol=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scene": 8}, "no scene 8"),
        ({"stripes": 90, "object": 2}, "no effect in a drum"),
        ({"timetable": [{"top": {}}]}, "screen"),
        ({"timetable": [{"left": {"objet": 1}}]}, "timetable.1.left"),
        ({"opposite_scene": 2}, "behind no object"),
    ],
)
def test_a_setting_that_would_not_be_shown_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Chamber(**settings)
