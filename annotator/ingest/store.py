"""Described faces on disk: derived data, one file for each video or photograph."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.features.description import DESCRIPTION, EXTRACTOR, Descriptions
from core.files import publishing
from core.media import Photo, Video

SIGHTING = np.dtype([("frame", "<i4"), ("face", "<i4"), ("time", "<f8"), ("confidence", "<f4"), ("box", "<i4", 4)])
Sightings = NDArray[np.void]


@dataclass(frozen=True)
class FaceFile:
    """N sightings in order of frame, then their N descriptions, so that listing faces reads none of the bulk."""

    path: Path

    @classmethod
    def within(cls, folder: Path, sha256: str, cropped: bool, every: int) -> "FaceFile":
        return cls(folder / EXTRACTOR / sha256[:2] / f"{sha256}-{every}{'-cropped' if cropped else ''}.faces")

    def exists(self) -> bool:
        return self.path.is_file()

    def sightings(self) -> Sightings:
        return np.fromfile(self.path, SIGHTING, self._count())

    def descriptions(self, rows: NDArray[np.intp]) -> Descriptions:
        count = self._count()
        return np.memmap(str(self.path), DESCRIPTION, "r", count * SIGHTING.itemsize, (count,))[rows].view(np.ndarray)

    def media(self, source: Path) -> Photo | Video:
        """The media at `source`, without indexing it again."""
        if not self._frames.exists():
            return Photo(source)
        with np.load(self._frames) as index:
            return Video(source, index["timestamps"], float(index["tick"]), index["keyframes"], bool(index["counted"]))

    def undecoded(self) -> NDArray[np.int64]:
        """The frames that were to be searched but could not be decoded."""
        if not self._frames.exists():
            return np.zeros(0, np.int64)
        with np.load(self._frames) as index:
            return index["undecoded"]

    def write(
        self, media: Photo | Video, sightings: Sightings, descriptions: Iterable[Descriptions], undecoded: list[int]
    ) -> None:
        if isinstance(media, Video):
            with publishing(self._frames) as draft, draft.open("wb") as file:
                index = {name: getattr(media, name) for name in ("timestamps", "tick", "keyframes", "counted")}
                np.savez(file, undecoded=np.array(undecoded, np.int64), **index)
        with publishing(self.path) as draft, draft.open("wb") as file:
            file.write(sightings.tobytes())
            file.writelines(part.tobytes() for part in descriptions)

    @property
    def _frames(self) -> Path:
        return self.path.with_suffix(".frames")

    def _count(self) -> int:
        return self.path.stat().st_size // (SIGHTING.itemsize + DESCRIPTION.itemsize)
