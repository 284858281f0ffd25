"""Find more of one AU, as the first paper did for AU2 and AU4."""

from dataclasses import replace

import numpy as np

from core.queries.herding import Need, cover, novelties
from core.queries.question import Pick, Query, Question


def mining(au: int) -> Query:
    """A query for varied faces that probably show the AU. Until one is known, it tries unusual ones in its region."""

    def query(question: Question, size: int, rng: np.random.Generator) -> list[Pick]:
        target = next((each for each in question.targets if each.name == f"AU{au}"), question.targets[0])
        if target.probability is None or target.name != f"AU{au}":
            weights = next(need.weights for need in novelties(question) if need.region == target.region)
            return cover(question, [Need(f"looking for a first AU{au}", target.region, weights)], size, rng)
        likeliest = np.zeros(len(question.pool), bool)
        likeliest[question.free[np.argsort(-target.probability[question.free])[: 5 * size]]] = True
        narrowed = replace(question, pool=replace(question.pool, available=likeliest))
        return cover(narrowed, [Need(f"likely to show AU{au}", target.region, target.probability)], size, rng)

    return query
