"""What a world tells of the pictures that it shows, and leaving some of them out."""

import numpy as np
import pytest

from miln.envs import Carousel, Gaze, Images, Mixture, Scenes, Waves
from miln.envs.sources import SourceSummary


def test_every_world_gives_a_picture_the_same_id():
    ids = Images(source="letters").picture_ids
    assert (ids.dtype, len(set(ids))) == (np.uint64, 54)
    for world in (Scenes, Gaze, Carousel):
        assert np.array_equal(world(source="letters").picture_ids, ids)
    assert np.array_equal(Images(source="letters", size=7).picture_ids, ids)
    assert set(Images(source="letters-scaled").picture_ids) < set(ids)
    assert not set(Images(source="letters", split="test").picture_ids) & set(ids)


def test_a_world_without_a_source_has_no_contents():
    world = Waves()
    assert (world.picture_ids.size, len(world.shown_classes), len(world.sources)) == (0, 0, 0)


def test_a_mixture_counts_only_the_worlds_that_it_shows():
    worlds = {name: Images(classes=[name]) for name in "731"}
    mixture = Mixture(worlds=worlds, shares={"3": 0})
    assert mixture.shown_classes == ["1", "7"]
    assert set(mixture.picture_ids) == set(Images(classes=[1, 7]).picture_ids)
    assert [source.name for source in mixture.sources] == ["digits"]


@pytest.mark.parametrize("kind", [Images, Gaze, Carousel])
def test_pictures_can_be_left_out(kind):
    world = kind(source="letters")
    fewer = world.without(Images(source="letters", classes=["Y"]).picture_ids)
    assert (fewer.items, len(fewer.picture_ids), fewer.shown_classes) == (36, 36, ["X", "Z"])
    assert (world.items, world.shown_classes) == (54, ["X", "Y", "Z"])
    np.testing.assert_equal(world.without([]).reset(seed=3), world.reset(seed=3))
    with pytest.raises(ValueError, match="no picture of letters is left"):
        world.without(world.picture_ids)


def test_what_is_left_out_is_not_shown_even_by_a_world_that_has_begun():
    world = Images(source="letters")
    first = world.reset(seed=0)[1]["teacher"]
    fewer = world.without(Images(source="letters", classes=["XYZ"[first]]).picture_ids)
    assert fewer.reset(seed=0)[1]["teacher"] != first
    assert first not in fewer.film(0, 0, 100).teacher


def test_a_summary_survives_json_and_abbreviates_many_classes():
    (summary,) = Images(source="letters").sources
    assert SourceSummary.model_validate_json(summary.model_dump_json()) == summary
    assert summary.describe().startswith(
        "letters: 108 pictures (54 train, 54 test); 3 classes (X, Y, Z)"
    )
    many = SourceSummary(name="many", pictures=1, classes=tuple(map(str, range(10_000))))
    assert many.describe() == "many: 1 picture; 10,000 classes (0, 1, 2, 3, 4, 5, ..., 9999)"
