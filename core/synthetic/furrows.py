"""The wrinkles, furrows and bulges by which a coder tells the actions apart, placed on the skin at rest."""

from functools import cache
from typing import NamedTuple

import numpy as np

from core.synthetic.canvas import Canvas, Points, bell, curve
from core.synthetic.effort import LEFT, Effort
from core.synthetic.person import Person


class _Furrow(NamedTuple):
    """A crease on the subject's left. Walking along its points, the bank that catches the light is on the right."""

    points: Points
    depth: float
    width: float = 0.8


class _Bulge(NamedTuple):
    """A swelling, lit from above; a negative `rise` makes it a pit."""

    x: float
    y: float
    width: float
    height: float
    rise: float


_Mark = _Furrow | _Bulge

_CHIN_PITS = [(2, 93), (8, 91), (13, 95), (5, 98), (10, 101), (2, 103), (15, 100), (7, 105)]
_MARKS: dict[int, list[_Mark]] = {
    1: [
        *(_Furrow([(-16, y), (0, y - 1), (13, y), (27, y + 3)], 0.2) for y in (-35, -43, -51)),
        _Bulge(19, -10, 9, 6, 0.08),
    ],
    2: [
        *(_Furrow([(16, y + 1), (32, y - 1.5), (46, y), (58, y + 6)], 0.27) for y in (-34, -42, -50)),
        _Bulge(44, -9, 11, 6, 0.1),
    ],
    4: [
        _Furrow([(7, -35), (6.5, -25), (7, -17), (9.5, -9)], 0.6, 1.2),
        _Furrow([(11, -24), (16, -29), (24, -32)], 0.14, 1.5),
        _Bulge(19, -17, 13, 9, 0.19),
    ],
    6: [
        _Furrow([(47, -1), (55, -4), (62, -8)], 0.28, 0.7),
        _Furrow([(47, 2), (56, 2.5), (65, 2)], 0.34, 0.7),
        _Furrow([(46, 5), (55, 9), (62, 14)], 0.28, 0.7),
        _Furrow([(16, 9), (27, 17), (41, 18), (54, 12)], 0.36, 1.1),
        _Bulge(43, 33, 18, 15, 0.17),
    ],
    7: [_Furrow([(17, 5), (25, 9), (36, 9.5), (47, 5)], 0.32, 0.7)],
    9: [
        _Furrow([(-11, -3), (0, -4), (11, -3)], 0.26, 0.9),
        _Furrow([(-9, 3), (0, 2), (9, 3)], 0.16),
        *(_Furrow([(2.5, y), (9, y + 3), (16, y + 10)], 0.48, 0.9) for y in (5, 12, 19)),
        _Furrow([(13, 27), (21, 35), (26, 46), (28, 56)], 0.42, 1.3),
        _Bulge(26, 26, 11, 11, 0.18),
    ],
    10: [_Furrow([(14, 31), (23, 37), (30, 50), (33, 68)], 0.62, 1.4), _Bulge(31, 35, 12, 11, 0.17)],
    11: [_Furrow([(19, 38), (27, 46), (35, 55), (39, 62)], 0.62, 1.2), _Bulge(35, 43, 9, 8, 0.14)],
    12: [_Furrow([(16, 35), (26, 47), (33, 63), (30, 84)], 0.46, 1.5), _Bulge(41, 40, 17, 17, 0.13)],
    14: [_Furrow([(28, 57), (32, 66), (29, 76)], 0.62, 1.2), _Bulge(34, 68, 4, 6, -0.3)],
    15: [_Furrow([(24, 64), (30, 71), (33, 85)], 0.42, 1.3), _Bulge(22, 77, 8, 7, 0.2)],
    16: [_Furrow([(-14, 88), (0, 88), (14, 87), (25, 83)], 0.17, 1.4)],
    17: [
        _Furrow([(-14, 86), (0, 83), (13, 86), (23, 97)], 0.36, 1.3),
        _Bulge(4, 97, 15, 11, 0.13),
        *(_Bulge(x, y, 2, 1.7, -0.28) for x, y in _CHIN_PITS),
    ],
    20: [_Furrow([(27, 52), (34, 68), (33, 90)], 0.3, 1.3), _Furrow([(38, 60), (41, 73), (39, 88)], 0.18, 1.1)],
    22: [_Bulge(5, 84, 16, 6, -0.15), _Bulge(33, 64, 9, 14, -0.12)],
    23: [
        *(_Furrow([(x * 0.9, 54), (x, 60), (x, 66)], 0.19, 0.7) for x in (4, 10, 16)),
        *(_Furrow([(x, 67), (x, 73), (x * 1.15, 80)], 0.19, 0.7) for x in (3, 9, 15)),
    ],
    24: [_Bulge(6, 60, 17, 6, 0.1), _Bulge(6, 79, 19, 9, 0.16), _Furrow([(26, 61), (28, 66), (26, 72)], 0.2)],
}
_AGE_MARKS: list[_Mark] = [
    *(_Furrow([(-22, y), (0, y), (24, y - 1), (48, y + 3)], 0.04) for y in (-39, -47)),
    _Furrow([(17, 7), (27, 14), (39, 15), (49, 11)], 0.11, 1.2),
    _Furrow([(17, 37), (26, 48), (33, 63), (34, 78)], 0.14, 2.0),
]


