"""Which runs of sightings in one file show the same person."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.faces.alignment import Placement

_BRIEFEST = 3
"""Beside a lasting face, one that is seen fewer times than this is a false alarm."""


@dataclass(frozen=True)
class Run:
    first_frame: int
    last_frame: int
    sightings: int
    first_place: Placement
    last_place: Placement


def number_faces(runs: Sequence[Run]) -> list[int | None]:
    """A face number for each run, or None for a false alarm. Face 0 is the one seen most, and then the largest.

    Where no two faces ever show together there is one person. Otherwise a run continues a face only from about the
    place where that face was lost, and failing that is a new face.
    """
    order = sorted(range(len(runs)), key=lambda index: runs[index].first_frame)
    lasting = [runs[index] for index in order if runs[index].sightings >= _BRIEFEST]
    crowded = any(later.first_frame <= earlier.last_frame for earlier, later in pairwise(lasting))
    faces: list[list[int]] = []
    for index in order:
        run = runs[index]
        if not crowded and run.sightings < _BRIEFEST and any(_overlap(run, other) for other in lasting):
            continue
        free = [face for face in faces if runs[face[-1]].last_frame < run.first_frame]
        apart = [runs[face[-1]].last_place.apart(run.first_place) for face in free]
        if free and (not crowded or min(apart) < 1):
            free[apart.index(min(apart))].append(index)
        else:
            faces.append([index])
    seen = {face[0]: sum(runs[index].sightings for index in face) for face in faces}
    faces.sort(key=lambda face: (-seen[face[0]], -runs[face[0]].first_place.size))
    faces = [face for face in faces if not lasting or seen[face[0]] >= _BRIEFEST]
    numbers = {index: number for number, face in enumerate(faces) for index in face}
    return [numbers.get(index) for index in range(len(runs))]


def _overlap(one: Run, other: Run) -> bool:
    return one.first_frame <= other.last_frame and other.first_frame <= one.last_frame
