"""Joining runs into faces."""

import pytest

from core.faces.alignment import Placement
from core.faces.linking import Run, number_faces

LEFT, RIGHT, FAR = 0, 300, 600


def run(first, last, x, size=100):
    return Run(first, last, last - first + 1, Placement(x, size), Placement(x, size))


@pytest.mark.parametrize(
    ("runs", "faces"),
    [
        pytest.param([], [], id="nobody"),
        pytest.param([run(0, 9, LEFT), run(20, 29, RIGHT)], [0, 0], id="a lone sitter who moved"),
        pytest.param([run(0, 9, LEFT), run(0, 30, RIGHT)], [1, 0], id="the face seen most is first"),
        pytest.param([run(0, 0, LEFT), run(0, 0, RIGHT, size=150)], [1, 0], id="a group photograph, largest first"),
        pytest.param([run(0, 30, LEFT), run(5, 6, RIGHT)], [0, None], id="a false alarm"),
        pytest.param(
            [run(0, 19, LEFT), run(0, 9, RIGHT), run(30, 39, RIGHT), run(35, 49, LEFT)],
            [0, 1, 1, 0],
            id="two people lost and found in the other order",
        ),
        pytest.param(
            [run(0, 50, LEFT), run(0, 19, RIGHT), run(30, 39, FAR)], [0, 1, 2], id="a newcomer takes no one's number"
        ),
    ],
)
def test_runs_are_numbered_by_face_in_any_order(runs, faces):
    assert number_faces(runs) == faces
    assert number_faces(runs[::-1]) == faces[::-1]
