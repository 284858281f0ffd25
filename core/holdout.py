"""Which faces are kept for measurement. The choice rests on names and contents alone, never on a label."""

import hashlib
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

ONE_IN = 6
LEAST_SUBJECTS = 8
LEAST_FACES = 30
LEAST_TO_VALIDATE = 5
STRETCH_S = 2.0


def subjects_to_hold(subjects: Collection[str], held: Collection[str], touched: Collection[str]) -> list[str]:
    """Further subjects, none of them `touched` by a label or a query, that bring the held ones up to a sixth."""
    if len(subjects) < LEAST_SUBJECTS:
        return []
    free = sorted(set(subjects).difference(held, touched), key=_lot)
    return free[: max(round(len(subjects) / ONE_IN) - len(held), 0)]


def stretches_to_hold(content: str, times: NDArray[np.float64], touched: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The rows of every sixth stretch of one track, less any touched stretch. A photograph is one stretch."""
    stretch = (times // STRETCH_S).astype(np.intp)
    chosen = np.setdiff1d(stretch[(stretch + _lot(content)) % ONE_IN == 0], stretch[touched])
    return [np.arange(*np.searchsorted(stretch, [number, number + 1])) for number in chosen]


def validates(person: str) -> bool:
    """Whether this person's labels are kept from MAFE, to compare it with the SVMs. One in five is."""
    return _lot(f"validation {person}") % 5 == 0


def _lot(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4])
