"""A person acting out a script before a camera, never quite still."""

from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np
from PIL import Image

from core.synthetic.painting import portrait_of
from core.synthetic.person import Person
from core.synthetic.script import write_script

FRAME_RATE = 10

# The most that roll (radians), scale, x and y (picture widths) and brightness stray. Together they stay inside the
# portrait's margin.
_DRIFT = np.array([0.04, 0.02, 0.018, 0.012, 0.04])


def perform(
    person: Person, frames: int, seed: int, *, size: int = 320, aus: Collection[int] | None = None
) -> Iterator[tuple[np.ndarray, str]]:
    """Each frame's picture and true score, at ten frames a second. With `aus`, no other AU moves, not even a blink."""
    acting, swaying = np.random.default_rng([seed, person.number]).spawn(2)
    portrait = portrait_of(person, size)
    showing = lru_cache(maxsize=8)(portrait.showing)
    for score, drift in zip(write_script(frames, acting, aus), _drift(frames, swaying), strict=True):
        yield _film(showing(score), size, *drift), score


def _drift(frames: int, rng: np.random.Generator) -> np.ndarray:
    """(frames, 5): two slow waves for each thing that strays."""
    seconds = np.arange(frames)[:, None, None] / FRAME_RATE
    periods, phases = rng.uniform(3, 11, (2, len(_DRIFT))), rng.uniform(size=(2, len(_DRIFT)))
    return _DRIFT * np.sin(2 * np.pi * (seconds / periods + phases)).mean(axis=1)


def _film(portrait: Image.Image, size: int, roll: float, scale: float, x: float, y: float, light: float) -> np.ndarray:
    turn = (1 + scale) * np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
    shift = portrait.width / 2 + size * np.array([x, y]) - turn @ (size / 2, size / 2)
    matrix = np.column_stack([turn, shift]).ravel().tolist()
    picture = portrait.transform((size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    exposure = (np.arange(256) * (1 + light)).round().clip(0, 255).astype(int).tolist()
    return np.array(picture.point(exposure * 3))
