import numpy as np
import pytest

from core.faces.alignment import MIRRORED
from core.faces.clarity import clarity
from core.features import hog
from core.features.baseline import baseline_rows, median_face
from core.features.description import DESCRIPTION
from core.features.regions import REGIONS, SIDES, blocks, fold, paper_blocks
from core.features.space import Measured, Space
from core.synthetic import Person, draw_face


@pytest.fixture(scope="module")
def face():
    return np.asarray(draw_face(Person.numbered(0), "L12D", size=112))


def test_the_hog_of_a_mirror_image_is_a_permutation(face):
    np.testing.assert_allclose(hog.hog(face[:, ::-1]), hog.hog(face)[hog.mirrored_indices()], atol=2e-3)


def test_a_mirror_image_folds_to_the_same_regions_and_opposite_sides(face):
    faces = np.zeros(2, DESCRIPTION)
    shape = np.random.default_rng(0).random(68) + 1j * np.random.default_rng(1).random(68)
    faces["hog"] = [hog.hog(face), hog.hog(face[:, ::-1])]
    faces["landmarks"] = faces["shape"] = [shape, 1 - shape[MIRRORED].conj()]
    own, mirrored = fold(faces)
    for region, columns in blocks().items():
        chosen = np.concatenate(list(columns.values()))
        assert np.abs(own[chosen]).max() > 0.1
        np.testing.assert_allclose(mirrored[chosen], own[chosen] * (-1 if region == SIDES else 1), atol=0.01)


def test_the_papers_recipe_has_landmarks_and_takes_hog_only_without_a_neutral():
    assert {name for region in REGIONS for name in paper_blocks(with_hog=False)[region]} == {"shape"}
    assert {name for region in REGIONS for name in paper_blocks(with_hog=True)[region]} == {"shape", "hog"}


def test_a_short_clip_has_no_baseline_however_many_frames_it_holds():
    assert not len(baseline_rows(np.repeat([0, 1, 2], 120), "default"))
    rows = baseline_rows(np.repeat(np.arange(60), 30), "default")
    assert (rows[0], rows[-1]) == (0, 1799)
    assert baseline_rows(np.arange(60), "paper").tolist() == [0]


@pytest.mark.parametrize("count", [1, 6, 7])
def test_the_median_face_is_the_median(count):
    folded = np.random.default_rng(0).random((count, 9), np.float32)
    np.testing.assert_array_equal(median_face(folded), np.median(folded, 0))


def test_a_face_under_a_hand_is_less_clear_than_the_rest():
    levels = clarity(np.array([2.0, 2.2, 1.6] * 10 + [0.3], np.float32))
    assert (levels[:-1] == 1).all()
    assert levels[-1] < 0.2


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("count", [1, 30])
def test_a_space_can_be_fitted_to_a_face_that_never_moves(world, recipe, count):
    still = np.repeat(world.measured.folded[:1], count, 0)
    space = Space.fit(Measured(still, still, np.ones(count, bool)), recipe)
    for name, coordinates in space.place(world.strangers_measured).coordinates.items():
        assert np.isfinite(space.views[name].features(coordinates, "mouth")).all()
