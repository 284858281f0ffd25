"""A face with a given score: the person at rest, then furrows, pulls, eyes and mouth."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image

from core.synthetic.canvas import Canvas
from core.synthetic.effort import SIDES, Effort
from core.synthetic.eyes import paint_eye
from core.synthetic.furrows import Furrows, shade_age
from core.synthetic.hair import paint_brows, paint_hair
from core.synthetic.head import paint_body, paint_head, paint_wall
from core.synthetic.mouth import paint_mouth
from core.synthetic.person import Person
from core.synthetic.pulls import pull_skin

_MOVING = (-88, -72, 88, 160)
_CREASING = (-70, -60, 70, 112)


def draw_face(person: Person, score: str = "0", *, size: int = 320) -> np.ndarray:
    """The person showing a FACS score such as `6C+12D+25`, as (size, size, 3) RGB bytes."""
    portrait = portrait_of(person, size)
    inner = slice(portrait.margin, portrait.margin + size)
    return np.asarray(portrait.showing(score))[inner, inner].copy()


class Portrait:
    """One person at one size, with a margin all round for the sitter to sway into."""

    def __init__(self, person: Person, size: int) -> None:
        self._person = person
        self.margin = size // 16
        canvas = Canvas.blank(person, size, self.margin)
        rng = np.random.default_rng(person.number)
        paint_wall(canvas, person)
        paint_hair(canvas, person, rng, behind=True)
        paint_body(canvas, person)
        paint_head(canvas, person, rng)
        shade_age(canvas.window(*_CREASING), person)
        paint_brows(canvas, person, rng)
        paint_hair(canvas, person, rng, behind=False)
        self._at_rest = _to_bytes(canvas.pixels)
        self._span = canvas.span(*_MOVING)
        self._face = canvas.window(*_MOVING)
        self._furrows = Furrows(canvas.window(*_CREASING), person)

    def showing(self, score: str) -> Image.Image:
        effort = Effort.of(score)
        face = replace(self._face, pixels=self._face.pixels.copy())
        self._furrows.shade(face.window(*_CREASING), effort)
        pull_skin(face, effort)
        for side in SIDES:
            paint_eye(face, self._person, effort.on[side], side)
        paint_mouth(face, self._person, effort)
        picture = self._at_rest.copy()
        picture[self._span] = _to_bytes(face.pixels)
        return Image.fromarray(picture)


portrait_of = lru_cache(maxsize=12)(Portrait)


def _to_bytes(pixels: np.ndarray) -> np.ndarray:
    return (pixels * 255 + 0.5).clip(0, 255).astype(np.uint8)
