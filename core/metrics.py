"""How well a model does, and how sure that figure is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.pool import Rows

LEAST_POSITIVES = 5
_RESAMPLES = 400


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def average_precision(truth: NDArray[np.bool_], ranks: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """As scikit-learn defines it, but for many rows of weights at once. NaN without a positive."""
    order = np.argsort(-ranks, kind="stable")
    last_of_ties = np.flatnonzero(np.diff(ranks[order], append=-np.inf))
    weights = np.ones(len(truth)) if weights is None else weights[..., order]
    found, seen = (np.cumsum(each, -1)[..., last_of_ties] for each in (weights * truth[order], weights))
    return _ratio(
        (np.diff(found, prepend=0) * found / np.maximum(seen, 1e-12)).sum(-1), (weights * truth[order]).sum(-1)
    )


def f1(truth: NDArray[np.bool_], decided: NDArray[np.bool_], weights: np.ndarray | None = None) -> np.ndarray:
    """NaN without a positive."""
    weights = np.ones(len(truth)) if weights is None else weights
    positives = weights @ truth
    return _ratio(2 * (weights @ (truth & decided)), np.where(positives > 0, positives + weights @ decided, 0))


def macro_f1(truth: Rows, decided: Rows) -> float:
    """The mean F1 of the classes that occur."""
    return mean([f1(truth == each, decided == each) for each in np.unique(truth)])


def mean(values: object) -> float:
    """Of those that are defined."""
    array = np.asarray(values, float)
    return float(_ratio(np.nansum(array), (~np.isnan(array)).sum()))


def resamples(groups: Rows) -> np.ndarray:
    """Weights for a Bayesian bootstrap (Rubin, 1981) of whole groups, since one person's frames are alike."""
    names, group = np.unique(groups, return_inverse=True)
    return np.random.default_rng(0).exponential(size=(_RESAMPLES, len(names)))[:, group]


def estimate(value: float, resampled: np.ndarray, positives: int) -> Estimate:
    """A bootstrap interval, widened to Wilson's on the positives: resampling five hits would never show a miss."""
    share, z = value, 1.96
    middle = (share + z**2 / (2 * positives)) / (1 + z**2 / positives)
    half = z * np.sqrt(max(share * (1 - share), 0) / positives + z**2 / (4 * positives**2)) / (1 + z**2 / positives)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(share, float(min(low, middle - half, share)), float(min(max(high, middle + half, share), 1)))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.shape(below), np.nan), where=below > 0)
