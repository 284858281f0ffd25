import pytest

from core.errors import InputError
from core.facs import parse_score, presence

CODED = (1, 6, 12, 25)


@pytest.mark.parametrize(
    ("text", "threshold", "known"),
    [
        ("0", "A", {1: False, 6: False, 12: False, 25: False}),
        ("12A+17", "A", {1: False, 6: False, 12: True, 17: True, 25: False}),
        ("1+6B+12A", "B", {1: True, 6: True, 25: False}),
        ("L12A+R12C", "B", {1: False, 6: False, 12: True, 25: False}),
        ("70+71", "A", {12: False, 25: False}),
        ("12+72", "A", {1: False, 6: False, 12: True}),
        ("50", "A", {1: False, 6: False, 12: False, 50: True}),
        ("73", "A", {}),
        ("74+12", "A", {12: True}),
    ],
)
def test_only_known_aus_are_reported(codebook, text, threshold, known):
    score = parse_score(text, codebook, allow_conflicts=True)
    assert presence(score, CODED, codebook, threshold=threshold) == known


def test_a_threshold_must_be_an_intensity(codebook):
    with pytest.raises(InputError, match="A to E"):
        presence(parse_score("12", codebook), CODED, codebook, threshold="b")


def test_a_mirror_swaps_left_and_right(codebook):
    score = parse_score("W2+L12B+R12D+U14+T23+51+56+61", codebook)
    assert str(score.mirrored(codebook)) == "H2+L12D+R12B+U14+T23+52+55+62"
