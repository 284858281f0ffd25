"""Uncertainty herding (after Bae et al., 2025): pick the faces that cover most of what is still needed.

A pick covers the faces that are like it, its near-duplicates most of all. It is worth the need that it covers and that
no label or earlier pick covers yet.
"""

import numpy as np

from core.features.kernel import rbf
from core.features.regions import Matrix
from core.features.space import FACE
from core.pool import INSTANT_S, Pool, Rows
from core.queries.needs import Need, needs
from core.queries.question import Pick, Question

_SHORTLIST = 1200
_GAMMA = 1.2
"""Fixed in the pool's own units. A width taken from the labelled faces collapses when they are near-duplicates."""
_CROWDING = 0.7
"""Each pick from a subject multiplies the worth of their other faces in that round by this."""
_OWN_NEED = 0.2
_SAME_MOMENT = round(0.3 / INSTANT_S)
_REVISED = 48
_AT_REST, _AT_REST_UNTIL = 0.15, 80


def herding(question: Question, size: int, rng: np.random.Generator) -> list[Pick]:
    wanted, resting = needs(question), at_rest(question, size, rng)
    rows = shortlist(question, wanted, max(_SHORTLIST, size), rng)
    picks = cover(question, wanted, rows[~np.isin(rows, resting)], size - len(resting))
    return picks + [Pick(row, "a face at rest", 0.0) for row in resting.tolist()]


def at_rest(question: Question, size: int, rng: np.random.Generator) -> Rows:
    """A few quiet faces for the first rounds. Nothing is in doubt about them, but most of any video is like them."""
    pool = question.pool
    free = question.free[pool.personal[question.free]]
    if len(question.taken) >= _AT_REST_UNTIL or not len(free):
        return free[:0]
    energy = pool.energy(FACE)[free]
    return rng.permutation(free[energy <= np.median(energy)])[: int(_AT_REST * min(size, _AT_REST_UNTIL))]


def shortlist(question: Question, wanted: list[Need], size: int, rng: np.random.Generator) -> Rows:
    """Free rows, drawn without replacement in proportion to their need."""
    free = question.free
    weights = np.sum([need.weights[free] for need in wanted], 0) * question.pool.clarity[free] + 1e-12
    return free[np.argsort(rng.exponential(size=len(free)) / weights)[:size]]


def cover(question: Question, wanted: list[Need], rows: Rows, size: int) -> list[Pick]:
    """Pick greedily among `rows`. Arrays have a column for each region of each of those faces."""
    faces = question.pool.take(rows)
    regions = list(dict.fromkeys(need.region for need in wanted))
    alike = np.hstack([_likeness(faces, faces, region) for region in regions])
    covered = np.concatenate([_likeness(faces, question.taken, region).max(1, initial=0) for region in regions])
    by_need = np.array(
        [np.concatenate([need.weights[rows] * (need.region == region) for region in regions]) for need in wanted],
        np.float32,
    )
    weights = by_need.sum(0)
    # A face's own need counts too, or a bland face that is a little like many would be picked over them.
    own = weights.reshape(len(regions), -1).sum(0).astype(np.float64)
    appeal, picks = faces.clarity * (own + 1e-12) ** _OWN_NEED, []
    appeal *= _freshness(faces, question.taken.instants)
    gains, left = np.maximum(alike - covered, 0) @ weights, np.ones(len(rows), bool)
    for _ in range(min(size, len(rows))):
        # Gains only fall, so an old one is a bound, and only the leaders need working out again (Minoux, 1978).
        fresh = ~left
        while not fresh[best := (order := np.argsort(np.where(left, -gains * appeal, 1), kind="stable"))[0]]:
            leaders = order[:_REVISED]
            gains[leaders], fresh[leaders] = np.maximum(alike[leaders] - covered, 0) @ weights, True
        newly = np.maximum(alike[best] - covered, 0)
        picks.append(
            Pick(int(rows[best]), wanted[(by_need @ newly).argmax()].reason, float(gains[best] * appeal[best]))
        )
        covered += newly
        appeal[faces.subjects == faces.subjects[best]] *= _CROWDING
        appeal *= _freshness(faces, faces.instants[[best]])
        left[best] = False
    return picks


def _freshness(faces: Pool, taken: Rows) -> np.ndarray:
    """Low for the neighbours in time of a face that is taken, which only noise may tell from it."""
    near = taken[:, None] + np.arange(-_SAME_MOMENT, _SAME_MOMENT + 1)
    return np.where(np.isin(faces.instants, near), 0.1, 1)


def _likeness(faces: Pool, others: Pool, region: str) -> Matrix:
    """The kernel between faces in their own views. A face with a baseline is not like one without."""
    alike = np.zeros((len(faces), len(others)), np.float32)
    theirs = others.own_views()
    for view, rows in faces.own_views().items():
        if view in theirs:
            block = rbf(faces.points(view, region)[rows], others.points(view, region)[theirs[view]], _GAMMA)
            if block.shape == alike.shape:
                return block
            alike[np.ix_(rows, theirs[view])] = block
    return alike
