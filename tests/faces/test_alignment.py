"""The geometry of face coordinates."""

import cmath

import numpy as np
import pytest

from core.faces.alignment import MIRRORED, Placement, bounding_boxes, face_square

TURNED = Placement(150 + 40j, cmath.rect(120, 0.5))
POINTS = np.random.default_rng(0).uniform(size=(68, 2)) @ [1, 1j]


def coordinates(height, width):
    """A picture whose red is x and whose green is y, scaled to fill a byte."""
    y, x = (np.mgrid[:height, :width] + 0.5) * 255 / max(height, width)
    return np.dstack([x, y, 0 * x]).round().astype(np.uint8)


def test_mirroring_twice_changes_nothing_and_the_midline_stays():
    assert MIRRORED[MIRRORED].tolist() == list(range(68))
    assert np.flatnonzero(np.arange(68) == MIRRORED).tolist() == [8, 27, 28, 29, 30, 33, 51, 57, 62, 66]


@pytest.mark.parametrize("turn", [0, 0.4, -2, 3])
def test_face_coordinates_do_not_depend_on_place_size_or_tilt(turn):
    moved = Placement(300 - 20j, cmath.rect(85, turn)).to_picture(POINTS)
    assert Placement.of(moved).to_face(moved) == pytest.approx(Placement.of(POINTS).to_face(POINTS))


def test_a_mirrored_face_has_mirrored_coordinates():
    landmarks = TURNED.to_picture(POINTS)
    mirrored = 640 - landmarks[MIRRORED].conj()
    expected = 1 - Placement.of(landmarks).to_face(landmarks)[MIRRORED].conj()
    assert Placement.of(mirrored).to_face(mirrored) == pytest.approx(expected)


def test_brows_lids_lips_and_chin_do_not_move_the_alignment():
    expressive = POINTS.copy()
    expressive[np.r_[4:13, 17:27, 37, 38, 40, 41, 43, 44, 46, 47, 48:68]] += 0.2j
    assert Placement.of(expressive) == Placement.of(POINTS)


def test_widening_keeps_the_centre_and_tilt_and_down_follows_the_face():
    wide = TURNED.widened(0.25)
    assert (wide.centre, wide.axis) == pytest.approx((TURNED.centre, 1.5 * TURNED.axis))
    assert TURNED.to_face(TURNED.widened(0.25, down=0.1).centre) == pytest.approx(0.5 + 0.6j)


def test_distance_is_in_widths_of_the_larger_face():
    small, large = Placement(-5 - 5j, 10), Placement(10 + 20j, 40)
    assert small.apart(large) == large.apart(small) == pytest.approx(50 / 40)


def test_the_square_that_models_see_turns_with_the_face():
    assert face_square(1j * POINTS).axis == pytest.approx(1j * face_square(POINTS).axis)


@pytest.mark.parametrize("pixels", [16, 50, 200])
@pytest.mark.parametrize("turn", [0, 0.5, -2])
def test_each_pixel_of_a_cut_comes_from_its_own_place(pixels, turn):
    axis = cmath.rect(120, turn)
    square = Placement(125 + 110j - axis * (0.5 + 0.5j), axis)
    cut = square.cut(coordinates(220, 255), pixels).astype(float)
    y, x = (np.mgrid[:pixels, :pixels] + 0.5) / pixels
    # Pillow rounds levels down, which takes half a level from each on average.
    errors = cut[..., 0] + 1j * cut[..., 1] + (0.5 + 0.5j) - square.to_picture(x + 1j * y)
    assert abs(errors.mean()) < 0.4
    assert np.abs(errors).max() < 2.5


def test_a_cut_repeats_the_edge_beyond_the_picture():
    picture = coordinates(40, 40)
    cut = Placement(-20 - 20j, 80).cut(picture, 80)
    assert np.array_equal(cut, np.pad(picture, [(20, 20), (20, 20), (0, 0)], mode="edge"))


def test_a_large_face_is_averaged_down_and_not_sampled():
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    assert Placement(50 + 50j, 800).cut(noise, 100).std() < noise.std() / 6


def test_a_box_holds_all_its_landmarks():
    landmarks = np.array([[10.6 + 20.2j, 30.1 + 25j, 15 + 49.5j], [-3.5 + 1j, 2 + 2j, 4 + 8j]])
    assert bounding_boxes(landmarks).tolist() == [[10, 20, 21, 30], [-4, 1, 8, 7]]
