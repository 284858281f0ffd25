"""MAFE beside the SVMs, through a study."""

import time

import numpy as np
import pandas as pd

from annotator import Study
from benchmarks.labels.studies import POSED_AUS, Bench
from core.evaluation import au_figures
from core.facs import Codebook, parse_score
from core.metrics import mean

_FERPLUS_LABELS = 8000


def svms_on_ferplus(bench: Bench) -> None:
    """The SVMs on the 8,000 FER+ labels that `benchmarks.mafe ferplus --labels 8000` trains on."""
    train, test = (bench.ferplus_labels(part) for part in ("train", "test"))
    train = train.iloc[np.random.default_rng(0).permutation(len(train))[:_FERPLUS_LABELS]]
    study = bench.study("ferplus-8000")
    study.add(bench.unpacked("train", train), cropped=True)
    train.to_csv(bench.work / "ferplus-8000.csv", index=False)
    study.import_labels(bench.work / "ferplus-8000.csv")
    study.predict(bench.unpacked("test", test), bench.work / "predicted.csv", cropped=True, model="svm")
    both = test.merge(pd.read_csv(bench.work / "predicted.csv"), on="file", suffixes=("", "_said"), validate="1:1")
    right, occluded, unseen = (
        both["expression"] == both["expression_said"],
        both["occlusion"] == 1,
        both["also_in_train"] == 0,
    )
    for name, rows in (("test", right), ("occluded", right[occluded])):
        print(f"{name}: {rows.mean():.2%}, and {rows[unseen].mean():.2%} without also_in_train")


def mafe_on_posed(bench: Bench) -> None:
    """The time that MAFE takes on 500 labels, and its AU head on posed/test after a warm start to 1,000."""
    study = bench.posed_study("posed-mafe", fresh=True)
    for _ in range(2):
        for _ in range(25):
            bench.answer(study, study.next(20))
        wall, processor = time.perf_counter(), time.process_time()
        version = study.train_mafe()
        print(f"{version.labels} labels, {version.validation_labels} of them for validation, on {version.device}:")
        print(f"  {time.perf_counter() - wall:.0f} s ({time.process_time() - processor:.0f} s of processor time)")
    print("MAFE has won:", study.models().served)
    for model in ("svm", "mafe"):
        print(
            f"{model}: AP {{:.3f}}, F1 {{:.3f}}".format(*_figures(bench, study, "test", slice(None), model)), flush=True
        )


def disagreement(bench: Bench) -> None:
    """Whether MAFE's opinions harm Q: 200 labels from 36 people of posed/pool, measured on its other 12."""
    clips = sorted((bench.data / "posed/pool").glob("*.mp4"))
    for with_mafe in (False, True):
        figures = []
        for seed in range(3):
            study = bench.study("disagreement", fresh=True)
            study.add(clips[:36])
            study.add(clips[36:], held_out=True)
            for number, size in enumerate([20 + seed, 20 - seed, *[20] * 8]):
                if with_mafe and number in (4, 7):
                    study.train_mafe()
                bench.answer(study, study.next(size))
            figures.append(_figures(bench, study, "pool", slice(36, None), "svm"))
        print(f"With{'' if with_mafe else 'out'} MAFE, AP and F1: {np.mean(figures, 0).round(3)}")
        print(f"  by seed: {np.round(figures, 3).tolist()}", flush=True)


def _figures(bench: Bench, study: Study, part: str, people: slice, model: str) -> tuple[float, float]:
    """Mean AP and F1 of `predict`, leaving out trace intensity."""
    study.predict(
        sorted((bench.data / "posed" / part).glob("*.mp4"))[people], bench.work / "predicted.csv", model=model
    )
    said = pd.read_csv(bench.work / "predicted.csv", dtype={"score": str})
    both = said.merge(bench.posed_truth, on=["file", "frame"], suffixes=("_said", ""))
    truth, decided = (
        [
            {action.number: action.intensity for action in parse_score(text, Codebook.load()).actions}
            for text in both[name]
        ]
        for name in ("score", "score_said")
    )
    present = np.array([[np.nan if each.get(au) == "A" else au in each for au in POSED_AUS] for each in truth], float)
    found = np.array([[au in each for au in POSED_AUS] for each in decided])
    figures = au_figures(both[[f"AU{au:02}" for au in POSED_AUS]].to_numpy(), found, present)
    return mean(figures[:, 0]), mean(figures[:, 1])
