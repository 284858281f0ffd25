from core.facs import Codebook, parse_score
from core.facs.verdict import Verdict, agreed

CODEBOOK = Codebook.load()


def said(*labels):
    verdict = Verdict()
    for text, coded, *expression in labels:
        verdict = verdict.corrected(text and parse_score(text, CODEBOOK), coded, next(iter(expression), None), CODEBOOK)
    return verdict


def test_a_later_label_replaces_only_what_it_looked_for():
    verdict = said(("1+12B", [1, 4, 12], "happiness"), ("0", [12]))
    assert (str(verdict.score), set(verdict.actions), verdict.expression) == ("1", {1, 4, 12}, "happiness")


def test_a_correction_to_hidden_makes_the_au_unknown_again():
    assert set(said(("12", [4, 12]), ("72", [4, 12])).actions) == {4}


def test_an_expression_alone_leaves_the_score():
    assert str(said(("12", [12]), (None, [], "fear")).score) == "12"


def test_where_coders_differ_it_is_unknown():
    verdict = agreed([said(("4+12B", [1, 4, 12], "anger")), said(("12C+6", [4, 6, 12], "happiness"))])
    assert (str(verdict.score), set(verdict.actions), verdict.expression) == ("6+12C", {1, 6, 12}, None)
