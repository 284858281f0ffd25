"""Active-learning annotation for facial action coding."""

from annotator.study import Study
from core.errors import InputError
from db.database import StorageError

__all__ = ["InputError", "StorageError", "Study"]
