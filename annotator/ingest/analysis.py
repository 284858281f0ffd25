"""Analysing many files with a process on each core. An interrupted analysis goes on from its finished segments."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from annotator.ingest.segments import Job, discard_parts, join, search
from annotator.stages import Progress, silent
from core.errors import InputError
from core.features.embedding import network_file
from core.weights import landmarks_file

_LEAST_SHARE = 24
"""Photographs go to a worker this many at a time."""


def analyse(jobs: Sequence[Job], progress: Progress = silent) -> Iterator[tuple[Job, str | None]]:
    """Write each job's face file. Yield the jobs in the order given, each with the cause if it failed.

    No two jobs may have the same target.
    """
    waiting = {job.target.path: job for job in jobs if not job.target.exists()}
    outcomes = _outcomes(waiting, progress)
    for job in jobs:
        yield job, next(outcomes) if job.target.path in waiting else None
    next(outcomes, None)


def _outcomes(waiting: dict[Path, Job], progress: Progress) -> Iterator[str | None]:
    if not waiting:
        return
    progress("Preparing the face models", 0, 0)
    landmarks_file()
    network_file()
    left = {path: sum(map(len, job.segments)) for path, job in waiting.items()}
    shares = list(_shares(list(waiting.values())))
    done, total, problems = 0, sum(left.values()), {}
    progress("Finding faces", done, total)
    workers = Parallel(min(cpu_count(), len(shares)), return_as="generator", batch_size=1, max_nbytes=None)
    try:
        for share in workers(delayed(search)(share) for share in shares):
            for path, frames, problem in share:
                done, left[path] = done + frames, left[path] - frames
                progress("Finding faces", done, total)
                if problem:
                    problems[path] = problem
                if not left[path]:
                    yield _finish(waiting[path], problems.get(path))
    except BrokenExecutor as error:
        raise InputError(
            "A process that was reading the media was killed, perhaps for lack of memory; run this again to go on."
        ) from error


def _finish(job: Job, problem: str | None) -> str | None:
    try:
        if not problem:
            join(job)
    except InputError as error:
        problem = str(error)
    discard_parts(job)
    return problem


def _shares(jobs: Sequence[Job]) -> Iterator[list[tuple[Job, range]]]:
    share, size = [], 0
    for job in jobs:
        for frames in job.segments:
            share.append((job, frames))
            size += len(frames)
            if size >= _LEAST_SHARE:
                yield share
                share, size = [], 0
    if share:
        yield share
