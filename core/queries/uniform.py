"""Random sampling: what a lab does without active learning."""

import numpy as np

from core.queries.question import Pick, Question


def uniform(question: Question, size: int, rng: np.random.Generator) -> list[Pick]:
    return [Pick(row, "drawn at random", 0.0) for row in rng.permutation(question.free)[:size].tolist()]
