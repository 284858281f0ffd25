"""Hair and eyebrows, drawn strand by strand between guide lines."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from core.synthetic.canvas import Canvas, Points, bell, curve, ramp, rgb
from core.synthetic.person import Hairstyle, Person

_OVERSAMPLE = 2
_SAMPLES = 48


@dataclass(frozen=True)
class _Lock:
    """Hair that fills the space between two lines. Its strands run along them, across them, or in curls."""

    inner: Points
    outer: Points
    grain: Literal["along", "across", "curled"] = "along"
    behind: bool = False

    def mirrored(self) -> "_Lock":
        inner, outer = ([(-x, y) for x, y in line] for line in (self.inner, self.outer))
        return _Lock(inner, outer, self.grain, self.behind)


def _arch(*half: tuple[float, float]) -> Points:
    """A line over the head from ear to ear, given from its middle to one end."""
    return [(-x, y) for x, y in half[:0:-1]] + list(half)


_HAIRLINE = _arch((0, -67), (25, -66), (46, -59), (57, -37), (64, -13), (68, 8))
_FRINGE = _Lock([(60, -68), (61, -48), (62, -24), (67, 8)], [(61, -69), (69, -50), (72, -22), (70, 6)], "across")
_LONG = _Lock(
    [(0, -70), (27, -59), (53, -33), (64, 6), (62, 52), (57, 100), (64, 170)],
    [(0, -112), (42, -105), (74, -68), (86, -10), (91, 45), (97, 100), (98, 168)],
)
_PULLED_BACK = _Lock(
    [(0, -70), (24, -67), (47, -53), (62, -28), (69, 2)], [(0, -110), (34, -105), (63, -81), (77, -42), (75, -4)]
)
_STYLES: dict[Hairstyle, list[_Lock]] = {
    "long": [
        _Lock([(-75, 0), (-80, 80), (-80, 160)], [(75, 0), (80, 80), (80, 160)], behind=True),
        _LONG,
        _LONG.mirrored(),
    ],
    "bob": [
        _Lock([(-75, 0), (-78, 50), (-68, 98)], [(75, 0), (78, 50), (68, 98)], behind=True),
        _Lock(
            [(-20, -70), (14, -65), (48, -45), (63, -8), (64, 35), (59, 70), (52, 97)],
            [(-16, -111), (32, -108), (70, -76), (86, -22), (91, 30), (88, 72), (72, 101)],
        ),
        _Lock(
            [(-20, -70), (-42, -59), (-59, -32), (-64, 2), (-63, 38), (-59, 70), (-52, 97)],
            [(-16, -111), (-50, -99), (-76, -64), (-87, -16), (-91, 32), (-88, 72), (-72, 101)],
        ),
    ],
    "bun": [
        _Lock([(-22, -100), (-26, -112), (-16, -123), (0, -126)], [(22, -100), (26, -112), (16, -123), (0, -126)]),
        _PULLED_BACK,
        _PULLED_BACK.mirrored(),
    ],
    "parted": [
        _Lock(
            [(-36, -67), (-8, -66), (24, -62), (51, -53), (63, -26), (68, 8)],
            [(-34, -106), (-4, -114), (34, -108), (66, -86), (78, -42), (72, 2)],
        ),
        _Lock([(-36, -67), (-53, -55), (-63, -26), (-68, 8)], [(-34, -106), (-65, -83), (-77, -40), (-72, 2)]),
    ],
    "cropped": [_Lock(_HAIRLINE, _arch((0, -112), (34, -105), (61, -82), (73, -48), (74, -16), (70, 6)), "across")],
    "curls": [_Lock(_HAIRLINE, _arch((0, -119), (46, -110), (80, -82), (96, -40), (93, 4), (74, 34)), "curled")],
    "balding": [_FRINGE, _FRINGE.mirrored()],
}


def paint_hair(canvas: Canvas, person: Person, rng: np.random.Generator, *, behind: bool) -> None:
    """Paint the hair that hangs behind the neck, or the rest of it."""
    locks = [lock for lock in _STYLES[person.hairstyle] if lock.behind == behind]
    if not locks:
        return
    sheet = _Sheet(canvas)
    for lock in locks:
        inner, outer = curve(lock.inner, _SAMPLES), curve(lock.outer, _SAMPLES)
        sheet.fill(np.concatenate([0.96 * inner + 0.04 * outer, outer[::-1]]), 0.35)
        sheet.draw(*_strands(lock, inner, outer, rng))
    tone, opacity = sheet.develop()
    if not behind:
        on_face = ramp(np.hypot(canvas.x / 70, (canvas.y + 10) / 100), 1.02, 0.92)
        canvas.shade(-0.4 * canvas.blur(opacity, 3.5) * on_face)
    radius = np.hypot(canvas.x / 0.85, np.minimum(canvas.y + 15, 0))
    sheen = bell(radius - 78, 11) * (0.3 + canvas.spots(42, -70, 34, 50)) * (1 - canvas.x / 250)
    gain = (0.42 + 0.75 * tone) * (0.45 if behind else 0.88 + 0.25 * sheen)
    canvas.paint(rgb(person.hair) * gain[..., None] + (0.24 * (not behind) * sheen * tone**2)[..., None], opacity)


def paint_brows(canvas: Canvas, person: Person, rng: np.random.Generator) -> None:
    canvas = canvas.window(-62, -34, 62, -4)
    colour = np.minimum(0.62 * rgb(person.hair), 0.4 * rgb(person.skin))

    def middle(x: np.ndarray) -> np.ndarray:
        return -16.8 - (0.9 + 2.2 * person.brow_arch) * bell(x - 34, 18) + 5.5 * ramp(x, 38, 64)

    def half_height(x: np.ndarray) -> np.ndarray:
        return person.brows * (0.7 + 2.2 * ramp(x, 60, 28))

    x = np.abs(canvas.x)
    body = canvas.cover(half_height(x) - np.abs(canvas.y - middle(x)), 1.6) * ramp(x, 9, 20) * ramp(x, 58, 47)
    canvas.paint(colour, 0.6 * body)
    sheet = _Sheet(canvas)
    for side in (1, -1):
        x = rng.triangular(10, 22, 56, 150)
        height = rng.uniform(-0.8, 1, len(x))
        roots = np.stack([x, middle(x) + height * half_height(x)], axis=-1)
        slope = np.interp(x, [11, 19, 38, 52], [-1.1, -0.4, 0.1, 0.6]) - 0.3 * height
        tips = roots + 3.0 * np.stack([np.cos(slope), np.sin(slope)], axis=-1)
        sheet.draw(np.stack([roots, tips], axis=1) * (side, 1), np.zeros(len(x)), width=0.3)
    canvas.paint(0.8 * colour, 0.4 * sheet.develop()[1])


def _strands(
    lock: _Lock, inner: np.ndarray, outer: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Strands (count, points, 2) and the tone of each."""
    count = {"along": 420, "across": 4200, "curled": 2600}[lock.grain]
    out, along = rng.uniform(size=(2, count, 1))
    if lock.grain == "along":
        steps = np.linspace(0, 1, 20)
        along = np.clip(along * 0.9 - 0.45 + steps * 0.9, 0, rng.uniform(0.94, 1, (count, 1)))
        out = out + 0.025 * np.sin(rng.uniform(0, 7, (count, 1)) + 5 * steps)
        tone = 0.3 * np.interp(out[:, 0], np.linspace(0, 1, 22), rng.uniform(size=22)) + 0.2 * ramp(out[:, 0], 0, 0.4)
    else:
        out = out + np.array([-0.02, 0.04]) * (lock.grain == "across")
        tone = 0.15 + 0.2 * out[:, 0]
    start, end = (
        np.stack([np.interp(along, np.linspace(0, 1, _SAMPLES), axis) for axis in line.T], axis=-1)
        for line in (inner, outer)
    )
    strands = start + (end - start) * out[..., None]
    if lock.grain == "curled":
        turn = rng.uniform(0, 7, (count, 1)) + np.linspace(0, 4.5, 6)
        strands = strands[:, :1] + rng.uniform(1.2, 3.2, (count, 1, 1)) * np.stack([np.cos(turn), np.sin(turn)], -1)
    elif lock.grain == "across":
        strands += rng.normal(0, 0.6, strands.shape)
    return strands, tone + rng.uniform(0.15, 0.5, count)


class _Sheet:
    """A clear sheet over the canvas, finer than it, since Pillow does not antialias lines."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._image = Image.new("LA", (len(canvas.x) * _OVERSAMPLE, len(canvas.y) * _OVERSAMPLE))
        self._pen = ImageDraw.Draw(self._image)

    def fill(self, outline: np.ndarray, tone: float) -> None:
        self._pen.polygon(self._place(outline).ravel().tolist(), fill=(round(255 * tone), 255))

    def draw(self, strands: np.ndarray, tones: np.ndarray, width: float = 0.45) -> None:
        pixels = max(1, round(width * _OVERSAMPLE / self._canvas.pitch))
        for strand, tone in zip(self._place(strands).reshape(len(strands), -1).tolist(), tones.tolist(), strict=True):
            self._pen.line(strand, fill=(round(255 * tone), 255), width=pixels)

    def develop(self) -> np.ndarray:
        """Tone and opacity, (2, H, W)."""
        return np.asarray(self._image.reduce(_OVERSAMPLE), np.float32).transpose(2, 0, 1) / 255

    def _place(self, points: np.ndarray) -> np.ndarray:
        return (self._canvas.to_pixels(points) + 0.5) * _OVERSAMPLE
