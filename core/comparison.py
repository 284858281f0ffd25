"""Whether one model beats another on the same validation faces, by more than luck."""

from dataclasses import dataclass

import numpy as np

from core.classifiers import Prediction
from core.labels import UNKNOWN, Labels
from core.metrics import average_precision, f1, resamples

EXPRESSION = "expression"
LEAST_POSITIVES = 10
_SURE = 0.95


@dataclass(frozen=True)
class Comparison:
    target: str
    measure: str
    positives: int
    incumbent: float
    challenger: float
    wins: bool
    """Whether the challenger is ahead in 95% of resamples of the subjects, and decides no worse."""


def compare(incumbent: Prediction, challenger: Prediction, validation: Labels, derived: bool) -> list[Comparison]:
    """One for each AU that occurs and that both have learned, and one for the expressions together."""
    weights = np.vstack([np.ones(len(validation)), resamples(validation.folds)])
    models, comparisons = (incumbent, challenger), []
    for column, au in enumerate(validation.scheme.aus):
        known = ~np.isnan(validation.answers.present[:, column])
        truth = validation.answers.present[known, column] == 1
        chances = [each.aus.probability[known, column] for each in models]
        if truth.any() and not np.isnan(chances).any():
            old, new = (average_precision(truth, chance, weights[:, known]) for chance in chances)
            old_f1, new_f1 = (f1(truth, each.aus.present[known, column]) for each in models)
            comparisons.append(_verdict(f"AU{au}", "AP", int(truth.sum()), old, new, bool(new_f1 >= old_f1)))
    expected = validation.answers.expressions(derived)
    known = expected != UNKNOWN
    said = [each.expressions.decided[known] for each in models]
    if known.any() and UNKNOWN not in np.concatenate(said):
        classes = np.unique(expected[known])
        old, new = (
            np.mean([f1(expected[known] == name, each == name, weights[:, known]) for name in classes], 0)
            for each in said
        )
        comparisons.append(_verdict(EXPRESSION, "macro F1", int(known.sum()), old, new, True))
    return comparisons


def _verdict(target: str, measure: str, positives: int, old: np.ndarray, new: np.ndarray, decides: bool) -> Comparison:
    wins = decides and positives >= LEAST_POSITIVES and (new[1:] > old[1:]).mean() >= _SURE
    return Comparison(target, measure, positives, float(old[0]), float(new[0]), bool(wins))
