"""Earlier classifiers, fitted again so that they can be compared on today's faces."""

from itertools import pairwise

import numpy as np

from annotator.learner import Snapshot, sample
from core import stopping
from core.classifiers import Classifiers

_STOP_SET = 3000


class History:
    """The classifiers as they would have been after the first so many labels, in today's space."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._pool = snapshot.pool.take(sample(np.arange(len(snapshot.pool)), _STOP_SET, 0))

    def at(self, size: int) -> Classifiers:
        if size == len(self._snapshot.labelled):
            return self._snapshot.classifiers
        return Classifiers.fit(self._pool, self._snapshot.labelled.take(np.arange(size)), for_any_face=False)

    def agreements(self) -> list[float]:
        """A step is a round, or a tenth of the labels if that is more: twenty labels never move a large model."""
        count = len(self._snapshot.labelled)
        step = max(self._snapshot.settings.round_size, count // 10)
        sizes = [size for size in range(count - stopping.WINDOW * step, count + 1, step) if size > 0]
        return [stopping.agreement(*pair) for pair in pairwise(self.at(size).predict(self._pool) for size in sizes)]
