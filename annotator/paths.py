"""Paths as callers give them."""

import os
from collections.abc import Iterable
from pathlib import Path

StrPath = str | os.PathLike[str]


def as_path(path: StrPath) -> Path:
    # Links are not followed, since label tables know a file by the name that the user sees.
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [as_path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
