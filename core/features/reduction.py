"""Finding, without labels, the few directions of a block of features along which faces move."""

import numpy as np
from scipy.linalg import eigh

from core.features.regions import Matrix

_TINY = 1e-9


def principal(sample: Matrix, keep: int) -> Matrix:
    """Columns x keep: the principal axes about the origin, which is the baseline."""
    width = sample.shape[1]
    return eigh(sample.T @ sample, subset_by_index=(max(width - keep, 0), width - 1))[1][:, ::-1]


def expressive(sample: Matrix, axes: Matrix, keep: int, shrinkage: float) -> Matrix:
    """The mixtures of `axes` that vary most over all faces compared with the quietest half of them.

    A face is at rest about half the time, so the quiet half shows what pose, light and jitter do. Those directions are
    the largest, and would otherwise drown a faint AU.
    """
    points = sample @ axes
    total = noise = points.T.astype(np.float64) @ points / len(points)
    for _ in range(3):
        loudness = np.einsum("ij,ij->i", points @ np.linalg.inv(_shrunk(noise, shrinkage)).astype(np.float32), points)
        quiet = points[loudness <= np.median(loudness)]
        # A video that stands quite still has no noise to measure.
        noise = quiet.T.astype(np.float64) @ quiet / len(quiet) + 1e-3 * total
    return axes @ eigh(total, _shrunk(noise, shrinkage))[1][:, ::-1][:, :keep].astype(np.float32)


def size_of(points: Matrix) -> float:
    """The root mean square distance from the origin, or 1 if there is none."""
    size = float(np.sqrt(np.einsum("ij,ij->", points, points) / len(points)))
    return size if size > _TINY else 1.0


def _shrunk(covariance: np.ndarray, shrinkage: float) -> np.ndarray:
    return covariance + (shrinkage * covariance.diagonal().mean() + _TINY) * np.eye(len(covariance))