def shade_age(canvas: Canvas, person: Person) -> None:
    """The lines that are there at rest, which a coder must not score."""
    light = (0.1 + 1.3 * person.age) * _light(canvas, _AGE_MARKS)
    canvas.shade(light + light[:, ::-1])


class Furrows:
    """Shades one person's face for any effort. The canvas must be centred, so that a flip swaps its sides."""

    def __init__(self, canvas: Canvas, person: Person) -> None:
        self._depth = 0.95 + 0.25 * person.age
        self._light_of = cache(lambda au: _light(canvas, _MARKS[au]))

    def shade(self, canvas: Canvas, effort: Effort) -> None:
        lights = [
            strength * self._light_of(au)[:, :: 1 if side == LEFT else -1]
            for au, side, strength in effort.active()
            if au in _MARKS
        ]
        if lights:
            # Two actions that deepen one furrow do not make it twice as dark.
            canvas.shade(0.7 * np.tanh(sum(lights) * self._depth / 0.7))


def _light(canvas: Canvas, marks: list[_Mark]) -> np.ndarray:
    light = np.zeros(canvas.pixels.shape[:2], np.float32)
    for mark in marks:
        if isinstance(mark, _Bulge):
            slope = (mark.y - canvas.y) / mark.height
            light += mark.rise * canvas.spot(mark.x, mark.y, mark.width, mark.height) * (1.6 * slope + 0.2)
            continue
        line = curve(mark.points, 24)
        reach = 7 * mark.width
        rows, columns = canvas.span(*(line.min(axis=0) - reach), *(line.max(axis=0) + reach))
        along, across = _beside(line, canvas.x[columns], canvas.y[rows])
        width = max(mark.width, 0.7 * canvas.pitch)
        across /= width
        profile = -0.7 * bell(across, 1) - 0.4 * bell(across + 1.4, 2.4) + 0.26 * bell(across - 2.2, 1.9)
        light[rows, columns] += mark.depth * mark.width / width * profile * (4 * along * (1 - along)).clip(0)
    return light


def _beside(line: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, how far along the line it lies (0 to 1) and how many millimetres to its right."""
    nearest = np.argmin((x[:, None] - line[:, 0]) ** 2 + (y[..., None] - line[:, 1]) ** 2, axis=-1)
    step_x, step_y = np.gradient(line, axis=0).T[:, nearest]
    dx, dy = x - line[nearest, 0], y - line[nearest, 1]
    step = np.hypot(step_x, step_y)
    return (nearest + (dx * step_x + dy * step_y) / step**2) / (len(line) - 1), (dy * step_x - dx * step_y) / step
