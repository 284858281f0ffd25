"""Toy faces, whose AUs are bright patches, and ways to train on them."""

from itertools import count

import numpy as np
import torch
from safetensors.torch import load_file

from core.mafe import training
from core.mafe.bundle import Bundle
from core.mafe.model import MODEL_FILE

CPU = torch.device("cpu")
POINTS = np.array([[0.3, 0.35], [0.7, 0.35], [0.5, 0.55], [0.35, 0.75], [0.65, 0.75]], np.float32)
CODES, NAMES = ("1", "L12", "R12"), ("neutral", "surprise")


def toy_faces(number=16, seed=0):
    aus = (np.arange(number)[:, None] >> np.arange(3)) & 1
    faces = np.random.default_rng(seed).integers(60, size=(number, 32, 32, 3), dtype=np.uint8)
    for face, (brow, left, right) in zip(faces, aus.tolist(), strict=True):
        face[2:10, 8:24, 0] += 190 * brow
        face[20:30, 18:30, 1] += 190 * left  # the face's left is the picture's right
        face[20:30, 2:14, 1] += 190 * right
    return Bundle(faces, np.tile(32 * POINTS, (number, 1, 1)), aus, aus[:, 0].copy(), CODES, NAMES)


def train(bundle, preset, folder, **options):
    return training.train(bundle, preset, folder, **{"device": CPU} | options)


def after(calls):
    """A `should_stop` that says yes from this call on."""
    counter = count(1)
    return lambda: next(counter) >= calls


def assert_same_model(first, second, tolerance=0.0):
    weights = (load_file(folder / MODEL_FILE) for folder in (first, second))
    torch.testing.assert_close(*weights, rtol=0, atol=tolerance)
