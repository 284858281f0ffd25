"""Rows by the value that they share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def grouped(keys: NDArray[np.integer]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each distinct key, rising, with the rows that have it, rising."""
    order = np.argsort(keys, kind="stable")
    values, firsts = np.unique(keys[order], return_index=True)
    return zip(values.tolist(), np.split(order, firsts[1:]), strict=False)
