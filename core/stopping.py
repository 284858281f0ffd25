"""The first paper's stop criterion: more labels no longer change what the classifiers say."""

import numpy as np

from core.classifiers import Prediction
from core.labels import UNKNOWN
from core.metrics import f1, macro_f1, mean

STABLE = 0.98
"""Successive models that agree this well are taken to be the same (after Bloodgood and Vijay-Shanker, 2009)."""
WINDOW = 3
"""In so many comparisons running."""


def agreement(earlier: Prediction, later: Prediction) -> float:
    """Positive agreement on the same faces: the mean over the AUs that either finds, or else over the expressions."""
    found = earlier.aus.present.any(0) | later.aus.present.any(0)
    if found.any():
        pairs = zip(earlier.aus.present.T[found], later.aus.present.T[found], strict=True)
        return mean([np.nan_to_num(f1(*pair)) for pair in pairs])
    before, after = earlier.expressions.decided, later.expressions.decided
    return 0.0 if (after == UNKNOWN).all() else macro_f1(after, before)


def has_stabilised(agreements: list[float]) -> bool:
    return len(agreements) >= WINDOW and min(agreements[-WINDOW:]) >= STABLE
