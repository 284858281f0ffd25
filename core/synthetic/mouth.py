"""The mouth: lips, teeth and tongue. The lips part only for AU 25, so the picture agrees with the score."""

from typing import NamedTuple

import numpy as np

from core.synthetic.canvas import MOUTH_Y, Canvas, bell, ramp, rgb, skin_light
from core.synthetic.effort import LEFT, RIGHT, Effort
from core.synthetic.person import Person

_THROAT = rgb("#2a0e10")
_TONGUE = rgb("#a8504f")
_GUM = rgb("#b9625f")
_ENAMEL = rgb("#f6ecdc")
_UPPER_GAPS = np.array([0, 8, 14, 19, 23, 26.5, 29.5, 32, 60])
_LOWER_GAPS = np.array([0, 5.2, 10.6, 16, 20.5, 24.5, 28, 60])


class _Lips(NamedTuple):
    """Per column: `t`, which is -1 and 1 at the corners, and the y of the lips' four edges from the top down."""

    t: np.ndarray
    top: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    bottom: np.ndarray


def paint_mouth(canvas: Canvas, person: Person, effort: Effort) -> None:
    canvas = canvas.window(-48, 44, 48, 98 + effort.jaw_drop)
    y = canvas.y
    t, top, upper, lower, bottom = _shape(canvas.x, person, effort)
    between = ramp(np.abs(t), 1.03, 0.96)
    corners = bell(np.abs(t) - 1, 0.1) * bell(y - upper, 2.2) * (0.3 + 0.25 * (effort[14] + effort[12]))
    overhang = (0.2 + 0.25 * effort[22] + 0.15 * effort[17]) * bell(y - bottom - 2, 3.2) * bell(t, 0.62)
    canvas.shade(0.07 * bell(y - top + 1, 1.3) * bell(t, 0.7) - overhang - corners)

    if effort[25]:
        canvas.paint(
            _inside(canvas, effort, t, y - upper), canvas.cover(y - upper + 1) * canvas.cover(lower + 1 - y) * between
        )

    skin = rgb(person.skin)
    red = skin * np.array([0.87, 0.64, 0.7]) * (1 + np.array([0, 0.1, 0.08]) * (person.stubble + person.age))
    red *= 1 - 0.15 * effort[24]
    creases = (0.025 + 0.05 * effort[23] + 0.04 * effort[22]) * np.sin(43 * t + 2 * np.sin(17 * t))
    sides = creases - 0.2 * t.clip(-1, 1) ** 2

    down = ((y - top) / (upper - top + 0.01)).clip(0, 1)
    light = sides - 0.05 - 0.34 * down**2 + 0.2 * effort[22] * bell(down - 0.4, 0.3)
    canvas.paint(red * skin_light(light), canvas.cover(y - top, 0.7) * canvas.cover(upper - y) * between)

    down = ((y - lower) / (bottom - lower + 0.01)).clip(0, 1)
    light = sides + 0.1 - 0.3 * bell(down, 0.22) - 0.2 * down**3
    gloss = 0.13 * bell(down - 0.42, 0.2) * bell(t + 0.08, 0.38) * (1 + 9 * creases)
    canvas.paint(
        red * skin_light(light) + gloss[..., None], canvas.cover(y - lower) * canvas.cover(bottom - y, 1) * between
    )

    seam = bell(y - upper, 0.65 + 0.25 * effort[24]) * ramp(np.abs(t), 1.1, 0.98)
    canvas.paint(red * 0.25, seam * (0.3 + 0.5 * ramp(lower - upper, 1.5, 0)))


