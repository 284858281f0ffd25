"""The first paper's query (after Tong and Koller, 2001): the face nearest the boundary, for each SVM in turn."""

from itertools import cycle, islice

import numpy as np

from core.queries.question import Pick, Question
from core.queries.uniform import uniform


def margin(question: Question, size: int, rng: np.random.Generator) -> list[Pick]:
    free = question.free
    nearness = {
        each.name: -np.abs(each.probability[free] - 0.5) for each in question.targets if each.probability is not None
    }
    if not nearness:
        return uniform(question, size, rng)
    picks, left = [], np.ones(len(free), bool)
    for name in islice(cycle(rng.permutation(list(nearness)).tolist()), min(size, len(free))):
        best = np.where(left, nearness[name], -np.inf).argmax()
        left[best] = False
        picks.append(Pick(int(free[best]), f"nearest the boundary of {name}", float(nearness[name][best])))
    return picks
