"""Accuracy on FER+."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from core.mafe.bundle import Bundle
from core.mafe.model import Model
from core.mafe.presets import Preset
from core.mafe.training import train

EXPRESSIONS = ("neutral", "happiness", "surprise", "sadness", "anger", "disgust", "fear", "contempt")
SUBSETS_FILE = "subsets.npz"
_VALIDATION_SHARE = 0.16


def split(pictures: Bundle, labels: int | None, *, validate: bool) -> tuple[Bundle, Bundle]:
    """The pictures to train on, and those for validation, which are the same in every run."""
    order = np.random.default_rng(0).permutation(len(pictures))
    kept = len(order) - round(_VALIDATION_SHARE * len(order)) if validate else len(order)
    return pictures.take(order[:kept][:labels]), pictures.take(order[kept:])


def correct(model: Model, pictures: Bundle) -> np.ndarray:
    return np.nanargmax(model.predict(pictures.faces).expressions, 1) == pictures.expressions


def report_accuracy(folder: Path, preset: Preset, labels: int | None, device: torch.device, *, validate: bool) -> None:
    """Train once and score the last step's model, so that nothing is chosen on the test set."""
    training, validation = split(Bundle.load(folder / "train"), labels, validate=validate)
    started = time.perf_counter()
    with TemporaryDirectory() as scratch:
        model = train(training, preset, Path(scratch), device=device)
    print(f"Trained on {len(training):,} labels in {time.perf_counter() - started:.0f} s")
    if validate:
        _show("validation", correct(model, validation))
        return
    right, subsets = correct(model, Bundle.load(folder / "test")), np.load(folder / SUBSETS_FILE)
    occluded, unseen = subsets["occluded"], ~subsets["also_in_train"]
    _show("test", right)
    _show("test, without also_in_train", right[unseen])
    _show("occluded", right[occluded])
    _show("occluded, without also_in_train", right[occluded & unseen])


def _show(name: str, right: np.ndarray) -> None:
    margin = 1.96 * right.std() / np.sqrt(len(right))
    print(f"{name:34}{right.mean():7.2%} ± {100 * margin:.1f}  ({right.sum():,} of {len(right):,})", flush=True)
