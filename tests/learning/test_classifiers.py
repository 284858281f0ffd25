from dataclasses import replace

import numpy as np
import pytest

from core import classifiers as package
from core import storage
from core.classifiers import Classifiers
from core.classifiers.aus import Readings
from core.classifiers.scores import decided_scores
from core.comparison import compare
from core.disputes import disputes
from core.errors import InputError
from core.evaluation import figures
from core.facs import EXPRESSIONS, conflicts, parse_score
from core.labels import UNKNOWN, Answers
from core.stopping import agreement
from tests.learning.world import CODEBOOK, NEVER, SCHEME, relabelled, verdict

TWELVE = SCHEME.aus.index(12)


def test_aus_and_derived_expressions_carry_over_to_new_people(world, classifiers):
    measured = figures(classifiers.predict(world.strangers.faces), world.strangers.answers, SCHEME)
    assert measured["mean_ap"] > 0.95
    assert measured["mean_f1"] > 0.9
    assert measured["expression_macro_f1"] > 0.8
    assert classifiers.expressions.table == "default"
    assert classifiers.expressions.over_aus is not None


def test_an_au_with_no_positive_is_not_learned_and_has_no_probability(world, classifiers):
    said = classifiers.predict(world.strangers.faces).aus
    assert set(SCHEME.aus) - set(classifiers.learned) == {NEVER}
    assert np.isnan(said.probability[:, SCHEME.aus.index(NEVER)]).all()
    assert not said.present[:, SCHEME.aus.index(NEVER)].any()


def test_unknown_is_not_a_negative(world, labelled):
    hidden = labelled.answers.present[:, TWELVE] == 1
    hidden[::3] = False
    present, intensity = labelled.answers.present.copy(), labelled.answers.intensity.copy()
    present[hidden, TWELVE], intensity[hidden, TWELVE] = np.nan, 0
    masked, dropped = relabelled(labelled, present=present, intensity=intensity), labelled.take(~hidden)
    one, other = (
        Classifiers.fit(world.truth.faces, each, False).predict(world.strangers.faces).aus for each in (masked, dropped)
    )
    np.testing.assert_allclose(one.probability[:, TWELVE], other.probability[:, TWELVE], atol=1e-3)
    np.testing.assert_array_equal(one.side[:, TWELVE], other.side[:, TWELVE])


def test_intensity_and_side_are_learned(world, classifiers):
    said, truth = classifiers.predict(world.strangers.faces).aus, world.strangers.answers
    found = said.present & (truth.present == 1)
    assert (np.abs(said.intensity - truth.intensity)[found] <= 1).mean() > 0.9
    assert (said.side == truth.side)[found & (truth.side != 0)].mean() > 0.8
    assert (said.side != 0)[found & (truth.side == 0)].mean() < 0.03


def test_a_lab_that_gives_neither_intensity_nor_side_gets_neither(world, labelled):
    plain = relabelled(labelled, intensity=0 * labelled.answers.intensity, side=0 * labelled.answers.side)
    said = Classifiers.fit(world.truth.faces, plain, False).predict(world.strangers.faces).aus
    actions = {action for score in decided_scores(said, SCHEME) for action in score.actions}
    assert {str(action) for action in actions} == {"1", "4", "6", "9", "12", "15"}


def test_a_face_with_no_baseline_is_read_by_classifiers_that_trained_without_one(world, classifiers):
    photographs = world.photographs()
    said = classifiers.predict(photographs.faces)
    np.testing.assert_array_equal(
        said.aus.probability, classifiers.views["common"].predict(photographs.faces).aus.probability
    )
    assert figures(said, photographs.answers, SCHEME)["mean_ap"] > 0.85


def test_labels_on_photographs_teach_video(world):
    fitted = Classifiers.fit(world.truth.faces, world.photographs())
    assert figures(fitted.predict(world.truth.faces), world.truth.answers, SCHEME)["mean_ap"] > 0.8


def test_expressions_alone_are_learned_from_the_features(world, labelled):
    answers = Answers.of([verdict(None, expression=EXPRESSIONS[index]) for index in labelled.answers.derived], SCHEME)
    fitted = Classifiers.fit(world.truth.faces, replace(labelled, answers=answers), False)
    said = fitted.predict(world.strangers.faces)
    assert (fitted.learned, fitted.expressions.table, fitted.expressions.over_aus) == ((), None, None)
    assert (said.expressions.decided == world.strangers.answers.derived).mean() > 0.85
    np.testing.assert_allclose(np.nansum(said.expressions.probability, 1), 1, atol=1e-5)
    assert set(decided_scores(said.aus, SCHEME)) == {None}


