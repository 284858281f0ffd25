"""dlib on drawn faces."""

import numpy as np
import pytest
from PIL import Image

from core.faces.alignment import MIRRORED, Placement
from core.faces.landmarks import confidence, detect, fit_cropped, fit_landmarks
from core.synthetic import Person, draw_face
from tests.faces.scenes import scene


def landmarks_in(picture):
    [face] = detect(picture, thorough=True)
    return fit_landmarks(picture, face)


def error(found, expected):
    """The mean distance in face widths."""
    return np.abs(found - expected).mean() / Placement.of(expected).size


@pytest.mark.parametrize(
    "picture",
    [scene(), np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8), np.zeros((1, 1, 3), np.uint8)],
    ids=["wall", "noise", "one pixel"],
)
def test_no_face_is_found_where_there_is_none(picture):
    assert detect(picture, thorough=True) == []


def test_the_larger_face_comes_first():
    picture = scene((0, 110), height=320).copy()
    picture[:, 200:] = draw_face(Person.numbered(5))
    assert [face.centre.real for face in detect(picture)] == pytest.approx([360, 110], abs=15)


@pytest.mark.parametrize("tilt", [-40, -15, 25, 40])
def test_a_tilted_head_has_the_level_ones_landmarks_turned(tilt):
    middle = 120 + 120j
    level = landmarks_in(scene((6, 120), width=240))
    expected = middle + (level - middle) * np.exp(1j * np.radians(tilt))
    assert error(landmarks_in(scene((6, 120, tilt), width=240)), expected) < 0.02


def test_a_mirrored_picture_has_mirrored_landmarks():
    picture = draw_face(Person.numbered(6), "L12D+R2D")
    mirrored = landmarks_in(np.ascontiguousarray(picture[:, ::-1]))
    assert error(320 - mirrored[MIRRORED].conj(), landmarks_in(picture)) < 0.01


@pytest.mark.parametrize("size", [100, 1600])
def test_landmarks_are_in_the_pictures_own_pixels_at_any_size(size):
    picture = draw_face(Person.numbered(6))
    resized = np.asarray(Image.fromarray(picture).resize((size, size)))
    assert error(landmarks_in(resized) * 320 / size, landmarks_in(picture)) < 0.02


def test_confidence_is_for_the_place_asked_about():
    picture = scene((6, 120))
    face = Placement.of(landmarks_in(picture))
    assert confidence(picture, face) > 0.5
    assert confidence(picture, Placement(face.origin + 250, face.axis)) < -0.5


def test_a_small_cropped_face_gets_its_landmarks():
    picture = draw_face(Person.numbered(6))
    landmarks = landmarks_in(picture)
    box = Placement.of(landmarks).widened(0.05)
    assert error(box.to_picture(fit_cropped(box.cut(picture, 48)) / 48), landmarks) < 0.03


def test_a_cropped_face_needs_no_detection():
    face = Placement.of(fit_cropped(np.full((48, 48, 3), 128, np.uint8)))
    assert face.centre == pytest.approx(24 + 24j, abs=8)
    assert 24 < face.size < 60
