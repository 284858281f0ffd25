"""Least-squares SVMs (Suykens and Vandewalle, 1999) on Nystrom features, with exact out-of-fold outputs.

The squared loss lets intensity be the target, lets AUs share one factorisation, and makes cross-validation a formula.
"""

import numpy as np
from scipy.linalg import solve_triangular

from core.features.regions import Matrix
from core.groups import grouped
from core.pool import Rows

REGULARISATION = 0.1


def fit(
    features: Matrix, targets: Matrix, folds: Rows, regularisation: float = REGULARISATION
) -> tuple[Matrix, Matrix]:
    """Weights for each column of targets, and each face's output from weights that never saw its fold.

    A NaN target is unknown, and has no effect on the weights.
    """
    weights = np.zeros((features.shape[1], targets.shape[1]), np.float32)
    outputs = np.zeros(targets.shape, np.float32)
    known = ~np.isnan(targets)
    alike: dict[bytes, list[int]] = {}
    for column, rows in enumerate(known.T):
        alike.setdefault(rows.tobytes(), []).append(column)
    for columns in alike.values():
        rows = known[:, columns[0]]
        weights[:, columns], outputs[:, columns] = _fit(features, targets[:, columns], rows, folds, regularisation)
    return weights, outputs


def _fit(features: Matrix, targets: Matrix, known: np.ndarray, folds: Rows, regularisation: float) -> tuple:
    exact = features[known].astype(np.float64)
    lower = np.linalg.cholesky(exact.T @ exact + regularisation * np.eye(features.shape[1]))
    # In these coordinates the normal matrix is the identity, and the hat matrix is whitened @ whitened.T.
    whitened = solve_triangular(lower, features.T, lower=True, check_finite=False).T
    solution = whitened[known].T @ targets[known]
    outputs = whitened @ solution
    residuals = targets - outputs
    for _, rows in grouped(folds):
        seen = rows[known[rows]]
        inside = whitened[seen]
        if len(seen) <= len(lower):
            change = inside.T @ np.linalg.solve(np.eye(len(seen)) - inside @ inside.T, residuals[seen])
        else:  # The same by Woodbury's identity, with the smaller inverse.
            change = np.linalg.solve(np.eye(len(lower)) - inside.T @ inside, inside.T @ residuals[seen])
        outputs[rows] -= whitened[rows] @ change
    return solve_triangular(lower.T, solution), outputs
