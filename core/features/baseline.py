"""Which of a subject's faces make their baseline. No label is read, so training and prediction agree."""

import numpy as np
from numpy.typing import NDArray

LEAST_SECONDS = 6
"""In less video, or fewer photographs, one held expression would pass for the face at rest."""
_MOST_FACES = 300


def baseline_rows(seconds: NDArray[np.intp], recipe: str) -> NDArray[np.intp]:
    """The faces whose median is the baseline, or none. `seconds` numbers the second or photograph that each is from."""
    if len(np.unique(seconds)) < LEAST_SECONDS:
        return np.zeros(0, np.intp)
    if recipe == "paper":  # The paper's sequences begin with a neutral frame.
        return np.zeros(1, np.intp)
    return np.linspace(0, len(seconds) - 1, min(len(seconds), _MOST_FACES)).round().astype(np.intp)


def median_face(folded: NDArray[np.float32]) -> NDArray[np.float32]:
    """As `np.median(folded, 0)`, which takes several times as long."""
    ordered = np.sort(np.ascontiguousarray(folded.T))
    return (ordered[:, (len(folded) - 1) // 2] + ordered[:, len(folded) // 2]) / 2
