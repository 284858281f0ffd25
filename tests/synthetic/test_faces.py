"""The pictures, as dlib sees them."""

from functools import cache
from itertools import combinations, pairwise

import dlib
import numpy as np
import pytest

from core.errors import InputError
from core.synthetic import DRAWN_AUS, Person, draw_face, perform
from core.weights import landmarks_file

DOZEN = [Person.numbered(n) for n in range(12)]
X, Y = 0, 1

# dlib's points. The subject's right side comes first, on the picture's left.
INNER_BROWS, OUTER_BROWS = [21, 22], [17, 18, 25, 26]
UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [40, 41, 46, 47]
RIGHT_CORNER, LEFT_CORNER = [48], [54]
CORNERS = RIGHT_CORNER + LEFT_CORNER
NOSTRILS, CHIN = [31, 35], [8]
LIP_TOP, UPPER_LIP, LOWER_LIP, LIP_BOTTOM = [50, 51, 52], [61, 62, 63], [65, 66, 67], [56, 57, 58]
EYE_CORNERS = [36, 39, 42, 45]

detector = cache(dlib.get_frontal_face_detector)


@cache
def predictor():
    return dlib.shape_predictor(str(landmarks_file()))


@cache
def landmarks(score):
    """(people, 68, 2) in pixels."""
    pictures = [draw_face(person, score) for person in DOZEN[::2]]
    shapes = [predictor()(picture, detector()(picture)[0]) for picture in pictures]
    return np.array([[(point.x, point.y) for point in shape.parts()] for shape in shapes])


def change(score):
    """Each pixel's change from the first person's neutral face."""
    return np.abs(draw_face(DOZEN[0], score).astype(int) - draw_face(DOZEN[0])).max(axis=-1)


@pytest.mark.parametrize("person", DOZEN, ids=lambda person: person.number)
def test_one_face_of_about_half_the_width_is_found_in_every_expression(person):
    pictures = {score: picture for picture, score in perform(person, 40, seed=0)}
    pictures["extreme"] = draw_face(person, "1E+2E+4E+5E+20E+25E+27E")
    for score, picture in pictures.items():
        faces = detector()(picture)
        assert len(faces) == 1, score
        assert 0.4 < faces[0].width() / 320 < 0.72, score


@pytest.mark.parametrize(
    ("score", "points", "axis", "reference", "direction"),
    [
        ("1D", INNER_BROWS, Y, EYE_CORNERS, -1),
        ("2D", OUTER_BROWS, Y, EYE_CORNERS, -1),
        ("4D", INNER_BROWS, Y, EYE_CORNERS, +1),
        ("5D", UPPER_LIDS, Y, LOWER_LIDS, -1),
        ("6D", LOWER_LIDS, Y, UPPER_LIDS, -1),
        ("7D", LOWER_LIDS, Y, UPPER_LIDS, -1),
        ("9D", NOSTRILS, Y, EYE_CORNERS, -1),
        ("10D", LIP_TOP, Y, EYE_CORNERS, -1),
        ("12D", CORNERS, Y, UPPER_LIP, -1),
        ("14D", LEFT_CORNER, X, RIGHT_CORNER, +1),
        ("15D", CORNERS, Y, UPPER_LIP, +1),
        ("16D+25A", LIP_BOTTOM, Y, EYE_CORNERS, +1),
        ("17D", LIP_BOTTOM, Y, EYE_CORNERS, -1),
        ("20D", LEFT_CORNER, X, RIGHT_CORNER, +1),
        ("22D+25A", LEFT_CORNER, X, RIGHT_CORNER, -1),
        ("23D", LEFT_CORNER, X, RIGHT_CORNER, -1),
        ("24D", LIP_BOTTOM, Y, LIP_TOP, -1),
        ("25D", LOWER_LIP, Y, UPPER_LIP, +1),
        ("25A+26D", CHIN, Y, EYE_CORNERS, +1),
        ("25A+27D", CHIN, Y, EYE_CORNERS, +1),
        ("45", UPPER_LIDS, Y, LOWER_LIDS, +1),
        ("L12D", LEFT_CORNER, Y, RIGHT_CORNER, -1),
        ("R12D", RIGHT_CORNER, Y, LEFT_CORNER, -1),
    ],
)
def test_an_au_moves_its_landmarks_the_right_way(score, points, axis, reference, direction):
    moved = (landmarks(score) - landmarks("0"))[..., axis]
    travel = direction * (moved[:, points].mean(axis=1) - moved[:, reference].mean(axis=1))
    # dlib misplaces a lip or a lid on the odd face, as it does on photographs.
    assert (travel > 0).sum() >= len(travel) - 1
    assert travel.mean() > 1


@pytest.mark.parametrize("au", [1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 20])
def test_the_subjects_left_is_the_pictures_right(au):
    left, right = change(f"L{au}"), change(f"R{au}")
    assert left[:, 160:].sum() > 3 * left[:, :160].sum()
    assert right[:, :160].sum() > 3 * right[:, 160:].sum()


@pytest.mark.parametrize("au", sorted(DRAWN_AUS - {45}))
def test_each_intensity_shows_more_than_the_last(au):
    changes = [change(f"{au}{intensity}").sum() for intensity in "ABCDE"]
    assert all(less < more for less, more in pairwise([0, *changes]))


@pytest.mark.parametrize("score", ["10E", "12E", "16E", "20E", "22E", "26E", "27E"])
def test_teeth_show_only_when_parted_lips_are_scored(score):
    def shows_teeth(score):
        mouth = draw_face(DOZEN[11], score)[205:270, 135:185]
        return (mouth.min(axis=-1) > 160).any()

    assert not shows_teeth(score)
    assert shows_teeth(f"{score}+25")


def test_the_people_differ():
    faces = [draw_face(person).astype(int)[40:280, 70:250] for person in [*DOZEN, Person.numbered(12)]]
    assert min(np.abs(a - b).mean() for a, b in combinations(faces, 2)) > 10


@pytest.mark.parametrize("size", [48, 161, 480])
def test_any_size_gives_a_square_of_bytes(size):
    picture = draw_face(DOZEN[0], "6+12+25", size=size)
    assert (picture.shape, picture.dtype, picture.flags.c_contiguous) == ((size, size, 3), np.uint8, True)


@pytest.mark.parametrize(("score", "cause"), [("18", "cannot show 18"), ("T23", "cannot show T23"), ("24+25", "24")])
def test_a_score_that_cannot_be_drawn_is_refused(score, cause):
    with pytest.raises(InputError, match=cause):
        draw_face(DOZEN[0], score)
