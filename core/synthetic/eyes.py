"""An eye: lids, lashes and eyeball."""

import numpy as np

from core.synthetic.canvas import EYE_X, Canvas, bell, ramp, rgb
from core.synthetic.person import Person

_HALF_WIDTH = 13.8
_IRIS_RADIUS = 6.1
_IRIS_Y = -0.6
_WHITE = rgb("#ece6e0")
_PINK = rgb("#c98078")
_LASH = rgb("#1d1310")


def paint_eye(canvas: Canvas, person: Person, au: dict[int, float], side: int) -> None:
    """`au` is the effort on this side."""
    canvas = canvas.window(side * EYE_X - 20, -17, side * EYE_X + 20, 14)
    y = canvas.y
    outward = (side * canvas.x - EYE_X) / _HALF_WIDTH
    t = outward.clip(-1, 1)
    corners = 0.5 - (0.7 + 0.6 * (1 - person.lid_fold)) * t
    upper_arc = (1 - t**2) ** 0.85 * (1 - 0.2 * t)
    lower_arc = (1 - t**2) * (1 + 0.22 * t)

    at_rest = 5.4 * person.eyes
    rise = at_rest + au[5] * (9.8 - at_rest) - 1.1 * au[7] - 0.6 * au[6] - 0.7 * au[4] - 0.7 * au[9]
    fall = 4.5 * person.eyes * (1 - 0.72 * au[7]) * (1 - 0.6 * au[6]) * (1 - 0.25 * au[9]) * (1 - 0.12 * au[12])
    if au[45]:
        fall = min(fall, 2.2)
    lower = corners + (fall + 0.4 * au[5]) * lower_arc
    upper = lower if au[45] else corners - rise * upper_arc

    # The fold above the lid lifts with the brow, and sinks over the lid when the brow comes down.
    lift = au[1] * (1 - t) + au[2] * (1 + t) - 1.6 * au[4]
    fold_height = max(at_rest + 1.4 + 1.7 * person.lid_fold, rise + 1.3) + lift
    fold = corners - 1 - (fold_height - 1) * (1 - (outward / 1.2).clip(-1, 1) ** 2) ** 0.8
    span = ramp(np.abs(outward), 1.25, 0.7)
    light = -(0.12 + 0.2 * person.lid_fold) * (0.15 if au[45] else 1) * bell(y - fold, 0.8) - 0.1 * bell(
        y - fold + 1, 2.5
    )
    light += 0.1 * bell(y - lower - 2, 1.3) - 0.07 * bell(y - lower - 4.5, 1.5) - 0.16 * bell(y - upper + 0.5, 1.8)
    if au[45]:
        light -= 0.14 * bell(y - upper, 5)
    canvas.shade(light * span)

    between = canvas.cover((1 - np.abs(outward)) * _HALF_WIDTH)
    canvas.paint(rgb(person.skin) * _PINK * 0.8, 0.7 * bell(y - lower - 0.3, 0.8) * between)
    opening = (canvas.cover(y - upper) - canvas.cover(y - lower)).clip(0) * between
    canvas.paint(_eyeball(canvas, person, side, outward, y - upper), opening)

    lashes = (0.55 + 0.6 * ramp(outward, -0.9, 0.5)) * (1.15 - 0.5 * person.stubble - 0.2 * person.age)
    lashes *= 1.5 if au[45] else 1
    canvas.paint(_LASH, 0.92 * bell(y - upper + 0.4 * lashes, lashes) * ramp(np.abs(outward - 0.06), 1.14, 0.85))
    canvas.paint(_LASH, 0.34 * bell(y - lower - 0.7, 0.6) * ramp(outward, -0.8, 0.4) * between)


def _eyeball(canvas: Canvas, person: Person, side: int, outward: np.ndarray, under_lid: np.ndarray) -> np.ndarray:
    x, y = canvas.x - side * (EYE_X - 0.4), canvas.y - _IRIS_Y
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    ball = Canvas(np.empty_like(canvas.pixels), canvas.x, canvas.y, canvas.pitch)
    ball.pixels[...] = _WHITE * (0.96 - 0.3 * outward.clip(-1, 1) ** 2)[:, None] * (0.8 + 0.22 * rgb(person.skin))
    ball.paint(0.85 * _PINK, 0.85 * ramp(outward, -0.68, -0.92))
    fibres = 0.09 * np.sin(17 * angle) + 0.07 * np.sin(29 * angle + 1)
    glow = (1 + fibres + 0.055 * y) * (1 - 0.6 * ramp(radius, 4.2, _IRIS_RADIUS))
    ball.paint(rgb(person.iris) * glow[..., None], canvas.cover(_IRIS_RADIUS - radius, 0.2))
    ball.paint(0.3 * _LASH, canvas.cover(2.2 - radius, 0.2))
    ball.pixels[...] *= (1 - 0.5 * ramp(under_lid, 3, -0.5))[..., None]
    ball.paint(np.ones(3, np.float32), 0.92 * canvas.cover(0.8 - np.hypot(x + 1.7, y + 1.5), 0.2))
    return ball.pixels
