"""Soft brushes over a picture, addressed in millimetres on the average face.

The origin lies between the eyes, y runs down and x runs to the subject's left. A person's proportions stretch the
grid, so every painter places its feature where the average face has it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import ImageColor
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter

from core.synthetic.person import Person

Points = Sequence[tuple[float, float]]

EYE_X = 31.5
MOUTH_Y = 66.0
_FIELD_OF_VIEW = 272.0
_CENTRE_Y = 8.0


@dataclass(frozen=True)
class Canvas:
    """`pixels` is (H, W, 3) in 0..1; `x` is (W,) and `y` is (H, 1), so they broadcast; `pitch` is mm a pixel."""

    pixels: np.ndarray
    x: np.ndarray
    y: np.ndarray
    pitch: float

    @classmethod
    def blank(cls, person: Person, size: int, margin: int) -> "Canvas":
        side = size + 2 * margin
        pitch = _FIELD_OF_VIEW / size
        steps = (np.arange(side, dtype=np.float32) - (side - 1) / 2) * pitch
        y = steps + _CENTRE_Y
        # Length stretches only what lies below the eyes, which keeps the irises round.
        nose_tip = 8 + 32 * person.length * person.nose_length
        chin = 8 + 104 * person.length
        y = np.interp(y, [8 - 400 * person.width, 8, nose_tip, chin, chin + 400], [-392, 8, 40, 112, 512])
        y = y.astype(np.float32)
        return cls(np.zeros((side, side, 3), np.float32), steps / person.width, y[:, None], pitch)

    def span(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        """The rows and columns of a box."""
        return slice(*np.searchsorted(self.y[:, 0], (top, bottom))), slice(*np.searchsorted(self.x, (left, right)))

    def window(self, left: float, top: float, right: float, bottom: float) -> "Canvas":
        """A box of this canvas that shares its pixels."""
        rows, columns = self.span(left, top, right, bottom)
        return Canvas(self.pixels[rows, columns], self.x[columns], self.y[rows], self.pitch)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Column and row of points (..., 2)."""
        columns = np.interp(points[..., 0], self.x, np.arange(len(self.x)))
        rows = np.interp(points[..., 1], self.y[:, 0], np.arange(len(self.y)))
        return np.stack([columns, rows], axis=-1)

    def spot(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        return bell(self.x - x, width) * bell(self.y - y, height)

    def spots(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        """A spot and its mirror image."""
        return (bell(self.x - x, width) + bell(self.x + x, width)) * bell(self.y - y, height)

    def cover(self, depth: np.ndarray, softness: float = 0.0) -> np.ndarray:
        """Antialiased coverage of a shape, given how many millimetres inside it each pixel lies."""
        return np.clip(depth / (self.pitch + softness) + 0.5, 0, 1)

    def blur(self, layer: np.ndarray, radius: float) -> np.ndarray:
        return gaussian_filter(layer, radius / self.pitch, truncate=2.5)

    def paint(self, colour: np.ndarray, opacity: np.ndarray) -> None:
        self.pixels[...] += (colour - self.pixels) * opacity[..., None]

    def shade(self, light: np.ndarray) -> None:
        """Lighten (above 0) or darken (below 0) skin."""
        self.pixels[...] *= skin_light(light)


def skin_light(light: np.ndarray) -> np.ndarray:
    """A gain per channel. Red fades last, because it scatters furthest under the skin."""
    return np.exp(np.stack([0.86 * light, 1.06 * light, 1.14 * light], axis=-1, dtype=np.float32))


def bell(offset: np.ndarray, width: float | np.ndarray) -> np.ndarray:
    # The cap keeps the tails clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum(np.square(offset / width), 20))


def ramp(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """Rise smoothly from 0 at `start` to 1 at `end`, which may be the smaller."""
    t = np.clip((value - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def curve(points: Points, samples: int) -> np.ndarray:
    """(samples, 2) along a smooth line through the points."""
    spline = make_interp_spline(np.linspace(0, 1, len(points)), points, k=min(len(points) - 1, 3))
    return spline(np.linspace(0, 1, samples)).astype(np.float32)


def rgb(colour: str) -> np.ndarray:
    return np.array(ImageColor.getrgb(colour), np.float32) / 255
