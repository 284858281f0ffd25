"""Uncertainty herding (after Bae et al., 2025): pick the faces that cover most of what is still in doubt.

Each face of the pool has a need, by region. A pick covers the faces that are like it, itself and its near-duplicates
most of all, and is worth the need that it covers and that no label covers yet.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from core.features.kernel import rbf
from core.features.regions import Matrix
from core.pool import Pool
from core.queries.question import Pick, Question

SHORTLIST = 1500
GAMMA = 0.5
NOVELTY = 0.2
CROWDING = 0.7


@dataclass(frozen=True, eq=False)
class Need:
    reason: str
    region: str
    weights: np.ndarray
    """For each face of the pool."""


def herding(question: Question, size: int, rng: np.random.Generator) -> list[Pick]:
    return cover(question, [*doubts(question), *novelties(question)], size, rng)


def doubts(question: Question) -> list[Need]:
    needs = []
    for target in question.targets:
        if (chance := target.probability) is not None:
            doubt = chance * (1 - chance)
            doubt = np.maximum(doubt - 1.5 * np.median(doubt), 0) / (chance.sum() + len(chance) / 400)
            needs.append(Need(f"unsure of {target.name}", target.region, doubt))
    total = sum(float(need.weights.sum()) for need in needs) or 1
    return [Need(need.reason, need.region, need.weights / total) for need in needs]


def novelties(question: Question) -> list[Need]:
    pool, needs = question.pool, []
    for region, count in Counter(target.region for target in question.targets).items():
        unseen = [each.name for each in question.targets if each.region == region and not each.positives]
        distance = np.zeros(len(pool))
        for view, rows in pool.own_views().items():
            distance[rows] = (pool.points(view, region)[rows] ** 2).sum(1) ** 2
        needs.append(
            Need(
                f"unusual movement ({region})",
                region,
                NOVELTY * count / len(question.targets) * distance / (distance.sum() or 1),
            )
        )
    return needs


def cover(question: Question, needs: list[Need], size: int, rng: np.random.Generator) -> list[Pick]:
    pool, free = question.pool, question.free
    total = sum(need.weights[free] for need in needs) * pool.clarity[free] + 1e-12
    rows = free[np.argsort(rng.exponential(size=len(free)) / total)[: max(SHORTLIST, size)]]
    shortlist = pool.take(rows)
    regions = sorted({need.region for need in needs})
    weights = {
        region: sum(need.weights[rows] for need in needs if need.region == region).astype(np.float32)
        for region in regions
    }
    alike = {region: likeness(shortlist, shortlist, region) for region in regions}
    covered = {region: likeness(shortlist, question.taken, region).max(1, initial=0) for region in regions}
    appeal, picks = shortlist.clarity.astype(np.float64), []
    for _ in range(min(size, len(rows))):
        gains = sum(np.maximum(alike[region] - covered[region], 0) @ weights[region] for region in regions)
        best = int(np.where(appeal < 0, -1, gains * appeal).argmax())
        newly = {region: np.maximum(alike[region][best] - covered[region], 0) for region in regions}
        reason = max(needs, key=lambda need: newly[need.region] @ need.weights[rows]).reason
        picks.append(Pick(int(rows[best]), reason, float(gains[best])))
        for region in regions:
            covered[region] += newly[region]
        appeal[shortlist.subjects == shortlist.subjects[best]] *= CROWDING
        appeal[best] = -1
    return picks


def likeness(faces: Pool, others: Pool, region: str) -> Matrix:
    """The kernel between faces in their own views. A face with a baseline is not like one without."""
    alike = np.zeros((len(faces), len(others)), np.float32)
    theirs = others.own_views()
    for view, rows in faces.own_views().items():
        if view in theirs:
            alike[np.ix_(rows, theirs[view])] = rbf(
                faces.points(view, region)[rows], others.points(view, region)[theirs[view]], GAMMA
            )
    return alike
