"""Active learning as the first paper defines it: A = (C, L, S, Q, U)."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from core.classifiers import Classifiers
from core.labels import Labels
from core.pool import Pool, Rows
from core.queries import Query, Question

Supervisor = Callable[[Rows], Labels]
"""Codes the given rows of the pool. In the app it is a person, whose answers come back through the database."""


def run_round(
    pool: Pool,
    labelled: Labels,
    classifiers: Classifiers,
    query: Query,
    supervisor: Supervisor,
    size: int,
    rng: np.random.Generator,
) -> tuple[Labels, Classifiers]:
    """Ask the supervisor about the faces that the classifiers would learn most from, and retrain."""
    picks = query(Question(pool, labelled, classifiers), size, rng)
    labelled += supervisor(np.array([pick.row for pick in picks], np.intp))
    return labelled, Classifiers.fit(pool, labelled, for_any_face=False)


def replay(truth: Labels, query: Query, sizes: Iterable[int], seed: int) -> Iterator[tuple[Labels, Classifiers]]:
    """Run rounds of these sizes from no labels, with the truth as the supervisor, until the pool is used up."""
    rng, labelled = np.random.default_rng(seed), truth.take(np.zeros(0, np.intp))
    classifiers = Classifiers.fit(truth.faces, labelled)
    for size in sizes:
        if len(labelled) < len(truth):
            labelled, classifiers = run_round(truth.faces, labelled, classifiers, query, truth.take, size, rng)
            yield labelled, classifiers
