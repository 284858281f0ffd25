"""Labels that the cross-validated classifiers most firmly dispute."""

from dataclasses import dataclass

import numpy as np

from core.classifiers import Prediction
from core.classifiers.aus import STRENGTHS, strengths
from core.facs import EXPRESSIONS
from core.labels import UNKNOWN, Labels


@dataclass(frozen=True)
class Dispute:
    row: int
    """In the labelled set."""
    target: str
    said: str
    expected: str
    firmness: float
    """From 0 to 1."""


def disputes(labelled: Labels, out_of_fold: Prediction) -> list[Dispute]:
    """The firmest first. A miss counts for less the nearer it is, since a trace is easily seen either way."""
    answers, readings = labelled.answers, out_of_fold.aus
    against = np.abs(answers.present - readings.probability)
    gap = np.minimum(np.abs(strengths(answers) - readings.strength) / STRENGTHS.max(), 1)
    # Classifiers that have hardly ever found an AU are in no position to say that a coder was wrong about it.
    confirmed = (readings.present & (answers.present == 1)).sum(0)
    firmness = np.where(against > 0.5, against * gap * (confirmed + 1) / (confirmed + 4), 0)
    found = []
    for row, column in zip(*np.nonzero(firmness), strict=True):
        said, expected = ("present", "absent") if answers.present[row, column] else ("absent", "present")
        found.append(
            Dispute(int(row), f"AU{labelled.scheme.aus[column]}", said, expected, float(firmness[row, column]))
        )
    if not answers.expressions_are_derived:
        chances, likeliest = np.nan_to_num(out_of_fold.expressions.probability), out_of_fold.expressions.likeliest
        for row in np.flatnonzero(
            (answers.expression != UNKNOWN) & (likeliest != UNKNOWN) & (likeliest != answers.expression)
        ):
            classes = [answers.expression[row], likeliest[row]]
            given, best = chances[row, classes].tolist()
            found.append(
                Dispute(int(row), "expression", EXPRESSIONS[classes[0]], EXPRESSIONS[classes[1]], best - given)
            )
    return sorted(found, key=lambda dispute: -dispute.firmness)
