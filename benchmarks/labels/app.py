"""Figures that are taken through `Study`, as the running app would meet them."""

import time

import numpy as np
import pandas as pd

from annotator import Study
from annotator.coding import Entry
from benchmarks.labels.curves import SEEDS
from benchmarks.labels.studies import Bench


def portrait_figures(bench: Bench) -> None:
    """Whether AU12, learned from 300 rendered frames, ranks each test person's real smile above their neutral face."""
    people = [bench.data / "portraits" / clip.stem for clip in sorted((bench.data / "posed/test").glob("*.mp4"))]
    bench.study("portraits").add(people)
    counts = []
    for seed in range(SEEDS):
        study = coded(bench, "portrait-model", 300, seed)
        study.predict(people, bench.work / "portraits.csv")
        table = pd.read_csv(bench.work / "portraits.csv")
        smiling, neutral = (table[table["file"].str.endswith(f"{name}.jpg")] for name in ("smiling", "neutral"))
        counts.append(int((smiling["AU12"].to_numpy() > neutral["AU12"].to_numpy()).sum()))
        print(f"Mean AU12: {smiling['AU12'].mean():.2f} smiling, {neutral['AU12'].mean():.2f} neutral", flush=True)
    print(f"The smile ranks higher for {counts} of {len(people)} people")


def round_time(bench: Bench) -> None:
    """Seconds to retrain on 1,000 labels and draw the screen's rounds, in a worker that has done so before."""
    study = coded(bench, "timing", 1000, 0, size=250)
    study.prepare_rounds()
    seconds = []
    for _ in range(SEEDS):
        cards = study.coding.queue().cards[: study.settings.round_size]
        study.coding.record("timing", [Entry(f"{card.pick}", card.pick, "label", card.pick, "0") for card in cards])
        wall, processor = time.perf_counter(), time.process_time()
        study.prepare_rounds()
        seconds.append([time.perf_counter() - wall, time.process_time() - processor])
    print(
        "Median {:.2f} s ({:.2f} s of processor time)".format(*np.median(seconds, 0)),
        f"slowest {np.max(seconds, 0)[0]:.2f} s",
    )


def coded(bench: Bench, name: str, labels: int, seed: int, size: int = 20) -> Study:
    """A posed study after so many true labels. The seed splits the first round, which moves all later ones."""
    study = bench.posed_study(name, fresh=True)
    for count in filter(None, [seed, size - seed, *[size] * (labels // size - 1)]):
        bench.answer(study, study.next(count))
    return study
