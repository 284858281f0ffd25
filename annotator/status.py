"""A study in a few counts, read from the database alone so that it is quick."""

from dataclasses import dataclass

from annotator.folder import Folder
from db import labels, media, models, rounds
from db.records import Model


@dataclass(frozen=True)
class Trained:
    """One version of the SVMs."""

    version: int
    labels: int
    learned: list[int]
    not_learned: list[int]
    """AUs that have yet to be seen both present and absent."""
    expressions: list[str]
    emotion_table: str | None
    """The table that expressions were derived by, or None if coders labelled them."""

    @classmethod
    def of(cls, model: Model) -> "Trained":
        return cls(model.version, model.labels, **model.details["summary"])


@dataclass(frozen=True)
class Status:
    name: str
    synthetic: bool
    scheme: list[int]
    media: int
    frames: int
    """Those that were searched for faces."""
    faces: int
    subjects: int
    held_out_subjects: list[str]
    held_out_stretches: int
    labels: int
    """Faces that have one, held-out ones too."""
    rounds: int
    """Those that are finished."""
    model: Trained | None
    mafe_version: int | None


def status(folder: Folder) -> Status:
    settings = folder.settings
    with folder.db.read() as connection:
        svms, mafe = (models.latest(connection, kind) for kind in ("svm", "mafe"))
        return Status(
            name=folder.path.name,
            synthetic=settings.synthetic,
            scheme=list(settings.scheme),
            held_out_subjects=media.held_out_subjects(connection),
            labels=labels.count_labelled(connection),
            rounds=rounds.count_finished(connection, "screen") + rounds.count_finished(connection, "table"),
            model=Trained.of(svms) if svms else None,
            mafe_version=mafe.version if mafe else None,
            **media.counts(connection),
        )