def _shape(x: np.ndarray, person: Person, effort: Effort) -> _Lips:
    leftness = ramp(x, -14, 14)

    def sided(au: int) -> np.ndarray:
        return effort.on[LEFT][au] * leftness + effort.on[RIGHT][au] * (1 - leftness)

    jaw = effort.jaw_drop
    half_width = 25 * person.mouth + 8.5 * sided(12) + 10 * sided(20) + 3.5 * sided(14) + sided(15)
    half_width += effort[24] - 8 * effort[22] - 4.5 * effort[23] - 0.12 * jaw
    t = x / half_width
    across = np.minimum(np.abs(t), 1)
    oval = (1 - across**2) ** 0.65
    square = (1 - across**4) ** 0.8

    middle = -1.2 * effort[12] - 3.6 * effort[17] + 0.8 * effort[20]
    corner = -0.9 - 8.5 * sided(12) + 7.5 * sided(15) + 2.5 * sided(20) - 1.2 * sided(14)
    seam = MOUTH_Y + middle * (1 - across**2) + corner * across**2.3
    seam += (0.6 * bell(t, 0.18) - 0.25 * bell(across - 0.35, 0.2)) * (1 - effort[24]) * (1 - effort[12])
    sneer = (5.5 * sided(10) + 3 * sided(9) + 1.2 * sided(11)) * square * (1 - 0.18 * bell(t, 0.25))
    pout = 6 * effort[16] * square

    if effort[25]:
        gap = 1.6 + 3.6 * effort[25]
        funnel = 3 * effort[22] * oval
        hinge = seam + 0.42 * jaw * (1 - oval)
        upper = hinge - (0.35 * gap + 2.8 * sided(12)) * oval - sneer - funnel
        lower = hinge + (0.65 * gap + jaw + 2.6 * sided(12)) * oval + sided(20) * square + pout + funnel
        skin_above = skin_below = 0 * x
    else:
        upper = lower = seam + 0.4 * jaw - 0.45 * sneer + 0.3 * pout
        skin_above, skin_below = 0.4 * sneer, 0.6 * pout

    fullness = person.lips * (1 - 0.66 * effort[23]) * (1 - 0.66 * effort[24]) * (1 - 0.008 * jaw)
    fullness = fullness * (1 - 0.25 * sided(12)) * (1 - 0.32 * sided(20)) * (1 - 0.25 * sided(14))
    flare = 4.5 * effort[22] * oval
    bow = (1 - across**2) ** 0.95 * (1 - 0.22 * bell(t, 0.13))
    top = upper - 7.4 * fullness * (1 - 0.25 * effort[17]) * bow - flare - skin_above - 0.3
    bottom = lower + 9.4 * fullness * (1 - across**2) ** 0.8 + flare + skin_below + 0.3
    return _Lips(t, top, upper, lower, bottom)


def _inside(canvas: Canvas, effort: Effort, t: np.ndarray, under_lip: np.ndarray) -> np.ndarray:
    x, y = np.abs(canvas.x), canvas.y
    inside = Canvas(np.empty_like(canvas.pixels), canvas.x, y, canvas.pitch)
    inside.pixels[...] = _THROAT
    bite = MOUTH_Y + 2.4 - (0.002 + 0.003 * effort[12]) * x**2
    floor = bite + effort.jaw_drop * (1 - 0.0004 * x**2) - 1.3
    inside.paint(_TONGUE, 0.8 * ramp(y - floor - 0.012 * x**2, -0.55 * effort.jaw_drop - 1, 1) * bell(x, 20))
    for gaps, beyond, height, brightness in ((_LOWER_GAPS, y - floor, 9, 0.8), (_UPPER_GAPS, bite - y, 9.8, 1.0)):
        # 0 in the middle of a tooth and 1 at its sides.
        edge = np.abs(np.interp(x, gaps, np.arange(len(gaps))).astype(np.float32) % 1 * 2 - 1)
        recess = brightness * (1 - 0.6 * ramp(x, 8, 34))
        inside.paint(_GUM * recess[:, None], canvas.cover(beyond - 3))
        crown = canvas.cover(beyond - 0.8 * edge**4) * canvas.cover(height - 2 * edge**3 - beyond)
        inside.paint(_ENAMEL * (recess * (1 - 0.2 * edge**5))[:, None], crown)
    shadow = (1 - 0.4 * ramp(under_lip, 2.5, -0.5)) * (1 - 0.75 * ramp(np.abs(t), 0.62, 1))
    return inside.pixels * shadow[..., None]
