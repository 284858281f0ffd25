"""How each action drags the skin, and the brows and furrows with it."""

from typing import NamedTuple

import numpy as np

from core.synthetic.canvas import Canvas, bell, ramp
from core.synthetic.effort import Effort


class _Pull(NamedTuple):
    """At full effort the skin around (x, y) on the subject's left moves `out` and `down`. All in millimetres."""

    x: float
    y: float
    out: float
    down: float
    width: float
    height: float
    yields_to: int | None = None


_PULLS = {
    1: [_Pull(14, -20, 0, -8.2, 14, 19)],
    2: [_Pull(43, -21, 0.5, -8.5, 20, 19)],
    # In 1+4 the inner corners still rise, which makes the brows oblique.
    4: [_Pull(15, -19, -4.5, 5, 15, 14, yields_to=1), _Pull(34, -21, -1, 3.6, 20, 14)],
    6: [_Pull(42, 24, 1, -5, 19, 15)],
    7: [_Pull(31, 10, -0.5, -1.5, 14, 6)],
    9: [_Pull(14, 39, 1, -6, 13, 16), _Pull(12, -16, -1, 3.2, 13, 10)],
    10: [_Pull(16, 50, 1.5, -4, 14, 14)],
    11: [_Pull(24, 48, 1.6, -2, 11, 12)],
    12: [_Pull(29, 64, 7, -7, 17, 17), _Pull(42, 35, 2, -3, 19, 16), _Pull(16, 41, 1.3, -0.6, 8, 8)],
    14: [_Pull(28, 66, 3, -0.5, 12, 12)],
    15: [_Pull(27, 70, 0.5, 5.5, 13, 15)],
    16: [_Pull(9, 82, 1, 3.2, 16, 11)],
    17: [_Pull(5, 95, 0, -3.2, 20, 19)],
    20: [_Pull(30, 70, 8, 2.5, 19, 17)],
    22: [_Pull(29, 66, -5, 0, 17, 17)],
    23: [_Pull(27, 66, -2.5, 0, 14, 12)],
}


def pull_skin(canvas: Canvas, effort: Effort) -> None:
    """Move the canvas's pixels. Each pull is a row profile times a column profile, so their sum is one product."""
    x, y = canvas.x, canvas.y[:, 0]
    drop = effort.jaw_drop
    rows = [ramp(y, 52, 76 + drop) * ramp(y, 160, 112 + drop)]
    columns = [ramp(np.abs(x), 88, 40)]
    moves = [(0.0, 0.9 * drop)]
    for au, side, strength in effort.active():
        for pull in _PULLS.get(au, []):
            out, down = strength * pull.out, strength * pull.down
            if pull.yields_to:
                down *= 1 - effort.on[side][pull.yields_to]
            # Pixels fetch their colour, so a pull is centred where the skin arrives.
            rows.append(bell(y - pull.y - down, pull.height))
            columns.append(bell(side * x - pull.x - out, pull.width))
            moves.append((side * out, down))
    across, downward = (
        (np.transpose(rows) * move) @ np.array(columns) for move in np.array(moves, np.float32).T / canvas.pitch
    )
    _fetch(canvas.pixels, across, downward)


def _fetch(pixels: np.ndarray, across: np.ndarray, downward: np.ndarray) -> None:
    """Bilinear resampling of the pixels that move, which is several times quicker than `map_coordinates` on all."""
    height, width = across.shape
    moved = np.abs(across) + np.abs(downward) > 0.02
    row, column = np.nonzero(moved)
    y = np.clip(row - downward[moved], 0, height - 1.001)
    x = np.clip(column - across[moved], 0, width - 1.001)
    top, left = y.astype(np.intp), x.astype(np.intp)
    below, right = (y - top).astype(np.float32)[:, None], (x - left).astype(np.float32)[:, None]
    flat = pixels.reshape(-1, 3)
    a, b, c, d = (flat.take(top * width + left + step, axis=0) for step in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * right, c + (d - c) * right
    pixels[row, column] = upper + (lower - upper) * below
