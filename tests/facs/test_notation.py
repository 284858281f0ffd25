from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.facs import Action, Codebook, Score, ScoreError, conflicts, legal_score, parse_score

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
candidates = st.lists(
    st.builds(
        Action,
        st.sampled_from([0, 3, *(code.number for code in Codebook.load())]),
        st.sampled_from(["", "", *"LRUTBMAVKQ"]),
        st.sampled_from(["", *"ABCDEF"]),
    ),
    max_size=12,
)


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("1c 2c 5b", "1C+2C+5B"),
        ("5B+1C+2C", "1C+2C+5B"),
        ("au06 + au12", "6+12"),
        (" AU 6; AU_12\n", "6+12"),
        ("6,12", "6+12"),
        ("6\N{NO-BREAK SPACE}\N{FULLWIDTH PLUS SIGN}12", "6+12"),
        ("AU0", "0"),
        ("0", "0"),
        ("0.0", "0"),
        ("12.0", "12"),
        ("12BL", "L12B"),
        ("12r", "R12"),
        ("12AU 14", "U12A+14"),
        ("R12D+L12B", "L12B+R12D"),
        ("50+12C", "12C+50"),
        ("1e+2", "1E+2"),
    ],
)
def test_typed_forms(codebook, typed, canonical):
    assert str(parse_score(typed, codebook)) == canonical


@pytest.mark.parametrize(
    "text",
    ["U14A", "T23C", "B22B", "4+72", "25+26", "L5+R43", "U5+U43", "5+7D", "16+T28", "T18+B28", "2E+12", "M55", "73"],
)
def test_accepted_as_it_stands(codebook, text):
    assert str(parse_score(text, codebook)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3", "3 is not in the codebook"),
        ("12F", "F in 12F is not an intensity"),
        ("72B", "takes no intensity"),
        ("0+12", "stands alone"),
        ("0A", "stands alone"),
        ("12+12", "scored twice"),
        ("12+L12", "scored twice"),
        ("U12+L12", "scored twice"),
        ("26C+27B", r"26C \(jaw drop\) and 27B \(mouth stretch\) cannot"),
        ("5+7E", "cannot be scored together"),
        ("L5+L43", "cannot be scored together"),
        ("U5+43", "cannot be scored together"),
        ("16+B28", "cannot be scored together"),
        ("1++2", "no AU on one side"),
        ("73+12", "nothing else to score"),
        ("T4", "prefix T"),
        ("L12R", "is not an AU"),
        ("AU1AU2", "is not an AU"),
        (" ", "empty"),
        ("1+" * 600, "characters long"),
        *((text, "spreadsheet") for text in ["100", "100.0", "1.00E+02", "1,00E+02", "10000", "1.2e+26", "6.12"]),
        ("1,20E+26", "spreadsheet"),  # 12E+25 where the comma is the decimal sign, and not 1+20E+26
    ],
)
def test_refused_with_the_reason(codebook, text, cause):
    with pytest.raises(ScoreError, match=cause):
        parse_score(text, codebook)


def test_exactly_the_listed_pairs_conflict(codebook):
    listed = {
        5: {43, 45, 46}, 8: {24, 34}, 16: {28}, 18: {28}, 19: {24, 31, 36, 37}, 22: {28}, 24: {25, 33, 37}, 25: {34},
        26: {27, 31}, 27: {31, 32}, 28: {31, 32}, 31: {36, 37}, 32: {37}, 33: {34, 35}, 34: {35}, 36: {37}, 38: {39},
        43: {45, 46}, 45: {46}, 51: {52}, 53: {54}, 55: {56}, 57: {58}, 61: {62, 65, 66}, 62: {65, 66}, 63: {64},
        65: {66},
    }  # fmt: skip
    numbers = [code.number for code in codebook if not code.hides_all]
    found = {pair for pair in combinations(numbers, 2) if conflicts(Score(map(Action, pair)), codebook)}
    assert found == {(one, other) for one, others in listed.items() for other in others}


def test_an_import_keeps_conflicts_but_not_nonsense(codebook):
    score = parse_score("27+26+52+51", codebook, allow_conflicts=True)
    assert str(score) == "26+27+51+52"
    assert len(conflicts(score, codebook)) == 2
    with pytest.raises(ScoreError, match="twice"):
        parse_score("12A+12B", codebook, allow_conflicts=True)


def test_the_more_confident_action_wins():
    actions = [Action(27, "", "B"), Action(26), Action(4, "T", "C"), Action(50, "", "A"), Action(3), Action(4)]
    assert str(legal_score(actions, Codebook.load())) == "4C+27B+50"


@seeded
@given(candidates)
def test_a_decided_score_and_its_mirror_image_round_trip(codebook, actions):
    score = legal_score(actions, codebook)
    mirrored = score.mirrored(codebook)
    assert parse_score(str(score), codebook) == score
    assert parse_score(" ".join(reversed(str(mirrored).lower().split("+"))), codebook) == mirrored
    assert mirrored.mirrored(codebook) == score


@seeded
@given(st.text("0124567+, .AUELRB\n\N{SUPERSCRIPT TWO}\N{ARABIC-INDIC DIGIT ONE}", max_size=8))
def test_any_text_is_refused_or_has_a_stable_form(codebook, text):
    try:
        score = parse_score(text, codebook)
    except ScoreError:
        return
    assert parse_score(str(score), codebook) == score
