"""A study's folder: the database that cannot be replaced, and the places of all that can be rebuilt."""

from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from annotator.settings import Settings
from core.errors import InputError
from core.facs import Codebook, EmotionTable
from core.files import publishing
from db import settings
from db.database import Database

DATABASE = "study.db"


class Folder:
    def __init__(self, path: Path) -> None:
        if not (path / DATABASE).is_file():
            raise InputError(
                f"{path} is not a study, as it has no {DATABASE}; check the path, or create a study there."
            )
        self.path = path
        self.derived = path / "derived"
        self.codebook = codebook_in(path)
        self.db = Database(path / DATABASE)
        with self.db.read() as connection:
            if not settings.exist(connection):
                raise InputError(f"{self.db.path} is empty or is not a study's database; restore it from a backup.")
        self.db.migrate()

    @staticmethod
    def create(path: Path, initial: Settings) -> None:
        if (path / DATABASE).exists():
            raise InputError(f"{path} is a study already; open it, or choose another folder.")
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path} cannot be made a folder ({error.strerror}); choose another place.") from error
        with publishing(path / DATABASE) as draft:
            database = Database(draft)
            database.migrate()
            with database.write() as connection:
                settings.write(connection, asdict(initial))
            database.close()

    @property
    def settings(self) -> Settings:
        """Read afresh each time, since another process may have changed them."""
        with self.db.read() as connection:
            return Settings.of(settings.read(connection))

    def lock(self, name: str) -> FileLock:
        """Held by one process at a time, and freed if that process dies."""
        self.derived.mkdir(exist_ok=True)
        return FileLock(self.derived / f"{name}.lock")

    def emotion_table(self) -> EmotionTable:
        """The study's own table if it has one, and otherwise the packaged one that the settings name."""
        own = self.path / "emotions.toml"
        return EmotionTable.load(own if own.is_file() else self.settings.emotion_table)


def codebook_in(path: Path) -> Codebook:
    own = path / "codebook.toml"
    return Codebook.load(own if own.is_file() else None)
