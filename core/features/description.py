"""The three blocks of raw features that are stored for every face."""

import numpy as np
from numpy.typing import NDArray

from core.faces.alignment import Placement, Points, face_square
from core.features import embedding, hog
from core.media.kinds import Picture

EXTRACTOR = "faces-1"
"""Names all that shapes a description. Descriptions and models made under another name are never mixed with these."""

DESCRIPTION = np.dtype(
    [
        ("landmarks", "<c8", 68),  # in the picture's pixels
        ("shape", "<c8", 68),  # in face coordinates
        ("hog", "<f2", hog.LENGTH),
        ("embedding", "<f2", (len(embedding.BANDS), embedding.WIDTH)),
    ]
)
Descriptions = NDArray[np.void]


def describe(picture: Picture, landmarks: Points, cropped: bool = False) -> Descriptions:
    """An array of one DESCRIPTION."""
    aligned, whole = face_square(landmarks), Placement.filling(picture)
    face = aligned.cut(picture, embedding.PIXELS)
    # The backbone takes a tight crop as it is: turning it would bring in smeared edges.
    tight = cropped and aligned.size > 0.85 * whole.size
    tokens = embedding.embed(whole.cut(picture, embedding.PIXELS) if tight else face)
    return np.array([(landmarks, Placement.of(landmarks).to_face(landmarks), hog.hog(face), tokens)], DESCRIPTION)