def test_an_expression_is_derived_only_where_the_usual_aus_were_coded():
    verdicts = [verdict("6+12"), verdict("0"), verdict("4"), verdict("0", coded=[12]), verdict("73")]
    assert Answers.of(verdicts, SCHEME).derived.tolist() == [
        *map(EXPRESSIONS.index, ("happiness", "neutral", "other")),
        UNKNOWN,
        UNKNOWN,
    ]


def test_many_labels_on_one_au_say_nothing_about_expressions():
    derived = Answers.of([verdict("6+12")] * 5 + [verdict("0", coded=[4])] * 100, SCHEME).derived
    assert derived.tolist() == [EXPRESSIONS.index("happiness")] * 5 + [UNKNOWN] * 100
    assert set(Answers.of([verdict("0", coded=[4])] * 9, SCHEME).derived) == {UNKNOWN}


def test_a_few_labelled_expressions_join_the_derived_ones_and_many_replace_them():
    given = [verdict("4", expression="anger"), verdict("1", expression="fear")]
    few, many = (Answers.of([verdict("0")] * 9 + given * count, SCHEME) for count in (1, 5))
    assert (few.expressions_are_derived, many.expressions_are_derived) == (True, False)
    assert [EXPRESSIONS[index] for index in few.expressions(derived=True)[-3:]] == ["neutral", "anger", "fear"]


def test_labels_from_a_second_or_two_of_video_can_still_be_cross_validated(world):
    brief = world.truth.take(np.arange(14))
    out_of_fold = Classifiers.fit(world.truth.faces, brief, False).out_of_fold.aus
    assert out_of_fold.present[brief.answers.intensity == 5].all()
    assert not out_of_fold.present[:6].any()


def test_an_action_below_the_threshold_is_neither_present_nor_absent():
    answers = Answers.of([verdict(text) for text in ("12A", "12B", "12", "0")], replace(SCHEME, threshold="B"))
    np.testing.assert_array_equal(answers.present[:, TWELVE], [np.nan, 1, 1, 0])


@pytest.mark.parametrize("threshold", "AC")
def test_any_readings_give_a_legal_score_that_holds_only_what_is_present(threshold):
    scheme, rng = (
        replace(SCHEME, aus=(5, 7, 12, 24, 25, 26, 27, 43, 45, 51, 52), threshold=threshold),
        np.random.default_rng(0),
    )
    chance = rng.random((300, 11)).astype(np.float32)
    readings = Readings(
        chance, chance, chance > 0.5, rng.integers(0, 6, chance.shape), rng.integers(-1, 2, chance.shape)
    )
    for score, chances in zip(decided_scores(readings, scheme), chance, strict=True):
        assert parse_score(str(score), CODEBOOK) == score
        assert not conflicts(score, CODEBOOK)
        assert all(chances[scheme.aus.index(each.number)] > 0.5 and each.reaches(threshold) for each in score.actions)
        assert (scheme.aus[chances.argmax()] in score.numbers) == (chances.max() > 0.5)


def test_wrong_labels_are_disputed_first(world, labelled):
    rows = [
        *np.flatnonzero(labelled.answers.intensity[:, TWELVE] == 5)[:3],
        *np.flatnonzero(labelled.answers.derived == 0)[:3],
    ]
    present, intensity = labelled.answers.present.copy(), labelled.answers.intensity.copy()
    present[rows, TWELVE], intensity[rows, TWELVE] = 1 - present[rows, TWELVE], 0
    noisy = relabelled(labelled, present=present, intensity=intensity)
    first = disputes(noisy, Classifiers.fit(world.truth.faces, noisy, False).out_of_fold)[:6]
    assert {(each.row, each.target) for each in first} == {(row, "AU12") for row in rows}


def test_a_model_wins_only_where_it_is_clearly_better(world, classifiers):
    good, worse = (classifiers.predict(world.truth.faces) for _ in range(2))
    for column in (worse.aus.probability, worse.aus.present):
        column[:, TWELVE] = np.roll(column[:, TWELVE], 3)
    assert [each.target for each in compare(worse, good, world.truth, derived=True) if each.wins] == ["AU12"]
    assert not any(each.wins for each in compare(good, worse, world.truth, derived=True))
    assert agreement(good, good) == 1
    assert agreement(good, worse) < 0.95


def test_saved_classifiers_predict_the_same(world, classifiers, tmp_path):
    storage.save(classifiers, file := tmp_path / "svm.safetensors")
    before, after = (each.predict(world.strangers.faces) for each in (classifiers, storage.load(file, package.RECORDS)))
    np.testing.assert_equal([vars(before.aus), vars(before.expressions)], [vars(after.aus), vars(after.expressions)])
    with pytest.raises(InputError, match="damaged"):
        storage.load(file, [Classifiers])
