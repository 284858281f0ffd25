"""The practice study: drawn faces that move through known AUs."""

from pathlib import Path

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from annotator.folder import DATABASE
from annotator.formats.tables import write_table
from annotator.stages import Progress, silent
from annotator.study import Study
from core.errors import InputError
from core.files import publishing
from core.synthetic import DRAWN_AUS, Person, write_clip

PEOPLE = 12
FRAMES = 150
TRUTH = "truth.csv"


def create_practice_study(path: Path, progress: Progress = silent, people: int = PEOPLE, frames: int = FRAMES) -> Study:
    """Draw the clips and add them, going on from where an earlier call stopped. TRUTH gets every frame's score."""
    study = Study(path) if (path / DATABASE).exists() else Study.create(path, DRAWN_AUS, synthetic=True)
    if not study.synthetic:
        study.close()
        raise InputError(f"{path} holds a real study; move it, and the practice study can be made there.")
    if not (path / TRUTH).exists():
        tables = []
        progress("Drawing faces", 0, people)
        for table in Parallel(cpu_count(), return_as="generator")(
            delayed(_draw)(path / "media", number, frames) for number in range(people)
        ):
            tables.append(table)
            progress("Drawing faces", len(tables), people)
        write_table(tables, path / TRUTH)
    study.add(path / "media", progress=progress)
    return study


def _draw(folder: Path, number: int, frames: int) -> pd.DataFrame:
    clip = folder / f"synthetic-{number + 1:02}.mp4"
    with publishing(clip) as draft:
        scores = write_clip(draft, Person.numbered(number), frames, seed=number)
    return pd.DataFrame({"file": clip.name, "frame": range(frames), "score": scores})
