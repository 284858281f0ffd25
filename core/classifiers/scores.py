"""The decided score: a face's readings as legal FACS."""

from functools import cache

import numpy as np

from core.classifiers.aus import Readings
from core.facs import INTENSITIES, Action, Score, legal_score
from core.labels import Scheme

_PREFIXES = {1: "L", -1: "R", 0: ""}


def decided_scores(readings: Readings, scheme: Scheme) -> list[Score | None]:
    """Of AUs that cannot be scored together, the likelier stays. A face with no learned AU has no score."""
    least = INTENSITIES.index(scheme.threshold) + 1

    @cache
    def score(seen: tuple[tuple[int, int, int], ...]) -> Score:
        actions = (
            Action(scheme.aus[column], _PREFIXES[side], INTENSITIES[max(level, least) - 1] if level else "")
            for column, side, level in seen
        )
        return legal_score(actions, scheme.codebook)

    likeliest = np.argsort(np.where(readings.present, -readings.probability, 1), axis=1).tolist()
    rows = zip(
        likeliest, readings.present.sum(1).tolist(), readings.side.tolist(), readings.intensity.tolist(), strict=True
    )
    scores = [
        score(tuple((column, side[column], level[column]) for column in order[:count]))
        for order, count, side, level in rows
    ]
    blank = np.asarray(np.isnan(readings.probability).all(1))
    return [None if blank[row] else each for row, each in enumerate(scores)]


def presence_in(scores: list[Score | None], scheme: Scheme) -> np.ndarray:
    """Scores x AUs: which AUs each score holds."""
    held = cache(lambda score: [score is not None and au in score.numbers for au in scheme.aus])
    return np.array([held(score) for score in scores], bool).reshape(len(scores), len(scheme.aus))
