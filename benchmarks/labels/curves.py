"""Learning curves, averaged over seeds and kept in the work folder."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from annotator.simulation import Simulation
from benchmarks.labels.studies import Bench
from core.queries import Query

SEEDS = 5
ROUND = 20


def rounds_to(budget: int) -> list[int]:
    return [ROUND] * (budget // ROUND)


def curve(
    bench: Bench, name: str, simulation: Callable[[], Simulation], query: Query, sizes: Sequence[int]
) -> pd.DataFrame:
    """Mean figures by number of labels. Delete the work folder's `curves` after changing the learner."""
    runs = []
    for seed in range(SEEDS):
        file = bench.work / "curves" / f"{name}-{sum(sizes)}-{seed}.csv"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            pd.DataFrame(simulation().curve(query, sizes, seed)).to_csv(file, index=False)
        runs.append(pd.read_csv(file))
    return pd.concat(runs).groupby("labels").mean()


def against(figures: pd.Series, default: pd.Series, budget: int) -> str:
    """A curve's figure at the budget, and where it first reaches the default's there, by a straight line."""
    labels, values, goal = figures.index.to_numpy(), figures.to_numpy(), default[budget]
    start = f"{figures[budget]:.3f} at {budget}; for {goal:.3f} it needs"
    if values.max() < goal:
        return f"{start} over {labels[-1]:,} labels ({labels[-1] / budget:.1f}x), where it has {values[-1]:.3f}"
    last = int((values >= goal).argmax())
    around = slice(max(last - 1, 0), last + 1)
    count = float(np.interp(goal, values[around], labels[around]))
    return f"{start} {count:,.0f} labels ({count / budget:.1f}x)"
