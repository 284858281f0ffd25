"""How tables name media: by the end of the path, so that a table still fits after the media have moved."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Generic, TypeVar

from core.errors import InputError

T = TypeVar("T")


class Names(Generic[T]):
    """Paths with what each stands for. Several paths may stand for one thing."""

    def __init__(self, paths: Iterable[tuple[Path, T]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[tuple[Path, T]]] = {}
        for path, meaning in paths:
            parts = _parts(str(path).casefold())
            for start in range(len(parts)):
                self._by_ending.setdefault(parts[start:], []).append((path, meaning))

    def name(self, path: Path) -> str:
        """The shortest ending that no other path has."""
        parts = _parts(str(path).casefold())
        unique = (count for count in range(1, len(parts)) if len(self._by_ending[parts[-count:]]) == 1)
        return Path(*path.parts[-next(unique, len(path.parts)) :]).as_posix()

    def find(self, name: str) -> T | None:
        """Letter case counts only where it tells two files apart."""
        matches = self._by_ending.get(_parts(name.casefold()), [])
        parts = _parts(name)
        matches = [match for match in matches if _parts(str(match[0]))[-len(parts) :] == parts] or matches
        others = [path for path, meaning in matches if meaning != matches[0][1]]
        if others:
            raise InputError(f"{name} could be {matches[0][0]} or {others[0]}; give more of its path.")
        return matches[0][1] if matches else None


def _parts(path: str) -> tuple[str, ...]:
    # macOS stores an accent apart from its letter, and tables come from any system.
    return tuple(part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part not in ("", ".", ".."))
