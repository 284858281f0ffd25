"""The sitter at rest, without hair, eyes or lips: wall, shoulders, neck, ears and the lit relief of the face."""

import numpy as np

from core.synthetic.canvas import Canvas, bell, curve, ramp, rgb, skin_light
from core.synthetic.person import Person

_LAMP = np.array([-0.24, -0.42, 0.875], np.float32)
_GLINT = np.array([-0.12, -0.22, 0.968], np.float32)


def paint_wall(canvas: Canvas, person: Person) -> None:
    canvas.pixels[...] = rgb(person.wall) * (0.84 + 0.18 * canvas.spot(-50, -30, 210, 220))[..., None]


def paint_body(canvas: Canvas, person: Person) -> None:
    canvas = canvas.window(-200, 40, 200, 200)
    x, y = np.abs(canvas.x), canvas.y
    neck = 46 * person.jaw**1.2
    half_width = neck + 1.5 * np.exp(np.minimum((y - 110) / 12, 5))
    jaw_line = 124 - 34 * (x / 55) ** 2
    light = -0.16 - 0.52 * ramp(y - jaw_line, 14, -14) - 0.3 * ramp(x / half_width, 0.45, 1.05) - canvas.x / 600
    shoulders = y - (116 + 0.4 * (x - neck) + 14 * ramp(x, 115, 175))
    canvas.paint(rgb(person.skin) * skin_light(light), canvas.cover(half_width - x) * canvas.cover(neck + 14 - x))
    collar = (np.hypot(x / (neck + 5), np.maximum(y - 108, 0) / 40) - 1) * 44
    cloth = 0.78 + 0.22 * bell(shoulders - 10, 22) - 0.16 * bell(collar - 6, 1.0) - 0.2 * bell(collar, 2)
    canvas.paint(rgb(person.shirt) * cloth[..., None], canvas.cover(collar) * canvas.cover(shoulders))


def paint_head(canvas: Canvas, person: Person, rng: np.random.Generator) -> None:
    _paint_ears(canvas.window(-90, -20, 90, 55), person)
    canvas = canvas.window(-80, -108, 80, 118)
    half_width, depth = _outline(canvas, person)
    diffuse, sheen = _light(canvas, _relief(canvas, person, half_width))
    skin = _complexion(canvas, person, rng) * skin_light(diffuse - 0.12 * ramp(depth, 9, -1)) + sheen[..., None]
    canvas.paint(skin, canvas.cover(depth, 0.3))
    _paint_nostrils(canvas.window(-30, 20, 30, 56), person)


def _outline(canvas: Canvas, person: Person) -> tuple[np.ndarray, np.ndarray]:
    """The head's half-width on each row, and how far inside the outline each pixel lies."""
    jaw = person.jaw
    side = [(0, -104), (38, -94), (62, -66), (68.5, -28), (69.5, 6), (66 * jaw**0.3, 40), (58 * jaw**0.8, 70)]
    side += [(42 * jaw, 94), (22 * jaw, 108), (0, 112)]
    x, y = curve([(-38, -94), *side, (-22 * jaw, 108)], 111)[10:-10].T
    x = np.abs(x)
    half_width = np.interp(canvas.y, np.maximum.accumulate(y), x).astype(np.float32)
    bearing = np.arctan2(np.abs(canvas.x), -canvas.y)
    reach = np.interp(bearing, np.arctan2(x, -y), np.hypot(x, y)).astype(np.float32)
    return np.maximum(half_width, 1), reach - np.hypot(canvas.x, canvas.y)


