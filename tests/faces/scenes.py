"""Drawn faces placed in a wider picture."""

import numpy as np
from PIL import Image

from core.synthetic import Person, draw_face

SIZE = 200


def scene(*sitters, width=520, height=240):
    """Each sitter is (person, x of their middle), and may add a clockwise tilt in degrees."""
    picture = Image.new("RGB", (width, height), "#d5d9dc")
    for person, x, *tilt in sitters:
        face = Image.fromarray(draw_face(Person.numbered(person), size=SIZE)).convert("RGBA")
        face = face.rotate(-sum(tilt), Image.Resampling.BICUBIC)
        picture.paste(face, (x - SIZE // 2, (height - SIZE) // 2), face)
    return np.asarray(picture)
