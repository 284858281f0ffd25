"""Made-up features in which each AU moves its own region along its own direction."""

from dataclasses import replace

import numpy as np

from core.facs import Codebook, EmotionTable, parse_score
from core.facs.verdict import Verdict
from core.features.regions import SIDES, WIDTH, blocks
from core.features.space import Measured, Space
from core.labels import Answers, Labels, Scheme
from core.pool import Pool

CODEBOOK = Codebook.load()
SCHEME = Scheme((1, 4, 6, 9, 12, 15, 27), CODEBOOK, EmotionTable.load())
EVENTS = ["6{0}+12{0}", "6{0}+12{0}", "12{0}", "L12{0}", "R12{0}", "4{0}", "1{0}+4{0}+15{0}", "1{0}", "4{0}"]
RARE, NEVER = 9, 27
FRAMES = 140


def verdict(text, coded=SCHEME.aus, expression=None):
    return Verdict().corrected(text and parse_score(text, CODEBOOK), coded, expression, CODEBOOK)


class World:
    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.directions = {}
        for au in SCHEME.aus:
            for key, region in ((au, CODEBOOK[au].region), (-au, SIDES)):
                columns = np.concatenate(list(blocks()[region].values()))
                self.directions[key] = np.zeros(WIDTH, np.float32)
                self.directions[key][columns] = self.rng.normal(size=len(columns))
        self.measured, self.scores = self.perform(10)
        self.space = Space.fit(self.measured, "default")
        self.truth = self.labels(self.measured, self.scores)
        self.strangers_measured, self.stranger_scores = self.perform(4)
        self.strangers = self.labels(self.strangers_measured, self.stranger_scores)

    def every(self, step):
        return np.arange(0, len(self.truth), step)

    def perform(self, people):
        scores = []
        for person in range(people):
            events = [*self.rng.permutation(EVENTS), f"{RARE}{{0}}" if person % 3 == 0 else EVENTS[0]]
            for event in events:
                scores += ["0"] * 7 + [event.format(level) for level in "ACEEECB"]
        baselines = np.repeat(self.rng.normal(0, 0.3, (people, WIDTH)), FRAMES, 0).astype(np.float32)
        folded = baselines + self.rng.normal(0, 0.5, baselines.shape).astype(np.float32)
        for row, score in enumerate(scores):
            for action in parse_score(score, CODEBOOK).actions:
                side = {"L": 1, "R": -1, "": 0}[action.prefix]
                move = self.directions[action.number] + side * self.directions[-action.number]
                folded[row] += 0.2 * ("ABCDE".index(action.intensity) + 1) * move
        return Measured(folded, baselines, np.ones(len(scores), bool)), scores

    def labels(self, measured, scores):
        ids = np.arange(len(scores))
        subjects = ids // FRAMES
        placed = [self.space.place(measured)]
        pool = Pool.of(
            self.space, placed, ids, subjects, (subjects << 24) + ids % FRAMES, np.ones(len(ids), np.float32)
        )
        return Labels(SCHEME, pool, Answers.of([verdict(score) for score in scores], SCHEME))

    def photographs(self):
        """The strangers, with no baseline."""
        lone = replace(self.strangers_measured, personal=np.zeros(len(self.strangers), bool))
        return self.labels(lone, self.stranger_scores)


def relabelled(labels, **columns):
    return replace(labels, answers=replace(labels.answers, **columns))
