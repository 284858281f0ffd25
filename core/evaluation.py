"""A prediction against the truth, over all AUs and expressions."""

from functools import cache

import numpy as np

from core.classifiers import Prediction
from core.classifiers.scores import decided_scores, presence_in
from core.facs import EXPRESSIONS, Score
from core.labels import UNKNOWN, Answers, Scheme
from core.metrics import average_precision, f1, macro_f1, mean


def au_figures(probability: np.ndarray, decided: np.ndarray, present: np.ndarray) -> np.ndarray:
    """AUs x (AP, F1), where the AU is known; NaN if it never occurs. An AU that is not learned finds nothing."""
    figures = []
    for chance, said, truth in zip(np.nan_to_num(probability).T, decided.T, present.T, strict=True):
        known = ~np.isnan(truth)
        figures.append((average_precision(truth[known] == 1, chance[known]), f1(truth[known] == 1, said[known])))
    return np.array(figures)


def figures(prediction: Prediction, truth: Answers, scheme: Scheme) -> dict[str, float]:
    """By column name. `no_trace` leaves out, for each AU, the faces on which it is at intensity A."""

    @cache
    def by_rules(score: Score | None) -> int:
        name = score and scheme.emotions.expression(score, scheme.aus, scheme.codebook)
        return EXPRESSIONS.index(name) if name else UNKNOWN

    scores = decided_scores(prediction.aus, scheme)
    decided = presence_in(scores, scheme)
    every = au_figures(prediction.aus.probability, decided, truth.present)
    clear = au_figures(prediction.aus.probability, decided, np.where(truth.intensity == 1, np.nan, truth.present))
    expected = truth.expressions(truth.expressions_are_derived)
    known = expected != UNKNOWN
    ruled = np.array([by_rules(score) for score in scores], np.intp)
    return {
        "mean_ap": mean(every[:, 0]),
        "mean_f1": mean(every[:, 1]),
        "mean_ap_no_trace": mean(clear[:, 0]),
        "mean_f1_no_trace": mean(clear[:, 1]),
        "expression_macro_f1": macro_f1(expected[known], prediction.expressions.decided[known]),
        "expression_accuracy": mean(expected[known] == prediction.expressions.decided[known]),
        "rules_macro_f1": macro_f1(expected[known], ruled[known]) if any(scores) else np.nan,
    } | {f"ap_AU{au:02}": float(value) for au, value in zip(scheme.aus, every[:, 0], strict=True)}
