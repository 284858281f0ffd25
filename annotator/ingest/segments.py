"""A worker's share of the analysis: the faces in a stretch of one file. Workers write derived files only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.ingest.store import SIGHTING, FaceFile
from core.errors import InputError
from core.faces.alignment import Placement, bounding_boxes
from core.faces.landmarks import confidence, fit_cropped
from core.faces.linking import Run, number_faces
from core.faces.tracking import Sighting, Tracker
from core.features.description import DESCRIPTION, Descriptions, describe
from core.files import publishing
from core.groups import grouped
from core.media import Photo, Video

LENGTH = 150
"""Frames searched in one segment: what an interruption can cost, and the grain of the progress bar."""


@dataclass(frozen=True)
class Job:
    """One file to analyse."""

    media: Photo | Video
    target: FaceFile
    cropped: bool
    every: int

    @property
    def segments(self) -> list[range]:
        frames = range(0, len(self.media.times), self.every)
        return [frames[start : start + LENGTH] for start in range(0, len(frames), LENGTH)]

    def part(self, frames: range) -> Path:
        return self.target.path.with_suffix(f".from-{frames.start}")


def search(shares: Sequence[tuple[Job, range]]) -> list[tuple[Path, int, str | None]]:
    """Search each segment, giving its job's target, its number of frames and what went wrong, if anything."""
    outcomes = []
    for job, frames in shares:
        problem = None
        try:
            if not job.part(frames).exists():
                _search(job, frames)
        except InputError as error:
            problem = str(error)
        outcomes.append((job.target.path, len(frames), problem))
    return outcomes


def _search(job: Job, frames: range) -> None:
    tracker, times = Tracker(), job.media.times
    found, described, decoded = [], [np.zeros(0, DESCRIPTION)], []
    for frame, picture in job.media.read(frames):
        decoded.append(frame)
        if job.cropped:
            landmarks = fit_cropped(picture)
            sightings = [Sighting(0, landmarks, confidence(picture, Placement.of(landmarks)))]
        else:
            sightings = tracker.find(picture)
        for each in sightings:
            found.append((frame, each.run, times[frame], each.confidence, bounding_boxes(each.landmarks[None])[0]))
            described.append(describe(picture, each.landmarks, job.cropped))
    with publishing(job.part(frames)) as draft, draft.open("wb") as file:
        undecoded = np.setdiff1d(frames, decoded)
        np.savez(file, runs=np.array(found, SIGHTING), descriptions=np.concatenate(described), undecoded=undecoded)


def join(job: Job) -> None:
    """Turn a job's searched segments into its face file, with the runs of all segments linked into faces."""
    parts = [job.part(frames) for frames in job.segments]
    runs: list[Run] = []
    sightings, undecoded = [], []
    for part in parts:
        with np.load(part) as stored:
            seen, landmarks = stored["runs"], stored["descriptions"]["landmarks"]
            undecoded += stored["undecoded"].tolist()
        for _, rows in grouped(seen["face"]):
            seen["face"][rows] = len(runs)
            first, last = (Placement.of(points) for points in landmarks[rows[[0, -1]]])
            runs.append(Run(seen["frame"][rows[0]], seen["frame"][rows[-1]], len(rows), first, last))
        sightings.append(seen)
    faces = np.array([-1 if face is None else face for face in number_faces(runs)], np.int32)
    for seen in sightings:
        seen["face"] = faces[seen["face"]]

    def descriptions() -> Iterator[Descriptions]:
        for part, seen in zip(parts, sightings, strict=True):
            with np.load(part) as stored:
                yield stored["descriptions"][seen["face"] >= 0]

    if len(undecoded) == sum(map(len, job.segments)):
        raise InputError("none of its frames can be decoded; check that it plays, or convert it to H.264 MP4")
    kept = np.concatenate(sightings)
    job.target.write(job.media, kept[kept["face"] >= 0], descriptions(), undecoded)


def discard_parts(job: Job) -> None:
    for frames in job.segments:
        job.part(frames).unlink(missing_ok=True)
