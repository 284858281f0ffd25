"""Following faces through consecutive frames."""

from dataclasses import dataclass
from itertools import count

from core.faces.alignment import Placement, Points
from core.faces.landmarks import confidence, detect, fit_landmarks
from core.media.kinds import Picture

_SEARCH_EVERY = 15
"""Frames between searches of the whole picture while a face is being followed."""
_TO_START, _TO_JOIN, _TO_KEEP = 0.1, 0.5, -0.35
"""The detector's margin needed by a first face, by a further one, and by one that was there a frame ago."""
SAME_PLACE = 0.5
"""Faces nearer than this many face widths are one face."""


@dataclass(frozen=True)
class Sighting:
    run: int
    """Shared by the sightings of one face for as long as it is followed without a break."""
    landmarks: Points
    confidence: float
    """The detector's margin. It falls where the face is partly hidden or turned away; see `clarity`."""


class Tracker:
    """Fits each face where it last was, and has the detector confirm it there on every frame.

    A face that leaves or turns away therefore ends its run. One that a hand partly covers may still be followed.
    """

    def __init__(self) -> None:
        self._following: dict[int, Placement] = {}
        self._runs = count()
        self._frames = 0

    def find(self, picture: Picture) -> list[Sighting]:
        before, self._following = self._following, {}
        sightings = [self._confirm(picture, face, _TO_KEEP, run) for run, face in before.items()]
        due = self._frames % _SEARCH_EVERY == 0
        if due or not before or len(self._following) < len(before):
            for face in detect(picture, thorough=due and not self._following):
                sightings.append(self._confirm(picture, face, _TO_JOIN if self._following else _TO_START))
        self._frames += 1
        return [sighting for sighting in sightings if sighting]

    def _confirm(self, picture: Picture, near: Placement, margin: float, run: int | None = None) -> Sighting | None:
        if self._is_followed(near):
            return None
        landmarks = fit_landmarks(picture, near)
        face = Placement.of(landmarks)
        if self._is_followed(face) or (seen := confidence(picture, face)) < margin:
            return None
        run = next(self._runs) if run is None else run
        self._following[run] = face
        return Sighting(run, landmarks, seen)

    def _is_followed(self, face: Placement) -> bool:
        return any(face.apart(other) < SAME_PLACE for other in self._following.values())
