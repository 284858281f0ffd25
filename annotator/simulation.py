"""The study's own loop, replayed with a table of true labels as the supervisor. The study is not changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from annotator.formats.label_table import read_label_table
from annotator.holdout import due
from annotator.importing import placed
from annotator.learner import POOL_SIZE, Snapshot, fit_space, sample
from annotator.stages import Progress
from core.errors import InputError
from core.evaluation import figures
from core.facs.verdict import Verdict
from core.labels import Answers, Labels
from core.loop import replay
from core.queries import QUERIES, Query


@dataclass(frozen=True)
class Simulation:
    truth: Labels
    """The pool, with the answers that the supervisor will give."""
    held_out: Labels

    @classmethod
    def prepare(cls, snapshot: Snapshot, tables: Iterable[Path], features: str) -> "Simulation":
        """The faces that the study holds out, or would at its first round, measure; the rest are the pool."""
        catalogue, said = snapshot.catalogue, _read_truth(snapshot, tables)
        with snapshot.folder.db.read() as connection:
            subjects, stretches = due(connection, catalogue)
        held = catalogue.held | catalogue.of_subjects(subjects) | catalogue.within(stretches)
        rows = np.array(sorted(said), np.intp)
        if not len(rows):
            raise InputError("No row of the truth names a face in this study; add the media that it describes.")
        if held[rows].all() or not held[rows].any():
            kind = "outside the held-out ones" if held[rows].all() else "that is held out"
            raise InputError(f"The truth labels no face {kind}; give a table that covers both the pool and those.")
        space = fit_space(snapshot.faces, np.flatnonzero(~held), features)
        parts = (sample(part, POOL_SIZE, 0) for part in (rows[~held[rows]], rows[held[rows]]))
        scheme = snapshot.scheme
        return cls(
            *(
                Labels(scheme, snapshot.faces.pool(part, space), Answers.of([said[row] for row in part], scheme))
                for part in parts
            )
        )

    def curve(self, query: Query, sizes: Iterable[int], seed: int) -> Iterator[dict[str, float]]:
        """The held-out figures after each round."""
        for labelled, classifiers in replay(self.truth, query, sizes, seed):
            measured = figures(classifiers.predict(self.held_out.faces), self.held_out.answers, self.truth.scheme)
            yield {"labels": len(labelled), "held_out_frames": len(self.held_out)} | measured


def simulate(
    snapshot: Snapshot,
    tables: Iterable[Path],
    strategies: Sequence[str],
    features: str,
    budget: int,
    seeds: int,
    progress: Progress,
) -> pd.DataFrame:
    if budget < 1 or seeds < 1:
        raise InputError("A simulation needs a budget and a number of seeds of at least 1; raise them.")
    progress("Reading the truth", 0, 0)
    simulation = Simulation.prepare(snapshot, tables, features)
    budget, size = min(budget, len(simulation.truth)), snapshot.settings.round_size
    sizes = [min(size, budget - spent) for spent in range(0, budget, size)]
    lines = []
    for strategy, seed in product(strategies, range(seeds)):
        for point in simulation.curve(QUERIES[strategy], sizes, seed):
            lines.append({"strategy": strategy, "features": features, "seed": seed, **point})
            progress("Simulating rounds", len(lines), len(sizes) * seeds * len(strategies))
    return pd.DataFrame(lines).round(4)


def _read_truth(snapshot: Snapshot, tables: Iterable[Path]) -> dict[int, Verdict]:
    """By row. A truth table may cover more files than the study has."""
    codebook, said = snapshot.folder.codebook, {}
    for path in tables:
        for line, key in placed(path, read_label_table(path, codebook).rows, snapshot.catalogue):
            if key and (row := snapshot.catalogue.row(*key)) is not None:
                coded = snapshot.scheme.aus if line.coded_aus is None else line.coded_aus
                said[row] = said.get(row, Verdict()).corrected(line.score, coded, line.expression, codebook)
    return said