def _relief(canvas: Canvas, person: Person, half_width: np.ndarray) -> np.ndarray:
    """Millimetres towards the camera."""
    x, y, spot, spots = canvas.x, canvas.y, canvas.spot, canvas.spots
    across = np.minimum(np.abs(x) / (half_width + 2), 1)
    skull = canvas.blur(half_width**0.6 * 4.2 * (1 - across**2.5) ** 0.62, 2.5)
    face = (
        2.8 * spots(28, -19, 22, 9)  # brow ridge
        - 7.0 * spots(27, -2, 19, 12)  # eye socket
        + 4.2 * spots(32, 0, 13, 8)  # eyeball
        + 4.2 * spots(42, 27, 19, 17)  # cheek
        - (1 + 2 * person.age) * spots(50, 58, 13, 17)
        + 5.5 * spot(0, 64, 29, 18)  # muzzle
        - 0.8 * spot(0, 55, 3, 6)  # philtrum
        + 0.4 * spots(5.5, 55, 2.5, 6)
        - 1.6 * spot(0, 83, 16, 5)
        + 6.0 * spot(0, 98, 20, 12)  # chin
    )
    profile = (3 * ramp(y, -20, 4) + 10.5 * ramp(y, -4, 40)) * ramp(y + 0.02 * x**2, 49, 33)
    ridge = profile * bell(x, (8.5 + 3 * ramp(y, 5, 38)) * person.nose)
    wings = 6.5 * np.exp(-(_wing_distance(canvas, person) ** 3))
    return skull + face + np.hypot(ridge + 3.2 * spot(0, 35, 8 * person.nose, 7), wings)


def _wing_distance(canvas: Canvas, person: Person) -> np.ndarray:
    """0 at the middle of a nostril's wing and 1 at its rim."""
    return np.hypot((np.abs(canvas.x) - 11 * person.nose) / (6.2 * person.nose), (canvas.y - 38) / 6.6)


def _light(canvas: Canvas, relief: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Diffuse light as `skin_light` takes it, and the sheen."""
    down, across = np.gradient(relief, canvas.pitch)
    normal = np.stack([-across, -down, np.ones_like(relief)], axis=-1) / np.sqrt(1 + across**2 + down**2)[..., None]
    diffuse = canvas.blur(np.log(0.6 + 0.42 * (normal @ _LAMP).clip(0)), 0.8)
    hollows = np.clip(relief - canvas.blur(relief, 5), -4, 0) * 0.045
    return diffuse + hollows, 0.07 * (normal @ _GLINT).clip(0.5) ** 26


def _complexion(canvas: Canvas, person: Person, rng: np.random.Generator) -> np.ndarray:
    spot, spots, x, y = canvas.spot, canvas.spots, np.abs(canvas.x), canvas.y
    grain = rng.standard_normal(canvas.pixels.shape[:2], np.float32)
    mottle = canvas.blur(grain, 2.5)
    tone = 0.009 * grain + (0.005 + 0.004 * person.age) * mottle / mottle.std()
    tone -= 0.1 * spots(29, 0, 19, 11) + 0.08 * spots(16, 1, 6, 9) + 0.16 * spot(0, 48, 13, 3.5)
    flush = 0.8 * spots(42, 33, 19, 16) + 0.6 * spot(0, 34, 14, 11) + 0.3 * spot(0, 98, 16, 10)
    skin = rgb(person.skin) * skin_light(tone) * (1 - flush[..., None] * np.array([0, 0.085, 0.065]))
    beard = ramp(y + 0.009 * x**2, 70, 88) * (1 - 0.8 * spot(0, 78, 26, 9)) + 0.9 * spot(0, 55, 25, 6)
    beard = person.stubble * np.minimum(beard, 1) * np.clip(0.36 + 0.13 * grain, 0, 1)
    return skin + (0.7 * rgb(person.hair) + 0.06 - skin) * beard[..., None]


def _paint_nostrils(canvas: Canvas, person: Person) -> None:
    x, y = np.abs(canvas.x) / person.nose, canvas.y
    canvas.shade(-0.2 * bell(_wing_distance(canvas, person) - 1.12, 0.2) * ramp(x, 10, 16) * ramp(y, 28, 38))
    opening = np.hypot((x - 8.6) / 4.2, (y - 42.4 + 0.2 * (x - 8.6)) / 1.9)
    canvas.shade(-0.95 * ramp(opening, 1.35, 0.4))


def _paint_ears(canvas: Canvas, person: Person) -> None:
    x, y = np.abs(canvas.x) - 69.5 + 0.16 * (canvas.y - 15), canvas.y - 15
    radius = np.hypot(x / 9, y / 24)
    light = -0.2 - 0.34 * bell(radius - 0.66, 0.14) * ramp(y, 18, 4) - 0.5 * bell(x + 1, 3.5) * bell(y - 3, 12)
    light -= 0.2 * ramp(radius, 0.85, 1.05) + canvas.x / 900
    canvas.paint(rgb(person.skin) * np.array([1, 0.94, 0.94]) * skin_light(light), canvas.cover((1 - radius) * 10))
