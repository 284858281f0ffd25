"""The second level: an SVM for each expression, on the first level's readings or straight on the face's features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from core.classifiers import svm
from core.classifiers.aus import Readings
from core.facs import EXPRESSIONS
from core.features.kernel import Nystrom
from core.features.regions import Matrix
from core.features.space import BASIS, FACE
from core.labels import UNKNOWN, Labels
from core.pool import Pool, Rows

_GAMMA = 0.4
_REGULARISATION = 0.3
_SHARPNESS = 6.0


@dataclass(frozen=True, eq=False)
class ExpressionClassifiers:
    view: str
    classes: Rows
    """Indices into EXPRESSIONS."""
    table: str | None
    """The emotion table that the labels were derived by, or None if coders gave them."""
    over_aus: Nystrom | None
    """None if the SVMs read the face's features."""
    weights: Matrix
    sharpness: float
    offsets: NDArray[np.float64]

    @classmethod
    def fit(cls, labelled: Labels, view: str, readings: Readings) -> tuple[Self | None, Matrix]:
        """The classifiers and their out-of-fold probabilities. `readings` must be out-of-fold too.

        Expressions that coders gave are learned from the AUs or from the features, whichever cross-validates better.
        """
        derived = labelled.answers.expressions_are_derived
        truth = labelled.answers.derived if derived else labelled.answers.expression
        known = truth != UNKNOWN
        classes = np.unique(truth[known])
        inputs: list[tuple[Nystrom | None, Matrix]] = []
        if not np.isnan(readings.probability).all():
            points = _points(readings)
            over_aus = Nystrom.of(points[np.random.default_rng(0).permutation(np.flatnonzero(known))[:BASIS]], _GAMMA)
            inputs.append((over_aus, over_aus(points)))
        if not derived:
            inputs.append((None, labelled.faces.features(view, FACE)))
        if len(classes) < 2 or not inputs:
            return None, unknown_expressions(len(labelled))
        chosen = truth[known, None] == classes
        targets = np.where(known[:, None], (truth[:, None] == classes) - chosen.mean(0), np.nan).astype(np.float32)
        fits = []
        for nystrom, features in inputs:
            weights, outputs = svm.fit(features, targets, labelled.folds, _REGULARISATION)
            loss, sharpness, offsets = _calibrate(outputs[known], chosen)
            fitted = cls(
                view, classes, labelled.scheme.emotions.name if derived else None, nystrom, weights, sharpness, offsets
            )
            fits.append((loss, fitted, outputs))
        _, best, outputs = min(fits, key=lambda fit: fit[0])
        return best, best._probabilities(outputs)

    def read(self, faces: Pool, readings: Readings) -> Matrix:
        """N x len(EXPRESSIONS), with NaN for those that are not learned."""
        features = self.over_aus(_points(readings)) if self.over_aus else faces.features(self.view, FACE)
        return self._probabilities(features @ self.weights)

    def _probabilities(self, outputs: Matrix) -> Matrix:
        probabilities = unknown_expressions(len(outputs))
        probabilities[:, self.classes] = softmax(self.sharpness * outputs + self.offsets, axis=1)
        return probabilities


def unknown_expressions(faces: int) -> Matrix:
    return np.full((faces, len(EXPRESSIONS)), np.nan, np.float32)


def _points(readings: Readings) -> Matrix:
    """The rules also turn on intensity and side, so those join the probabilities."""
    one_sided = (readings.probability * np.abs(readings.side)).max(
        1, keepdims=True, initial=0, where=readings.side != 0
    )
    return np.nan_to_num(np.hstack([readings.probability, 0.5 * readings.strength, one_sided], dtype=np.float32))


def _calibrate(outputs: Matrix, chosen: NDArray[np.bool_]) -> tuple[float, float, NDArray[np.float64]]:
    """The loss, sharpness and offsets of a softmax, drawn towards the classes' shares while labels are few."""
    start = np.r_[_SHARPNESS, 0.5 * np.log(chosen.mean(0))]
    precision = np.r_[0.5, np.full(chosen.shape[1], 2.0)]

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(values[0] * outputs + values[1:], axis=1)
        errors, away = np.exp(logs) - chosen, values - start
        return -logs[chosen].sum() + precision @ away**2 / 2, np.r_[
            (errors * outputs).sum(), errors.sum(0)
        ] + precision * away

    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=[(1, None)] + [(None, None)] * chosen.shape[1]
    )
    return float(best.fun), float(best.x[0]), best.x[1:]
