"""What retraining costs between rounds, and what the AU head learns from few labels, on rendered faces."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from core.evaluation import au_figures
from core.mafe.bundle import UNKNOWN, Bundle
from core.mafe.presets import Preset
from core.mafe.training import train
from core.metrics import mean


def mean_average_precision(probabilities: np.ndarray, aus: np.ndarray) -> float:
    """Over the AUs that occur. One that was not learned scores its base rate."""
    return mean(au_figures(probabilities, probabilities >= 0.5, np.where(aus == UNKNOWN, np.nan, aus))[:, 0])


def report_rounds(labelled: Bundle, others: Bundle, preset: Preset, sizes: list[int], device: torch.device) -> None:
    """Each round starts from the one before, and shares its cache."""
    chance = mean_average_precision(np.zeros(others.aus.shape), others.aus)
    print(f"{torch.get_num_threads()} threads; mean AP by chance {chance:.2f}\nlabels  seconds  CPU-seconds  mean AP")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number, size in enumerate(sizes):
            wall, cpu = time.perf_counter(), time.process_time()
            faces, earlier = labelled.take(slice(size)), folder if number else None
            model = train(faces, preset, folder, start_from=earlier, cache=folder / "cache", device=device)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            precision = mean_average_precision(model.predict(others.faces).aus, others.aus)
            print(f"{len(faces):6}{wall:9.0f}{cpu:13.0f}{precision:9.2f}", flush=True)
